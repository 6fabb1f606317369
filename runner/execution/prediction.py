"""A trained neuron, used on new rows. It needs only its result.json."""

from typing import Any

import numpy as np

from runner.config.spec import resolve
from runner.datasets.fashion import PIXELS
from runner.datasets.transform import Transform
from runner.errors import BadInput
from runner.examples import Examples, Floats, Inputs, Labels
from runner.neurons.training import Responder


class Predictor:
    def __init__(self, document: dict[str, Any]) -> None:
        self.spec = resolve(document["config"])
        self.learner = self.spec.learner
        self.responder = Responder(self.learner)
        self.weights = np.array([*document["weights"], document["bias"]], np.float64)
        self.transform = Transform.from_dict(document["scaler"])
        inputs = document["inputs"]
        self.features: tuple[str, ...] = tuple(inputs["features"] or PIXELS)
        self.classes: tuple[str, str] = (inputs["classes"][0], inputs["classes"][1])
        self.image_shape, self.layout = inputs["image_shape"], inputs["layout"]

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
        z = self.responder.z(self.weights, self.examples(x, divisor))
        return z, self.responder.outputs(z), self.responder.classes(z)

    def encode(self, frame: Any) -> tuple[Floats, Labels | None]:
        """A table's inputs, with columns matched by name, and its classes if it has them."""
        from runner.datasets import meaning

        width = len(self.features)
        layout = self.layout or {
            "columns": [*self.features, "class"],
            "target": width,
            "labels": {"0": 0, "-1": 0, "1": 1} | {name: y for y, name in enumerate(self.classes)},
            "inputs": [{"column": j, "categories": None} for j in range(width)],
            "named": True,
        }
        return meaning.encode_new(frame, layout, may_fill=self.transform.fill is not None)
