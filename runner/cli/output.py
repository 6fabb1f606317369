"""Tables and data go to standard output; progress and messages to standard error."""

import sys
from pathlib import Path

from runner.errors import BadInput
from runner.presentation.tables import TextTable


def say(*lines: str) -> None:
    for line in lines:
        print(line, file=sys.stderr)


def show(table: TextTable, form: str = "table") -> None:
    print(table.render(form), end="")
    if table.note:
        say(table.note)


def save(path: Path, content: str | bytes) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    except OSError as error:
        raise BadInput(f"Cannot write {path}: {error.strerror}. Choose another place.") from None
