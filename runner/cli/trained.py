"""`neuron predict` and `diff`: look into neurons that were trained earlier."""

import argparse
import sys
from pathlib import Path
from typing import Any

from runner.analysis.metrics import classification_metrics
from runner.analysis.parting import first_parting
from runner.cli.common import opened
from runner.cli.terminal import say, show, tell
from runner.config.params import as_params
from runner.datasets.readers.encoding import UNLABELLED
from runner.datasets.readers.unseen import NewRows
from runner.errors import BadInput
from runner.model.new_rows import read_rows
from runner.model.prediction import Predictor
from runner.model.result_file import ResultFile
from runner.names import PART_METRICS, counted, output_names
from runner.neurons.fast.parts import accuracy_and_loss, class_scores
from runner.reports.builder import save
from runner.reports.layout import Layout, on_two_lines
from runner.reports.tables import TextTable
from runner.runs import stored
from runner.tracking import selecting


def predict(arguments: argparse.Namespace) -> int:
    if arguments.bare and (arguments.metrics or arguments.format != "table"):
        raise BadInput("--bare writes only the classes. Remove --metrics and --format, or --bare.")
    if arguments.output and any(_is_same(arguments.output, file) for file in arguments.files):
        raise BadInput(f"{arguments.output} is one of the files to read. Give -o another name.")
    predictor = Predictor(_document(arguments.run, arguments.uri))
    options = {name: getattr(arguments, name) for name in ("header", "decimal", "sheet", "charset")}
    rows = read_rows(arguments.files, predictor, options)
    z, outputs, classes = predictor.respond(rows.x, rows.divisor)
    known = rows.y != UNLABELLED
    say(*rows.notes)
    if arguments.metrics and not known.any():
        raise BadInput(
            "--metrics needs labels: a target column, or folders named after the classes."
        )
    labels = dict(enumerate(predictor.classes))
    predicted = [labels[place] for place in classes.tolist()]
    if arguments.bare:
        _write_labels(arguments.output, predicted)
    elif arguments.output:
        _write_submission(arguments.output, rows, predictor.target_name, predicted)
    elif not arguments.metrics:
        answers: dict[str, list[Any]] = {"output": outputs.tolist()}
        if outputs.ndim == 2:
            answers = dict(zip(output_names(predictor.classes), outputs.T.tolist(), strict=True))
        own = (*answers, "class", "actual", "file")
        ids = {f"{name} (id)" if name in own else name: ids for name, ids in rows.ids.items()}
        columns = rows.sources | ids | answers | {"class": predicted}
        if known.any():
            columns["actual"] = [labels.get(place) for place in rows.y.tolist()]
        cells = list(map(list, zip(*columns.values(), strict=True)))
        show(TextTable(list(columns), cells), arguments.format)
    if known.any():
        z, y = z[known], rows.y[known]
        accuracy, loss = accuracy_and_loss(predictor.learner, z, y, predictor.spec.seed)
        found = {"accuracy": accuracy, "loss": loss}
        scores = class_scores(predictor.learner, z)
        found |= classification_metrics(scores, classes[known], y, predictor.classes)
        table = TextTable(["rows", *PART_METRICS], [[len(y), *map(found.get, PART_METRICS)]])
        table.layout = Layout(headings={"majority_baseline": on_two_lines("majority_baseline")})
        if arguments.metrics:
            show(table, arguments.format)
        elif arguments.format == "table" and not (arguments.output or arguments.bare):
            print()
            show(table)
        else:
            print(table.render("table"), end="", file=sys.stderr)
        if not known.all():
            left_out = counted(int((~known).sum()), "row")
            say(f"The metrics leave out {left_out} with no label, or another class.")
    return 0


def _is_same(output: Path, given: Path) -> bool:
    return output.exists() and given.exists() and output.samefile(given)


def _write_submission(path: Path, rows: NewRows, target: str, classes: list[str]) -> None:
    """Write what a competition asks for: each row's id, and its class under the target's name."""
    ids = rows.ids or {name: rows.sources[name] for name in ("file", "row") if name in rows.sources}
    cells = [list(row) for row in zip(*ids.values(), classes, strict=True)]
    save(path, TextTable([*ids, target], cells).render("csv"))
    say(f"Wrote {counted(len(cells), 'row')} to {path}.")


def _write_labels(path: Path | None, classes: list[str]) -> None:
    """Write one class on each line and nothing else, as a marking script expects."""
    text = "".join(f"{label}\n" for label in classes)
    if path is None:
        print(text, end="")
        return
    save(path, text)
    say(f"Wrote {counted(len(classes), 'row')} to {path}.")


def _document(reference: str, uri: str | None) -> ResultFile:
    if not reference.lower().endswith(".zip"):
        with opened(uri) as location:
            return stored.document_of(location, stored.one_run(location, reference))
    from runner.bundles.winner import winner_of

    return winner_of(Path(reference))


def diff(arguments: argparse.Namespace) -> int:
    with opened(arguments.uri) as location:
        if len(arguments.runs) == 1:
            runs = selecting.select(location, arguments.runs).runs
        else:
            runs = [stored.one_run(location, reference) for reference in arguments.runs]
        if len(runs) != 2:
            raise BadInput(
                f"A diff takes two runs, and this is {len(runs):,}. Name two: "
                "`neuron compare --each` lists them."
            )
        documents = [stored.document_of(location, run) for run in runs]
    ids = [run.run_id[:8] for run in runs]
    one, other = (as_params(run.settings) for run in runs)
    differing = [key for key in one | other if one.get(key) != other.get(key)]
    if differing:
        show(TextTable(["setting", *ids], [[k, one.get(k), other.get(k)] for k in differing]))
    else:
        tell("The settings are the same.")

    specs = stored.spec_of(documents[0]), stored.spec_of(documents[1])
    data = stored.checked_data(documents[0], specs[0]), stored.checked_data(documents[1], specs[1])
    parting = first_parting(specs, data)
    tell("", parting.verdict)
    if parting.rows:
        print()
        steps = [[run, *step] for run, step in zip(ids, parting.rows, strict=True)]
        show(TextTable(["run", *parting.columns], steps, digits=10))
    elif parting.is_same and documents[0]["weights"] != documents[1]["weights"]:
        tell(
            "Their stored weights differ only by rounding, or by which ones training.keep returns."
        )
    return 0
