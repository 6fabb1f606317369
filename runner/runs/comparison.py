"""A run's activation comparison as MLflow can compare it: metrics, curves and one table."""

import json
import math
import statistics
from collections import defaultdict
from typing import Any

from runner.tracking.records import COMPARISON, RunRecord
from runner.tracking.views import Chart

TABLE_FILE = "activation_comparison.json"
_CHANGES = ("mean_output_change", "max_output_change", "flipped_share")
# A step is a whole number, so a nudge is counted in thousandths, and a steepness in tenths.
_STEPS = {"nudge": 1000, "steepness": 10}
_Measures = dict[tuple[str, float | None], float]
_NUDGE_SECTION = "Activations: a nudge of the weights, in thousandths of their length"
_STEEPNESS_SECTION = "Activations: the sigmoid's distance from the step, by steepness in tenths"
CHARTS = [
    *(Chart(_NUDGE_SECTION, f"{COMPARISON}nudge_{one}", has_log_steps=True) for one in _CHANGES),
    Chart(_STEEPNESS_SECTION, f"{COMPARISON}steepness_gap", has_log_steps=True),
]


def comparison_record(records: list[dict[str, Any]], own: str) -> RunRecord:
    """What to add to a run, from the records of its comparison. `own` is its activation."""
    addition, rows = RunRecord(), []
    for (name, amount), value in _measures(records, own).items():
        if not math.isfinite(value):
            continue
        words = name.replace("/", ": ").replace("_", " ")  # so that a cell can wrap
        if amount is None:
            addition.metrics[COMPARISON + name] = value
            rows.append([words, value])
        else:
            series = name.rpartition("/")[2].partition("_")[0]
            curve = addition.curves.setdefault(COMPARISON + name, {"epochs": [], "values": []})
            curve["epochs"].append(round(amount * _STEPS[series]))
            curve["values"].append(value)
            rows.append([f"{words} at {amount:g}", value])
    if rows:
        # As `log_table` writes it. The UI lines runs up by `input`, and shows their `output`.
        addition.artifacts[TABLE_FILE] = json.dumps({"columns": ["input", "output"], "data": rows})
        addition.tags["mlflow.loggedArtifacts"] = json.dumps(
            [{"path": TABLE_FILE, "type": "table"}]
        )
    return addition


def _measures(records: list[dict[str, Any]], own: str) -> _Measures:
    """Each value, by its name and the size of its nudge or its steepness.

    What the run's own activation does has a name with no activation in it as well, so that a
    perceptron and a sigmoid neuron meet in one chart and in one row.
    """
    of_own: _Measures = {}
    of_each: _Measures = {}
    corrections = defaultdict(list)
    for record in records:
        kind, activation = record["comparison"], record["activation"]
        if kind == "same_weights":
            of_each[f"{activation}/accuracy", None] = record["accuracy"]
        elif kind == "steepness":
            of_own["steepness_gap", record["amount"]] = record["mean_output_change"]
        elif kind == "nudge":
            for change in _CHANGES:
                of_each[f"{activation}/nudge_{change}", record["amount"]] = record[change]
                if activation == own:
                    of_own[f"nudge_{change}", record["amount"]] = record[change]
        elif kind == "correction":
            for change in _CHANGES:
                corrections[f"correction_{change}"].append(record[change])
    medians: _Measures = {
        (name, None): statistics.median(found) for name, found in corrections.items()
    }
    return medians | of_own | of_each
