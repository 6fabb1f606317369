"""Print for people: wrapped at the width, and in colour only where a terminal wants it.

Data goes to standard output, and all else to standard error.
"""

import contextlib
import logging
import os
import re
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TextIO

from runner.reports.layout import WIDTH
from runner.reports.tables import TextTable

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")  # in a user's text, they could restyle
_typed: set[str] = set()


def keep_whole(words: Iterable[str]) -> None:
    """Note the paths and names with blanks in a command, so that no line breaks inside them."""
    phrases = {word.rpartition("=")[2].strip("'\" ") for word in words}
    with contextlib.suppress(OSError, RuntimeError):  # a folder may be gone
        phrases |= {str(Path.cwd()), str(Path.home())}
    _typed.clear()
    _typed.update(phrase for phrase in phrases if " " in phrase)


def width_of(stream: TextIO) -> int:
    """COLUMNS if it is set, or else the terminal's width. A pipe gets 80."""
    if (given := os.environ.get("COLUMNS", "")).isdecimal() and int(given):
        return int(given)
    if stream.isatty():
        return os.get_terminal_size(stream.fileno()).columns or WIDTH
    return WIDTH


def is_styled(stream: TextIO) -> bool:
    """Whether a stream takes colour and a moving bar."""
    if os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb" or not stream.isatty():
        return False
    if os.name != "nt":
        return True
    from rich.console import detect_legacy_windows

    return not detect_legacy_windows()


def _write(stream: TextIO, texts: Iterable[str], style: str, hang: int, label: str) -> None:
    from runner.reports.wrapping import wrapped  # --help and completion do without rich

    for text in texts:
        room = width_of(stream) - len(label)
        first, *rest = wrapped(_CONTROLS.sub(" ", text), room, hang, _typed)
        lines = [label + first, *(" " * len(label) + line for line in rest)]
        if style and is_styled(stream):
            from rich.style import Style

            lines = [Style.parse(style).render(line) for line in lines]
        print(*lines, sep="\n", file=stream)


def tell(*texts: str, style: str = "", hang: int = 0, label: str = "") -> None:
    """Print a part of the result, beside its `label`. Further lines start `hang` columns in."""
    _write(sys.stdout, texts, style, hang, label)


def say(*texts: str, style: str = "", hang: int = 0) -> None:
    """Print a remark, which a pipe does not take for data."""
    _write(sys.stderr, texts, style, hang, label="")


def show(table: TextTable, form: str = "table") -> None:
    if form == "table":
        print(table.fitted(width_of(sys.stdout), is_styled(sys.stdout)), end="")
    else:
        print(table.render(form), end="")
    if table.note:
        say(table.note)


class Remarks(logging.Handler):
    """Prints what the rest of the program logs."""

    def emit(self, record: logging.LogRecord) -> None:
        say(self.format(record))
