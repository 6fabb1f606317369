"""What the commands share. Data goes to standard output, and all else to standard error."""

import contextlib
import sys
from collections.abc import Iterator
from typing import NoReturn

from tqdm import tqdm

from runner.reports.tables import TextTable
from runner.tracking.connection import disconnect
from runner.tracking.location import Location, locate


def say(*lines: str) -> None:
    for line in lines:
        print(line, file=sys.stderr)


def show(table: TextTable, form: str = "table") -> None:
    print(table.render(form), end="")
    if table.note:
        say(table.note)


def progress_bar(total: int, unit: str, is_shown: bool) -> "tqdm[NoReturn]":
    pause = 0.1 if sys.stderr.isatty() else 5
    return tqdm(total=total, unit=unit, mininterval=pause, smoothing=0.05, disable=not is_shown)


@contextlib.contextmanager
def opened(uri: str | None) -> Iterator[Location]:
    try:
        yield locate(uri)
    finally:
        disconnect()
