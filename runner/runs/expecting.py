"""Hold runs against what their experiment file expects."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from runner.analysis.finished import Row
from runner.config.expectations import Expectation
from runner.config.params import describe
from runner.reports.tables import number_text


@dataclass(frozen=True)
class Check:
    met: bool | None  # none when no run matches and that is no fault
    text: str

    def __str__(self) -> str:
        return f"{ {True: 'met', False: 'MISSED', None: 'skipped'}[self.met] }: {self.text}"


def check_expectations(
    expectations: Sequence[Expectation],
    rows: Sequence[Row],
    document: Callable[[Row], Mapping[str, Any]],
    must_match: bool = True,
) -> list[Check]:
    """`document` gives a run's result.json, for its weights and bias."""
    checks = []
    for expected in expectations:
        where = describe(dict(expected.when), dict(expected.when))
        claim = f"{expected.subject} {_text(expected.wanted)}{f' for {where}' if where else ''}"
        matching = [row for row in rows if expected.applies_to(row.params)]
        if not matching:
            checks.append(Check(False if must_match else None, f"{claim}: no run matches"))
            continue
        values = [_value(expected.subject, row, document) for row in matching]
        misses = [
            (row, v) for row, v in zip(matching, values, strict=True) if not expected.holds(v)
        ]
        if misses:
            row, value = misses[0]
            more = f", and {len(misses) - 1} more runs miss" * (len(misses) > 1)
            got = f"{describe(row.params, row.chosen)} gave {_text(value)}{more}"
        else:
            got = f"got {_text(values[0])}" if len(values) == 1 else f"all {len(values)} runs"
        checks.append(Check(not misses, f"{claim} ({got})"))
    return checks


def _value(subject: str, row: Row, document: Callable[[Row], Mapping[str, Any]]) -> Any:
    if subject in ("weights", "bias"):
        return document(row)[subject]
    return row.outcome if subject == "outcome" else row.metrics.get(subject)


def _text(value: Any) -> str:
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_text, value[:12]))}{', ...' * (len(value) > 12)}]"
    return (
        "no such metric"
        if value is None
        else number_text(value, 7)
        if isinstance(value, float)
        else str(value)
    )
