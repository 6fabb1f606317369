"""What one run gives."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from runner.analysis.sampling import Sampling
from runner.config.spec import RunSpec
from runner.datasets.preparation import Data
from runner.examples import Floats
from runner.model.forward import Model
from runner.model.prediction import model_of
from runner.model.result_file import Curve
from runner.neurons.fitting import Fit

MOST_CURVE_POINTS = 1000


@dataclass(frozen=True, eq=False)
class Result:
    """`data` and `fit` are the first trial's; with folds, the refit on all training rows."""

    spec: RunSpec
    data: Data
    fit: Fit
    outcome: str
    metrics: dict[str, float]  # finite values only
    curves: dict[str, Floats]  # indexed by epoch from 0; the mean over the trials
    trials: dict[str, list[Any]] | None  # columns, where there are several trials
    sampling: Sampling

    @property
    def raw_layer(self) -> Floats | None:
        """The layer for inputs in their own units, if they were scaled and nothing overflows."""
        if not self.data.transform.is_scaling:
            return None
        with np.errstate(all="ignore"):
            raw = self.data.transform.unscaled(self.fit.layer)
        return raw if np.isfinite(raw).all() else None

    @property
    def weights_and_bias(self) -> Floats:
        """With several classes, a row for each."""
        layer = self.fit.layer
        return layer if len(layer) > 1 else layer.ravel()

    @property
    def model(self) -> Model:
        return model_of(self.spec.learner, self.fit.layer, self.spec.seed)

    def curve_points(self, most: int = MOST_CURVE_POINTS) -> dict[str, Curve]:
        """Evenly spaced epochs with finite values. The first and the last are always among them."""
        thinned: dict[str, Curve] = {}
        for name, curve in self.curves.items():
            last = len(curve) - 1
            first = 1 if name in ("epoch_updates", "squared_error") else 0
            epochs = np.append(np.arange(0, last, math.ceil(last / most) or 1), last)
            epochs = epochs[np.isfinite(curve[epochs]) & (epochs >= first)]
            thinned[name] = {"epochs": epochs.tolist(), "values": curve[epochs].tolist()}
        return thinned
