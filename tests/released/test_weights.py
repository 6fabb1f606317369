"""Version 0.1.0 gave the results in weights.jsonl. The file is never made again."""

import hashlib
import json
from pathlib import Path

import numpy as np
import pytest

from runner.analysis.corrections import measure_corrections
from runner.analysis.steps import hand_table
from runner.config.plan import make_plan
from runner.runs.compute import compute

HERE = Path(__file__).parent
RECORDED = [json.loads(line) for line in (HERE / "weights.jsonl").read_text().splitlines()]
# The default rates on a table of one's own were these, whatever its rows.
USUAL_THEN = ["dataset.usual.sigmoid.learning_rate=0.01"]
USUAL_THEN += ["dataset.usual.other.learning_rate=0.0002"]


def bits_of(numbers):
    """A few weights are spelled out, and many are hashed."""
    if len(numbers) <= 6:
        return [number.hex() for number in numbers.tolist()]
    return hashlib.sha256(numbers.tobytes()).hexdigest()


@pytest.mark.parametrize("recorded", RECORDED, ids=lambda recorded: recorded["command"])
def test_the_same_bits(recorded, monkeypatch):
    monkeypatch.chdir(HERE)
    words = recorded["command"].split()
    if "dataset=file" in words:
        words += USUAL_THEN
    result = compute(make_plan(words).jobs[0].spec)
    assert bits_of(result.weights_and_bias.astype("<f8")) == recorded["weights"]
    assert result.outcome == recorded["outcome"]
    metrics = dict(result.metrics)
    if "correction_flips" in recorded["metrics"]:
        flips = [correction.flipped_share for correction in measure_corrections(result)]
        metrics["correction_flips"] = np.median(flips)
    found = {name: metrics.get(name) for name in recorded["metrics"]}
    assert found == pytest.approx(recorded["metrics"], rel=1e-12)

    # Version 0.1.0 had no columns for the error and the changes, and no table without epochs.
    columns, steps, _ = hand_table(result.spec, result.data)
    new = slice(columns.index("error"), columns.index("dbias") + 1)
    steps = [step[: new.start] + step[new.stop :] for step in steps if step[0] > 0]
    assert hashlib.sha256(json.dumps(steps).encode()).hexdigest()[:16] == recorded["steps"]
