"""The one assembly of a report: for a sweep that ends, for stored runs, and for a bundle.

Its HTML page needs nothing else: no network, no other file.
"""

import base64
import functools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from importlib import resources
from pathlib import Path
from typing import Any

import jinja2

from runner.analysis.boundary import moves, plane_of
from runner.analysis.finished import FinishedRun, Selection
from runner.analysis.head_to_head import TrialReader, head_to_head
from runner.analysis.result import Result
from runner.analysis.study import Study, study
from runner.analysis.summary import Summary
from runner.config.params import Settings, as_text, command_for, settings_in
from runner.errors import BadInput
from runner.examples import dense_row
from runner.reports import runs, summaries
from runner.reports.tables import TextTable, for_markdown

MOST_TABLE_ROWS = 2000
MOST_WINNERS = 16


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


def runs_to_study(selection: Selection, draw_rivalled: bool = True) -> dict[FinishedRun, bool]:
    """A single run, or a sweep's winners on its hardest datasets; and whether each is drawn.

    The winner on the hardest is always drawn, and with `draw_rivalled` any that had a rival.
    """
    if not selection.is_sweep:
        return dict.fromkeys(selection.runs, True)
    summary = Summary(selection.runs, selection.view)
    hardest = summary.hardest_first[:MOST_WINNERS]
    studied = {}
    for ranking in summary.rankings:
        if ranking.winner and ranking in hardest:
            had_rival = len(ranking.groups) > 1
            studied[ranking.winner.first] = ranking is hardest[0] or (draw_rivalled and had_rival)
    return studied


