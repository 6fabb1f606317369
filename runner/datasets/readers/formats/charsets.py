"""Bring a text file into UTF-8, and say so where its character set had to be guessed."""

import codecs
import re
from pathlib import Path

from runner.errors import BadInput, Doubt
from runner.files import decode_with_charset


def to_utf8(content: bytes, path: Path, charset: str | None) -> tuple[bytes, tuple[str, ...]]:
    """The file's text as UTF-8 with no byte order mark, and notes."""
    notes: tuple[str, ...] = ()
    if charset is not None:
        text = _decode_as_told(content, path, charset)
    else:
        text, charset = decode_with_charset(content, path)
        if not charset.startswith("utf"):
            notes = (_describe_guess(text, path, charset),)
    if "\0" in text or text[:1000].lstrip().lower().startswith(("<!doctype html", "<html")):
        raise BadInput(
            f"{path} is a web page or a binary file, not a table. Save the table as CSV."
        )
    if charset != "utf-8":
        content = text.encode()
    return content.removeprefix(codecs.BOM_UTF8), notes


def _decode_as_told(content: bytes, path: Path, charset: str) -> str:
    try:
        return content.decode(charset)
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        _, likelier = decode_with_charset(content, path)
        raise Doubt(
            f"{path}, line {line:,} is not text in {charset}. "
            f"Correct dataset.charset: the file looks like {likelier}.",
            {"charset": likelier},
        ) from None
    except (LookupError, ValueError):
        raise BadInput(
            f"dataset.charset: there is no character set {charset!r}. "
            "Name one such as utf-8, cp1250, cp1251, cp1252, gbk or shift_jis."
        ) from None


def _describe_guess(text: str, path: Path, charset: str) -> str:
    """Show a word as it was read, so that its writer can tell whether the guess is right."""
    example = ""
    if found := re.search(r"[^\x00-\x7f\s]", text):
        around = text[max(found.start() - 15, 0) : found.end() + 15]
        word = next(word for word in re.split(r'[\s,;|"]', around) if not word.isascii())
        example = f", which gives {word!r}"
    return f"Read {path} as {charset}{example}. If that is wrong, set dataset.charset."
