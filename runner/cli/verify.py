"""`neuron verify`."""

import argparse
import contextlib
import dataclasses
import glob
import re
import tempfile
from pathlib import Path

from runner.bundles.assignment import read_assignment
from runner.bundles.exporting import export
from runner.bundles.marking import verify_all
from runner.bundles.verifying import Request
from runner.cli.output import ProgressBar, say, show
from runner.cli.store import opened, select
from runner.errors import BadInput
from runner.reports.tables import TextTable


def execute(arguments: argparse.Namespace) -> int:
    request = Request(arguments.run_code)
    if arguments.against:
        request.assignment = read_assignment(arguments.against)
    names = [name for given in arguments.files for name in _expanded(given)]
    if not any(Path(name).exists() or _is_run(name) for name in names):
        raise BadInput(f"There is no file {names[0]}. Check the path.")
    with tempfile.TemporaryDirectory() as scratch, contextlib.closing(ProgressBar("file")) as bar:
        paths = [Path(name) for name in names]
        for place, name in enumerate(names):
            if _is_run(name):
                paths[place] = Path(scratch, f"{place}.zip")
                with opened(arguments.uri) as location:
                    export(location, select(location, [name]), paths[place], with_report=False)
        if len(paths) > 9:
            bar.start(len(paths))
        verdicts = verify_all(paths, request, arguments.time_limit, bar.advance)
    records = []
    for name, verdict in zip(names, verdicts, strict=True):
        record = {"file": name} | dataclasses.asdict(verdict)
        if arguments.format != "json":
            record["reproduces"] = "yes" if verdict.reproduces else "no"
            record["meets_assignment"] = "yes" if verdict.meets_assignment else "no"
        if not arguments.against:
            del record["meets_assignment"]
        records.append(record)
    show(TextTable(list(records[0]), [list(r.values()) for r in records]), arguments.format)
    passed = sum(verdict.passes for verdict in verdicts)
    if len(names) > 1:
        say(f"{passed:,} of {len(names):,} pass.")
    return 0 if passed == len(names) else 1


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
