"""What one correction does to all the other training rows."""

import math
from dataclasses import dataclass, replace

from runner.analysis.activations import MOST_ROWS, training_sample
from runner.analysis.result import Result
from runner.analysis.steps import replay
from runner.examples import Indices
from runner.neurons.problem import NEVER
from runner.neurons.recording import Recording, Trace

MOST_CORRECTIONS = 50
_FEWEST_CORRECTIONS = 10


@dataclass(frozen=True)
class Correction:
    epoch: int
    row: int  # the misread example
    flipped: Indices
    was_right: Indices  # those of the flipped rows that were right before
    flipped_share: float
    mean_output_change: float
    max_output_change: float


def _mistakes(result: Result, epochs: int, most: int, every: int) -> Trace:
    learner = result.spec.learner
    training = replace(learner.training, epochs=epochs, keep="last", patience=None)
    spec = replace(result.spec, learner=replace(learner, training=training))
    return replay(spec, result.data, Recording(most, mistakes_every=every))


def measure_corrections(result: Result) -> list[Correction]:
    """Measure the first epoch's mistakes, evenly thinned; on small data, later ones too."""
    examples = result.data.examples
    first_few = _mistakes(result, result.fit.epochs, _FEWEST_CORRECTIONS, every=1)
    if len(first_few.rows) == 0 or examples.ends[0] < 2:
        return []
    epochs = int(first_few.epochs[-1])
    count = _mistakes(result, epochs, MOST_CORRECTIONS, every=NEVER).wrong_steps
    trace = _mistakes(result, epochs, MOST_CORRECTIONS, math.ceil(count / MOST_CORRECTIONS))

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
