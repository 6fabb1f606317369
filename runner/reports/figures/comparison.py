"""The activation comparison: the same weights, nudged and corrected."""

import itertools
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from runner.analysis.activations import NUDGES, ActivationComparison, evenly, steep_sigmoid
from runner.analysis.study import Study
from runner.reports.figures.canvas import (
    BLUE,
    COLOURS,
    GREEN,
    GREY,
    MARKERS,
    ORANGE,
    PURPLE,
    RED,
    SKY,
    few_ticks,
    label,
    panels,
    plain_ticks,
    shorten,
)

_COLOURS = ("black", RED, GREEN, PURPLE, SKY, ORANGE, BLUE, GREY)
_DASHES = ("-", "--", "-.", (0, (5, 1, 1, 1, 1, 1)), ":", (0, (1, 1)), (0, (6, 2)), "-")
Looks = dict[str, dict[str, Any]]


def _looks(found: ActivationComparison) -> Looks:
    """Give every activation a line of its own. The step and the sigmoid are the bold ones."""
    names = [name for name in found.models if name != "threshold"]
    styles = zip(names, itertools.cycle(_COLOURS), itertools.cycle(_DASHES))
    return {
        name: {"color": colour, "ls": dashes, "lw": 2 if name in ("step", "sigmoid") else 1.2}
        for name, colour, dashes in styles
    }


def activation_comparison(study: Study, heading: str) -> Figure:
    found = study.comparison
    assert found is not None
    figure, axes = panels(2, 3, (3.1, 2.3), (0.7, 0.2, 0.55, 0.4), heading)
    looks = _looks(found)
    _curves(axes[0], found, looks, study.result.data.table.classes)
    _output_changes(axes[1], found, looks)
    _flips(axes[2], found, looks)
    _loss_along_weight(axes[3], found, looks)
    _steepness(axes[4], found)
    _corrections(axes[5], study)
    return figure


def _curves(axes: Any, found: ActivationComparison, looks: Looks, classes: tuple[str, str]) -> None:
    reach = max(float(np.percentile(abs(found.z), 95)) * 1.15, 3)
    z = np.sort(np.append(np.linspace(-reach, reach, 200), np.linspace(-3, 3, 241)))
    for name in looks:
        axes.plot(z, found.models[name].outputs(z), label=name, **looks[name])
    some = evenly(len(found.z), 150)
    for target, name in enumerate(classes):
        own = found.z[some][found.y[some] == target]
        style = {"color": COLOURS[target], "marker": MARKERS[target], "ls": "", "ms": 4, "mew": 0}
        axes.plot(
            own,
            found.models["sigmoid"].outputs(own),
            label=f"class {shorten(name, 12)}",
            **style,
        )
        axes.plot(own, np.full(len(own), -1.3 + 0.12 * target), alpha=0.6, **style)
    axes.set(xlim=(-reach, reach), ylim=(-1.45, 2.7), yticks=(-1, 0, 1, 2))
    few_ticks(axes.xaxis)
    label(
        axes,
        "Same weights, every activation",
        "z less the threshold; marks are training rows",
        "output",
    )
    axes.legend(loc="upper left")


def _nudge_axis(axes: Any) -> None:
    axes.set_xscale("log")
    axes.set_xticks((0.001, 0.01, 0.1, 1, 10))
    plain_ticks(axes.xaxis)


def _output_changes(axes: Any, found: ActivationComparison, looks: Looks) -> None:
    for name in looks:
        nudges = [nudge for nudge in found.nudges if nudge.activation == name]
        axes.plot(NUDGES, [nudge.max_output_change for nudge in nudges], **looks[name])
        faint = looks[name] | {"lw": 0.7, "marker": ".", "ms": 4, "alpha": 0.7}
        if name in ("step", "sigmoid"):
            axes.plot(NUDGES, [nudge.mean_output_change for nudge in nudges], **faint)
    axes.plot([], [], color=GREY, lw=2, label="largest change")
    axes.plot([], [], color=GREY, lw=0.7, marker=".", label="mean change")
    _nudge_axis(axes)
    axes.set(ylim=(-0.04, 1.3), yticks=(0, 0.5, 1))
    label(
        axes,
        "Nudge: how far outputs move",
        "nudge, as a share of the weights' length",
        "change of output",
    )
    axes.legend(loc="upper left")


