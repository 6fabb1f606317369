"""`neuron report`."""

import argparse
import tempfile
from functools import partial
from pathlib import Path

from runner.bundles.marking import verify_all
from runner.bundles.verifying import CANNOT_RUN, Request
from runner.cli.output import say
from runner.cli.store import opened, select
from runner.errors import BadInput, Failure
from runner.processes import spare_forks
from runner.reports.builder import Report, runs_to_study, save
from runner.runs.stored import document_of, recompute
from runner.tracking import reading


def execute(arguments: argparse.Namespace) -> int:
    if arguments.output.suffix.lower() not in (".html", ".htm"):
        raise BadInput(
            f"A report is a web page, so {arguments.output} must end in .html. "
            "For PDF figures, add --figures FOLDER."
        )
    is_bundle = any(name.lower().endswith(".zip") for name in arguments.runs)
    status = _of_bundle(arguments) if is_bundle else _of_stored_runs(arguments)
    say(f"Wrote {arguments.output}")
    if arguments.figures:
        say(f"Wrote the figures and their tables to {arguments.figures}")
    return status


def _of_stored_runs(arguments: argparse.Namespace) -> int:
    with opened(arguments.uri) as location:
        selection = select(location, arguments.runs)
        report = Report(
            selection,
            runs_to_study(selection),
            lambda run: recompute(document_of(location, run)),
            partial(reading.read_trials, location),
        )
    say(*report.omissions)
    report.write(arguments.output, arguments.figures, spare_forks())
    return 0


def _of_bundle(arguments: argparse.Namespace) -> int:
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
