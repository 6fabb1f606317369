"""Tables and text for a terminal: they fit, line up, and lose nothing."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from runner.config.params import describe
from runner.reports import fitting
from runner.reports.digits import Estimate, estimate_column, number_column
from runner.reports.layout import Layout
from runner.reports.tables import TextTable
from runner.reports.wrapping import wrapped

NAMES = st.text("abcxyz_[]/:犬é", min_size=1, max_size=25)


@pytest.mark.parametrize(
    ("numbers", "texts"),
    [
        ([0.5, 0.25, 1.0], ["0.50", "0.25", "1.00"]),
        ([6, 240000, 123456789012], ["6", "240000", "123456789012"]),
        ([0.842671, 0.0029061], ["0.8427", "0.0029"]),
        ([0.99996, 1.0], ["0.99996", "1.00000"]),
        ([0.999999999, 0.123456, 3e-12], [">0.9999", "0.1235", "3.0e-12"]),
        ([92469913.03, 0.08912, None], ["9.247e+07", "0.0891", ""]),
    ],
)
def test_a_column_shares_its_decimals(numbers, texts):
    assert number_column(numbers) == texts


@given(st.lists(st.floats(0, 1), min_size=1, max_size=5))
def test_only_none_and_all_read_as_0_and_1(shares):
    for share, text in zip(shares, number_column(shares), strict=True):
        if not text.startswith(">"):
            assert (float(text) == 0, float(text) == 1) == (share == 0, share == 1)
        assert float(text.lstrip(">")) == pytest.approx(share, abs=1.01e-4)


def test_a_mean_has_no_digits_far_below_its_spread():
    cells = [Estimate(0.83834, 0.0199, (0.79371, 0.87492)), Estimate(0.7, 0.12)]
    assert [text.rstrip() for text in estimate_column(cells)] == [
        "0.838 ± 0.020 [0.794, 0.875]",
        "0.700 ± 0.120",
    ]


def test_exact_numbers_keep_their_digits_and_line_up_at_the_point():
    lines = TextTable(["z"], [[-0.123456789], [12.0], [0.5]], digits=10).render("table")
    assert lines.splitlines()[2:] == ["-0.123456789", "12", " 0.5"]


@given(st.data(), st.integers(1, 12), st.integers(1, 4), st.integers(1, 5))
def test_any_table_fits_and_loses_no_cell(data, columns, rows, keys):
    row = st.lists(NAMES, min_size=columns, max_size=columns)
    head, *body = data.draw(st.lists(row, min_size=rows + 1, max_size=rows + 1))
    text = TextTable(head, body, layout=Layout(keys=keys, best=[0])).render("table")
    assert max(map(cell_len, text.splitlines())) <= 80
    assert {cell for cells in (head, *body) for cell in cells} <= set(text.split())


def test_a_long_table_looks_like_a_short_one(monkeypatch):
    rows = [[n, n / 7, "犬" * (n % 3), None if n % 2 else "[red]:dog:"] for n in range(20)]
    table = TextTable(["row", "output", "class", "note"], rows, layout=Layout(best=[3]))
    by_rich = table.render("table")
    monkeypatch.setattr(fitting, "_MOST_DRAWN_CELLS", 0)
    assert table.render("table") == by_rich
    assert by_rich.count("[red]:dog:") == 10
    coloured = table.fitted(has_colour=True).splitlines()
    assert [n for n, line in enumerate(coloured) if "\x1b[1;32m" in line] == [2 + 3]


def test_a_column_that_never_changes_is_said_once_if_room_is_short():
    rows = [[name * 30, "completed", 20, 0.5] for name in "ab"]
    layout = Layout(droppable=["outcome", "epochs"])
    table = TextTable(["name", "outcome", "epochs", "loss"], rows, layout=layout)
    assert table.fitted(80).count("completed") == 2
    assert table.fitted(50).endswith("In every row: outcome = completed, epochs = 20.\n")


@pytest.mark.parametrize(
    "whole",
    [
        "`neuron report 1a2b3c4d --uri http://127.0.0.1:5000`",
        "training=by_hand dataset.scale=none training.order=stored",
        "'dataset.exclude=[\"first name\",age]'",
        "/home/ada/My Course/first-term/marks.csv",
        "suspicious_words = -3.597",
        "(0.5, 0.5)",
    ],
)
def test_what_belongs_together_is_never_broken(whole):
    text = f"Some words come first, and then {whole} stands before some more words."
    for width in range(10, 100):
        lines = wrapped(text, width, names=["/home/ada/My Course"])
        assert " ".join(lines) == text
        assert any(whole in line for line in lines)
        assert all(len(line) <= width or line == whole for line in lines)


def test_a_command_on_a_line_of_its_own_stays_whole():
    command = "  neuron run " + "and more " * 20
    assert wrapped(f"To go on, run:\n{command}", 80) == ["To go on, run:", command]


@given(st.text("ab=' `(),.1", max_size=200), st.integers(1, 80))
def test_wrapping_changes_only_blanks(text, width):
    assert re.sub(r"\s", "", "".join(wrapped(text, width))) == text.replace(" ", "")


@pytest.mark.parametrize(
    ("keys", "name"),
    [
        (["dataset", "neuron"], "marks.csv, rule.py"),
        (["dataset", "dataset.path", "seed"], "2024/marks.csv, seed=1"),
        (["neuron.file"], "rule.py"),
    ],
)
def test_a_run_is_named_after_the_users_files(keys, name):
    settings = {"dataset": "file", "dataset.path": "2024/marks.csv", "seed": 1}
    assert describe(settings | {"neuron": "custom", "neuron.file": "rule.py"}, keys) == name
