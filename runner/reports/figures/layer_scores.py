"""How well a layer does on each of its classes."""

import numpy as np
from matplotlib.figure import Figure

from runner.analysis.metrics import confusion, roc_auc, roc_curve
from runner.analysis.result import Result
from runner.analysis.shares import percent
from runner.neurons.fast.parts import class_scores
from runner.reports.figures.canvas import label, panels
from runner.reports.figures.style import DASHES, GREY, class_colour
from runner.reports.figures.words import class_names, shorten_all, width_of

_MOST_NUMBERED = 26  # with more classes, a cell is too small for its count
_MOST_CURVES = 10


def confusion_matrix(result: Result) -> Figure:
    """Each cell is shaded by its share of the true class, so that small classes show too."""
    part, rows = list(result.data.examples.parts.items())[-1]
    names = shorten_all(result.data.table.classes, 20)
    predicted = result.model.classes(result.fit.z[rows])
    counts = confusion(predicted, result.data.examples.y[rows], len(names))
    totals = counts.sum(axis=1)
    shares = counts / np.maximum(totals, 1)[:, np.newaxis]

    is_numbered = len(names) <= _MOST_NUMBERED
    side, size = min(max(0.45 * len(names), 2.6), 10), 8 if is_numbered else 6
    longest = max(map(width_of, names))
    room = 0.55 + 0.07 * longest
    figure, (axes,) = panels(size=(side, side), margins=(room, 0.9, room, 0.4))
    # The root makes a few mistakes visible beside a full diagonal.
    axes.imshow(np.sqrt(shares), cmap="Blues", vmin=0, vmax=1)
    for true, guess in np.argwhere(counts) if is_numbered else ():
        colour = "white" if shares[true, guess] > 0.35 else "black"
        text = f"{counts[true, guess]:,}"
        axes.text(guess, true, text, ha="center", va="center", color=colour, size=size)
    slant = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"} if longest > 3 else {}
    axes.set_xticks(
        range(len(names)), names, size=size, **slant if is_numbered else {"rotation": 90}
    )
    axes.set_yticks(range(len(names)), names, size=size)

    recalls = [percent(shares[k, k]) if totals[k] else "no rows" for k in range(len(names))]
    right = axes.secondary_yaxis("right")
    right.set_ticks(range(len(names)), recalls, size=size)
    right.set_ylabel("recall")
    label(axes, f"Confusion matrix, {part} rows", "predicted class", "true class")
    return figure


def roc(result: Result) -> Figure:
    """A curve for each class against the rest, with the rows ranked as for the metric roc_auc."""
    part, rows = list(result.data.examples.parts.items())[-1]
    scores, y = class_scores(result.spec.learner, result.fit.z[rows]), result.data.examples.y[rows]
    names = class_names(result.data.table.classes, 18)
    targets = {k: (y == k).view(np.uint8) for k in np.unique(y).tolist()}
    areas = {k: roc_auc(scores[:, k], own) for k, own in targets.items() if not own.all()}
    shown = sorted(sorted(areas, key=areas.__getitem__)[:_MOST_CURVES])

    figure, (axes,) = panels(size=(2.6, 2.6), legend_room=2.7)
    axes.plot((0, 1), (0, 1), ":", color=GREY, lw=1, label="guessing")
    for place, k in enumerate(shown):
        look = {"color": class_colour(place), "ls": DASHES[place % 3]}
        axes.plot(
            *roc_curve(scores[:, k], targets[k]), label=f"{names[k]} (AUC {areas[k]:.3f})", **look
        )
    if not shown:
        axes.text(0.03, 0.9, "No curve: all rows are of one class", size=8)
    title = f"ROC of each class against the rest, {part} rows"
    label(axes, title, "false positive rate", "true positive rate")
    which = f"The {len(shown)} lowest of {len(areas)}" if len(shown) < len(areas) else None
    axes.legend(loc="upper left", bbox_to_anchor=(1.02, 1), title=which)
    return figure
