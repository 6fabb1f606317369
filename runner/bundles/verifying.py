"""Recompute bundles from their configs alone, and judge them: each in a process, under limits."""

import contextlib
import importlib
import json
import os
import sys
import tempfile
import time
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from pathlib import Path

from runner.analysis.corrections import measure_corrections
from runner.analysis.finished import Shortfall
from runner.analysis.study import Study
from runner.bundles import agreement, archive
from runner.bundles.agreement import DIFFERENT, IDENTICAL, Agreement, worst
from runner.bundles.archive import SUMMARY, Bundle
from runner.bundles.assignment import Assignment
from runner.config.params import describe, settings_in
from runner.config.spec import RunSpec, resolve
from runner.datasets import preparation
from runner.errors import BadInput, Failure
from runner.examples import work_of_pass
from runner.model.result_file import ResultFile
from runner.names import HELD_OUT, counted
from runner.processes import CAN_FORK, CONTEXT, cores, end, start_process
from runner.reports.builder import Report, runs_to_study
from runner.reports.runs import run_tables
from runner.runs.completing import complete
from runner.runs.compute import compute, held_out_scores
from runner.runs.fingerprint import own_files
from runner.runs.records import git_state, result_document, versions

MOST_TRIALS = 10**6
MOST_WORK = 10**13  # stored inputs * epochs * trials, over the whole bundle
MOST_MEMORY = 8 * 2**30
CANNOT_RUN, WRONG_SET_UP = "cannot run", "wrong set-up"
_VERDICTS = ("identical", "within tolerance", "differs")
_RECOMPUTED = "All that follows was recomputed from the configs and the data in the bundle."
_MOST_NAMES = 10


@dataclass
class Request:
    """What the marker asks for."""

    run_code: bool
    assignment: Assignment | None = None
    page: Path | None = None  # where to write a report of the recomputed results
    figures: Path | None = None  # and its figures


@dataclass(frozen=True)
class Verdict:
    verdict: str
    reproduces: bool = False
    meets_assignment: bool | None = None
    runs: int | None = None
    detail: str = ""

    @property
    def passes(self) -> bool:
        return self.reproduces and self.meets_assignment is not False


@dataclass
class _Verifier:
    place: int
    process: BaseProcess
    folder: "tempfile.TemporaryDirectory[str]"
    deadline: float

    def close(self) -> None:
        end(self.process)
        self.folder.cleanup()


def verify_all(
    paths: Sequence[Path],
    request: Request,
    seconds: float,
    progress: Callable[[int], object] | None = None,
) -> list[Verdict]:
    """Judge each file, giving it so many seconds. `progress` hears of each verdict."""
    _warm_up(many=len(paths) > cores())
    verdicts = {}
    waiting = deque(enumerate(paths))
    running: dict[Connection, _Verifier] = {}
    try:
        while waiting or running:
            while waiting and len(running) < cores():
                place, path = waiting.popleft()
                folder = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
                reader, writer = CONTEXT.Pipe(duplex=False)
                task = path.absolute(), Path(folder.name).resolve(), request
                process = start_process(_work, writer, *task)
                writer.close()
                running[reader] = _Verifier(place, process, folder, time.monotonic() + seconds)
            soonest = min(verifier.deadline for verifier in running.values())
            ready = wait(list(running), min(max(soonest - time.monotonic(), 0), 60))
            for reader, verifier in list(running.items()):
                if reader in ready:
                    verdict = _receive(reader)
                elif time.monotonic() >= verifier.deadline:
                    late = f"It took over {seconds:g} s. Raise --time-limit to wait for it."
                    verdict = Verdict(CANNOT_RUN, detail=late)
                else:
                    continue
                reader.close()
                running.pop(reader).close()
                verdicts[verifier.place] = verdict
                if progress:
                    progress(1)
    finally:
        for verifier in running.values():
            verifier.close()
    return [verdicts[place] for place in range(len(paths))]


def _warm_up(many: bool) -> None:
    """Load once, and outside their time limit, what the forked verifiers would each load."""
    compute(resolve({"dataset": {"name": "xor"}}))
    versions()
    git_state()
    if CAN_FORK and many:
        for module in ("pandas", "scipy.special"):
            importlib.import_module(module)


