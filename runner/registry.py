"""Definitions by name, so that YAML holds names and never import paths."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, TypeVar

from runner.errors import BadInput, nearest

T = TypeVar("T")
D = TypeVar("D")


class Registry(Mapping[str, T]):
    def __init__(self, kind: str) -> None:
        self.kind = kind
        self._entries: dict[str, T] = {}

    def add(self, name: str, entry: T) -> None:
        if name in self._entries:
            raise ValueError(f"The {self.kind} {name!r} is already registered.")
        self._entries[name] = entry

    def register(self, *names: str) -> Callable[[D], D]:
        """Return a decorator that adds a definition under these names."""

        def add_all(definition: Any) -> Any:
            for name in names:
                self.add(name, definition)
            return definition

        return add_all

    def find(self, name: object) -> T:
        """The entry for a name that a user gave."""
        if not isinstance(name, str) or name not in self._entries:
            raise BadInput(f"There is no {self.kind} named {name!r}. {nearest(name, self)}")
        return self._entries[name]

    def __getitem__(self, name: str) -> T:
        return self._entries[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)
