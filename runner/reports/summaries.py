"""A sweep's answer in words and as a table."""

from collections.abc import Sequence
from typing import Any

from runner.analysis.groups import Group
from runner.analysis.head_to_head import PairedComparison
from runner.analysis.ranking import Ranking, kind_of_loss
from runner.analysis.sampling import Sampling
from runner.analysis.statistics import Spread
from runner.analysis.summary import Summary
from runner.config.params import as_text, file_key, is_number, shown_value
from runner.examples import PARTS
from runner.names import HELD_OUT, STATISTICS, joined, out_of
from runner.reports.tables import TextTable, number_text

_USUAL_METRICS = ("epochs", "updates", "train_loss", *(f"{part}_accuracy" for part in PARTS))
MOST_LINES = 20
_MOST_NAMED = 6


def summary_table(
    summary: Summary,
    form: str = "table",
    groups: Sequence[Group] | None = None,
    extra: Sequence[str] = (),
) -> TextTable:
    """A row for each group. For people a mean shares a cell with its spread; in CSV it does not."""
    groups = groups or summary.groups
    extra = (*summary.view.show, *extra)
    keys, metrics = key_columns(summary), shown_metrics(summary, groups, extra)
    is_folded = any(len(group.runs) > 1 for group in groups)
    has_spread = is_folded or any(group.runs[0].has_trials for group in groups)
    for_people = form not in ("csv", "json")
    best = best_groups(summary)

    columns = list(keys)
    if summary.has_versions:
        columns.append("version")
    if is_folded:
        columns.append("runs")
    columns.append("outcome")
    for metric in metrics:
        columns.append(metric)
        if has_spread and not for_people:
            columns += [f"{metric}_std", f"{metric}_ci_low", f"{metric}_ci_high"]
    if best:
        columns.append("best")
    if summary.view.shortfall:
        columns.append("partial")
    if summary.each or not for_people:
        columns.append("run")

    table = TextTable(list(dict.fromkeys(columns)), [])
    for group in groups:
        cells = _cells(summary, group, metrics, group in best)
        if for_people:
            with_interval = metrics_with_interval(group, extra)
            cells |= {key: as_text(group.settings.get(key, "-")) for key in keys}
            cells |= {"best": "*" if group in best else "", "run": group.runs[0].run_id[:8]}
            for metric in metrics:
                if found := group.spread(metric):
                    cells[metric] = spread_text(found, metric in with_interval)
        table.rows.append([cells.get(column) for column in table.columns])
    if for_people:
        table.note = summary_note(groups, metrics)
    if form != "table":
        return table
    rows = []
    for group, row in zip(groups, table.rows, strict=True):
        rows.append([key_text(group, key, keys) for key in keys] + row[len(keys) :])
    return TextTable(table.columns, rows, table.note, plain=table)


def key_columns(summary: Summary) -> list[str]:
    return list(dict.fromkeys(summary.keys)) or ["dataset", "neuron"]


def key_text(group: Group, key: str, keys: Sequence[str]) -> str:
    """A setting's cell for people, in a table whose columns start with `keys`."""
    if key not in group.settings:
        return "-"
    own_file = file_key(group.settings, key)
    if own_file and own_file in keys:
        return str(group.settings[own_file])
    names = {shown_value(run.settings, key) for run in group.runs}
    # --group-by may fold several files into one row.
    return names.pop() if len(names) == 1 else as_text(group.settings[key])


def metrics_with_interval(group: Group, extra: Sequence[str]) -> list[str]:
    metrics = ["validation_accuracy", "test_accuracy", *extra]
    if not (group.spread("test_accuracy") or group.spread("validation_accuracy")):
        metrics.append("train_accuracy")
    return metrics


def summary_note(groups: Sequence[Group], metrics: Sequence[str]) -> str:
    notes = []
    if samplings := [group.first.sampling for group in groups if _has_interval(group)]:
        notes.append(interval_note(samplings))
    elif any(len(group.runs) > 1 or group.runs[0].has_trials for group in groups):
        notes.append("mean ± standard deviation.")
    if any(metric.startswith(HELD_OUT) for metric in metrics):
        notes.append("A held-out score is from training rows that were set aside in turn.")
    return " ".join(notes)


