"""`neuron export`."""

import argparse

from runner.bundles.exporting import export
from runner.cli.output import say
from runner.cli.store import opened, select
from runner.errors import BadInput
from runner.names import counted


def execute(arguments: argparse.Namespace) -> int:
    target = arguments.output
    if target.suffix.lower() != ".zip" or target.is_dir():
        raise BadInput(f"A bundle is a zip file, and {target} is not one. Use -o NAME.zip.")
    with opened(arguments.uri) as location:
        selection = select(location, [arguments.run])
        export(location, selection, target)
    runs, size = counted(len(selection.runs), "run"), target.stat().st_size / 1000
    say(f"Wrote {target} ({runs}, {size:,.0f} kB) from: {(selection.command or '')[:200]}")
    return 0
