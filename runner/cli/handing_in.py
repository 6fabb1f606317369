"""`neuron report`, `export` and `verify`: what is handed in, and its marking."""

import argparse
import dataclasses
import glob
import re
import shlex
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

from runner.bundles import exporting
from runner.bundles.assignment import read_assignment
from runner.bundles.verifying import CANNOT_RUN, Request, verify_all
from runner.cli.bar import progress_bar
from runner.cli.common import opened
from runner.cli.terminal import say, show, tell
from runner.errors import BadInput, Failure
from runner.names import counted
from runner.processes import spare_forks
from runner.reports.builder import Report, runs_to_study, save
from runner.reports.layout import Layout, on_two_lines
from runner.reports.tables import TextTable
from runner.runs.stored import document_of, recompute, select, trials_of
from runner.tracking import attempts, reading
from runner.tracking.location import Location


def report(arguments: argparse.Namespace) -> int:
    if arguments.output.suffix.lower() not in (".html", ".htm"):
        raise BadInput(
            f"A report is a web page, so {arguments.output} must end in .html. "
            "For PDF figures, add --figures FOLDER."
        )
    is_bundle = any(name.lower().endswith(".zip") for name in arguments.runs)
    if arguments.each and not arguments.figures:
        raise BadInput("--each writes every run's figures, so it needs a place. Add --figures DIR.")
    if arguments.each and is_bundle:
        raise BadInput("--each works on stored runs. For a bundle's winners, leave it out.")
    status = _report_bundle(arguments) if is_bundle else _report_stored(arguments)
    say(f"Wrote {arguments.output}")
    if arguments.figures:
        say(f"Wrote the figures and their tables to {arguments.figures}")
    return status


def _report_stored(arguments: argparse.Namespace) -> int:
    with opened(arguments.uri) as location:
        selection = select(location, arguments.runs)
        report = Report(
            selection,
            runs_to_study(selection),
            lambda run: recompute(document_of(location, run)),
            partial(trials_of, location),
            partial(document_of, location),
        )
    say(*report.omissions)
    report.write(arguments.output, arguments.figures, spare_forks())
    if arguments.each:
        omissions, count = [], len(report.undrawn)
        with progress_bar(count, "run", is_shown=count > 3) as advance:
            for omitted in report.write_others(arguments.figures, spare_forks()):
                omissions += omitted
                advance(1)
        say(*(line for line in omissions if line not in report.omissions))
    return 0


def _report_bundle(arguments: argparse.Namespace) -> int:
    if len(arguments.runs) > 1:
        raise BadInput("A report takes one bundle, and nothing beside it. Name just one.")
    bundle = Path(arguments.runs[0])
    if not bundle.exists():
        raise BadInput(f"There is no file {bundle}. Check the path.")
    # The verifier may be stopped halfway, so it writes aside.
    with tempfile.TemporaryDirectory() as scratch:
        page, figures = Path(scratch, "report.html"), Path(scratch, "figures")
        request = Request(arguments.run_code, page=page)
        if arguments.figures:
            request.figures = figures
        (verdict,) = verify_all([bundle], request, arguments.time_limit)
        if verdict.verdict == CANNOT_RUN:
            raise Failure(f"{bundle} cannot be recomputed. {verdict.detail}")
        save(arguments.output, page.read_bytes())
        for file in figures.rglob("*.*"):
            save(arguments.figures / file.relative_to(figures), file.read_bytes())
    say(f"{bundle}: {verdict.verdict}. {verdict.detail}".strip())
    return 0 if verdict.passes else 1


