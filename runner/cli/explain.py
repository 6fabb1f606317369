"""`neuron explain`: one forward pass in decimal arithmetic, as on paper."""

import argparse
import decimal
import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from runner.cli.terminal import show, tell
from runner.errors import BadInput
from runner.model.paper import EXACT, as_written, work_out
from runner.neurons.activations import fires, sigmoid
from runner.reports.digits import Exact
from runner.reports.tables import TextTable


@dataclass
class ForwardPass:
    """The numbers of one forward pass."""

    names: list[str]
    inputs: list[float]
    weights: list[float]  # the bias last
    threshold: float
    fires_at_tie: bool
    given: list[float] | None = None  # where the run prepares its inputs
    classes: tuple[str, ...] = ("0", "1")
    smooth: tuple[str, float] | None = None  # an activation other than a step, and its output
    verdict: int | None = None  # of a stored neuron, from its own forward pass
    targets: tuple[int, int] = (0, 1)  # what a step gives for each class


def explain(arguments: argparse.Namespace) -> int:
    inputs = _numbers("--inputs", arguments.inputs)
    neurons = _stored(arguments, inputs) if arguments.run else [_given(arguments, inputs)]
    with decimal.localcontext(EXACT):
        if len(neurons) > 1:
            _explain_layer(neurons)
            return 0
        (shown,) = neurons
        products, z = work_out(shown.weights, [*shown.inputs, 1])
        show(_table(shown, products))
        tell("", *_lines(shown, products, z))
    return 0


def _explain_layer(neurons: list[ForwardPass]) -> None:
    classes, winner, sums = neurons[0].classes, neurons[0].verdict, []
    assert winner is not None
    for label, shown in zip(classes, neurons, strict=True):
        products, z = work_out(shown.weights, [*shown.inputs, 1])
        sums.append(z)
        tell(f"The neuron for {label}:")
        show(_table(shown, products))
        tell(_sum_line(products, z))
        if shown.smooth:
            tell(f"Its output is {shown.smooth[1]:.5g}.")
        tell("")
    tell(f"The largest z is {_text(sums[winner])}, so the class is {classes[winner]}.")
    if sums.count(sums[winner]) > 1:
        tell("Several classes have that z, and the first of them wins.")


def _numbers(flag: str, text: str, just_one: bool = False) -> list[float]:
    words = re.split(r"\s*,\s*|\s+", text.replace("\N{MINUS SIGN}", "-").strip(" []()"))
    try:
        numbers = [float(word) for word in words]
    except ValueError:
        numbers = [math.nan]
    if just_one and (len(numbers) > 1 or not math.isfinite(numbers[0])):
        raise BadInput(f"{flag} must be one number, such as -2.5, but {text!r} was given.")
    if not all(map(math.isfinite, numbers)):
        raise BadInput(
            f"{flag} must be numbers with commas, such as 4,0.2,2, but {text!r} was given."
        )
    return numbers


def _given(arguments: argparse.Namespace, inputs: list[float]) -> ForwardPass:
    if arguments.weights is None:
        raise BadInput("Give --weights, or a RUN (such as `last`) to take them from.")
    if arguments.uri:
        raise BadInput("--uri says where to find a RUN. Name one, or remove it.")
    weights = _numbers("--weights", arguments.weights)
    if len(weights) != len(inputs):
        from runner.names import counted  # it loads NumPy

        raise BadInput(
            f"You gave {counted(len(inputs), 'input')} and {counted(len(weights), 'weight')}. "
            "Give one weight for each input."
        )
    (bias,) = _numbers("--bias", arguments.bias or "0", just_one=True)
    (threshold,) = _numbers("--threshold", arguments.threshold or "0", just_one=True)
    names = [f"x{place}" for place in range(1, len(inputs) + 1)]
    return ForwardPass(names, inputs, [*weights, bias], threshold, arguments.tie != "zero")