def outcome_text(group: Group) -> str:
    tally = [f"{runs:,} {outcome}" for outcome, runs in group.outcomes.most_common()]
    return ", ".join(tally) if len(tally) > 1 else group.runs[0].outcome


def _has_interval(group: Group) -> bool:
    found = group.spread("train_accuracy")
    return found is not None and found.ci_low is not None


def interval_note(samplings: Sequence[Sampling | None]) -> str:
    """Say what the intervals are intervals of."""
    over: dict[str, None] = {}
    for sampling in samplings:
        if sampling and sampling.is_exhaustive:
            over["over all seeds"] = None
        else:
            over["on new data from the same source"] = None
    return f"mean ± standard deviation [95% interval of the mean {', or '.join(over)}]."


def all_cells(summary: Summary) -> list[dict[str, Any]]:
    """For each group, all that a summary in CSV could say of it, by the column's name."""
    # Backwards, so that `epochs_std` ends as the spread of `epochs`, unless `show` names it.
    metrics = sorted({name for run in summary.runs for name in run.metrics}, reverse=True)
    best = best_groups(summary)
    metrics += summary.view.show
    return [_cells(summary, group, metrics, group in best) for group in summary.groups]


def _cells(summary: Summary, group: Group, metrics: Sequence[str], is_best: bool) -> dict[str, Any]:
    cells = {k: v if is_number(v) else as_text(v) for k, v in group.settings.items()}
    first, count = group.runs[0], len(group.runs)
    cells |= {"version": first.version, "runs": count, "outcome": outcome_text(group)}
    cells |= {"best": is_best, "run": first.run_id if count == 1 else None}
    cells["partial"] = str(summary.view.shortfall or "")
    for metric in metrics:
        if found := group.spread(metric):
            cells[metric] = found.mean
            cells |= {f"{metric}_{name}": getattr(found, name) for name in STATISTICS}
    return cells


def best_groups(summary: Summary) -> set[Group | None]:
    """The winners that had a rival."""
    return {ranking.winner for ranking in summary.rankings if len(ranking.groups) > 1}


def shown_metrics(summary: Summary, groups: Sequence[Group], extra: Sequence[str]) -> list[str]:
    wanted = [*_USUAL_METRICS, *(ranking.metric for ranking in summary.rankings)]
    if any(0 < (group.mean("converged") or 0) < 1 for group in groups):
        wanted.insert(0, "converged")
    if all(group.spread("correction_flips") for group in summary.groups):
        wanted.append("correction_flips")
    unique = dict.fromkeys((*wanted, *extra))
    return [metric for metric in unique if any(group.spread(metric) for group in groups)]


def spread_text(found: Spread, with_interval: bool = True) -> str:
    mean = number_text(found.mean)
    if found.std is None:
        return mean
    if not with_interval or found.ci_low is None or found.ci_high is None:
        return f"{mean} ± {number_text(found.std, 2)}" if found.std else mean
    interval = f"[{number_text(found.ci_low)}, {number_text(found.ci_high)}]"
    return f"{mean} ± {number_text(found.std, 2)} {interval}"


def _winner_line(summary: Summary, ranking: Ranking, compared: Sequence[PairedComparison]) -> str:
    if ranking.winner is None:
        return f"Best on {ranking.dataset}: none, as {ranking.why_no_winner}."
    reason = _winning_score(ranking)
    is_named = "variant" in ranking.winner.settings or "retrained" in ranking.winner.settings
    if is_named and len(ranking.groups) == 1:
        scores = []
        for metric in ("best_epoch", ranking.metric, "test_accuracy"):
            if found := ranking.winner.spread(metric):
                scores.append(f"{metric} {number_text(found.mean)}")
        return f"On {ranking.dataset}: {joined(scores)}."
    if len(ranking.groups) == 1:
        return f"On {ranking.dataset}, only one setting was tried ({reason})."
    if ranking.won_by_epochs:
        reason += ", then fewer epochs"
    line = f"Best on {ranking.dataset}: {summary.name_of(ranking.winner, ranking)} ({reason})."
    # Pairing can tell two settings apart where their scores alone cannot.
    evidence = [one for one in compared if one.is_evidence and one.metric == ranking.metric]
    told_apart = {frozenset(one.sides) for one in evidence}
    level = [one for one in ranking.level if frozenset((ranking.winner, one)) not in told_apart]
    names = [summary.name_of(group, ranking) for group in level[:_MOST_NAMED]]
    if len(level) > _MOST_NAMED:
        names.append(f"and {len(level) - _MOST_NAMED:,} more")
    return f"{line} Level with it: {'; '.join(names)}." if names else line


