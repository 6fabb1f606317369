"""The one assembly of a report: for a sweep that ends, for stored runs, and for a bundle."""

import functools
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from runner.analysis.finished import FinishedRun, Selection
from runner.analysis.head_to_head import TrialReader, head_to_head
from runner.analysis.result import Result
from runner.analysis.side_by_side import best_of_each_kind, response_of, sides_of
from runner.analysis.study import Study, study
from runner.analysis.summary import Summary
from runner.config.params import Settings, as_text, command_for, describe, settings_in
from runner.errors import BadInput
from runner.model.result_file import Curve, ResultFile
from runner.reports import runs, summaries
from runner.reports.folders import folder_names
from runner.reports.page import Section, answer_of, render_page, replay_of
from runner.reports.side_by_side import side_by_side_table
from runner.reports.tables import TextTable, for_markdown
from runner.reports.weights import layer_tables

if TYPE_CHECKING:
    from runner.reports.figures.canvas import Drawing

MOST_WINNERS = 16


def runs_to_study(selection: Selection, draw_rivalled: bool = True) -> dict[FinishedRun, bool]:
    """A single run, or a sweep's winners on its hardest datasets; and whether each is drawn.

    The winner on the hardest is always drawn, and with `draw_rivalled` any that had a rival.
    Where kinds of neuron met, the best of each kind is studied too, but not drawn.
    """
    if not selection.is_sweep:
        return dict.fromkeys(selection.runs, True)
    summary = Summary(selection.runs, selection.view)
    hardest = summary.hardest_first[:MOST_WINNERS]
    studied = {}
    for ranking in summary.rankings:
        if ranking.winner and ranking in hardest:
            had_rival = len(ranking.groups) > 1 or "variant" in ranking.winner.settings
            studied[ranking.winner.first] = ranking is hardest[0] or (draw_rivalled and had_rival)
    for groups in best_of_each_kind(summary).values():
        for group in groups:
            studied.setdefault(group.first, False)
    return studied


