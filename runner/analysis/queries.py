"""Filter and sort stored runs. Numbers compare as numbers, which MLflow's own filters do not."""

import operator
import re
from collections.abc import Callable, Sequence
from typing import Any

from runner.analysis.finished import Row
from runner.analysis.summary import Group, Summary
from runner.errors import BadInput, nearest

_ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def column_for(name: str, rows: Sequence[Row], kind: str = "setting or metric") -> str:
    """The full name of a column; `learning_rate` will do for `training.learning_rate`."""
    name = name.strip().removeprefix("params.").removeprefix("metrics.")
    known = {"outcome"} if kind == "setting or metric" else set()
    for row in rows:
        known.update(
            row.params if "setting" in kind else (), row.metrics if "metric" in kind else ()
        )
    found = [name] if name in known else [key for key in known if key.endswith(f".{name}")]
    if len(found) != 1:
        raise BadInput(f"These runs have no {kind} {name!r}. {nearest(name, found or known)}")
    return found[0]


def _comparable(value: Any) -> tuple[int, Any]:
    """Numbers before text, and each in its own order."""
    try:
        return 0, int(value) if isinstance(value, str) and value.isdigit() else float(value)
    except (TypeError, ValueError):
        return 1, "null" if value is None else str(value).replace(" ", "")


def _cell(row: Row, column: str) -> Any:
    return row.outcome if column == "outcome" else row.params.get(column, row.metrics.get(column))


def _test(text: str, rows: Sequence[Row]) -> Callable[[Row], bool]:
    parts = re.fullmatch(r"([^<>=!]+)(<=|>=|!=|==?|<|>)(.+)", text)
    if not parts:
        raise BadInput(
            f"--filter must be like dataset=spam or 'test_accuracy>0.8', but {text!r} was given."
        )
    column, sign, given = column_for(parts[1], rows), parts[2], parts[3].strip(" '\"")
    if sign not in _ORDERINGS:
        wanted = set(map(_comparable, re.findall(r"\[.*?\]|[^,]+", given)))
        return lambda row: (_comparable(_cell(row, column)) in wanted) != (sign == "!=")
    is_text, bound = _comparable(given)
    if is_text:
        raise BadInput(
            f"--filter {text!r} needs one number after {sign}. Repeat --filter for several tests."
        )
    return lambda row: (
        (cell := _comparable(_cell(row, column)))[0] == 0 and _ORDERINGS[sign](cell[1], bound)
    )


def matching(rows: list[Row], filters: Sequence[str]) -> list[Row]:
    tests = [_test(text, rows) for text in filters]
    kept = [row for row in rows if all(test(row) for test in tests)]
    if not kept:
        raise BadInput(
            f"None of the {len(rows):,} runs passes --filter {' and '.join(filters)}. Loosen it."
        )
    return kept


def ordered(summary: Summary, by: str) -> tuple[list[Group], list[str]]:
    """The groups in order, with those that lack the column last; and the column, if a metric."""
    column = column_for(by.lstrip("-"), summary.rows)
    is_metric = any(column in row.metrics for row in summary.rows)
    values = {g: g.mean(column) if is_metric else _cell(g.rows[0], column) for g in summary.groups}
    having = [group for group, value in values.items() if value is not None]
    having.sort(key=lambda group: _comparable(values[group]), reverse=by.startswith("-"))
    return having + [g for g, value in values.items() if value is None], [column] * is_metric
