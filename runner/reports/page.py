"""The report as one HTML page, which needs nothing else: no network, no other file."""

import base64
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from importlib import resources
from typing import Any

import jinja2

from runner.analysis.activations import training_sample
from runner.analysis.boundary import moves, plane_of
from runner.analysis.result import Result
from runner.analysis.shares import percent
from runner.examples import dense_row
from runner.reports.figures.style import class_colour, class_shade
from runner.reports.tables import TextTable

MOST_TABLE_ROWS = 2000
_MOST_SCORED = 2000
_PAPER_WIDTH = 112  # the characters of a table that fit across A4
_LONGEST_WORD = 28  # a longer one may break anywhere


@dataclass
class Section:
    """A run or a sweep's overview: its part of the page, and the files that go with it."""

    heading: str
    command: str | None = None
    answer: list[str] = field(default_factory=list)  # what the section opens with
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
    """What the slider needs to redraw the regions over two inputs after each update."""
    data, plane, steps = result.data, plane_of(result, (0, 1), resolution=2), moves(result)

    sample, _ = training_sample(data.examples, _MOST_SCORED)
    layers = steps.weights.reshape(-1, *result.fit.layer.shape)
    right = []
    for layer in layers:
        z = replace(plane.model, layer=layer).z(sample.x, sample.divisor)
        predicted = plane.model.classes(z.T if plane.model.has_several_classes else z[0])
        right.append(int((predicted == sample.y).sum()))

    def raw(row: int | None) -> list[float] | None:
        if row is None:
            return None
        point: list[float] = dense_row(data.table.x, data.rows[row]).tolist()
        return None if any(map(math.isnan, point)) else point

    return {
        "features": data.table.features,
        "classes": data.table.classes,
        "colours": [class_colour(k) for k in range(len(data.table.classes))],
        "shades": [class_shade(k) for k in range(len(data.table.classes))],
        "limits": plane.limits,
        "points": plane.points.tolist(),
        "targets": plane.y.tolist(),
        "transform": data.transform.as_dict(),
        "level": plane.model.threshold + plane.model.cut,
        "fires_at_tie": plane.model.fires_at_tie,
        "right": right,
        "rows": f"{len(sample.y):,} training rows"
        if len(sample.y) == data.examples.ends[0]
        else f"{len(sample.y):,} sampled training rows",
        "weights": steps.weights.tolist(),
        "labels": steps.labels,
        "examples": [raw(row) for row in steps.rows],
    }


def answer_of(result: Result) -> str:
    """How well a run did, on the rows that tell the most."""
    if result.outcome == "diverged":
        return "Training diverged."
    parts = ["test", "validation", "train"]
    part = next(part for part in parts if f"{part}_accuracy" in result.metrics)
    rows = "training" if part == "train" else part
    mean = f", on average over {len(result.trials['trial']):,} trials" if result.trials else ""
    share = percent(result.metrics[f"{part}_accuracy"])
    who = "layer" if result.model.has_several_classes else "neuron"
    return f"The {who} gets {share} of the {rows} rows right{mean}."


def blocks_of(table: TextTable) -> list[list[list[str]]]:
    """A table's header and rows as text. One too wide for paper goes on in further blocks."""
    lines = [
        [table.text(cell) for cell in row] for row in (table.columns, *table.rows[:MOST_TABLE_ROWS])
    ]
    groups: list[list[int]] = [[]]
    used = 0
    for j, (name, *cells) in enumerate(zip(*lines, strict=True)):
        words = [*re.split(r"[\s_.]", name), *" ".join(cells).split()]
        width = min(max(map(len, words)), _LONGEST_WORD) + 2
        if used + width > _PAPER_WIDTH:
            groups.append([])
            used = 0
        groups[-1].append(j)
        used += width
    if len(groups) == 1:
        return [lines]
    numbers = ["line", *map(str, range(1, len(lines)))]  # they tie the blocks together
    return [
        [[number, *(line[j] for j in group)] for number, line in zip(numbers, lines, strict=True)]
        for group in groups
    ]


def render_page(sections: list[Section], notice: Sequence[str] = ()) -> str:
    """The page as HTML, with the lines of `notice` in a box at its top."""
    files = resources.files(__package__)
    environment = jinja2.Environment(
        autoescape=True, trim_blocks=True, undefined=jinja2.StrictUndefined
    )
    environment.filters["base64"] = lambda content: base64.b64encode(content).decode()
    environment.filters["png_width"] = lambda content: int.from_bytes(content[16:20])
    environment.filters["pieces"] = lambda name: re.split(r"(?<=[_.])", name)
    environment.filters["blocks"] = blocks_of
    environment.tests["long"] = lambda text: any(len(word) > _LONGEST_WORD for word in text.split())
    environment.tests["numeric"] = lambda text: re.match(r"[-+]?\.?\d", text)
    return environment.from_string((files / "report.html").read_text("utf-8")).render(
        sections=sections,
        notice=notice,
        script=(files / "replay.js").read_text("utf-8"),
        most_rows=MOST_TABLE_ROWS,
    )
