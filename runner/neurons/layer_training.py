"""The training step of a layer that learns as a whole. The loop around it is in training.py."""

from runner.neurons.fast.jit import compilable
from runner.neurons.fast.scoring import neuron_in, weighted_sum
from runner.neurons.fast.vectors import add_row, shrink
from runner.neurons.layers import softmax, winner_takes_all
from runner.neurons.state import Integers, LayerWork, Setup


@compilable
def measure_errors(i: int, row: int, margin: float, layer: LayerWork, setup: Setup) -> bool:
    """Put each neuron's t - y for one row in `layer.errors[i]`. Tell whether any is not 0."""
    work, readout, options, _ = setup
    z, y, own = layer.z, layer.y, work.t[row]

    # Predict. A margin holds the row's own neuron back.
    for k in range(len(z)):
        w = work.w[neuron_in(work.w, k, len(z))]
        z[k] = weighted_sum(w, work.x, row, readout, margin if k == own else 0.0)
    if options.is_step:
        winner_takes_all(z, y)
    else:
        softmax(z, y)

    has_error = False
    for k in range(len(z)):
        layer.errors[i, k] = (1.0 if k == own else 0.0) - y[k]
        has_error = has_error or layer.errors[i, k] != 0
    return has_error


@compilable
def update_layer(batch: Integers, slowing: float, layer: LayerWork, setup: Setup) -> None:
    """For each neuron: w += rate * error * x, averaged over the batch."""
    work, _, options, _ = setup
    rate = options.rates[0] / (len(batch) * slowing)
    for k in range(len(layer.z)):
        w = work.w[neuron_in(work.w, k, len(layer.z))]
        if options.shrinkage > 0:
            shrink(w, 1 - options.shrinkage / slowing)
        for i, row in enumerate(batch):
            if layer.errors[i, k] != 0:
                add_row(w, rate * layer.errors[i, k], work.x, row, options.bias_input)
