"""Python calls once warm, on a usual input and on one ten times larger."""

import contextlib
import tempfile
import tracemalloc
import warnings

import pandas as pd
from measure import best_of, made_up_table, table
from peers import pipeline

import runner
from runner.config.plan import make_plan


def cases(n):
    gate = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 0, 0, 1]
    yield "`run()`, AND", runner.run, lambda: pipeline("perceptron", 6).fit(*gate)
    yield "`run(track=True)`, AND", lambda: runner.run(track=True), None
    yield (
        "`sweep`, 100 gate runs",
        lambda: runner.sweep("training.order=shuffle", seed=range(100 * n)),
        lambda: [pipeline("perceptron", 6).fit(*gate) for _ in range(100 * n)],
    )
    frame = made_up_table(100_000 * n, 20)
    x, y = frame.drop(columns="y").to_numpy(), frame.y.to_numpy()
    settings = ("neuron=sigmoid", "training.epochs=20", "dataset.test_fraction=0")
    run, model = runner.run(settings, x=x, y=y), pipeline("log_loss", 20).fit(x, y)
    yield (
        "`run(x=, y=)`, 100,000 x 20",
        lambda: runner.run(settings, x=x, y=y),
        lambda: model.fit(x, y),
    )
    yield "`predict`, those rows", lambda: run.predict(x), lambda: model.predict(x)
    frame.to_csv(file := f"{n}.csv", index=False)
    dataset = make_plan(["dataset=file", f"dataset.path={file}"]).jobs[0].spec.dataset
    yield "Loading those rows from CSV", lambda: dataset.load(0), lambda: pd.read_csv(file)


def peak_megabytes(call):
    tracemalloc.start()
    call()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def rows(quick):
    for sizes in zip(*map(cases, (1,) if quick else (1, 10)), strict=True):
        names, *sides = zip(*sizes, strict=True)
        cells = []
        for side in sides:
            calls = list(filter(None, side[: 1 if "AND" in names[0] else None]))
            cells.append(", ".join(f"{best_of(call) * 1000:,.1f}" for call in calls))
            cells.append(", ".join(f"{peak_megabytes(call):.0f}" for call in calls))
        yield names[0], *cells


def main(quick):
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        header = ("Call and usual input", "ms: 1x, 10x", "MB", "Peer's ms", "Peer's MB")
        table(header, rows(quick))
