"""Stored runs become a bundle: their own files move into it, and their paths with them."""

import contextlib
import dataclasses
import json
import re
import shutil
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from runner.analysis.finished import Row, View
from runner.analysis.head_to_head import head_to_head
from runner.analysis.result import Result
from runner.analysis.summary import Summary
from runner.bundles import archive
from runner.bundles.archive import Bundle
from runner.config.params import command_for, params_of
from runner.config.spec import path_keys, resolve
from runner.datasets import preparation, spam
from runner.errors import BadInput, Failure
from runner.model.prediction import Predictor
from runner.model.result_file import ResultFile
from runner.processes import spare_forks
from runner.reports import builder
from runner.reports.page import render_page
from runner.reports.summaries import summary_table
from runner.reports.tables import ENDINGS
from runner.runs import stored
from runner.runs.records import run_tables
from runner.tracking import reading
from runner.tracking.connection import disconnect
from runner.tracking.location import Location
from runner.tracking.records import Selection


@contextlib.contextmanager
def packed(location: Location, selection: Selection) -> Iterator[tuple[Bundle, Path]]:
    """The runs as stored, with nothing recomputed, and the folder that holds their own files."""
    with tempfile.TemporaryDirectory() as scratch:
        packer = _Packer(location, Path(scratch))
        runs, documents, texts = [], [], {}
        for number, row in enumerate(selection.rows, 1):
            documents.append(document := packer.moved(row, stored.document_of(location, row)))
            logged = {k: v for k, v in row.metrics.items() if v != document["metrics"].get(k)}
            runs.append({"id": row.run_id, "version": row.version, "logged_metrics": logged})
            config = document["config"]
            names = ["trials.csv"] * (config["repeats"] > 1 or bool(config["folds"]))
            names += [f"trace.{ending}" for ending in ENDINGS] * config["training"]["trace"]
            for name in names:
                content = reading.read_artifact(location, row, name)
                texts[f"runs/{number}/{name}"] = content.decode()
        command = selection.command or ""
        is_portable = not re.search(r"[/\\~]|tracking", command)
        manifest = {
            "title": selection.title if selection.is_sweep else None,
            "command": command if selection.is_sweep and is_portable else None,
            "view": dataclasses.asdict(selection.view),
            "runs": runs,
        }
        yield Bundle(manifest, documents, texts), Path(scratch)


class _Packer:
    def __init__(self, location: Location, folder: Path) -> None:
        self._location, self._folder = location, folder
        self._names: dict[object, str] = {}

    def moved(self, row: Row, document: ResultFile) -> ResultFile:
        config, provenance = document["config"], document["provenance"]
        if config["dataset"]["name"] == "arrays":
            raise BadInput(
                "This run's data came from Python and was not stored. Save it to a file, and run "
                "again with dataset=file."
            )
        for key in path_keys():
            section, name = key.split(".")
            if config[section].get(name) is not None:
                config[section][name] = self._pack(row, document, section, name)
        has_path = config["dataset"].get("path")
        chosen = [key for key in provenance["chosen"] if has_path or key != "dataset.path"]
        provenance |= {"chosen": chosen, "command": command_for(resolve(config), chosen)}
        return document

    def _pack(self, row: Row, document: ResultFile, section: str, name: str) -> str | None:
        values, provenance = document["config"][section], document["provenance"]
        path, is_code = values[name], name == "file"
        if values["name"] == "fashion":
            return None  # every copy has the same hash
        words = values.get("words")
        version = provenance["own_code"][f"{section}.file"] if is_code else str(words)
        if (path, version) not in self._names:
            shown = "mail_features.csv" if values["name"] == "spam" else path
            self._names[path, version] = archive.own_file_name(len(self._names) + 1, shown)
            target = self._folder / self._names[path, version]
            target.parent.mkdir(parents=True)
            if is_code:
                target.write_bytes(stored.own_source(self._location, row, document, section))
            elif values["name"] == "spam":  # private mail stays at home
                spam.save_table(spam.read_table(Path(path), words), target)
            elif Path(path).is_file():
                shutil.copyfile(path, target)
            else:
                raise BadInput(
                    f"The run's {path} is not here. Change to the folder that it ran in."
                )
        return self._names[path, version]


