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
from runner.neurons.activations import ACTIVATIONS

_LANES = (32, 8, 1)  # of neurons/fast/vectors.py


class ServedNeuron(PythonModel):
    def __init__(self, description: str) -> None:
        self.neuron = json.loads(description)

    def predict(self, context: Any, model_input: pd.DataFrame, params: Any = None) -> pd.DataFrame:
        neuron, reader = self.neuron, RowReader(**self.neuron["reading"])
        decision = neuron["threshold"], neuron["cut"], neuron["fires_at_tie"]
        model = Model(np.array(neuron["layer"]), *decision, dot_products, self._outputs)
        x, divisor = reader.read_values(model_input), 1
        if reader.image_shape and not reader.layout:
            x, divisor = _fashion_pixels(x, model_input)
        _, outputs, classes = model.respond(x, Transform.from_dict(neuron["scaler"]), divisor)
        labels = np.array(reader.classes, object)[classes]
        return pd.DataFrame({"output": outputs, "class": classes.astype(np.int64), "label": labels})

    def _outputs(self, z: Floats) -> Floats:
        if self.neuron["own_activation"] is None:
            activate = ACTIVATIONS[self.neuron["activation"]].with_k()
            return np.array([activate(value, self.neuron["k"])[0] for value in z.tolist()], float)
        own: dict[str, Any] = {"__name__": __name__}
        exec(self.neuron["own_activation"], own)
        params = copy.deepcopy(self.neuron["own_params"])  # the function may change a list
        return np.array([own["activate"](value, **params)[0] for value in z], float)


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
