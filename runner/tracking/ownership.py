"""Tell a dead command's unfinished runs from a live one's: a live command holds a file lock."""

import contextlib
import hashlib
import platform
import re
import uuid
from collections.abc import Iterator
from pathlib import Path

from filelock import FileLock, Timeout

from runner.files import cache_folder
from runner.tracking.location import Location


def _folder(location: Location) -> Path:
    return location.artifacts / ".locks" if location.database else cache_folder() / "locks"


def _scope(location: Location) -> str:
    """Commands of one scope can see each other's locks. On a server, others' runs are spared."""
    place = "" if location.database else f"{platform.node()}/{_folder(location)}"
    return hashlib.sha256(place.encode()).hexdigest()[:8]


@contextlib.contextmanager
def own(location: Location) -> Iterator[str]:
    owner = _scope(location) + uuid.uuid4().hex[:16]
    file = _folder(location) / owner
    file.parent.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(file):
            yield owner
    finally:
        file.unlink(missing_ok=True)


def is_dead(location: Location, owner: str) -> bool:
    if not re.fullmatch(_scope(location) + "[0-9a-f]{16}", owner):
        return False
    file = _folder(location) / owner
    try:
        with FileLock(file, timeout=0):
            pass
    except Timeout:
        return False
    file.unlink(missing_ok=True)
    return True
