"""How good one set of weights is on one set of rows. Of two classes, class 1 is positive."""

from statistics import fmean

import numpy as np

from runner.examples import Floats, Indices, Labels
from runner.names import recall_names


def confusion(predicted: Labels, y: Labels, classes: int = 2) -> Indices:
    """How many rows of each true class (down) were put in each class (across)."""
    pairs = y.astype(np.intp) * classes + predicted
    return np.bincount(pairs, minlength=classes * classes).reshape(classes, classes)


def classification_metrics(
    scores: Floats, predicted: Labels, y: Labels, classes: tuple[str, ...] = ("0", "1")
) -> dict[str, float]:
    """A ratio with nothing below it is 0. ROC AUC needs rows on both sides, or it is left out.

    With several classes, each is the plain mean over the classes that occur or are predicted.
    """
    counts = confusion(predicted, y, len(classes)).tolist()
    actual, guessed = list(map(sum, counts)), list(map(sum, zip(*counts, strict=True)))
    right = [row[own] for own, row in enumerate(counts)]
    scored = (
        [1] if len(classes) == 2 else [k for k in range(len(classes)) if actual[k] + guessed[k]]
    )
    metrics = {
        "precision": fmean(right[k] / max(guessed[k], 1) for k in scored),
        "recall": fmean(right[k] / max(actual[k], 1) for k in scored),
        "f1": fmean(2 * right[k] / max(actual[k] + guessed[k], 1) for k in scored),
        "majority_baseline": max(actual) / len(y),
        "error": (len(y) - sum(right)) / len(y),
    }
    if rivalled := [k for k in scored if 0 < actual[k] < len(y)]:
        columns = scores.T if scores.ndim == 2 else {1: scores}
        metrics["roc_auc"] = fmean(roc_auc(columns[k], (y == k).view(np.uint8)) for k in rivalled)
    for name, hits, rows in zip(recall_names(classes), right, actual, strict=True):
        if rows:
            metrics[name] = hits / rows
    return metrics


def roc_auc(z: Floats, y: Labels) -> float:
    """The chance that a positive row has a higher z than a negative one; a tie counts half."""
    is_positive = y.view(bool)
    negatives, positives = z[~is_positive], z[is_positive]
    negatives.sort()
    positives.sort()
    below = negatives.searchsorted(positives, "left") + negatives.searchsorted(positives, "right")
    return int(below.sum()) / (2 * len(negatives) * len(positives))


def roc_curve(z: Floats, y: Labels) -> tuple[Floats, Floats]:
    """The false and true positive rates as the threshold falls."""
    order = np.argsort(-z, kind="stable")
    last_of_ties = np.append(np.diff(z[order]) != 0, True)
    false, true = (np.append(0, np.cumsum(y[order] == label)[last_of_ties]) for label in (0, 1))
    return false / false[-1], true / true[-1]
