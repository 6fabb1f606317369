"""When `neuron run` last began in this folder. A refused one leaves no trace in the store.

The time is kept in the cache, so that bad input leaves the user's folder as it was.
"""

import contextlib
import hashlib
import os
import time
from pathlib import Path

from runner.files import cache_folder


def _file() -> Path:
    return cache_folder() / "attempts" / hashlib.sha256(os.fsencode(Path.cwd())).hexdigest()[:32]


def begin() -> None:
    with contextlib.suppress(OSError):  # a run needs no cache
        _file().parent.mkdir(parents=True, exist_ok=True)
        _file().write_text(str(time.time()))


def clear() -> None:
    with contextlib.suppress(OSError):
        _file().unlink()


def began_after(moment: float) -> bool:
    """Whether a `neuron run` began after this time, and has not come to its end."""
    try:
        return float(_file().read_text()) > moment
    except (OSError, ValueError):
        return False
