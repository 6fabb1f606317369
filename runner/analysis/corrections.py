"""What one correction does to all the other training rows."""

import math
from dataclasses import dataclass, replace

from runner.analysis.activations import MOST_ROWS, training_sample
from runner.analysis.result import Result
from runner.examples import Indices, is_sparse
from runner.neurons.fitting import Fit, fit
from runner.neurons.problem import NEVER
from runner.neurons.state import Recording

MOST_CORRECTIONS = 50
_FEWEST_CORRECTIONS = 10
_MOST_WEIGHTS = 2_500_000  # in all the corrections of sparse rows, each of which holds every weight


@dataclass(frozen=True)
class Correction:
    epoch: int
    row: int  # the misread example
    flipped: Indices
    was_right: Indices  # those of the flipped rows that were right before
    flipped_share: float
    mean_output_change: float
    max_output_change: float


def _mistakes(result: Result, epochs: int, most: int, every: int) -> Fit:
    learner = result.spec.learner
    training = replace(learner.training, epochs=epochs, keep="last", patience=None)
    learner, recording = replace(learner, training=training), Recording(most, mistakes_every=every)
    return fit(learner, result.data.examples, result.spec.seed, 0, recording)


def measure_corrections(result: Result) -> list[Correction]:
    """Measure the first epoch's mistakes, evenly thinned; on small data, later ones too.

    A solver makes no corrections, and those of a layer are not measured.
    """
    if result.model.has_several_classes or result.spec.learner.training.solver != "gradient":
        return []
    examples = result.data.examples
    first_few = _mistakes(result, result.fit.epochs, _FEWEST_CORRECTIONS, every=1).trace
    if len(first_few.rows) == 0 or examples.ends[0] < 2:
        return []
    epochs = int(first_few.epochs[-1])
    most = MOST_CORRECTIONS
    if is_sparse(examples.x):
        most = min(most, max(_MOST_WEIGHTS // examples.x.shape[1], _FEWEST_CORRECTIONS))
    count = _mistakes(result, epochs, most, every=NEVER).wrong_steps
    trace = _mistakes(result, epochs, most, math.ceil(count / most)).trace

    model = result.model
    sample, rows = training_sample(examples, MOST_ROWS)
    all_before = replace(model, layer=trace.before).z(sample.x, sample.divisor)
    all_after = replace(model, layer=trace.after).z(sample.x, sample.divisor)
    corrections = []
    for i, (epoch, row) in enumerate(zip(trace.epochs, trace.rows, strict=True)):
        others = rows != row
        before, after = all_before[i, others], all_after[i, others]
        classes = model.classes(before)
        flips = classes != model.classes(after)
        change = abs(model.outputs(after) - model.outputs(before))
        corrections.append(
            Correction(
                epoch=int(epoch),
                row=int(row),
                flipped=rows[others][flips],
                was_right=rows[others][flips & (classes == sample.y[others])],
                flipped_share=float(flips.mean()),
                mean_output_change=float(change.mean()),
                max_output_change=float(change.max()),
            )
        )
    return corrections
