"""Tell a dead command's unfinished runs from a live one's: a live command holds a file lock."""

import contextlib
import hashlib
import logging
import platform
import re
import time
import uuid
from collections.abc import Iterator
from pathlib import Path

from filelock import FileLock, Timeout

from runner.files import cache_folder
from runner.tracking.location import Location


def _folder(location: Location) -> Path:
    return location.artifacts / ".locks" if location.database else cache_folder() / "locks"


def scope(location: Location) -> str:
    """A name shared by the commands that see each other's locks, which a server's users do not."""
    place = "" if location.database else f"{platform.node()}/{_folder(location)}"
    return hashlib.sha256(place.encode()).hexdigest()[:8]


@contextlib.contextmanager
def own(location: Location) -> Iterator[str]:
    owner = scope(location) + uuid.uuid4().hex[:16]
    file = _folder(location) / owner
    file.parent.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(file):
            yield owner
    finally:
        _forget(file)


def _forget(lock: Path) -> None:
    lock.with_suffix(".claims").unlink(missing_ok=True)
    lock.unlink(missing_ok=True)


def claim(location: Location, owner: str, work: set[str]) -> None:
    """Wait for the live commands that have any of this work, and then let others know of it."""
    folder = _folder(location)
    while work:
        with FileLock(folder / "claims"):
            rival = next(_rivals(location, work), None)
            if rival is None:
                (folder / f"{owner}.claims").write_text("\n".join(work))
                return
        logging.getLogger(__name__).info("Waiting for another sweep that has some of these runs.")
        while not is_dead(location, rival):
            time.sleep(0.2)


def _rivals(location: Location, work: set[str]) -> Iterator[str]:
    for file in _folder(location).glob(f"{scope(location)}*.claims"):
        with contextlib.suppress(FileNotFoundError):  # it has just ended
            if not is_dead(location, file.stem) and not work.isdisjoint(file.read_text().split()):
                yield file.stem


def is_dead(location: Location, owner: str) -> bool:
    if not re.fullmatch(scope(location) + "[0-9a-f]{16}", owner):
        return False
    file = _folder(location) / owner
    try:
        with FileLock(file, timeout=0):
            pass
    except Timeout:
        return False
    _forget(file)
    return True
