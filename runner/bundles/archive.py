"""A bundle as a zip file. Whoever made it is a stranger, so reading trusts no name and no size."""

import csv
import hashlib
import io
import json
import re
import shutil
import zipfile
import zlib
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from runner.analysis.finished import FinishedRun, Selection, Shortfall, View
from runner.analysis.sampling import Sampling
from runner.analysis.summary import Summary
from runner.config.params import settings_in
from runner.config.spec import path_keys, paths_in, resolve
from runner.errors import BadInput
from runner.model.result_file import ResultFile, open_result
from runner.reports.tables import ENDINGS

BUNDLE_FORMAT = 2
MOST_RUNS = 100_000
MOST_OWN_MEGABYTES = 1000  # data and code, which go to disk
MOST_TEXT_MEGABYTES = 200  # all else, which goes to memory
SUMMARY = "tables/summary.csv"
_MANIFEST, _RESULTS = "manifest.json", "results.jsonl"
_TABLE = re.compile(r"tables/summary\.csv|runs/\d{1,6}/(trials|trace)\.csv")
_LITTER = re.compile(r"^__MACOSX/|\.DS_Store\Z")
_OWN_FILE = re.compile(r"files/\d{1,6}/\w[\w.-]{0,99}")


@dataclass
class Bundle:
    """A bundle's content. `manifest["runs"]` has an entry for each document."""

    manifest: dict[str, Any]
    documents: list[ResultFile]
    texts: dict[str, str] = field(default_factory=dict)  # by name; once read, only the CSV tables
    hashes: dict[str, str] = field(default_factory=dict)  # of the files as they were found

    def own_files(self) -> set[str]:
        """The data and code that the configs name."""
        keys = [key.split(".") for key in path_keys()]
        values = [d["config"][section].get(name) for d in self.documents for section, name in keys]
        return {path for value in values for path in paths_in(value)}

    def selection(self) -> Selection:
        """The runs, in the order of their documents."""
        manifest = self.manifest
        runs: list[FinishedRun] = []
        for entry, document in zip(manifest["runs"], self.documents, strict=True):
            run = FinishedRun(
                settings_in(resolve(document["config"])),
                document["metrics"] | entry["logged_metrics"],
                document["outcome"],
                tuple(document["provenance"]["chosen"]),
                fingerprint=str(len(runs)),
                version=entry["version"],
                run_id=entry["id"],
                sampling=Sampling(**entry["sampling"]) if entry["sampling"] else None,
                data_hash=document["provenance"]["data_hash"],
            )
            runs.append(run)
        title, view = manifest["title"], View(**manifest["view"])
        if shortfall := manifest["view"].get("shortfall"):
            view = replace(view, shortfall=Shortfall(**shortfall))
        return Selection(runs, title or "", view, manifest["command"], is_sweep=title is not None)

    def summary(self) -> Summary:
        selection = self.selection()
        return Summary(selection.runs, selection.view)

    def changed_files(self) -> dict[str, list[str]]:
        """The files that are not as the manifest lists them, by what happened to them."""
        listed, found = self.manifest["files"], self.hashes
        return {
            "Edited": [name for name in found if listed.get(name) not in (None, found[name])],
            "Added": [name for name in found if name not in listed],
            "Removed": [name for name in listed if name not in found],
        }


def table_names(document: ResultFile) -> list[str]:
    """The names of the tables that a run with this config has."""
    config, names = document["config"], []
    if config["repeats"] > 1 or config["folds"]:
        names.append("trials.csv")
    if config["training"]["trace"]:
        names += [f"trace.{ending}" for ending in ENDINGS]
    return names


def upgrade_format_1(bundle: Bundle) -> None:
    """Add what format 1 lacks, and leave out the intervals and winners, whose meaning changed."""
    bundle.manifest["view"]["holds_out"] = False
    for entry in bundle.manifest["runs"]:
        entry["sampling"] = None
    if bundle.texts.get(SUMMARY):
        rows = list(csv.reader(io.StringIO(bundle.texts[SUMMARY], newline="")))
        changed = {i for i, name in enumerate(rows[0]) if name == "best" or "_ci_" in name}
        kept = io.StringIO()
        for row in rows:
            csv.writer(kept).writerow([cell for i, cell in enumerate(row) if i not in changed])
        bundle.texts[SUMMARY] = kept.getvalue()

    # The names of its files are known, but not their hashes.
    names = [_RESULTS, "report.html", *(f"tables/summary.{ending}" for ending in ENDINGS)]
    for number, document in enumerate(bundle.documents, 1):
        names += [f"runs/{number}/{name}" for name in table_names(document)]
    bundle.manifest["files"] = dict.fromkeys([*names, *sorted(bundle.own_files())])


