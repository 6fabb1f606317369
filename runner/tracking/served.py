"""A trained neuron as an MLflow model. It is stored with the files that it imports from here."""

import json
from typing import Any

import numpy as np
import pandas as pd
from mlflow.pyfunc.model import PythonModel

from runner.datasets.readers.cells import indicated, label_key, tidy, words_in
from runner.datasets.transform import Transform
from runner.examples import Floats, Inputs
from runner.model.forward import Model
from runner.neurons.activations import ACTIVATIONS


class ServedNeuron(PythonModel):
    def __init__(self, description: str) -> None:
        self.neuron = json.loads(description)

    def predict(self, context: Any, model_input: pd.DataFrame, params: Any = None) -> pd.DataFrame:
        neuron = self.neuron
        decision = neuron["threshold"], neuron["cut"], neuron["fires_at_tie"]
        model = Model(np.array(neuron["layer"]), *decision, dot_products, self._outputs)
        transform = Transform.from_dict(neuron["scaler"])
        _, outputs, classes = model.respond(self._inputs(model_input), transform)
        labels = np.array(neuron["classes"], object)[classes]
        return pd.DataFrame({"output": outputs, "class": classes.astype(np.int64), "label": labels})

    def _inputs(self, given: Any) -> Any:
        if self.neuron["columns"] is None:
            x = np.asarray(given.toarray() if hasattr(given, "toarray") else given, np.float64)
            if self.neuron["is_fashion"] and (x > 1).any():
                raise ValueError("Pixels must run from 0 to 1. Divide them by 255.")
            return x
        features = []
        for column in self.neuron["columns"]:
            features += self._features(given[column["name"]], column)
        return np.column_stack(features)

    def _features(self, cells: "pd.Series[Any]", column: dict[str, Any]) -> list[Any]:
        if "words" in column:
            messages = [set(words_in(cell)) for cell in cells.fillna("")]
            return [[float(word in message) for message in messages] for word in column["words"]]
        marks, categories = set(map(_key, self.neuron["missing_marks"])), column["categories"]
        if marks:
            cells = cells.mask(cells.map(_key).isin(marks))
        if categories is None:
            return [cells.astype(np.float64)]
        keys = cells.map(_key, na_action="ignore")
        if unseen := set(keys.dropna()) - set(categories):
            raise ValueError(f"The neuron never saw {unseen.pop()!r} in column {column['name']!r}.")
        return [np.where(keys.isna(), np.nan, keys == one) for one in indicated(categories)]

    def _outputs(self, z: Floats) -> Floats:
        if self.neuron["own_activation"] is None:
            activate = ACTIVATIONS[self.neuron["activation"]].with_k()
            return np.array([activate(value, self.neuron["k"])[0] for value in z.tolist()], float)
        own: dict[str, Any] = {"__name__": __name__}
        exec(self.neuron["own_activation"], own)
        return np.array([own["activate"](value)[0] for value in z], float)


def _key(cell: object) -> str:
    return label_key(tidy(cell))


def dot_products(layer: Floats, x: Inputs) -> Floats:
    """Add the products in the order of neurons/fast/vectors.py, which gives the same bits."""
    totals, start = np.zeros((len(layer), len(x))), 0
    for lanes in (32, 8, 1):
        sums = np.zeros((len(layer), len(x), lanes))
        while start + lanes <= x.shape[1]:
            sums += layer[:, np.newaxis, start : start + lanes] * x[:, start : start + lanes]
            start += lanes
        while (half := sums.shape[2] // 2) > 0:
            sums = sums[..., :half] + sums[..., half:]
        totals += sums[..., 0]
    return totals
