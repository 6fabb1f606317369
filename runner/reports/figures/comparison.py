"""The activation comparison: the same weights, nudged and corrected."""

import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from runner.analysis.activations import NUDGES, ActivationComparison, evenly, steep_sigmoid
from runner.analysis.shares import percent
from runner.analysis.study import Study
from runner.reports.figures.canvas import few_ticks, label, panels, plain_ticks
from runner.reports.figures.style import ACTIVATION_LINES, BLUE, COLOURS, GREY, MARKERS, RED
from runner.reports.figures.words import class_names, shorten_among, wrapped

_BOLD = ("step", "sigmoid")
Looks = dict[str, dict[str, Any]]  # the line of each activation


def activation_comparison(study: Study, heading: str) -> Figure:
    found = study.comparison
    assert found is not None
    figure, axes = panels(3, 2, (3.3, 2.1), (0.7, 0.2, 0.55, 0.4), heading)
    names = [name for name in found.models if name != "threshold"]
    looks: Looks = {}
    for name, (colour, dashes) in zip(names, itertools.cycle(ACTIVATION_LINES)):
        looks[name] = {"color": colour, "ls": dashes, "lw": 2 if name in _BOLD else 1.2}
    classes = study.result.data.table.classes
    if found.neuron is not None:
        classes = ("the rest", class_names(classes, 16)[found.neuron])
    _curves(axes[0], found, looks, classes)
    _nudges(axes[2], axes[3], found, looks)
    _loss_along_weight(axes[4], found, looks, study.result.data.features)
    _steepness(axes[1])
    if found.neuron is None:
        _corrections(axes[5], study)
    else:
        _what_is_shown(axes[5], study, classes[1])
    return figure


def _what_is_shown(axes: Any, study: Study, name: str) -> None:
    learner = study.result.spec.learner
    notes = [
        f"The first panel shows the neuron for {name}, the class with the lowest recall. "
        "The weight that varies is one of its own.",
        "Nudges and losses are those of the whole layer. The largest z wins, so every "
        "activation makes the same decisions.",
    ]
    if learner.is_joint and learner.is_step:
        notes.append("In the nudges, the step gives 1 to the winner alone.")
    elif learner.is_joint:
        notes.append("In the nudges, the sigmoid's line is this layer's softmax.")
    text = "\n\n".join("\n".join(wrapped(note, 52)) for note in notes)
    axes.set_axis_off()
    axes.text(0, 1, text, va="top", color=GREY, size=8.5)


def _curves(axes: Any, found: ActivationComparison, looks: Looks, classes: tuple[str, ...]) -> None:
    reach = max(float(np.percentile(abs(found.z), 95)) * 1.15, 3)
    z = np.sort(np.append(np.linspace(-reach, reach, 200), np.linspace(-3, 3, 241)))
    for name in looks:
        outputs = found.models[name].outputs(z)
        below_legend = np.where(outputs < 1.9, outputs, np.nan)
        axes.plot(z, below_legend, label=name, **looks[name])
    some = evenly(len(found.z), 150)
    for target, name in enumerate(class_names(classes, 16)):
        own = found.z[some][found.y[some] == target]
        style = {"color": COLOURS[target], "marker": MARKERS[target], "ls": "", "ms": 4, "mew": 0}
        outputs = found.models["sigmoid"].outputs(own)
        axes.plot(own, outputs, label=name, **style)
        axes.plot(own, np.full(len(own), -1.3 + 0.12 * target), alpha=0.6, **style)
    axes.set(xlim=(-reach, reach), ylim=(-1.45, 3.9), yticks=(-1, 0, 1))
    few_ticks(axes.xaxis)
    axes.set_title("Same weights, every activation")
    axes.set(xlabel="z less the threshold; marks are training rows", ylabel="output")
    axes.legend(loc="upper left", ncols=2, labelspacing=0.15, columnspacing=0.8, borderaxespad=0)


def nudge_axis(axes: Any) -> None:
    axes.set(xscale="log", xlabel="nudge, as a share of the weights' length")
    axes.set_xticks((0.001, 0.01, 0.1, 1, 10))
    plain_ticks(axes.xaxis)


