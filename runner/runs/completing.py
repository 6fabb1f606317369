"""Work out what a ranking needs and a run lacks: single runs have no held-out score."""

import contextlib
from collections.abc import Callable

from runner.analysis.finished import FinishedRun, View
from runner.analysis.sampling import sampling_of
from runner.analysis.summary import Summary
from runner.config.spec import RunSpec
from runner.datasets.preparation import prepare
from runner.errors import BadInput, Failure
from runner.runs.compute import held_out_scores


def complete(runs: list[FinishedRun], spec_of: Callable[[FinishedRun], RunSpec]) -> None:
    """`spec_of` raises BadInput for a run that cannot be computed here, which stays as it is."""
    for group in Summary(runs, View()).groups:
        if group.first.sampling is None:
            with contextlib.suppress(BadInput, Failure):
                spec = spec_of(group.first)
                group.first.sampling = sampling_of(spec, prepare(spec.dataset, spec.seed))
    for run in Summary(runs, View()).unscored:
        with contextlib.suppress(BadInput, Failure):
            run.metrics = run.metrics | held_out_scores(spec_of(run))
