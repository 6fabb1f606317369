"""Declare a setting once: its default, its range and its meaning drive checks, help and docs."""

import dataclasses
import functools
import math
import reprlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from runner.errors import BadInput, Inapplicable
from runner.files import shortest_path

# A default that depends on the dataset or the neuron. No resolved spec holds it.
AUTO: Any = "auto"
REQUIRED: Any = "???"

Spec = TypeVar("Spec")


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
        _require(isinstance(value, list | tuple) and 0 < len(value) == (length or len(value)))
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
    default: Any
    allowed: Allowed
    meaning: str

    def check(self, key: str, value: Any) -> Any:
        if isinstance(value, str) and value == self.default == AUTO:
            return AUTO
        if self.default == REQUIRED and value in (REQUIRED, None):
            raise Inapplicable(f"{key} is needed: {self.meaning}. Add {key}=...")
        try:
            return self.allowed.convert(value)
        except ValueError as error:
            if isinstance(error, BadInput):
                raise
            given = "null" if value is None else reprlib.repr(value)
            raise BadInput(f"{key} must be {self.allowed.text}, but {given} was given.") from None


def setting(default: Any, allowed: Allowed, meaning: str) -> Any:
    """A field of a spec dataclass that users may set."""
    return dataclasses.field(
        default=default, metadata={"setting": Setting(default, allowed, meaning)}
    )


def settings_of(spec: type) -> dict[str, Setting]:
    return _settings_of(spec)


@functools.cache
def _settings_of(spec: Any) -> dict[str, Setting]:
    return {f.name: f.metadata["setting"] for f in dataclasses.fields(spec) if f.metadata}


def defaults_of(spec: type) -> dict[str, Any]:
    return {key: declared.default for key, declared in settings_of(spec).items()}


def values_of(spec: object) -> dict[str, Any]:
    return {key: getattr(spec, key) for key in settings_of(type(spec))}


def build(spec: type[Spec], prefix: str, values: Mapping[str, Any], **parts: Any) -> Spec:
    """The spec with every value checked. The caller has dealt with unknown keys."""
    checked = {
        key: declared.check(prefix + key, values.get(key, declared.default))
        for key, declared in settings_of(spec).items()
    }
    return spec(**checked, **parts)
