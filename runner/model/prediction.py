"""A trained neuron, used on new rows. It needs only its result.json."""

import math
from functools import partial
from typing import TYPE_CHECKING, Any

from runner.config.spec import resolve
from runner.datasets.base import numbered_features
from runner.datasets.fashion import PIXELS
from runner.datasets.transform import Transform
from runner.errors import BadInput
from runner.examples import Floats, Inputs, Labels
from runner.model.forward import Model
from runner.model.result_file import ResultFile, check_unchanged, layer_of
from runner.names import counted, listed
from runner.neurons.fast import parts
from runner.neurons.specs import Learner
from runner.user_code import is_given, read_source

if TYPE_CHECKING:
    from runner.datasets.readers.unseen import NewRows
    from runner.model.row_reader import RowReader


def model_of(learner: Learner, layer: Floats, seed: int = 0) -> Model:
    """Give a learner's activation these weights, with the bias last and a row for each neuron."""
    decision = learner.threshold, learner.cut, learner.fires_at_tie
    outputs = partial(parts.outputs, learner, seed=seed)
    if learner.is_joint and len(layer) > 1:
        outputs = partial(parts.layer_outputs, learner)
    return Model(layer, *decision, parts.dot_products, outputs, has_several_classes=len(layer) > 1)


def _raw_features(document: ResultFile) -> tuple[str, ...]:
    inputs = document["inputs"]
    if inputs["image_shape"] and inputs["layout"]:  # the user's own images
        return numbered_features(math.prod(inputs["image_shape"]))
    return tuple(inputs["features"] or PIXELS)


def weight_names(document: ResultFile) -> tuple[str, ...]:
    """The name of each weight's feature, products included."""
    return Transform.from_dict(document["scaler"]).names(_raw_features(document))


class Predictor:
    def __init__(self, document: ResultFile) -> None:
        self.spec = resolve(document["config"])
        self.learner = self.spec.learner
        layer = layer_of(document)
        self.model = model_of(self.learner, layer, self.spec.seed)
        self.transform = Transform.from_dict(document["scaler"])
        inputs = document["inputs"]
        self.classes = tuple(inputs["classes"])
        self.image_shape, self.layout = inputs["image_shape"], inputs["layout"]
        self.features = _raw_features(document)
        # The compiled code trusts the number of weights.
        neurons = len(self.classes) if len(self.classes) > 2 else 1
        if len(self.classes) < 2 or layer.shape != (
            neurons,
            len(self.transform.names(self.features)) + 1,
        ):
            raise ValueError("its weights do not fit its inputs")
        self._activation_source = None
        if file := self.learner.activation.file:
            self._activation_source = read_source(file)
            check_unchanged(document, "activation.file", self._activation_source)

    def description(self) -> dict[str, Any]:
        """Return all that `tracking.served` needs."""
        learner = self.learner
        is_file = learner.activation.file and not is_given(learner.activation.file)
        return {
            "reading": self._reading(),
            "scaler": self.transform.as_dict(),
            "layer": self.model.layer.tolist(),
            "threshold": learner.threshold,
            "cut": learner.cut,
            "fires_at_tie": learner.fires_at_tie,
            "activation": learner.activation.name,
            "is_stretched": learner.function is not learner.activation.definition,
            "is_joint": learner.is_joint,
            "k": learner.k,
            "own_activation": self._activation_source if is_file else None,
            "own_params": learner.activation.params.arguments()
            if learner.activation.params
            else {},
        }

    def respond(self, x: Inputs, divisor: int = 1) -> tuple[Floats, Floats, Labels]:
        """Return z less the threshold, the output and the class of each raw row."""
        if x.ndim != 2 or x.shape[1] != len(self.features):
            raise BadInput(
                f"This neuron takes {counted(len(self.features), 'input')} "
                f"({listed(self.features)}), but {x.shape[-1]} were given."
            )
        return self.model.respond(x, self.transform, divisor)

    def read(self, sheet: Any, header: bool | None = None, decimal: str | None = None) -> "NewRows":
        """A sheet's rows, with columns matched by name."""
        from runner.datasets.readers.header import settle_header

        reader = self.reader()
        if reader.takes_whole(sheet):
            return reader.read_matrix(sheet)
        return reader.read_frame(settle_header(sheet, header, decimal), sheet.omits_zeros)

    def reader(self) -> "RowReader":
        from runner.model.row_reader import RowReader  # it brings pandas, which a run can spare

        return RowReader(**self._reading())

    def _reading(self) -> dict[str, Any]:
        """The fields of this neuron's RowReader."""
        return {
            "features": self.features,
            "classes": self.classes,
            "target_name": self.target_name,
            "image_shape": self.image_shape,
            "layout": self.layout,
            "missing": getattr(self.spec.dataset, "missing", "refuse"),
            "by_old_rules": getattr(self.spec.dataset, "reader_version", None) == 1,
        }

    @property
    def target_name(self) -> str:
        layout = self.layout
        return layout["columns"][layout["target"]] if layout and layout["named"] else "class"
