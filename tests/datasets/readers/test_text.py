"""Blanks, quotes, row names and messages: from a text file to cells under names."""

import csv
import io
import random
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from runner.datasets.readers.formats import read_file
from runner.datasets.readers.frame import INDEX_NAME
from runner.datasets.readers.header import settle_header
from runner.errors import BadInput, Doubt


def settled(text, header=None, decimal=None, charset="utf-8"):
    Path("a.txt").write_bytes(text.encode(charset))
    return settle_header(read_file(Path("a.txt"), None, None)[0], header, decimal)


def rows(frame):
    return frame.cells.to_numpy(object).tolist()


@pytest.mark.parametrize("seed", range(40))
def test_any_blanks_part_numbers(seed):
    draw = random.Random(seed)
    blanks = [" ", "\t", "   ", " \t", "\t\t", "\t ", "\N{NO-BREAK SPACE}", "\f"]
    table = [[draw.randint(-99, 99) / 8, i / 4, i % 2] for i in range(draw.choice([3, 8, 120]))]
    gaps = draw.choices(blanks, k=2)
    text = ""
    for a, b, y in [["a", "b", "y"], *table] if seed % 2 else table:
        if seed % 4 < 2:
            gaps = draw.choices(blanks, k=2)
        text += f"{draw.choice(['', '  '])}{a}{gaps[0]}{b}{gaps[1]}{y}{draw.choice(['', ' '])}\n"
    frame = settled(text)
    assert (rows(frame), frame.has_header) == (table, bool(seed % 2))


@pytest.mark.parametrize("cell", ["New York", "12 Main", "1 000", "2020-01-01 10:00"])
def test_a_blank_between_tabs_stays_in_its_cell(cell):
    assert rows(settled(f"a b\ty\n{cell}\t0\n{cell}\t1\n")) == [[cell, 0], [cell, 1]]


@pytest.mark.parametrize("delimiter", ", \t")
@pytest.mark.parametrize("ids", [["40", "7", "12", "3"], ["Fiat 128", "Volvo", "Dino", "Bora"]])
@pytest.mark.parametrize(
    "table",
    [
        [[1.5, 2, 0], [2.5, 3, 1], [3.5, 2, 0], [1.5, 5, 1]],
        [["u", "s", 0], ["v", "s", 1], ["u", "t", 0], ["v", "t", 1]],
        [["u", "s", "no"], ["v", "s", "yes"], ["u", "t", "no"], ["v", "t", "yes"]],
    ],
)
def test_rs_row_names(delimiter, ids, table):
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerows([["a", "b", "y"], *([i, *row] for i, row in zip(ids, table, strict=True))])
    frame = settled(text.getvalue())
    assert frame.names == [INDEX_NAME, "a", "b", "y"]
    assert ([row[1:] for row in rows(frame)], frame.as_typed(0)) == (table, ids)


@pytest.mark.parametrize("index", [False, True])
@pytest.mark.parametrize("labels", [[0, 1, 1, 0], ["cat", "dog", "dog", "cat"]])
@pytest.mark.parametrize("names", [[0, 1, 2, "y"], ["y", 0, 1, 2], [0, "y"], [0, 1, "kind"]])
def test_the_names_that_pandas_gives_an_array(names, labels, index):
    table = {name: labels if isinstance(name, str) else [0.5, 1, 2, name] for name in names}
    frame = settled(pd.DataFrame(table).to_csv(index=index))
    assert (frame.names[index:], len(frame.cells)) == (list(map(str, names)), 4)


def test_a_first_row_of_data_may_count_too():
    assert len(settled("0,1,yes\n0,0,no\n1,0,yes\n1,1,no\n").cells) == 4


def messages(count, extras=()):
    draw = random.Random(count)
    words = ["win", "a", "prize,", "call;", "me", "|", "£5", "it's", "2,", "ok...", *extras]
    said = (" ".join(draw.choices(words, k=draw.randint(1, 12))) for _ in range(count))
    return [[draw.choice(["ham", "ham", "spam"]), text] for text in said]


@pytest.mark.parametrize("count", [8, 41, 600])
@pytest.mark.parametrize("header", ["", "kind\ttext\n"])
def test_tab_separated_messages_keep_their_stray_quotes(header, count):
    table = [*messages(count, ['"', '"hi', 'you"']), ["ham", '"so long'], ["ham", 'he said"']]
    frame = settled(header + "".join(f"{kind}\t{text}\n" for kind, text in table))
    assert (rows(frame), frame.has_header) == (table, bool(header))