def _flips(axes: Any, found: ActivationComparison, looks: Looks) -> None:
    shares = {n: [x.flipped_share for x in found.nudges if x.activation == n] for n in looks}
    for name in looks:
        axes.plot(NUDGES, shares[name], **looks[name])
    _nudge_axis(axes)
    plain_ticks(axes.yaxis, "{:g}%", 100)
    few_ticks(axes.yaxis)
    but = "" if shares["step"] == shares["sigmoid"] else ",\nbut for rows exactly at the threshold"
    axes.text(
        0.03,
        0.97,
        f"Step and sigmoid flip\nthe same decisions{but}",
        transform=axes.transAxes,
        va="top",
        size=8,
    )
    label(
        axes,
        "Nudge: decisions that flip",
        "nudge, as a share of the weights' length",
        "share of decisions",
    )


def _loss_along_weight(axes: Any, found: ActivationComparison, looks: Looks) -> None:
    along = found.loss_slice
    # Each on its own scale, in one frame: the point is the shapes.
    for name, what, losses in (
        ("step", "share wrong", along.step_errors),
        ("sigmoid", "cross-entropy", along.sigmoid_loss),
    ):
        low, high = losses.min(), losses.max()
        axes.plot(
            along.values,
            (losses - low) / (high - low or 1),
            drawstyle="steps-mid" if name == "step" else "default",
            label=f"{name}: {what}, {low:.3g} to {high:.3g}",
            **looks[name] | {"lw": 1.4},
        )
    axes.plot([along.weight] * 2, (0, 1), color=GREY, lw=0.8, ls=":")
    axes.set_ylim(-0.05, 1.3)
    axes.set_yticks((0, 1), ("least", "most"))
    few_ticks(axes.xaxis)
    label(
        axes, "Loss along one weight", f"weight of {shorten(along.feature, 22)} (dotted: the run's)"
    )
    axes.legend(loc="upper left")


def _steepness(axes: Any, found: ActivationComparison) -> None:
    z = np.linspace(-4, 4, 321)
    for steepness, grey in ((1.0, 1.0), (3.0, 0.65), (10.0, 0.4)):
        outputs = steep_sigmoid(z, steepness)
        axes.plot(
            z,
            outputs,
            color=RED,
            alpha=grey,
            lw=0.6 + 1.6 * grey,
            ls="--",
            label=f"steepness {steepness:g}",
        )
    axes.plot(z, found.models["step"].outputs(z), color="black", lw=1, label="step")
    axes.set(xticks=(-4, -2, 0, 2, 4), yticks=(0, 0.5, 1))
    label(axes, "A steeper sigmoid becomes the step", "z", "output")
    axes.legend(loc="upper left")


def _corrections(axes: Any, study: Study) -> None:
    own = study.result.spec.learner.activation.name
    label(
        axes,
        f"One correction of this {own} neuron",
        "corrections, in training order",
        "other decisions flipped",
    )
    if not study.corrections:
        axes.text(0.5, 0.5, "It made no corrections", ha="center", transform=axes.transAxes)
        axes.set(xticks=(), yticks=())
        return
    shares = np.array([c.flipped_share for c in study.corrections])
    harm = shares * [len(c.was_right) / max(len(c.flipped), 1) for c in study.corrections]
    edges = np.arange(len(shares) + 1) + 0.5
    axes.stairs(shares, edges, fill=True, color=BLUE, label="were wrong")
    axes.stairs(harm, edges, fill=True, color=ORANGE, label="were right")
    median = study.metrics["correction_flips"]
    axes.axhline(median, color="black", ls=":", lw=1, label=f"median {median:.2%}")
    axes.set_yscale("symlog", linthresh=1e-4, linscale=0.4)
    axes.set_yticks((0, 1e-3, 1e-2, 0.1, 1), ("0", "0.1%", "1%", "10%", "100%"))
    axes.minorticks_off()
    axes.set_ylim(0, 12)
    few_ticks(axes.xaxis, whole=True)
    axes.legend(loc="upper right", ncols=2)
