"""The lecture's three features of an e-mail."""

import email.errors
import email.header
import html
import re
from email.message import Message

FEATURES = ("suspicious_words", "subject_capitals", "links")
WORDS = (
    "bonus", "cash", "cheap", "click", "congratulations", "credit", "discount", "dollars", "earn",
    "free", "guarantee", "guaranteed", "income", "insurance", "investment", "loan", "million",
    "money", "mortgage", "offer", "opportunity", "prize", "profit", "remove", "urgent", "viagra",
    "win", "winner",
)  # fmt: skip

_LINK = re.compile(r"(?:https?://|\bwww\.)[^\s<>\"']+", re.IGNORECASE)
_TAG = re.compile(r"<[^<>]*>")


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
