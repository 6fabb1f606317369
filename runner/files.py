"""Where the project's files are, and the one way that a user's bytes become text."""

import codecs
import contextlib
import functools
import hashlib
import math
import os
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from runner.errors import BadInput

PACKAGE = Path(__file__).parent
# A wheel carries conf/ and experiments/ inside the package; a checkout has them beside it.
SHIPPED = PACKAGE if (PACKAGE / "conf").is_dir() else PACKAGE.parent


def cache_folder() -> Path:
    import platformdirs

    return Path(os.environ.get("NEURON_CACHE_DIR") or platformdirs.user_cache_dir("neuron-runner"))


@functools.cache
def source_hash(*patterns: str) -> str:
    """A hash of the package's own source files, the same whatever their line endings."""
    digest = hashlib.sha256()
    for pattern in patterns:
        files = sorted(PACKAGE.glob(pattern), key=Path.as_posix)
        if not files:  # after a rename, reuse and the compile cache would stop following the code
            raise FileNotFoundError(f"No source file matches {pattern}.")
        for file in files:
            digest.update(file.read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()[:16]


@contextlib.contextmanager
def opened(path: Path, most_megabytes: int) -> Iterator[BinaryIO]:
    try:
        if path.exists() and not path.is_file():
            kind = "a folder. Name a file in it" if path.is_dir() else "not a file. Save it first"
            raise BadInput(f"{path} is {kind}.")
        if path.stat().st_size > most_megabytes * 10**6:
            raise BadInput(f"{path} is past the limit of {most_megabytes} MB. Use a part of it.")
        with path.open("rb") as file:
            yield file
    except OSError as error:
        raise BadInput(f"Cannot read {path}: {error.strerror}. Check the path.") from None


def read_bytes(path: Path, most_megabytes: int) -> bytes:
    with opened(path, most_megabytes) as file:
        return file.read()


def is_utf8(file: BinaryIO) -> bool:
    """A large file that needs no decoding can go straight to its parser, three times as fast."""
    decoder = codecs.getincrementaldecoder("utf-8")()
    try:
        while block := file.read(2**18):
            if b"\0" in block:
                return False
            if not block.isascii():
                decoder.decode(block)
    except UnicodeDecodeError:
        return False
    return True


def decode(content: bytes, path: Path) -> str:
    import charset_normalizer

    encodings = ["ascii", "utf_8", "utf_16", "utf_32", "cp1252"]
    # A table is not prose, so no reading is too odd, and valid UTF-8 is UTF-8.
    matches = charset_normalizer.from_bytes(content, cp_isolation=encodings, threshold=math.inf)
    found = min(matches, key=lambda match: match.encoding == "cp1252", default=None)
    if found is None:
        raise BadInput(f"{path} is not a text file in a known encoding. Save it as UTF-8.")
    return str(found)


def read_text(path: Path, most_megabytes: int) -> str:
    return decode(read_bytes(path, most_megabytes), path)


def shortest_path(path: Path) -> str:
    """Relative to the working folder when inside it, so that the folder can move."""
    absolute = Path(os.path.normpath(path.expanduser().absolute()))
    inside = absolute.is_relative_to(Path.cwd())
    return (absolute.relative_to(Path.cwd()) if inside else absolute).as_posix()
