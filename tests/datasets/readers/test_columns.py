"""Which columns are the target and the inputs, and what is refused."""

import numpy as np
import pandas as pd
import pytest

from runner import BadInput

PLAIN = "Is Spam,a,b\n1,5,6\n0,7,8\n1,9,10\n"
IRIS = "1,setosa\n2,versicolor\n3,virginica\n4,setosa\n5,versicolor\n6,virginica\n"
FRAME = pd.DataFrame({"a": np.arange(30) % 7 / 2, "y": np.arange(30) % 2})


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


def test_an_unnamed_test_flag_gets_a_hint(read):
    assert "set dataset.split=test " in read("test,a,y\n0,5,0\n1,6,1\n0,7,1\n").notes[1]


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
    ("a,y\n" + "".join(f"{i},{i % 5 * 17}\n" for i in range(20)), {}, "or real values"),
    (IRIS, {"classes": ["setosa", "rose"]}, "has no 'rose'"),
    (IRIS, {"classes": ["setosa", "Setosa"]}, "names setosa twice"),
    ("a,y\n1,yes\n2,no\n3,yse\n4,no\n5,yes\n", {}, r"yse \(only row 4\)"),
    ("a,y\n1,0\n2,0\n", {}, "must hold two classes or more, and holds 1"),
    ("k,a\n" + "".join(f"{i % 2},{i}\n" for i in range(20)), {}, "It could be 'k'"),
    ("set,a,y\ntrain,1,0\ntest,2,1\ntrain,3,0\n", {}, "dataset.split=set$"),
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


@pytest.mark.parametrize(
    ("classes", "y"),
    [
        (None, [0, 1, 2] * 2),
        ("all", [0, 1, 2] * 2),
        (["virginica", "setosa", "rest"], [1, 2, 0] * 2),
    ],
)
def test_several_classes(read, classes, y):
    assert read(IRIS, classes=classes).y.tolist() == y
