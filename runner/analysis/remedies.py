"""The changes that might help a run, the likeliest first. `refits.py` finds out which do."""

import decimal
import math

import numpy as np

from runner.analysis.activations import training_sample
from runner.analysis.refits import Change
from runner.analysis.result import Result
from runner.config.spec import EPOCHS, RATE
from runner.examples import is_sparse, largest_size, squared_lengths
from runner.neurons.fast.units import class_factors
from runner.neurons.specs import Learner

_LIMITS = {
    "update_limit": "training.max_updates",
    "stalled": "training.patience",
    "converged": "training.tolerance",
}
_WHOLE_LAYERS = {"perceptron": "multiclass_perceptron", "sigmoid": "softmax", "gradient": "softmax"}


def _descends(learner: Learner) -> bool:
    """Whether the rate decides how well it learns. A solver finds its own step."""
    return learner.follows_gradient and learner.training.solver == "gradient"


def safe_rate(result: Result) -> float | None:
    """A rate up to which no update overshoots its row's target, if the output is unbounded."""
    learner, examples = result.spec.learner, result.data.examples
    activation, training = learner.activation, learner.training
    if not _descends(learner) or activation.definition.is_bounded or activation.file:
        return None
    neurons = [(learner, examples)]
    if result.fit.neurons:
        owns = range(examples.class_count)
        neurons = [(learner.of_class(own), examples.against_rest(own)) for own in owns]
    lengths, stiffest = squared_lengths(examples.training_inputs()) + 1, 0.0
    for neuron, rows in neurons:
        factors = np.array(class_factors(neuron.training.class_weight, rows), np.float64)
        stiffest = max(stiffest, (factors[rows.y[: rows.ends[0]]] * lengths).max() + training.l2)
    return float(decimal.Context(2, decimal.ROUND_DOWN).create_decimal(1 / stiffest)) or None


def for_divergence(result: Result) -> list[Change]:
    training = result.spec.learner.training
    rate = safe_rate(result) or training.learning_rate / 10
    if training.l2:
        rate = min(rate, 0.1 / training.l2)
    lower = _rates(rate, (1, 0.1, 0.01, 0.0001)) if training.solver == "gradient" else []
    return _present([*_scaled(result), *lower, _smaller_start(result)])


def for_overflow_at_start(result: Result) -> list[Change]:
    start = _smaller_start(result)
    return _present([start, *(start | change for change in for_divergence(result))])


def for_wrong_rows(result: Result, is_stuck: bool) -> list[Change]:
    """`is_stuck` says that the output has no slope left, as when it is saturated."""
    learner, outcome = result.spec.learner, result.fit.outcome
    training = learner.training
    if learner.neuron.name == "hebb":  # further passes only add the same rows again
        return _present([_correcting_rule(learner), *_scaled(result), _smaller_start(result)])
    brakes = _brakes(result)
    freed = {key: value for brake in brakes for key, value in brake.items()}
    start, rates = _smaller_start(result), _other_rates(result, is_stuck)
    changes = [start, *rates, *brakes] if is_stuck else [*brakes, *rates]
    if training.loss == "squared" and learner.activation.name == "sigmoid":
        changes.insert(0 if is_stuck else len(changes), {"training.loss": "cross_entropy"})
    changes += [freed, *(start | rate for rate in rates[:1])]
    is_solved = training.solver != "gradient" and outcome == "converged"
    if outcome != "cycle" and not is_solved:
        longer = freed | {"training.epochs": 10 * training.epochs}
        changes += [longer, *(longer | rate for rate in rates[:1])]
    if outcome != "cycle" and learner.is_perceptron:  # it is sure to find a line that exists
        changes.append(freed | {"training.epochs": 100 * training.epochs})
    # On raw inputs a gradient's trouble is most often their size.
    scaled = _scaled(result)
    if learner.follows_gradient and not brakes:
        return _present([*scaled, *changes, start])
    return _present([*changes, *scaled, start])


def more_products(result: Result) -> list[Change]:
    """Only for a few inputs, whose products a reader can take in."""
    spec, width = result.spec, len(result.data.table.features)
    is_small = result.data.examples.ends[0] <= 1000 and width <= 4
    # Typed weights would be too few, and to fit flipped labels is no cure.
    if not is_small or isinstance(spec.learner.neuron.weights, tuple) or spec.dataset.noise:
        return []
    return [{"dataset.degree": d} for d in range(spec.dataset.degree + 1, max(width, 2) + 1)]


