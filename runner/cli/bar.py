"""Show how far a long job has come, and leave nothing behind."""

import contextlib
import sys
import time
from collections.abc import Callable, Iterator

from runner.cli.terminal import is_styled, say
from runner.names import out_of

_SECONDS_BETWEEN_FRAMES = 0.1
_SECONDS_BETWEEN_LINES = 30


@contextlib.contextmanager
def progress_bar(total: int, noun: str, is_shown: bool) -> Iterator[Callable[[int], None]]:
    """Give a function to call as things get done. A log gets a line now and then, not a bar."""
    if not is_shown:
        yield lambda count: None
    elif is_styled(sys.stderr):
        with _bar(total, noun) as draw:
            yield _counter(draw, _SECONDS_BETWEEN_FRAMES)
    else:
        yield _counter(
            lambda done: say(f"Done: {out_of(done, total, noun)}."), _SECONDS_BETWEEN_LINES
        )


def _counter(report: Callable[[int], None], pause: float) -> Callable[[int], None]:
    """Add up what is done, and report it after each pause."""
    done, reported = 0, time.monotonic()

    def advance(count: int) -> None:
        nonlocal done, reported
        done += count
        if time.monotonic() - reported >= pause:
            reported = time.monotonic()
            report(done)

    return advance


@contextlib.contextmanager
def _bar(total: int, noun: str) -> Iterator[Callable[[int], None]]:
    from rich import progress  # slow to import, and only a terminal needs it
    from rich.console import Console

    bar = progress.Progress(
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        noun if total == 1 else f"{noun}s",
        progress.TimeRemainingColumn(),
        console=Console(stderr=True),
        transient=True,
        auto_refresh=False,  # its thread could hold a lock while we fork
        redirect_stdout=False,
        redirect_stderr=False,
    )
    task = bar.add_task("", total=total)
    with bar:
        bar.console.show_cursor()  # or a killed command would leave it hidden
        yield lambda done: bar.update(task, completed=done, refresh=True)