class Report:
    """A section for each run in `studied`, which gains its diagnosis, and a sweep's overview.

    Words and numbers are known at once; figures wait for `draw`. `result_of` trains a run again,
    and `trials_of` and `document_of` may spare that by reading what is stored.
    """

    def __init__(
        self,
        selection: Selection,
        studied: dict[FinishedRun, bool],
        result_of: Callable[[FinishedRun], Result],
        trials_of: TrialReader | None = None,
        document_of: Callable[[FinishedRun], ResultFile] | None = None,
    ) -> None:
        self.selection = selection
        self.sections: dict[FinishedRun, Section] = {}
        self.measured: dict[FinishedRun, dict[str, float]] = {}  # the metrics that a study adds
        self.omissions: list[str] = []  # runs that could not be trained again
        self._result_of, self._document_of = result_of, document_of
        self._to_draw: list[tuple[Section, Study]] = []
        responses = {}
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
            if response := response_of(found):
                responses[run] = response
            if is_drawn:
                self._to_draw.append((self.sections[run], found))
        self.summary = Summary(selection.runs, selection.view)
        self.sides = sides_of(self.summary, responses)
        self.comparisons = []
        if selection.is_sweep:
            self.comparisons = head_to_head(self.summary, trials_of or self._recomputed_trials)

    def _recomputed_trials(self, run: FinishedRun, metric: str) -> list[float]:
        return (self._result_of(run).trials or {})[metric]

    def curves_of(self, run: FinishedRun) -> dict[str, Curve]:
        if self._document_of:
            return self._document_of(run)["curves"]
        return self._result_of(run).curve_points()

    @functools.cached_property
    def overview(self) -> Section:
        """The first section of a sweep's page."""
        summary = self.summary
        section = Section(self.selection.title, self.selection.command)
        section.answer = summaries.answer_lines(summary, self.comparisons)
        compared = summaries.comparison_lines(summary, self.comparisons)
        section.paragraphs = [*section.answer, *compared, *self.omissions]
        if shortfall := summary.view.shortfall:
            failures = shortfall.failures[: summaries.MOST_LINES]
            section.paragraphs += [f"Failed: {name}: {reason}" for name, reason in failures]
        section.tables = [summaries.summary_table(summary)]
        if self.sides:
            section.tables.append(side_by_side_table(summary, self.sides))
        shared = {
            key: value
            for key, value in summary.runs[0].settings.items()
            if all(run.settings.get(key) == value for run in summary.runs)
        }
        section.details = [("Settings", _settings_table(shared))]
        return section

    def sweep_drawings(self) -> list["Drawing"]:
        """The figures of a sweep, with the main one first. A single run has none."""
        if not self.selection.is_sweep:
            return []
        from runner.reports.figures import gallery

        return gallery.for_sweep(self.summary, self.comparisons, self.sides, self.curves_of)

    def draw(self, forks: int = 0, formats: Sequence[str] = ("png",)) -> None:
        """Add the figures to the sections and to their files."""
        if not (self._to_draw or self.selection.is_sweep):
            return
        from runner.reports.figures import canvas, gallery  # a result is shown before this loads

        waiting = []
        for section, found in self._to_draw:
            waiting += [(section, drawing) for drawing in gallery.for_run(found, section.heading)]
        waiting += [(self.overview, drawing) for drawing in self.sweep_drawings()]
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
        if self.sides:
            table = side_by_side_table(self.summary, self.sides, for_people=False)
            files["side_by_side.csv"] = table.render("csv")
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
        if self.selection.is_sweep:
            _save_all(figures, self.sweep_files())
        for run, section in self.sections.items():
            _save_all(figures / self._folders[run], section.files)

    def write_others(self, figures: Path, forks: int = 0) -> Iterator[list[str]]:
        """Save the figures of each run that `write` did not draw, and yield any omission.

        One run is studied at a time, so memory does not grow with their number.
        """
        for run in self.undrawn:
            try:
                alone = Report(Selection([run], is_sweep=False), {run: True}, self._result_of)
            except BadInput as reason:
                yield [f"No figures for {run.name}: {reason}"]
                continue
            alone.draw(forks, ("png", "pdf"))
            _save_all(figures / self._folders[run], alone.sections[run].files)
            yield []

    @property
    def undrawn(self) -> list[FinishedRun]:
        drawn = {run for run, section in self.sections.items() if section.figures}
        return [run for run in self.summary.runs if run not in drawn]

    @functools.cached_property
    def _folders(self) -> dict[FinishedRun, str]:
        """Each run's folder, named by what sets the run apart. A single run needs none."""
        summary = self.summary
        if not self.selection.is_sweep:
            return dict.fromkeys(summary.runs, "")
        names = [describe(run.settings, summary.varying) or run.name for run in summary.runs]
        return dict(zip(summary.runs, folder_names(names, self.sweep_files()), strict=True))


def _save_all(folder: Path, files: Mapping[str, str | bytes]) -> None:
    for name, content in files.items():
        save(folder / name, content)


def save(path: Path, content: str | bytes) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    except OSError as error:
        raise BadInput(f"Cannot write {path}: {error.strerror}. Choose another place.") from None


def _run_section(run: FinishedRun, found: Study, is_drawn: bool) -> Section:
    result = found.result
    paragraphs = runs.data_lines(result.spec, result.data, run.chosen)
    section = Section(
        run.name, command_for(result.spec, run.chosen), [answer_of(result)], paragraphs
    )
    section.findings = [line for line in (found.diagnosis, runs.correction_line(found)) if line]
    section.facts, section.tables = runs.result_lines(result), runs.metrics_tables(result)
    section.tables += layer_tables(result)
    if found.comparison is not None:
        outputs = runs.outputs_table(found.comparison)
        title = "The same weights under every activation"
        if found.comparison.neuron is not None:
            name = result.data.table.classes[found.comparison.neuron]
            title += f": the neuron for {name} (class 1 here) against the rest"
        section.details.append((title, outputs))
        section.records = runs.comparison_records(found, run.name)
        section.files["activation_comparison.csv"] = runs.comparison_csv(section.records)
        if is_drawn and len(result.data.table.features) == 2:
            section.replay = replay_of(result)
    if result.spec.learner.training.trace:
        section.details.append(("Step by step", runs.trace_table(result)))
    section.details.append(("Settings", _settings_table(settings_in(result.spec))))
    return section


def _settings_table(settings: Settings) -> TextTable:
    return TextTable(["setting", "value"], [[k, as_text(v)] for k, v in settings.items()])
