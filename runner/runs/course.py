"""The course of a sweep, for the command and for Python: check, reuse, store a parent, compute."""

import contextlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager

from runner.runs.sweep import Sweep

Progress = Callable[[int], object]


def _rounds(sweep: Sweep) -> Iterator[None]:
    """A grid is one round. A search has many."""
    if not sweep.plan.spaces:
        yield
        return
    from runner.runs.search import rounds

    for _ in rounds(sweep):
        sweep.identify()
        yield


def check(sweep: Sweep) -> None:
    """Nothing is stored until this has passed."""
    sweep.inspect()
    if sweep.plan.spaces:
        from runner.runs.search import check_search

        check_search(sweep)
        sweep.tasks, sweep.plan.left_out = [], []


def rehearse(sweep: Sweep) -> None:
    """Find what would be reused. A search can be followed only as far as its stored results."""
    for _ in _rounds(sweep):
        sweep.reuse()
        if sweep.to_do:
            return


def carry_out(
    sweep: Sweep,
    progress_bar: Callable[[int], AbstractContextManager[Progress]] | None = None,
    meanwhile: Callable[[], object] = int,
) -> None:
    """`progress_bar` is given the runs to expect. `meanwhile` is done while the store answers."""
    plan, logbook = sweep.plan, sweep.logbook
    with contextlib.ExitStack() as stack:
        progress: Progress = int
        for number, _ in enumerate(_rounds(sweep)):
            if number == 0 and logbook:
                logbook.claim(sweep.claims())
            reused = sweep.reuse(meanwhile if number == 0 else int)
            if number == 0 and logbook:
                logbook.open(sweep.rows)
            if number == 0 and progress_bar and (plan.spaces or sweep.to_do):
                progress = stack.enter_context(progress_bar(_expected(sweep)))
            progress(reused if plan.spaces else 0)
            if plan.launcher:
                from runner.runs.cluster import launch

                launch(sweep, progress)
            else:
                sweep.compute(progress)


def _expected(sweep: Sweep) -> int:
    seeds = (len(space["seed"].values) if "seed" in space else 1 for space in sweep.plan.spaces)
    return sum(seeds) * sweep.plan.options.search.trials or len(sweep.to_do)
