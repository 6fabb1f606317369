"""`neuron list`."""

import argparse
import textwrap
from pathlib import Path

from runner.config.folders import members, search_path
from runner.files import read_text


def execute(arguments: argparse.Namespace) -> int:
    for group in ("dataset", "neuron", "activation", "experiment"):
        if arguments.topic in (None, f"{group}s"):
            found = members(group, search_path())
            _print(f"{group}=", {name: _first_comment(file) for name, file in found.items()})
    if arguments.topic in (None, "settings"):
        from runner.config.reference import reference

        for heading, entries in reference().items():
            described = {
                e.key: f"{e.meaning}. Allowed: {e.allowed}. Default: {e.default}." for e in entries
            }
            _print(heading, described)
    return 0


def _first_comment(file: Path) -> str:
    comments = (
        line.lstrip("# ") for line in read_text(file, 2).splitlines()[:3] if line.startswith("#")
    )
    return next((comment for comment in comments if not comment.startswith("@")), "")


def _print(heading: str, entries: dict[str, str]) -> None:
    print(heading)
    width = max(map(len, entries)) + 4
    for name, text in entries.items():
        first = f"  {name}".ljust(width)
        print(
            textwrap.fill(text, 110, initial_indent=first, subsequent_indent=" " * width) or first
        )
    print()
