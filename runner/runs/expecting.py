"""Hold runs against what their experiment file expects."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from runner.analysis.finished import FinishedRun
from runner.config.expectations import Expectation
from runner.config.params import as_params, describe
from runner.model.result_file import ResultFile
from runner.names import counted
from runner.reports.tables import number_text


@dataclass(frozen=True)
class Check:
    met: bool | None  # none when no run matches and that is no fault
    text: str

    def __str__(self) -> str:
        word = {True: "met", False: "MISSED", None: "skipped"}[self.met]
        return f"{word}: {self.text}"


def check_expectations(
    expectations: Sequence[Expectation],
    runs: Sequence[FinishedRun],
    document: Callable[[FinishedRun], ResultFile],
    must_match: bool = True,
) -> list[Check]:
    """Check each expectation on the runs it applies to. `document` gives a run's result.json."""
    checks = []
    params = {run: as_params(run.settings) for run in runs} if expectations else {}
    for expected in expectations:
        claim = f"{expected.subject} {_text(expected.wanted)}"
        if expected.when:
            claim += f" for {describe(dict(expected.when), dict(expected.when))}"
        matching = [run for run in runs if expected.applies_to(params[run])]
        values = {run: _value(expected.subject, run, document) for run in matching}
        misses = [run for run in matching if not expected.holds(values[run])]
        if not matching:
            checks.append(Check(False if must_match else None, f"{claim}: no run matches"))
        elif misses:
            got = f"{misses[0].name} gave {_got(expected, values[misses[0]])}"
            if len(misses) > 1:
                got += f", and it is missed by {counted(len(misses) - 1, 'more run')}"
            checks.append(Check(False, f"{claim} ({got})"))
        elif len(matching) == 1:
            checks.append(Check(True, f"{claim} (got {_got(expected, values[matching[0]])})"))
        else:
            checks.append(Check(True, f"{claim} (all {len(matching):,} runs)"))
    return checks


def _value(subject: str, run: FinishedRun, document: Callable[[FinishedRun], ResultFile]) -> Any:
    if subject in ("weights", "bias", "layer"):
        return document(run).get("bias" if subject == "bias" else "weights")
    return run.outcome if subject == "outcome" else run.metrics.get(subject)


def _got(expected: Expectation, value: Any) -> str:
    """Write a metric with few digits, but enough to show why it is met or missed."""
    if expected.subject == "bias" or not isinstance(value, float):
        return _text(value)
    short = number_text(value)
    is_telling = expected.holds(float(short)) == expected.holds(value)
    return short if is_telling else number_text(value, 15)


def _text(value: Any) -> str:
    if isinstance(value, list | tuple):
        more = ", ..." if len(value) > 12 else ""
        return f"[{', '.join(map(_text, value[:12]))}{more}]"
    if value is None:
        return "no such metric"
    return number_text(value, 7) if isinstance(value, float) else str(value)
