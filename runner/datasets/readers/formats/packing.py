"""Take a table out of a compressed file, without unpacking more than the limits allow."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import Any

from runner.datasets.readers.formats.sheet import (
    MOST_MEGABYTES,
    MOST_UNPACKED_MEGABYTES,
    sheet_answers,
    unpacks_huge,
)
from runner.errors import BadInput, Doubt, nearest
from runner.names import listed

_OPENER_OF_START: dict[bytes, Callable[..., Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh[1-9](1AY&SY|\x17rE8P)": bz2.open,
    rb"\xfd7zXZ\0": lzma.open,
}
_ZIP_STARTS = (b"PK\x03\x04", b"PK\x05\x06")
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}
_NO_TABLE = re.compile(
    r"(^|/)(__macosx/|\.[^./])|/$"
    r"|(^|/)((read_?me|licen[cs]e)[^/]*|index|thumbs\.db|desktop\.ini)$"
    r"|\.(names|info|md|rst|pdf|docx?|rtf|html?|json|png|jpe?g|gif|py|ipynb|m|r)$",
    re.IGNORECASE,
)
_MOST_LAYERS = 3


@dataclass(frozen=True)
class Unpacked:
    content: bytes
    name: str
    sheet: str | None  # dataset.sheet, unless it named a file in a zip
    kind: str | None = None  # the format, for those that are zip files themselves


def unpack(content: bytes, path: Path, sheet: str | None) -> Unpacked:
    """The innermost file. One that is not compressed comes back as it is."""
    file = Unpacked(content, path.name, sheet)
    for _ in range(_MOST_LAYERS + 1):
        try:
            inner = _open_layer(file, str(path))
        except BadInput:
            raise
        except Exception:  # each library has its own errors for a damaged file
            raise BadInput(
                f"{path} is damaged, and cannot be unpacked. Download or save it again."
            ) from None
        if inner is None:
            return file
        if inner.kind is not None:
            return inner
        file = inner
    raise BadInput(f"{path} is compressed over and over. Unpack it, and name the table in it.")


def _open_layer(file: Unpacked, source: str) -> Unpacked | None:
    if file.content.startswith(_ZIP_STARTS):
        with zipfile.ZipFile(io.BytesIO(file.content)) as archive:
            return _from_zip(archive, file, source)
    for start, opener in _OPENER_OF_START.items():
        if re.match(start, file.content):
            with opener(io.BytesIO(file.content)) as stream:
                name = re.sub(r"(?i)\.(gz|gzip|bz2|xz)$", "", file.name)
                return Unpacked(_read_within_limit(stream, source), name, file.sheet)
    return None


def _read_within_limit(stream: io.BufferedIOBase, source: str) -> bytes:
    """Measure the stream first, keeping nothing: these formats state no size that holds."""
    size = 0
    while block := stream.read(2**20):
        size += len(block)
        if size > MOST_MEGABYTES * 10**6:
            raise unpacks_huge(source, MOST_MEGABYTES)
    stream.seek(0)
    return stream.read(size)


def _from_zip(archive: zipfile.ZipFile, file: Unpacked, source: str) -> Unpacked:
    members = archive.infolist()
    # The other methods unpack with no bound on memory.
    methods = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
    if any(member.compress_type not in methods or member.flag_bits & 1 for member in members):
        raise BadInput(
            f"{source} has a password or an unusual kind of compression. "
            "Unpack it, and name the table in it."
        )
    kind = _zipped_format(archive.namelist())
    if kind is not None:
        if sum(member.file_size for member in members) > MOST_UNPACKED_MEGABYTES * 10**6:
            raise unpacks_huge(source, MOST_UNPACKED_MEGABYTES)
        if archive.testzip() is not None:  # also where the stated sizes are false
            raise zipfile.BadZipFile
        return replace(file, kind=kind)
    name, sheet = _choose_member(archive.namelist(), file.sheet, source)
    size = archive.getinfo(name).file_size
    if size > MOST_MEGABYTES * 10**6:
        raise unpacks_huge(source, MOST_MEGABYTES)
    with archive.open(name) as member:
        return Unpacked(member.read(size), name, sheet)


def _zipped_format(names: list[str]) -> str | None:
    if _WORKBOOK_PARTS.intersection(names):
        return "excel"
    return "npz" if names and all(name.endswith(".npy") for name in names) else None


def _choose_member(names: list[str], sheet: str | None, source: str) -> tuple[str, str | None]:
    """The file to read in a zip, and dataset.sheet if that choice did not use it up."""
    if sheet is not None and sheet in names:
        return sheet, None
    tables = [name for name in names if not _NO_TABLE.search(name)]
    if not tables:
        raise BadInput(f"{source} holds no table. Unpack it, and look for the file with the data.")
    if sheet is not None:
        paths = {name: PurePosixPath(name) for name in tables}
        named = [name for name, path in paths.items() if sheet in (path.name, path.stem)]
        if len(named) == 1:
            return named[0], None
        if len(tables) > 1 or not re.search(r"(?i)\.(xls[xm]?|ods|zip)$", tables[0]):
            raise BadInput(f"dataset.sheet: {source} has no {sheet!r}. {nearest(sheet, tables)}")
    if len(tables) > 1:
        raise Doubt(
            f"{source} holds {len(tables):,} files that may be tables ({listed(tables)}). "
            "Name one in dataset.sheet.",
            *sheet_answers(tables),
        )
    return tables[0], sheet
