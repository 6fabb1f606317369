"""`neuron verify`."""

import argparse
import contextlib
import dataclasses
import glob
import re
import tempfile
from pathlib import Path

from runner.bundles import archive
from runner.bundles.assignment import read_assignment
from runner.bundles.exporting import packed
from runner.bundles.marking import verify_all
from runner.cli.output import progress_bar, say, show
from runner.cli.store import mention_gone, opened
from runner.errors import BadInput
from runner.reports.tables import TextTable
from runner.tracking import reading


def execute(arguments: argparse.Namespace) -> int:
    if not arguments.time_limit > 0:
        raise BadInput(
            f"--time-limit must be above 0 seconds, but {arguments.time_limit} was given."
        )
    assignment = arguments.against and read_assignment(arguments.against)
    names = [name for given in arguments.files for name in _expanded(given)]
    if not any(Path(name).exists() or _is_run(name) for name in names):
        raise BadInput(f"There is no file {names[0]}. Check the path.")
    verdicts = {}
    with contextlib.ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        paths = [
            _as_bundle(name, arguments.uri, scratch / f"{place}.zip")
            if _is_run(name)
            else Path(name)
            for place, name in enumerate(names)
        ]
        progress = stack.enter_context(progress_bar(len(paths), "file")) if len(paths) > 9 else int
        marks = verify_all(paths, assignment, arguments.run_code, arguments.time_limit)
        for place, verdict in stack.enter_context(contextlib.closing(marks)):
            verdicts[place] = verdict
            progress(1)
    records = []
    for place, name in enumerate(names):
        record = {"file": name} | dataclasses.asdict(verdicts[place])
        for key in ("reproduces", "meets_assignment") if arguments.format != "json" else ():
            record[key] = "yes" if record[key] else "no"
        records.append({k: v for k, v in record.items() if assignment or k != "meets_assignment"})
    show(TextTable(list(records[0]), [list(r.values()) for r in records]), arguments.format)
    passed = sum(verdict.passes for verdict in verdicts.values())
    if len(names) > 1:
        say(f"{passed:,} of {len(names):,} pass.")
    return int(passed < len(names))


def _expanded(name: str) -> list[str]:
    """A folder stands for its zip files. Windows' shells leave patterns to the program."""
    if Path(name).is_dir():
        found = [str(file) for file in Path(name).rglob("*") if file.suffix.lower() == ".zip"]
        return sorted(found) or [name]
    return [name] if Path(name).exists() else sorted(glob.glob(name)) or [name]  # noqa: PTH207


def _is_run(name: str) -> bool:
    return bool(re.fullmatch(r"last|[0-9a-fA-F]{1,32}", name)) and not Path(name).exists()


def _as_bundle(reference: str, uri: str | None, target: Path) -> Path:
    with opened(uri) as location:
        selection = reading.select(location, [reference])
        mention_gone(selection)
        with packed(location, selection) as (bundle, folder):
            archive.write(bundle, folder, target)
    return target
