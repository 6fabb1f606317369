"""One run in words and tables."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from runner.analysis.activations import MOST_ROWS, SAME_FLIPS, STEEPNESSES, ActivationComparison
from runner.analysis.head_to_head import PairedComparison
from runner.analysis.result import Result
from runner.analysis.shares import percent
from runner.analysis.statistics import Spread
from runner.analysis.steps import epoch_table, hand_table
from runner.analysis.study import Study
from runner.config.spec import RunSpec
from runner.datasets.own import OwnTable
from runner.datasets.preparation import Data
from runner.examples import PARTS
from runner.names import PART_METRICS, STATISTICS, counted, listed, recall_names
from runner.reports.layout import Layout, on_two_lines
from runner.reports.preparation import preparation_lines
from runner.reports.summaries import interval_note, spread_text
from runner.reports.tables import TextTable
from runner.reports.weights import weight_lines

SCORES = ("accuracy", "error", *PART_METRICS[1:])
FURTHER_METRICS = ("train_loss_with_penalty", "best_epoch", "last_mistake_row")
_COMPARISON_COLUMNS = (
    *("run", "comparison", "activation", "amount", "epoch", "row", "z", "output", "accuracy"),
    *("mean_output_change", "max_output_change", "flipped_share", "flipped", "flipped_were_right"),
    *("loss", "metric", "difference", "ci_low", "ci_high", "class"),
)


def data_lines(spec: RunSpec, data: Data, chosen: Collection[str]) -> list[str]:
    """What was read and what was done to it. `chosen` has the settings that someone set."""
    return [*reading_lines(spec, data), *preparation_lines([spec], chosen)]


def reading_lines(spec: RunSpec, data: Data) -> list[str]:
    """What was read, for the user to check."""
    examples, classes = data.examples, data.table.classes
    sizes = ", ".join(f"{r.stop - r.start:,} {part}" for part, r in examples.parts.items())
    counts = np.bincount(examples.y[: examples.ends[0]])
    sides = f"The positive class is {classes[1]}, against {classes[0]}"
    if len(classes) > 2:
        sides = f"Each of the {len(classes)} classes ({listed(classes)}) gets a neuron"
    lines = [
        f"{counted(len(examples.y), 'row')} ({sizes}), {counted(len(data.features), 'feature')}. "
        f"{sides}; the majority baseline is {percent(counts.max() / counts.sum())}.",
        *data.table.notes,
    ]
    is_own = isinstance(spec.dataset, OwnTable)
    if is_own and "test" in examples.parts and not spec.dataset.test_share:
        lines.append("The test rows are those that you gave.")
    if data.table.fold is not None and spec.folds:
        lines.append(
            f"Each of your {spec.folds} fold files validates in turn, and the others train."
        )
    elif data.table.fold is not None and not getattr(spec.dataset, "path", None):
        lines.append("The training rows are those of all your fold files.")
    if spec.folds and "validation" in examples.parts:
        lines.append("The validation scores are the folds'. No fold uses your validation rows.")
    return lines


def result_lines(result: Result) -> list[str]:
    """How training ended, and the weights."""
    fit = result.fit
    if result.trials:
        count, share = len(result.trials["trial"]), result.metrics["converged"]
        outcome = f"{result.outcome} in {counted(count, 'trial')}; {percent(share)} converged"
    else:
        outcome = f"{fit.outcome} after {counted(fit.epochs, 'epoch')} and "
        outcome += counted(fit.updates, "update")

    return [f"outcome  {outcome}", *weight_lines(result)]


def metrics_tables(result: Result) -> list[TextTable]:
    """Every score of a run, for its report."""
    if result.trials:
        extra = [*(f"{part}_error" for part in PARTS), *FURTHER_METRICS]
        spreads = trial_spreads(result, extra)
        rows = [[name, spread_text(found), found.median] for name, found in spreads.items()]
        note = interval_note([result.sampling])
        table = TextTable(["", "mean ± sd [95% interval]", "median"], rows, note)
        return [table, recall_table(result)]
    tables = [parts_table(result, SCORES), recall_table(result)]
    return tables + further_tables(result, FURTHER_METRICS)


def parts_table(result: Result, names: Sequence[str]) -> TextTable:
    """A row for the training, validation and test rows."""
    parts, count = scored_parts(result), len(result.data.table.classes)
    rows = [[part, *(result.metrics.get(f"{part}_{name}") for name in names)] for part in parts]
    note = f"Precision, recall and F1 are means over the {count} classes." if count > 2 else ""
    layout = Layout(headings={name: on_two_lines(name) for name in names})
    return TextTable(["", *names], rows, note, layout=layout)


def recall_table(result: Result) -> TextTable:
    """The share of each class's rows that the neuron gets right."""
    parts, classes = scored_parts(result), result.data.table.classes
    rows = [
        [label, *(result.metrics.get(f"{part}_{name}") for part in parts)]
        for label, name in zip(classes, recall_names(classes), strict=True)
    ]
    note = "Each is a mean over the trials." if result.trials else ""
    return TextTable(["class", *(f"{part} recall" for part in parts)], rows, note)


def further_tables(result: Result, names: Sequence[str]) -> list[TextTable]:
    """One table of those of `names` that this run measured, or no table."""
    found = [name for name in names if name in result.metrics]
    return [TextTable(found, [[result.metrics[name] for name in found]], digits=6)] if found else []


def scored_parts(result: Result) -> list[str]:
    return [part for part in PARTS if f"{part}_accuracy" in result.metrics]


