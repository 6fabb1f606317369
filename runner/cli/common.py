"""What the commands that read a store share."""

import contextlib
from collections.abc import Iterator, Sequence

from runner.analysis.head_to_head import PairedComparison
from runner.analysis.summary import Summary
from runner.cli.terminal import say, tell
from runner.reports.summaries import MOST_LINES, answer_lines, comparison_lines
from runner.tracking.connection import disconnect
from runner.tracking.location import Location, locate


@contextlib.contextmanager
def opened(uri: str | None) -> Iterator[Location]:
    try:
        yield locate(uri)
    finally:
        disconnect()


def print_answer(
    summary: Summary, comparisons: Sequence[PairedComparison], form: str = "table"
) -> None:
    """Print what goes under a sweep's table: the answer, and the first few comparisons."""
    answers, compared = answer_lines(summary, comparisons), comparison_lines(summary, comparisons)
    if len(compared) > MOST_LINES:
        compared[MOST_LINES:] = [f"... and {len(compared) - MOST_LINES:,} more in the report."]
    write = tell if form == "table" else say  # a machine format has its stream to itself
    if form == "table" and (answers or compared):
        tell("")
    write(*answers, style="bold", hang=2)
    write(*compared, hang=2)
