"""What `neuron run` prints as its runs go by."""

import contextlib
from collections import Counter, defaultdict
from collections.abc import Sequence

from runner.analysis.sentences import Diagnosis
from runner.cli.bar import progress_bar
from runner.cli.common import print_answer
from runner.cli.signposts import where_to_look
from runner.cli.terminal import say, show, tell
from runner.config.params import settings_in, shown_value
from runner.config.plan import Plan
from runner.datasets.own import OwnTable
from runner.datasets.preparation import prepare
from runner.names import METRICS, counted, out_of
from runner.reports import runs
from runner.reports.brief import FLIPS, score_tables, sweep_table
from runner.reports.builder import Report
from runner.reports.layout import Layout
from runner.reports.preparation import preparation_lines
from runner.reports.summaries import MOST_LINES
from runner.reports.tables import TextTable
from runner.reports.weights import layer_tables
from runner.runs.expecting import Check
from runner.runs.store_writer import StoreWriter
from runner.runs.sweep import dry_run, run_sweep
from runner.runs.tasks import Listener, Sweep

_CHECK_STYLES = {True: "green", None: "", False: "bold red"}


def print_sweep(plan: Plan, store: StoreWriter) -> int:
    """Carry out the plan, printing as it goes, and give the exit status."""
    with contextlib.ExitStack() as cleanup:
        sweep = run_sweep(plan, store, _SweepPrinter(cleanup) if plan.is_sweep else _RunPrinter())
    if sweep.runs:
        say("", *where_to_look(sweep, store))
    if plan.is_sweep and sweep.failures:
        say(f"{out_of(len(sweep.failures), len(sweep.tasks), 'run')} failed:", style="bold red")
    by_reason = defaultdict(list)
    for name, reason in sweep.failures:
        by_reason[reason].append(name if plan.is_sweep else "error")
    say(*(f"{'; '.join(names)}: {reason}" for reason, names in by_reason.items()))
    return 1 if sweep.has_failed else 0


def print_dry_run(plan: Plan, store: StoreWriter) -> int:
    sweep, rows = dry_run(plan, store), []
    for task in sweep.tasks:
        if task.failure:
            rows.append(["fail", sweep.name(task.job), task.failure])
        elif task.run:
            rows.append(["reuse", sweep.name(task.job), task.run.run_id[:8]])
        else:
            rows.append(["run", sweep.name(task.job), ""])
    rows += [["leave out", name, reason] for name, reason in plan.left_out]
    show(TextTable(["would", "run", "detail"], rows, layout=Layout(prose=("run", "detail"))))
    counts = [f"{verb} {count:,}" for verb, count in Counter(row[0] for row in rows).items()]
    say(f"Would {', '.join(counts)}. Nothing was stored.")
    if plan.spaces and sweep.to_do:
        say("The search's later settings depend on these results.")
    if sweep.runs_to_come:
        say(f"Then the winners would be retrained, in {counted(sweep.runs_to_come, 'more run')}.")
    return 1 if sweep.failures else 0


def _asked_for(plan: Plan) -> set[str]:
    """The metrics that a command is about: those that it shows or expects, or all of them."""
    if plan.options.analysis == "all":
        return {name for name in METRICS if name == FLIPS or name.endswith("roc_auc")}
    return {*(plan.options.show or ()), *(expected.subject for expected in plan.expectations)}


def _brief(diagnosis: str | None) -> str:
    assert isinstance(diagnosis, Diagnosis)  # the report has just made it
    return diagnosis.brief


def _print_checks(checks: Sequence[Check]) -> None:
    """Print the expectations. Those that were missed come last, set apart and counted."""
    missed = [check for check in checks if check.met is False]
    for part in ([check for check in checks if check.met is not False], missed):
        if part:
            tell("")
        for check in part:
            tell(str(check), style=_CHECK_STYLES[check.met], hang=2)
    if missed:
        count = out_of(len(missed), len(checks), "expectation")
        tell(f"*** {count} MISSED ***", style=_CHECK_STYLES[False])


class _Printer(Listener):
    def checked(self, sweep: Sweep) -> None:
        """Say what was read: for a sweep, only the first few of the user's own tables."""
        firsts = {task.job.spec.dataset.source: task.job for task in reversed(sweep.to_do)}
        datasets = {task.job.spec.dataset for task in sweep.to_do}
        forms = Counter((one.name, getattr(one, "path", None)) for one in datasets)
        lines = []
        for job in list(firsts.values())[-4:]:
            spec, path = job.spec, getattr(job.spec.dataset, "path", None)
            if not sweep.plan.is_sweep or isinstance(spec.dataset, OwnTable):
                first, *notes = runs.reading_lines(spec, prepare(spec.dataset, spec.seed))
                name = path or shown_value(settings_in(spec), "dataset")
                if forms[spec.dataset.name, path] > 1:  # the other runs may have other rows
                    name += f" (with {sweep.name(job)})"
                lines += [f"{name}: {first}", *notes]
        jobs = [task.job for task in sweep.tasks if not task.failure]
        chosen = {key for job in jobs for key in job.chosen}
        lines += preparation_lines([job.spec for job in jobs], chosen)
        if lines:
            say(*lines, "")


class _RunPrinter(_Printer):
    def trained(self, sweep: Sweep) -> None:
        for result in sweep.results.values():
            if result.spec.learner.training.trace:
                show(runs.trace_table(result))
                tell("")
            tell(*runs.result_lines(result), hang=len("weights  "))
            for table in layer_tables(result) + score_tables(result, _asked_for(sweep.plan)):
                tell("")
                show(table)

    def concluded(self, sweep: Sweep, report: Report) -> None:
        for run, section in report.sections.items():
            if sweep.plan.options.analysis == "all":
                tell("", *section.findings)
                continue
            tell("", _brief(run.diagnosis))
            if FLIPS in _asked_for(sweep.plan):
                tell(*(line for line in section.findings if line != run.diagnosis))
        _print_checks(sweep.checks)


class _SweepPrinter(_Printer):
    def __init__(self, cleanup: contextlib.ExitStack) -> None:
        self._cleanup = cleanup  # closes the bar, however the sweep ends

    def started(self, total: int) -> None:
        self._advance = self._cleanup.enter_context(progress_bar(total, "run", is_shown=total > 0))

    def advanced(self, count: int) -> None:
        self._advance(count)

    def trained(self, sweep: Sweep) -> None:
        self._cleanup.close()
        left_out = sweep.plan.left_out
        say(*(f"Left out {name}: {reason}" for name, reason in left_out[:MOST_LINES]))
        if len(left_out) > MOST_LINES:
            say(f"Left out {len(left_out) - MOST_LINES:,} more; --dry-run lists them all.")
        if reused := sum(run.reused for run in sweep.runs):
            again = "tracking.reuse=false turns that off"
            say(f"Reused {out_of(reused, len(sweep.tasks), 'run')}; {again}.")

    def concluded(self, sweep: Sweep, report: Report) -> None:
        summary = report.summary
        show(sweep_table(summary, summary.groups, (), FLIPS in _asked_for(sweep.plan)))
        print_answer(summary, report.comparisons)
        if len(summary.rankings) == 1 and report.sections:
            (ranking,), (winner,) = summary.rankings, summary.winners
            name = "The winner" if len(ranking.groups) > 1 else "This setting"
            if len(summary.runs) > len(summary.groups):
                name += f", with seed={winner.settings['seed']}"
            tell("", f"{name}: {_brief(winner.diagnosis)}")
        _print_checks(sweep.checks)
