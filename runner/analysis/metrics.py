"""How good one set of weights is on one set of rows. Class 1 is the positive class."""

import numpy as np

from runner.examples import Floats, Labels


def confusion(predicted: Labels, y: Labels) -> tuple[int, int, int, int]:
    """True negatives, false positives, false negatives, true positives."""
    tn, fp, fn, tp = np.bincount(2 * y + predicted, minlength=4).tolist()
    return tn, fp, fn, tp


def classification_metrics(z: Floats, predicted: Labels, y: Labels) -> dict[str, float]:
    """A ratio with nothing below it is 0. ROC AUC needs both classes, or it is left out."""
    tn, fp, fn, tp = confusion(predicted, y)
    metrics = {
        "precision": tp / max(tp + fp, 1),
        "recall": tp / max(tp + fn, 1),
        "f1": 2 * tp / max(2 * tp + fp + fn, 1),
        "majority_baseline": max(tn + fp, fn + tp) / len(y),
    }
    if tn + fp and fn + tp:
        metrics["roc_auc"] = roc_auc(z, y)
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