def _work(writer: Connection, path: Path, folder: Path, request: Request) -> None:
    for stream in (1, 2):  # what a student's rule prints must not land in the table
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
    if sys.platform == "linux":
        import resource  # Windows has none

        with contextlib.suppress(ValueError):  # a lower limit is in force
            resource.setrlimit(resource.RLIMIT_DATA, (MOST_MEMORY, MOST_MEMORY))
    verdict = _verify(path, folder, request)
    writer.send_bytes(json.dumps(asdict(verdict)).encode())  # never a pickle


def _receive(reader: Connection) -> Verdict:
    try:
        return Verdict(**json.loads(reader.recv_bytes(10**6)))
    except (EOFError, OSError, ValueError, TypeError):
        return Verdict(CANNOT_RUN, detail="The process that recomputed it ended with no verdict.")


def _verify(path: Path, folder: Path, request: Request) -> Verdict:
    """Judge one bundle. `folder` is empty, and becomes the working folder."""
    os.environ["NEURON_FASHION_URL"] = ""  # never download
    try:
        bundle = archive.read(path, unpack_to=folder)
        os.chdir(folder)
        preparation.forget()
        return _judge(bundle, request)
    except (BadInput, Failure) as error:
        reason = str(error)
    except MemoryError:
        reason = f"It needs more than the limit of {MOST_MEMORY >> 30} GB of memory."
    except Exception as error:  # any value in a stranger's JSON may be of any type
        reason = str(archive.damaged(error))
    return Verdict(CANNOT_RUN, detail=" ".join(reason.split())[:600])


def _judge(bundle: Bundle, request: Request) -> Verdict:
    specs = [resolve(document["config"]) for document in bundle.documents]
    refuse_code_and_excess(specs, request.run_code)
    fresh, found = _recompute(bundle, specs)
    sentences = [found.where] if found.level > IDENTICAL else []
    sentences += _shortfall_note(bundle) + _file_notes(bundle)
    verdict = Verdict(_VERDICTS[found.level], found.level < DIFFERENT, runs=len(specs))
    if request.page:
        notice = [f"Verdict: {verdict.verdict}", *sentences, _RECOMPUTED]
        # None of the student's own words go in, so no title or command of theirs.
        selection = replace(fresh.selection(), title=counted(len(specs), "run"), command=None)
        if shortfall := selection.view.shortfall:
            selection.view = replace(selection.view, shortfall=replace(shortfall, failures=()))
        spec_of = dict(zip(selection.runs, specs, strict=True))
        complete(selection.runs, spec_of.__getitem__)
        documents = dict(zip(selection.runs, fresh.documents, strict=True))
        report = Report(
            selection,
            runs_to_study(selection),
            lambda run: compute(spec_of[run]),
            document_of=documents.__getitem__,
        )
        report.write(request.page, request.figures, notice=notice)
    elif "report.html" in bundle.changed_files()["Edited"] or bundle.manifest["format"] == 1:
        sentences.append("`neuron report FILE.zip` makes a page from the recomputed results.")
    if request.assignment:
        lacking, missed = request.assignment.faults(fresh, specs)
        if lacking and verdict.reproduces:
            verdict = replace(verdict, verdict=WRONG_SET_UP)
        verdict = replace(verdict, meets_assignment=not (lacking or missed))
        sentences.append(lacking or missed)
    return replace(verdict, detail=" ".join(sentences).strip())


