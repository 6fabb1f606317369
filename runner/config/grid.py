"""Overrides in Hydra's grammar become axes: a key, and the values that it takes."""

import functools
import math
import re
import shlex
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path
from typing import Any

import yaml
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Glob, IntervalSweep, Override, RangeSweep
from hydra.errors import HydraException

from runner.config import repairs
from runner.config.composition import DELETE
from runner.config.defaults import dotted
from runner.config.dialect import anchored, is_allowed
from runner.config.folders import CHOICES, GROUPS, members, search_path
from runner.config.hydra_private import values_of_choice
from runner.config.params import as_text
from runner.config.spec import all_settings, find_setting, section_settings, unknown_key
from runner.errors import BadInput
from runner.settings import AUTO, is_param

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
        if self.scale and is_param(self.key) and isinstance(self.values[0], int):
            form = f"int({form})"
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


Writer = Callable[[str, str, bool], str]  # words the advice: a key, its text, whether it sweeps


def _for_shell(key: str, text: str, is_sweep: bool) -> str:
    return f"Write{', with -m' if is_sweep else ''}: {shlex.quote(f'{key}={text}')}"


def _for_yaml(key: str, text: str, _: bool) -> str:
    return f"Write: {yaml.safe_dump({key: text}, allow_unicode=True, width=10**6).strip()}"


def parse_axes(words: Sequence[str], folders: tuple[Path, ...] = ()) -> list[Axis]:
    """Parse a command's overrides. Seeing all words, it can mend one that spaces have split."""
    axes = []
    for group in repairs.split_overrides(list(words), {*all_settings(), *CHOICES}):
        if len(group) > 1 or ":" in group[0].partition("=")[0]:
            _refuse_split(group)
        axes += [parse_axis(word, folders) for word in group]
    given = {axis.key: axis.values[0] for axis in axes}
    if {"dataset.label", "dataset.path"} <= set(given) and "dataset.target" not in given:
        column = as_text(given["dataset.label"], quoted=True)
        raise BadInput(
            "dataset.label only names the dataset, and dataset.target picks the column of "
            f"classes. {_for_shell('dataset.target', column, False)}"
        )
    return axes


def _refuse_split(words: list[str]) -> None:
    typed = " ".join(words)
    parts = re.fullmatch(r"([+\w./]+) *[=: ] *(.+)", typed)
    if not parts:
        return
    key, text = parts[1].lstrip("+"), re.sub(r" *(,) *|(?<=[\[(]) +| +(?=[\])])", r"\1", parts[2])
    if key in CHOICES and " " in text:  # a stray word, and no part of a name
        return
    texts = [text, text.replace(" ", ",")]
    if ", " in typed:  # 0,1, 0,2
        texts.insert(0, repairs.with_plain_numbers(parts[2]).replace(", ", ","))
    texts += [repairs.without_brackets(text), *(mended for _, mended in repairs.repairs(text))]
    cause = "is split by spaces" if typed.startswith(f"{key}=") else "is not KEY=VALUE"
    _refuse_if_mended(typed, key, [(cause, text) for text in texts], _for_shell)
    _require_known(key)


def parse_axis(line: str, folders: tuple[Path, ...] = (), write: Writer = _for_shell) -> Axis:
    """`+` and `++` change nothing: a key is either a setting or a mistake."""
    key, equals, text = line.partition("=")
    if not (equals and key) and not key.startswith("~"):
        raise BadInput(
            f"{line!r} is not KEY=VALUE. Write no spaces around = or after commas, and put "
            "quotes around a value with spaces, as in 'dataset.path=my data.csv'."
        )
    override = _parse(line)
    if override is None:
        raise _unreadable(line, write)
    axis = _axis(override, line, folders)
    _refuse_if_misread(axis, text, write)
    return axis


def _unreadable(line: str, write: Writer) -> BadInput:
    typed, _, text = line.partition("=")
    key, text = typed.strip().lstrip("+"), text.strip()
    _require_known(key)
    mended = list(repairs.repairs(text))
    if typed != typed.strip():
        mended = [("has a space beside its key", text), *mended]
    if text.endswith(",") and write is _for_shell:  # the rest may be in the next word
        return BadInput(f"{line!r} ends in a comma. Remove it, or the space after it.")
    _refuse_if_mended(line, key, mended, write)
    if name := repairs.function_in(text):
        is_hydras = name in ("range", "interval", "tag", "choice", "glob", "sort", "shuffle")
        cause = "has the wrong arguments" if is_hydras else "is not a function that sweeps have"
        return BadInput(f"In {line!r}, {name} {cause}. Give values such as {repairs.SWEEP_FORMS}.")
    declared = find_setting(key)
    takes = f" {key} must be {declared.allowed.text}." if declared else ""
    return BadInput(f"{line!r} cannot be read. Check its brackets, commas and quotes.{takes}")


