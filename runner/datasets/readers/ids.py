"""Tell the columns that name a row from those that describe it."""

import re

import numpy as np

from runner.datasets.readers import cells
from runner.datasets.readers.frame import INDEX_NAME, Frame, counts_rows, holds_numbers, name_key

_ID_NAME = re.compile(
    r"(?i:(.*[\W_])?(id|index|idx|uuid)|id[\W_].*|#|no\.?|nr\.?|row|.*code number)|.*[a-z]I[dD]"
)
# Over a column that runs 1, 2, 3, these name what is counted. `hours` might be measured.
_COUNTED = re.compile(
    r"(sample|case|obs|observation|record|example|instance|item|entry|line|row|point|pattern|trial"
    r"|day|student|pupil|patient|person|subject|participant|customer|serial|roll|sl|sr|s|n)?"
    r"\W*(no|nr|num|number)?\W*"
)


def has_id_name(name: str) -> bool:
    return bool(_ID_NAME.fullmatch(name))


def why_id(frame: Frame, j: int, by_old_rules: bool = False) -> str | None:
    """Why a column is an id, or None if it is not."""
    name, column = frame.names[j], frame.cells[j]
    if name == INDEX_NAME:
        return "it only numbers the rows"
    is_counted = not by_old_rules and _COUNTED.fullmatch(name_key(name)) and len(column) >= 4
    if is_counted and holds_numbers(column) and (np.diff(column.to_numpy()) == 1).all():
        return "it only numbers the rows"
    if holds_numbers(column) and not has_id_name(name) and j > 0:
        return None

    sample = column[:2000].dropna()
    distinct = sample.nunique() / max(len(sample), 1)
    if not holds_numbers(column):
        is_text = not any(cells.is_quantity(cells.tidy(cell)) for cell in sample[:50])
        is_telling = len(sample) >= 20 or (len(sample) >= 6 and distinct == 1)
        is_id = distinct > 0.9 and (has_id_name(name) or (is_text and is_telling))
        return "nearly every row has its own text, like an id" if is_id else None
    if (sample % 1 != 0).any():
        return None
    has_long_codes = not frame.has_header and distinct > 0.9 and sample.median() >= 10_000
    has_id_values = len(sample) >= 20 and (has_long_codes or counts_rows(column))
    is_id = has_id_values or (has_id_name(name) and distinct > 0.5)
    return "it looks like an id" if is_id else None


def is_prose(frame: Frame, j: int, words: int = 3) -> bool:
    """Whether a column holds messages: mostly different, and on average of so many words."""
    sample = frame.cells[j][:2000].dropna()
    if holds_numbers(sample) or 2 * sample.nunique() <= len(sample):
        return False
    return sum(len(cells.words_in(cell)) for cell in sample) >= words * len(sample)