def _winning_score(ranking: Ranking) -> str:
    assert ranking.winner is not None
    return f"{ranking.metric} {number_text(ranking.winner.mean(ranking.metric) or 0)}"


def shortfall_lines(summary: Summary) -> list[str]:
    shortfall = summary.view.shortfall
    if shortfall is None:
        return []
    line = f"{shortfall.name} is partial, with {shortfall}"
    if shortfall.failures:
        line += f"; {len(shortfall.failures):,} failed"
    if shortfall.lacks_a_setting:
        line += ". There is no winner while a setting is missing"
    return [f"{line}."]


def answer_lines(summary: Summary, comparisons: Sequence[PairedComparison]) -> list[str]:
    """Name the winners. Where each dataset has one setting, say how the runs ended instead."""
    rankings, lines = summary.rankings, shortfall_lines(summary)
    if summary.view.shortfall and summary.view.shortfall.lacks_a_setting:
        return lines
    has_variants = "variant" in summary.varying or len(summary.final_rankings) < len(rankings)
    is_untuned = all(len(ranking.groups) == 1 for ranking in rankings)
    if len(rankings) > 1 and is_untuned and not has_variants:
        outcomes = [run.outcome for run in summary.runs]
        # A run that was only asked to do its epochs has not failed to converge.
        if "converged" in outcomes and not {"completed", "evaluated"} & set(outcomes):
            lines.append(f"{out_of(outcomes.count('converged'), len(outcomes), 'run')} converged.")
        if _has_one_yardstick(rankings):
            hardest = summary.hardest_first[0]
            lines.append(f"The hardest is {hardest.dataset} ({_winning_score(hardest)}).")
    else:
        lines += [_winner_line(summary, ranking, comparisons) for ranking in rankings]
    if summary.only_rescales():
        lines.append(
            "A step perceptron that starts at zero makes the same decisions at every learning "
            "rate: the rate only rescales its weights."
        )
    return lines


def _has_one_yardstick(rankings: list[Ranking]) -> bool:
    """Tell whether every dataset was scored for the same learner, and in the same way."""
    if not all(ranking.winner for ranking in rankings):
        return False
    ways = {(one.metric, one.groups[0].kind, kind_of_loss(one.groups[0])) for one in rankings}
    return len(ways) == 1


def comparison_lines(summary: Summary, comparisons: Sequence[PairedComparison]) -> list[str]:
    tested = [one for one in comparisons if one.has_interval]
    lines = [_comparison_line(one) for one in tested]
    if len(tested) > 1:
        which = "both" if len(tested) == 2 else f"all {len(tested):,}"
        lines.append(f"These intervals are wide enough for {which} to hold together.")
    if tested or not comparisons or summary.view.shortfall:
        return lines
    if any(len(one.pairs) > 1 for one in comparisons):
        return ["These runs are too old to compare without their data. Run the sweep again."]
    samplings = [side.first.sampling for one in comparisons for side in one.sides]
    if any(sampling is None or sampling.has_chance for sampling in samplings):
        return ["One seed gives no evidence of a difference between neurons. Add 'seed=range(5)'."]
    return ["Nothing in these runs is random, so further seeds would only repeat them."]


def _comparison_line(comparison: PairedComparison) -> str:
    found, (first, second) = comparison.difference, comparison.names
    size = f"{found.mean:+.3g}, 95% interval [{found.ci_low:+.3g}, {found.ci_high:+.3g}],"
    if comparison.is_evidence:
        direction = "higher" if found.mean > 0 else "lower"
        finding = f"{first} has a {direction} {comparison.metric} than {second}"
    else:
        finding = f"no evidence that {first} and {second} differ in {comparison.metric}"
    return f"On {comparison.where}: {finding} ({size} {len(comparison.pairs):,} pairs)."
