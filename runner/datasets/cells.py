"""What one cell says: a number, a word or nothing."""

import math
import re
import unicodedata
from collections.abc import Iterable

_NOTHING = {"", "?", "-", "--", "\N{EM DASH}", ".", "na", "n/a", "#n/a", "nan", "null", "<na>"}
_GROUPING = {".": ",", ",": "."}
_NUMBER = {
    decimal: re.compile(
        rf"[-+]?(\d*|[1-9]\d{{0,2}}([{grouping} '\u2019]\d{{3}})+)(\{decimal}\d*)?(e[-+]?\d+)?",
        re.IGNORECASE | re.ASCII,
    )
    for decimal, grouping in _GROUPING.items()
}


def tidy(cell: object) -> str:
    """Without stray spaces, invisible marks or the quotes that force text in a spreadsheet."""
    text = unicodedata.normalize("NFKC", str(cell)).replace("\N{MINUS SIGN}", "-")
    return " ".join(re.sub("[\u200b-\u200f\ufeff]", "", text).split()).strip("'\"")


def is_nothing(text: str) -> bool:
    return text.lower() in _NOTHING


def as_number(text: str, decimal: str) -> float | None:
    if not _NUMBER[decimal].fullmatch(text):
        return None
    try:
        value = float(re.sub(rf"[{_GROUPING[decimal]} '\u2019]", "", text).replace(decimal, "."))
    except ValueError:  # a sign or a point with no digits
        return None
    return value if math.isfinite(value) else None


def could_be_number(text: str) -> bool:
    return any(as_number(text, decimal) is not None for decimal in _NUMBER)


def decimal_marks(texts: Iterable[str]) -> tuple[set[str], str | None]:
    """The marks that some cell can only be read with, and a cell that reads differently by each."""
    certain, undecided = set(), None
    for text in texts:
        if "." in text or "," in text:
            readings = {mark: as_number(text, mark) for mark in _NUMBER}
            possible = [mark for mark, value in readings.items() if value is not None]
            if len(possible) == 1:
                certain.add(possible[0])
            elif possible and "," in text:
                undecided = undecided or text
    return certain, undecided


def label_key(text: str, decimal: str = ".") -> str:
    """One spelling for `Yes` and `yes`, and for `1`, `+1` and `1.0`."""
    value = as_number(text, decimal)
    return text.casefold().removesuffix(".") if value is None else f"{value + 0.0:.15g}"
