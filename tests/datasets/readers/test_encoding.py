"""Cells become numbers, and those that cannot are named, dropped or filled."""

import pandas as pd
import pytest

from runner import BadInput


def test_categories(read):
    text = "colour,sex,floor,y\nred,m,1,0\nBlue,f,2,1\ngreen,M,3,0\nblue,f,1,1\n"
    table = read(text)
    assert table.features == ("colour=blue", "colour=green", "colour=red", "sex=m", "floor")
    assert table.x.tolist() == [[0, 0, 1, 1, 1], [1, 0, 0, 0, 2], [0, 1, 0, 1, 3], [1, 0, 0, 0, 1]]
    assert read(text, categorical=["floor"]).features[4:] == ("floor=1", "floor=2", "floor=3")


@pytest.mark.parametrize("cell", ["?", "NA", "1.o", "inf", "#DIV/0!", ""])
def test_a_bad_cell_is_named_or_dropped_or_filled(read, prepared, cell):
    text = f"Title\n\na,b,y\n1,2,0\n\n3,{cell},1\n5,4,1\n7,9,0\n"
    found = f"holds {cell!r}" if cell else "is empty"
    with pytest.raises(BadInput) as error:
        read(text)
    marks = {"missing_marks": [cell]} if cell in ("1.o", "inf") else {}  # they are not empty
    assert f"table.csv, row 6, column 'b' {found} where a number belongs" in str(error.value)
    assert "dataset.missing=drop" in str(error.value)
    assert "dataset.missing=fill" in str(error.value)
    assert read(text, missing="drop", **marks).x.tolist() == [[1, 2], [5, 4], [7, 9]]
    named = [f'missing_marks=["{cell}"]'] if marks else []
    filled = prepared(
        "file", "path=table.csv", *named, "missing=fill", "scale=none", "test_fraction=0"
    )
    assert filled.examples.x.tolist() == [[1, 2], [3, 4], [5, 4], [7, 9]]


def test_a_missing_class_is_never_filled(read):
    text = "a,y\n1,0\n2,?\n3,1\n"
    with pytest.raises(BadInput, match=r"row 3, column 'y' holds '\?' where a class belongs"):
        read(text)
    assert read(text, missing="fill").x.tolist() == [[1], [3]]


def test_bad_cells_in_unused_rows_and_columns_do_not_matter(read):
    text = "a,b,y\n1,?,p\n2,3,q\n?,4,r\n5,6,q\n"
    assert read(text, classes=["p", "q"], features=["a"]).x.tolist() == [[1], [2], [5]]


@pytest.mark.parametrize(
    ("name", "marks", "parts"),
    [
        ("set", "train Test val TRAIN", [0, 2, 1, 0]),
        ("test", "0 1 1 0", [0, 2, 2, 0]),
        ("is_train", "True False False True", [0, 2, 2, 0]),
    ],
)
def test_a_split_column(read, name, marks, parts):
    frame = pd.DataFrame({name: marks.split(), "a": [5, 6, 7, 8], "y": [0, 0, 1, 1]})
    table = read(frame.to_csv(index=False), split=name)
    assert (table.features, table.part.tolist()) == (("a",), parts)
