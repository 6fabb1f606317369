"""Standard output and error that outlive their reader, as in `neuron run -m ... | head -1`."""

import errno
import io
import os
from typing import Any, TextIO

_READER_IS_GONE = (errno.EPIPE, errno.ECONNRESET, errno.EINVAL)  # the last is Windows' word


class _Output(io.FileIO):
    """Drops what nobody reads, so that the command finishes its work and gives its true status."""

    def write(self, content: Any) -> int:
        try:
            return super().write(content)
        except OSError as error:
            with open(os.devnull, "wb") as nowhere:  # noqa: PTH123
                os.dup2(nowhere.fileno(), self.fileno())
            if error.errno not in _READER_IS_GONE:  # a full disk is still a failure
                raise
            return len(content)


def sturdy(stream: TextIO | None) -> TextIO:
    """The stream, written line by line, and safe from a closed pipe or an unknown character."""
    if stream is None:  # it was closed before the command began
        return open(os.devnull, "w", encoding="utf-8", errors="replace")  # noqa: PTH123
    buffer: Any = stream.buffer
    if not stream.isatty():
        buffer = io.BufferedWriter(_Output(stream.fileno(), "w", closefd=False))
    return io.TextIOWrapper(buffer, stream.encoding, errors="replace", line_buffering=True)
