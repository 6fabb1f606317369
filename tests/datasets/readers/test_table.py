"""The layout that training stores, and new rows read by it."""

import json
from pathlib import Path

import numpy as np
import pytest

from runner import BadInput
from runner.datasets.readers.encoding import UNLABELLED
from runner.datasets.readers.formats import read_file
from runner.datasets.readers.header import settle_header
from runner.datasets.readers.unseen import read_columns

TRAINING = "a,sky,play\n1,sun,yes\n2,rain,no\n3,sun,no\n"


def new_rows(layout, text, missing="refuse"):
    Path("new").write_text(text)
    (sheet,) = read_file(Path("new"), None, None)
    found = read_columns(settle_header(sheet, None, None), layout, missing, sheet.omits_zeros)
    return found.x.tolist(), found.y.tolist()


def test_the_stored_form_of_a_layout(read):
    assert json.dumps(read(TRAINING).layout) == (
        '{"columns": ["a", "sky", "play"], "named": true, "target": 2, '
        '"labels": {"no": 0, "yes": 1}, "inputs": [{"column": 0, "categories": null}, '
        '{"column": 1, "categories": ["rain", "sun"]}]}'
    )


@pytest.mark.parametrize(
    ("text", "y"),
    [
        ("SKY,a\nsun,5\nrain,6\n", [UNLABELLED, UNLABELLED]),
        ("label,sky,a\nyes,sun,5\nmaybe,rain,6\n", [1, UNLABELLED]),
    ],
)
def test_new_rows_are_matched_by_name(read, text, y):
    assert new_rows(read(TRAINING).layout, text) == ([[5, 1], [6, 0]], y)


def test_a_missing_cell_in_new_rows_is_refused_unless_it_can_be_filled(read):
    layout, text = read(TRAINING).layout, "a,sky\n5,sun\n?,rain\n7,sun\n"
    with pytest.raises(BadInput, match=r"row 3, .* belongs\. Mend it, or remove the row\.$"):
        new_rows(layout, text)
    x, _ = new_rows(layout, text, "fill")
    np.testing.assert_equal(x, [[5, 1], [np.nan, 0], [7, 1]])
    assert new_rows(layout, text, "drop")[0] == [[5, 1], [7, 1]]


def test_new_libsvm_rows_may_lack_the_last_columns(read):
    layout = read("+1 1:1\n-1 3:1\n", "train.svm").layout
    assert new_rows(layout, "+1 1:4\n") == ([[4, 0, 0]], [1])
    with pytest.raises(BadInput, match="has no column 'a'"):
        new_rows(read(TRAINING).layout, "+1 1:4\n")
