"""The weighted sum as it is worked on paper, where 0.1 + 0.2 is 0.3."""

from collections.abc import Iterable
from decimal import Context, Decimal, localcontext

EXACT = Context(prec=1500)  # enough digits for any sum of products of floats


def as_written(value: float) -> Decimal:
    return Decimal(repr(float(value)))


def work_out(weights: Iterable[float], inputs: Iterable[float]) -> tuple[list[Decimal], Decimal]:
    """Return each weight times its input, and the sum of those products."""
    with localcontext(EXACT):
        products = [as_written(w) * as_written(x) for w, x in zip(weights, inputs, strict=True)]
        return products, sum(products, Decimal(0))
