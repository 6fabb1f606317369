"""Gather the runs for a table, a report or a bundle, and find what their sweeps lack."""

import contextlib
import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from runner.analysis.finished import FinishedRun, Selection, Shortfall, View, setting_of
from runner.config.spec import all_settings
from runner.errors import BadInput, nearest
from runner.names import counted
from runner.tracking.artifacts import Lost, has_shape, is_whole, read_json
from runner.tracking.connection import uses_store
from runner.tracking.location import Location
from runner.tracking.reading import FINISHED, by_ids, children_of, experiment_ids, find_run, search
from runner.tracking.records import JOB_TAG, KIND_TAG, OWNER_TAG, began
from runner.tracking.recovery import Reader, is_result

SWEEP_FILE = "sweep.json"  # on a parent: its runs, and how to show them
SWEEP_FORMAT = 2
_SWEEP_SHAPE = {"command": str, "rank_by": str, "swept": list, "show": list, "runs": list}
_PLAN_SHAPE = {"planned_runs": int, "planned_settings": int, "failures": dict}  # not in format 1


@uses_store
def select(
    location: Location, references: Sequence[str], experiment: str | None = None
) -> Selection:
    """The runs that are named, where a sweep stands for all its runs; by default, every run."""
    reader = Reader(location)
    selections = [_select_one(reader, find_run(location, reference)) for reference in references]
    if experiment is not None or not references:
        known = experiment_ids(location)
        if experiment is not None and experiment not in known:
            raise BadInput(
                f"{location} has no experiment {experiment!r}. {nearest(experiment, known)}"
            )
        ids = list(known.values()) if experiment is None else [known[experiment]]
        runs = reader.results(search(location, ids, FINISHED))
        view = View(shortfall=_total(_partial_sweeps(reader, ids, {run.run_id for run in runs})))
        runs = _without_copies(reader, _without_lost_repeats(location, runs[::-1]))
        selections.append(Selection(runs, experiment or "All runs", view))
    reader.warn()
    if not any(selection.runs for selection in selections):
        raise BadInput(f"There are no finished runs there in {location}. Start with `neuron run`.")
    if len(selections) == 1:
        return selections[0]
    runs = list({run.run_id: run for selection in selections for run in selection.runs}.values())
    runs = _without_lost_repeats(location, runs)
    if any(selection.is_sweep for selection in selections):
        runs = _without_copies(reader, runs)
    shortfalls = [one.view.shortfall for one in selections if one.view.shortfall]
    return Selection(runs, counted(len(runs), "run"), View(shortfall=_total(shortfalls)))


def _partial_sweeps(reader: Reader, experiments: list[str], present: set[str]) -> list[Shortfall]:
    """What each sweep lacks, unless a later sweep has taken up its work."""
    shortfalls = []
    taken_up: set[str | None] = set()  # the commands and the runs of later sweeps
    parents = search(reader.location, experiments, f"tags.{KIND_TAG} = 'sweep'")
    for parent in sorted(parents, key=began, reverse=True):
        command, listed = parent.data.tags.get("command"), []
        with contextlib.suppress(Lost):
            listed = _read_sweep(reader.location, parent)["runs"]
        looks_whole = parent.data.metrics.get("runs_failed") == 0 and present.issuperset(listed)
        if not looks_whole and command not in taken_up:
            sweep = select_sweep(reader, parent)
            ids = {reader.originals[run.run_id] for run in sweep.runs}
            if sweep.view.shortfall and ids and ids.isdisjoint(taken_up):
                name = f"Sweep {parent.info.run_id[:8]}"
                shortfalls.append(replace(sweep.view.shortfall, name=name))
        taken_up.add(command)
        taken_up.update(reader.originals.get(run_id, run_id) for run_id in listed)
    return shortfalls


def _total(shortfalls: list[Shortfall]) -> Shortfall | None:
    if len(shortfalls) < 2:
        return shortfalls[0] if shortfalls else None
    planned = [one.planned or 0 for one in shortfalls]
    return Shortfall(
        finished=sum(one.finished for one in shortfalls),
        planned=sum(planned) if all(planned) else None,
        lacks_a_setting=any(one.lacks_a_setting for one in shortfalls),
        failures=[failure for one in shortfalls for failure in one.failures],
        name=f"The work of {len(shortfalls)} sweeps",
    )


def _without_copies(reader: Reader, runs: list[FinishedRun]) -> list[FinishedRun]:
    """Of a run and its copies keep the last, which may have gained a held-out score."""
    return list({reader.originals[run.run_id]: run for run in runs}.values())


