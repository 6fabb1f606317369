"""Guess what a mistyped value was meant to be. A guess is only ever shown, and never used."""

import itertools
import math
import re
from collections.abc import Iterator

from runner.config.params import as_text

SWEEP_FORMS = "0.01,0.1 or range(1,10), or interval(0.1,1) for a search"
_MOST_LISTED = 50
_PLAIN_MARKS = str.maketrans("\u201c\u201d\u2018\u2019\u2212\u2013\uff0c", "\"\"''--,")
_CLOSING = {"(": ")", "[": "]", "{": "}"}
_CALL = re.compile(r"(?:\w+\.)*([A-Za-z_]\w*) ?\((.*)\)")
_NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"


def repairs(text: str) -> Iterator[tuple[str, str]]:
    """Give a cause and a mended text. Each builds on the one before, so mistakes may add up."""
    for cause, mend in (
        ("has a typographic quote, dash or comma", lambda text: text.translate(_PLAIN_MARKS)),
        ("has a doubled =", lambda text: text.lstrip("= ")),
        ("has a bracket or quote without its partner", _balanced),
        ("has a comma with no value beside it", _without_stray_commas),
        ("has the wrong kind of brackets", lambda text: re.sub(r"^[({](.*)[)}]$", r"[\1]", text)),
        ("seems to have a comma inside a number", with_plain_numbers),
        ("has semicolons where commas belong", lambda text: re.sub(r" *; *", ",", text)),
        ("uses a function that sweeps do not have", _without_function),
        ("has text that needs quotes", _quoted),
    ):
        mended = mend(text)
        if mended != text:
            text = mended
            yield cause, text
            if text.startswith("["):
                yield cause, without_brackets(text)


def without_brackets(text: str) -> str:
    return text[1:-1] if text.startswith("[") and text.endswith("]") else text


def with_plain_numbers(text: str) -> str:
    """1,000 becomes 1000, and 0,1,0,05 becomes 0.1,0.05."""
    thousands = r"(?<![\w.])[1-9]\d{0,2}(,0\d\d)+(?![\w.])"
    if re.search(thousands, text):
        return re.sub(thousands, lambda found: found[0].replace(",", ""), text)
    call = _CALL.fullmatch(text)
    if call and text.count(",") < 3:  # range(1,10) has two numbers
        return text
    paired = re.sub(r"(?<![\w.])(\d+),(\d+)(?![\d.])", r"\1.\2", text)
    is_all_paired = re.search(r"(?<![\w.-])\d+(?![\w.])", paired) is None
    return paired if is_all_paired and "." not in text else text


def _balanced(text: str) -> str:
    for quote in "'\"":
        if text.count(quote) == 1 and quote in (text[0], text[-1]):
            text = text.replace(quote, "")
    kept, awaited = [], []
    for mark in text:
        if mark in _CLOSING:
            awaited.append(_CLOSING[mark])
        if mark not in _CLOSING.values():
            kept.append(mark)
        elif awaited:
            kept.append(awaited.pop())
        elif mark == "]" and "[" not in text:
            kept = ["[", *kept, "]"]
    return "".join(kept + awaited[::-1])


def _without_stray_commas(text: str) -> str:
    return re.sub(r", *(?=[,\])]|$)|^,", "", text)


def _quoted(text: str) -> str:
    if re.search(r"['\"]", without_brackets(text)[:1]) or _CALL.fullmatch(text):
        return text
    items = [item.strip() for item in without_brackets(text).split(",")]
    quoted = ",".join(i if re.fullmatch(_NUMBER, i) else as_text(i, quoted=True) for i in items)
    return f"[{quoted}]" if text.startswith("[") else quoted


def function_in(text: str) -> str | None:
    call = _CALL.fullmatch(text)
    return call[1] if call else None


def _without_function(text: str) -> str:
    """Write NumPy's and SciPy's ways to make a list of numbers in Hydra's grammar."""
    call = _CALL.fullmatch(text)
    if not call:
        return text
    name, inside = call[1].lower().replace("_", ""), call[2].replace(" ", "")
    if name in ("list", "array"):
        return re.sub(r"^(\w+\.)*arange", "range", inside)
    forms = {
        "range": "range({})",
        "arange": "range({})",
        "randint": "range({})",
        "uniform": "interval({})",
        "loguniform": "tag(log,interval({}))",
    }
    if name in forms:
        return forms[name].format(inside)
    arguments = re.sub(r"\b(num|steps)=", "", inside)
    if not re.fullmatch(rf"{_NUMBER},{_NUMBER}(,\d{{1,9}})?", arguments):
        return text
    try:
        return _spaced(name, *map(float, arguments.split(","))) or text
    except (ValueError, OverflowError):  # such as the logarithm of 0
        return text


def _spaced(name: str, first: float, last: float, count: float | None = None) -> str | None:
    """List evenly spaced values. Without a count, a log scale takes one for each power of 10."""
    # NumPy's logspace takes exponents, but logspace(0.001,1) can only mean the values.
    if name in ("logrange", "geomspace") or (name == "logspace" and 0 < first < 1):
        name, first, last = "logspace", math.log10(first), math.log10(last)
    if name not in ("linspace", "logspace"):
        return None
    if count is None:
        count = round(abs(last - first)) + 1 if name == "logspace" else 5
    step = (last - first) / max(count - 1, 1)
    if count > _MOST_LISTED:
        if name == "linspace":
            return f"range({first:.12g},{last + step / 2:.12g},{step:.12g})"
        return f"tag(log,interval({10**first:g},{10**last:g}))"
    values = [round(first + i * step, 12) for i in range(int(count))]
    return ",".join(f"{10**value if name == 'logspace' else value:g}" for value in values)


def split_overrides(words: list[str], keys: set[str]) -> Iterator[list[str]]:
    """Group the words that the shell made of each override, where it was typed with spaces."""
    group: list[str] = []
    for word, following in itertools.zip_longest(words, words[1:], fillvalue=""):
        so_far = "".join(group)
        is_unfinished = so_far.endswith(("=", ",")) or _balanced(so_far) != so_far
        is_key = re.split("[=:]", word.lstrip("+"))[0] in keys
        if re.match(r"~|[^=]+=", word):
            is_new = is_key or "(" not in so_far or not is_unfinished  # range(1, 9, step=2)
        else:
            is_new = following.startswith("=") or (is_key and not is_unfinished)
        if group and is_new:
            yield group
            group = []
        group.append(word)
    if group:
        yield group
