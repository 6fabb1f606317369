"""`neuron predict`."""

import argparse
from pathlib import Path

import numpy as np

from runner.analysis.metrics import classification_metrics
from runner.cli.output import say, show
from runner.cli.store import opened
from runner.datasets.readers.encoding import UNLABELLED
from runner.errors import BadInput
from runner.examples import Floats, Labels
from runner.model.new_rows import read_rows
from runner.model.prediction import Predictor
from runner.model.result_file import ResultFile
from runner.names import PART_METRICS
from runner.neurons.fast.parts import accuracy_and_loss
from runner.reports.tables import TextTable
from runner.runs import stored


def execute(arguments: argparse.Namespace) -> int:
    predictor = Predictor(_document(arguments.run, arguments.uri))
    reading = {name: getattr(arguments, name) for name in ("header", "decimal", "sheet")}
    rows = read_rows(arguments.files, predictor, reading)
    z, outputs, classes = predictor.respond(rows.x, rows.divisor)
    known = rows.y != UNLABELLED
    say(*rows.notes)
    if arguments.metrics and not known.any():
        raise BadInput(
            "--metrics needs labels: a target column, or folders named after the classes."
        )
    if not arguments.metrics:
        names = np.array([*predictor.classes, None], object)
        columns = rows.sources | {"output": outputs.tolist(), "class": names[classes].tolist()}
        if known.any():
            columns["actual"] = names[rows.y].tolist()
        cells = list(map(list, zip(*columns.values(), strict=True)))
        show(TextTable(list(columns), cells), arguments.format)
    if known.any():
        table = _metrics(predictor, z[known], classes[known], rows.y[known])
        if arguments.metrics:
            show(table, arguments.format)
        elif arguments.format == "table":
            print()
            show(table)
        else:
            say(table.render("table").rstrip())
        if not known.all():
            say(f"The metrics leave out {(~known).sum():,} rows with no label, or another class.")
    return 0


def _document(reference: str, uri: str | None) -> ResultFile:
    if not reference.lower().endswith(".zip"):
        with opened(uri) as location:
            return stored.document_of(location, stored.one_run(location, reference))
    from runner.bundles.exporting import winner_of

    return winner_of(Path(reference))


def _metrics(predictor: Predictor, z: Floats, classes: Labels, y: Labels) -> TextTable:
    accuracy, loss = accuracy_and_loss(predictor.learner, z, y)
    metrics = {"accuracy": accuracy, "loss": loss} | classification_metrics(z, classes, y)
    return TextTable(["rows", *PART_METRICS], [[len(y), *map(metrics.get, PART_METRICS)]])