def _nudges(moves: Any, flips: Any, found: ActivationComparison, looks: Looks) -> None:
    shares = {}
    for name, look in looks.items():
        nudges = [nudge for nudge in found.nudges if nudge.activation == name]
        moves.plot(NUDGES, [nudge.max_output_change for nudge in nudges], **look)
        if name in _BOLD:
            faint = look | {"lw": 0.7, "marker": ".", "ms": 4, "alpha": 0.7}
            moves.plot(NUDGES, [nudge.mean_output_change for nudge in nudges], **faint)
        shares[name] = [nudge.flipped_share for nudge in nudges]
        flips.plot(NUDGES, shares[name], **look)
    nudge_axis(moves)
    nudge_axis(flips)

    moves.set(title="Nudge: how far outputs move", ylabel="change of output")
    # A step between -1 and +1 moves by 2.
    jump = float(np.ptp(found.models["step"].outputs(np.array([-1e100, 1e100]))))
    moves.set(ylim=(-0.04 * jump, 1.3 * jump), yticks=(0, jump / 2, jump))
    moves.plot([], [], color=GREY, lw=2, label="largest change")
    moves.plot([], [], color=GREY, lw=0.7, marker=".", label="mean change")
    moves.legend(loc="upper left")

    flips.set(title="Nudge: decisions that flip", ylabel="share of decisions")
    plain_ticks(flips.yaxis, "{:g}%", 100)
    few_ticks(flips.yaxis)
    note = "Step and sigmoid flip\nthe same decisions"
    if shares["step"] != shares["sigmoid"]:
        note += ",\nbut for rows exactly at the threshold"
    flips.text(0.03, 0.97, note, transform=flips.transAxes, va="top", size=8)


def _loss_along_weight(
    axes: Any, found: ActivationComparison, looks: Looks, features: Sequence[str]
) -> None:
    along = found.loss_slice
    # Each on its own scale, in one frame: the point is the shapes.
    for name, what, losses, joined in (
        ("step", "share wrong", along.step_errors, "steps-mid"),
        ("sigmoid", "cross-entropy", along.sigmoid_loss, "default"),
    ):
        low, high = losses.min(), losses.max()
        scaled = (losses - low) / (high - low or 1)
        look = looks[name] | {"lw": 1.4, "drawstyle": joined}
        ends = [percent(end) if name == "step" else f"{end:.3g}" for end in (low, high)]
        axes.plot(along.values, scaled, label=f"{name}: {what}, {ends[0]} to {ends[1]}", **look)
    axes.plot([along.weight] * 2, (0, 1), color=GREY, lw=0.8, ls=":")
    axes.set_ylim(-0.05, 1.35)
    axes.set_yticks((0, 1), ("least", "most"))
    few_ticks(axes.xaxis)
    weight = f"weight of {shorten_among(along.feature, features, 26)} (dotted: the run's)"
    label(axes, "Loss along one weight", weight)
    axes.legend(loc="upper left")


def _steepness(axes: Any) -> None:
    z = np.linspace(-4, 4, 321)
    for steepness, alpha in ((1.0, 1.0), (3.0, 0.65), (10.0, 0.4)):
        look = {"color": RED, "alpha": alpha, "lw": 0.6 + 1.6 * alpha, "ls": "--"}
        axes.plot(z, steep_sigmoid(z, steepness), label=f"steepness {steepness:g}", **look)
    axes.plot(z, z >= 0, color="black", lw=1, label="step")
    axes.set(xticks=(-4, -2, 0, 2, 4), yticks=(0, 0.5, 1))
    label(axes, "A steeper sigmoid becomes the step", "z", "output")
    axes.legend(loc="upper left")


def _corrections(axes: Any, study: Study) -> None:
    """Two marks for each correction. Stacked on this axis, a small part would look like most."""
    if not study.corrections:
        axes.set_axis_off()
        note = "This neuron made no corrections"
        if study.result.spec.learner.training.solver != "gradient":
            note += ":\nits solver takes all the rows at once"
        axes.text(0.5, 0.5, note, ha="center", color=GREY)
        return
    axes.set_title(f"One correction of this {study.result.spec.learner.activation.name} neuron")
    axes.set(xlabel="corrections, in training order", ylabel="other decisions flipped")
    shares = np.array([c.flipped_share for c in study.corrections])
    harm = shares * [len(c.was_right) / max(len(c.flipped), 1) for c in study.corrections]
    order = np.arange(len(shares)) + 1
    marks = {"ls": "", "clip_on": False}
    axes.plot(order, shares, "o", color=BLUE, ms=5, mfc="none", label="all flips", **marks)
    axes.plot(order, harm, "x", color=RED, ms=3.5, label="flips from right to wrong", **marks)
    median = study.metrics["correction_flips"]
    axes.axhline(median, color="black", ls=":", lw=1, label=f"median {percent(median, 2)}")
    axes.set_yscale("symlog", linthresh=1e-4, linscale=0.4)
    axes.set_yticks((0, 1e-3, 1e-2, 0.1, 1), ("0", "0.1%", "1%", "10%", "100%"))
    axes.minorticks_off()
    axes.set_ylim(0, 20)
    few_ticks(axes.xaxis, whole=True)
    axes.legend(loc="upper left", ncols=2, borderaxespad=0, labelspacing=0.2, columnspacing=0.8)
