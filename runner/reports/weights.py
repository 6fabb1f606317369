"""A run's weights, as lines for one neuron and as tables for a layer."""

from collections.abc import Sequence

from runner.analysis.result import Result
from runner.examples import Floats
from runner.reports.tables import TextTable, number_text

MOST_WEIGHTS = 12
_RAW_DIGITS = 6


def weight_lines(result: Result) -> list[str]:
    """One neuron's weights and bias. Of a layer, only how many there are."""
    fit, features, learner = result.fit, result.data.features, result.spec.learner
    count, digits, remark = len(features), _digits(result), _weights_remark(result)
    threshold = ""
    if learner.activation.get("threshold") is not None:
        threshold = f", with a threshold of {number_text(learner.threshold, 15)}"
    if len(fit.layer) > 1:
        where = ", too many to list" if count > MOST_WEIGHTS else ""
        return [f"weights  {count:,} for each class{where}{remark}{threshold}"]

    weights = f"{count:,} of them, too many to list"
    if count <= MOST_WEIGHTS:
        weights = _named(features, fit.weights, digits)
    lines = [f"weights  {weights}{remark}", f"bias     {number_text(fit.bias, digits)}{threshold}"]
    if count <= MOST_WEIGHTS and (raw := result.raw_layer) is not None:
        named = _named((*features, "bias"), raw[0], _RAW_DIGITS)
        lines.append(f"raw      {named} (in the inputs' own units)")
    return lines


def layer_tables(result: Result) -> list[TextTable]:
    """The weights of a layer with few inputs, with a row for each class."""
    layer, data = result.fit.layer, result.data
    if len(layer) == 1 or len(data.features) > MOST_WEIGHTS:
        return []
    versions = [("weights", layer, _digits(result))]
    if (raw := result.raw_layer) is not None:
        versions.append(("in the inputs' own units", raw, _RAW_DIGITS))
    tables = []
    for title, weights, digits in versions:
        rows = [[c, *w] for c, w in zip(data.table.classes, weights.tolist(), strict=True)]
        tables.append(TextTable([title, *data.features, "bias"], rows, digits=digits))
    return tables


def _digits(result: Result) -> int:
    if result.fit.exact and not result.spec.learner.training.keeps_average:
        return 15
    return 4 if result.data.transform.is_scaling else 7  # nobody checks scaled ones by hand


def _weights_remark(result: Result) -> str:
    transform, remarks = result.data.transform, []
    if transform.divide_by:
        remarks.append(f"for inputs divided by {number_text(transform.divide_by, 15)}")
    elif transform.is_scaling:
        remarks.append(f"for {result.spec.dataset.scale}-scaled inputs")
    if result.trials:
        remarks.append(
            "from all the training rows" if result.spec.folds else "from the first trial"
        )
    return f" ({'; '.join(remarks)})" if remarks else ""


def _named(names: Sequence[str], numbers: Floats, digits: int) -> str:
    pairs = zip(names, numbers.tolist(), strict=True)
    return ", ".join(f"{name} = {number_text(number, digits)}" for name, number in pairs)
