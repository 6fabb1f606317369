"""The linear algebra of least squares and of Newton's method."""

import numpy as np

from runner.errors import BadInput
from runner.examples import MOST_CELLS, Examples, Floats

MOST_WORK = 10**11  # rows times inputs times the smaller of the two, for one solution
_DIGITS = 12


def too_large(rows: int, width: int) -> BadInput:
    return BadInput(
        f"{rows:,} rows of {width:,} inputs are too many to solve for at once. Use fewer, or "
        "training.solver=gradient from neuron.weights=zeros."
    )


def design_matrix(examples: Examples, with_bias: bool) -> Floats:
    """The training rows, each followed by the bias's input: 1, or 0 to hold the bias still."""
    rows, width = examples.ends[0], examples.x.shape[1]
    if rows * width > MOST_CELLS or rows * width * min(rows, width) > MOST_WORK:
        raise too_large(rows, width)
    return np.column_stack([examples.real(slice(rows)), np.full(rows, float(with_bias))])


def least_squares(
    examples: Examples,
    targets: Floats,
    with_bias: bool,
    importance: Floats | None = None,
    l2: float = 0.0,
) -> Floats:
    """The weights and bias with the least squared error; of several such, the shortest."""
    x = design_matrix(examples, with_bias)
    sizes = abs(x).max(axis=0)
    if importance is not None:
        x, targets = x * np.sqrt(importance)[:, np.newaxis], targets * np.sqrt(importance)
    if not l2:
        return rounded(np.linalg.lstsq(x, targets)[0].astype(np.float64), sizes)
    # The penalty spares the bias, so that is taken out first, and put back at the end.
    inputs, ones = x[:, :-1], x[:, -1]
    weight = float(ones @ ones) or 1.0
    means, mean_target = ones @ inputs / weight, ones @ targets / weight
    u, s, vt = np.linalg.svd(inputs - np.outer(ones, means), full_matrices=False)
    w = vt.T @ (s / (s * s + l2 * len(x)) * (u.T @ (targets - ones * mean_target)))
    return rounded(np.append(w, mean_target - means @ w), sizes)


def newton_step(x: Floats, curvatures: Floats, penalties: Floats, downhill: Floats) -> Floats:
    """Solve H step = downhill. Where H is singular, nothing moves in its flat directions."""
    hessian = (x.T * curvatures) @ x / len(x) + np.diag(penalties)
    # Inputs of very different sizes would otherwise look like a singular H.
    sizes = np.sqrt(np.diag(hessian))
    sizes[sizes == 0] = 1
    step: Floats = np.linalg.lstsq(hessian / np.outer(sizes, sizes), downhill / sizes, 1e-13)[0]
    return step / sizes


def rounded(w: Floats, sizes: Floats) -> Floats:
    """Keep 12 digits of the largest term of z, which hides how machines differ in the last ones.

    `sizes` has the largest value of each input.
    """
    largest = float(abs(w * sizes).max())
    if not 1e-150 < largest < 1e150:
        return w
    places = _DIGITS - 1 - np.floor(np.log10(largest / np.where(sizes > 0, sizes, 1)))
    pairs = zip(w.tolist(), places.astype(int).tolist(), strict=True)
    return np.array([round(weight, count) + 0.0 for weight, count in pairs])
