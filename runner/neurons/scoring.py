"""Outputs, accuracy and loss of fixed weights, by the same arithmetic as training."""

from collections.abc import Callable

from runner.examples import Floats, Inputs, Labels
from runner.neurons.jit import compilable, compiled, interpreted
from runner.neurons.maths import STEP, activate, cross_entropy, exp, fires, squared_error
from runner.neurons.state import Model
from runner.neurons.vectors import excess, prefetch

Curve = Callable[[float], tuple[float, float]] | None  # a user's activation

for _function in (activate, cross_entropy, exp, fires, squared_error):
    compilable(_function)


@compilable
def target(model: Model, label: int) -> float:
    return model.low_target + (1 - model.low_target) * float(label)


@compilable
def respond(model: Model, z: float, curve: Curve) -> tuple[float, float]:
    if curve is not None:
        return curve(z)
    return activate(model.shape, z, model.steepness, model.fires_at_tie)


@compiled
def fill_z(z: Floats, w: Floats, copies: int, x: Inputs, model: Model) -> None:
    """`w` is the sum of so many weight vectors: dividing last keeps an average's ties exact."""
    doubt = model.doubt if copies == 1 else 0.0
    level, units = model.threshold * copies, model.units_per_z * copies
    for row in range(len(x)):
        if x.shape[1] > 64:
            prefetch(x, min(row + 4, len(x) - 1))
        z[row] = excess(w, x, row, level, model.one, doubt) / units


@compiled
def fill_outputs(outputs: Floats, z: Floats, model: Model, curve: Curve) -> None:
    for row in range(len(z)):
        outputs[row] = respond(model, z[row], curve)[0]


@compiled
def _tally(
    z: Floats, y: Labels, start: int, end: int, model: Model, curve: Curve
) -> tuple[float, float]:
    right, loss = 0, 0.0
    for row in range(start, end):
        t = target(model, y[row])
        right += 1 if fires(z[row], model.cut, model.fires_at_tie) == (y[row] == 1) else 0
        if model.shape == STEP:
            loss += max(z[row] * (1 - 2 * t), 0.0)
        elif model.cross_entropy:
            loss += cross_entropy(model.steepness * z[row], t)
        else:
            loss += squared_error(respond(model, z[row], curve)[0], t)
    return right / (end - start), loss / (end - start)


@compilable
def accuracy_and_loss(
    z: Floats, y: Labels, start: int, end: int, model: Model, curve: Curve
) -> tuple[float, float]:
    if curve is not None:
        return interpreted(_tally)(z, y, start, end, model, curve)
    return _tally(z, y, start, end, model, curve)


@compiled
def count_errors(w: Floats, x: Inputs, y: Labels, n: int, model: Model, enough: int) -> int:
    """Errors in the first n rows, counting no further than `enough`."""
    errors = 0
    for row in range(n):
        z = excess(w, x, row, model.threshold, model.one, model.doubt) / model.units_per_z
        if fires(z, model.cut, model.fires_at_tie) != (y[row] == 1):
            errors += 1
            if errors >= enough:
                break
    return errors
