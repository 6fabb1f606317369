"""What a run says of its data and its corrections is true."""

import shlex
from dataclasses import replace
from pathlib import Path

import pytest
from naive import result_of
from support import inside, write

from runner.analysis.shares import percent
from runner.analysis.study import study
from runner.config.plan import make_plan
from runner.datasets.preparation import prepare
from runner.reports.preparation import preparation_lines
from runner.reports.runs import correction_line, data_lines

FILE = "dataset=file dataset.path=t.csv"


@pytest.fixture(autouse=True)
def files(in_empty_folder):
    write("t.csv", "a,y\n" + "".join(f"{i / 2},{i % 2}\n" for i in range(20)))
    write("lab.yaml", "dataset: {name: spam, scale: standard}\ntraining: {order: shuffle}")
    write("other.yaml", "dataset: {name: spam, test_fraction: 0.2}\ntraining: averaged")


def said(words):
    jobs = make_plan(words.split(), multirun=True).jobs
    chosen = {key for job in jobs for key in job.chosen}
    return "".join(preparation_lines([job.spec for job in jobs], chosen))


@pytest.mark.parametrize(
    ("share", "text"),
    [(0, "0%"), (1, "100%"), (0.5, "50.0%"), (0.00004, "0.004%"), (0.99996, "99.996%")],
)
def test_a_share_is_never_rounded_to_none_or_all(share, text):
    assert percent(share) == text


def test_a_few_flips_do_not_hide_behind_a_median_of_none():
    found = study(result_of("line", neuron="adaline"))
    flips = [len(c.flipped) for c in found.corrections]
    assert found.metrics["correction_flips"] == 0 < sum(flips)
    line = correction_line(found)
    assert line.startswith(f"Of {len(flips)} corrections measured, {sum(map(bool, flips))} flipped")
    assert f"Of {sum(flips)} flip" in line and "%" not in line
    rare = [replace(c, flipped_share=0.00002) for c in found.corrections]
    assert correction_line(replace(found, corrections=rare)).startswith(
        "One correction flips 0.002%"
    )


def test_a_gate_says_nothing_and_a_file_says_all():
    assert said("dataset=and") == ""
    assert said(FILE) == (
        "Set a random 20% or so of each class aside to test, scaled each input by its training "
        "mean and standard deviation and shuffled the training rows for each epoch. "
        "Adding training=by_hand turns off the test split, the scaling and the shuffling."
    )


@pytest.mark.parametrize(
    "words",
    [
        *(FILE, "dataset=spam", "dataset=blobs", "dataset=fashion", "training.order=shuffle"),
        *(f"{FILE} dataset.scale=standard", f"{FILE} dataset.test_fraction=0.2"),
        *(f"{FILE} training=early_stopping", f"{FILE} training.order=random_mistake"),
        *("experiment=lab.yaml", "experiment=other.yaml", "experiment=lectures"),
        *("dataset=and,spam", "dataset=spam dataset.scale=none,minmax,standard"),
    ],
)
def test_the_way_to_turn_it_off_works(words):
    advice = said(words).partition(" Adding ")[2].partition(" turns off ")[0]
    assert advice.startswith("training=by_hand")
    assert said(f"{words} {advice}") == ""


def test_a_test_file_is_not_said_to_be_split_off():
    (job,) = make_plan(f"{FILE} dataset.test_path=t.csv".split()).jobs
    lines = data_lines(job.spec, prepare(job.spec.dataset, 0), job.chosen)
    assert lines[-2] == "The test rows are those that you gave."
    assert lines[-1].endswith("turns off the scaling and the shuffling.")


def test_it_is_printed_once_for_a_sweep_and_is_on_the_page(store):
    done = inside(*shlex.split("run -m dataset=and,spam seed=0,1 analysis=none"))
    assert done.stderr.count("training=by_hand") == 1 and "(in some runs)" in done.stderr
    assert said(FILE) in inside("run", *FILE.split(), "analysis=none").stderr
    inside("report", "last", "-o", "page.html")
    assert said(FILE) in Path("page.html").read_text("utf-8")
