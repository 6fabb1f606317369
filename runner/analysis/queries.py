"""Filter and sort stored runs. Numbers compare as numbers, which MLflow's own filters do not."""

import contextlib
import operator
import re
from collections.abc import Sequence
from typing import Any

from runner.analysis.finished import FinishedRun
from runner.analysis.groups import Group
from runner.analysis.summary import Summary
from runner.config.params import as_text, is_number
from runner.errors import BadInput, nearest

_ORDERINGS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def column_for(name: str, runs: Sequence[FinishedRun], kind: str = "setting or metric") -> str:
    """The full name of a column; `learning_rate` will do for `training.learning_rate`."""
    name = name.strip().removeprefix("params.").removeprefix("metrics.")
    known = {"outcome"} if kind == "setting or metric" else set()
    for run in runs:
        if kind != "metric":
            known.update(run.settings)
        if kind != "setting":
            known.update(run.metrics)
    found = [name] if name in known else [key for key in known if key.endswith(f".{name}")]
    if len(found) != 1:
        raise BadInput(f"These runs have no {kind} {name!r}. {nearest(name, found or known)}")
    return found[0]


def _comparable(value: Any) -> tuple[int, Any]:
    """A key that puts numbers before text, and each in its own order."""
    return (0, value) if is_number(value) else (1, as_text(value).replace(" ", ""))


def _typed_number(word: str) -> float | None:
    """The number that the user typed, if it is one. A large seed would not fit a float."""
    with contextlib.suppress(ValueError):
        return int(word) if word.isdigit() else float(word)
    return None


def _cell(run: FinishedRun, column: str) -> Any:
    return run.outcome if column == "outcome" else run.settings.get(column, run.metrics.get(column))


def _passing(runs: list[FinishedRun], text: str) -> set[FinishedRun]:
    parts = re.fullmatch(r"([^<>=!]+)(<=|>=|!=|==?|<|>)(.+)", text)
    if not parts:
        raise BadInput(
            f"--filter must be like dataset=spam or 'test_accuracy>0.8', but {text!r} was given."
        )
    column, sign, given = column_for(parts[1], runs), parts[2], parts[3].strip(" '\"")
    bound = _typed_number(given)
    cells = {run: _cell(run, column) for run in runs}
    if sign in _ORDERINGS:
        if bound is None:
            raise BadInput(
                f"--filter {text!r} needs one number after {sign}. "
                "Repeat --filter for several tests."
            )
        compare = _ORDERINGS[sign]
        return {run for run, cell in cells.items() if is_number(cell) and compare(cell, bound)}
    words = re.findall(r"\[.*?\]|[^,]+", given)
    numbers = [number for number in map(_typed_number, words) if number is not None]
    listed = set(map(_comparable, words + numbers))
    equal = {run for run, cell in cells.items() if _comparable(cell) in listed}
    return set(runs) - equal if sign == "!=" else equal


def matching(runs: list[FinishedRun], filters: Sequence[str]) -> list[FinishedRun]:
    passing = [_passing(runs, text) for text in filters]
    kept = [run for run in runs if all(run in passed for passed in passing)]
    if not kept:
        raise BadInput(
            f"None of the {len(runs):,} runs passes --filter {' and '.join(filters)}. Loosen it."
        )
    return kept


def picks_by_result(runs: list[FinishedRun], filters: Sequence[str]) -> bool:
    """Tell whether a filter drops runs for how they did, which would flatter the rest."""
    by_setting = [text for text in filters if _is_on_setting(text, runs)]
    return len(matching(runs, filters)) < len(matching(runs, by_setting))


def _is_on_setting(text: str, runs: list[FinishedRun]) -> bool:
    column = column_for(re.split("[<>=!]", text)[0], runs)
    return any(column in run.settings for run in runs)


def ordered(summary: Summary, by: str) -> tuple[list[Group], list[str]]:
    """The groups in order, with those that lack the column last; and the column, if a metric."""
    column = column_for(by.lstrip("-"), summary.runs)
    is_metric = any(column in run.metrics for run in summary.runs)
    values = {g: g.mean(column) if is_metric else _cell(g.runs[0], column) for g in summary.groups}
    having = [group for group, value in values.items() if value is not None]
    having.sort(key=lambda group: _comparable(values[group]), reverse=by.startswith("-"))
    lacking = [group for group, value in values.items() if value is None]
    return having + lacking, [column] if is_metric else []
