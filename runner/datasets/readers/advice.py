"""Write a setting so that it can be pasted into a command, whatever the names in it."""

import json
import re
import shlex
from collections.abc import Sequence

from runner.datasets.readers.frame import Frame, name_key
from runner.datasets.readers.layout import Column

_PLAIN = re.compile(
    r"(?!(null|true|false|inf|nan)$)[a-z_][\w.-]*|-?(0|[1-9]\d*)(\.\d+)?", re.I | re.ASCII
)


def override(key: str, value: Column | Sequence[Column] | None) -> str:
    """KEY=VALUE, with the quotes that Hydra and the shell need."""
    if value is None or isinstance(value, bool):
        return f"{key}={json.dumps(value)}"
    if isinstance(value, str | int):
        return shlex.quote(f"{key}={_quoted(value)}")
    return shlex.quote(f"{key}=[{','.join(map(_quoted, value))}]")


def _quoted(value: Column) -> str:
    if _PLAIN.fullmatch(str(value)):
        return str(value)
    # Hydra wants backslashes doubled only before a quote, the closing one included.
    escaped = re.sub(r'(\\+)(?="|$)', r"\1\1", str(value))
    return '"' + escaped.replace('"', '\\"').replace("${", "\\${") + '"'


def column(frame: Frame, j: int) -> Column:
    """A column's name, or its position where the name is shared or would read as a number."""
    name = frame.names[j]
    is_shared = [name_key(other) for other in frame.names].count(name_key(name)) > 1
    return j if is_shared or re.fullmatch(r"[-\d.]*", name) else name