def _stored(arguments: argparse.Namespace, inputs: list[float]) -> list[ForwardPass]:
    """The pass of each of a stored run's neurons."""
    import numpy as np

    from runner.cli.common import opened
    from runner.model.prediction import Predictor
    from runner.runs import stored

    if any((arguments.weights, arguments.bias, arguments.threshold, arguments.tie)):
        raise BadInput("A RUN brings its own weights, bias, threshold and tie. Give only --inputs.")
    with opened(arguments.uri) as location:
        predictor = Predictor(stored.document_of(location, stored.one_run(location, arguments.run)))
    learner, raw = predictor.learner, np.array([inputs])
    _, outputs, (verdict,) = predictor.respond(raw)
    seen = predictor.transform.apply(raw)[0][0].tolist()
    return [
        ForwardPass(
            names=list(predictor.transform.names(predictor.features)),
            inputs=seen,
            weights=weights.tolist(),
            threshold=learner.threshold + learner.cut,
            fires_at_tie=learner.fires_at_tie,
            given=None if seen[: len(inputs)] == inputs else inputs,
            classes=predictor.classes,
            smooth=None if learner.is_step else (learner.activation.name, output),
            verdict=int(verdict),
            targets=(int(learner.targets[0]), int(learner.targets[1])),
        )
        for weights, output in zip(predictor.model.layer, outputs.ravel(), strict=True)
    ]


def _text(number: Decimal | float) -> Exact:
    """Write a number in full, unless it is as long as a trained weight."""
    value = (number if isinstance(number, Decimal) else as_written(number)).normalize() + 0
    if len(value.normalize().as_tuple().digits) > 12 or abs(value.adjusted()) > 15:
        return Exact(f"{float(value):.7g}")
    return Exact(f"{value:f}")


def _table(shown: ForwardPass, products: list[Decimal]) -> TextTable:
    numbers: Iterable[Any] = zip(shown.inputs, shown.weights, products, strict=False)
    rows: list[list[str | None]]
    rows = [[name, *map(_text, row)] for name, row in zip(shown.names, numbers, strict=True)]
    rows.append(["bias", None, None, _text(products[-1])])
    if shown.given is None:
        return TextTable(["input", "x", "w", "w * x"], rows)
    for place, row in enumerate(rows):
        row.insert(1, _text(shown.given[place]) if place < len(shown.given) else None)
    return TextTable(["input", "given", "x (as the run prepares it)", "w", "w * x"], rows)


def _sum_line(products: list[Decimal], z: Decimal) -> str:
    terms = " + ".join(map(_text, products)).replace("+ -", "- ")
    return f"z = {terms} = {_text(z)}" if len(products) <= 13 else f"z = {_text(z)}"


def _lines(shown: ForwardPass, products: list[Decimal], z: Decimal) -> list[str]:
    threshold, verdict = as_written(shown.threshold), shown.verdict
    if verdict is None:
        verdict = int(fires(z, threshold, shown.fires_at_tie))
    below, above = ("<", ">=") if shown.fires_at_tie else ("<=", ">")
    sign = above if verdict else below
    comparison, output = f"{_text(z)} {sign} {_text(threshold)}", shown.targets[verdict]
    answer = str(output)
    if shown.classes not in (("0", "1"), tuple(map(str, shown.targets))):
        answer += f" ({shown.classes[verdict]})"
    lines = [_sum_line(products, z)]
    if shown.smooth:
        name, smooth_output = shown.smooth
        lines.append(f"The output is {name}({_text(z)}) = {smooth_output:.5g}.")
        return [*lines, f"{comparison}, so the class is {answer}."]

    def soft(at: Decimal) -> str:
        return f"sigmoid({_text(at)}) = {sigmoid(float(at), 1.0)[0]:.5g}"

    lines += [f"{comparison}, so the output is {answer}.", ""]
    if not threshold:
        lines.append("The threshold is 0, so there is none to fold into the bias.")
        return [*lines, f"A sigmoid would give {soft(z)}."]
    return [
        *lines,
        f"With the threshold folded in, the bias is {_text(products[-1] - threshold)}: "
        f"z = {_text(z - threshold)} {sign} 0, and the output is again {output}.",
        f"A sigmoid would give {soft(z)}, or with the threshold folded in, {soft(z - threshold)}.",
    ]
