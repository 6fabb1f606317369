"""Version 0.1.0 gave the results in weights.jsonl. The file is never made again."""

import hashlib
import json
from pathlib import Path

import numpy as np
import pytest

import runner
from runner.analysis.steps import hand_table
from runner.config.plan import make_plan
from runner.datasets.preparation import prepare

HERE = Path(__file__).parent
RECORDED = [json.loads(line) for line in (HERE / "weights.jsonl").read_text().splitlines()]


def bits_of(run):
    """A few weights are spelled out, and many are hashed."""
    numbers = np.append(run.weights, run.bias).astype("<f8")
    if len(numbers) <= 6:
        return [number.hex() for number in numbers.tolist()]
    return hashlib.sha256(numbers.tobytes()).hexdigest()


@pytest.mark.parametrize("recorded", RECORDED, ids=lambda recorded: recorded["command"])
def test_the_same_bits(recorded, monkeypatch):
    monkeypatch.chdir(HERE)
    words = recorded["command"].split()
    run = runner.run(words, "analysis=all")
    assert bits_of(run) == recorded["weights"]
    assert run.outcome == recorded["outcome"]
    metrics = {name: run.metrics.get(name) for name in recorded["metrics"]}
    assert metrics == pytest.approx(recorded["metrics"], rel=1e-12)

    spec = make_plan(words).jobs[0].spec
    _, steps, _ = hand_table(spec, prepare(spec.dataset, spec.seed))
    assert hashlib.sha256(json.dumps(steps).encode()).hexdigest()[:16] == recorded["steps"]
