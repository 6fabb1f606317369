"""The diagnosis of a layer: how it ended, which classes it confuses, and what would help."""

import math

import numpy as np

from runner.analysis import remedies
from runner.analysis.case import Case
from runner.analysis.metrics import confusion
from runner.analysis.separability import MOST_CELLS, Witness, find_witness
from runner.analysis.shares import percent
from runner.examples import Examples, Indices
from runner.names import counted, joined

_MOST_NAMED = 4
_ENDINGS = {
    "converged": "converged",
    "completed": "ran to the end",
    "cycle": "came full circle",
    "epoch_limit": "reached the limit of epochs",
    "update_limit": "reached the limit of updates",
    "stalled": "stopped improving",
}


def layer_sentences(case: Case) -> list[str]:
    """The first sentence stands alone, and any advice comes last."""
    if case.fit.outcome == "diverged":
        return _divergence(case)
    if case.fit.outcome == "evaluated":
        return [f"Nothing was trained: the starting layer gets {case.score(case.errors)}."]
    if case.errors == 0:
        return [_ending(case)]

    counts = confusion(case.result.model.classes(case.z), case.y, case.examples.class_count)
    mistakes = counts - np.diag(counts.diagonal())
    true, taken_for = divmod(int(mistakes.argmax()), len(mistakes))
    is_hopeless = _has_no_line_between(case.examples, true, taken_for)
    mix_up = (
        f"It most often takes {_classes(case, [true])} for {_classes(case, [taken_for])} "
        f"({counted(int(mistakes.max()), 'row')})"
    )
    if is_hopeless:
        mix_up += "; no line separates those two, so no layer gets every row right"

    guess_errors = case.n - int(counts.sum(axis=1).max())
    baseline = ""
    if 0 < guess_errors <= case.errors:
        share = percent(1 - guess_errors / case.n)
        baseline = f"The layer does no better than always guessing one class ({share})."

    changes = [*remedies.whole_layer(case.result), *remedies.steadier_weights(case.result)]
    if baseline or not is_hopeless:
        changes += remedies.for_wrong_rows(case.result, is_stuck=False)
    remedy = case.refits.best(changes, max(min(case.errors, guess_errors) - 1, 0))
    advice = case.advice(remedy) if remedy and remedy.errors is not None else ""
    lines = _lines_against_rest(
        case, mistakes, is_no_obstacle=case.learner.is_joint and not is_hopeless
    )
    return [_ending(case), f"{mix_up}.", lines, baseline, advice]


def _classes(case: Case, places: list[int], last_word: str = "and") -> str:
    """Name a few classes, and count any others. A bare number would read as a count."""
    labels = [case.result.data.table.classes[k] for k in places]
    names = [label if label[:1].isalpha() else f"class {label}" for label in labels]
    if len(names) > _MOST_NAMED + 1:
        names[_MOST_NAMED:] = [f"{len(names) - _MOST_NAMED} more classes"]
    return joined(names, last_word)


def _neurons(case: Case, outcome: str) -> str:
    """Name the neurons that ended in this way."""
    places = [k for k, one in enumerate(case.fit.neurons) if one.outcome == outcome]
    if len(places) == len(case.fit.neurons):
        return "every neuron"
    return f"the {'neurons' if len(places) > 1 else 'neuron'} for {_classes(case, places)}"


def _divergence(case: Case) -> list[str]:
    first, *others = case.divergence()
    if case.fit.neurons and math.isfinite(case.fit.curves["train_loss"][0]):
        first = f"Training diverged in {_neurons(case, 'diverged')}."
    return [first, *others]


def _ending(case: Case) -> str:
    """Neurons that learn apart may each end in their own way."""
    fit, score = case.fit, case.score(case.errors) + case.kept
    epochs = counted(fit.epochs, "epoch")
    if not fit.neurons and case.perceptron_converged:
        return (
            f"Training converged after {counted(fit.updates, 'update')} in {epochs}, with {score}."
        )
    outcomes = dict.fromkeys(one.outcome for one in fit.neurons)
    is_solved = case.training.solver != "gradient" and fit.outcome == "converged"
    if not fit.neurons or is_solved or list(outcomes) == ["completed"]:
        return case.ending()
    endings = [f"{_neurons(case, outcome)} {_ENDINGS[outcome]}" for outcome in outcomes]
    return f"After {epochs}, the layer gets {score}: {'; '.join(endings)}."


def _has_no_line_between(examples: Examples, one: int, other: int) -> bool:
    y = examples.y[: examples.ends[0]]
    rows = np.flatnonzero((y == one) | (y == other))
    size, is_other = len(rows), (y[rows] == other).view(np.uint8)
    pair = Examples(examples.x[rows], is_other, (size, size, size), examples.divisor)
    return isinstance(find_witness(pair), Witness)


def _lines_against_rest(case: Case, mistakes: Indices, is_no_obstacle: bool) -> str:
    """Name the classes that no line sets apart. Those in the most mistakes are checked first."""
    involved = mistakes.sum(axis=0) + mistakes.sum(axis=1)
    doubtful = [k for k in np.argsort(-involved, kind="stable").tolist() if not _is_apart(case, k)]
    affordable = MOST_CELLS // (case.n * case.examples.x.shape[1])
    found = {k: find_witness(case.examples.against_rest(k)) for k in doubtful[:affordable]}
    without = sorted(k for k, witness in found.items() if isinstance(witness, Witness))
    unchecked = sum(found.get(k) is None for k in doubtful)
    if not without:
        return "" if unchecked else "A line does separate each class from the rest."
    sentence = f"No line separates {_classes(case, without, 'or')} from the rest"
    if unchecked:
        sentence += f" ({unchecked} of the other classes would be too slow to check)"
    if is_no_obstacle:
        sentence += ", but a layer that learns as a whole needs no such line"
    return f"{sentence}."


def _is_apart(case: Case, own: int) -> bool:
    """Whether a class's neuron already gives its rows a larger z than any other row."""
    z, is_own = case.z[:, own], case.y == own
    return bool(z[is_own].min(initial=np.inf) > z[~is_own].max(initial=-np.inf))
