"""Why training ended as it did, in a sentence or two."""

import decimal
import math
from dataclasses import replace

import numpy as np

from runner.analysis.result import Result
from runner.analysis.separability import Witness, find_witness, novikoff_bound
from runner.datasets.logic import ByHand
from runner.datasets.preparation import prepare
from runner.errors import BadInput
from runner.examples import Floats
from runner.names import counted
from runner.neurons.fast.units import class_factors
from runner.neurons.fitting import fit

_TRUTH_TABLE_ROWS = 8  # a table this short is seldom a sample
_REMEDIES = {
    "update_limit": "raise training.max_updates",
    "stalled": "raise training.patience",
    "converged": "lower training.tolerance",
}


def diagnose(result: Result) -> str:
    case = _Case(result)
    if case.fit.outcome == "diverged":
        sentences = [case.divergence()]
    elif case.fit.outcome == "evaluated":
        sentences = [f"Nothing was trained: the starting weights get {case.score}."]
    elif case.errors == 0:
        sentences = [case.success(), case.bound()]
    else:
        witness = case.witness()
        # Where separability already names the cause, the baseline would only offer a wrong remedy.
        if witness is False:
            cut_short = case.fit.outcome in ("converged", "update_limit")
            is_explained = cut_short or case.learner.is_perceptron or not case.neuron.learn_bias
        else:
            is_explained = isinstance(witness, Witness) and case.is_by_hand
        trouble = case.idle_rule() or case.saturation() or ("" if is_explained else case.baseline())
        sentences = [case.ending(), case.separability(witness, advise=not trouble), trouble]
    if result.trials:
        sentences.insert(0, "(The refit.)" if result.spec.folds else "(The first trial.)")
    return " ".join(filter(None, (*sentences, case.split_of_few_rows())))


def _point(values: Floats) -> str:
    return f"({', '.join(f'{value + 0.0:.4g}' for value in np.round(values, 10))})"


