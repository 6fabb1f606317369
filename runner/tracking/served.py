"""A trained neuron as an MLflow model. It is stored with the files that it imports from here."""

import copy
import json
from typing import Any

import numpy as np
import pandas as pd
from mlflow.pyfunc.model import PythonModel

from runner.datasets.transform import Transform
from runner.errors import BadInput
from runner.examples import Floats, Inputs, is_sparse, stored
from runner.model.forward import Model
from runner.model.row_reader import RowReader
from runner.names import output_names
from runner.neurons.activations import ACTIVATIONS, BIPOLAR_FORMS
from runner.neurons.layers import fill_layer_outputs

_LANES = (32, 8, 1)  # of neurons/fast/vectors.py


class ServedNeuron(PythonModel):
    def __init__(self, description: str) -> None:
        self.neuron = json.loads(description)

    def predict(self, context: Any, model_input: pd.DataFrame, params: Any = None) -> pd.DataFrame:
        neuron, reader = self.neuron, RowReader(**self.neuron["reading"])
        decision = neuron["threshold"], neuron["cut"], neuron["fires_at_tie"]
        layer = np.array(neuron["layer"])
        model = Model(layer, *decision, dot_products, self._outputs, len(layer) > 1)
        x, divisor = reader.read_values(model_input), 1
        if reader.image_shape and not reader.layout:
            x, divisor = _fashion_pixels(x, model_input)
        _, outputs, classes = model.respond(x, Transform.from_dict(neuron["scaler"]), divisor)
        labels = np.array(reader.classes, object)[classes]
        answer = {"output": outputs, "class": classes.astype(np.int64), "label": labels}
        if model.has_several_classes:
            answer["output"] = outputs[np.arange(len(classes)), classes]
            answer |= dict(zip(output_names(reader.classes), outputs.T, strict=True))
        return pd.DataFrame(answer)

    def _outputs(self, z: Floats) -> Floats:
        neuron = self.neuron
        if z.ndim == 2 and neuron["is_joint"]:
            outputs = np.empty(z.shape)
            fill_layer_outputs(outputs, z, neuron["activation"] == "step")
            return outputs
        if neuron["own_activation"] is None:
            known = BIPOLAR_FORMS if neuron["is_stretched"] else ACTIVATIONS
            activate = known[neuron["activation"]].with_k()
            found = [activate(value, neuron["k"])[0] for value in z.ravel().tolist()]
        else:
            own: dict[str, Any] = {"__name__": __name__}
            exec(neuron["own_activation"], own)
            params = copy.deepcopy(neuron["own_params"])  # the function may change a list
            found = [own["activate"](value, **params)[0] for value in z.ravel()]
        return np.array(found, float).reshape(z.shape)


def _fashion_pixels(x: Floats, given: Any) -> tuple[Inputs, int]:
    """The pixels and their divisor. Floats run from 0 to 1, and bytes from 0 to 255."""
    kind = np.asarray(given).dtype
    if kind != np.uint8 and not (x > 1).any():
        return x, 1
    if kind.kind not in "iu" or x.min(initial=0) < 0 or x.max(initial=0) > 255:
        raise BadInput(
            "Pixels must be floats from 0 to 1, or whole numbers from 0 to 255. Divide them by 255."
        )
    return x.astype(np.uint8), 255  # JSON has no bytes, so a server gets them as integers


def dot_products(layer: Floats, x: Inputs) -> Floats:
    """Add the products in the order of neurons/fast/vectors.py, which gives the same bits."""
    rows, width = x.shape
    lane_sums = _sparse_lane_sums if is_sparse(x) else _lane_sums
    totals, start = np.zeros((len(layer), rows)), 0
    for lanes in _LANES:
        end = width - width % lanes
        sums = lane_sums(layer[:, start:end], x[:, start:end], lanes)
        while (half := sums.shape[2] // 2) > 0:
            sums = sums[..., :half] + sums[..., half:]
        totals += sums[..., 0]
        start = end
    return totals


def _lane_sums(layer: Floats, x: Inputs, lanes: int) -> Floats:
    """For each neuron and row, a sum for each lane. The columns go to the lanes in turn."""
    sums = np.zeros((len(layer), len(x), lanes))
    for start in range(0, x.shape[1], lanes):
        sums += layer[:, np.newaxis, start : start + lanes] * x[:, start : start + lanes]
    return sums


def _sparse_lane_sums(layer: Floats, x: Inputs, lanes: int) -> Floats:
    """As `_lane_sums`, over only the numbers that are stored."""
    rows = x.shape[0]
    places = np.repeat(np.arange(rows), np.diff(x.indptr)) * lanes + x.indices % lanes
    sums = [np.bincount(places, w[x.indices] * stored(x), rows * lanes) for w in layer]
    return np.array(sums, np.float64).reshape(len(layer), rows, lanes)
