"""The names under which results are stored and spoken of."""

import functools
import re
from collections.abc import Sequence

from runner.examples import PARTS

OUTCOMES = (
    *("converged", "epoch_limit", "cycle", "completed", "diverged"),
    *("update_limit", "stalled", "evaluated", "mixed"),
)
PART_METRICS = ("accuracy", "loss", "precision", "recall", "f1", "roc_auc", "majority_baseline")
TRIAL_METRICS = (
    *("updates", "epochs", "converged"),
    *(f"{part}_{metric}" for part in PARTS for metric in (*PART_METRICS, "error")),
    *("train_loss_with_penalty", "best_epoch", "last_mistake_row"),
)
HELD_OUT = "held_out"  # training rows that were set aside to score a setting
HELD_OUT_METRICS = tuple(f"{HELD_OUT}_{metric}" for metric in PART_METRICS)
MEASURES = frozenset((*TRIAL_METRICS, *HELD_OUT_METRICS, "correction_flips")) - {"last_mistake_row"}
STATISTICS = ("std", "median", "ci_low", "ci_high")
METRICS = (
    *TRIAL_METRICS,
    *(f"{metric}_{statistic}" for metric in TRIAL_METRICS for statistic in STATISTICS),
    *HELD_OUT_METRICS,
    "correction_flips",
)


_CLASS_RECALL = re.compile(rf"({'|'.join(PARTS)})_class_.+_recall(_({'|'.join(STATISTICS)}))?")


def is_metric(name: object) -> bool:
    return name in METRICS or bool(_CLASS_RECALL.fullmatch(str(name)))


@functools.lru_cache(maxsize=16)
def recall_names(classes: tuple[str, ...]) -> list[str]:
    """Name each class's recall, as in `class_dog_recall`, in letters that MLflow takes."""
    words = [re.sub(r"[^\w.-]", "_", label.lower())[:40] for label in classes]
    if len(set(words)) < len(words):
        words = [f"{place}_{word}" for place, word in enumerate(words)]
    return [f"class_{word}_recall" for word in words]


def output_names(classes: Sequence[str]) -> list[str]:
    """The column for each neuron's output, where there are several classes."""
    return [f"output_{label}" for label in classes] if len(classes) > 2 else []


def counted(number: int, noun: str) -> str:
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"


def out_of(number: int, total: int, noun: str) -> str:
    """`3 of 4 runs`, or `1 of 1 run`."""
    return f"{number:,} of {counted(total, noun)}"


def joined(parts: Sequence[str], last_word: str = "and") -> str:
    *others, last = parts
    return f"{', '.join(others)} {last_word} {last}" if others else last


def listed(items: Sequence[object]) -> str:
    """The first eight items, and dots if there are more."""
    text = ", ".join(map(str, items[:8]))
    return f"{text}, ..." if len(items) > 8 else text
