"""Tables and data go to standard output; progress and messages to standard error."""

import contextlib
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

from runner.errors import BadInput
from runner.reports.tables import TextTable


def say(*lines: str) -> None:
    for line in lines:
        print(line, file=sys.stderr)


def show(table: TextTable, form: str = "table") -> None:
    print(table.render(form), end="")
    if table.note:
        say(table.note)


@contextlib.contextmanager
def progress_bar(total: int, unit: str = "run") -> Iterator[Callable[[int], object]]:
    from tqdm import tqdm

    pause = 0.1 if sys.stderr.isatty() else 5
    with tqdm(total=total, unit=unit, mininterval=pause, smoothing=0.05) as bar:
        yield bar.update


def save(path: Path, content: str | bytes) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    except OSError as error:
        raise BadInput(f"Cannot write {path}: {error.strerror}. Choose another place.") from None
