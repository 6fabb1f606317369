"""The facts of one finished run, and the sentences that suit a neuron and a layer alike."""

import math

import numpy as np

from runner.analysis import remedies
from runner.analysis.refits import Refits, Remedy
from runner.analysis.result import Result
from runner.names import counted

_KEPT = {
    "average": " for the averaged weights",
    "pocket": " for the weights in the pocket",
    "best_validation": " for the weights of the best epoch",
    "best_average": " for the averaged weights of the best epoch",
}


class Case:
    def __init__(self, result: Result) -> None:
        self.result = result
        self.fit = result.fit
        self.examples = result.data.examples
        self.dataset, self.learner = result.spec.dataset, result.spec.learner
        self.training, self.neuron = self.learner.training, self.learner.neuron
        self.n = self.examples.ends[0]
        self.z, self.y = self.fit.z[: self.n], self.examples.y[: self.n]
        self.wrong = result.model.classes(self.z) != self.y
        self.errors = int(self.wrong.sum())
        self.minority = self.n - int(np.bincount(self.y).max())
        self.kept = _KEPT.get(self.training.keep, "")
        self.perceptron_converged = self.learner.is_perceptron and self.fit.outcome == "converged"
        self.refits = Refits(result)

    def score(self, errors: int) -> str:
        return f"{self.n - errors:,} of {counted(self.n, 'training row')} right"

    def advice(self, remedy: Remedy | None, aside: str = "") -> str:
        """Promise only what a refit has shown. It cannot speak for a run's other trials."""
        if remedy is None:
            return ""
        if remedy.errors is None or self.result.trials:
            return f"Try adding {remedy} to the command."
        score = self.score(remedy.errors) if remedy.errors else "every training row right"
        return f"With {remedy}{aside}, it gets {score}."

    def divergence(self) -> list[str]:
        losses = self.fit.curves["train_loss"]
        if not math.isfinite(losses[0]):
            remedy = self.refits.best(remedies.for_overflow_at_start(self.result), self.n)
            return ["The starting weights overflow the loss.", self.advice(remedy)]
        grew = f"the loss went from {losses[0]:.3g} to {losses[-1]:.3g}"
        has_grown = losses[-1] > 2 * losses[0]
        what = grew if has_grown else f"the numbers overflowed in epoch {len(losses)}"
        rate, safe, cause = self.training.learning_rate, remedies.safe_rate(self.result), ""
        if rate * self.training.l2 > 2:
            cause = "Weight decay makes the weights grow once learning_rate times l2 is above 2."
        elif safe and safe < rate:
            cause = f"The rate is too high (no row overshoots below {safe:.2g})."
        elif self.learner.has_own_rule:
            cause = "Check the signs in your rule."
        # An own rule with a wrong sign only diverges more slowly at a lower rate.
        most_errors = max(self.minority - 1, 0) if self.learner.has_own_rule else self.n
        remedy = self.refits.best(remedies.for_divergence(self.result), most_errors)
        return [f"Training diverged: {what}.", cause, self.advice(remedy)]

    def ending(self) -> str:
        epochs, score = counted(self.fit.epochs, "epoch"), self.score(self.errors) + self.kept
        if self.fit.cycle:
            earlier, later = self.fit.cycle
            start = f"after epoch {earlier}" if earlier else "at the start"
            # A user's rule may have a memory or draw random numbers, and so break out.
            how = "came full circle" if self.learner.has_own_rule else "cycles for ever"
            return (
                f"Training {how}: the weights after epoch {later} are those {start}, "
                f"with {score} at the end."
            )
        watched = "number of errors" if self.learner.is_step else "loss"
        if "validation" in self.examples.parts:
            watched += " on the validation rows"
        how = {
            "epoch_limit": f"Training reached its limit of {epochs}",
            "completed": f"Training ran its {epochs}",
            "update_limit": f"Training reached its limit of {counted(self.fit.updates, 'update')}",
            "stalled": f"The {watched} had stopped falling after {epochs}",
            "converged": f"The weights settled after {epochs}",
        }[self.fit.outcome]
        if self.training.solver == "least_squares":
            how = "The weights are the least-squares fit"
        elif self.training.solver == "newton" and self.fit.outcome == "converged":
            how = f"Training by Newton's method ended after {counted(self.fit.epochs, 'step')}"
        return f"{how}, with {score}."
