"""One run in words and tables."""

from collections.abc import Collection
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
from runner.names import PART_METRICS, STATISTICS, counted
from runner.reports.layout import Layout
from runner.reports.preparation import preparation_lines
from runner.reports.summaries import interval_note, spread_text
from runner.reports.tables import TextTable, number_text

MOST_WEIGHTS = 12
_COMPARISON_COLUMNS = (
    *("run", "comparison", "activation", "amount", "epoch", "row", "z", "output", "accuracy"),
    *("mean_output_change", "max_output_change", "flipped_share", "flipped", "flipped_were_right"),
    *("loss", "metric", "difference", "ci_low", "ci_high"),
)


def data_lines(spec: RunSpec, data: Data, chosen: Collection[str]) -> list[str]:
    """What was read and what was done to it. `chosen` has the settings that someone set."""
    return [*reading_lines(spec, data), *preparation_lines([spec], chosen)]


def reading_lines(spec: RunSpec, data: Data) -> list[str]:
    """What was read, for the user to check."""
    examples, (negative, positive, *_) = data.examples, data.table.classes
    sizes = ", ".join(f"{r.stop - r.start:,} {part}" for part, r in examples.parts.items())
    share = float(examples.y[: examples.ends[0]].mean())
    lines = [
        f"{counted(len(examples.y), 'row')} ({sizes}), {counted(len(data.features), 'feature')}. "
        f"The positive class is {positive}, against {negative}; the majority baseline is "
        f"{percent(max(share, 1 - share))}.",
        *data.table.notes,
    ]
    is_own = isinstance(spec.dataset, OwnTable)
    if is_own and "test" in examples.parts and not spec.dataset.test_share:
        lines.append("The test rows are those that you gave.")
    if data.table.fold is not None:
        lines.append(
            f"Each of your {spec.folds} fold files validates in turn, and the others train."
        )
    if spec.folds and "validation" in examples.parts:
        lines.append("The validation scores are the folds'. Your validation rows choose nothing.")
    return lines


def result_lines(result: Result) -> list[str]:
    fit, spec = result.fit, result.spec
    if result.trials:
        count, share = len(result.trials["trial"]), result.metrics["converged"]
        outcome = f"{result.outcome} in {counted(count, 'trial')}; {percent(share)} converged"
    else:
        outcome = f"{fit.outcome} after {counted(fit.epochs, 'epoch')} and "
        outcome += counted(fit.updates, "update")
    digits = 15 if fit.exact and spec.learner.training.keep != "average" else 7
    if digits == 7 and result.data.transform.is_scaling:
        digits = 4  # nobody checks these by hand
    named = zip(result.data.features[:MOST_WEIGHTS], fit.weights.tolist(), strict=False)
    weights = ", ".join(f"{name} = {number_text(w, digits)}" for name, w in named)
    if len(fit.weights) > MOST_WEIGHTS:
        weights = f"{len(fit.weights):,} of them, too many to list"
    remarks = []
    if divisor := result.data.transform.divide_by:
        remarks.append(f"for inputs divided by {number_text(divisor, 15)}")
    elif result.data.transform.is_scaling:
        remarks.append(f"for {spec.dataset.scale}-scaled inputs")
    if result.trials:
        remarks.append("from all the training rows" if spec.folds else "from the first trial")
    if remarks:
        weights += f" ({'; '.join(remarks)})"
    bias = number_text(fit.bias, digits)
    if spec.learner.activation.get("threshold") is not None:
        bias += f", with a threshold of {number_text(spec.learner.threshold, 15)}"
    return [f"outcome  {outcome}", f"weights  {weights}", f"bias     {bias}"]


def metrics_table(result: Result) -> TextTable:
    metrics = result.metrics
    parts = scored_parts(result)
    if not result.trials:
        rows = [[part, *(metrics.get(f"{part}_{name}") for name in PART_METRICS)] for part in parts]
        return TextTable(["", *PART_METRICS], rows)
    spreads = trial_spreads(result)
    rows = [[name, spread_text(found), found.median] for name, found in spreads.items()]
    note = interval_note([result.sampling])
    return TextTable(["", "mean ± sd [95% interval]", "median"], rows, note)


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
    return TextTable(columns, rows, note, digits=10, layout=Layout(keys=2))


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
            add("same_weights", name, row=row, z=z, output=output, accuracy=found.accuracy[name])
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
