"""A layer that learns as a whole. Each class has a neuron, and their z become outputs together.

The rule is the single neuron's, with targets of 1 for a row's own class and 0 for the others.
"""

import numpy as np

from runner.examples import Floats
from runner.neurons.fast.exp import exp


def winner(z: Floats) -> int:
    """The neuron with the largest z, and the first of equals."""
    best = 0
    for k in range(len(z)):
        if z[k] > z[best]:
            best = k
    return best


def winner_takes_all(z: Floats, y: Floats) -> None:
    """The multi-class perceptron's outputs: 1 for the winner, and 0 for the others."""
    best = winner(z)
    for k in range(len(z)):
        y[k] = 1.0 if k == best else 0.0


def softmax(z: Floats, y: Floats) -> None:
    """Outputs that add up to 1: exp(z) over the sum of all of them."""
    largest, total = z[winner(z)], 0.0
    for k in range(len(z)):
        y[k] = exp(z[k] - largest)  # the shift cancels out, and nothing can overflow
        total += y[k]
    for k in range(len(z)):
        y[k] /= total


def fill_layer_outputs(y: Floats, z: Floats, is_step: bool) -> None:
    """Give each row of z its outputs."""
    for row in range(len(z)):
        if is_step:
            winner_takes_all(z[row], y[row])
        else:
            softmax(z[row], y[row])


def layer_losses(z: Floats, own_z: Floats, is_step: bool) -> Floats:
    """How far a row's own class is behind the winner; for softmax, the cross-entropy.

    The last axis of `z` runs over the neurons.
    """
    largest = z.max(axis=-1)
    behind: Floats = largest - own_z
    if not is_step:
        behind += np.log(np.exp(z - largest[..., np.newaxis]).sum(axis=-1))
    return behind