def trial_spreads(result: Result, extra: Collection[str] = ()) -> dict[str, Spread]:
    """The main measures of a run with several trials, and those in `extra`."""
    metrics, names = result.metrics, ["epochs", "updates"]
    for part in scored_parts(result):
        names += [f"{part}_{metric}" for metric in ("accuracy", "loss", "f1")]
    return {
        name: Spread(metrics[name], *(metrics.get(f"{name}_{s}") for s in STATISTICS))
        for name in (*names, *extra)
        if name in metrics
    }


def run_tables(result: Result) -> dict[str, TextTable]:
    """The tables that are stored with a run: its trials and its trace, if it has them."""
    tables = {}
    if result.trials:
        rows = [list(cells) for cells in zip(*result.trials.values(), strict=True)]
        tables["trials"] = TextTable(list(result.trials), rows)
    if result.spec.learner.training.trace:
        tables["trace"] = trace_table(result)
    return tables


def trace_table(result: Result) -> TextTable:
    if result.spec.learner.training.trace == "epochs":
        return TextTable(*epoch_table(result.fit), digits=6)
    columns, rows, note = hand_table(result.spec, result.data)
    layout = Layout(keys=2, headings={"error": "err", "dbias": "db"})  # so that a gate's fits
    return TextTable(columns, rows, note, digits=10, layout=layout)


def correction_line(study: Study) -> str:
    corrections = study.corrections
    if not corrections:
        return ""
    count, median = len(corrections), study.metrics["correction_flips"]
    flips = sum(len(c.flipped) for c in corrections)
    moves = [c.mean_output_change for c in corrections]
    others = "the other training decisions"
    if study.result.data.examples.ends[0] > MOST_ROWS:
        others += " in a sample"
    if median:
        basis = f"typical of the {count} measured" if count > 1 else "the only one measured"
        line = (
            f"One correction flips {percent(median, 2)} of {others} and moves their outputs by "
            f"{np.median(moves):.2g} ({basis})."
        )
    else:  # a median of 0 would hide the corrections that did flip some
        flipping = sum(len(c.flipped) > 0 for c in corrections)
        line = (
            f"Of {counted(count, 'correction')} measured, {flipping or 'none'} flipped any of "
            f"{others}; their outputs moved by {np.mean(moves):.2g} on average."
        )
    if flips:
        harmful = sum(len(c.was_right) for c in corrections)
        some = f"{harmful:,}" if harmful else "none"
        line += f" Of {counted(flips, 'flip')} in all, {some} undid a right decision."
    return line


def comparison_records(study: Study, run: str) -> list[dict[str, Any]]:
    found, own = study.comparison, study.result.spec.learner.activation.name
    assert found is not None
    records: list[dict[str, Any]] = []

    def add(comparison: str, activation: str, **cells: Any) -> None:
        records.append({"run": run, "comparison": comparison, "activation": activation} | cells)

    rows, sums = (found.table_rows + 1).tolist(), found.z[found.shown_rows].tolist()
    for name, outputs in found.outputs.items():
        for row, z, output in zip(rows, sums, outputs.tolist(), strict=True):
            cells = {"row": row, "z": z, "output": output, "accuracy": found.accuracy[name]}
            if found.neuron is not None:
                cells["class"] = study.result.data.table.classes[found.neuron]
            add("same_weights", name, **cells)
    for nudge in found.nudges:
        add("nudge", **vars(nudge))
    for steepness, gap in zip(STEEPNESSES, found.gaps, strict=True):
        add("steepness", "sigmoid", amount=steepness, mean_output_change=gap)
    along = found.loss_slice
    for name, losses in (("step", along.step_errors), ("sigmoid", along.sigmoid_loss)):
        for value, loss in zip(along.values[::5].tolist(), losses[::5].tolist(), strict=True):
            add("loss_along_weight", name, amount=value, loss=loss)
    for c in study.corrections:
        add(
            "correction",
            own,
            epoch=c.epoch,
            row=int(study.result.data.rows[c.row]) + 1,
            mean_output_change=c.mean_output_change,
            max_output_change=c.max_output_change,
            flipped_share=c.flipped_share,
            flipped=len(c.flipped),
            flipped_were_right=len(c.was_right),
        )
    return records


def paired_record(comparison: PairedComparison) -> dict[str, Any]:
    return {
        "run": comparison.where,
        "comparison": "head_to_head",
        "activation": " less ".join(comparison.names),
        "amount": len(comparison.pairs),
        "metric": comparison.metric,
        "difference": comparison.difference.mean,
        "ci_low": comparison.difference.ci_low,
        "ci_high": comparison.difference.ci_high,
    }


def comparison_csv(records: list[dict[str, Any]]) -> str:
    columns = [c for c in _COMPARISON_COLUMNS if any(c in record for record in records)]
    rows = [[record.get(column) for column in columns] for record in records]
    return TextTable(columns, rows).render("csv")


def outputs_table(found: ActivationComparison) -> TextTable:
    """The outputs of every activation, side by side."""
    names = [name for name in found.outputs if name != "threshold"]
    columns = [found.table_rows + 1, found.y[found.shown_rows], found.z[found.shown_rows]]
    columns += [found.outputs[name] for name in names]
    rows = [list(row) for row in zip(*(column.tolist() for column in columns), strict=True)]
    return TextTable(["row", "class", "z", *names], rows, SAME_FLIPS)
