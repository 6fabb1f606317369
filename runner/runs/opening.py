"""The page that `neuron ui` opens, made afresh from what the store holds now."""

import logging
from itertools import islice
from typing import Any, NamedTuple

from runner.analysis.finished import View
from runner.analysis.summary import Summary
from runner.errors import Failure
from runner.runs import landing
from runner.tracking import reading, selecting, views
from runner.tracking.connection import uses_store
from runner.tracking.location import Location
from runner.tracking.ownership import scope
from runner.tracking.records import KIND_TAG
from runner.tracking.recovery import Reader

_MOST_RANKED = 1000


class Links(NamedTuple):
    first: str
    others: dict[str, str]  # by what each shows


@uses_store
def links_for(location: Location, reference: str | None) -> Links:
    """A sweep opens on its runs, and a named run on its page. By default, the latest command."""
    try:
        run = reading.find_run(location, reference or "last")
    except reading.NoSuchRun:
        if reference:
            raise
        return Links(views.runs_link("0"), {})  # MLflow's default experiment
    experiment, kind = run.info.experiment_id, run.data.tags.get(KIND_TAG)
    page = views.run_link(experiment, run.info.run_id)
    if kind == "sweep":
        view, about = _of_sweep(location, run), "The sweep's answer and figures"
    elif kind == "run" and not reference:
        view, about = _of_single_runs(location, experiment), "The latest run"
    else:
        return Links(page, {})
    try:
        views.save_view(location, experiment, view)
    except Failure:  # a read-only store, or another student's experiment
        unsaved = "The store did not take a new view, so choose what to show under Columns."
        logging.getLogger(__name__).warning(unsaved)
        return Links(views.plain_link(experiment, view), {about: page})
    curves = views.view_link(experiment, view.key, charts=True)
    return Links(views.view_link(experiment, view.key), {"The curves": curves, about: page})


def _of_sweep(location: Location, parent: Any) -> views.RunsView:
    reader, parent_id = Reader(location), parent.info.run_id
    selection = selecting.select_sweep(reader, parent)
    summary = Summary(selection.runs, selection.view)
    if summary.unscored:
        from runner.runs.stored import complete_stored  # it loads the compiled loop

        complete_stored(location, selection.runs)
        summary = Summary(selection.runs, selection.view)
    view = landing.sweep_view(parent_id, selection.title, summary, _MOST_RANKED)
    view.longest_name = reader.longest_name
    if reader.parents - {parent_id}:
        return landing.by_ids(view, (run.run_id for run in selection.runs))
    return view


def _of_single_runs(location: Location, experiment: str) -> views.RunsView:
    reader = Reader(location)
    condition = f"tags.{KIND_TAG} = 'run' AND {reading.mine(location)}"
    latest = islice(reading.search(location, [experiment], condition, landing.PAGE), landing.PAGE)
    summary = Summary(reader.results(latest), View(), each=True)
    view = landing.single_runs_view(f"runs-{scope(location)}", condition, summary)
    view.longest_name = reader.longest_name
    return view
