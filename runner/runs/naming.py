"""Names and colours for MLflow's lists. The UI cuts names short, so what differs comes first."""

import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

from runner.config.folders import GROUPS
from runner.config.params import Settings, is_number, settings_in, short_key, shown_value
from runner.config.plan import Plan
from runner.config.spaces import dimensions
from runner.config.spec import RunSpec
from runner.names import counted

_MOST_VALUES = 6
_LONGEST_VALUE = 40
_LONGEST_TITLE = 200
_COLOURS = (  # Okabe and Ito's, which most people can tell apart, and three more
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#222222"),
    *("#8c564b", "#7f3fbf", "#999999"),
)


def run_name(settings: Settings, keys: Iterable[str]) -> str:
    """The values, and then whose they are: `sigmoid, 0.1, seed 2 (learning_rate)`."""
    keys = [key for key in keys if key in settings]
    kinds = [shown_value(settings, key) for key in keys if key in GROUPS]
    others = [key for key in keys if key not in (*GROUPS, "seed")]
    others = [key for key in others if _value(settings, key) not in kinds]  # a file, said once
    words = [*dict.fromkeys(kinds), *(_value(settings, key) for key in others)]
    if "seed" in keys:
        words.append(f"seed {settings['seed']}")
    name = ", ".join(words)
    return f"{name} ({', '.join(short_key(key, others) for key in others)})" if others else name


def sweep_name(plan: Plan, differing: Sequence[str], retrained: int) -> str:
    """What is swept, over which values, on which data: `2 runs: learning_rate 0.1, 1.0 on spam`."""
    jobs = {(j.spec.dataset, j.spec.learner, j.spec.repeats, j.spec.folds): j for j in plan.jobs}
    settings = [settings_in(job.spec) for job in jobs.values()]  # one for all the seeds
    seeds = [{"seed": seed} for seed in dict.fromkeys(job.spec.seed for job in plan.jobs)]
    searched = {axis.key: axis for space in plan.spaces for axis in dimensions(space) if axis.scale}
    data = _values(settings, "dataset")

    def phrases(keys: Iterable[str]) -> list[str]:
        found, keys = [], [key for key in keys if key != "dataset"]
        for key in keys:
            values = _values(seeds if key == "seed" else settings, key)
            if key in searched:
                values = " to ".join(map(str, searched[key].values))
            if values not in ("", data):
                found.append(values if key in GROUPS else f"{short_key(key, keys)} {values}")
        return list(dict.fromkeys(found))

    varied = sorted(dict.fromkeys((*differing, *searched)), key=lambda key: key == "seed")
    named = [key for key in varied if key in ("variant", "seed") or "variant" not in varied]
    name = f"{' by '.join(phrases(named))} on {data}" if phrases(named) else data
    rest = []
    if plan.is_altered or not plan.experiment:  # else the experiment's name says it all
        chosen = dict.fromkeys(key for job in plan.jobs for key in job.chosen)
        rest = phrases(key for key in chosen if key not in varied)
    if plan.options.rank_by != "accuracy":
        rest.append(f"ranked by {plan.options.rank_by}")
    if rest:
        name += f" ({', '.join(rest)})"
    # Its size comes early, since a widened sweep otherwise differs only where the UI cuts.
    size = counted(len(plan.jobs) + retrained, "run")
    if plan.spaces:
        size = counted(plan.options.search.trials, "trial")
    start = f"{plan.experiment}, {size}" if plan.experiment else size
    return textwrap.shorten(f"{start}: {name}", _LONGEST_TITLE, placeholder=" ...")


def colours(plan: Plan) -> dict[RunSpec, str]:
    """A colour for all the seeds of each setting, by its spec at seed 0.

    With one setting, one seed or too many settings there are none, and the UI gives its own.
    """
    settings: dict[RunSpec, None] = {}
    for job in plan.jobs:
        settings[replace(job.spec, seed=0)] = None
        if len(settings) > len(_COLOURS):
            return {}
    if plan.spaces or len(settings) in (1, len(plan.jobs)):
        return {}
    return dict(zip(settings, _COLOURS, strict=False))


def _value(settings: Settings, key: str) -> str:
    text = shown_value(settings, key)
    if key.endswith((".path", ".file")):
        return text[-_LONGEST_VALUE:]  # paths differ at their ends
    return text if len(text) <= _LONGEST_VALUE else f"{text[: _LONGEST_VALUE - 3]}..."


def _values(settings: Sequence[Settings], key: str) -> str:
    """All that a setting takes, or of many its ends and their number."""
    by_text = {_value(one, key): one[key] for one in settings if key in one}
    texts, values = list(by_text), list(by_text.values())
    if len(values) > 2 and _counts_up(values):
        return f"{texts[0]} to {texts[-1]}"
    if len(texts) > _MOST_VALUES:
        return f"{texts[0]}, {texts[1]}, ..., {texts[-1]} ({len(texts):,} values)"
    return ", ".join(texts)


def _counts_up(values: list[Any]) -> bool:
    are_whole = all(is_number(value) and isinstance(value, int) for value in values)
    return are_whole and all(after == before + 1 for before, after in pairwise(values))
