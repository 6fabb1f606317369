"""The table that sets a sweep's neurons side by side."""

from runner.analysis.shares import percent
from runner.analysis.side_by_side import TABLE_NUDGE, Side
from runner.analysis.summary import Summary
from runner.reports.tables import TextTable

# Each column's name in a CSV file, and on the page.
_COLUMNS = {
    "dataset": "dataset",
    "setting": "setting",
    "train_accuracy": "training accuracy",
    "test_accuracy": "test accuracy",
    "nudge_mean_output_change": "nudge: mean move",
    "nudge_max_output_change": "nudge: largest move",
    "nudge_flipped_share": "nudge: flips",
    "correction_mean_output_change": "correction: mean move",
    "correction_flips": "correction: flips",
}


def which_runs(summary: Summary, sides: list[Side]) -> str:
    """Say which runs stand side by side."""
    text = "The best setting of each kind, with the weights that it learned"
    if any(len(side.group.runs) > 1 for side in sides):
        text += " from its first seed"
    shown = len({side.ranking for side in sides})
    if shown < len(summary.rankings):
        text += f", on {shown} of {len(summary.rankings):,} datasets"
    return f"{text}."


def side_by_side_table(summary: Summary, sides: list[Side], for_people: bool = True) -> TextTable:
    """A row for each neuron on each dataset, with the same columns for all."""

    def share(value: float | None) -> str | float | None:
        return percent(value, 2) if for_people and value is not None else value

    rows = []
    for side in sides:
        metrics, response = side.group.first.metrics, side.response
        nudge = response.table_nudge
        rows.append(
            [
                *(side.ranking.dataset, summary.name_of(side.group, side.ranking)),
                *(metrics.get("train_accuracy"), metrics.get("test_accuracy")),
                *(nudge.mean_output_change, nudge.max_output_change, share(nudge.flipped_share)),
                *(response.correction_change, share(response.correction_flips)),
            ]
        )
    note = (
        f"{which_runs(summary, sides)} A nudge shifts the weights by {TABLE_NUDGE:.0%} of their "
        "length. A correction is the neuron's own update after a mistake; the median one is shown. "
        "A move is a change of output, and flips are the training decisions that change."
    )
    if any(side.response.correction_flips is None for side in sides):
        note += " Corrections are measured only with two classes, and a solver makes none."
    return TextTable(list(_COLUMNS.values() if for_people else _COLUMNS), rows, note)
