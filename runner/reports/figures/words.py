"""The words in a figure: plain names for metrics and settings, cut to fit but never alike."""

import itertools
import os
import unicodedata
from collections.abc import Sequence

from runner.analysis.groups import Group
from runner.analysis.summary import Summary
from runner.config.folders import GROUPS
from runner.config.params import VARIANT_KEYS, is_number, short_key, shown_value
from runner.reports.figures.fonts import spelled

_PHRASES = {
    "correction_flips": "flips by one correction",
    "converged": "share that converged",
    "held_out": "held-out",
    "train_": "training ",
    "roc_auc": "area under the ROC curve",
    "f1": "F1",
    "_std": ", standard deviation",
    "_": " ",
}


def metric_words(metric: str) -> str:
    """`training accuracy` for `train_accuracy`."""
    for name, phrase in _PHRASES.items():
        metric = metric.replace(name, phrase)
    return metric


def loss_words(title: str, is_summed: bool) -> str:
    """Where each class learns against the rest, the loss is a sum over the neurons."""
    return f"{title}, summed" if is_summed else title


def key_words(key: str) -> str:
    """`learning rate` for `training.learning_rate`."""
    return short_key(key).replace("_", " ")


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def name_of(summary: Summary, group: Group, keys: Sequence[str]) -> str:
    """Name a setting by these keys. Beside another kind of neuron, a default choice is left out."""
    settings, has_kinds = group.settings, "neuron" in keys or "activation" in keys
    if "variant" in keys and "variant" in settings:
        keys = _beyond_the_variant(summary, group, keys)
    chosen = []
    for key in (key for key in keys if key in settings):
        is_chosen = key in (*GROUPS, *VARIANT_KEYS, *group.first.chosen)
        if not has_kinds or is_chosen or is_number(settings[key]):
            chosen.append(key)
    words = []
    for key in chosen or keys:
        value = shown_value(settings, key)
        is_name = key in (*GROUPS, *VARIANT_KEYS) or (
            key == "dataset.function" and not value.isdigit()
        )
        words.append(value if is_name else f"{short_key(key, keys)}={value}")
    if summary.has_versions:
        words.append(f"version {group.first.version}")
    return ", ".join(dict.fromkeys(words))


def _beyond_the_variant(summary: Summary, group: Group, keys: Sequence[str]) -> list[str]:
    """A variant's name stands for the settings that all its runs share."""
    name = [group.settings.get(key) for key in VARIANT_KEYS]
    alike = [g for g in summary.groups if [g.settings.get(key) for key in VARIANT_KEYS] == name]
    differing = [key for key in keys if len({one.settings.get(key) for one in alike}) > 1]
    return [key for key in keys if key in VARIANT_KEYS or key in differing]


def width_of(text: str) -> int:
    """The room that a text takes, in Latin letters."""
    letters = [letter for letter in spelled(text) if not unicodedata.combining(letter)]
    return sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in letters)


def _start(text: str, most: int) -> str:
    """As much of a text as fits, and at least one letter."""
    widths = itertools.accumulate(map(width_of, text[:most]))
    return text[: max(sum(width <= most for width in widths), 1)]


def shorten(text: str, most: int) -> str:
    """Cut a text that stands alone. For names that may be taken for each other, `shorten_all`."""
    text = " ".join(text.split())
    return text if _start(text, most) == text else _start(text, most - 1) + "…"


def shorten_all(names: Sequence[str], most: int) -> list[str]:
    """Cut each name, so that no two are the same."""
    shown = [shorten_among(name, names, most) for name in names]
    if len(set(shown)) == len(shown):
        return shown
    # Some differ in too many places, or only in their blanks. All get numbers, so none can clash.
    return [f"{number}: {shorten(name, most - 3)}" for number, name in enumerate(shown, 1)]


def shorten_among(name: str, names: Sequence[str], most: int) -> str:
    """Cut a name, and keep the part where it differs from those of `names` that start alike."""
    cut = shorten(name, most)
    if cut == name:
        return name
    alike = [other for other in names if other.startswith(cut[:-1])]
    shared = [_shared_start(name, other) for other in alike if other != name]
    return _around(name, max(shared), most) if shared else cut


def _shared_start(name: str, other: str) -> int:
    return len(os.path.commonprefix((name, other)))  # noqa: RUF071  (letters, not folders)


def _around(name: str, place: int, most: int) -> str:
    """A name's start, and its text at `place`: from the start of that word, if there is room."""
    head = _start(name, most // 3) if width_of(name[:1]) <= most // 3 else ""
    room = most - width_of(head) - 1
    start = min(place, len(name) - 1)
    while start > 0 and name[start - 1].isalnum() and width_of(name[start - 1 : place + 2]) < room:
        start -= 1
    return f"{head}…{shorten(name[start:], room)}"


def class_names(classes: Sequence[str], most: int) -> list[str]:
    """`class 0` for a class that starts with a number or a sign, and `dog` for a dog."""
    names = shorten_all(classes, most)
    return [name if name[:1].isalpha() else f"class {name}" for name in names]


def wrapped(text: str, most: int) -> list[str]:
    """The lines of a text, none wider than `most`."""
    lines, rest = [], " ".join(text.split())
    while rest:
        line = _start(rest, most)
        if line != rest and " " in line:
            line = line.rpartition(" ")[0]
        lines.append(line)
        rest = rest[len(line) :].lstrip()
    return lines