class _Case:
    def __init__(self, result: Result) -> None:
        self.result = result
        self.fit = result.fit
        self.examples = result.data.examples
        self.learner = result.spec.learner
        self.training, self.neuron = self.learner.training, self.learner.neuron
        self.n = self.examples.ends[0]
        self.z, self.y = self.fit.z[: self.n], self.examples.y[: self.n]
        self.wrong = result.model.classes(self.z) != self.y
        self.errors = int(self.wrong.sum())
        self.score = f"{self.n - self.errors:,} of {counted(self.n, 'training row')} right"
        self.perceptron_converged = self.learner.is_perceptron and self.fit.outcome == "converged"
        self.is_by_hand = isinstance(result.spec.dataset, ByHand)
        unscaled = result.spec.dataset.scale == "none" and self.examples.x.dtype != np.uint8
        needs_scaling = unscaled and abs(self.examples.x).max() > 2
        self.or_scale = ", or use dataset.scale=standard" if needs_scaling else ""

    def divergence(self) -> str:
        rate, l2 = self.training.learning_rate, self.training.l2
        losses = self.fit.curves["train_loss"]
        if not math.isfinite(losses[0]):
            return "The starting weights overflow the loss. Use smaller weights or inputs."
        grew = f"the loss went from {losses[0]:.3g} to {losses[-1]:.3g}"
        what = grew if losses[-1] > losses[0] else f"the numbers overflowed in epoch {len(losses)}"
        if rate * l2 > 2:
            return f"Training diverged: {what}. Keep learning_rate times l2 below 1."
        advice = "Lower training.learning_rate"
        activation = self.learner.activation
        is_unbounded = not (activation.definition.is_bounded or activation.file)
        if self.learner.follows_gradient and is_unbounded:
            advice += f" (no row overshoots below {self._safe_rate():.2g})"
        elif self.learner.has_own_rule:
            advice = "Check the signs in your rule, or lower training.learning_rate"
        return f"Training diverged: {what}. {advice}{self.or_scale}."

    def _safe_rate(self) -> float:
        x = self.examples.training().real()
        factors = np.array(class_factors(self.training.class_weight, self.examples), np.float64)
        stiffest = (factors[self.y] * (np.einsum("ij,ij->i", x, x) + 1)).max() + self.training.l2
        return float(decimal.Context(2, decimal.ROUND_DOWN).create_decimal(1 / stiffest))

    def success(self) -> str:
        length = float(np.linalg.norm(self.fit.weights))
        nearest = float(abs(self.z - self.learner.cut).min())
        margin = f"the margin is {nearest / length:.3g}" if length else "the weights are all 0"
        if length and nearest == 0:
            margin += ", as a row lies exactly on the boundary"
        if self.fit.outcome == "converged":
            updates, epochs = counted(self.fit.updates, "update"), counted(self.fit.epochs, "epoch")
            return f"Converged after {updates} in {epochs}; {margin}."
        return f"{self.ending()[:-1]}; {margin}."

    def bound(self) -> str:
        training, neuron = self.training, self.neuron
        has_extras = training.margin or training.l2 or training.decay or training.class_weight
        if not self.perceptron_converged or training.batch_size != 1 or has_extras:
            return ""
        if neuron.weights != "zeros" or neuron.bias or self.learner.threshold:
            return ""
        found = novikoff_bound(self.examples, neuron.learn_bias, self.result.weights_and_bias)
        if found is None:
            return ""
        bound, is_tightest = found
        basis = "" if is_tightest else ", taken from this line's margin,"
        return f"Novikoff's bound{basis} allows up to {counted(int(bound + 1e-6), 'update')}."

    def ending(self) -> str:
        epochs = counted(self.fit.epochs, "epoch")
        if self.fit.cycle:
            earlier, later = self.fit.cycle
            start = f"after epoch {earlier}" if earlier else "at the start"
            return (
                f"Training cycles for ever: the weights after epoch {later} are those {start}, "
                f"with {self.score} at the end."
            )
        watched = "number of errors" if self.learner.is_step else "loss"
        how = {
            "epoch_limit": f"Training reached its limit of {epochs}",
            "completed": f"Training ran its {epochs}",
            "update_limit": f"Training reached its limit of {counted(self.fit.updates, 'update')}",
            "stalled": f"The {watched} had stopped falling after {epochs}",
            "converged": f"The weights settled after {epochs}",
        }[self.fit.outcome]
        kept = "" if self.training.keep == "last" else f" under keep={self.training.keep}"
        return f"{how}, with {self.score}{kept}."

    def witness(self) -> Witness | bool | None:
        was_separated = self.fit.curves["train_accuracy"].max() == 1
        return False if was_separated or self.perceptron_converged else find_witness(self.examples)

    def separability(self, witness: Witness | bool | None, advise: bool) -> str:
        if witness is None:
            return "Whether a line separates these rows was not checked: it would not be quick."
        if isinstance(witness, Witness):
            return f"No line separates these rows{self._proof(witness)}.{self._way_out()}"
        if not advise:
            return "A line does separate these rows."
        if not self.neuron.learn_bias:
            advice = "it may need the bias to move: try neuron.learn_bias=true"
        elif self.perceptron_converged:
            advice = "training found one: use training.keep=last"
        elif self.training.l2 or self.training.decay:
            advice = "training.l2 or training.decay may hold the weights back from it"
        elif self.learner.has_own_rule:
            advice = "neuron=perceptron would find one, given the epochs"
        elif self.training.loss == "squared":
            advice = "the least squared error need not lie there: try more epochs, or cross-entropy"
        else:
            remedy = _REMEDIES.get(self.fit.outcome, "raise training.epochs")
            advice = f"training stopped short of it: {remedy}"
        return f"A line does separate these rows, and {advice}."

    def _proof(self, witness: Witness) -> str:
        is_readable = self.n <= 32 and self.result.spec.dataset.scale == "none"
        if not is_readable or sum(map(len, witness.rows)) > 6 or len(witness.point) > 4:
            return ": the two classes overlap"
        sides = []
        for name, rows in zip(self.result.data.table.classes, witness.rows, strict=True):
            points = " and ".join(map(_point, self.examples.real(rows)))
            sides.append(f"{'between' if len(rows) > 1 else 'at'} {points} of class {name}")
        return f": {_point(witness.point)} lies both {sides[0]} and {sides[1]}"

    def _way_out(self) -> str:
        """Products are suggested only once they have been seen to work."""
        spec = self.result.spec
        width = len(self.result.data.table.features)
        can_retrain = self.n <= 1000 and width <= 4 and isinstance(self.neuron.weights, str)
        for degree in range(spec.dataset.degree + 1, max(width, 2) + 1) if can_retrain else ():
            try:
                data = prepare(replace(spec.dataset, degree=degree), spec.seed)
            except BadInput:
                break
            if fit(self.learner, data.examples, spec.seed).curves["train_accuracy"][-1] == 1:
                added = data.features[width:]
                named = ", ".join(added) if len(added) < 4 else f"{len(added)} products"
                return (
                    f" With dataset.degree={degree}, which adds {named}, it gets every row right."
                )
        if self.learner.is_perceptron and self.training.keep == "last" and not self.is_by_hand:
            return " The last weights will swing; training.keep=average or pocket is steadier."
        return ""

    def idle_rule(self) -> str:
        is_idle = self.fit.curves["epoch_updates"][-1] == 0 and self.training.keep == "last"
        if not self.learner.has_own_rule or not is_idle:
            return ""
        if self.learner.is_step and not self.z[self.wrong].any():
            has, other = ("1", "zero") if self.learner.fires_at_tie else ("0", "one")
            return (
                f"Your rule makes no update on the wrong rows, which lie exactly at the threshold, "
                f"where this run outputs {has}. If yours does not, add activation.tie={other}."
            )
        return f"Your rule makes no update on the wrong rows: check {self._own_rule}."

    @property
    def _own_rule(self) -> str:
        low = self.learner.targets[0]
        return f"its signs and its bias, and that it takes targets of {low:g} and 1"

    def split_of_few_rows(self) -> str:
        dataset, rows = self.result.spec.dataset, len(self.examples.y)
        if rows > _TRUTH_TABLE_ROWS or not dataset.test_share or self.is_by_hand:
            return ""
        return (
            f"It trained on only {self.n} of the {rows} rows; if they are a truth table, add "
            "dataset.test_fraction=0."
        )

    def saturation(self) -> str:
        if not self.learner.follows_gradient:
            return ""
        activation = self.learner.activation
        low, high = self.learner.targets
        outputs = self.result.model.outputs(self.z)
        if activation.name == "relu" and (self.z < 0).all():
            return "The ReLU is dead: z < 0 on every row. Lower the rate, or raise neuron.bias."
        from_a_limit = np.minimum(outputs - low, high - outputs)[self.wrong]
        saturated = from_a_limit < 0.01 * (high - low)
        if not activation.definition.is_bounded or saturated.mean() <= 0.5:
            return ""
        state = f"The output is saturated on {saturated.mean():.0%} of the wrong rows"
        if self.training.loss == "cross_entropy":
            return f"{state}, so it acts like a step. Lower training.learning_rate{self.or_scale}."
        is_sigmoid = activation.name == "sigmoid"
        remedy = "Use training.loss=cross_entropy" if is_sigmoid else "Lower the rate"
        remedy += f", or start from smaller weights{self.or_scale}"
        return f"{state}, where its slope is near 0. {remedy}."

    def baseline(self) -> str:
        majority = max(int(self.y.sum()), self.n - int(self.y.sum()))
        if self.n - self.errors > majority or majority == self.n:
            return ""
        if self.learner.is_perceptron:
            remedy = "training.keep=pocket" if self.training.keep == "last" else "other features"
        elif self.learner.has_own_rule:
            remedy = f"checking your rule: {self._own_rule}"
        else:
            losses = self.fit.curves["train_loss"]
            remedy = "a lower rate" if losses[-1] > losses[0] else "a higher rate or other features"
        return (
            f"That is no better than always guessing the larger class ({majority / self.n:.1%}): "
            f"try {remedy}{self.or_scale}."
        )
