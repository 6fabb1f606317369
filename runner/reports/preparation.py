"""What was done to the rows before a neuron saw them, and how to turn that off."""

from collections.abc import Collection, Sequence

from runner.analysis.shares import percent
from runner.config.spec import RunSpec
from runner.names import joined

_SCALINGS = {
    "standard": "scaled {inputs} by its training mean and standard deviation",
    "minmax": "scaled {inputs} by its training minimum and maximum",
}
_ORDERS = {
    "shuffle": "shuffled the training rows for each epoch",
    "shuffle_once": "shuffled the training rows once",
    "random_mistake": "shuffled the training rows to find each mistake",
}
# The words for a step that the runs of a sweep take in different ways.
_IN_GENERAL = {
    "dataset.test_fraction": "set test rows aside at random",
    "dataset.validation_fraction": "set validation rows aside at random",
    "dataset.remove_fraction": "removed a share of the training rows",
    "dataset.scale": "scaled the inputs",
    "training.order": "shuffled the training rows",
}
# What training=by_hand turns off, and the value that it gives the setting.
_BY_HAND = {
    "dataset.test_fraction": ("the test split", "0"),
    "dataset.scale": ("the scaling", "none"),
    "training.order": ("the shuffling", "stored"),
}


def preparation_lines(specs: Sequence[RunSpec], chosen: Collection[str]) -> list[str]:
    """One line for a run or a whole sweep, or none if the rows were taken as they came.

    `chosen` has the settings that someone set. They win over a preset, so the advice names them.
    """
    of_each_run = [_steps(spec) for spec in specs]
    done = {}
    for key, in_general in _IN_GENERAL.items():
        ways = [steps[key] for steps in of_each_run if key in steps]
        if ways:
            done[key] = ways[0] if len(set(ways)) == 1 else in_general
            if len(ways) < len(specs):
                done[key] += " (in some runs)"
    if not done:
        return []
    line = f"{joined(list(done.values())).capitalize()}."
    if undone := [key for key in _BY_HAND if key in done]:
        words = ["training=by_hand", *(f"{k}={_BY_HAND[k][1]}" for k in undone if k in chosen)]
        what = joined([_BY_HAND[key][0] for key in undone])
        line += f" Adding {' '.join(words)} turns off {what}."
    return [line]


def _steps(spec: RunSpec) -> dict[str, str]:
    """The steps of one run in words, by the setting that asks for each."""
    dataset, training = spec.dataset, spec.learner.training
    steps = {}
    if dataset.test_share:
        share = percent(dataset.test_share, 0)
        steps["dataset.test_fraction"] = f"set a random {share} or so of each class aside to test"
    if dataset.validation_fraction:
        steps["dataset.validation_fraction"] = _IN_GENERAL["dataset.validation_fraction"]
    if dataset.removes_rows:
        steps["dataset.remove_fraction"] = _IN_GENERAL["dataset.remove_fraction"]
    inputs = "each input"
    if getattr(dataset, "text", None) is not None:
        inputs += " that is not a word"
    if not isinstance(dataset.scale, str):
        steps["dataset.scale"] = f"divided {inputs} by {dataset.scale:.15g}"
    elif dataset.scale != "none":
        steps["dataset.scale"] = _SCALINGS[dataset.scale].format(inputs=inputs)
    if training.order != "stored" and training.epochs:
        steps["training.order"] = _ORDERS[training.order]
    return steps
