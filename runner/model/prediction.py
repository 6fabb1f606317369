"""A trained neuron, used on new rows. It needs only its result.json."""

import math
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from runner.config.spec import resolve
from runner.datasets.base import numbered_features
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

if TYPE_CHECKING:
    from runner.datasets.readers.unseen import NewRows


def model_of(learner: Learner, layer: Floats, seed: int = 0) -> Model:
    """Give a learner's activation these weights, with the bias last and a row for each neuron."""
    decision = learner.threshold, learner.cut, learner.fires_at_tie
    outputs = partial(parts.outputs, learner, seed=seed)
    if learner.is_joint and len(layer) > 1:
        outputs = partial(parts.layer_outputs, learner)
    return Model(layer, *decision, parts.dot_products, outputs, has_several_classes=len(layer) > 1)


class Predictor:
    def __init__(self, document: ResultFile) -> None:
        self.spec = resolve(document["config"])
        self.learner = self.spec.learner
        layer = np.array([[*document["weights"], document["bias"]]], np.float64)
        self.model = model_of(self.learner, layer, self.spec.seed)
        self.transform = Transform.from_dict(document["scaler"])
        inputs = document["inputs"]
        self.classes: tuple[str, str] = (inputs["classes"][0], inputs["classes"][1])
        self.image_shape, self.layout = inputs["image_shape"], inputs["layout"]
        self.features: tuple[str, ...] = tuple(inputs["features"] or PIXELS)
        if self.image_shape and self.layout:  # the user's own images
            self.features = numbered_features(math.prod(self.image_shape))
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
        columns: list[dict[str, Any]] = [{"name": n, "categories": None} for n in self.features]
        if layout := self.layout:
            columns = [
                {"name": layout["columns"][one["column"]], **one} for one in layout["inputs"]
            ]
        return {
            "columns": None if self.image_shape or not columns else columns,
            "width": len(self.features),
            "is_fashion": bool(self.image_shape) and not layout,
            "missing_marks": layout.get("missing_marks", []) if layout else [],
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

    def read(
        self,
        sheet: Any,
        header: bool | None = None,
        decimal: str | None = None,
        whole: bool = False,
    ) -> "NewRows":
        """A sheet's rows, with columns matched by name. With `whole`, none may be dropped."""
        from runner.datasets.readers import unseen  # they bring pandas, which a run can do without
        from runner.datasets.readers.header import settle_header

        layout, dataset = self.layout, self.spec.dataset
        if layout and not layout["inputs"] and sheet.matrix is not None:
            return unseen.read_matrix(sheet, layout, self.features, self.image_shape)
        if not (layout and layout["inputs"]):
            width, (negative, positive) = len(self.features), self.classes
            layout = Layout(
                columns=[*self.features, self.target_name],
                target=width,
                labels=layout["labels"]
                if layout
                else {"0": 0, "-1": 0, "1": 1, negative: 0, positive: 1},
                inputs=[{"column": j, "categories": None} for j in range(width)],
                named=not self.image_shape,
            )
        missing = getattr(dataset, "missing", "refuse")
        return unseen.read_columns(
            settle_header(sheet, header, decimal),
            layout,
            "refuse" if whole and missing == "drop" else missing,
            sheet.omits_zeros,
            by_old_rules=getattr(dataset, "reader_version", None) == 1,
        )

    @property
    def target_name(self) -> str:
        layout = self.layout
        return layout["columns"][layout["target"]] if layout and layout["named"] else "class"
