"""Why training ended as it did, and what to add to the command, in a few sentences."""

import math

import numpy as np

from runner.analysis import remedies
from runner.analysis.case import Case
from runner.analysis.layer_diagnosis import layer_sentences
from runner.analysis.refits import Change
from runner.analysis.result import Result
from runner.analysis.sentences import Diagnosis, diagnosis_from
from runner.analysis.separability import Witness, find_witness, novikoff_bound
from runner.analysis.shares import percent
from runner.datasets.logic import ByHand
from runner.examples import Floats
from runner.names import counted


def diagnose(result: Result) -> Diagnosis:
    case, details = _OneNeuron(result), []
    with np.errstate(all="ignore"):  # the numbers of a failed run may overflow
        if result.model.has_several_classes:
            sentences = layer_sentences(case)
        elif case.fit.outcome == "diverged":
            sentences = case.divergence()
        elif case.fit.outcome == "evaluated":
            sentences = [
                f"Nothing was trained: the starting weights get {case.score(case.errors)}."
            ]
        elif case.errors == 0:
            sentences, details = [case.success()], [case.bound()]
        else:
            sentences = case.wrong_rows()
    if result.trials:
        which = "a last fit on all the training rows" if result.spec.folds else "the first trial"
        sentences[0] = f"In {which}, {sentences[0][0].lower()}{sentences[0][1:]}"
        if diverged := result.trials["outcome"].count("diverged"):
            count = len(result.trials["outcome"])
            sentences.append(f"Of the {count:,} trials, {diverged:,} diverged.")
    return diagnosis_from(sentences, details)


def _point(values: Floats) -> str:
    return f"({', '.join(f'{value + 0.0:.6g}' for value in np.round(values, 10))})"


class _OneNeuron(Case):
    """What can be said only of a single neuron and its line."""

    def success(self) -> str:
        length = math.hypot(*self.fit.weights)
        nearest = float(abs(self.z - self.learner.cut).min())
        margin = f"the margin is {nearest / length:.3g}" if length else "the weights are all 0"
        if length and nearest == 0:
            margin += ", as a row lies exactly on the boundary"
        elif length and self.result.data.transform.is_scaling:
            margin += " in scaled units"
        if self.fit.outcome != "converged" or self.training.solver != "gradient":
            return f"{self.ending()[:-1]}; {margin}."
        updates, epochs = counted(self.fit.updates, "update"), counted(self.fit.epochs, "epoch")
        kept = f"{self.kept}," if self.kept else ""
        start = "Training converged" if self.result.trials else "Converged"
        return f"{start} after {updates} in {epochs};{kept} {margin}."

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

    def wrong_rows(self) -> list[str]:
        was_separated = self.fit.curves["train_accuracy"].max() == 1 or self.perceptron_converged
        witness = False if was_separated else find_witness(self.examples)
        has_no_line = isinstance(witness, Witness)
        # On a sheet such as XOR, the missing line is the whole story.
        is_by_hand = isinstance(self.dataset, ByHand) or self.result.data.table.is_truth_table
        is_explained = has_no_line and is_by_hand
        stuck = self.saturation()
        trouble = self.idle_rule() or stuck or ("" if is_explained else self.baseline())

        changes: list[Change] = []
        if witness is not False and not is_by_hand:
            changes += remedies.steadier_weights(self.result)
        if witness is False or (trouble and not (has_no_line and self.learner.is_step)):
            changes += remedies.for_wrong_rows(self.result, is_stuck=bool(stuck))
        advice = self.products() if has_no_line else ""
        if not advice and not self.idle_rule():
            # A remedy must beat this run, and also the guess of the larger class.
            most_errors = max(min(self.errors, self.minority) - 1, 0)
            advice = self.advice(self.refits.best(changes, most_errors))
        return [self.ending(), self.separability(witness), trouble, advice]

    def separability(self, witness: Witness | bool | None) -> str:
        if witness is None:
            return "Whether a line separates these rows was not checked: it would not be quick."
        rows = "these rows"
        if self.result.data.transform.products:
            rows += " in the space of the inputs and their products"
        if self.result.data.transform.binarize is not None:
            rows += ", once binarized"
        if (self.y != self.result.data.table.y[self.result.data.rows[: self.n]]).any():
            rows += ", some of whose labels were flipped"
        if isinstance(witness, Witness):
            return f"No line separates {rows}: {self._proof(witness)}."
        is_squared = self.training.loss == "squared" or self.training.solver == "least_squares"
        if is_squared and not self.learner.has_own_rule:
            return f"A line does separate {rows}, but the least squared error need not lie there."
        return f"A line does separate {rows}."

    def _proof(self, witness: Witness) -> str:
        is_readable = self.n <= 32 and not self.result.data.transform.is_scaling
        if not is_readable or sum(map(len, witness.rows)) > 6 or len(witness.point) > 4:
            return "the two classes overlap or interlock"
        sides = []
        for name, rows in zip(self.result.data.table.classes, witness.rows, strict=True):
            points = " and ".join(map(_point, self.examples.real(rows)))
            sides.append(f"{'between' if len(rows) > 1 else 'at'} {points} of class {name}")
        return f"{_point(witness.point)} lies both {sides[0]} and {sides[1]}"

    def products(self) -> str:
        """Products are suggested only once they have been seen to work."""
        remedy = self.refits.best(remedies.more_products(self.result), most_errors=0)
        if remedy is None or remedy.errors is None:
            return ""
        added = remedy.features[len(self.result.data.features) :]
        named = ", ".join(added) if len(added) < 4 else f"{len(added)} products"
        return self.advice(remedy, f", which adds {named}")

    def idle_rule(self) -> str:
        is_idle = self.fit.curves["epoch_updates"][-1] == 0 and self.training.keep == "last"
        # With a fixed bias, the rule's update may have been thrown away.
        if not (self.learner.has_own_rule and is_idle and self.neuron.learn_bias):
            return ""
        if self.learner.is_step and not self.z[self.wrong].any():
            has, other = ("1", "zero") if self.learner.fires_at_tie else ("0", "one")
            return (
                f"Your rule makes no update on the wrong rows, which lie exactly at the threshold, "
                f"where this run outputs {has}; if yours does not, add activation.tie={other}."
            )
        return f"Your rule makes no update on the wrong rows: check {self._own_rule}."

    @property
    def _own_rule(self) -> str:
        low = self.learner.targets[0]
        return f"its signs and its bias, and that it takes targets of {low:g} and 1"

    def saturation(self) -> str:
        if not self.learner.follows_gradient:
            return ""
        activation = self.learner.activation
        is_relu = activation.name == "relu" or activation.get("leak") == 0
        if is_relu and (self.z < 0).all():
            return "The ReLU is dead: z < 0 on every training row, where it has no slope."
        if not activation.definition.is_bounded:
            return ""
        low, high = self.learner.function.targets
        outputs = self.result.model.outputs(self.z)[self.wrong]
        share = float((np.minimum(outputs - low, high - outputs) < 0.01 * (high - low)).mean())
        if share <= 0.5:
            return ""
        state = f"The output is saturated on {percent(share, 0)} of the wrong rows"
        if self.training.loss == "cross_entropy":
            return f"{state}, where it acts like a step."
        return f"{state}, where its curve is almost flat."

    def baseline(self) -> str:
        if not 0 < self.minority <= self.errors:
            return ""
        guess = "one class" if 2 * self.minority == self.n else "the larger class"
        share = percent(1 - self.minority / self.n)
        line = f"The neuron does no better than always guessing {guess} ({share})"
        if self.learner.has_own_rule:
            line += f", so check your rule: {self._own_rule}"
        return f"{line}."
