"""The failures that a user can mend. Each carries one message: the cause and the remedy."""

import difflib
import re
from collections.abc import Iterable


class BadInput(ValueError):
    """A setting, file or name that cannot be used. The command exits with 2."""


class Inapplicable(BadInput):
    """Settings that are valid alone but not together. A sweep names these and leaves them out."""


class Failure(RuntimeError):
    """Work that began and could not be finished. The command exits with 1."""


def nearest(given: object, known: Iterable[str]) -> str:
    """The end of a message about an unknown name: the closest match, or else the choices."""
    names = sorted(set(known))
    by_lower_case = {name.lower(): name for name in names}
    if close := difflib.get_close_matches(str(given).lower(), by_lower_case, n=1):
        return f"Did you mean {by_lower_case[close[0]]}?"
    return f"Choose from: {', '.join(names[:40])}{', ...' * (len(names) > 40)}."


def without_credentials(text: str) -> str:
    return re.sub(r"(?<=://)[^/\s]*@", "", text)
