"""Which columns are the target and the inputs, and which rows are used for what."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from runner import BadInput

PLAIN = "Is Spam,a,b\n1,5,6\n0,7,8\n1,9,10\n"
IRIS = "1,setosa\n2,versicolor\n3,virginica\n4,setosa\n5,versicolor\n6,virginica\n"
FRAME = pd.DataFrame({"a": np.arange(30) % 7 / 2, "y": np.arange(30) % 2})


@pytest.mark.parametrize("target", ["Is Spam", "is_spam", 0, -3])
@pytest.mark.parametrize("features", [["b", "A"], [2, 1]])
def test_columns_by_name_or_position(read, target, features):
    table = read(PLAIN, target=target, features=features)
    assert (table.features, table.x.tolist()) == (("b", "a"), [[6, 5], [8, 7], [10, 9]])
    assert table.y.tolist() == [1, 0, 1]


@pytest.mark.parametrize(
    ("negative", "positive"),
    [
        *[("0", "1"), ("-1", "+1"), ("2", "4"), ("9", "10"), ("M", "R"), ("no", "yes")],
        *[("False", "True"), ("ham", "spam"), ("valid", "spam"), ("-", "+")],
    ],
)
def test_any_two_labels(read, negative, positive):
    table = read(f"a,y\n1,{positive}\n2,{negative}\n3,{positive}\n4,{negative}\n")
    assert table.y.tolist() == [1, 0, 1, 0]


def test_one_label_in_several_spellings(read):
    assert read("5,1\n6,+1\n7,1.0\n8,0\n9,-0\n").y.tolist() == [1, 1, 1, 0, 0]
    assert read("5,>50K\n6,<=50K\n7,>50K.\n8,<=50k.\n").y.tolist() == [1, 0, 1, 0]


@pytest.mark.parametrize(
    ("classes", "x", "y"),
    [
        (["virginica", "Setosa"], [1, 3, 4, 6], [1, 0, 1, 0]),
        (["rest", "versicolor"], [1, 2, 3, 4, 5, 6], [0, 1, 0, 0, 1, 0]),
        (["versicolor", "rest"], [1, 2, 3, 4, 5, 6], [1, 0, 1, 1, 0, 1]),
    ],
)
def test_two_classes_from_more(read, classes, x, y):
    table = read(IRIS, classes=classes)
    assert (table.x[:, 0].tolist(), table.y.tolist()) == (x, y)
    assert table.classes == tuple(map(str.lower, classes))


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
    assert f"table.csv, row 6, column 'b' {found} where a number belongs" in str(error.value)
    assert "dataset.missing=drop" in str(error.value)
    assert "dataset.missing=fill" in str(error.value)
    assert read(text, missing="drop").x.tolist() == [[1, 2], [5, 4], [7, 9]]
    filled = prepared("file", "path=table.csv", "missing=fill", "scale=none", "test_fraction=0")
    assert filled.examples.x.tolist() == [[1, 2], [3, 4], [5, 4], [7, 9]]


def test_a_missing_class_is_never_filled(read):
    text = "a,y\n1,0\n2,?\n3,1\n"
    with pytest.raises(BadInput, match=r"row 3, column 'y' holds '\?' where a class belongs"):
        read(text)
    assert read(text, missing="fill").x.tolist() == [[1], [3]]


def test_bad_cells_in_unused_rows_and_columns_do_not_matter(read):
    text = "a,b,y\n1,?,p\n2,3,q\n?,4,r\n5,6,q\n"
    assert read(text, classes=["p", "q"], features=["a"]).x.tolist() == [[1], [2], [5]]


@pytest.mark.parametrize("how", [{}, {"index_label": False}], ids=["pandas", "R"])
def test_an_unnamed_index_is_dropped_with_a_word(read, how):
    table = read(FRAME.to_csv(**how))
    assert table.x.tolist() == FRAME[["a"]].to_numpy().tolist()
    assert "only numbers the rows" in table.notes[1]


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("when", [f"2026/10/{i + 1:02} 10:00" for i in range(30)]),
        ("day", [f"{i + 1:02}.01.2026" for i in range(30)]),
        ("code", [f"{i}AB{i}" for i in range(30)]),
        ("id", [i * 37 % 101 for i in range(30)]),
        ("PassengerId", [i * 37 % 101 for i in range(30)]),
        ("case", range(1, 31)),
        ("student", [f"S{i:03}" for i in range(30)]),
    ],
)
def test_an_id_is_left_out_with_a_word(read, name, values):
    table = read(FRAME.assign(**{name: values})[[name, "a", "y"]].to_csv(index=False))
    assert table.features == ("a",)
    assert f"Left out column {name!r}" in table.notes[1]


def test_long_codes_without_a_header_are_an_id_unless_asked_for(read):
    text = "".join(f"{1_000_025 + 917 * i},{i % 5},{2 + i % 2 * 2}\n" for i in range(30))
    assert read(text).features == ("column_1",)
    assert read(text, features=[0, 1]).features == ("column_0", "column_1")


@pytest.mark.parametrize("name", ["acid", "width", "income"])
def test_a_measure_with_distinct_values_is_no_id(read, name):
    frame = FRAME.assign(**{name: 20_000 + 917 * np.arange(30)})[[name, "a", "y"]]
    assert read(frame.to_csv(index=False)).features == (name, "a")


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


def test_an_unnamed_test_flag_gets_a_hint(read):
    assert "set dataset.split" in read("test,a,y\n0,5,0\n1,6,1\n0,7,1\n").notes[1]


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
    [("a,y\n1,0\n2,1\n", "has no column 'b'"), ("1,0\n2,1\n", "has 2 columns, and the training")],
)
def test_a_test_file_with_other_columns(read, other, message):
    Path("test.csv").write_text(other)
    with pytest.raises(BadInput, match=message):
        read("a,b,y\n1,2,0\n3,4,1\n", test_path="test.csv")


REFUSALS = [
    ("a,y\n1,1\n2,1\n3,1\n4,0\n5,0\n3,0.6", {}, "dataset.classes=.0,1."),
    ("a,note,y\n1,,0\n2,,1\n3,,1\n4,late,0", {}, "lacks a category in 3 of 4 rows"),
    ("a,note,y\n1,,0\n2,,1\n3,,1\n4,late,0", {"missing": "drop"}, "Dropped 3 rows"),
    (PLAIN, {"target": "Is Spma"}, "Did you mean Is Spam"),
    (PLAIN, {"target": 3}, "position from 0 to 2"),
    (PLAIN, {"target": 0, "features": [0, 1]}, "the target or split column"),
    (PLAIN, {"target": 0, "split": "a"}, "row 2: the split column holds '5'"),
    (PLAIN, {"target": 0, "sheet": "One"}, "is for workbooks"),
    ("a,a,y\n1,2,0\n3,4,1\n", {"features": ["a"]}, "two columns 'a'"),
    (IRIS, {}, r"holds 3: .*dataset.classes=\[setosa,versicolor\]"),
    (IRIS, {"classes": ["setosa", "rose"]}, "has no 'rose'"),
    (IRIS, {"classes": ["setosa", "Setosa"]}, "names setosa twice"),
    ("a,y\n1,yes\n2,no\n3,yse\n4,no\n5,yes\n", {}, r"yse \(only row 4\)"),
    ("a,y\n1,0\n2,0\n", {}, "must hold two classes, and holds 1"),
    ("y,a\n" + "".join(f"{i % 2},{i}\n" for i in range(20)), {}, "these have two values: y"),
    ("set,a,y\ntrain,1,0\ntest,2,1\ntrain,3,0\n", {}, "Name it in dataset.split"),
    ("set,a,y\ntrain,1,0\ntest,2,1\ntrain,3,0\n", {"split": "set"}, "No training row .* class 1"),
    ("w,a,y\n0,1,0\n" + "".join(f"{i} kg,1,1\n" for i in range(1, 7)), {}, "such as '1 kg'"),
    ("w,a,y\n" + "".join(f"w{i // 2},1,{i % 2}\n" for i in range(202)), {}, "101 different texts"),
]


@pytest.mark.parametrize(("text", "settings", "message"), REFUSALS, ids=[r[2] for r in REFUSALS])
def test_refusals(read, text, settings, message):
    with pytest.raises(BadInput, match=message):
        read(text, **settings)


def test_names_in_a_short_table_are_an_id(read):
    rows = "".join(f"D{i},{i % 3},{i % 2}\n" for i in range(14))
    assert read(f"day,wind,play\n{rows}").features == ("wind",)
