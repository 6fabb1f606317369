"""The best setting of each kind of neuron, each studied with the weights that it learned."""

from dataclasses import dataclass

import numpy as np

from runner.analysis.activations import Nudge
from runner.analysis.finished import FinishedRun
from runner.analysis.groups import Group
from runner.analysis.ranking import Ranking, rank
from runner.analysis.study import Study
from runner.analysis.summary import Summary

MOST_RUNS = 12  # each is trained again
MOST_KINDS = 8
TABLE_NUDGE = 0.1  # one of NUDGES


@dataclass(frozen=True)
class Response:
    """What small changes do to one trained neuron. Unlike a study, it holds no data."""

    nudges: list[Nudge]  # under its own activation
    correction_flips: float | None  # medians; none if it made no correction
    correction_change: float | None
    size: int  # of its data: rows times inputs

    @property
    def table_nudge(self) -> Nudge:
        return next(nudge for nudge in self.nudges if nudge.amount == TABLE_NUDGE)


@dataclass(frozen=True)
class Side:
    ranking: Ranking
    group: Group
    response: Response  # of the group's first run


def response_of(study: Study) -> Response | None:
    if study.comparison is None:
        return None
    own = study.result.spec.learner.activation.name
    nudges = [nudge for nudge in study.comparison.nudges if nudge.activation == own]
    changes = [correction.mean_output_change for correction in study.corrections]
    change = float(np.median(changes)) if changes else None
    rows, inputs = study.result.data.examples.x.shape
    return Response(nudges, study.metrics.get("correction_flips"), change, rows * inputs)


def best_of_each_kind(summary: Summary) -> dict[Ranking, list[Group]]:
    """For the hardest datasets on which kinds met, as many as MOST_RUNS allows."""
    chosen, room = {}, MOST_RUNS
    for ranking in summary.hardest_first:
        best = _best_of_each_kind(summary, ranking)
        if len(best) > room:
            break
        if len(best) > 1:
            chosen[ranking] = best
            room -= len(best)
    return {ranking: chosen[ranking] for ranking in summary.rankings if ranking in chosen}


def _best_of_each_kind(summary: Summary, ranking: Ranking) -> list[Group]:
    assert ranking.winner is not None
    by_kind: dict[tuple[str, str], list[Group]] = {}
    for group in ranking.groups:
        if "diverged" not in group.outcomes:
            by_kind.setdefault(group.kind, []).append(group)
    by_kind[ranking.winner.kind] = [ranking.winner]
    best = []
    for groups in by_kind.values():
        winner = groups[0] if len(groups) == 1 else rank("", groups, summary.view).winner
        if winner:
            best.append(winner)
    rivals = [group for group in best if group is not ranking.winner][: MOST_KINDS - 1]
    return [group for group in best if group is ranking.winner or group in rivals]


def sides_of(summary: Summary, responses: dict[FinishedRun, Response]) -> list[Side]:
    """Those of `best_of_each_kind` that were studied, and have another to stand beside."""
    sides = []
    for ranking, groups in best_of_each_kind(summary).items():
        studied = [Side(ranking, g, responses[g.first]) for g in groups if g.first in responses]
        if len(studied) > 1:
            sides += studied
    return sides
