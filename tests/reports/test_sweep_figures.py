"""What a sweep's figures show, and the figures that used to mislead."""

import csv
import io
from pathlib import Path

import pytest
from matplotlib.text import Text
from support import inside

from runner.analysis.curves import band_of
from runner.analysis.study import study
from runner.config.plan import make_plan
from runner.reports.builder import Report, runs_to_study
from runner.reports.figures import gallery
from runner.reports.figures.canvas import figure_of
from runner.runs.compute import compute
from runner.runs.sweep import run_sweep
from runner.runs.tasks import Listener


def report_on(words):
    sweep = run_sweep(make_plan(words.split(), multirun=True), None, Listener())
    selection = sweep.selection()
    return Report(selection, runs_to_study(selection), sweep.result_of)


def main_figure(words):
    return figure_of(report_on(words).sweep_drawings()[0])


def panels_of(figure):
    return {axes.get_title("left"): axes for axes in figure.axes}


def words_in(figure):
    return " ".join(text.get_text() for text in figure.findobj(Text))


def test_a_seed_that_stops_early_keeps_its_last_value():
    short = {"epochs": [0, 1], "values": [0.5, 1.0]}
    band = band_of([short, {"epochs": [0, 1, 2], "values": [0.0, 0.5, 0.75]}])
    assert band.mean.tolist() == [0.25, 0.75, 0.875]
    assert (band.low.tolist(), band.high.tolist()) == ([0, 0.5, 0.75], [0.5, 1, 1])


def test_the_slow_learner_shows_its_plateau_and_no_flat_panel():
    panels = panels_of(main_figure("experiment=slow_learner"))
    squared = "Training loss: squared error / 2"
    assert list(panels) == [squared, "Training loss: cross-entropy", "Training accuracy"]
    # In Nielsen's book the outputs end at 0.09 and 0.20.
    ends = sorted((2 * line.get_ydata()[-1]) ** 0.5 for line in panels[squared].lines)
    assert ends == pytest.approx([0.09, 0.20], abs=0.005)


def test_gates_have_names_and_accuracy_stops_at_one():
    figure = main_figure("experiment=all_gates")
    curves, accuracy, _ = figure.axes
    names = [label.get_text() for label in accuracy.get_yticklabels()]
    values = dict(zip(names, accuracy.lines[0].get_xdata(), strict=True))
    assert [name for name in names if values[name] < 1] == ["XOR", "XNOR"]
    assert curves.get_ylim()[1] == accuracy.get_xlim()[1] == 1


def test_many_settings_show_a_few_curves_with_bands_and_say_so():
    words = "dataset=and neuron=sigmoid training.epochs=9 neuron.weights=normal"
    figure = main_figure(f"{words} training.learning_rate=range(1,11) seed=0,1")
    assert len(figure.axes[0].lines) == 6
    assert figure.axes[0].collections
    assert "6 of 10 settings" in words_in(figure)
    assert figure.get_figwidth() <= 9


def test_each_kind_is_studied_with_its_own_best_weights():
    report = report_on("dataset=and neuron=perceptron,sigmoid training.learning_rate=0.0001,1")
    rows = list(csv.DictReader(io.StringIO(report.sweep_files()["side_by_side.csv"])))
    step, sigmoid = rows
    assert step["setting"].startswith("perceptron")
    assert sigmoid["setting"].startswith("sigmoid, learning_rate=1")
    # A step's output moves by all or nothing.
    assert step["nudge_max_output_change"] == "1"
    assert step["nudge_mean_output_change"] == step["nudge_flipped_share"]
    assert 0 < float(sigmoid["nudge_max_output_change"]) < 1
    assert "nudge: largest move" in report.page()
    _, drawing = report.sweep_drawings()
    assert drawing.name == "activation_comparison"
    assert len(panels_of(figure_of(drawing))["Decisions that flip"].lines) == 2


def test_studies_of_rivals_are_bounded():
    report = report_on("dataset=boolean dataset.function=range(9) neuron=perceptron,sigmoid")
    assert (len(report.sides), len(report.sections)) == (12, 9 + 6)


def test_a_correction_is_marked_at_its_true_shares():
    found = study(compute(make_plan(["dataset=spam", "training.epochs=1"]).jobs[0].spec))
    flips, harm, _ = figure_of(gallery.for_run(found, "")[0]).axes[-1].lines
    others = found.result.data.examples.ends[0] - 1
    assert flips.get_ydata() * others == pytest.approx([len(c.flipped) for c in found.corrections])
    assert harm.get_ydata() * others == pytest.approx([len(c.was_right) for c in found.corrections])


@pytest.mark.system
def test_each_writes_a_folder_for_every_run():
    inside("run", "-m", "training.epochs=1,20", "analysis=none")
    inside("report", "--figures", "figures", "--each")
    pictures = {path.parent.name: path.read_bytes() for path in Path().glob("*/*/boundary.png")}
    assert set(pictures) == {"epochs=1", "epochs=20"}
    assert len(set(pictures.values())) == 2
