"""After the training: study the runs that `analysis` names, draw them, and close the parent."""

from collections.abc import Callable
from dataclasses import dataclass, field

from runner.analysis.finished import Row
from runner.analysis.head_to_head import Match
from runner.analysis.summary import Summary
from runner.model.prediction import Predictor
from runner.reports import builder
from runner.reports.builder import Explained
from runner.reports.summaries import answer_lines
from runner.runs.expecting import Check
from runner.runs.records import result_document
from runner.runs.sweep import Sweep


@dataclass
class Conclusion:
    summary: Summary
    matches: list[Match] = field(default_factory=list)
    checks: list[Check] = field(default_factory=list)
    explained: dict[Row, Explained] = field(default_factory=dict)  # the winners

    @property
    def missed(self) -> bool:
        return any(check.met is False for check in self.checks)


def conclude(sweep: Sweep, forks: int, announce: Callable[[Conclusion], object] = id) -> Conclusion:
    """`announce` is called as soon as the numbers are known, before the winners are drawn."""
    plan, logbook, analysis = sweep.plan, sweep.logbook, sweep.plan.options.analysis
    if not sweep.rows:
        if logbook:
            logbook.finish([], {}, {}, {"error": sweep.failures[0][1]}, failed=True)
        return Conclusion(sweep.summary())
    if not plan.is_sweep:
        studied = dict.fromkeys(sweep.rows, True)
    else:
        studied = builder.winners_of(sweep.summary())
    results = {row: sweep.result_of(row) for row in studied if logbook or analysis != "none"}
    for row, result in results.items():
        if logbook and result.outcome != "diverged":
            logbook.add_model(row, Predictor(result_document(result, row.chosen)).description())
    studied = {} if analysis == "none" else studied

    def log(batch: dict[Row, Explained], also: list[Explained]) -> None:
        if logbook is None:
            return
        builder.draw([*batch.values(), *also], forks)
        for row, explained in batch.items():
            builder.add_report(explained)
            logbook.add(
                row, explained.artifacts, explained.metrics, {"diagnosis": explained.diagnosis}
            )

    def note(batch: dict[Row, Explained]) -> None:
        for row, explained in batch.items():
            row.metrics, row.diagnosis = row.metrics | explained.metrics, explained.diagnosis

    if analysis == "all":
        others = [row for row in sweep.rows if row not in studied and row.diagnosis is None]
        for batch in builder.explain_in_batches(dict.fromkeys(others, True), sweep.result_of):
            note(batch)
            log(batch, [])
        studied = dict.fromkeys(studied, True)

    winners: dict[Row, Explained] = {}
    for batch in builder.explain_in_batches(studied, results.__getitem__):
        winners |= batch
    note(winners)
    summary = sweep.summary()
    conclusion = Conclusion(summary, sweep.matches(summary), sweep.check_expectations(), winners)
    announce(conclusion)
    if logbook is None:
        return conclusion

    overview = []
    if plan.is_sweep:
        overview = [
            builder.describe_sweep(summary, conclusion.matches, logbook.title, logbook.command)
        ]
        overview[0].section.paragraphs += map(str, conclusion.checks)
    log(winners, overview)
    for parent in overview:
        logbook.wait()
        builder.add_tables(parent, summary)
        builder.add_report(parent, list(winners.values()))
        failed = bool(sweep.failures) or conclusion.missed
        logbook.finish(
            sweep.rows,
            parent.artifacts,
            _parent_metrics(sweep, summary),
            _parent_tags(sweep, summary),
            failed,
        )
    logbook.wait()
    return conclusion


def _parent_metrics(sweep: Sweep, summary: Summary) -> dict[str, float]:
    metrics: dict[str, float] = {
        "runs": len(sweep.rows),
        "runs_reused": sum(row.reused for row in sweep.rows),
        "runs_failed": len(sweep.failures),
    }
    if len(summary.contests) == 1 and (winner := summary.contests[0].winner):
        for metric in (summary.contests[0].metric, "test_accuracy"):
            if (value := winner.mean(metric)) is not None:
                metrics[f"best_{metric}"] = value
    return metrics


def _parent_tags(sweep: Sweep, summary: Summary) -> dict[str, str]:
    winners = [contest.winner.rows[0].run_id for contest in summary.contests if contest.winner]
    answer = "\n".join(answer_lines(summary))
    tags = {"winner": answer, "winner_runs": ",".join(winners[:100])}
    if sweep.failures:
        tags["error"] = "\n".join(f"{name}: {reason}" for name, reason in sweep.failures)
    return tags
