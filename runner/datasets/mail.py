"""The lecture's three features of an e-mail."""

import codecs
import email.errors
import email.header
import html
import mailbox
import re
from collections.abc import Iterator
from email.message import Message
from pathlib import Path

from runner.errors import BadInput
from runner.files import decode, read_bytes

FEATURES = ("suspicious_words", "subject_capitals", "links")
WORDS = (
    "bonus", "cash", "cheap", "click", "congratulations", "credit", "discount", "dollars", "earn",
    "free", "guarantee", "guaranteed", "income", "insurance", "investment", "loan", "million",
    "money", "mortgage", "offer", "opportunity", "prize", "profit", "remove", "urgent", "viagra",
    "win", "winner",
)  # fmt: skip

_LINK = re.compile(r"(?:https?://|\bwww\.)[^\s<>\"']+", re.IGNORECASE)
_TAG = re.compile(r"<[^<>]*>")
_NOT_MAIL = ("cmds", "desktop.ini", "thumbs.db", "__macosx")
_BYTE_ORDER_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


def word_pattern(words: tuple[str, ...]) -> re.Pattern[str]:
    """A pattern that finds whole words or phrases, in any letter case."""
    phrases = (r"\s+".join(map(re.escape, word.split())) for word in words)
    longest_first = sorted(phrases, key=len, reverse=True)
    return re.compile(rf"(?<!\w)(?:{'|'.join(longest_first)})(?!\w)", re.IGNORECASE)


def features(message: Message, words: re.Pattern[str]) -> tuple[int, float, int]:
    subject = _subject(message)
    suspicious = len(words.findall(subject))
    links = 0
    for part in _text_parts(message):
        payload = part.get_payload(decode=True)
        text = _decode(payload, part.get_content_charset()) if isinstance(payload, bytes) else ""
        links += len(_LINK.findall(text))
        if part.get_content_subtype() == "html":
            text = html.unescape(_TAG.sub(" ", text))
        suspicious += len(words.findall(_LINK.sub(" ", text)))
    letters = sum(map(str.isalpha, subject))
    capitals = sum(map(str.isupper, subject))
    return suspicious, round(capitals / max(letters, 1), 4), links


def _text_parts(part: Message) -> list[Message]:
    """What a reader sees: no attachments, and only the last of several versions of one text."""
    if part.get_content_disposition() == "attachment":
        return []
    children = part.get_payload()
    if not isinstance(children, list):
        return [part] if part.get_content_maintype() in ("text", "multipart") else []
    texts: list[Message] = []
    for child in children:
        found = _text_parts(child) if isinstance(child, Message) else []
        if found and part.get_content_subtype() == "alternative":
            texts.clear()
        texts += found
    return texts


def _subject(message: Message) -> str:
    raw = message.get("Subject", "")
    try:
        pieces = email.header.decode_header(raw)
    except email.errors.HeaderParseError:
        return str(raw)
    return "".join(_decode(piece, charset) for piece, charset in pieces)


def _decode(content: bytes | str, charset: str | None) -> str:
    if isinstance(content, str):
        return content
    try:
        return content.decode(charset or "utf-8", "replace")
    except (LookupError, ValueError):  # spam invents its charsets
        return content.decode("utf-8", "replace")


def read_messages(path: Path) -> Iterator[tuple[Path, Message]]:
    """The messages in one file, an .mbox file, or a folder and those below it."""
    files = [path]
    if path.is_dir():
        found = sorted(path.rglob("*"), key=Path.as_posix)
        files = [file for file in found if file.is_file() and _is_visible(file.relative_to(path))]
    for file in files:
        if file.suffix.lower() == ".mbox" and file.is_file():
            box = mailbox.mbox(file, create=False)
            for stored in box:
                yield file, stored
            box.close()
            continue
        content = read_bytes(file, most_megabytes=100)
        if content.startswith(_BYTE_ORDER_MARKS):
            content = decode(content, file).encode()
        message = email.message_from_bytes(content.lstrip())
        if not any(header in message for header in ("Subject", "From", "To", "Received")):
            raise BadInput(
                f"{file} is not an e-mail: it starts with no From, To or Subject header. "
                "Save the message as .eml, or move the file away."
            )
        yield file, message


def _is_visible(relative: Path) -> bool:
    return not any(name.startswith(".") or name.lower() in _NOT_MAIL for name in relative.parts)
