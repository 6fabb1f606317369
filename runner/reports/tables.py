"""One table, five formats. Users' text stays text in each."""

import csv
import io
import json
import math
import re
from dataclasses import dataclass, field
from typing import Any

from runner.reports.digits import Estimate, Exact
from runner.reports.layout import WIDTH, Layout

FORMATS = ("table", "csv", "json", "markdown", "latex")
ENDINGS = {"csv": "csv", "md": "markdown", "tex": "latex"}  # of files, with their formats
_USUAL_DIGITS = 4
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?", re.ASCII | re.IGNORECASE)
_ONLY_SIGNS = re.compile(r"[-+/ ]+|[=@]")  # labels such as + and -/+ have nothing to compute
_LATEX = {mark: f"\\{mark}" for mark in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",  # after a row's \\, a bracket or a star would be read as its argument
    "*": "{*}",
    "±": r"$\pm$",
}


def number_text(value: float, digits: int = 4) -> str:
    """Write a number briefly, but never so that 0.99996 reads as 1."""
    if float(value).is_integer() and abs(value) < 1e15:
        return str(int(value))
    before_point = len(str(int(abs(value)))) if abs(value) < 1e9 else 0
    text = f"{value:.{max(digits, before_point)}g}"
    return f"{value:.{digits + 3}g}" if text == "1" and digits < 10 else text


@dataclass
class TextTable:
    columns: list[str]
    rows: list[list[Any]]
    note: str = ""
    digits: int = _USUAL_DIGITS  # with more, a terminal shows each number as it is
    layout: Layout = field(default_factory=Layout)
    plain: "TextTable | None" = None  # for the other formats, if this one has names for people

    def text(self, cell: Any, form: str = "table") -> str:
        if finite(cell) is None:
            return ""
        text = number_text(cell, self.digits) if isinstance(cell, float) else str(cell)
        text = _CONTROLS.sub(" ", text)
        if form == "latex":
            return text.translate(str.maketrans(_LATEX))
        return for_markdown(text) if form == "markdown" else text

    def records(self) -> list[dict[str, Any]]:
        return [dict(zip(self.columns, map(finite, row), strict=True)) for row in self.rows]

    def render(self, form: str) -> str:
        if form == "table":
            return self.fitted()
        if self.plain:
            return self.plain.render(form)
        if form == "json":
            return json.dumps(self.records(), indent=1, ensure_ascii=False) + "\n"
        if form == "csv":
            out = io.StringIO()
            writer = csv.writer(out, lineterminator="\n")
            writer.writerows(map(_for_spreadsheet, row) for row in (self.columns, *self.rows))
            return out.getvalue()

        from tabulate import tabulate  # slow to import, and --help needs only FORMATS

        head, *body = ([self.text(c, form) for c in row] for row in (self.columns, *self.rows))
        style = {"markdown": "pipe", "latex": "latex_raw"}[form]
        return tabulate(body, head, style, disable_numparse=True) + "\n"

    def fitted(self, width: int = WIDTH, has_colour: bool = False) -> str:
        """The table for a terminal."""
        from runner.reports.fitting import fitted  # it imports rich

        rows = [[self._for_terminal(cell) for cell in row] for row in self.rows]
        return fitted(list(map(self.text, self.columns)), rows, self.layout, width, has_colour)

    def _for_terminal(self, cell: Any) -> Any:
        if finite(cell) is None:
            return None
        if isinstance(cell, Estimate | Exact):
            return cell
        if isinstance(cell, bool) or not isinstance(cell, int | float):
            return self.text(cell)
        return cell if self.digits == _USUAL_DIGITS else Exact(self.text(cell))


def finite(cell: Any) -> Any:
    return None if isinstance(cell, float) and not math.isfinite(cell) else cell


def _for_spreadsheet(cell: Any) -> Any:
    """Put a quote before text that a spreadsheet would run as a formula."""
    if isinstance(cell, str):
        is_harmless = _NUMBER.fullmatch(cell) or _ONLY_SIGNS.fullmatch(cell)
        is_formula = cell.lstrip().startswith(("=", "+", "-", "@")) and not is_harmless
        return f"'{cell}" if is_formula else cell
    is_whole = isinstance(cell, float) and cell.is_integer() and abs(cell) < 1e15
    return int(cell) if is_whole else finite(cell)


def for_markdown(text: str) -> str:
    return re.sub(r"[\\`*|<>&$~]|\](?=[(\[:])|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", text)