@pytest.mark.parametrize("count", [8, 600])
@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize("names", [[], ["kind", "text"], ["spam", "message"], ["v1", "v2"]])
def test_quoted_messages_may_hold_line_breaks(names, delimiter, count):
    table = [*messages(count, ['"', "a\nb", "c\n\nd"]), ["ham", "so, long\n" * 30 + "bye"]]
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows([names, *table] if names else table)
    frame = settled(text.getvalue())
    assert (rows(frame), frame.has_header) == (table, bool(names))


def test_a_first_message_of_a_rare_kind_is_no_header():
    assert len(settled("spam\twin a free prize\n" + "ham\tsee you at noon\n" * 9).cells) == 10


def test_messages_that_run_into_unnamed_columns_are_joined():
    table = messages(400)
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerows([["v1", "v2", "", "", ""], *([*row, "", "", ""] for row in table)])
    writer.writerow(["ham", "one", " two", "three", ""])
    frame = settled(text.getvalue(), charset="latin-1")
    assert (frame.names, rows(frame)) == (["v1", "v2"], [*table, ["ham", "one, two, three"]])
    assert "Joined the cells past 'v2' to its text, in 1 row of a.txt." in frame.notes


@pytest.mark.parametrize("later", ["", 'ham,a "b c\n'])
def test_a_quote_that_would_swallow_rows_is_refused(later):
    with pytest.raises(BadInput, match="line 12 opens a quote that is not closed"):
        settled("kind,text\n" + "ham,a\nspam,b\n" * 5 + f'ham,"oh\nspam,c\n{later}ham,d\n')


@pytest.mark.parametrize("name", [None, "y", "true class"])
@pytest.mark.parametrize(
    "kinds",
    [
        [0, 1],
        ["-", "+"],
        ["not spam", "spam"],
        ["class 1", "class 2"],
        ["very good", "quite bad"],
        ["Iris setosa", "Iris versicolor", "Iris virginica"],
    ],
)
@pytest.mark.parametrize("repeats", [2, 150])
def test_a_file_of_labels_is_one_column(name, kinds, repeats):
    labels = kinds * repeats
    lines = [name, *labels] if name else labels
    frame = settled("".join(f"{line}\n" for line in lines), header=name is not None)
    assert (frame.names, frame.cells[0].tolist()) == ([name or "column_0"], labels)


def test_cells_as_typed_follow_the_frames_rows_and_columns():
    frame = settled("Marks\n\n,id,a\n,007,1.50\n\n,,2\n,1e3,3\n")
    assert (frame.as_typed(0), frame.as_typed(1)) == (["007", "", "1e3"], ["1.50", "2", "3"])


@pytest.mark.parametrize(("delimiter", "mark"), [(",", "."), (" ", "."), (";", ",")])
def test_floats_have_the_bits_that_python_gives_them(delimiter, mark):
    draw = np.random.default_rng(0)
    values = (draw.normal(size=500) * 10.0 ** draw.integers(-30, 30, 500)).tolist()
    spelt = [[repr(value), f"{value:.18e}", f"{value:.25f}"] for value in values]
    frame = settled("".join(delimiter.join(row).replace(".", mark) + "\n" for row in spelt))
    for j in range(3):
        assert frame.numbers(j).tolist() == [float(row[j]) for row in spelt]


@pytest.mark.parametrize(
    ("text", "answers"),
    [
        ("2019,2020,y\n5,2,0\n1,3,1\n", ({"header": True}, {"header": False})),
        ("a\ty\n1,500\t0\n2\t1\n", ({"decimal": "comma"}, {"decimal": "point"})),
    ],
)
def test_a_question_carries_its_answers(text, answers):
    with pytest.raises(Doubt) as raised:
        settled(text)
    assert raised.value.answers == answers


@pytest.mark.parametrize("above", ["Lab report\n\n", "# Source: UCI\n# Saved: today\n"])
def test_the_words_of_a_title_are_no_names(above):
    frame = settled(above + "0.1 0.5\t1\n0.2 0.7\t0\n0.3 0.1\t1\n")
    assert (frame.has_header, frame.cells.shape) == (False, (3, 3))


def test_rs_row_names_with_a_comment_and_trailing_commas():
    frame = settled("a,y,\n# measured twice\n40,1.5,0,\n41,2,1,\n42,3,0,\n")
    assert (frame.names, len(frame.cells)) == ([INDEX_NAME, "a", "y"], 3)
