"""Every setting in order, from the best, as the choice of a winner would have them."""

from runner.analysis.finished import View
from runner.analysis.groups import Group
from runner.analysis.ranking import COSTS, Ranking, judging_rows, learners_among, score


def best_first(ranking: Ranking, view: View) -> list[Group]:
    """Settings that could not have won, as they diverged or learned nothing, come last."""
    groups = ranking.groups
    entrants = [group for group in groups if "diverged" not in group.outcomes]
    rows = judging_rows(entrants or groups, view.holds_out and len(groups) > 1)
    if entrants and view.rank_by in COSTS:
        entrants = learners_among(entrants, rows, view.rank_by)
    could_win = set(entrants)

    def order(group: Group) -> tuple[bool, bool, float, float, float]:
        value, epochs = score(group, ranking.metric)
        accuracy, _ = score(group, f"{rows}_accuracy")
        return "diverged" in group.outcomes, group not in could_win, value, accuracy, epochs

    return sorted(groups, key=order)
