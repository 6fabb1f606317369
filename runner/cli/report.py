"""`neuron report`."""

import argparse

from runner.cli.output import save, say
from runner.cli.store import mention_gone, opened
from runner.errors import BadInput
from runner.reports.page import render_page
from runner.runs.stored import explain_selection
from runner.tracking import reading


def execute(arguments: argparse.Namespace) -> int:
    if arguments.output.suffix.lower() not in (".html", ".htm"):
        raise BadInput(
            f"A report is a web page, so {arguments.output} must end in .html. "
            "For PDF figures, add --figures FOLDER."
        )
    with opened(arguments.uri) as location:
        selection = reading.select(location, arguments.runs)
        mention_gone(selection)
        parts = explain_selection(
            location, selection, ("png", "pdf") if arguments.figures else ("png",)
        )
    save(arguments.output, render_page([part.section for part in parts]))
    say(f"Wrote {arguments.output}")
    if arguments.figures:
        for place, part in enumerate(parts):
            for name, content in part.artifacts.items():
                save(arguments.figures / (f"winner_{place}" * (place > 0)) / name, content)
        say(f"Wrote the figures and their tables to {arguments.figures}")
    return 0