def _recompute(bundle: Bundle, specs: list[RunSpec]) -> tuple[Bundle, Agreement]:
    """The bundle as its configs give it, and how far the one handed in agrees with that."""
    view = bundle.manifest["view"] | {"holds_out": True}
    fresh = Bundle(bundle.manifest | {"runs": [], "view": view}, [])
    in_results, in_tables, tables = [], [], dict(bundle.texts)
    runs = zip(specs, bundle.documents, bundle.manifest["runs"], strict=True)
    for number, (spec, reported, entry) in enumerate(runs, 1):
        result, chosen = compute(spec), tuple(reported["provenance"]["chosen"])
        computed = json.loads(json.dumps(result_document(result, chosen)))  # tuples become lists
        logged, metrics = entry["logged_metrics"], result.metrics
        if "correction_flips" in logged:
            metrics = metrics | Study(result, "", None, measure_corrections(result)).metrics
        if f"{HELD_OUT}_accuracy" in logged:
            metrics = metrics | held_out_scores(spec)
        fresh.documents.append(computed)
        known = {"logged_metrics": metrics, "sampling": asdict(result.sampling)}
        fresh.manifest["runs"].append(entry | known)
        in_store = agreement.compare_values("metrics", logged, metrics)
        found = worst([*agreement.compare_documents(reported, computed), in_store])
        if found.level > IDENTICAL:
            where = f"Run {number} ({describe(settings_in(spec), chosen)}): {found.where}."
            in_results.append(Agreement(found.level, f"{where} {_changes(reported, computed)}"))
        for name, table in run_tables(result).items():
            path = f"runs/{number}/{name}.csv"
            text = tables.pop(path, None)
            if (
                name == "trace"
                and not spec.learner.training.epochs
                and text
                and text.count("\n") == 1
            ):
                continue  # version 0.1 had no forward table, and stored only the columns' names
            in_tables.append(agreement.compare_table(path, text, table))
    in_tables += [Agreement(DIFFERENT, f"No run gives {n}.") for n in tables if n != SUMMARY]
    found = worst(in_results + in_tables)
    if found.level < DIFFERENT:
        text = tables.get(SUMMARY)
        found = worst([found, agreement.compare_summary(text, bundle.summary(), fresh.summary())])
    return fresh, found


def _shortfall_note(bundle: Bundle) -> list[str]:
    shortfall = bundle.manifest["view"].get("shortfall")
    if not shortfall:
        return []
    failed = f"; {len(shortfall['failures']):,} failed" if shortfall["failures"] else ""
    return [f"The sweep is partial, with {Shortfall(**shortfall)}{failed}."]


def _file_notes(bundle: Bundle) -> list[str]:
    """Name the files that are not as they were exported, and say what cannot be known."""
    notes = []
    for change, names in bundle.changed_files().items():
        shown = [name[:100] for name in names[:_MOST_NAMES]]
        if len(names) > _MOST_NAMES:
            shown.append(f"and {len(names) - _MOST_NAMES:,} more")
        if names:
            notes.append(f"{change} since the export: {', '.join(shown)}.")
    if None in bundle.manifest["files"].values():
        notes.append(
            "This older bundle has no hashes, so edits to its report and to its .md and .tex "
            "tables are not checked. Nor are its intervals and its mark on the best setting."
        )
    return notes


def refuse_code_and_excess(specs: list[RunSpec], run_code: bool) -> None:
    code = next((path for spec in specs for path in own_files(spec).values()), None)
    if code and not run_code:
        raise BadInput(f"It holds Python ({code}). Read that, and add --run-code if you trust it.")
    trials = [spec.repeats * (spec.folds or 1) for spec in specs]
    if sum(trials) > MOST_TRIALS:
        raise BadInput(f"It asks for {sum(trials):,} trials, past the limit of {MOST_TRIALS:,}.")
    sizes: dict[object, int] = {}
    work = 0
    for spec, count in zip(specs, trials, strict=True):
        if spec.dataset not in sizes:
            examples = preparation.prepare(spec.dataset, spec.seed).examples
            sizes[spec.dataset] = work_of_pass(examples.x)
        work += sizes[spec.dataset] * spec.learner.training.epochs * count
    if work > MOST_WORK:
        raise BadInput(
            f"It asks for {work:.0e} multiplications, past the limit of {MOST_WORK:.0e}."
        )


def _changes(reported: ResultFile, computed: ResultFile) -> str:
    then, now = reported["provenance"], computed["provenance"]
    names = {"data_hash": "the data", "own_code": "its own code", "code_hash": "the training code"}
    if reported["config"]["dataset"].get("reader_version") == 1:
        names["data_hash"] = "the data, or the way that its file is read (version 0.1 misread some)"
    changes = [name for key, name in names.items() if then.get(key) != now.get(key)]
    before, after = (p["versions"] | {"platform": p["platform"]} for p in (then, now))
    changes += [
        f"{name} ({before.get(name)} to {version})"
        for name, version in after.items()
        if before.get(name) != version
    ]
    return f"Changed since: {', '.join(changes)}." if changes else "Data and versions are the same."
