"""How a run learned, and how well."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from runner.analysis.metrics import confusion, roc_auc, roc_curve
from runner.analysis.result import Result
from runner.examples import PARTS
from runner.model.result_file import Curve
from runner.reports.figures.canvas import few_ticks, label, panels, plain_ticks, share_axis
from runner.reports.figures.style import BLUE, COLOURS, DASHES, GREY
from runner.reports.figures.words import capital, loss_words, metric_words, shorten_all

_LOOKS = {part: {"ls": DASHES[i], "color": COLOURS[i]} for i, part in enumerate(PARTS)}


def learning_curves(result: Result) -> Figure:
    curves = result.curve_points()
    columns = 3 if "squared_error" in curves else 2
    figure, (accuracy, loss, *others) = panels(1, columns, margins=(0.8, 0.65, 0.55, 0.4))
    keeps_best = result.spec.learner.training.keeps_best
    for axes, measure in ((accuracy, "accuracy"), (loss, "loss")):
        for part, look in _LOOKS.items():
            if curve := curves.get(f"epoch_{part}_{measure}"):
                _plot(axes, curve, part, look)
            elif curve := curves.get(f"{part}_{measure}"):
                _plot(axes, curve, f"{part}, best so far" if keeps_best else part, look)
        if "best_epoch" in result.metrics and not result.trials:
            best = int(result.metrics["best_epoch"])
            axes.axvline(best, color="black", ls=":", lw=1, label=f"best epoch: {best:,}")
    losses = curves["train_loss"]["values"]
    if losses and max(losses) > 1000 * min(losses) > 0:
        loss.set_yscale("log")
    plain_ticks(loss.yaxis)
    share_axis(accuracy, "y")
    errors = accuracy.secondary_yaxis("right", functions=(_complement, _complement))
    errors.set_ylabel("error rate")
    few_ticks(errors.yaxis)
    mean = ", mean of the trials" if result.trials else ""
    if not result.metrics["epochs"]:
        mean = " of the given weights, untrained"
    label(accuracy, f"Accuracy{mean}", "epoch", "share of rows right")
    title = result.spec.learner.loss.title
    label(loss, f"Loss{mean}", "epoch", loss_words(title, is_summed=bool(result.fit.neurons)))
    accuracy.legend(loc="lower right")
    for squared in others:
        _plot(squared, curves["squared_error"], "train", _LOOKS["train"])
        squared.set_ylim(bottom=0)
        label(squared, f"Squared error{mean}", "epoch", "sum of (t - y)² during the epoch")
    return figure


def _plot(axes: Any, curve: Curve, name: str, look: dict[str, str]) -> None:
    marker = "o" if len(curve["epochs"]) < 30 else ""
    axes.plot(curve["epochs"], curve["values"], marker=marker, ms=3, label=name, **look)
    few_ticks(axes.xaxis, whole=True)


def _complement(share: Any) -> Any:
    return 1 - share


def confusion_matrix(result: Result) -> Figure:
    part, rows = list(result.data.examples.parts.items())[-1]
    predicted = result.model.classes(result.fit.z[rows])
    counts = confusion(predicted, result.data.examples.y[rows])
    figure, (axes,) = panels(size=(2.6, 2.6), margins=(0.75, 0.45, 0.55, 0.4))
    axes.imshow(counts, cmap="Blues", vmin=0)
    for (actual, guess), count in np.ndenumerate(counts):
        colour = "white" if count > counts.max() / 2 else "black"
        axes.text(guess, actual, f"{count:,}", ha="center", va="center", color=colour, size=13)
    names = shorten_all(result.data.table.classes, 16)
    axes.set_xticks((0, 1), names, size=8)
    axes.set_yticks((0, 1), names, size=8, rotation=90, va="center")
    label(axes, f"Confusion matrix, {part} rows", "predicted class", "true class")
    return figure


def roc(result: Result) -> Figure:
    figure, (axes,) = panels(size=(2.6, 2.6), margins=(0.75, 0.45, 0.55, 0.4))
    axes.plot((0, 1), (0, 1), ":", color=GREY, lw=1, label="guessing")
    for part, rows in result.data.examples.parts.items():
        z, y = result.fit.z[rows], result.data.examples.y[rows]
        if y.min() < y.max():
            axes.plot(*roc_curve(z, y), label=f"{part} (AUC {roc_auc(z, y):.3f})", **_LOOKS[part])
    if len(axes.lines) == 1:
        axes.text(0.03, 0.9, "No curve: all rows are of one class", size=8)
    positive = shorten_all(result.data.table.classes, 20)[1]
    label(axes, f"ROC for class {positive}", "false positive rate", "true positive rate")
    axes.legend(loc="lower right")
    return figure


def trial_histograms(result: Result) -> Figure:
    assert result.trials is not None
    accuracy = next(f"{p}_accuracy" for p in reversed(PARTS) if f"{p}_accuracy" in result.trials)
    figure, all_axes = panels(1, 2)
    for axes, name in zip(all_axes, ("updates", accuracy), strict=True):
        values = np.array(result.trials[name])
        distinct = np.unique(values)
        edges = np.histogram_bin_edges(values, min(40, 2 * len(distinct) - 1))
        if name == "updates" and 0 < np.ptp(values) < 80:  # a bar for each whole number
            edges = np.arange(distinct[0] - 0.5, distinct[-1] + 1)
        has_long_tail = values.min() >= 1 and values.max() > max(20 * np.median(values), 80)
        if has_long_tail:  # or nearly every trial would fall in the first bar
            edges = np.geomspace(values.min(), values.max() + 1, 30)
        if name == accuracy and len(distinct) == 1:  # NumPy's one bin would be 1 wide
            edges = distinct[0] + np.array([-0.002, 0.002])
        axes.stairs(np.histogram(values, edges)[0], edges, fill=True, color=BLUE)
        mean, median = values.mean(), np.median(values)
        axes.axvline(mean, color="black", label=f"mean {mean:.4g}")
        axes.axvline(median, color="black", ls=":", label=f"median {median:.4g}")
        few_ticks(axes.xaxis)
        if has_long_tail:
            axes.set_xscale("log")
            plain_ticks(axes.xaxis)
        if name == accuracy:
            share_axis(axes, "x")
        words = metric_words(name)
        label(axes, f"{capital(words)} in {len(values):,} trials", words, "trials")
        axes.legend()
    return figure
