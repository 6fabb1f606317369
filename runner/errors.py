"""The failures that a user can mend. Each carries one message: the cause and the remedy."""

import difflib
import re
import shlex
from collections.abc import Iterable
from typing import Any


class BadInput(ValueError):
    """A setting, file or name that cannot be used. The command exits with 2."""


class Inapplicable(BadInput):
    """Settings that are valid alone but not together. A sweep names these and leaves them out."""


class Failure(RuntimeError):
    """Work that began and could not be finished. The command exits with 1."""


def closest(given: object, known: Iterable[str]) -> str | None:
    by_lower_case = {name.lower(): name for name in sorted(known)}
    close = difflib.get_close_matches(str(given).lower(), by_lower_case, n=1)
    return by_lower_case[close[0]] if close else None


def nearest(given: object, known: Iterable[str]) -> str:
    """End a message about an unknown name with the closest match, or else the choices."""
    names = sorted(set(known))
    if match := closest(given, names):
        return f"Did you mean {match}?"
    shown = names if len(names) <= 40 else [*names[:40], "..."]
    return f"Choose from: {', '.join(shown)}."


def without_credentials(text: str) -> str:
    return re.sub(r"(?<=://)[^/\s]*@", "", text)


class Doubt(BadInput):
    """A problem in a table that settings can solve. Each answer holds `dataset` settings by name.

    With several answers it is a question, and the likeliest comes first.
    """

    def __init__(self, message: str, *answers: dict[str, Any]) -> None:
        super().__init__(message)
        self.answers = answers


class LacksClass(BadInput):
    """A table has no rows of a class. In a small random draw, that may be chance."""

    def __init__(self, message: str, labels: Iterable[str] = ()) -> None:
        super().__init__(message)
        self.labels = set(labels)  # those that it does have


class Advised(BadInput):
    """Problems, and settings that solve them. Each piece of advice says when it applies."""

    def __init__(self, problems: str, advice: list[tuple[str, dict[str, str]]]) -> None:
        self.problems, self.advice = problems, advice  # each setting as a word to type, by its key
        lines = [f"{when}, add:\n  {' '.join(words.values())}" for when, words in advice]
        super().__init__("\n".join([problems, *lines]))

    def for_command(self, command: list[str]) -> str:
        """The message with whole commands to paste."""
        lines = [self.problems]
        for when, words in self.advice:
            kept = [word for word in command if word.lstrip("+").partition("=")[0] not in words]
            lines.append(f"{when}, run:\n  {shlex.join(kept)} {' '.join(words.values())}")
        return "\n".join(lines)
