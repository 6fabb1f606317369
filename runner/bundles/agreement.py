"""How far reported numbers agree with recomputed ones, and where they first do not."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from html.parser import HTMLParser
from itertools import zip_longest
from typing import Any

from runner.model.result_file import ResultFile

IDENTICAL, CLOSE, DIFFERENT = range(3)
ROUNDING = 1e-9  # losses and statistics pass through the system's log and exp
TOLERANCE = 1e-6
_NUMBER = re.compile(r"-?\d+(?:,\d{3}(?!\d))*(?:\.\d+)?(?:e[-+]?\d+)?")
_CSV_NUMBER = re.compile(r"-?\d+(?:\.\d+)?(?:e[-+]?\d+)?")
# Which proof that no line separates the rows a linear program finds depends on SciPy's version.
_WITNESS = re.compile(r"\([^()]*\) lies both(?: (?:between|at|and|\([^()]*\)|of class \w+))+")


@dataclass(frozen=True)
class Agreement:
    level: int = IDENTICAL
    where: str = ""

    def then(self, later: "Agreement") -> "Agreement":
        """The worse of the two, and of equals the earlier."""
        return later if later.level > self.level else self


def _level(reported: Any, computed: Any, slack: float = ROUNDING, size: float = 1.0) -> int:
    if not (type(reported) in (int, float) and type(computed) in (int, float)):
        return IDENTICAL if reported == computed else DIFFERENT
    if reported == computed:
        return IDENTICAL
    if abs(reported) > 1e308 or (float(reported).is_integer() and float(computed).is_integer()):
        return DIFFERENT
    gap = abs(reported - computed) / (max(abs(computed), size) or math.ulp(0))
    return IDENTICAL if gap <= slack else CLOSE if gap <= TOLERANCE else DIFFERENT


def _leaves(name: str, reported: Any, computed: Any) -> Iterator[tuple[str, Any, Any]]:
    if isinstance(reported, dict) and isinstance(computed, dict):
        for key in computed | reported:
            yield from _leaves(f"{name}.{key}".lstrip("."), reported.get(key), computed.get(key))
    elif isinstance(reported, list) and isinstance(computed, list | tuple):
        for place, pair in enumerate(zip_longest(reported, computed)):
            yield from _leaves(f"{name}[{place}]", *pair)
    else:
        yield name, reported, computed


def _says(name: str, reported: Any, computed: Any) -> str:
    first, second = ("nothing" if v is None else str(v)[:60] for v in (reported, computed))
    return f"{name} is reported as {first}, and recomputed as {second}"


def compare_values(
    name: str, reported: Any, computed: Any, slack: float = ROUNDING, size: float = 1.0
) -> Agreement:
    found = Agreement()
    for leaf in _leaves(name, reported, computed) if reported != computed else ():
        if (level := _level(leaf[1], leaf[2], slack, size)) > found.level:
            found = Agreement(level, _says(*leaf))
    return found


def compare_documents(reported: ResultFile, computed: ResultFile) -> Agreement:
    """The curves come first, because they say in which epoch the two part."""
    found = Agreement()
    if reported["curves"] != computed["curves"]:
        theirs, ours = _points(reported), _points(computed)
        for epoch, name in sorted(theirs | ours):
            pair = theirs.get((epoch, name)), ours.get((epoch, name))
            found = found.then(compare_values(f"in epoch {epoch}, {name}", *pair))
    size = max(map(abs, (*computed["weights"], computed["bias"])))
    for key in ("weights", "bias"):
        found = found.then(compare_values(key, reported[key], computed[key], 0.0, size))
    for key in ("outcome", "metrics", "scaler", "inputs", "curves"):
        found = found.then(compare_values(key, reported[key], computed[key]))
    hashes = (document["provenance"]["data_hash"] for document in (reported, computed))
    return found.then(compare_values("the data's hash", *hashes))


def _points(document: ResultFile) -> dict[tuple[int, str], float]:
    return {
        (epoch, name): value
        for name, curve in document["curves"].items()
        for epoch, value in zip(curve["epochs"], curve["values"], strict=True)
    }


def compare_texts(name: str, reported: str, computed: str) -> Agreement:
    """The numbers of a table or a page, in their order. Its wording and its figures may differ."""
    if reported == computed:
        return Agreement()
    found = Agreement()
    for theirs, ours in zip_longest(_numbers(name, reported), _numbers(name, computed)):
        texts = [match and match[0] for match in (theirs, ours)]
        if texts[0] != texts[1]:
            first, second = (text and float(text.replace(",", "")) for text in texts)
            level = _level(first, second)
            if level > found.level:
                shown = theirs or ours
                before = " ".join(shown.string[: shown.start()][-40:].split())
                found = Agreement(level, _says(f"in {name}, the number after {before!r}", *texts))
    return found


def _numbers(name: str, text: str) -> Iterator[re.Match[str]]:
    if not name.endswith(".html"):
        return _CSV_NUMBER.finditer(text)
    page = _PageText()
    page.feed(text)
    return _NUMBER.finditer(_WITNESS.sub("", " ".join(page.pieces)))


class _PageText(HTMLParser):
    """What a reader sees, and the data behind the slider."""

    def __init__(self) -> None:
        super().__init__()
        self.pieces: list[str] = []
        self._is_code = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._is_code = tag == "style" or (tag == "script" and not attrs)

    def handle_endtag(self, tag: str) -> None:
        self._is_code = False

    def handle_data(self, data: str) -> None:
        if not self._is_code:
            self.pieces.append(data)