class Report:
    """A section for each run in `studied`, which gains its diagnosis, and a sweep's overview.

    Words and numbers are known at once; figures wait for `draw`. `result_of` trains a run again,
    and `trials_of` may spare that by reading its stored trials.
    """

    def __init__(
        self,
        selection: Selection,
        studied: dict[FinishedRun, bool],
        result_of: Callable[[FinishedRun], Result],
        trials_of: TrialReader | None = None,
    ) -> None:
        self.selection = selection
        self.sections: dict[FinishedRun, Section] = {}
        self.measured: dict[FinishedRun, dict[str, float]] = {}  # the metrics that a study adds
        self.omissions: list[str] = []  # winners that could not be trained again
        self._result_of = result_of
        self._to_draw: list[tuple[Section, Study]] = []
        for run, is_drawn in studied.items():
            try:
                found = study(result_of(run))
            except BadInput as reason:
                if not selection.is_sweep:
                    raise
                self.omissions.append(f"No figures for {run.name}: {reason}")
                continue
            run.metrics, run.diagnosis = run.metrics | found.metrics, found.diagnosis
            self.measured[run] = found.metrics
            self.sections[run] = _run_section(run, found, is_drawn)
            if is_drawn:
                self._to_draw.append((self.sections[run], found))
        self.summary = Summary(selection.runs, selection.view)
        self.comparisons = []
        if selection.is_sweep:
            self.comparisons = head_to_head(self.summary, trials_of or self._recomputed_trials)

    def _recomputed_trials(self, run: FinishedRun, metric: str) -> list[float]:
        return (self._result_of(run).trials or {})[metric]

    @functools.cached_property
    def overview(self) -> Section:
        """The first section of a sweep's page."""
        summary = self.summary
        section = Section(self.selection.title, self.selection.command)
        section.paragraphs = summaries.answer_lines(summary, self.comparisons)
        section.paragraphs += summaries.comparison_lines(summary, self.comparisons) + self.omissions
        if shortfall := summary.view.shortfall:
            failures = shortfall.failures[: summaries.MOST_LINES]
            section.paragraphs += [f"Failed: {name}: {reason}" for name, reason in failures]
        section.tables = [summaries.summary_table(summary)]
        shared = {
            key: value
            for key, value in summary.runs[0].settings.items()
            if all(run.settings.get(key) == value for run in summary.runs)
        }
        section.details = [("Settings", _settings_table(shared))]
        return section

    def draw(self, forks: int = 0, formats: Sequence[str] = ("png",)) -> None:
        """Add the figures to the sections and to their files."""
        if not (self._to_draw or self.selection.is_sweep):
            return
        from runner.reports.figures import canvas, gallery  # a result is shown before this loads

        waiting = []
        for section, found in self._to_draw:
            waiting += [(section, drawing) for drawing in gallery.for_run(found, section.heading)]
        if self.selection.is_sweep:
            drawings = gallery.for_sweep(self.summary, self.comparisons)
            waiting += [(self.overview, drawing) for drawing in drawings]
        rendered = canvas.render_all([drawing for _, drawing in waiting], formats, forks)
        for (section, drawing), files in zip(waiting, rendered, strict=True):
            section.files |= files
            section.figures.append((drawing.caption, files[f"{drawing.name}.png"]))
        self._to_draw = []  # each study holds its data

    def page(self, notice: Sequence[str] = ()) -> str:
        sections = list(self.sections.values())
        if self.selection.is_sweep:
            sections.insert(0, self.overview)
        return render_page(sections, notice)

    def sweep_files(self) -> dict[str, str | bytes]:
        """The overview's figures and tables, and the activation comparison of all the winners."""
        overview, files = self.overview, dict(self.overview.files)
        files["summary.csv"] = summaries.summary_table(self.summary, "csv").render("csv")
        paragraphs = [f"{for_markdown(paragraph)}\n" for paragraph in overview.paragraphs]
        files["summary.md"] = "\n".join([overview.tables[0].render("markdown"), *paragraphs])
        records = [runs.paired_record(comparison) for comparison in self.comparisons]
        for section in self.sections.values():
            records += section.records
            if figure := section.files.get("activation_comparison.png"):
                files.setdefault("activation_comparison.png", figure)
        if self.sections:
            files["activation_comparison.csv"] = runs.comparison_csv(records)
        return files

    def write(
        self, page: Path, figures: Path | None, forks: int = 0, notice: Sequence[str] = ()
    ) -> None:
        """Draw, and save the page; in `figures`, also each figure and table as a file."""
        self.draw(forks, ("png", "pdf") if figures else ("png",))
        save(page, self.page(notice))
        if figures is None:
            return
        for number, section in enumerate(self.sections.values(), 1):
            folder = figures / f"winner_{number}" if self.selection.is_sweep else figures
            for name, content in section.files.items():
                save(folder / name, content)
        if self.selection.is_sweep:
            for name, content in self.sweep_files().items():
                save(figures / name, content)


def save(path: Path, content: str | bytes) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    except OSError as error:
        raise BadInput(f"Cannot write {path}: {error.strerror}. Choose another place.") from None


def _run_section(run: FinishedRun, found: Study, is_drawn: bool) -> Section:
    result = found.result
    paragraphs = runs.data_lines(result.spec, result.data, run.chosen)
    section = Section(run.name, command_for(result.spec, run.chosen), paragraphs)
    section.findings = [line for line in (found.diagnosis, runs.correction_line(found)) if line]
    section.facts, section.tables = runs.result_lines(result), [runs.metrics_table(result)]
    if found.comparison is not None:
        outputs = runs.outputs_table(found.comparison)
        section.details.append(("The same weights under every activation", outputs))
        section.records = runs.comparison_records(found, run.name)
        section.files["activation_comparison.csv"] = runs.comparison_csv(section.records)
        if is_drawn and len(result.data.table.features) == 2:
            section.replay = _replay_of(result)
    if result.spec.learner.training.trace:
        section.details.append(("Step by step", runs.trace_table(result)))
    section.details.append(("Settings", _settings_table(settings_in(result.spec))))
    return section


def _settings_table(settings: Settings) -> TextTable:
    return TextTable(["setting", "value"], [[k, as_text(v)] for k, v in settings.items()])


def _replay_of(result: Result) -> dict[str, Any]:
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
