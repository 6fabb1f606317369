"""A setting's range and meaning, which drive checks, help and docs. Its value is in conf/."""

import dataclasses
import functools
import math
import re
import reprlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from runner.errors import BadInput, Inapplicable
from runner.files import shortest_path

# Asks for a value that follows from other settings. No finished spec holds it.
AUTO: Any = "auto"
REQUIRED: Any = "???"


@dataclass(frozen=True)
class Allowed:
    """A set of values. `convert` gives a value's one canonical form, or raises ValueError."""

    text: str
    convert: Callable[[Any], Any]
    words: tuple[str, ...] = ()
    is_path: bool = False
    is_text: bool = False

    def __or__(self, other: "Allowed") -> "Allowed":
        def either(value: Any) -> Any:
            try:
                return self.convert(value)
            except ValueError:
                return other.convert(value)

        return Allowed(
            f"{self.text}, or {other.text}",
            either,
            self.words + other.words,
            self.is_path or other.is_path,
            self.is_text or other.is_text,
        )


def _require(condition: bool) -> None:
    if not condition:
        raise ValueError


def number(low: float = -math.inf, high: float = math.inf, *, above: bool = False) -> Allowed:
    def convert(value: Any) -> float:
        _require(isinstance(value, int | float | str) and not isinstance(value, bool))
        parsed = float(str(value))
        _require(math.isfinite(parsed) and low <= parsed <= high and not (above and parsed == low))
        return parsed + 0.0  # -0.0 becomes 0.0

    if high < math.inf:
        return Allowed(f"a number from {low:g} to {high:g}", convert)
    if low > -math.inf:
        return Allowed(f"a number {'above' if above else 'of at least'} {low:g}", convert)
    return Allowed("a number", convert)


def whole(low: int, high: int) -> Allowed:
    def convert(value: Any) -> int:
        if type(value) is not int:
            value = number().convert(value)
        _require(value == int(value) and low <= value <= high)
        return int(value)

    return Allowed(f"a whole number from {low:,} to {high:,}", convert)


def one_of(*words: str) -> Allowed:
    def convert(value: Any) -> str:
        _require(isinstance(value, str) and value.strip().lower() in words)
        return str(value).strip().lower()

    return Allowed(words[0] if len(words) == 1 else f"one of {', '.join(words)}", convert, words)


def list_of(item: Allowed, text: str, length: int | None = None) -> Allowed:
    def convert(value: Any) -> tuple[Any, ...]:
        _require(isinstance(value, list | tuple) and len(value) > 0)
        _require(length is None or len(value) == length)
        return tuple(item.convert(element) for element in value)

    return Allowed(text, convert)


def _flag(value: Any) -> bool:
    word = str(value).lower()
    _require(word in ("true", "yes", "on", "false", "no", "off"))
    return word in ("true", "yes", "on")


def _text(value: Any) -> str:
    _require(isinstance(value, str | int | float) and str(value).strip() != "")
    _require("\0" not in str(value))
    return str(value)


def _nothing(value: Any) -> None:
    _require(value is None)


FLAG = Allowed("true or false", _flag, ("true", "false"))
TEXT = Allowed("text", _text, is_text=True)
PATH = Allowed("a path", lambda v: shortest_path(Path(_text(v))), is_path=True, is_text=True)
NULL = Allowed("null", _nothing)


@dataclass(frozen=True)
class Setting:
    allowed: Allowed
    meaning: str

    def check(self, key: str, value: Any) -> Any:
        if isinstance(value, str) and value == REQUIRED:
            example = "FILE.py" if key.endswith(".file") else "..."
            raise Inapplicable(f"{key} is needed: {self.meaning}. Add {key}={example}")
        try:
            return self.allowed.convert(value)
        except BadInput:
            raise
        except ValueError:
            given = "null" if value is None else reprlib.repr(value)
            raise BadInput(f"{key} must be {self.allowed.text}, but {given} was given.") from None


def setting(allowed: Allowed, meaning: str) -> Any:
    """Declare a field of a spec dataclass that users may set."""
    return dataclasses.field(metadata={"setting": Setting(allowed, meaning)})


@dataclass(frozen=True)
class Keywords:
    """The `params` of a user's function, by name. Lists are tuples, so that a spec has a hash."""

    pairs: tuple[tuple[str, Any], ...] = ()

    def arguments(self) -> dict[str, Any]:
        """Return them as the function gets them, with lists that it is free to change."""
        return {name: _with_lists(value) for name, value in self.pairs}


def _with_lists(value: Any) -> Any:
    return [_with_lists(item) for item in value] if isinstance(value, tuple) else value


def _param(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return tuple(_param(item) for item in value)
    _require(value is None or isinstance(value, int | float | str))
    _require(not isinstance(value, float) or math.isfinite(value))
    return value


PARAM = Setting(
    Allowed("a finite number, text, true, false or a list of those", _param),
    "an argument of your function",
)


def is_param(key: str) -> bool:
    """Tell whether a key is one of a function's params, such as neuron.params.momentum."""
    return bool(re.fullmatch(r"(dataset|neuron|activation)\.params\.[^.]+", key))


def params_of_function(section: str, function: str) -> Setting:
    """Declare the `params` of a section. One that is null is left to the function's default."""

    def convert(given: Any) -> Keywords | None:
        _require(isinstance(given, dict))
        pairs = []
        for name in sorted(given, key=str):
            key = f"{section}.params.{name}"
            if not (str(name).isidentifier() and str(name).isascii()):
                raise BadInput(f"{key} cannot name an argument. Use a to z, digits and _.")
            if given[name] is not None:
                pairs.append((name, PARAM.check(key, given[name])))
        return Keywords(tuple(pairs)) if pairs else None

    allowed = Allowed(f"values by name, as in {section}.params.NAME=VALUE", convert)
    return Setting(NULL | allowed, f"keyword arguments for {function}(); each can be swept")


def params_setting(section: str, function: str) -> Any:
    """As `setting`, for the `params` of a spec dataclass."""
    declared = params_of_function(section, function)
    return setting(declared.allowed, declared.meaning)


@dataclass(frozen=True)
class Named:
    """What every dataset, neuron and activation has."""

    name: str = setting(TEXT, "the name in the registry")
    label: str | None = setting(NULL | TEXT, "the name shown, for a group file of your own")


def _declared(spec: Any) -> dict[str, Setting]:
    return {f.name: f.metadata["setting"] for f in dataclasses.fields(spec) if f.metadata}


settings_of: Callable[[type], dict[str, Setting]] = functools.cache(_declared)


def values_of(spec: Any) -> dict[str, Any]:
    return {key: as_configured(getattr(spec, key)) for key in settings_of(spec.__class__)}


def as_configured(value: Any) -> Any:
    """Return a spec's value in the form that a config has."""
    return dict(value.pairs) if isinstance(value, Keywords) else value


def checked(declared: Mapping[str, Setting], prefix: str, values: Mapping[str, Any]) -> Any:
    """Check the value of each declared setting. The caller has dealt with unknown keys."""
    return {key: one.check(prefix + key, values.get(key)) for key, one in declared.items()}
