"""What `neuron run` prints as its runs go by."""

import contextlib
from collections import Counter, defaultdict

from runner.cli.common import progress_bar, say, show
from runner.config.plan import Plan
from runner.datasets.own import OwnTable
from runner.datasets.preparation import prepare
from runner.reports import runs
from runner.reports.builder import Report
from runner.reports.preparation import preparation_lines
from runner.reports.summaries import MOST_LINES, closing_lines, summary_table
from runner.reports.tables import TextTable
from runner.runs.store_writer import StoreWriter
from runner.runs.sweep import dry_run, run_sweep
from runner.runs.tasks import Listener, Sweep


def print_sweep(plan: Plan, store: StoreWriter) -> int:
    """Carry out the plan, printing as it goes, and give the exit status."""
    with contextlib.ExitStack() as cleanup:
        sweep = run_sweep(plan, store, _SweepPrinter(cleanup) if plan.is_sweep else _RunPrinter())
    if sweep.runs:
        logged = f"sweep {store.parent_id}" if plan.is_sweep else f"run {sweep.runs[0].run_id}"
        say(f"Logged {logged} to {store.location}. `neuron ui` shows it.")
    if plan.is_sweep and sweep.failures:
        say(f"{len(sweep.failures):,} of {len(sweep.tasks):,} runs failed:")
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
    show(TextTable(["would", "run", "detail"], rows))
    counts = [f"{verb} {count:,}" for verb, count in Counter(row[0] for row in rows).items()]
    say(f"Would {', '.join(counts)}. Nothing was stored.")
    if plan.spaces and sweep.to_do:
        say("The search's later settings depend on these results.")
    return 1 if sweep.failures else 0


class _Printer(Listener):
    def checked(self, sweep: Sweep) -> None:
        """Say what was read: for a sweep, only the first few of the user's own tables."""
        specs = {task.job.spec.dataset.source: task.job.spec for task in reversed(sweep.to_do)}
        for spec in list(specs.values())[-4:]:
            if not sweep.plan.is_sweep or isinstance(spec.dataset, OwnTable):
                first, *notes = runs.reading_lines(spec, prepare(spec.dataset, spec.seed))
                say(f"{getattr(spec.dataset, 'path', None) or spec.dataset.name}: {first}", *notes)
        jobs = [task.job for task in sweep.tasks if not task.failure]
        chosen = {key for job in jobs for key in job.chosen}
        say(*preparation_lines([job.spec for job in jobs], chosen))


class _RunPrinter(_Printer):
    def trained(self, sweep: Sweep) -> None:
        for result in sweep.results.values():
            if result.spec.learner.training.trace:
                show(runs.trace_table(result))
                print()
            print(*runs.result_lines(result), "", sep="\n")
            show(runs.metrics_table(result))

    def concluded(self, sweep: Sweep, report: Report) -> None:
        for section in report.sections.values():
            print("", *section.findings, sep="\n")
        for check in sweep.checks:
            print(check)


class _SweepPrinter(_Printer):
    def __init__(self, cleanup: contextlib.ExitStack) -> None:
        self._cleanup = cleanup  # closes the bar, however the sweep ends

    def started(self, total: int) -> None:
        self._bar = self._cleanup.enter_context(progress_bar(total, "run", is_shown=total > 0))

    def advanced(self, count: int) -> None:
        self._bar.update(count)

    def trained(self, sweep: Sweep) -> None:
        self._bar.close()
        left_out = sweep.plan.left_out
        say(*(f"Left out {name}: {reason}" for name, reason in left_out[:MOST_LINES]))
        if len(left_out) > MOST_LINES:
            say(f"Left out {len(left_out) - MOST_LINES:,} more; --dry-run lists them all.")
        if reused := sum(run.reused for run in sweep.runs):
            again = "tracking.reuse=false computes them again"
            say(f"Reused {reused:,} of {len(sweep.tasks):,} runs; {again}.")

    def concluded(self, sweep: Sweep, report: Report) -> None:
        show(summary_table(report.summary))
        lines = closing_lines(report.summary, report.comparisons)
        if len(report.summary.rankings) == 1 and report.sections:
            lines.append(f"The winner's first run: {report.summary.winners[0].diagnosis}")
        print("", *lines, *sweep.checks, sep="\n")
