"""Find the messages in files and folders, as mail programs save them."""

import codecs
import contextlib
import email
import io
import re
from collections.abc import Iterable, Iterator
from email.message import Message
from email.parser import BytesHeaderParser
from pathlib import Path
from typing import BinaryIO

from runner.errors import BadInput
from runner.files import decode, opened

_MAIL_HEADERS = ("Subject", "From", "To", "Received", "Message-ID")
# The line before each message of a mailbox: a sender alone, or with a time and a year.
_ENVELOPE = re.compile(rb"From (\S*\s*$|(?=.*\d:\d\d)(?=.*\b\d{4}\b))")
_BYTE_ORDER_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_MAILBOX_ENDINGS = (".mbox", ".mbx", ".sbd")  # Thunderbird keeps the subfolders of X in X.sbd
_NOT_MAIL = (
    "cmds", "desktop.ini", "thumbs.db", "__macosx", "table_of_contents", "info.plist",
    "msgfilterrules.dat", "popstate.dat", "filterlog.html",
)  # fmt: skip
_MOST_MEGABYTES = 100_000  # a mailbox is read one message at a time


def is_mail(path: Path) -> bool:
    """Whether this is a folder, or a file that starts with a message, whatever its name."""
    if path.is_dir() or path.suffix.lower() in (".eml", ".mbox"):
        return True
    with _opened(path) as stream:
        return _has_mail_headers(stream.read(2**16))


def mailbox_name(path: Path) -> str:
    """The name that a mail program shows, in lower case: `spam` for Spam, Spam.mbox or .Spam."""
    name = path.stem if path.suffix.lower() in _MAILBOX_ENDINGS else path.name
    return name.lower().removeprefix(".")


def class_name(file: Path, classes: tuple[str, ...]) -> str | None:
    """The class that a message's mailbox is named after, or else the folder that holds it."""
    places = [file]
    for folder in file.absolute().parents:
        places.append(folder)
        is_maildir = _is_maildir(folder) or _is_maildir(folder.parent)
        if not is_maildir and folder.suffix.lower() not in _MAILBOX_ENDINGS:
            break
    return next((name for name in map(mailbox_name, places) if name in classes), None)


def read_messages(path: Path) -> Iterator[tuple[Path, Message]]:
    """The messages in one file, a mailbox, or a folder and those below it."""
    files = [path]
    if path.is_dir():
        found = sorted(path.rglob("*"), key=Path.as_posix)
        files = [file for file in found if file.is_file() and _may_hold_mail(file, path)]
    for file in files:
        for message in _messages_in(file):
            if not _is_deleted(message):
                yield file, message


def _messages_in(file: Path) -> Iterator[Message]:
    is_named_mailbox = (
        file.suffix.lower() == ".mbox"
        or file.name == "mbox"
        or file.with_name(f"{file.name}.msf").exists()
    )
    with _opened(file) as stream:
        pieces = _cut_before_from_lines(stream)
        first = next(pieces, b"")
        if is_named_mailbox and not first:
            return
        if not _has_mail_headers(first):
            raise BadInput(
                f"{file} is not an e-mail: it starts with no From, To or Subject header. "
                "Save the message as .eml, or move the file away."
            )
        # A body may have a line that starts with "From " too. mailbox.mbox would cut it there.
        message = [first]
        for piece in pieces:
            is_envelope = is_named_mailbox or _ENVELOPE.match(piece.splitlines()[0])
            if first.startswith(b"From ") and is_envelope and _has_mail_headers(piece):
                yield email.message_from_bytes(b"".join(message))
                message = []
            message.append(piece)
        yield email.message_from_bytes(b"".join(message))


@contextlib.contextmanager
def _opened(file: Path) -> Iterator[BinaryIO]:
    """The file's bytes. Each message names its own charset, unless an editor has saved the file."""
    with opened(file, _MOST_MEGABYTES) as stream:
        is_marked = stream.read(3).startswith(_BYTE_ORDER_MARKS)
        stream.seek(0)
        yield io.BytesIO(decode(stream.read(), file).encode()) if is_marked else stream


def _cut_before_from_lines(blocks: Iterable[bytes]) -> Iterator[bytes]:
    piece: list[bytes] = []
    for line in (line for block in blocks for line in block.splitlines(keepends=True)):
        if piece and line.startswith(b"From "):
            yield b"".join(piece).lstrip()
            piece = []
        if piece or line.strip():  # blank lines at the top would end the headers
            piece.append(line)
    if piece:
        yield b"".join(piece).lstrip()


def _has_mail_headers(content: bytes) -> bool:
    headers = BytesHeaderParser().parsebytes(content.lstrip()[: 2**16])
    return any(name in headers for name in _MAIL_HEADERS)


def _is_deleted(message: Message) -> bool:
    """Thunderbird leaves a copy of a moved or deleted message behind, with bit 3 of this set."""
    status = str(message.get("X-Mozilla-Status", "")).strip()
    return re.fullmatch(r"[0-9a-f]{3}[89a-f]", status) is not None


def _is_maildir(folder: Path) -> bool:
    return (folder / "cur").is_dir() and (folder / "new").is_dir()


def _may_hold_mail(file: Path, top: Path) -> bool:
    """Leave out hidden files, and the indexes and settings that mail programs keep."""
    names = file.relative_to(top).parts
    if any(name.startswith(".") or name.lower() in _NOT_MAIL for name in names):
        return False
    if _is_maildir(file.parent):
        return is_mail(file)
    is_unfinished = file.parent.name == "tmp" and _is_maildir(file.parent.parent)
    return file.suffix.lower() != ".msf" and not is_unfinished
