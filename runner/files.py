"""Where the project's files are, and the one way that a user's bytes become text."""

import contextlib
import functools
import hashlib
import io
import itertools
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from runner.errors import BadInput

PACKAGE = Path(__file__).parent
# A wheel carries conf/ and experiments/ inside the package; a checkout has them beside it.
SHIPPED = PACKAGE if (PACKAGE / "conf").is_dir() else PACKAGE.parent

# What Windows and Excel write around the world.
_CHARSETS = (
    *("utf-16", "utf-32", "gb18030", "big5", "cp932", "cp949"),
    *("cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257"),
)
# A few accents fit many character sets, so another must be this much likelier than cp1252.
_WESTERN_HEAD_START = 0.04
_WORD = re.compile(rb"[A-Za-z\x80-\xff][\x40-\xff]+")  # a lone letter or sign tells nothing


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


def _likely_charsets(content: bytes) -> list[str]:
    """The character sets that bytes which are not UTF-8 may be in, the likeliest first."""
    import chardet

    sample = content[:4096]
    if b"\0" not in sample:  # UTF-16 shows at the start; in any other, only the words can tell
        lines = (line for line in io.BytesIO(content) if not line.isascii())
        words = _WORD.findall(b"".join(itertools.islice(lines, 1000)), endpos=10**7)
        sample = b" ".join(dict.fromkeys(words))
    guesses = chardet.detect_all(
        sample,
        ignore_threshold=True,
        include_encodings=_CHARSETS,
        compat_names=False,
        empty_input_encoding=None,
    )
    scores = {guess["encoding"]: guess["confidence"] for guess in guesses if guess["encoding"]}
    scores["cp1252"] = scores.get("cp1252", 0) + _WESTERN_HEAD_START
    scores["latin-1"] = _WESTERN_HEAD_START  # the same letters, and every byte is allowed
    return sorted(scores, key=scores.__getitem__, reverse=True)


def decode_with_charset(content: bytes, path: Path) -> tuple[str, str]:
    """The text of a file, and the character set that it was read in."""
    with contextlib.suppress(UnicodeDecodeError):
        return content.decode("utf-8-sig"), "utf-8"
    for charset in _likely_charsets(content):
        with contextlib.suppress(UnicodeDecodeError):
            return content.decode(charset), charset
    raise BadInput(f"{path} is not a text file in a known encoding. Save it as UTF-8.")


def decode(content: bytes, path: Path) -> str:
    return decode_with_charset(content, path)[0]


def read_text(path: Path, most_megabytes: int) -> str:
    return decode(read_bytes(path, most_megabytes), path)


def shortest_path(path: Path) -> str:
    """Relative to the working folder when inside it, so that the folder can move."""
    absolute = Path(os.path.normpath(path.expanduser().absolute()))
    inside = absolute.is_relative_to(Path.cwd())
    return (absolute.relative_to(Path.cwd()) if inside else absolute).as_posix()
