"""Recompute a bundle from its configs alone, and judge it. This runs in a process of its own."""

import json
import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

from runner.analysis.corrections import measure_corrections
from runner.analysis.finished import Row, View
from runner.analysis.result import Result
from runner.analysis.study import Study
from runner.analysis.summary import Summary
from runner.bundles import agreement, archive, exporting
from runner.bundles.agreement import DIFFERENT, Agreement
from runner.bundles.archive import Bundle
from runner.bundles.assignment import Assignment
from runner.config.params import describe, params_of
from runner.config.spec import RunSpec, path_keys, resolve
from runner.datasets import preparation
from runner.errors import BadInput, Failure
from runner.model.result_file import ResultFile
from runner.runs.compute import compute
from runner.runs.expecting import check_expectations
from runner.runs.records import result_document

MOST_TRIALS = 10**6
MOST_WORK = 10**13  # rows * features * epochs * trials, over the whole bundle
MOST_MEMORY = 8 * 2**30
CANNOT_RUN, WRONG_SET_UP = "cannot run", "wrong set-up"
_VERDICTS = ("identical", "within tolerance", "differs")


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


def verify(path: Path, folder: Path, assignment: Assignment | None, run_code: bool) -> Verdict:
    """`folder` is empty, and becomes the working folder."""
    os.environ["NEURON_FASHION_URL"] = ""  # never download
    try:
        bundle = archive.read(path, unpack_to=folder)
        os.chdir(folder)
        preparation.forget()
        return _judge(bundle, assignment, run_code)
    except (BadInput, Failure) as error:
        reason = str(error)
    except MemoryError:
        reason = f"It needs more than the limit of {MOST_MEMORY >> 30} GB of memory."
    except Exception as error:  # any value in a stranger's JSON may be of any type
        reason = str(archive.damaged(error))
    return Verdict(CANNOT_RUN, detail=" ".join(reason.split())[:600])


def _judge(bundle: Bundle, assignment: Assignment | None, run_code: bool) -> Verdict:
    specs = [resolve(document["config"]) for document in bundle.documents]
    _refuse_code_and_excess(specs, run_code)
    fresh = Bundle(bundle.manifest | {"runs": []}, [])
    found, kept = Agreement(), {}
    runs = zip(specs, bundle.documents, bundle.manifest["runs"], strict=True)
    for place, (spec, reported, entry) in enumerate(runs):
        result = compute(spec)
        if place < 4:
            kept[place] = result
        chosen = tuple(reported["provenance"]["chosen"])
        computed = json.loads(json.dumps(result_document(result, chosen)))
        logged, further = entry["logged_metrics"], dict(result.metrics)
        if "correction_flips" in logged:
            further |= Study(result, "", None, measure_corrections(result)).metrics
        further = {name: further[name] for name in logged if name in further}
        one = agreement.compare_documents(reported, computed)
        one = one.then(agreement.compare_values("", logged, further))
        if one.level > found.level:
            name = describe(params_of(spec), chosen)
            changes = _changes(reported, computed)
            found = Agreement(one.level, f"Run {place + 1} ({name}): {one.where}. {changes}")
        fresh.documents.append(computed)
        fresh.manifest["runs"].append(entry | {"logged_metrics": further})
        fresh.texts |= exporting.tables_of(place + 1, result)
    if found.level < DIFFERENT:
        found = found.then(
            _compare_texts(bundle, fresh, lambda i: kept.get(i) or compute(specs[i]))
        )
    verdict = Verdict(
        _VERDICTS[found.level], found.level < DIFFERENT, None, len(specs), found.where
    )
    return _marked(verdict, fresh, specs, assignment) if assignment else verdict


def _refuse_code_and_excess(specs: list[RunSpec], run_code: bool) -> None:
    parts = (part for spec in specs for part in (spec.dataset, *vars(spec.learner).values()))
    code = next(filter(None, (getattr(part, "file", None) for part in parts)), None)
    if code and not run_code:
        raise BadInput(f"It holds Python ({code}). Read that, and add --run-code if you trust it.")
    trials = [spec.repeats * (spec.folds or 1) for spec in specs]
    if sum(trials) > MOST_TRIALS:
        raise BadInput(f"It asks for {sum(trials):,} trials, past the limit of {MOST_TRIALS:,}.")
    sizes: dict[object, int] = {}
    work = 0
    for spec, count in zip(specs, trials, strict=True):
        if spec.dataset not in sizes:
            sizes[spec.dataset] = preparation.prepare(spec.dataset, spec.seed).examples.x.size
        work += sizes[spec.dataset] * spec.learner.training.epochs * count
    if work > MOST_WORK:
        raise BadInput(
            f"It asks for {work:.0e} multiplications, past the limit of {MOST_WORK:.0e}."
        )


def _changes(reported: ResultFile, computed: ResultFile) -> str:
    then, now = reported["provenance"], computed["provenance"]
    names = {"data_hash": "the data", "own_code": "its own code", "code_hash": "the training code"}
    changes = [name for key, name in names.items() if then.get(key) != now.get(key)]
    before, after = (p["versions"] | {"platform": p["platform"]} for p in (then, now))
    changes += [
        f"{name} ({before.get(name)} to {version})"
        for name, version in after.items()
        if before.get(name) != version
    ]
    return f"Changed since: {', '.join(changes)}." if changes else "Data and versions are the same."


def _compare_texts(bundle: Bundle, fresh: Bundle, result_of: Callable[[int], Result]) -> Agreement:
    if not bundle.texts.keys() <= fresh.texts.keys():
        fresh.texts |= exporting.presented(fresh, result_of, drawn=False)
    found = Agreement()
    for name, text in bundle.texts.items():
        found = found.then(agreement.compare_texts(name, text, fresh.texts.get(name, "")))
    return Agreement(found.level, found.where and f"I{found.where[1:]}.")


def _marked(
    verdict: Verdict, fresh: Bundle, specs: list[RunSpec], assignment: Assignment
) -> Verdict:
    """Expectations are held against the recomputed numbers, never the reported ones."""
    hashes = [document["provenance"]["data_hash"] for document in fresh.documents]
    answers, fault = assignment.match(list(zip(specs, hashes, strict=True)))
    if fault and verdict.reproduces:
        verdict = replace(verdict, verdict=WRONG_SET_UP)
    rows, judged = exporting.rows_of(fresh), []
    for job, places in answers.items():
        paths = {k: v for k, v in params_of(job.spec).items() if k in path_keys()}
        for row in _best([rows[place] for place in places], assignment.rank_by):
            row.params |= paths  # `when` names files as the assignment does
            row.chosen = tuple(key for key in row.chosen if key not in paths)
            judged.append(row)
    checks = check_expectations(
        () if fault else assignment.expectations,
        list(dict.fromkeys(judged)),
        lambda row: fresh.documents[int(row.fingerprint)],
    )
    fault = fault or "; ".join(str(check) for check in checks if not check.met)
    return replace(verdict, meets_assignment=not fault, detail=f"{verdict.detail} {fault}".strip())


def _best(rows: list[Row], rank_by: str) -> list[Row]:
    """Of a sweep over the free settings, the winner is the answer, with all its seeds."""
    contests = Summary(rows, View(rank_by)).contests
    return [row for contest in contests if contest.winner for row in contest.winner.rows] or rows
