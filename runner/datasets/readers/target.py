"""Decide which column holds the classes, from the columns' names, values and positions."""

from collections import Counter

import numpy as np

from runner.datasets.base import TableSpec
from runner.datasets.readers import advice, cells, ids
from runner.datasets.readers.frame import Frame, holds_numbers, name_key
from runner.errors import BadInput, Doubt
from runner.examples import MOST_CLASSES
from runner.names import joined

CLASSES_ONLY = (
    f"neuron-runner learns classes only, up to {MOST_CLASSES}, and no real-valued targets."
)
_NAME_WORDS = {"label", "labels", "class", "classes", "target", "targets", "y"}
_WHOLE_NAMES = {"outcome", "diagnosis", "survived", "spam", "is spam"}
_SEXES = {"male", "female", "man", "woman", "men", "women", "boy", "girl"}
_MOST_CLASSES = 30
_MOST_CANDIDATES = 4


def is_target_name(name: str) -> bool:
    words = name_key(name).replace("-", " ").split()
    return " ".join(words) in _WHOLE_NAMES or (bool(words) and _NAME_WORDS.issuperset(words))


def choose_target(frame: Frame, spec: TableSpec, others: list[Frame], is_last: bool) -> int:
    """The position of the target. `is_last` says that the file's format puts it at the end."""
    last = len(frame.names) - 1
    if last == 0:
        raise BadInput(
            f"{frame.source} has one column, and inputs and classes need two. Separate the cells "
            "with commas, semicolons, tabs or spaces, or add dataset.target_path=FILE."
        )
    if spec.target not in (None, -1):
        return frame.find(spec.target, "dataset.target")
    free = _free_columns(frame, spec)
    _refuse_overlong_rows(frame, free)
    if spec.target == -1 or is_last or not free:
        return last
    return _weigh(frame, free, others)


def _free_columns(frame: Frame, spec: TableSpec) -> list[int]:
    """The columns that are not empty, and that no setting has given another job."""
    taken = set()
    for key in ("features", "exclude", "categorical", "text", "split"):
        taken |= set(frame.find_all(getattr(spec, key), f"dataset.{key}"))
    free = [j for j in range(len(frame.names)) if j not in taken]
    while len(free) > 1 and frame.cells[free[-1]].isna().all() and not frame.is_named(free[-1]):
        free.pop()
    return free


def _refuse_overlong_rows(frame: Frame, free: list[int]) -> None:
    """A few rows that run past the others do not make a last column."""
    extra: list[int] = []
    for j in reversed(free[1:]):
        if frame.is_named(j) or frame.cells[j].notna().mean() >= 0.5:
            break
        extra.insert(0, j)
    if not extra:
        return
    filled = frame.cells[extra].notna().any(axis=1)
    problem = f"{frame.source}, row {filled.idxmax()} has more cells than most rows"
    if filled.sum() > 1:
        problem += f", and so have {filled.sum() - 1:,} more"
    if not ids.is_prose(frame, extra[0] - 1):
        raise BadInput(f"{problem}. Mend that, or name the columns in dataset.features.")
    left_out = {"exclude": [advice.column(frame, j) for j in extra]}
    raise Doubt(f"{problem}. dataset.exclude cuts off the end of those messages.", left_out)


def _weigh(frame: Frame, free: list[int], others: list[Frame]) -> int:
    last = free[-1]
    first = next((j for j in free if not ids.why_id(frame, j)), last)
    by_name = _by_name(frame, free, others)
    named = [j for j in by_name if _could_be_classes(frame, j)]
    if last in named or len(free) == 1:
        return last

    if len(_values(frame, last)) == 1 and not named:  # that is reported with the classes
        return last
    if named and not _could_be_classes(frame, last):
        if len(named) == 1:
            return named[0]
        raise _question(frame, named, last)
    if named:
        likely = [first] if first not in named and _has_two_values(frame, first) else []
        candidates = sorted([*named, last], key=lambda j: not _has_two_values(frame, j))
        raise _question(frame, [*candidates, *likely], last)

    if _has_two_values(frame, last):
        if by_name:  # perhaps amounts to predict, and the last column only an input
            raise _question(frame, [last], by_name[0])
        if _is_odd_one_out(frame, first, free):
            raise _question(frame, [first, last], last)
        return last

    ends = [j for j in dict.fromkeys((last, first)) if _could_be_classes(frame, j)]
    if ends == [first] and ids.is_prose(frame, last):
        return first
    if first in ends and _has_two_values(frame, first) and not _has_a_twin(frame, first, free):
        ends.reverse()
    elif len(ends) == 2 and _is_balanced(frame, first) and not _is_balanced(frame, last):
        ends.reverse()  # a digit, say, and then its pixels
    # Small whole numbers at the end may be a count, and then the answer may stand anywhere.
    candidates = ends
    if not ends:
        words = [j for j in free if not holds_numbers(frame.cells[j])]
        candidates = [j for j in free if _has_two_values(frame, j)]
        candidates += [j for j in words if j not in candidates and _could_be_classes(frame, j)]
    elif holds_numbers(frame.cells[last]) and frame.has_header:
        answers = [j for j in free if j not in ends and _is_a_pair_of_words(frame, j)]
        candidates = answers + ends if ends == [last] else ends + answers
    if candidates in ([], [last]):
        return last
    raise _question(frame, candidates, last)