def _without_lost_repeats(location: Location, runs: list[FinishedRun]) -> list[FinishedRun]:
    """Leave out a run that has lost its files, where it has been computed again."""
    if location.database is None:  # too slow to ask, and tables take the newest of repeats
        return runs
    copies = Counter(run.fingerprint for run in runs)
    repeats = [run for run in runs if copies[run.fingerprint] > 1]
    lost = {run for run in repeats if not is_whole(location, run)}
    replaced = {run.fingerprint for run in repeats if run not in lost}
    return [run for run in runs if not (run in lost and run.fingerprint in replaced)]


def _select_one(reader: Reader, run: Any) -> Selection:
    info, tags = run.info, run.data.tags
    if is_result(run):
        runs = reader.results([run])
        if not runs:
            raise BadInput(
                f"Run {info.run_id[:8]} was edited, and its result.json cannot be read. "
                "Run its command again."
            )
        return Selection(runs, info.run_name, command=tags.get("command"), is_sweep=False)
    sweep = select_sweep(reader, run)  # whatever its tags say, since they may have been edited
    if not sweep.runs and run.data.metrics.get("runs"):
        raise BadInput(
            f"Sweep {info.run_id[:8]} has lost its runs, or the {SWEEP_FILE} that lists them. "
            "Run its command again."
        )
    if not sweep.runs:
        why = tags.get("error") or f"its status is {info.status}"
        if info.status == "FINISHED":
            why = "neuron-runner did not write it, or its files are gone"
        raise BadInput(f"Run {info.run_id[:8]} holds no result: {why}")
    return sweep


def select_sweep(reader: Reader, parent: Any) -> Selection:
    location, info, experiment = reader.location, parent.info, [parent.info.experiment_id]
    children = list(search(location, experiment, children_of(info.run_id)))
    runs = {run.run_id: run for run in reader.results(children)}
    try:
        sweep = _read_sweep(location, parent)
        view = View(sweep["rank_by"], tuple(sweep["swept"]), tuple(sweep["show"]))
    except Lost:
        sweep, view = {"runs": [], "command": parent.data.tags.get("command")}, View()
        if runs:
            logging.getLogger(__name__).warning(
                f"Sweep {info.run_id[:8]} has lost its {SWEEP_FILE}, so it is taken to be its "
                f"children, ranked by {view.rank_by}. Run its command again to mend that."
            )
    # Version 0.1 made no copies: it listed the runs that it reused.
    reused = [run_id for run_id in sweep["runs"] if run_id not in runs and run_id.isalnum()]
    older = by_ids(location, info.experiment_id, reused)
    runs |= {run.run_id: run for run in reader.results(older)}
    order = dict.fromkeys([*sweep["runs"], *reversed(runs)])  # a stopped one lists few or none
    kept = [runs[run_id] for run_id in order if run_id in runs]

    failures = {}
    for child in children:
        if child.info.status == "FAILED":
            tags = child.data.tags
            failures[tags.get(JOB_TAG, child.info.run_name)] = tags.get("error", "")
    if has_shape(sweep, _PLAN_SHAPE):
        planned, failures = sweep["planned_runs"], failures | sweep["failures"]
        settings = {setting_of(run.settings) for run in kept}
        lacks_a_setting = len(settings) < sweep["planned_settings"]
    else:
        planned, lacks_a_setting = _planned_by_its_counts(parent, len(order)), True
    if planned is None or len(kept) < planned:
        shortfall = Shortfall(len(kept), planned, lacks_a_setting, list(failures.items()))
        view = replace(view, shortfall=shortfall)
    return Selection(kept, info.run_name, view, sweep["command"])


def _planned_by_its_counts(parent: Any, listed: int) -> int | None:
    """A sweep that ran to its end logged how many runs it had. One that was stopped did not."""
    counts = parent.data.metrics
    if "runs" not in counts or OWNER_TAG not in parent.data.tags:
        return listed if parent.info.status == "FINISHED" else None
    return max(listed, int(counts["runs"])) + int(counts.get("runs_failed", 0))


def _read_sweep(location: Location, parent: Any) -> dict[str, Any]:
    info = parent.info
    sweep = dict(read_json(location, info.run_id, SWEEP_FILE, info.artifact_uri, _SWEEP_SHAPE))
    try:
        sweep["rank_by"] = all_settings()["rank_by"].check("rank_by", sweep["rank_by"])
    except BadInput as error:
        raise Lost(str(error)) from None
    for key in ("runs", "swept", "show"):
        sweep[key] = [str(item) for item in sweep[key]]
    return sweep
