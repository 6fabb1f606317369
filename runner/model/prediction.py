"""A trained neuron, used on new rows. It needs only its result.json."""

from functools import partial
from typing import Any

import numpy as np

from runner.config.spec import resolve
from runner.datasets.fashion import PIXELS
from runner.datasets.readers.layout import Layout
from runner.datasets.transform import Transform
from runner.errors import BadInput
from runner.examples import Floats, Inputs, Labels
from runner.model.forward import Model
from runner.model.result_file import ResultFile, check_unchanged
from runner.names import listed
from runner.neurons.fast import parts
from runner.neurons.specs import Learner
from runner.user_code import read_source


def model_of(learner: Learner, layer: Floats, seed: int = 0) -> Model:
    """Give a learner's activation these weights, with the bias last and a row for each neuron."""
    decision = learner.threshold, learner.cut, learner.fires_at_tie
    return Model(layer, *decision, parts.dot_products, partial(parts.outputs, learner, seed=seed))


class Predictor:
    def __init__(self, document: ResultFile) -> None:
        self.spec = resolve(document["config"])
        self.learner = self.spec.learner
        layer = np.array([[*document["weights"], document["bias"]]], np.float64)
        self.model = model_of(self.learner, layer, self.spec.seed)
        self.transform = Transform.from_dict(document["scaler"])
        inputs = document["inputs"]
        self.features: tuple[str, ...] = tuple(inputs["features"] or PIXELS)
        self.classes: tuple[str, str] = (inputs["classes"][0], inputs["classes"][1])
        self.image_shape, self.layout = inputs["image_shape"], inputs["layout"]
        # The compiled code trusts the number of weights.
        if layer.shape != (1, len(self.transform.names(self.features)) + 1):
            raise ValueError("its weights do not fit its inputs")
        self._activation_source = None
        if file := self.learner.activation.file:
            self._activation_source = read_source(file)
            check_unchanged(document, "activation.file", self._activation_source)

    def description(self) -> dict[str, Any]:
        """Return all that `tracking.served` needs."""
        learner = self.learner
        columns: list[tuple[str, Any]] = [(name, None) for name in self.features]
        if layout := self.layout:
            columns = [(layout["columns"][i["column"]], i["categories"]) for i in layout["inputs"]]
        return {
            "columns": None if self.image_shape else columns,
            "scaler": self.transform.as_dict(),
            "layer": self.model.layer.tolist(),
            "threshold": learner.threshold,
            "cut": learner.cut,
            "fires_at_tie": learner.fires_at_tie,
            "activation": learner.activation.name,
            "k": learner.k,
            "own_activation": self._activation_source,
            "classes": self.classes,
        }

    def respond(self, x: Inputs, divisor: int = 1) -> tuple[Floats, Floats, Labels]:
        """Return z less the threshold, the output and the class of each raw row."""
        if x.ndim != 2 or x.shape[1] != len(self.features):
            raise BadInput(
                f"This neuron takes {len(self.features)} inputs ({listed(self.features)}), but "
                f"{x.shape[-1]} were given."
            )
        return self.model.respond(x, self.transform, divisor)

    def encode(
        self, sheet: Any, header: bool | None, decimal: str | None
    ) -> tuple[Floats, Labels, list[str]]:
        """A sheet's inputs, with columns matched by name, its classes, and notes."""
        from runner.datasets.readers.table import read_new_rows

        width = len(self.features)
        layout = self.layout or Layout(
            columns=[*self.features, "class"],
            target=width,
            labels={"0": 0, "-1": 0, "1": 1, self.classes[0]: 0, self.classes[1]: 1},
            inputs=[{"column": j, "categories": None} for j in range(width)],
            named=True,
        )
        return read_new_rows(
            sheet,
            layout,
            header=header,
            decimal=decimal,
            may_fill=self.transform.fill is not None,
            may_widen=self.layout is not None,
        )
