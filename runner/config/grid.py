"""Overrides in Hydra's grammar become axes: a key, and the values that it takes."""

import functools
import math
import shlex
from collections.abc import Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path
from typing import Any

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Glob, IntervalSweep, Override, RangeSweep
from hydra.errors import HydraException

from runner.config.composition import DELETE
from runner.config.defaults import dotted
from runner.config.dialect import anchored
from runner.config.folders import CHOICES, GROUPS, members, search_path
from runner.config.hydra_private import values_of_choice
from runner.config.params import as_text
from runner.config.spec import all_settings, unknown_key
from runner.errors import BadInput

MOST_RUNS = 1_000_000


@dataclass(frozen=True)
class Axis:
    key: str
    values: tuple[Any, ...]
    is_sweep: bool = False
    scale: str | None = None  # "linear" or "log" on an interval, whose values are its two ends

    def __str__(self) -> str:
        values = ",".join(as_text(value, quoted=True) for value in self.values)
        form = {None: "{}", "linear": "interval({})", "log": "tag(log,interval({}))"}[self.scale]
        return f"{self.key.replace('.launcher_name', '/launcher')}={form.format(values)}"


Grid = dict[str, Axis]


def size_of(grid: Grid) -> int:
    return math.prod(len(axis.values) for axis in grid.values())


def refuse_if_too_many(runs: int) -> None:
    if runs > MOST_RUNS:
        raise BadInput(
            f"This sweep has {runs:,} runs, past the limit of {MOST_RUNS:,}. Sweep fewer values; "
            "for many seeds, repeats=N runs them inside one run."
        )


def parse_axis(line: str, folders: tuple[Path, ...] = ()) -> Axis:
    """`+` and `++` change nothing: a key is either a setting or a mistake."""
    override = _parse(line)
    key = _choice_key(override.key_or_group)
    if override.package is not None:
        raise unknown_key(line.partition("=")[0])
    value = override.value()
    if override.is_delete():
        return Axis(key, (None if key in CHOICES else DELETE,))
    if not override.is_sweep_override():
        return Axis(key, (value,))
    if isinstance(value, IntervalSweep):
        return _interval(key, value, line)
    if getattr(value, "tags", None):
        raise BadInput(f"{line}: a tag goes on an interval, as in tag(log,interval(0.001,1)).")
    if isinstance(value, RangeSweep):
        values = _range(value, line)
    elif isinstance(value, Glob) and key in CHOICES:
        values = tuple(value.filter(list(members(key, search_path(folders)))))
    elif override.is_choice_sweep() and not isinstance(value, Glob):
        values = values_of_choice(override)
    else:
        raise BadInput(f"{line} cannot be listed. Use values such as 0.01,0.1 or range(1,10).")
    if not values:
        raise BadInput(f"{line} gives no values. Check its bounds or its pattern.")
    return Axis(key, values, is_sweep=True)


def _interval(key: str, sweep: IntervalSweep, line: str) -> Axis:
    is_log, low, high = "log" in sweep.tags, sweep.start or 0, sweep.end or 0
    if sweep.tags - {"log"} or not -math.inf < low < high < math.inf or (is_log and low <= 0):
        raise BadInput(
            f"{line} must be interval(LOW,HIGH), or tag(log,interval(LOW,HIGH)) with LOW above 0."
        )
    return Axis(key, (low, high), is_sweep=True, scale="log" if is_log else "linear")


def _choice_key(key: str) -> str:
    if key == "hydra/launcher":
        return "hydra.launcher_name"
    return key.removesuffix(".name") if key.removesuffix(".name") in GROUPS else key


@functools.cache
def _parser() -> OverridesParser:
    return OverridesParser.create()


def _parse(line: str) -> Override:
    key, equals, text = line.partition("=")
    if not equals and not key.startswith("~"):
        raise BadInput(
            f"{line!r} is not KEY=VALUE. Write no spaces around = or after commas, and put "
            "quotes around a value with spaces, as in 'dataset.path=my data.csv'."
        )
    try:
        return _parser().parse_overrides([line])[0]
    except (HydraException, RecursionError) as error:
        declared = all_settings().get(key.lstrip("+"))
        is_text = key.lstrip("+") == "experiment" or (declared and declared.allowed.is_text)
        if is_text and text[:1] not in "'\"":  # a path with brackets or accents
            return _parser().parse_overrides([f"{key}={as_text(text, quoted=True)}"])[0]
        items = [item.strip() for item in text.strip("[]").split(",")]
        quoted = shlex.quote(f"{key}={as_text(items if text[:1] == '[' else text, quoted=True)}")
        raise BadInput(
            f"Hydra cannot read {line!r}: {str(error).splitlines()[0]}. "
            f"Check its brackets; or, if it is text, quote it as {quoted}"
        ) from None


def _range(sweep: RangeSweep, line: str) -> tuple[Any, ...]:
    """In decimal steps: Hydra's own range(0.1,0.35,0.1) ends on 0.30000000000000004."""
    bounds: list[Any] = [sweep.start, sweep.stop, sweep.step]
    if sweep.step == 0 or not all(map(math.isfinite, bounds)):
        raise BadInput(f"{line} never ends. Give it finite bounds and a step other than 0.")
    start, stop, step = (Fraction(repr(bound)) for bound in bounds)
    count = math.ceil((stop - start) / step)
    refuse_if_too_many(count)
    if all(isinstance(bound, int) for bound in bounds):
        return tuple(range(*bounds))
    scale = math.lcm(start.denominator, step.denominator)
    first, stride = int(start * scale), int(step * scale)
    return tuple((first + i * stride) / scale for i in range(count))


def grid_from_yaml(entries: Any, where: str, folder: Path, folders: tuple[Path, ...] = ()) -> Grid:
    """`hydra.sweeper.params` or one variant. Text is in Hydra's grammar; a list may be swept."""
    if not isinstance(entries, Mapping):
        raise BadInput(f"{where} must hold `key: values` lines, but {entries!r} was given.")
    grid = {}
    for key, value in dotted(entries):
        if isinstance(value, str):
            axis = parse_axis(f"{key}={value}", folders)
        elif isinstance(value, list) and value and not _takes(key.lstrip("+"), value):
            axis = Axis(_choice_key(key.lstrip("+")), tuple(value), is_sweep=True)
        else:
            axis = Axis(_choice_key(key.lstrip("+")), (value,))
        values = tuple(anchored(axis.key, value, folder) for value in axis.values)
        grid[axis.key] = replace(axis, values=values)
    return grid


def _takes(key: str, value: list[Any]) -> bool:
    """Whether the list is one value of that setting, and not several."""
    try:
        all_settings()[key].allowed.convert(value)
    except (KeyError, ValueError):
        return False
    return True
