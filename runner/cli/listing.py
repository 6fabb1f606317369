"""`neuron list`."""

import argparse
import textwrap
from pathlib import Path

from runner.config.folders import CHOICES, SHIPPED_CONF, members, search_path
from runner.errors import BadInput
from runner.files import read_text


def show_list(arguments: argparse.Namespace) -> int:
    for group in CHOICES:
        if arguments.topic in (None, group, f"{group}s"):
            found = members(group, search_path())
            _print(f"{group}=", {name: _first_comment(file) for name, file in found.items()})
    if arguments.topic in (None, "settings"):
        from runner.config.reference import reference

        for heading, entries in reference().items():
            _print(heading, {e.key: f"{e.meaning}. Allowed: {e.allowed}." for e in entries})
        print(
            f"The defaults are in {SHIPPED_CONF}. `neuron run --cfg job` shows those of a command."
        )
    return 0


def _first_comment(file: Path) -> str:
    try:
        lines = read_text(file, most_megabytes=2).splitlines()[:3]
    except BadInput:  # it is reported if someone picks it
        return ""
    comments = [line.lstrip("# ") for line in lines if line.startswith("#")]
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
