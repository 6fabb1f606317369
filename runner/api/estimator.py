"""The neuron as a scikit-learn classifier."""

import numbers
from collections.abc import Mapping
from typing import Any, Self

import numpy as np
import scipy.sparse
import scipy.special
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from runner.api.arguments import plan_call
from runner.config.defaults import defaults_for, dotted
from runner.config.spec import resolve
from runner.datasets import preparation
from runner.datasets.base import DatasetSpec, Table, numbered_features
from runner.datasets.own import Given
from runner.errors import BadInput, Failure
from runner.examples import MOST_CLASSES, Floats, Inputs, Labels, is_sparse
from runner.model.forward import Model
from runner.model.prediction import model_of
from runner.neurons.fitting import fit
from runner.runs.compute import check_data
from runner.settings import settings_of

# The setting behind each parameter. A parameter left at None takes the setting's default.
_SETTING_OF = {
    "neuron": "neuron",
    "activation": "activation",
    "learning_rate": "training.learning_rate",
    "epochs": "training.epochs",
    "batch_size": "training.batch_size",
    "loss": "training.loss",
    "l2": "training.l2",
    "keep": "training.keep",
    "class_weight": "training.class_weight",
    "scale": "dataset.scale",
    "random_state": "seed",
}
_SECTIONS = ("neuron", "activation", "training")


class NeuronClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """One neuron, or one for each of several classes, trained on all the rows that `fit` is given.

    Each parameter is the setting of the same name, and None is its default for your own table.
    `neuron` and `activation` are names or functions, and `random_state` is the seed. `settings`
    takes any other, as in `{"training.decay": 0.1}`.

    After `fit`, `decision_function(X)` is `X @ coef_.T + intercept_` for the raw inputs.
    """

    def __init__(
        self,
        neuron: Any = None,
        *,
        activation: Any = None,
        learning_rate: float | None = None,
        epochs: int | None = None,
        batch_size: int | str | None = None,
        loss: str | None = None,
        l2: float | None = None,
        keep: str | None = None,
        class_weight: Any = None,
        scale: str | float | None = None,
        random_state: Any = 0,
        settings: Mapping[str, Any] | None = None,
    ) -> None:
        self.neuron = neuron
        self.activation = activation
        self.learning_rate = learning_rate
        self.epochs = epochs
        self.batch_size = batch_size
        self.loss = loss
        self.l2 = l2
        self.keep = keep
        self.class_weight = class_weight
        self.scale = scale
        self.random_state = random_state
        self.settings = settings

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    def fit(self, X: Any, y: Any) -> Self:
        x, y = validate_data(self, X, y, accept_sparse="csr", dtype=np.float64, order="C")
        check_classification_targets(y)
        classes, codes = np.unique(y, return_inverse=True)
        if not 2 <= len(classes) <= MOST_CLASSES:  # scikit-learn's checks ask for "one class"
            found = "only one class" if len(classes) < 2 else f"{len(classes):,} classes"
            raise BadInput(f"y has {found}. Give rows of 2 to {MOST_CLASSES}.")
        features, names = numbered_features(x.shape[1]), tuple(map(str, classes))
        table = Table(_canonical(x), codes.astype(np.uint8), features, names)
        try:
            call = plan_call([self._overrides(classes)], Given(table), multirun=False)
            spec = call.plan.jobs[0].spec
            data = preparation.prepare(spec.dataset, spec.seed)
        finally:
            preparation.forget()  # its caches would keep the caller's arrays alive
        check_data(spec, data)
        fitted = fit(spec.learner, data.examples, spec.seed)
        if fitted.outcome == "diverged":
            raise Failure("Training diverged. Lower learning_rate, or leave it at None.")
        self.classes_, self.n_iter_, self.outcome_ = classes, fitted.epochs, fitted.outcome
        self.config_ = spec.as_config()
        self._layer, self._transform, self._functions = fitted.layer, data.transform, call.functions
        return self

    def _overrides(self, classes: NDArray[Any]) -> dict[str, Any]:
        values = {name: getattr(self, name) for name in _SETTING_OF}
        if not isinstance(self.random_state, numbers.Integral):
            values["random_state"] = check_random_state(self.random_state).randint(2**31 - 1)
        if isinstance(self.class_weight, Mapping):
            if unknown := self.class_weight.keys() - set(classes.tolist()):
                raise BadInput(f"class_weight names {unknown.pop()!r}, which y lacks. Remove it.")
            values["class_weight"] = [self.class_weight.get(label, 1) for label in classes.tolist()]
        own = {_SETTING_OF[name]: value for name, value in values.items() if value is not None}
        return own | self._further_settings() | {"dataset.test_fraction": 0}

    def _further_settings(self) -> dict[str, Any]:
        if not isinstance(self.settings, Mapping | None):
            raise BadInput("settings must be a dict, such as {'training.decay': 0.1}.")
        further = dict(dotted(self.settings or {}))
        parameters = {key: name for name, key in _SETTING_OF.items()}
        own = [key for key in settings_of(DatasetSpec) if key not in ("name", "label", "scale")]
        preparing = [f"dataset.{key}" for key in own]
        for key in further:
            if key in parameters:
                raise BadInput(
                    f"{key} is the parameter {parameters[key]}. Take it out of settings."
                )
            shapes_training = key.partition(".")[0] in _SECTIONS and key != "training.trace"
            if not shapes_training and key not in preparing:
                raise BadInput(
                    f"{key} has no effect on a NeuronClassifier. Remove it. settings takes those "
                    f"that change how the neuron learns, and {', '.join(preparing)}."
                )
        return further

    def _model(self) -> Model:
        spec = resolve(self.config_)
        return model_of(spec.learner, self._layer, spec.seed)

    def _respond(self, X: Any) -> tuple[Floats, Floats, Labels]:
        """Return each row's distance past the cut, its output and its class."""
        check_is_fitted(self)
        x = validate_data(self, X, accept_sparse="csr", dtype=np.float64, order="C", reset=False)
        model = self._model()
        z, outputs, classes = model.respond(_canonical(x), self._transform)
        scores = z - model.cut
        # To scikit-learn, only a score above 0 is the positive class. A neuron may fire at 0.
        if not model.has_several_classes:
            scores[(scores == 0) & (classes == 1)] = np.finfo(np.float64).tiny
        return scores, outputs, classes

    def decision_function(self, X: Any) -> Floats:
        """Return a score for each row, above 0 for `classes_[1]`; or one for each class."""
        return self._respond(X)[0]

    def predict(self, X: Any) -> NDArray[Any]:
        classes = self._respond(X)[2]
        labels: NDArray[Any] = self.classes_[classes]
        return labels

    def _gives_probabilities(self) -> bool:
        """Only a sigmoid's output is one. Before `fit`, the names of the parts must tell."""
        if hasattr(self, "config_"):
            return bool(self.config_["activation"]["name"] == "sigmoid")
        names = {"neuron": self.neuron, "activation": self.activation}
        config = {group: {"name": "custom" if callable(n) else n} for group, n in names.items()}
        return bool(defaults_for(config)["activation"]["name"] == "sigmoid")

    @available_if(_gives_probabilities)  # type: ignore[untyped-decorator]
    def predict_proba(self, X: Any) -> Floats:
        """Return the probability of each class, in the order of `classes_`."""
        scores, outputs, _ = self._respond(X)
        learner = resolve(self.config_).learner
        if outputs.ndim == 1:
            positive = (outputs - learner.function.targets[0]) / (1 - learner.function.targets[0])
            return np.column_stack([1 - positive, positive])
        if learner.is_joint:
            return outputs
        # Each class against the rest: their sigmoids are made to add up to 1.
        shares: Floats = scipy.special.softmax(scipy.special.log_expit(learner.k * scores), axis=1)
        return shares

    @property
    def coef_(self) -> Floats:
        """The weights for the raw inputs, with a row for each neuron."""
        return self._raw_layer()[:, :-1]

    @property
    def intercept_(self) -> Floats:
        """The bias for the raw inputs, less any threshold, for each neuron."""
        return self._raw_layer()[:, -1]

    def _raw_layer(self) -> Floats:
        """Fold the scaling, the threshold and the cut into the weights and the bias."""
        check_is_fitted(self)
        model, transform = self._model(), self._transform
        if transform.products or transform.binarize is not None:
            raise AttributeError(
                "With dataset.degree or dataset.binarize, the raw inputs have no weights."
            )
        raw: Floats = transform.unscaled(model.layer)
        raw[:, -1] -= model.threshold + model.cut
        return raw


def _canonical(x: Any) -> Inputs:
    """Sparse rows as the loop needs them: each column at most once, and in order."""
    if not is_sparse(x):
        return x
    rows = scipy.sparse.csr_array(x, copy=True)
    rows.sum_duplicates()
    return rows