def steadier_weights(result: Result) -> list[Change]:
    """For a perceptron, whose weights swing where no line separates the rows."""
    learner = result.spec.learner
    if not learner.is_perceptron or learner.training.keep != "last":
        return []
    changes = [{"training.keep": "average"}]
    if result.data.examples.ends[0] <= 200:  # a pocket's cost grows with the square of the rows
        changes.append({"training.keep": "pocket"})
    return changes


def whole_layer(result: Result) -> list[Change]:
    """The layer that needs no line between a class and the rest, if it has the same activation."""
    neuron = result.spec.learner.neuron
    # A label is that of the user's own file, whose settings would go with it.
    if neuron.name not in _WHOLE_LAYERS or neuron.label:
        return []
    return [{"neuron": _WHOLE_LAYERS[neuron.name]}]


def _correcting_rule(learner: Learner) -> Change:
    """The perceptron for Hebb's rule. From zero, their usual targets give the same decisions."""
    neuron = learner.neuron
    if neuron.label or neuron.weights != "zeros" or neuron.bias or learner.threshold:
        return {}
    return {"neuron": "perceptron", EPOCHS: 100}


def _brakes(result: Result) -> list[Change]:
    """Release each setting that may have held the weights back."""
    neuron, training = result.spec.learner.neuron, result.spec.learner.training
    changes: list[Change] = []
    if not neuron.learn_bias:
        changes.append({"neuron.learn_bias": True})
    limit = _LIMITS.get(result.fit.outcome)
    if limit and getattr(training, limit.removeprefix("training.")) is not None:
        changes.append({limit: None})
    if training.keeps_average or training.keeps_best:
        changes.append({"training.keep": "last"})
    changes += [{f"training.{key}": 0} for key in ("l2", "decay") if getattr(training, key)]
    return changes


def _smaller_start(result: Result) -> Change:
    neuron = result.spec.learner.neuron
    change: Change = {}
    if isinstance(neuron.weights, tuple):
        change["neuron.weights"] = "zeros"
    elif neuron.weights in ("uniform", "normal") and neuron.spread > 0.01:
        change["neuron.spread"] = 0.01
    if neuron.bias:
        change["neuron.bias"] = 0
    return change


def _other_rates(result: Result, is_stuck: bool) -> list[Change]:
    learner, losses = result.spec.learner, result.fit.curves["train_loss"]
    if not _descends(learner):
        return []
    rate = learner.training.learning_rate
    lower, higher = _rates(rate, (0.1, 0.01)), _rates(rate, (10, 100))
    if safe := safe_rate(result):  # a higher one might diverge
        higher = [{RATE: min(change[RATE], safe)} for change in higher if safe > rate]
    nearby = lower + higher if is_stuck or losses[-1] > losses[0] else higher + lower
    # A rate that is out by orders of magnitude is not mended by a factor of ten.
    x = training_sample(result.data.examples, 1000)[0].training_inputs()
    suited = safe or float(0.3 / (squared_lengths(x).mean() + 1))
    return nearby if suited / 100 < rate < suited * 100 else _rates(suited, (1,)) + nearby


def _scaled(result: Result) -> list[Change]:
    examples, words = result.data.examples, result.data.table.word_count
    x, largest = examples.x, largest_size(examples.x) / examples.divisor
    if result.spec.dataset.scale != "none" or largest <= 2:
        return []
    scale: Change = {"dataset.scale": "standard"}
    inputs = x.shape[1]
    if is_sparse(x):
        inputs = x.nnz / x.shape[0]
        if not words:  # taking off the means would leave no zeros
            scale = {"dataset.scale": 10.0 ** min(math.ceil(math.log10(largest)), 308)}
    if not _descends(result.spec.learner):
        return [scale]
    # A scaled row's squared length is about its number of inputs, which sets the rate.
    return [scale | rate for rate in _rates(1 / (inputs + 1), (0.1, 0.01))]


def _rates(rate: float, factors: tuple[float, ...]) -> list[Change]:
    return [{RATE: float(f"{rate * factor:.2g}")} for factor in factors]


def _present(changes: list[Change]) -> list[Change]:
    """Without the empty changes and the repeated ones."""
    return [change for i, change in enumerate(changes) if change and change not in changes[:i]]
