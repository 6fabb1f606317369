"""`neuron run`."""

import argparse
import shlex
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

from runner.cli.output import progress_bar, say, show
from runner.errors import BadInput
from runner.reports.tables import TextTable

if TYPE_CHECKING:
    from runner.analysis.result import Result
    from runner.config.plan import Plan
    from runner.runs.concluding import Conclusion
    from runner.runs.sweep import Sweep


def execute(arguments: argparse.Namespace) -> int:
    if arguments.shell_completion:
        from runner.cli.completion import complete

        return complete(arguments.overrides)

    from runner.config.plan import make_plan, public_command

    folders, overrides = _sources(arguments)
    plan = make_plan(overrides, arguments.multirun, folders)
    if arguments.cfg or arguments.info:
        from runner.config.inspection import show_config

        show_config(plan, overrides, folders, arguments)
        return 0
    if arguments.resolve or arguments.package:
        raise BadInput("--resolve and --package go with --cfg. Add --cfg job.")

    from runner.runs.store_writer import Logbook

    where = [word for folder in folders for word in ("--config-dir", str(folder))]
    command = shlex.join(public_command(plan, [*where, *overrides]))
    # Its workers import MLflow while this process imports Numba and loads the data.
    with Logbook(plan, command).closing() as logbook:
        from runner.runs import course
        from runner.runs.sweep import Sweep

        sweep = Sweep(plan, logbook)
        course.check(sweep)
        if arguments.dry_run:
            course.rehearse(sweep)
            return _dry_run(sweep)
        return _run(sweep)


def _sources(arguments: argparse.Namespace) -> tuple[tuple[Path, ...], list[str]]:
    folder, name = arguments.config_dir, arguments.config_name
    if folder is not None and not folder.is_dir():
        raise BadInput(f"There is no folder {folder}. Check --config-dir.")
    has_experiment = any(word.lstrip("+").startswith("experiment=") for word in arguments.overrides)
    if name and has_experiment:
        raise BadInput("--config-name and experiment= both name the experiment. Keep one.")
    if folder is not None and not (name or has_experiment):
        from runner.config.folders import find_file

        name = "config" if find_file(folder.absolute(), "experiment", "config") else None
    named = (
        [f"experiment={name if Path(name).is_file() else name.removesuffix('.yaml')}"]
        if name
        else []
    )
    return (folder,) if folder else (), [*named, *arguments.overrides]


def _say_left_out(plan: "Plan") -> None:
    from runner.reports.summaries import MOST_LINES

    say(*(f"Left out {name}: {reason}" for name, reason in plan.left_out[:MOST_LINES]))
    if len(plan.left_out) > MOST_LINES:
        say(f"Left out {len(plan.left_out) - MOST_LINES:,} more; --dry-run lists them all.")


def _dry_run(sweep: "Sweep") -> int:
    rows = [
        [
            "fail" if t.failure else "reuse" if t.row else "run",
            sweep.name(t.job),
            t.failure or (t.row and t.row.run_id[:8]),
        ]
        for t in sweep.tasks
    ]
    rows += [["leave out", name, reason] for name, reason in sweep.plan.left_out]
    show(TextTable(["would", "run", "detail"], rows))
    counts = Counter(row[0] for row in rows)
    say(
        f"Would {', '.join(f'{verb} {count:,}' for verb, count in counts.items())}. Nothing was "
        "stored."
    )
    if sweep.plan.spaces and sweep.to_do:
        say("The search's later settings depend on these results.")
    return int(bool(sweep.failures))


def _run(sweep: "Sweep") -> int:
    from runner.processes import spare_forks
    from runner.runs.concluding import conclude
    from runner.runs.course import carry_out

    plan, logbook = sweep.plan, sweep.logbook
    assert logbook is not None
    _say_what_was_read(sweep)
    if plan.is_sweep:
        carry_out(sweep, progress_bar, sweep.warm_up)
        _say_left_out(plan)
        if reused := sum(row.reused for row in sweep.rows):
            again = "tracking.reuse=false computes them again"
            say(f"Reused {reused:,} of {len(sweep.tasks):,} runs; {again}.")
    else:
        carry_out(sweep)
        for result in sweep.results.values():
            _show_result(result)
    announce = _announce_sweep if plan.is_sweep else _announce_run
    missed = conclude(sweep, spare_forks(logbook.desk.processes), announce).missed
    if sweep.rows:
        logged = f"sweep {logbook.parent_id}" if plan.is_sweep else f"run {sweep.rows[0].run_id}"
        say(f"Logged {logged} to {logbook.location}. `neuron ui` shows it.")
    if plan.is_sweep and sweep.failures:
        say(f"{len(sweep.failures):,} of {len(sweep.tasks):,} runs failed:")
    by_reason: dict[str, list[str]] = {}
    for name, reason in sweep.failures:
        by_reason.setdefault(reason, []).append(name if plan.is_sweep else "error")
    say(*(f"{'; '.join(names)}: {reason}" for reason, names in by_reason.items()))
    return int(missed or bool(sweep.failures))


def _say_what_was_read(sweep: "Sweep") -> None:
    from runner.datasets.own import OwnTable
    from runner.datasets.preparation import prepare
    from runner.reports.runs import data_lines

    specs = {task.job.spec.dataset.source: task.job.spec for task in reversed(sweep.to_do)}
    for spec in list(specs.values())[-4:]:
        if not sweep.plan.is_sweep or isinstance(spec.dataset, OwnTable):
            first, *notes = data_lines(prepare(spec.dataset, spec.seed))
            say(f"{getattr(spec.dataset, 'path', None) or spec.dataset.name}: {first}", *notes)


def _show_result(result: "Result") -> None:
    from runner.reports import runs

    if result.spec.learner.training.trace:
        show(runs.trace_table(result))
        print()
    print(*runs.result_lines(result), "", sep="\n")
    show(runs.metrics_table(result))


def _announce_run(conclusion: "Conclusion") -> None:
    for explained in conclusion.explained.values():
        print("", *explained.findings, sep="\n")
    for check in conclusion.checks:
        print(check)


def _announce_sweep(conclusion: "Conclusion") -> None:
    from runner.reports.summaries import answer_lines, capped, match_lines, summary_table

    show(summary_table(conclusion.summary))
    lines = [*answer_lines(conclusion.summary), *capped(match_lines(conclusion.matches))]
    if len(conclusion.summary.contests) == len(conclusion.explained) == 1:
        (explained,) = conclusion.explained.values()
        lines.append(f"Its first run: {explained.diagnosis}")
    print("", *lines, *conclusion.checks, sep="\n")
