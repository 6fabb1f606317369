"""Stored runs become a bundle: their own files move into it, and their paths with them."""

import contextlib
import dataclasses
import json
import re
import shutil
import tempfile
from pathlib import Path

from runner.analysis.finished import FinishedRun, Selection, View
from runner.bundles import archive
from runner.bundles.archive import Bundle
from runner.config.params import command_for
from runner.config.spec import path_keys, resolve
from runner.datasets import preparation, spam
from runner.errors import BadInput, Failure
from runner.model.result_file import ResultFile
from runner.processes import spare_forks
from runner.reports.builder import Report, runs_to_study
from runner.reports.summaries import summary_table
from runner.reports.tables import ENDINGS
from runner.runs import stored
from runner.tracking import artifacts
from runner.tracking.connection import disconnect
from runner.tracking.location import Location
from runner.user_code import is_given, not_stored

_FOLDERS = re.compile(r"(?<![\w.)\]])(?:[A-Za-z]:)?(?:[/\\][^/\\:,'\"\n]+)+[/\\]")


def export(
    location: Location, selection: Selection, target: Path, with_report: bool = True
) -> None:
    """Write the runs as they are stored. Only the report trains any of them again."""
    with tempfile.TemporaryDirectory() as folder:
        bundle = _packed(location, selection, Path(folder))
        if with_report:
            disconnect()  # before any fork
            with contextlib.chdir(folder):  # as on the marker's machine
                bundle.texts["report.html"] = _page(bundle)
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=target.parent) as beside:
            archive.write(bundle, Path(folder), Path(beside, "draft.zip"))
            Path(beside, "draft.zip").replace(target)


def _packed(location: Location, selection: Selection, folder: Path) -> Bundle:
    """The runs and their tables, with their own files copied to `folder`."""
    command = selection.command or ""
    is_portable = not re.search(r"[/\\~]|tracking", command)
    manifest: dict[str, object] = {
        "title": selection.title if selection.is_sweep else None,
        "command": command if selection.is_sweep and is_portable else None,
        "view": dataclasses.asdict(_without_paths(selection.view)),
        "runs": [],
    }
    bundle, packer = Bundle(manifest, []), _Packer(location, folder)
    for number, run in enumerate(selection.runs, 1):
        document = packer.moved(run, stored.document_of(location, run))
        bundle.documents.append(document)
        logged = {k: v for k, v in run.metrics.items() if v != document["metrics"].get(k)}
        entry: dict[str, object] = {
            "id": run.run_id,
            "version": run.version,
            "logged_metrics": logged,
        }
        entry["sampling"] = run.sampling and dataclasses.asdict(run.sampling)
        bundle.manifest["runs"].append(entry)
        for name in archive.table_names(document):
            content = artifacts.read_artifact(location, run, name)
            bundle.texts[f"runs/{number}/{name}"] = content.decode()
    summary = bundle.summary()
    for ending, form in ENDINGS.items():
        bundle.texts[f"tables/summary.{ending}"] = summary_table(summary, form).render(form)
    return bundle


def _without_paths(view: View) -> View:
    """A failure's message may name a file, and with it the user's folders."""
    if view.shortfall is None:
        return view
    failures = [[_FOLDERS.sub("", text) for text in failure] for failure in view.shortfall.failures]
    shortfall = dataclasses.replace(view.shortfall, failures=failures)
    return dataclasses.replace(view, shortfall=shortfall)


def _page(bundle: Bundle) -> str:
    """Check that the bundle's own files give the stored results, and make its report."""
    preparation.forget()
    selection = bundle.selection()
    documents = dict(zip(selection.runs, bundle.documents, strict=True))
    by_data = {
        (json.dumps(d["config"]["dataset"]), d["provenance"]["data_hash"]): d
        for d in bundle.documents
    }
    # One run's figures are enough: a sweep over gates then stays under a megabyte.
    studied = runs_to_study(selection, draw_rivalled=False)
    try:
        for document in by_data.values():
            stored.checked_data(document, stored.spec_of(document))
        report = Report(
            selection,
            studied,
            lambda run: stored.recompute(documents[run]),
            document_of=documents.__getitem__,
        )
    except Failure as error:
        raise BadInput(
            f"{error}\nYour code must work with no other file beside it. "
            "For data, use dataset=file."
        ) from None
    if report.omissions:
        raise BadInput(report.omissions[0])
    report.draw(spare_forks())
    return report.page()


class _Packer:
    """Copies each of the user's files to the folder once, and points the configs at the copy."""

    def __init__(self, location: Location, folder: Path) -> None:
        self._location, self._folder = location, folder
        self._names: dict[object, str] = {}

    def moved(self, run: FinishedRun, document: ResultFile) -> ResultFile:
        config, provenance = document["config"], document["provenance"]
        if config["dataset"]["name"] == "arrays":
            raise BadInput(
                "This run's data came from Python and was not stored. Save it to a file, and run "
                "again with dataset=file."
            )
        for key in path_keys():
            section, name = key.split(".")
            value = config[section].get(name)
            if isinstance(value, list):
                config[section][name] = [self._pack(run, document, key, path) for path in value]
            elif value is not None:
                config[section][name] = self._pack(run, document, key, value)
        has_path = config["dataset"].get("path")
        chosen = [key for key in provenance["chosen"] if has_path or key != "dataset.path"]
        provenance["chosen"], provenance["command"] = chosen, command_for(resolve(config), chosen)
        return document

    def _pack(self, run: FinishedRun, document: ResultFile, key: str, path: str) -> str | None:
        section, name = key.split(".")
        values, provenance = document["config"][section], document["provenance"]
        is_code = name == "file"
        if is_code and is_given(path):
            raise not_stored(path)
        if values["name"] == "fashion":
            return None  # every copy has the same hash
        words = values.get("words")
        version = provenance["own_code"][f"{section}.file"] if is_code else str(words)
        if (path, version) not in self._names:
            shown = "mail_features.csv" if values["name"] == "spam" else path
            # A safe name in the zip. It keeps the ending, which says how to read the file.
            safe = re.sub(r"^[.-]|[^\w.-]", "_", Path(shown).name[-100:])
            self._names[path, version] = f"files/{len(self._names) + 1}/{safe}"
            target = self._folder / self._names[path, version]
            target.parent.mkdir(parents=True)
            if is_code:
                target.write_bytes(stored.own_source(self._location, run, document, section))
            elif values["name"] == "spam":  # private mail stays at home
                spam.save_table(spam.read_table(Path(path), words), target)
            elif Path(path).is_file():
                shutil.copyfile(path, target)
            else:
                raise BadInput(
                    f"The run's {path} is not here. Change to the folder that it ran in."
                )
        return self._names[path, version]