def write(bundle: Bundle, folder: Path, target: Path) -> None:
    """Write the zip. `folder` holds the bundle's own files."""
    results = "".join(json.dumps(document) + "\n" for document in bundle.documents)
    texts = {name: text.encode() for name, text in ({_RESULTS: results} | bundle.texts).items()}
    own = sorted(bundle.own_files())
    own_size = sum((folder / name).stat().st_size for name in own)
    _check_sizes(own_size, sum(map(len, texts.values())), len(bundle.documents))
    hashes = {}
    with zipfile.ZipFile(target, "w") as archive:
        for name in [*texts, *own]:
            content = texts[name] if name in texts else (folder / name).read_bytes()
            hashes[name] = hashlib.sha256(content).hexdigest()
            archive.writestr(_entry(name), content)
        manifest = {"format": BUNDLE_FORMAT} | bundle.manifest | {"files": hashes}
        archive.writestr(_entry(_MANIFEST), json.dumps(manifest, indent=1))


def _entry(name: str) -> zipfile.ZipInfo:
    entry = zipfile.ZipInfo(name)  # with no date or owner
    entry.external_attr, entry.compress_type = 0o644 << 16, zipfile.ZIP_DEFLATED
    return entry


def read(path: Path, unpack_to: Path | None = None) -> Bundle:
    try:
        if path.exists() and not path.is_file():
            raise BadInput("It is not a file. Name the zip that `neuron export` wrote.")
        with zipfile.ZipFile(path) as archive:
            return _read(archive, unpack_to)
    except BadInput:
        raise
    except OSError as error:
        raise BadInput(f"It cannot be read: {error.strerror}. Check the path.") from None
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError):
        raise BadInput("It is not a zip file, or is damaged or locked. Export it again.") from None
    except (KeyError, TypeError, ValueError, AttributeError, csv.Error) as error:
        raise damaged(error) from None


def damaged(error: Exception) -> BadInput:
    return BadInput(
        f"It is not as `neuron export` wrote it ({type(error).__name__}: {str(error)[:100]}). "
        "Export it again."
    )


def _read(archive: zipfile.ZipFile, unpack_to: Path | None) -> Bundle:
    listed = [e for e in archive.infolist() if not e.is_dir() and not _LITTER.search(e.filename)]
    # A bundle that was unpacked and zipped again has a folder around it.
    roots = [e.filename for e in listed if e.filename.rpartition("/")[2] == _MANIFEST]
    if not roots:
        raise BadInput(f"It has no {_MANIFEST}, so it is no bundle. Make one with `neuron export`.")
    root = min(roots, key=len).removesuffix(_MANIFEST)
    entries = {entry.filename.removeprefix(root): entry for entry in listed}
    if len(entries) < len(listed):
        raise BadInput("It holds two files of one name. Export it again.")
    if any(e.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for e in listed):
        raise NotImplementedError  # the other methods unpack with no bound on memory
    own = {name: entry for name, entry in entries.items() if _OWN_FILE.fullmatch(name)}
    own_size = sum(entry.file_size for entry in own.values())
    _check_sizes(own_size, sum(entry.file_size for entry in listed) - own_size, 0)

    def text(name: str) -> str:
        with archive.open(entries[name]) as file:  # no further than the size that was checked
            return file.read(entries[name].file_size).decode("utf-8-sig", "replace")

    manifest = json.loads(text(_MANIFEST))
    if manifest["format"] not in (1, BUNDLE_FORMAT):
        raise BadInput("It is from a newer neuron-runner. Upgrade to open it.")
    _check_sizes(0, 0, len(manifest["runs"]))
    documents = [open_result(json.loads(line)) for line in text(_RESULTS).splitlines()]
    if not documents or len(documents) != len(manifest["runs"]):
        raise ValueError("its manifest and its results list different runs")
    bundle = Bundle(manifest, documents, {n: text(n) for n in entries if _TABLE.fullmatch(n)})
    if manifest["format"] == 1:
        upgrade_format_1(bundle)
    for name in sorted(entries.keys() - {_MANIFEST}):
        with archive.open(entries[name]) as file:
            assert isinstance(file, zipfile.ZipExtFile)
            bundle.hashes[name] = hashlib.file_digest(file, "sha256").hexdigest()
    for name in bundle.own_files():
        if name not in own:
            raise BadInput(f"Its config names {name!r}, which is not in it. Export it again.")
        if unpack_to is not None:
            (unpack_to / name).parent.mkdir(parents=True, exist_ok=True)
            with archive.open(own[name]) as source, (unpack_to / name).open("wb") as target:
                shutil.copyfileobj(source, target)
    return bundle


def _check_sizes(own: int, texts: int, runs: int) -> None:
    if own > MOST_OWN_MEGABYTES * 10**6 or texts > MOST_TEXT_MEGABYTES * 10**6 or runs > MOST_RUNS:
        raise BadInput(
            f"A bundle may unpack to {MOST_OWN_MEGABYTES} MB of data and {MOST_TEXT_MEGABYTES} MB "
            f"of results, from {MOST_RUNS:,} runs, and this is more. Export fewer runs."
        )
