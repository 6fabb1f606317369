"""How far reported values agree with recomputed ones, and where they first do not.

Each reported value is looked up by its name. What only this version computes is not missed.
"""

import csv
import io
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

from runner.analysis.summary import Summary
from runner.bundles.archive import SUMMARY
from runner.config.params import is_number
from runner.model.result_file import ResultFile, layer_of
from runner.names import counted
from runner.reports.summaries import all_cells
from runner.reports.tables import TextTable, finite

IDENTICAL, CLOSE, DIFFERENT = range(3)
ROUNDING = 1e-9  # losses and statistics pass through the system's log and exp
TOLERANCE = 1e-6


@dataclass(frozen=True)
class Agreement:
    level: int = IDENTICAL
    where: str = ""


def worst(agreements: Iterable[Agreement]) -> Agreement:
    """The worst of them, and of equals the first."""
    return max(agreements, key=lambda found: found.level, default=Agreement())


def _level(reported: Any, computed: Any, slack: float, size: float) -> int:
    if reported == computed:
        return IDENTICAL
    if not (is_number(reported) and is_number(computed)) or abs(reported) > 1e308:
        return DIFFERENT
    if float(reported).is_integer() and float(computed).is_integer():  # counts have no tolerance
        return DIFFERENT
    gap = abs(reported - computed) / max(abs(computed), size, math.ulp(0))
    if gap <= slack:
        return IDENTICAL
    return CLOSE if gap <= TOLERANCE else DIFFERENT


def compare_values(
    name: str, reported: Any, computed: Any, slack: float = ROUNDING, size: float = 1.0
) -> Agreement:
    """Compare two values, or dicts or lists of them. A gap is relative to at least `size`."""
    if reported == computed:
        return Agreement()
    if isinstance(reported, dict) and isinstance(computed, dict):
        parts = [(f"{name}.{key}", value, computed.get(key)) for key, value in reported.items()]
    elif isinstance(reported, list) and isinstance(computed, list):
        parts = [(f"{name}[{i}]", *pair) for i, pair in enumerate(zip_longest(reported, computed))]
    else:
        said = "nothing" if reported is None else str(reported)[:60]
        found = "cannot be recomputed" if computed is None else f"recomputed as {computed!s:.60}"
        level = _level(reported, computed, slack, size)
        return Agreement(level, f"{name[:200]} is reported as {said}, and {found}")
    return worst(compare_values(*part, slack, size) for part in parts)


def compare_documents(reported: ResultFile, computed: ResultFile) -> Iterator[Agreement]:
    """Compare two result.json. The curves come first: they say in which epoch the two part."""
    if reported["curves"] != computed["curves"]:
        theirs, ours = _points(reported), _points(computed)
        for epoch, name in sorted(theirs | ours):
            if name in reported["curves"]:
                pair = theirs.get((epoch, name)), ours.get((epoch, name))
                yield compare_values(f"in epoch {epoch}, {name}", *pair)
    size = float(abs(layer_of(computed)).max())
    yield compare_values("weights", reported["weights"], computed["weights"], 0.0, size)
    yield compare_values("bias", reported["bias"], computed["bias"], 0.0, size)
    for key in ("outcome", "metrics", "scaler", "inputs"):
        yield compare_values(key, reported[key], computed[key])
    if "raw" in reported:
        yield compare_values("raw", reported["raw"], computed.get("raw"))
    then, now = reported["provenance"], computed["provenance"]
    yield compare_values("the data's hash", then["data_hash"], now["data_hash"])


def _points(document: ResultFile) -> dict[tuple[int, str], float]:
    return {
        (epoch, name): value
        for name, curve in document["curves"].items()
        for epoch, value in zip(curve["epochs"], curve["values"], strict=True)
    }


def _cell(value: Any) -> Any:
    """One form for a value and its text in a CSV file, even after a spreadsheet has saved it."""
    if finite(value) in (None, ""):
        return None
    text = str(value).removeprefix("'")  # the guard before text that looks like a formula
    if text.lower() in ("true", "false"):
        return text.lower()
    try:
        number = int(text) if text.isdigit() else float(text)
        return number if abs(number) < math.inf else text
    except ValueError:
        return text


def _read_table(text: str | None, count: int) -> tuple[list[Any], list[list[Any]], str]:
    """The columns and rows of a CSV file that should have `count` rows, and any fault of shape."""
    if text is None:
        return [], [], "is missing"
    rows = [list(map(_cell, row)) for row in csv.reader(io.StringIO(text, newline="")) if row]
    columns = rows.pop(0) if rows else []
    if len(rows) != count:
        return [], [], f"has {counted(len(rows), 'row')}, and should have {count:,}"
    if any(len(row) != len(columns) for row in rows):
        return [], [], "has a row with too many or too few cells"
    return columns, rows, ""


def compare_table(name: str, text: str | None, table: TextTable) -> Agreement:
    """Compare each column with one of its name. A trace has two `z` if a feature is called so."""
    columns, rows, fault = _read_table(text, len(table.rows))
    if fault:
        return Agreement(DIFFERENT, f"{name} {fault}.")
    unclaimed = defaultdict(list)
    for place, column in enumerate(table.columns):
        unclaimed[_cell(column)].append([_cell(row[place]) for row in table.rows])
    found = []
    for place, column in enumerate(columns):
        labels = [f"{column} of row {number}" for number in range(1, len(rows) + 1)]
        options = unclaimed[column] or [[None] * len(rows)]
        found.append(_claim_best(labels, [row[place] for row in rows], options))
    return _within(name, worst(found))


def compare_summary(text: str | None, reported: Summary, computed: Summary) -> Agreement:
    """Compare each row with the group of runs that has its settings, wherever that stands."""
    columns, rows, fault = _read_table(text, len(computed.groups))
    if fault:
        return Agreement(DIFFERENT, f"{SUMMARY} {fault}.")
    settings = {key for group in computed.groups for key in group.settings}
    keys = [place for place, column in enumerate(columns) if column in settings]
    older = all_cells(reported)
    # A column that an older version filled only for some runs may stay empty for the others.
    filled = {column for cells in older for column in cells}
    unclaimed = defaultdict(list)
    for then, now in zip(older, all_cells(computed), strict=True):
        known = {c for c in columns if then.get(c) is not None or c not in filled}
        cells = [_cell(now.get(column)) if column in known else None for column in columns]
        unclaimed[tuple(cells[place] for place in keys)].append(cells)
    found = []
    for number, row in enumerate(rows, 1):
        if options := unclaimed[tuple(row[place] for place in keys)]:
            found.append(_claim_best([f"{c} of row {number}" for c in columns], row, options))
        else:
            found.append(Agreement(DIFFERENT, f"row {number} has the settings of no further run"))
    return _within(SUMMARY, worst(found))


def _claim_best(labels: list[str], cells: list[Any], options: list[list[Any]]) -> Agreement:
    """Compare cells with the option that fits best, and remove it so that none answers twice."""
    agreements = [worst(map(compare_values, labels, cells, option)) for option in options]
    best = min(agreements, key=lambda found: found.level)
    del options[agreements.index(best)]
    return best


def _within(name: str, found: Agreement) -> Agreement:
    return Agreement(found.level, f"In {name}, {found.where}.")
