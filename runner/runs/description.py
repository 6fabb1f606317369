"""A sweep's description in the MLflow UI: the links to its view, the answer and the table."""

import re
from collections.abc import Iterable, Sequence

from runner.analysis.summary import Summary
from runner.reports.summaries import summary_table
from runner.runs.landing import placed
from runner.tracking.records import LONGEST_TAG
from runner.tracking.views import view_link

_MOST_ROWS = 20
# All but letters, digits and harmless marks; and what would start emphasis or a link.
_MARKUP = re.compile(r"[^\w ,.;=()'±%/+-]|(?<![^\W_])_|_(?![^\W_])|(?<=www)\.", re.IGNORECASE)


def description(summary: Summary, answer: Sequence[str], experiment: str, parent_id: str) -> str:
    """Markdown that fits in a tag. What does not fit is in summary.md."""
    table_link = view_link(experiment, parent_id)
    charts_link = view_link(experiment, parent_id, charts=True)
    links = f"[Its runs, best first]({table_link}) · [Their curves]({charts_link})"
    groups = [group for _, group, _ in placed(summary)]
    table = summary_table(summary, groups=groups[:_MOST_ROWS])
    head, *rows = (_row(map(table.text, cells)) for cells in (table.columns, *table.rows))

    sentences = _fitting([escaped(line) for line in answer], LONGEST_TAG // 3)
    lines = _fitting([head, "|---" * len(table.columns) + "|", *rows], LONGEST_TAG // 2)
    note = escaped(table.note)
    if len(sentences) < len(answer) or len(lines) - 2 < len(groups):
        note += " The rest is in summary.md, under Artifacts."
    # The UI folds all but the first three lines away.
    return "\n\n".join([links, *sentences, "\n".join(lines), note]).strip()


def escaped(text: str) -> str:
    """Users' text stays text. The UI's Markdown knows no backslash before a < or an &."""
    return _MARKUP.sub(lambda mark: f"&#{ord(mark[0])};", text)


def _row(cells: Iterable[str]) -> str:
    return f"| {' | '.join(map(escaped, cells))} |"


def _fitting(lines: list[str], room: int) -> list[str]:
    """The first lines, as many as there is room for."""
    kept = []
    for line in lines:
        room -= len(line) + 2
        if room < 0:
            break
        kept.append(line)
    return kept
