"""Saved views of the UI's runs page, and the links to them.

A view is an experiment's tag, in the UI's own format. Only the browser tests can check it.
"""

import json
import time
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import quote, urlencode

from runner.tracking.connection import connect, uses_store
from runner.tracking.location import Location
from runner.tracking.reading import search
from runner.tracking.records import RANK_TAG

_VIEW_TAG = "mlflow.sharedViewState.neuron-"
_MOST_VIEWS = 100  # in an experiment; MLflow reads them all whenever it creates a run
_MOST_CURVES = 100
_MODE = {"workflowType": "machine_learning"}  # without it, a link opens a page about LLM traces


@dataclass(frozen=True)
class Chart:
    section: str
    metric: str
    has_log_steps: bool = False


@dataclass
class RunsView:
    """Which runs a page lists, in what order, and what it shows of them."""

    key: str
    title: str
    condition: str
    longest_name: int = 0
    columns: list[tuple[str, str, int]] = field(default_factory=list)  # kind, name, longest text
    charts: list[Chart] = field(default_factory=list)
    ranks: dict[str, str] = field(default_factory=dict)  # by run id; with none, newest first


def runs_link(experiment: str, **query: str) -> str:
    """A link to an experiment's runs. Like the others here, it follows the server's address."""
    return f"#/experiments/{experiment}/runs?{urlencode(_MODE | query, quote_via=quote)}"


def view_link(experiment: str, key: str, charts: bool = False) -> str:
    mode = {"compareRunsMode": "CHART"} if charts else {}
    return runs_link(experiment, viewStateShareKey=f"neuron-{key}", **mode)


def plain_link(experiment: str, view: RunsView) -> str:
    """A link to a view's runs that needs nothing stored. It cannot choose the columns."""
    return runs_link(experiment, searchFilter=view.condition, **_order(view))


def run_link(experiment: str, run_id: str) -> str:
    return f"#/experiments/{experiment}/runs/{run_id}?{urlencode(_MODE)}"


@uses_store
def save_view(location: Location, experiment: str, view: RunsView) -> None:
    client = connect(location)
    saved = {"name": view.title[:250], "createdAt": int(time.time() * 1000)}
    saved["state"] = json.dumps(_state(view), separators=(",", ":"))
    client.set_experiment_tag(experiment, _VIEW_TAG + view.key, json.dumps(saved))
    _write_ranks(location, experiment, view)
    tags = client.get_experiment(experiment).tags
    ours = [name for name in tags if name.startswith(_VIEW_TAG)]
    ours.sort(key=lambda name: _saved_at(tags[name]))
    for name in ours[:-_MOST_VIEWS]:
        client.delete_experiment_tag(experiment, name)


def _saved_at(text: str) -> int:
    try:
        return int(json.loads(text)["createdAt"])
    except (ValueError, KeyError, TypeError):  # it was edited
        return 0


def _write_ranks(location: Location, experiment: str, view: RunsView) -> None:
    """The UI sorts by one value of each run, and a ranking uses several, of several runs."""
    client = connect(location)
    ranked = search(location, [experiment], f"{view.condition} AND tags.{RANK_TAG} LIKE '%'")
    stored = {run.info.run_id: run.data.tags[RANK_TAG] for run in ranked}
    for run_id in stored.keys() - view.ranks.keys():
        client.delete_tag(run_id, RANK_TAG)
    for run_id, rank in view.ranks.items():
        if stored.get(run_id) != rank:
            client.set_tag(run_id, RANK_TAG, rank)


def _order(view: RunsView) -> dict[str, str]:
    if view.ranks:
        return {"orderByKey": f"tags.`{RANK_TAG}`", "orderByAsc": "true"}
    return {"orderByKey": "attributes.start_time", "orderByAsc": "false"}


def _state(view: RunsView) -> dict[str, Any]:
    # In pixels: room for the letters, and for the icons beside a name or a heading.
    widths = {"attributes.`Run Name`": min(max(45 + 7 * view.longest_name, 190), 420)}
    for kind, name, longest in view.columns:
        widths[f"{kind}.`{name}`"] = min(max(40 + 7 * len(name), 30 + 7 * longest), 300)
    sections = list(dict.fromkeys(chart.section for chart in view.charts))
    order = _order(view)
    return {
        "searchFilter": view.condition,
        "orderByKey": order["orderByKey"],
        "orderByAsc": order["orderByAsc"] == "true",
        "selectedColumns": list(widths)[1:],
        "columnOrder": list(widths),
        "columnWidths": widths,
        "runsHiddenMode": "SHOW_ALL",
        "compareRunCharts": [_chart(chart) for chart in view.charts],
        "compareRunSections": [
            {"uuid": name, "name": name, "display": True, "isReordered": True, "columns": 2}
            for name in sections
        ],
        "isAccordionReordered": True,  # or the UI would sort ours in among its own
    }


def _chart(chart: Chart) -> dict[str, Any]:
    return {
        "uuid": chart.metric,
        "type": "LINE",
        "metricSectionId": chart.section,
        "metricKey": chart.metric,
        "runsCountToCompare": _MOST_CURVES,
        "xAxisKey": "step",
        "xAxisScaleType": "log" if chart.has_log_steps else "linear",
        "scaleType": "linear",
        "lineSmoothness": 0,
    }
