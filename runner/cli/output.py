"""Tables and data go to standard output; progress and messages to standard error."""

import sys
from typing import Any

from runner.reports.tables import TextTable


def say(*lines: str) -> None:
    for line in lines:
        print(line, file=sys.stderr)


def show(table: TextTable, form: str = "table") -> None:
    print(table.render(form), end="")
    if table.note:
        say(table.note)


class ProgressBar:
    """A bar that shows nothing until it is started."""

    def __init__(self, unit: str) -> None:
        self._unit = unit
        self._bar: Any = None

    def start(self, total: int) -> None:
        from tqdm import tqdm  # the light commands print with this module too

        pause = 0.1 if sys.stderr.isatty() else 5
        self._bar = tqdm(total=total, unit=self._unit, mininterval=pause, smoothing=0.05)

    def advance(self, count: int) -> None:
        if self._bar is not None:
            self._bar.update(count)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()
