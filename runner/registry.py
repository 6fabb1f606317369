"""Definitions by name, so that YAML holds names and never import paths."""

from collections.abc import Callable
from typing import Any, TypeVar

from runner.errors import BadInput, nearest

Entry = TypeVar("Entry")
Definition = TypeVar("Definition")


class Registry(dict[str, Entry]):
    def __init__(self, kind: str) -> None:
        self.kind = kind

    def add(self, name: str, entry: Entry) -> None:
        if name in self:
            raise ValueError(f"The {self.kind} {name!r} is already registered.")
        self[name] = entry

    def register(self, *names: str) -> Callable[[Definition], Definition]:
        """Return a decorator that adds a definition under these names."""

        def add_all(definition: Any) -> Any:
            for name in names:
                self.add(name, definition)
            return definition

        return add_all

    def find(self, name: object) -> Entry:
        """Return the entry for a name that a user gave."""
        if not isinstance(name, str) or name not in self:
            raise BadInput(f"There is no {self.kind} named {name!r}. {nearest(name, self)}")
        return self[name]
