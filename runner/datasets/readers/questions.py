"""Find all of a table's problems in one round, by answering each and reading the table again.

So every command that is suggested has been seen to read the table.
"""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from runner.datasets.base import Table, TableSpec
from runner.datasets.readers.advice import override
from runner.errors import Advised, BadInput, Doubt

Spec = TypeVar("Spec", bound=TableSpec)
_MOST_ROUTES = 6
_GROWING = ("exclude", "categorical", "missing_marks")  # an answer adds to these lists


@dataclass(frozen=True)
class _Route:
    """One way to answer the questions, and the problems that it meets."""

    problems: list[str]
    settings: dict[str, Any]
    works: bool  # if not, its last problem has to be mended in the file


def in_one_round(read: Callable[[Spec], Table], spec: Spec) -> Table:
    try:
        return read(spec)
    except Doubt as doubt:
        likeliest, *others = itertools.islice(_answering(doubt, read, spec, {}), _MOST_ROUTES)

    text = likeliest.problems[0]
    if len(likeliest.problems) > 1:
        numbered = [f"{n}. {problem}" for n, problem in enumerate(likeliest.problems, 1)]
        text = "\n".join([f"The data has {len(numbered)} problems.", *numbered])
    advice = [("For another answer", _overrides(route)) for route in others if route.works]
    if likeliest.settings:
        when = "For the likeliest answer" if advice else "To go on"
        advice.append((when if likeliest.works else "Once that is mended", _overrides(likeliest)))
    raise Advised(text, advice)


def _routes(read: Callable[[Spec], Table], spec: Spec, added: dict[str, Any]) -> Iterator[_Route]:
    try:
        read(replace(spec, **added))
    except Doubt as doubt:
        yield from _answering(doubt, read, spec, added)
    except BadInput as fault:
        yield _Route([str(fault)], added, works=False)
    else:
        yield _Route([], added, works=True)


def _answering(
    doubt: Doubt, read: Callable[[Spec], Table], spec: Spec, added: dict[str, Any]
) -> Iterator[_Route]:
    so_far = replace(spec, **added)
    attempts = [added | _grown(answer, so_far) for answer in doubt.answers]
    attempts = [attempt for attempt in attempts if replace(spec, **attempt) != so_far]
    if not attempts:
        yield _Route([str(doubt)], added, works=False)
    for attempt in attempts:
        for route in _routes(read, spec, attempt):
            yield replace(route, problems=[str(doubt), *route.problems])


def _grown(answer: dict[str, Any], spec: TableSpec) -> dict[str, Any]:
    grown = dict(answer)
    for key in _GROWING:
        if key in answer:
            grown[key] = tuple(dict.fromkeys((*(getattr(spec, key) or ()), *answer[key])))
    return grown


def _overrides(route: _Route) -> dict[str, str]:
    settings = {f"dataset.{key}": value for key, value in route.settings.items()}
    return {key: override(key, value) for key, value in settings.items()}


def raise_together(doubts: list[Doubt]) -> None:
    """Raise the problems of several columns as one, which spares reading the table for each."""
    if not doubts:
        return
    doubts = [doubt for doubt in doubts if doubt.answers] or doubts  # the rest come up next
    answer: dict[str, Any] = {}
    for doubt in doubts:
        for key, value in doubt.answers[0].items() if doubt.answers else ():
            answer[key] = [*answer.get(key, ()), *value] if key in _GROWING else value
    texts = [str(doubt) for doubt in doubts[:20]]
    if len(doubts) > len(texts):
        texts.append(f"{len(doubts) - len(texts):,} more columns have such problems.")
    raise Doubt("\n   ".join(texts), *([answer] if answer else []))