def _by_name(frame: Frame, free: list[int], others: list[Frame]) -> list[int]:
    """The columns that are named like a target, or that a test file is without."""
    keys = [name_key(name) for name in frame.names]
    found = []
    for other in others:
        if frame.has_header and other.has_header:
            present = {name_key(name) for name in other.names}
            absent = [j for j in free if keys[j] not in present]
            found += absent if len(absent) == 1 else []
    for j in free:
        is_coordinate = keys[j] == "y" and "x" in keys and j != free[-1]
        if is_target_name(frame.names[j]) and not is_coordinate and not ids.why_id(frame, j):
            found.append(j)
    return list(dict.fromkeys(found))


def _values(frame: Frame, j: int) -> Counter[str]:
    """How many rows have each label; empty for a column with far too many to be classes."""
    if len(frame.distinct(j)[1]) > 10 * _MOST_CLASSES:
        return Counter()
    return frame.tally(j)


def _has_two_values(frame: Frame, j: int) -> bool:
    """A few misspelt labels do not count, since they are reported later."""
    counts = sorted(_values(frame, j).values(), reverse=True)
    return len(counts) >= 2 and sum(counts[2:]) <= min(0.02 * sum(counts), counts[1] - 1)


def _could_be_classes(frame: Frame, j: int) -> bool:
    """Classes recur, and they are words, or whole numbers with few gaps between them."""
    counts = _values(frame, j)
    if _has_two_values(frame, j):
        return counts.total() >= len(frame.cells) / 2
    if not 2 < len(counts) <= min(_MOST_CLASSES, counts.total() / 2):
        return False
    numbers = [cells.as_number(label, ".") for label in counts]
    if None in numbers:
        return not holds_numbers(frame.cells[j])
    values = np.array(numbers)
    return bool((values % 1 == 0).all() and np.ptp(values) < 2 * len(values))


def _is_balanced(frame: Frame, j: int) -> bool:
    counts = _values(frame, j).values()
    return max(counts) <= 2 * min(counts)


def _is_a_pair_of_words(frame: Frame, j: int) -> bool:
    """Whether it holds two words, such as yes and no, that are not a person's sex."""
    if holds_numbers(frame.cells[j]) or not _has_two_values(frame, j):
        return False
    return all(len(word) > 1 and word not in _SEXES for word in _values(frame, j))


def _has_a_twin(frame: Frame, j: int, free: list[int]) -> bool:
    """Whether the next columns hold the same values, as a row of yes-or-no inputs does."""
    return sum(set(_values(frame, k)) == set(_values(frame, j)) for k in free[:8]) > 3


def _is_odd_one_out(frame: Frame, first: int, free: list[int]) -> bool:
    """Whether, of many columns with no names, the first looks more like classes than the last."""
    if frame.has_header or len(free) < 8 or not _could_be_classes(frame, first):
        return False
    usual = set(_values(frame, free[-1]))
    if set(_values(frame, first)) == usual or _has_a_twin(frame, first, free):
        return False
    is_like_last = (set(_values(frame, j)) == usual for j in free if j > first)
    return _is_a_pair_of_words(frame, first) or all(is_like_last)


def _question(frame: Frame, candidates: list[int], doubtful: int) -> Doubt:
    """`doubtful` is where one would look first: the last column, or one with a target's name."""
    candidates = candidates[:_MOST_CANDIDATES]

    def described(j: int) -> str:
        return f"{frame.names[j]!r} ({len(_values(frame, j))} values)"

    text = f"Which column of {frame.source} holds the classes?"
    if doubtful not in candidates:
        count = len(frame.distinct(doubtful)[1])
        text += f" {frame.names[doubtful]!r} has {count:,} different values. {CLASSES_ONLY}"
    text += f" It could be {joined([described(j) for j in candidates], 'or')}."
    return Doubt(text, *({"target": advice.column(frame, j)} for j in candidates))
