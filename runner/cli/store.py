"""The store, for a command that reads it."""

import contextlib
from collections.abc import Iterator, Sequence

from runner.analysis.finished import Selection
from runner.cli.output import say
from runner.tracking import reading
from runner.tracking.connection import disconnect
from runner.tracking.location import Location, locate


@contextlib.contextmanager
def opened(uri: str | None) -> Iterator[Location]:
    try:
        yield locate(uri)
    finally:
        disconnect()


def select(location: Location, names: Sequence[str], experiment: str | None = None) -> Selection:
    """The runs that the user named, with a word on any that were deleted."""
    selection = reading.select(location, names, experiment)
    if selection.gone:
        say(f"{selection.gone:,} of the sweep's runs have been deleted, and are left out.")
    return selection
