"""Whole sweep commands against the stock set-up, and against MLflow alone."""

import os
import sys
import tempfile
from pathlib import Path

from measure import NEURON, PEER, measure, table

FLOOR = str(Path(__file__).with_name("floor.py"))
RATES = "0.001,0.003,0.01,0.1"


def gates(runs):
    shared = ["dataset=and", "neuron=sigmoid", f"seed=range({runs})"]
    ours = [*shared, "training.epochs=20", "training.learning_rate=0.1", "training.order=shuffle"]
    return f"{runs:,} gate runs", runs, ours, shared


def images(runs):
    shared = ["dataset=fashion", "neuron=perceptron,sigmoid", f"seed=range({runs // 8})"]
    ours = [
        *shared,
        "dataset.classes=[0,6]",
        "training.epochs=20",
        f"training.learning_rate={RATES}",
    ]
    return f"{runs} T-shirt/shirt runs", runs, ours, [*shared, f"learning_rate={RATES}"]


def memory(measured):
    return f"{measured.resident_mb:.0f} / {measured.proportional_mb:.0f}"


def rows(cases):
    for name, runs, ours, theirs in cases:
        with tempfile.TemporaryDirectory() as folder:
            # Both sides start from a store that exists, and from warm caches.
            warm = [
                word for word in ours if "," not in word.partition("[")[0] and "range" not in word
            ]
            measure([NEURON, "run", *warm, "tracking.experiment=warm"], folder)
            measure([sys.executable, PEER, "store=peer"], folder)
            command = [NEURON, "run", "-m", *ours]
            own = measure(command, folder)
            again = measure(command, folder) if runs == 1000 else None
            measure([sys.executable, FLOOR, "record.json"], folder)
            writers = str(min(os.cpu_count(), 3))
            floor = measure([sys.executable, FLOOR, "record.json", str(runs), writers], folder)
            stock = [sys.executable, PEER, "-m", "store=peer", *theirs, "hydra/launcher=joblib"]
            peer = measure(stock, folder) if runs < 10_000 else None
        for label, found, has_floor in (
            (name, own, True),
            ("The same again, all reused", again, False),
        ):
            if found:
                yield (
                    label,
                    f"{found.seconds:.1f}",
                    f"{peer.seconds:.1f}" if peer else "",
                    f"{peer.seconds / found.seconds:.1f}x" if peer else "",
                    f"{found.seconds / floor.seconds:.2f}" if has_floor else "",
                    memory(found),
                    memory(peer) if peer else "",
                )


def main(quick):
    cases = [gates(200), images(48)]
    cases += [] if quick else [gates(1000), images(480), gates(10_000)]
    header = (
        "Sweep",
        "Ours, s",
        "Baseline, s",
        "Speed-up",
        "Times the floor",
        "Our MB (RSS / PSS)",
        "Baseline MB",
    )
    table(header, rows(cases))
