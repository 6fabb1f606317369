"""Names in figures and folders stay readable, and different names stay different."""

import io
import random
import re
import warnings

import numpy as np
import pytest
from made_tables import result_on, table_of
from matplotlib.text import Text

from runner.reports.figures import weights
from runner.reports.figures.canvas import Drawing, figure_of
from runner.reports.figures.words import shorten_all, width_of, wrapped
from runner.reports.folders import folder_names


def test_long_names_keep_the_part_that_differs():
    start = "average_score_in_the_weekly_homework_of_term_"
    one, two, short = shorten_all([f"{start}one", f"{start}two", "age"], 20)
    assert (one[-3:], two[-3:], short) == ("one", "two", "age")


@pytest.mark.parametrize("seed", range(30))
def test_cut_names_fit_and_differ(seed):
    chance = random.Random(seed)
    parts = ["a" * 25, "b_", " ", "  ", "é" * 9, "1", "2"]
    names = list({"".join(chance.choices(parts, k=chance.randint(1, 6))) for _ in range(9)})
    most = chance.randint(12, 40)
    cut = shorten_all(names, most)
    assert len(set(cut)) == len(names)
    assert max(map(len, cut)) <= most
    lines = wrapped(names[0], most)
    assert "".join(lines).replace(" ", "") == names[0].replace(" ", "")
    assert all(width_of(line) <= most for line in lines)


def test_no_letter_is_drawn_as_a_box():
    # Only a font other than the usual one has the first. Unicode has given the last two no letter.
    features = ("\u210a", "长度", "x\u0378", "x\u0379")
    table = table_of(np.eye(4)[[0, 1, 2, 3] * 3], [0, 1] * 6, features=features)
    result = result_on(table, "neuron.weights=[4,3,2,1] training.epochs=0")
    figure = figure_of(Drawing("weights", "", lambda: weights.named_weights(result)))
    with warnings.catch_warnings(action="error"):  # Matplotlib warns of each box
        figure.savefig(io.BytesIO(), format="png")
    first, chinese, *last = (label.get_text() for label in figure.axes[0].get_yticklabels())
    assert first == "\u210a"
    assert chinese in ("长度", "[U+957F][U+5EA6]")
    assert last == ["x[U+0378]", "x[U+0379]"]
    assert any("no installed font" in text.get_text() for text in figure.findobj(Text))


def test_folders_are_named_after_runs():
    names = ["spam, sigmoid, seed=3", "../a:b", "NUL", "猫", "x", "X", "x_2", "sweep.png", ".."]
    assert folder_names(names, ["sweep.png"]) == [
        *("spam_sigmoid_seed=3", "a_b", "run_NUL", "猫", "x", "X_2", "x_2_2", "sweep.png_2", "run")
    ]


def test_any_names_give_safe_and_distinct_folders():
    chance = random.Random(0)
    parts = [*'<>:"/\\|?*. \n', "a", "A", "猫" * 40, "con", "_2"]
    folders = folder_names("".join(chance.choices(parts, k=4)) for _ in range(2000))
    assert len({folder.lower() for folder in folders}) == 2000
    for folder in folders:
        assert not re.search(r'[<>:"/\\|?*\s]|^\.|\.$|^con(\.|$)', folder)
        assert 0 < len(folder.encode()) < 100
