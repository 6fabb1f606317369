"""One run in words and tables."""

from typing import Any

import numpy as np

from runner.analysis.activations import STEEPNESSES
from runner.analysis.head_to_head import Match
from runner.analysis.result import Result
from runner.analysis.statistics import Spread
from runner.analysis.steps import hand_table
from runner.analysis.study import Study
from runner.datasets.preparation import Data
from runner.names import PART_METRICS, STATISTICS, counted
from runner.reports.summaries import spread_text
from runner.reports.tables import TextTable, number_text

_MOST_WEIGHTS = 12
_COMPARISON_COLUMNS = (
    *("run", "comparison", "activation", "amount", "epoch", "row", "z", "output", "accuracy"),
    *("mean_output_change", "max_output_change", "flipped_share", "flipped", "flipped_were_right"),
    *("loss", "metric", "difference", "ci_low", "ci_high"),
)


def data_lines(data: Data) -> list[str]:
    """What was read, for the user to check."""
    examples, (negative, positive) = data.examples, data.table.classes
    sizes = ", ".join(f"{r.stop - r.start:,} {part}" for part, r in examples.parts.items())
    share = float(examples.y[: examples.ends[0]].mean())
    return [
        f"{len(examples.y):,} rows ({sizes}), {len(data.features):,} features. The positive class "
        f"is {positive}, against {negative}; the majority baseline is {max(share, 1 - share):.1%}.",
        *data.table.notes,
    ]


def result_lines(result: Result) -> list[str]:
    fit, spec = result.fit, result.spec
    if result.trials:
        share = result.metrics["converged"]
        outcome = (
            f"{result.outcome} in {len(result.trials['trial']):,} trials; {share:.1%} converged"
        )
    else:
        outcome = f"{fit.outcome} after {counted(fit.epochs, 'epoch')} and "
        outcome += counted(fit.updates, "update")
    digits = 15 if fit.exact and spec.learner.training.keep != "average" else 7
    named = zip(result.data.features[:_MOST_WEIGHTS], fit.weights.tolist(), strict=False)
    weights = ", ".join(f"{name} = {number_text(w, digits)}" for name, w in named)
    if len(fit.weights) > _MOST_WEIGHTS:
        weights = f"{len(fit.weights):,} weights, in result.json"
    remarks = [f"for {spec.dataset.scale}-scaled inputs"] * (spec.dataset.scale != "none")
    remarks += ["refit on all training rows" if spec.folds else "first trial"] * bool(result.trials)
    threshold = [f"threshold  {number_text(spec.learner.threshold, 15)}"]
    return [
        f"outcome  {outcome}",
        f"weights  {weights}{f' ({chr(59).join(remarks)})' if remarks else ''}",
        f"bias     {number_text(fit.bias, digits)}",
        *threshold * (spec.learner.activation.threshold is not None),
    ]


def metrics_table(result: Result) -> TextTable:
    metrics = result.metrics
    parts = [part for part in ("train", "validation", "test") if f"{part}_accuracy" in metrics]
    if not result.trials:
        rows = [[part, *(metrics.get(f"{part}_{name}") for name in PART_METRICS)] for part in parts]
        return TextTable(["", *PART_METRICS], rows)
    names = ["epochs", "updates", *(f"{p}_{m}" for p in parts for m in ("accuracy", "loss", "f1"))]
    rows = []
    for name in filter(metrics.__contains__, names):
        found = Spread(metrics[name], *(metrics.get(f"{name}_{s}") for s in STATISTICS))
        rows.append([name, spread_text(found), found.median])
    return TextTable(["", "mean ± sd [95% interval]", "median"], rows)


def trace_table(result: Result) -> TextTable:
    columns, rows, note = hand_table(result.spec, result.data)
    return TextTable(columns, rows, note, digits=10)


def correction_line(study: Study) -> str:
    if not study.corrections:
        return ""
    right = sum(len(c.was_right) for c in study.corrections)
    flipped = sum(len(c.flipped) for c in study.corrections)
    moved = np.median([c.mean_output_change for c in study.corrections])
    were_right = (
        f"; {right / flipped:.0%} of all its flips undid a right decision" if flipped else ""
    )
    return (
        f"One correction flips {study.metrics['correction_flips']:.2%} of the other training "
        f"decisions and moves their outputs by {moved:.2g} (medians of {len(study.corrections)})"
        f"{were_right}."
    )


def comparison_records(study: Study, run: str) -> list[dict[str, Any]]:
    found, own = study.comparison, study.result.spec.learner.activation.name
    if found is None:
        return []
    records: list[dict[str, Any]] = []

    def add(comparison: str, activation: str, **cells: Any) -> None:
        records.append({"run": run, "comparison": comparison, "activation": activation} | cells)

    for name, outputs in found.outputs.items():
        shown = zip(
            found.table_rows.tolist(),
            found.z[found.shown_rows].tolist(),
            outputs.tolist(),
            strict=True,
        )
        for row, z, output in shown:
            add(
                "same_weights", name, row=row + 1, z=z, output=output, accuracy=found.accuracy[name]
            )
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


def match_records(matches: list[Match]) -> list[dict[str, Any]]:
    return [
        {
            "run": ", ".join(filter(None, (match.dataset, match.shared))),
            "comparison": "head_to_head",
            "activation": " less ".join(match.names),
            "amount": len(match.pairs),
            "metric": match.metric,
            "difference": match.difference.mean,
            "ci_low": match.difference.ci_low,
            "ci_high": match.difference.ci_high,
        }
        for match in matches
    ]


def comparison_table(records: list[dict[str, Any]]) -> TextTable:
    columns = [c for c in _COMPARISON_COLUMNS if any(c in record for record in records)]
    return TextTable(columns, [[record.get(column) for column in columns] for record in records])


def outputs_table(study: Study) -> TextTable | None:
    """The outputs of every activation, side by side."""
    found = study.comparison
    if found is None:
        return None
    names = [name for name in found.outputs if name != "threshold"]
    columns = [found.table_rows + 1, found.y[found.shown_rows], found.z[found.shown_rows]]
    columns += [found.outputs[name] for name in names]
    rows = [list(row) for row in zip(*(column.tolist() for column in columns), strict=True)]
    return TextTable(["row", "class", "z", *names], rows)
