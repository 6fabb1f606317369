"""A trained neuron, used on new rows. It needs only its result.json."""

from typing import Any

import numpy as np

from runner.config.spec import resolve
from runner.datasets.fashion import PIXELS
from runner.datasets.readers.layout import Layout
from runner.datasets.transform import Transform
from runner.errors import BadInput
from runner.examples import Examples, Floats, Inputs, Labels
from runner.model.result_file import ResultFile, check_unchanged
from runner.neurons.training import Responder
from runner.user_code import read_source


class Predictor:
    def __init__(self, document: ResultFile) -> None:
        self.spec = resolve(document["config"])
        self.learner = self.spec.learner
        self.responder = Responder(self.learner)
        self.weights = np.array([*document["weights"], document["bias"]], np.float64)
        self.transform = Transform.from_dict(document["scaler"])
        inputs = document["inputs"]
        self.features: tuple[str, ...] = tuple(inputs["features"] or PIXELS)
        self.classes: tuple[str, str] = (inputs["classes"][0], inputs["classes"][1])
        self.image_shape, self.layout = inputs["image_shape"], inputs["layout"]
        self._document = document
        self._activation_source = None
        if file := self.learner.activation.file:
            self._activation_source = read_source(file)
            check_unchanged(document, "activation.file", self._activation_source)

    def check(self) -> None:
        """The compiled code trusts the number of weights."""
        if len(self.transform.names(self.features)) + 1 != len(self.weights):
            raise ValueError("its weights do not fit its inputs")

    def description(self) -> dict[str, Any]:
        """All that `tracking.served.Neuron` needs."""
        learner = self.learner
        columns: list[tuple[str, Any]] = [(name, None) for name in self.features]
        if layout := self.layout:
            columns = [(layout["columns"][i["column"]], i["categories"]) for i in layout["inputs"]]
        return {
            "columns": None if self.image_shape else columns,
            "scaler": self._document["scaler"],
            "weights_bias_threshold": [*self.weights.tolist(), learner.threshold],
            "shape": learner.activation.definition.shape,
            "steepness": learner.activation.steepness or 1.0,
            "fires_at_tie": learner.fires_at_tie,
            "cut": learner.cut,
            "classes": self.classes,
            "own_activation": self._activation_source,
        }

    def examples(self, x: Inputs, divisor: int = 1) -> Examples:
        """Raw inputs, prepared as the training rows were."""
        if x.ndim != 2 or x.shape[1] != len(self.features):
            names = ", ".join(self.features[:8]) + ", ..." * (len(self.features) > 8)
            raise BadInput(
                f"This neuron takes {len(self.features)} inputs ({names}), but {x.shape[-1]} were "
                "given."
            )
        x, divisor = self.transform.apply(x, divisor)
        if not np.isfinite(x).all():
            raise BadInput("The inputs hold missing or infinite values. Fill them in first.")
        return Examples(np.array(x, order="C"), np.zeros(len(x), np.uint8), (len(x),) * 3, divisor)

    def respond(self, x: Inputs, divisor: int = 1) -> tuple[Floats, Floats, Labels]:
        """z less the threshold, the outputs and the classes."""
        self.check()
        z = self.responder.z(self.weights, self.examples(x, divisor))
        return z, self.responder.outputs(z), self.responder.classes(z)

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
