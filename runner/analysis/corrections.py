"""What one correction does to all the other training rows."""

import math
from dataclasses import dataclass, replace

import numpy as np

from runner.analysis.activations import MOST_ROWS, training_sample
from runner.analysis.result import Result
from runner.examples import Indices
from runner.neurons.state import EPOCH_WRONG_STEPS
from runner.neurons.training import Recording, Responder, train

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


def measure_corrections(result: Result) -> list[Correction]:
    """The first epoch's mistakes, evenly thinned; on small data, those of further epochs too."""
    mistakes = np.cumsum(result.fit.curves[:, EPOCH_WRONG_STEPS])
    examples = result.data.examples
    if mistakes[-1] == 0 or examples.ends[0] < 2:
        return []
    epochs = int(np.searchsorted(mistakes, min(_FEWEST_CORRECTIONS, mistakes[-1])))
    learner = result.spec.learner
    replay = replace(
        learner, training=replace(learner.training, epochs=epochs, keep="last", patience=None)
    )
    every = math.ceil(mistakes[epochs] / MOST_CORRECTIONS)
    recording = Recording(MOST_CORRECTIONS, mistakes_every=every)
    trace = train(replay, examples, result.spec.seed, recording=recording).trace
    assert trace is not None

    responder = Responder(learner)
    sample, rows = training_sample(examples, MOST_ROWS)
    corrections = []
    for epoch, row, *weights in zip(
        trace.epochs, trace.rows, trace.before, trace.after, strict=True
    ):
        others = rows != row
        before, after = (responder.z(w, sample)[others] for w in weights)
        classes = responder.classes(before)
        flips = classes != responder.classes(after)
        change = abs(responder.outputs(after) - responder.outputs(before))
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