def _require_known(key: str) -> None:
    is_free_form = key.startswith(("hydra", "expect", "free", "variants")) or ".usual" in key
    if not (find_setting(key) or key in (*section_settings(), *CHOICES) or is_free_form):
        raise unknown_key(key)


def _refuse_if_misread(axis: Axis, text: str, write: Writer) -> None:
    """Refuse what Hydra reads, but not as it was meant: 0,01 is a sweep over 0 and 1."""
    mended = []
    declared = find_setting(axis.key)
    if declared and not declared.allowed.is_text:
        number = repairs.with_plain_numbers(text)
        is_odd = axis.is_sweep and re.search(r"\d,0\d", text)
        if number != text and (is_odd or not _suits(axis)):
            mended.append(("seems to have a comma inside a number", number.replace(" ", "")))
    if text.startswith("[") and not _suits(axis):
        mended.insert(0, ("is a list, where one value belongs", repairs.without_brackets(text)))
    _refuse_if_mended(f"{axis.key}={text}", axis.key, mended, write)


def _refuse_if_mended(
    typed: str, key: str, mended: Iterable[tuple[str, str]], write: Writer
) -> None:
    """Raise with the first of these causes and texts that the setting would take."""
    for cause, text in mended:
        override = _parse(f"{key}={text}")
        try:
            axis = _axis(override, typed, ()) if override else None
        except BadInput:
            continue
        if axis and _suits(axis):
            raise BadInput(f"{typed!r} {cause}. {write(key, text, axis.is_sweep)}")


def _suits(axis: Axis) -> bool:
    if axis.key in CHOICES:
        return all(isinstance(value, str) for value in axis.values)
    return all(value == AUTO or is_allowed(axis.key, value) for value in axis.values)


def _axis(override: Override, line: str, folders: tuple[Path, ...]) -> Axis:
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
    is_log = "log" in sweep.tags
    ends: Any = sweep.start, sweep.end  # floats, unless int(...) stands around the interval
    low, high = ends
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


def _parse(line: str) -> Override | None:
    key, _, text = line.partition("=")
    try:
        return _parser().parse_overrides([line])[0]
    except (HydraException, RecursionError):
        declared = all_settings().get(key.lstrip("+"))
        is_text = key.lstrip("+") == "experiment" or (declared and declared.allowed.is_text)
        if is_text and text[:1] not in "'\"":  # a path with brackets or accents
            return _parser().parse_overrides([f"{key}={as_text(text, quoted=True)}"])[0]
        return None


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


def _is_swept(key: str, values: list[Any], sweeps: bool) -> bool:
    """A list is swept unless it is one value. A param takes anything, so a sweep sweeps it."""
    return bool(values) and (sweeps if is_param(key) else not is_allowed(key, values))


def grid_from_yaml(
    entries: Any, where: str, folder: Path, folders: tuple[Path, ...] = (), sweeps: bool = True
) -> Grid:
    """`hydra.sweeper.params` or one variant. Text is in Hydra's grammar; a list may be swept."""
    if not isinstance(entries, Mapping):
        raise BadInput(f"{where} must hold `key: values` lines, but {entries!r} was given.")
    grid = {}
    for key, value in dotted(entries):
        if isinstance(value, str):
            axis = parse_axis(f"{key}={value}", folders, _for_yaml)
        elif isinstance(value, list) and _is_swept(key.lstrip("+"), value, sweeps):
            axis = Axis(_choice_key(key.lstrip("+")), tuple(value), is_sweep=True)
            _refuse_if_misread(axis, ",".join(map(str, value)), _for_yaml)
        else:
            axis = Axis(_choice_key(key.lstrip("+")), (value,))
        values = tuple(anchored(axis.key, value, folder) for value in axis.values)
        grid[axis.key] = replace(axis, values=values)
    return grid
