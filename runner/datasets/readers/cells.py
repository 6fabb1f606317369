"""What one cell says. MLflow models carry this file, so it uses only the standard library."""

import math
import re
import unicodedata
from collections.abc import Iterable

_NOTHING = {"", "?", "-", "--", "\N{EM DASH}", ".", "na", "n/a", "#n/a", "nan", "null", "<na>"}
# These could be categories, so they mean nothing only among numbers. The last are a spreadsheet's.
_NO_NUMBER = {
    "none",
    "missing",
    "unknown",
    "n.a.",
    "#div/0!",
    "#value!",
    "#num!",
    "#null!",
    "#ref!",
}
# Chinese and Japanese put no spaces between words, so there each character counts as one.
_WORD = re.compile(r"[\u3040-\u30ff\u4e00-\u9fff$£€]|[^\s\u3040-\u30ff\u4e00-\u9fff$£€]+")
_PUNCTUATION_AS_SPACE: dict[int, str] = {
    code: "" if chr(code) in "'\u2019" else " "
    for code in (*range(0x100), *range(0x2000, 0x2070), *range(0x3000, 0x3020))
    if unicodedata.category(chr(code))[0] not in "LNM" and chr(code) not in "$£"
}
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


def is_no_number(text: str) -> bool:
    return is_nothing(text) or text.lower() in _NO_NUMBER


def is_range(text: str) -> bool:
    """Whether it stands for several numbers, as 3+, <18 and 10-14 do."""
    return bool(re.fullmatch(r"[<>≤≥]=? ?[\d.]+|[\d.]+ ?(\+|- ?[\d.]+|or more)", text))


def words_in(message: object) -> list[str]:
    """The words of a message, in lower case and without punctuation."""
    text = unicodedata.normalize("NFKC", str(message)).casefold()
    return _WORD.findall(text.translate(_PUNCTUATION_AS_SPACE))


def is_label(text: str) -> bool:
    return text == "-" or not is_nothing(text)  # + and - are labels in some courses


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


def is_quantity(text: str) -> bool:
    """Whether it is a number, perhaps with a unit, as against a date or a code."""
    if could_be_number(text):
        return True
    found = re.fullmatch(r"[^\w<>]{0,3}(\d[\d., ]*|[.,]\d+)[^\d\s+]{0,12}", text)
    return found is not None and could_be_number(found[1].strip())


def has_mark(text: str) -> bool:
    return "." in text or "," in text


def decimal_marks(texts: Iterable[str]) -> tuple[set[str], list[str]]:
    """The marks that some cell can only be read with, and the cells whose comma reads both ways."""
    certain, undecided = set(), []
    for text in filter(has_mark, texts):
        possible = [mark for mark in _NUMBER if as_number(text, mark) is not None]
        if len(possible) == 1:
            certain.add(possible[0])
        elif possible and "," in text:
            undecided.append(text)
    return certain, undecided


def label_key(text: str, decimal: str = ".") -> str:
    """One spelling for `Yes` and `yes`, and for `1`, `+1` and `1.0`."""
    value = as_number(text, decimal)
    return text.casefold().removesuffix(".") if value is None else f"{value + 0.0:.15g}"


def looks_like_amounts(labels: Iterable[str]) -> bool:
    """Classes are numbered with whole numbers, so 0.2 and 0.9 may be outputs to aim at."""
    values = [as_number(label, ".") for label in labels]
    return None not in values and any(value % 1 for value in values if value)


def indicated(categories: list[str]) -> list[str]:
    """The categories that get a 0/1 input each. Two need only one between them."""
    return categories[1:] if len(categories) == 2 else categories
