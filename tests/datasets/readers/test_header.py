"""A text table reads the same however it was saved. Where that is in doubt, a message asks."""

import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from runner import BadInput

HEADER, BODY = "größe,b,y\n", "1.5,2000,yes\n-0.25,3,no\n4,5.75,no\n6.5,7,yes\n"
CLEAN = HEADER + BODY
X, Y = [[1.5, 2000], [-0.25, 3], [4, 5.75], [6.5, 7]], [1, 0, 0, 1]


def european(text, delimiter=";"):
    return text.replace(",", delimiter).replace(".", ",")


SPELLINGS = {
    "clean": lambda text: text,
    "semicolons": lambda text: text.replace(",", ";"),
    "bars": lambda text: text.replace(",", "|"),
    "semicolons and decimal commas": european,
    "tabs and decimal commas": lambda text: european(text, "\t"),
    "spaces and decimal commas": lambda text: european(text, " "),
    "aligning tabs": lambda text: text.replace(",", "\t").replace("4\t", "4\t\t"),
    "thousands": lambda text: text.replace("2000", '"2,000"'),
    "european thousands": lambda text: european(text).replace("2000", "2.000"),
    "exponent": lambda text: text.replace("2000", "+2E3"),
    "typeset minus": lambda text: text.replace("-", "\N{MINUS SIGN}"),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
    "windows": lambda text: text.replace("\n", "\r\n").encode("cp1252"),
    "old mac": lambda text: text.replace("\n", "\r"),
    "no last newline": str.strip,
    "blank rows": lambda text: "\n" + text.replace("\n", "\n\n"),
    "rows of commas": lambda text: text.replace("no\n", "no\n,,\n"),
    "trailing commas": lambda text: text.replace("\n", ",\n"),
    "title": lambda text: "Homework 1\n\n" + text,
    "padded title": lambda text: "Homework 1,,\n,,\n" + text,
    "comment": lambda text: "# measured twice\n" + text,
    "excel's hint": lambda text: "sep=;\n" + european(text),
    "stray spaces": lambda text: text.replace(",", " , ").replace("\n", " \n "),
    "hard spaces": lambda text: text.replace(",", "\N{NO-BREAK SPACE},"),
    "letter case": lambda text: text.replace("yes", "YES", 1).replace("no", "No", 1),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
@pytest.mark.parametrize("header", [HEADER, ""], ids=["header", "none"])
def test_as_the_clean_file(read, spelling, header):
    table = read(SPELLINGS[spelling](header + BODY))
    assert (table.x.tolist(), table.y.tolist()) == (X, Y)
    assert table.features == (("größe", "b") if header else ("column_0", "column_1"))


@pytest.mark.parametrize("units", ["cm,kg,", "-,-,-"])
def test_a_row_of_units_is_skipped_with_a_word(read, units):
    table = read(f"{HEADER}{units}\n{BODY}")
    assert (table.features, table.x.tolist()) == (("größe", "b"), X)
    assert "Skipped the text above the data of table.csv, in row 2." in table.notes


def test_numpys_header(read):
    table = read("# " + CLEAN.replace(",", " "))
    assert (table.features, table.x.tolist()) == (("größe", "b"), X)


def test_a_space_inside_a_cell_parts_nothing(read):
    assert read("a,y\n12 Main,0\n13 High,1\n12 Main,0\n").features == ("a=13 high",)
    assert read("New York\t1\t0\nLe Mans\t2\t1\nLe Mans\t3\t0\n").x.shape == (3, 2)


@pytest.mark.parametrize(
    "text",
    [
        "0,0,0\n0,1,0\n1,0,0\n1,1,1",
        "1.5,a\n2.5,b\n3.5,b\n4.5,b",
        "?,2,0\n1,3,1\n2,2,0\n3,1,1",
        "red,1.5,yes\nblue,2,no\ngreen,4,no\nblue,6,no",
        "sunny,weak,no\nsunny,strong,no\nrain,weak,yes\novercast,weak,yes",
    ],
)
def test_a_headerless_file_keeps_its_first_row(read, text):
    assert len(read(text, missing="fill").y) == 4


@pytest.mark.parametrize("title", ["", "Tennis\n\n"])
def test_a_header_over_words_alone(read, title):
    table = read(f"{title}sky,play\nclear,maybe\nrain,no\nrain,no\nfog,no\n")
    assert table.features == ("sky=clear", "sky=fog", "sky=rain")


@pytest.mark.parametrize(
    "text",
    [
        "2019,2020,y\n5,2,0\n1,3,1\n2,2,0\n",
        "0,1,2\n5,2,0\n1,3,1\n2,2,0\n",
        "1.o,2,0\n5,2,0\n1,3,1\n2,2,0\n",
        "overcast,strong,no\nsunny,weak,no\nrain,weak,yes\nsunny,weak,yes\n",
    ],
)
def test_a_first_row_in_doubt_is_asked_about(read, text):
    with pytest.raises(BadInput, match=r"row 1 \(.*\) could be names or data. Add dataset.header"):
        read(text)
    assert len(read(text, header=True).y) == 3


def test_header_false_keeps_a_row_in_doubt(read):
    assert len(read("fog,strong,no\nsun,weak,no\nsun,weak,yes\n", header=False).y) == 3


@pytest.mark.parametrize("whole_rows", [0, 300])
@pytest.mark.parametrize(
    ("delimiter", "cell", "by_comma", "by_point"),
    [("\t", "1,500", 1.5, 1500), (";", "1.500", 1500, 1.5)],
)
def test_a_mark_in_doubt_is_asked_about(read, delimiter, cell, by_comma, by_point, whole_rows):
    text = ("a|y\n2|0\n" + "3|1\n" * whole_rows + f"{cell}|1\n").replace("|", delimiter)
    with pytest.raises(BadInput, match=f"in {cell} could mark decimals or thousands"):
        read(text)
    assert read(text, decimal="comma").x[-1, 0] == by_comma
    assert read(text, decimal="point").x[-1, 0] == by_point


def test_the_first_decimal_comma_may_come_late(read):
    table = read("a;b;y\n" + "1;2;0\n3;4;1\n" * 150 + "1,5;2.000;0\n")
    assert table.x[-1].tolist() == [1.5, 2000]


@pytest.mark.parametrize(
    ("rows", "message"), [(2, "row 6 has more cells"), (150, "line 302 has 4")]
)
def test_a_row_with_a_cell_too_many_is_named(read, rows, message):
    with pytest.raises(BadInput, match=message):
        read("a,b,y\n" + "1,2,0\n3,4,1\n" * rows + "1,5,2,0\n")


@settings(max_examples=150)
@given(
    hundredths=st.integers(1, 4).flatmap(
        lambda width: st.lists(
            st.lists(st.integers(-99_999, 99_999), min_size=width, max_size=width),
            min_size=2,
            max_size=12,
        )
    ),
    labels=st.sampled_from([("0", "1"), ("-1", "+1"), ("2", "4"), ("M", "R"), ("no", "yes")]),
    delimiter=st.sampled_from(",;\t| "),
    decimal=st.sampled_from(".,"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    newline=st.sampled_from(["\n", "\r\n"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    has_header=st.booleans(),
)
def test_round_trip(
    read, hundredths, labels, delimiter, decimal, quoting, newline, encoding, has_header
):
    x = [[value / 100 for value in row] for row in hundredths]
    y = [i % 2 for i in range(len(x))]
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter, quoting=quoting, lineterminator=newline)
    if has_header:
        writer.writerow([*(f"é{j}" for j in range(len(x[0]))), "class"])
    for row, label in zip(x, y, strict=True):
        writer.writerow([*(f"{value:.2f}".replace(".", decimal) for value in row), labels[label]])
    table = read(text.getvalue().encode(encoding))
    assert (table.x.tolist(), table.y.tolist()) == (x, y)
    assert table.features[0] == ("é0" if has_header else "column_0")
