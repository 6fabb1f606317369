"""Studies, figures and report sections: for runs as they finish, and for stored ones on demand."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from runner.analysis.activations import SAME_FLIPS
from runner.analysis.finished import Row
from runner.analysis.head_to_head import Match
from runner.analysis.result import Result
from runner.analysis.study import Study, study
from runner.analysis.summary import Summary
from runner.config.params import command_for, describe, params_of
from runner.reports import runs, summaries
from runner.reports.page import Section, render_page, replay_of
from runner.reports.tables import TextTable, for_markdown

if TYPE_CHECKING:
    from runner.reports.figures.canvas import Drawing

MOST_WINNERS = 16
_STUDIES_AT_ONCE = 8  # each holds its data until it is drawn


@dataclass
class Explained:
    """The files and the report section of a run, or of a sweep as a whole."""

    section: Section
    artifacts: dict[str, str | bytes] = field(default_factory=dict)
    comparisons: list[dict[str, Any]] = field(default_factory=list)
    metrics: dict[str, float] = field(default_factory=dict)
    diagnosis: str = ""
    findings: list[str] = field(default_factory=list)  # the diagnosis, and what a correction does
    drawings: "list[Drawing]" = field(default_factory=list)  # still to be rendered


def run_name(row: Row) -> str:
    return describe(row.params, row.chosen)


def winners_of(summary: Summary) -> dict[Row, bool]:
    """The first run of each winning setting, and whether it is drawn.

    Where there are many, the hardest datasets are studied. A setting that had no rival is drawn
    only if it is the hardest.
    """
    contests = summary.hardest_first[:MOST_WINNERS]
    return {
        contest.winner.rows[0]: len(contest.groups) > 1 or contest is contests[0]
        for contest in summary.contests
        if contest.winner and any(contest is other for other in contests)
    }


def describe_run(row: Row, found: Study, drawn: bool = True) -> Explained:
    from runner.reports.figures import gallery

    result, name = found.result, run_name(row)
    findings = list(filter(None, (found.diagnosis, runs.correction_line(found))))
    section = Section(name, command_for(result.spec, row.chosen))
    section.paragraphs = [*findings, *runs.data_lines(result.data)]
    section.facts, section.tables = runs.result_lines(result), [runs.metrics_table(result)]
    if outputs := runs.outputs_table(found):
        outputs.note = SAME_FLIPS
        section.details.append(("The same weights under every activation", outputs))
        if drawn and len(result.data.table.features) == 2:
            section.replay = replay_of(result)
    if result.spec.learner.training.trace:
        section.details.append(("Step by step", runs.trace_table(result)))
    section.details.append(("Settings", _settings_table(params_of(result.spec))))

    explained = Explained(
        section, {}, runs.comparison_records(found, name), found.metrics, found.diagnosis, findings
    )
    if explained.comparisons:
        explained.artifacts["activation_comparison.csv"] = runs.comparison_table(
            explained.comparisons
        ).render("csv")
    explained.drawings = gallery.for_run(found, name) if drawn else []
    return explained


def _settings_table(params: dict[str, str]) -> TextTable:
    return TextTable(["setting", "value"], [list(item) for item in params.items()])


def describe_sweep(
    summary: Summary, matches: list[Match], title: str, command: str | None
) -> Explained:
    from runner.reports.figures import gallery

    first = summary.rows[0].params
    shared = {k: v for k, v in first.items() if all(r.params.get(k) == v for r in summary.rows)}
    section = Section(
        title, command, [*summaries.answer_lines(summary), *summaries.match_lines(matches)]
    )
    section.tables = [summaries.summary_table(summary)]
    section.details = [("Settings", _settings_table(shared))]
    drawings = gallery.for_sweep(summary, matches)
    return Explained(section, comparisons=runs.match_records(matches), drawings=drawings)


def add_tables(overview: Explained, summary: Summary) -> None:
    """Call it once the runs have their ids."""
    table, paragraphs = overview.section.tables[0], overview.section.paragraphs
    overview.artifacts |= {
        "summary.csv": summaries.summary_table(summary, "csv").render("csv"),
        "summary.md": "\n".join(
            [table.render("markdown"), *(f"{for_markdown(p)}\n" for p in paragraphs)]
        ),
    }


def draw(explanations: Sequence[Explained], forks: int, formats: Sequence[str] = ("png",)) -> None:
    """Turn the waiting drawings into files, and into figures of the sections."""
    from runner.reports.figures.canvas import render_all

    waiting = [(explained, drawing) for explained in explanations for drawing in explained.drawings]
    files = render_all([drawing for _, drawing in waiting], formats, forks)
    for (explained, drawing), rendered in zip(waiting, files, strict=True):
        explained.artifacts |= rendered
        explained.section.figures.append((drawing.caption, rendered[f"{drawing.name}.png"]))
        explained.drawings = []


def explain_in_batches(
    rows: dict[Row, bool], recompute: Callable[[Row], Result]
) -> Iterator[dict[Row, Explained]]:
    """The caller draws each batch before it asks for the next, which frees the batch's data."""
    items = list(rows.items())
    for start in range(0, len(items), _STUDIES_AT_ONCE):
        batch = items[start : start + _STUDIES_AT_ONCE]
        yield {row: describe_run(row, study(recompute(row)), drawn) for row, drawn in batch}


def add_report(explained: Explained, winners: Sequence[Explained] = ()) -> None:
    """A sweep's page and comparison include those of its winners."""
    if winners:
        records = [*explained.comparisons, *(r for winner in winners for r in winner.comparisons)]
        explained.artifacts["activation_comparison.csv"] = runs.comparison_table(records).render(
            "csv"
        )
        for winner in reversed(winners):
            explained.artifacts |= {
                k: v for k, v in winner.artifacts.items() if k.startswith("activation_comparison.p")
            }
    explained.artifacts["report.html"] = render_page([e.section for e in (explained, *winners)])