def rows_of(bundle: Bundle) -> list[Row]:
    return [
        Row(
            params_of(resolve(document["config"])),
            document["metrics"] | entry["logged_metrics"],
            document["outcome"],
            tuple(document["provenance"]["chosen"]),
            fingerprint=str(number),
            version=entry["version"],
            run_id=entry["id"],
        )
        for number, (entry, document) in enumerate(
            zip(bundle.manifest["runs"], bundle.documents, strict=True)
        )
    ]


def summary_of(bundle: Bundle, rows: list[Row]) -> Summary:
    return Summary(rows, View(**bundle.manifest["view"]))


def winner_of(path: Path) -> ResultFile:
    """A bundle's one run, or its sweep's winner, for a use that needs none of its files."""
    try:
        bundle = archive.read(path)
        row = stored.the_one(summary_of(bundle, rows_of(bundle)), "It")
        document = bundle.documents[int(row.fingerprint)]
        if document["config"]["activation"]["file"]:
            raise BadInput("It has an activation in Python, which is not run from a bundle.")
        Predictor(document).check()
        return document
    except BadInput as error:
        raise BadInput(f"{path}: {error}") from None
    except (KeyError, TypeError, ValueError, AttributeError, IndexError) as error:
        raise BadInput(f"{path}: {archive.damaged(error)}") from None


def presented(bundle: Bundle, result_of: Callable[[int], Result], drawn: bool) -> dict[str, str]:
    """The tables and the report. Export draws the figures, and verify needs only the numbers."""
    manifest, rows = bundle.manifest, rows_of(bundle)
    summary = summary_of(bundle, rows)
    texts = {
        f"tables/summary.{ending}": summary_table(summary, form).render(form)
        for ending, form in ENDINGS.items()
    }

    def result(row: Row) -> Result:
        return result_of(int(row.fingerprint))

    parts, studied = [], dict.fromkeys(rows, True)
    if manifest["title"] is not None:
        matches = head_to_head(summary, lambda r, name: (result(r).trials or {})[name])
        parts.append(
            builder.describe_sweep(summary, matches, manifest["title"], manifest["command"])
        )
        # One run's figures are enough: a sweep over gates then stays under a megabyte.
        hardest = [contest.winner.rows[0] for contest in summary.hardest_first if contest.winner]
        studied = {row: row is hardest[0] for row in builder.winners_of(summary)}
    for batch in builder.explain_in_batches(studied, result):
        parts += batch.values()
    if drawn:
        builder.draw(parts, spare_forks())
    return texts | {"report.html": render_page([part.section for part in parts])}


def export(location: Location, selection: Selection, target: Path) -> None:
    with packed(location, selection) as (bundle, folder):
        disconnect()  # before any fork
        with contextlib.chdir(folder):  # as on the marker's machine
            preparation.forget()
            try:
                _check_data(bundle)
                bundle.texts |= presented(
                    bundle, lambda place: stored.recompute(bundle.documents[place]), drawn=True
                )
            except Failure as error:
                raise BadInput(
                    f"{error}\nYour code must work with no other file beside it. For data, use "
                    "dataset=file."
                ) from None
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=target.parent) as beside:
            archive.write(bundle, folder, Path(beside, "draft.zip"))
            Path(beside, "draft.zip").replace(target)


def _check_data(bundle: Bundle) -> None:
    distinct = {
        (json.dumps(d["config"]["dataset"]), d["provenance"]["data_hash"]): d
        for d in bundle.documents
    }
    for document in distinct.values():
        stored.checked_data(document, stored.spec_of(document))


def tables_of(number: int, result: Result) -> dict[str, str]:
    return {f"runs/{number}/{name}": text for name, text in run_tables(result).items()}