def export(arguments: argparse.Namespace) -> int:
    target = arguments.output
    if target.suffix.lower() != ".zip" or target.is_dir():
        raise BadInput(f"A bundle is a zip file, and {target} is not one. Use -o NAME.zip.")
    with opened(arguments.uri) as location:
        if arguments.run == "last":
            _check_last(location, arguments)
        selection = select(location, [arguments.run])
        shortfall = selection.view.shortfall
        if shortfall and not arguments.partial:
            raise BadInput(
                f"This sweep is partial, with {shortfall}. Run its command again to finish it, "
                "or add --partial to hand it in as it is."
            )
        exporting.export(location, selection, target)
    runs, size = shortfall or counted(len(selection.runs), "run"), target.stat().st_size / 1000
    say(f"Wrote {target} ({runs}, {size:,.0f} kB) from:", f"  {selection.command or ''}")
    return 0


def _check_last(location: Location, arguments: argparse.Namespace) -> None:
    """Refuse `last` when the user's latest command is not the one that it would hand in."""
    run_id, started, command = reading.last_command(location)
    if attempts.began_after(started):
        words = ["neuron", "export", run_id[:8], "-o", str(arguments.output)]
        if arguments.partial:
            words.append("--partial")
        if arguments.uri:
            words += ["--uri", arguments.uri]
        raise BadInput(
            "The latest `neuron run` in this folder stored nothing, so `last` is an earlier one:\n"
            f"  {command}\nTo hand that in, run:\n  {shlex.join(words)}"
        )


def verify(arguments: argparse.Namespace) -> int:
    request = Request(arguments.run_code)
    if arguments.against:
        request.assignment = read_assignment(arguments.against)
    names = [name for given in arguments.files for name in _expanded(given)]
    if not any(Path(name).exists() or _is_run(name) for name in names):
        raise BadInput(f"There is no file {names[0]}. Check the path.")
    with tempfile.TemporaryDirectory() as scratch:
        paths = [Path(name) for name in names]
        for place, name in enumerate(names):
            if _is_run(name):
                paths[place] = Path(scratch, f"{place}.zip")
                with opened(arguments.uri) as location:
                    selection = select(location, [name])
                    exporting.export(location, selection, paths[place], with_report=False)
        with progress_bar(len(paths), "file", is_shown=len(paths) > 9) as advance:
            verdicts = verify_all(paths, request, arguments.time_limit, advance)
    records = []
    for name, verdict in zip(names, verdicts, strict=True):
        record = {"file": name} | dataclasses.asdict(verdict)
        if arguments.format != "json":
            record["reproduces"] = "yes" if verdict.reproduces else "no"
            record["meets_assignment"] = "yes" if verdict.meets_assignment else "no"
        if not arguments.against:
            del record["meets_assignment"]
        records.append(record)
    _show_verdicts(records, arguments.format)
    passed = sum(verdict.passes for verdict in verdicts)
    if len(names) > 1:
        say(f"{passed:,} of {len(names):,} {'passes' if passed == 1 else 'pass'}.")
    return 0 if passed == len(names) else 1


def _show_verdicts(records: list[dict[str, Any]], form: str) -> None:
    """For people, the details go under the table, where there is room for sentences."""
    columns = [name for name in records[0] if name != "detail" or form != "table"]
    rows = [[record[name] for name in columns] for record in records]
    layout = Layout(headings={name: on_two_lines(name) for name in columns})
    show(TextTable(columns, rows, layout=layout), form)
    details = [f"{record['file']}: {record['detail']}" for record in records if record["detail"]]
    if details and form == "table":
        tell("", *(" ".join(detail.splitlines()) for detail in details), hang=2)


def _expanded(name: str) -> list[str]:
    """The zips in a folder, or the files that a pattern matches, which Windows leaves to us."""
    if Path(name).is_dir():
        found = [str(file) for file in Path(name).rglob("*") if file.suffix.lower() == ".zip"]
        return sorted(found) or [name]
    if Path(name).exists():
        return [name]
    return sorted(glob.glob(name)) or [name]  # noqa: PTH207


def _is_run(name: str) -> bool:
    return bool(re.fullmatch(r"last|[0-9a-fA-F]{1,32}", name)) and not Path(name).exists()
