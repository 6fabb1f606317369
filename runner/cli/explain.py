"""`neuron explain`: one forward pass in decimal arithmetic, as on paper."""

import argparse
import decimal
import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal

from runner.errors import BadInput
from runner.neurons.maths import SIGMOID, activate, fires
from runner.reports.tables import TextTable


@dataclass
class Neuron:
    names: list[str]
    inputs: list[Decimal]
    weights: list[Decimal]
    bias: Decimal
    threshold: Decimal
    fires_at_tie: bool = True
    raw: list[Decimal] | None = None  # where the run scales its inputs
    classes: tuple[str, str] | None = None
    activation: str = "step"
    output: Callable[[float], float] | None = None  # of an activation other than a step


def execute(arguments: argparse.Namespace) -> int:
    with decimal.localcontext(prec=1500):  # enough for any sum of products of floats
        inputs = _numbers("--inputs", arguments.inputs)
        neuron = _stored(arguments, inputs) if arguments.run else _given(arguments, inputs)
        print(*_lines(neuron), sep="\n")
    return 0


def _numbers(flag: str, text: str, most: int | None = None) -> list[Decimal]:
    words = re.split(r"\s*,\s*|\s+", text.replace("\N{MINUS SIGN}", "-").strip(" []()"))
    try:
        if not all(math.isfinite(float(word)) for word in words) or len(words) > (
            most or len(words)
        ):
            raise ValueError
        return [Decimal(repr(float(word))) for word in words]
    except ValueError:
        wanted = (
            "one number, such as -2.5" if most else "numbers with commas between, such as 4,0.2,2"
        )
        raise BadInput(f"{flag} must be {wanted}, but {text!r} was given.") from None


def _given(arguments: argparse.Namespace, inputs: list[Decimal]) -> Neuron:
    if arguments.weights is None:
        raise BadInput("Give --weights, or a RUN (such as `last`) to take them from.")
    if arguments.uri:
        raise BadInput("--uri says where to find a RUN. Name one, or remove it.")
    weights = _numbers("--weights", arguments.weights)
    if len(weights) != len(inputs):
        raise BadInput(
            f"There are {len(inputs)} inputs and {len(weights)} weights. Give one weight for each "
            "input."
        )
    (bias,) = _numbers("--bias", arguments.bias or "0", most=1)
    (threshold,) = _numbers("--threshold", arguments.threshold or "0", most=1)
    names = [f"x{place}" for place in range(1, len(inputs) + 1)]
    return Neuron(names, inputs, weights, bias, threshold, arguments.tie != "zero")


def _stored(arguments: argparse.Namespace, inputs: list[Decimal]) -> Neuron:
    import numpy as np

    from runner.cli.store import opened
    from runner.model.prediction import Predictor
    from runner.runs import stored

    if any((arguments.weights, arguments.bias, arguments.threshold, arguments.tie)):
        raise BadInput("A RUN brings its own weights, bias, threshold and tie. Give only --inputs.")
    with opened(arguments.uri) as location:
        predictor = Predictor(stored.document_of(location, stored.one_run(location, arguments.run)))
    learner, responder = predictor.learner, predictor.responder
    seen = predictor.examples(np.array([inputs], np.float64)).real()[0]
    x, (*w, bias) = ([Decimal(repr(v)) for v in a.tolist()] for a in (seen, predictor.weights))
    neuron = Neuron(
        names=list(predictor.transform.names(predictor.features)),
        inputs=x,
        weights=w,
        bias=bias,
        threshold=Decimal(repr(learner.threshold + learner.cut)),
        fires_at_tie=learner.fires_at_tie,
        raw=None if x[: len(inputs)] == inputs else inputs,
        classes=predictor.classes,
        activation=learner.activation.name,
    )
    if not learner.is_step:
        neuron.output = lambda z: float(responder.outputs(np.array([z]))[0])
    return neuron


def _text(value: Decimal) -> str:
    """In full, unless it is as long as a trained weight."""
    value = value.normalize() + 0
    if len(value.normalize().as_tuple().digits) > 12 or abs(value.adjusted()) > 15:
        return f"{float(value):.7g}"
    return f"{value:f}"


def _lines(neuron: Neuron) -> list[str]:
    products = [x * w for x, w in zip(neuron.inputs, neuron.weights, strict=True)]
    z = sum(products, neuron.bias)
    folded = z - neuron.threshold
    columns = [
        neuron.names,
        *([_text(v) for v in c] for c in (neuron.inputs, neuron.weights, products)),
    ]
    table = TextTable(
        ["input", "x", "w", "w * x"], [list(row) for row in zip(*columns, strict=True)]
    )
    table.rows.append(["bias", "", "", _text(neuron.bias)])
    if neuron.raw is not None:
        table.columns[1:2] = ["given", "x (as the run prepares it)"]
        for place, row in enumerate(table.rows):
            row.insert(1, "".join(map(_text, neuron.raw[place : place + 1])))

    verdict = int(fires(folded, 0, neuron.fires_at_tie))
    sign = (">=" if verdict else "<") if neuron.fires_at_tie else (">" if verdict else "<=")
    terms = " + ".join(_text(term) for term in (*products, neuron.bias)).replace("+ -", "- ")
    named = (
        f" ({neuron.classes[verdict]})" if neuron.classes and neuron.classes != ("0", "1") else ""
    )
    comparison = f"{_text(z)} {sign} {_text(neuron.threshold)}"
    lines = [table.render("table"), f"z = {f'{terms} = ' * (len(products) <= 12)}{_text(z)}"]
    if neuron.output is not None:
        output = f"{neuron.activation}({_text(z)}) = {neuron.output(float(z)):.5g}"
        return [
            *lines,
            f"The output is {output}.",
            f"{comparison}, so the class is {verdict}{named}.",
        ]

    def sigmoid(at: Decimal) -> str:
        return f"sigmoid({_text(at)}) = {activate(SIGMOID, float(at), 1.0, True)[0]:.5g}"

    lines += [f"{comparison}, so the output is {verdict}{named}.", ""]
    if not neuron.threshold:
        return [
            *lines,
            "The threshold is 0, so there is none to fold into the bias.",
            f"A sigmoid would give {sigmoid(z)}.",
        ]
    return [
        *lines,
        f"With the threshold folded in, the bias is {_text(neuron.bias - neuron.threshold)}: "
        f"z = {_text(folded)} {sign} 0, and the output is again {verdict}.",
        f"A sigmoid would give {sigmoid(z)}, or with the threshold folded in, {sigmoid(folded)}.",
    ]
