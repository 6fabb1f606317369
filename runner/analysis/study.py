"""Everything that explains one run."""

from dataclasses import dataclass

import numpy as np

from runner.analysis.activations import ActivationComparison, compare_activations
from runner.analysis.corrections import Correction, measure_corrections
from runner.analysis.diagnosis import diagnose
from runner.analysis.result import Result
from runner.examples import largest_size

_LARGEST_DRAWABLE = 1e100


@dataclass(frozen=True)
class Study:
    result: Result
    diagnosis: str
    comparison: ActivationComparison | None  # none for weights that have blown up
    corrections: list[Correction]

    @property
    def metrics(self) -> dict[str, float]:
        shares = [correction.flipped_share for correction in self.corrections]
        return {"correction_flips": float(np.median(shares))} if shares else {}


def study(result: Result) -> Study:
    fit = result.fit
    with np.errstate(all="ignore"):
        arrays = (fit.z, fit.snapshots, result.data.examples.x)
        is_drawable = all(largest_size(array) < _LARGEST_DRAWABLE for array in arrays)
        diagnosis = diagnose(result)
        if fit.outcome == "diverged" or not is_drawable:
            return Study(result, diagnosis, None, [])
        return Study(result, diagnosis, compare_activations(result), measure_corrections(result))
