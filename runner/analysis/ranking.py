"""The best of the settings that were tried on one dataset. Test rows never choose."""

import math
from dataclasses import dataclass, field

from runner.analysis.finished import FinishedRun, View
from runner.analysis.groups import Group
from runner.names import HELD_OUT
from runner.neurons.activations import ACTIVATIONS
from runner.neurons.rules import NEURONS

COSTS = ("loss", "updates", "epochs")  # lower is better, and doing nothing costs least
_NEAR = 0.05  # in accuracy; on a few rows, even a run that hardly learned is level with the best


@dataclass(frozen=True, eq=False)
class Ranking:
    dataset: str
    groups: list[Group]
    metric: str
    winner: Group | None = None
    why_no_winner: str = ""
    level: list[Group] = field(default_factory=list)  # those that cannot be told from the winner
    won_by_epochs: bool = False  # whether another setting has the very same score
    unscored: list[Group] = field(default_factory=list)  # they need a held-out score

    @property
    def score(self) -> tuple[float, float]:
        """The winner's."""
        return score(self.winner, self.metric) if self.winner else (math.inf, 0)


def score(group: Group, metric: str) -> tuple[float, float]:
    """What a group is ranked by: the metric, then the epochs. Lower is better."""
    value, epochs = group.mean(metric), group.mean("epochs") or 0
    if value is None:
        return math.inf, epochs
    return round(value if metric.endswith(COSTS) else -value, 12), epochs


def rank(dataset: str, groups: list[Group], view: View) -> Ranking:
    entrants = [group for group in groups if "diverged" not in group.outcomes]
    rows = judging_rows(entrants or groups, view.holds_out and len(groups) > 1)
    metric = view.rank_by if view.rank_by in ("updates", "epochs") else f"{rows}_{view.rank_by}"
    unscored = [g for g in entrants if rows == HELD_OUT and not g.spread(f"{rows}_accuracy")]

    def no_winner(reason: str) -> Ranking:
        return Ranking(dataset, groups, metric, why_no_winner=reason, unscored=unscored)

    if view.shortfall and view.shortfall.lacks_a_setting:
        return no_winner("some of the sweep's settings have no run")
    if not entrants:
        return no_winner("every setting diverged")
    if unscored:
        return no_winner("some settings have no held-out score. Run them again as one sweep")
    if view.rank_by == "loss" and len(set(map(kind_of_loss, entrants))) > 1:
        return no_winner("their losses are of different kinds. Rank them by accuracy")
    if view.rank_by in COSTS and not (entrants := learners_among(entrants, rows, view.rank_by)):
        return no_winner("no setting learned to do better than always guessing the larger class")
    scores = {}
    for group in (group for group in entrants if group.spread(metric)):
        value, epochs = score(group, metric)
        scores[group] = value, score(group, f"{rows}_accuracy")[0], epochs
    if not scores:
        return no_winner(f"every setting lacks {metric}")

    winner, *others = sorted(scores, key=scores.__getitem__)
    is_step = "training.loss" not in winner.settings
    if view.rank_by == "loss" and is_step and others and winner.mean(metric):
        return no_winner("smaller weights lower a step's loss by themselves. Rank them by accuracy")
    level = [group for group in others if _is_level(winner, group, metric)]
    tied = [scores[group] for group in others if scores[group][:2] == scores[winner][:2]]
    by_epochs = any(one != scores[winner] for one in tied)
    return Ranking(dataset, groups, metric, winner, level=level, won_by_epochs=by_epochs)


def judging_rows(groups: list[Group], has_rivals: bool) -> str:
    if all(group.spread("validation_accuracy") for group in groups):
        return "validation"
    return HELD_OUT if has_rivals and _can_hold_out(groups[0].first) else "train"


def _can_hold_out(run: FinishedRun) -> bool:
    if "test_accuracy" not in run.metrics:
        return False
    if run.sampling is None:
        return "dataset.encoding" not in run.settings  # only data that is worked by hand has it
    return not run.sampling.is_complete and run.sampling.rarer >= 2


def needs_held_out(run: FinishedRun) -> bool:
    """Tell whether a run with rivals could be ranked only by a held-out score."""
    has_validation = "validation_accuracy" in run.metrics
    return _can_hold_out(run) and not has_validation and run.outcome != "diverged"


def _is_level(best: Group, other: Group, metric: str, at_most: float = math.inf) -> bool:
    gap = score(other, metric)[0] - score(best, metric)[0]
    return gap <= min(math.hypot(best.margin(metric), other.margin(metric)), at_most)


def learners_among(groups: list[Group], rows: str, rank_by: str) -> list[Group]:
    """Keep the settings that beat a guess and are level with the most accurate one."""
    accuracy, baseline = f"{rows}_accuracy", f"{rows}_majority_baseline"
    learners = []
    for group in groups:
        is_better = score(group, accuracy)[0] < score(group, baseline)[0]
        was_trained = "evaluated" not in group.outcomes
        if (is_better or group.mean(accuracy) == 1) and (was_trained or rank_by == "loss"):
            learners.append(group)
    best = min(learners, key=lambda group: score(group, accuracy), default=groups[0])
    learners = [group for group in learners if _is_level(best, group, accuracy, _NEAR)]
    # A run that was cut short has made fewer updates only because it has not finished.
    finished = [group for group in learners if group.mean("converged") == 1]
    return finished if finished and rank_by != "loss" else learners


def kind_of_loss(group: Group) -> object:
    """Losses compare only if they have the same formula and the same targets."""
    settings = group.settings
    name = settings["activation"]
    targets = ACTIVATIONS[name].targets if name in ACTIVATIONS else name
    if settings.get("neuron.targets") == "bipolar":
        targets = (-1, 1)
    return settings.get("training.loss"), targets, has_summed_loss(group)


def has_summed_loss(group: Group) -> bool:
    """Whether these are layers that train each class against the rest."""
    name, metrics = group.settings["neuron"], group.first.metrics
    is_joint = group.settings.get("neuron.layer") or (name in NEURONS and NEURONS[name].is_joint)
    classes = sum(key.startswith("train_class_") and key.endswith("_recall") for key in metrics)
    return classes > 2 and not is_joint
