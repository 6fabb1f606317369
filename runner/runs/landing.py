"""What the MLflow UI opens on: a sweep's runs from the best, or the latest single runs."""

from collections.abc import Iterable
from dataclasses import replace

from runner.analysis.groups import Group
from runner.analysis.places import best_first
from runner.analysis.ranking import Ranking
from runner.analysis.summary import Summary
from runner.config.params import as_text
from runner.examples import PARTS
from runner.runs import comparison
from runner.tracking.reading import children_of, one_of
from runner.tracking.records import RANK_TAG
from runner.tracking.views import Chart, RunsView

PAGE = 100  # the runs that the UI loads at a time
_MOST_IDS = 400  # a view is a tag, of at most 20,000 characters
_MOST_SETTINGS = 12
_USUAL_METRICS = ("test_accuracy", "validation_accuracy", "train_accuracy", "epochs", "updates")


def sweep_view(parent_id: str, title: str, summary: Summary, most_ranked: int) -> RunsView:
    """A sweep's children. Each rank is a write, so only the best `most_ranked` runs get one."""
    view = RunsView(parent_id, title, children_of(parent_id))
    if any(len(ranking.groups) > 1 for ranking in summary.rankings):
        ranks = list(_ranks(summary).items())
        view.ranks = dict(ranks[:most_ranked])
        view.columns.append(("tags", RANK_TAG, max(map(len, view.ranks.values()))))
    _fill(view, summary)
    if summary.view.shortfall and summary.view.shortfall.failures:
        view.columns.append(("tags", "error", 40))
    return view


def by_ids(view: RunsView, run_ids: Iterable[str]) -> RunsView:
    """The same view for a sweep of version 0.1, whose reused runs are another sweep's children."""
    best = list(dict.fromkeys((*view.ranks, *run_ids)))[:_MOST_IDS]
    ranks = {run_id: view.ranks[run_id] for run_id in best if run_id in view.ranks}
    return replace(view, condition=one_of(best), ranks=ranks)


def single_runs_view(key: str, condition: str, summary: Summary) -> RunsView:
    view = RunsView(key, "Single runs, newest first", condition)
    _fill(view, summary)
    return view


def placed(summary: Summary) -> list[tuple[int, Group, Ranking]]:
    """Every setting with its place on its dataset: the winners first, then the seconds."""
    found = []
    for ranking in summary.rankings:
        for place, group in enumerate(best_first(ranking, summary.view), 1):
            found.append((place, group, ranking))
    return sorted(found, key=lambda entry: entry[0])


def _ranks(summary: Summary) -> dict[str, str]:
    """Each run has its setting's place. Tags are sorted as text, so places have equal widths."""
    places, ranks = placed(summary), {}
    digits = len(str(places[-1][0]))
    for place, group, ranking in places:
        rank = str(place).zfill(digits)
        if ranking.winner is None:
            rank += " (no winner)"
        for run in sorted(group.runs, key=lambda run: run.settings["seed"]):
            # The first seed stays on top, as it has the held-out score and the figures.
            ranks[run.run_id] = rank if run is group.first else f"{rank}="
    return ranks


def _fill(view: RunsView, summary: Summary) -> None:
    """Add the settings that vary, the main metrics and the curves."""
    runs = summary.runs
    logged = {name for run in runs for name in run.metrics}
    ranked_by = [ranking.metric for ranking in summary.rankings]
    wanted = dict.fromkeys((*ranked_by, *summary.view.show, *_USUAL_METRICS, "train_loss"))
    metrics = [("metrics", name, 7) for name in wanted if name in logged]
    view.columns += metrics[:2]  # in sight on a small screen, where the names show the settings
    for key in summary.varying[:_MOST_SETTINGS]:
        longest = max(len(as_text(run.settings.get(key, ""))) for run in runs)
        view.columns.append(("params", key, longest))
    view.columns += metrics[2:]
    view.columns.append(("tags", "outcome", 11))
    for name in (f"{part}_{measure}" for measure in ("accuracy", "loss") for part in PARTS):
        if name in logged:
            view.charts.append(Chart("Learning curves, by epoch", name))
    view.charts += comparison.CHARTS  # the UI leaves out a chart that no run has values for
