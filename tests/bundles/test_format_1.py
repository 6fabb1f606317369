"""What version 0.1 stored, with Python 3.11 and NumPy 2.4, opens whole and gives the same bits."""

import json
from pathlib import Path

import numpy as np
import pytest
from support import neuron, records

from runner.model.prediction import Predictor
from runner.model.result_file import open_result
from runner.runs import stored

FORMAT_1 = Path(__file__).with_name("format_1")


@pytest.mark.parametrize(
    "cpu", [{}, pytest.param({"NUMBA_CPU_NAME": "generic"}, marks=pytest.mark.system)]
)
def test_the_bundle_is_identical(cpu):
    words = [FORMAT_1 / "bundle.zip", "--against", FORMAT_1 / "every_kind.yaml", "--format", "csv"]
    (row,) = records(neuron("verify", *words, env=cpu))
    assert (row["verdict"], row["meets_assignment"], row["runs"]) == ("identical", "yes", "14")


def test_the_result_predicts_and_recomputes():
    document = open_result(json.loads((FORMAT_1 / "result.json").read_text("utf-8")))
    assert list(stored.recompute(document).fit.weights) == document["weights"]
    assert list(Predictor(document).respond(np.array([[9, 0.9, 3], [0, 0.1, 0]]))[2]) == [1, 0]
