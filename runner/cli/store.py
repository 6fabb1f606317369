"""The store, for a command that reads it."""

import contextlib
from collections.abc import Iterator

from runner.cli.output import say
from runner.tracking.connection import disconnect
from runner.tracking.location import Location, locate
from runner.tracking.records import Selection


@contextlib.contextmanager
def opened(uri: str | None) -> Iterator[Location]:
    try:
        yield locate(uri)
    finally:
        disconnect()


def mention_gone(selection: Selection) -> None:
    if selection.gone:
        say(f"{selection.gone:,} of the sweep's runs have been deleted, and are left out.")
