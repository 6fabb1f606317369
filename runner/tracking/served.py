"""A trained neuron as an MLflow model. It needs NumPy and pandas, and not this package."""

import json
from fractions import Fraction
from typing import Any

import numpy as np
import pandas as pd
from mlflow.pyfunc.model import PythonModel

from runner.datasets.readers.cells import indicated, label_key, tidy
from runner.datasets.transform import Transform
from runner.examples import decimal_places
from runner.neurons.maths import activate, fires


class Neuron(PythonModel):
    def __init__(self, description: str) -> None:
        self.neuron = json.loads(description)

    def predict(self, context: Any, model_input: pd.DataFrame, params: Any = None) -> pd.DataFrame:
        neuron = self.neuron
        x, _ = Transform.from_dict(neuron["scaler"]).apply(self._inputs(model_input))
        if not np.isfinite(x).all():
            raise ValueError("The inputs hold missing or infinite values. Fill them in first.")
        z = self._z(x)
        classes = fires(z, neuron["cut"], neuron["fires_at_tie"]).astype(np.int64)
        labels = np.array(neuron["classes"], object)[classes]
        return pd.DataFrame({"output": self._outputs(z), "class": classes, "label": labels})

    def _inputs(self, given: Any) -> Any:
        if self.neuron["columns"] is None:
            pixels = np.asarray(given, np.float64)
            if (pixels > 1).any():
                raise ValueError("Pixels must run from 0 to 1. Divide them by 255.")
            return pixels
        columns = []
        for name, categories in self.neuron["columns"]:
            if categories is None:
                columns.append(given[name].astype(np.float64))
                continue
            keys = given[name].map(lambda cell: label_key(tidy(cell)), na_action="ignore")
            if unseen := set(keys.dropna()) - set(categories):
                raise ValueError(f"The neuron never saw {unseen.pop()!r} in column {name!r}.")
            columns += [np.where(keys.isna(), np.nan, keys == c) for c in indicated(categories)]
        return np.column_stack(columns)

    def _z(self, x: Any) -> Any:
        """Less the threshold. Decimals that come near a tie are added exactly, as in training."""
        *weights, bias, threshold = numbers = np.array(self.neuron["weights_bias_threshold"])
        z = np.cumsum(x * weights, axis=1)[:, -1] + (bias - threshold)
        if decimal_places(numbers) is not None:
            near = abs(z - self.neuron["cut"]) <= 1e-9 * (abs(x) @ np.abs(weights) + abs(bias))
            exact = [Fraction(repr(number)) for number in numbers.tolist()]
            for row in np.flatnonzero(near):
                terms = zip(exact, (*x[row].tolist(), 1, -1), strict=True)
                z[row] = sum(w * Fraction(repr(value)) for w, value in terms)
        return z

    def _outputs(self, z: Any) -> Any:
        shape, steepness, tie = map(self.neuron.get, ("shape", "steepness", "fires_at_tie"))
        if self.neuron["own_activation"] is None:
            return np.array([activate(shape, v, steepness, tie)[0] for v in z.tolist()], float)
        own: dict[str, Any] = {"__name__": __name__}
        exec(self.neuron["own_activation"], own)
        return np.array([own["activate"](value)[0] for value in z], float)
