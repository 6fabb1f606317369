"""Outputs, accuracy and loss of fixed weights, by the same arithmetic as training."""

from collections.abc import Callable

from runner.examples import Floats, Labels
from runner.neurons.jit import compilable, compiled, interpreted
from runner.neurons.maths import STEP, activate, cross_entropy, exp, fires, squared_error
from runner.neurons.state import Model, Rows
from runner.neurons.vectors import dot, prefetch, whole_dot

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


@compilable
def z_of(wx: float, w: Floats, copies: int, x: Rows, row: int, level: float, model: Model) -> float:
    """w·x + bias - level, given w·x. The bias is the last weight.

    `w` may be the sum of several copies: dividing last keeps the ties of their average exact.
    """
    bias = w[-1] - level * copies
    total = wx + bias * model.one
    # Whole numbers can multiply to more than a float holds, which matters only near a tie.
    if abs(total) < model.doubt and copies == 1:
        total = whole_dot(w, x, row, (bias, model.one))
    return float(total / (model.units_per_z * copies))


@compiled
def fill_z(z: Floats, w: Floats, copies: int, x: Rows, first_row: int, model: Model) -> None:
    for row in range(first_row, len(x)):
        if len(w) > 64:
            prefetch(x, min(row + 4, len(x) - 1))
        z[row] = z_of(dot(w, x, row), w, copies, x, row, model.threshold, model)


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
def count_errors(w: Floats, x: Rows, y: Labels, n: int, model: Model, enough: int) -> int:
    """Errors in the first n rows, counting no further than `enough`."""
    errors = 0
    for row in range(n):
        z = z_of(dot(w, x, row), w, 1, x, row, model.threshold, model)
        if fires(z, model.cut, model.fires_at_tie) != (y[row] == 1):
            errors += 1
            if errors >= enough:
                break
    return errors
