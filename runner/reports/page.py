"""The report as one HTML page, which needs nothing else: no network, no other file."""

import base64
import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from importlib import resources
from typing import Any

import jinja2

from runner.analysis.boundary import moves, plane_of
from runner.analysis.result import Result
from runner.examples import dense_row
from runner.reports.tables import TextTable

MOST_TABLE_ROWS = 2000


@dataclass
class Section:
    """A run or a sweep's overview: its part of the page, and the files that go with it."""

    heading: str
    command: str | None = None
    paragraphs: list[str] = field(default_factory=list)
    facts: list[str] = field(default_factory=list)
    tables: list[TextTable] = field(default_factory=list)
    figures: list[tuple[str, bytes]] = field(default_factory=list)  # caption, PNG
    details: list[tuple[str, TextTable]] = field(default_factory=list)  # folded away
    replay: dict[str, Any] | None = None
    findings: list[str] = field(default_factory=list)  # the diagnosis, and what a correction does
    records: list[dict[str, Any]] = field(default_factory=list)  # of the activation comparison
    files: dict[str, str | bytes] = field(default_factory=dict)


def replay_of(result: Result) -> dict[str, Any]:
    """What the slider needs to redraw the boundary of a two-input neuron after each update."""
    data, plane, steps = result.data, plane_of(result, (0, 1), resolution=2), moves(result)

    def raw(row: int | None) -> list[float] | None:
        if row is None:
            return None
        point: list[float] = dense_row(data.table.x, data.rows[row]).tolist()
        return None if any(map(math.isnan, point)) else point

    return {
        "features": data.table.features,
        "classes": data.table.classes,
        "limits": plane.limits,
        "points": plane.points.tolist(),
        "targets": plane.y.tolist(),
        "transform": data.transform.as_dict(),
        "level": plane.model.threshold + plane.model.cut,
        "weights": steps.weights.tolist(),
        "labels": steps.labels,
        "examples": [raw(row) for row in steps.rows],
    }


def render_page(sections: list[Section], notice: Sequence[str] = ()) -> str:
    """The page as HTML, with the lines of `notice` in a box at its top."""
    files = resources.files(__package__)
    environment = jinja2.Environment(
        autoescape=True, trim_blocks=True, undefined=jinja2.StrictUndefined
    )
    environment.filters["base64"] = lambda content: base64.b64encode(content).decode()
    return environment.from_string((files / "report.html").read_text("utf-8")).render(
        sections=sections,
        notice=notice,
        script=(files / "replay.js").read_text("utf-8"),
        most_rows=MOST_TABLE_ROWS,
    )
