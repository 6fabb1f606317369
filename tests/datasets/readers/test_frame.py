"""Columns are found by name or position, and matched between files."""

from pathlib import Path

import pytest

from runner import BadInput

PLAIN = "Is Spam,a,b\n1,5,6\n0,7,8\n1,9,10\n"


@pytest.mark.parametrize("target", ["Is Spam", "is_spam", 0, -3])
@pytest.mark.parametrize("features", [["b", "A"], [2, 1]])
def test_columns_by_name_or_position(read, target, features):
    table = read(PLAIN, target=target, features=features)
    assert (table.features, table.x.tolist()) == (("b", "a"), [[6, 5], [8, 7], [10, 9]])
    assert table.y.tolist() == [1, 0, 1]


def test_validation_and_test_files_are_matched_to_the_first(prepared):
    Path("train.csv").write_text("a,b,y\n1,2,no\n3,4,yes\n")
    Path("val.csv").write_text("Y;B;A\nYes;6,5;5\nno;8;7\n")
    Path("test.txt").write_text("9 10 yes\n11 12 yes\n")
    files = ("file", "path=train.csv", "validation_path=val.csv", "test_path=test.txt")
    examples = prepared(*files, "scale=none").examples
    assert examples.x.tolist() == [[1, 2], [3, 4], [5, 6.5], [7, 8], [9, 10], [11, 12]]
    assert (examples.y.tolist(), examples.ends) == ([0, 1, 1, 0, 1, 1], (2, 4, 6))
    with pytest.raises(BadInput, match=r"dataset\.test_fraction must be 0"):
        prepared(*files, "test_fraction=0.5")


@pytest.mark.parametrize(
    ("other", "message"),
    [
        ("a,y\n1,0\n2,1\n", "has no column 'b'"),
        ("1,0\n2,1\n", "has no column 'y'"),
        ("1,0,1,1\n2,1,1,0\n", "has 4 columns, and the training"),
    ],
)
def test_a_test_file_with_other_columns(read, other, message):
    Path("test.csv").write_text(other)
    with pytest.raises(BadInput, match=message):
        read("a,b,y\n1,2,0\n3,4,1\n", test_path="test.csv")
