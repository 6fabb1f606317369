"""The one neuron that a bundle stands for."""

import contextlib
import tempfile
from dataclasses import replace
from pathlib import Path

from runner.analysis.finished import FinishedRun
from runner.analysis.summary import Summary
from runner.bundles import archive
from runner.bundles.archive import Bundle
from runner.bundles.verifying import refuse_code_and_excess
from runner.config.spec import resolve
from runner.datasets import preparation
from runner.errors import BadInput
from runner.model.prediction import Predictor
from runner.model.result_file import ResultFile
from runner.runs.completing import complete


def winner_of(path: Path) -> ResultFile:
    """A bundle's one run, or its sweep's winner, for a use that needs none of its files."""
    try:
        bundle = archive.read(path)
        selection = bundle.selection()
        runs, view = selection.runs, replace(selection.view, holds_out=True)
        summary = Summary(runs, view)
        if summary.unscored:
            _score(path, bundle, runs)
            summary = Summary(runs, view)
        if summary.unscored:  # an old bundle with code keeps the winner that it had
            summary = bundle.summary()
        winner = summary.one_run("It", "Ask for a bundle of one run.")
        document = bundle.documents[summary.runs.index(winner)]
        if document["config"]["activation"]["file"]:
            raise BadInput("It has an activation in Python, which is not run from a bundle.")
        Predictor(document)
        return document
    except BadInput as error:
        raise BadInput(f"{path}: {error}") from None
    except (KeyError, TypeError, ValueError, AttributeError, IndexError) as error:
        raise BadInput(f"{path}: {archive.damaged(error)}") from None


def _score(path: Path, bundle: Bundle, runs: list[FinishedRun]) -> None:
    """Work out the held-out scores that a bundle from version 0.1 lacks, as `verify` does."""
    with tempfile.TemporaryDirectory() as folder, contextlib.suppress(BadInput):
        archive.read(path, unpack_to=Path(folder))
        with contextlib.chdir(folder):
            preparation.forget()
            specs = [resolve(document["config"]) for document in bundle.documents]
            refuse_code_and_excess(specs, run_code=False)
            complete(runs, dict(zip(runs, specs, strict=True)).__getitem__)
