"""A sweep's answer in words and as a table."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from runner.analysis.head_to_head import Match
from runner.analysis.statistics import Spread
from runner.analysis.summary import Contest, Group, Summary
from runner.examples import PARTS
from runner.reports.tables import TextTable, number_text

_USUAL_METRICS = ("epochs", "updates", "train_loss", *(f"{part}_accuracy" for part in PARTS))
_STATISTICS = ("std", "ci_low", "ci_high")
MOST_LINES = 20


def summary_table(
    summary: Summary,
    form: str = "table",
    groups: Sequence[Group] | None = None,
    extra: Sequence[str] = (),
) -> TextTable:
    """For people, a mean shares a cell with its spread. CSV and JSON give each its own column."""
    groups = summary.groups if groups is None else groups
    extra = (*summary.show, *extra)
    for_people = form not in ("csv", "json")
    keys = summary.keys or ["dataset", "neuron"]
    everywhere = ["correction_flips"] * all(g.spread("correction_flips") for g in summary.groups)
    share = ["converged"] * any(0 < (g.mean("converged") or 0) < 1 for g in groups)
    ranked = (contest.metric for contest in summary.contests)
    wanted = dict.fromkeys((*share, *_USUAL_METRICS, *ranked, *everywhere, *extra))
    metrics = [metric for metric in wanted if any(group.spread(metric) for group in groups)]
    is_folded = any(len(group.rows) > 1 for group in groups)
    has_spread = is_folded or any("epochs_std" in group.rows[0].metrics for group in groups)
    winners = {contest.winner for contest in summary.contests if len(contest.groups) > 1}

    records = []
    for group in groups:
        record: dict[str, Any] = {
            key: group.params.get(key, "-") if for_people else _typed(key, group.params.get(key))
            for key in keys
        }
        if summary.has_versions:
            record["version"] = group.rows[0].version
        if is_folded:
            record["runs"] = len(group.rows)
        record["outcome"] = _outcomes(group.outcomes)
        for metric in metrics:
            found = group.spread(metric)
            if for_people:
                record[metric] = found and spread_text(
                    found, metric.endswith("accuracy") or metric in extra
                )
            else:
                record[metric] = found and found.mean
                for statistic in _STATISTICS * has_spread:
                    record[f"{metric}_{statistic}"] = found and getattr(found, statistic)
        if winners:
            record["best"] = "*" * (group in winners) if for_people else group in winners
        if not for_people or summary.each:
            lone = group.rows[0].run_id if len(group.rows) == 1 else None
            record["run"] = lone and lone[: 8 if for_people else None]
        records.append(record)
    note = "mean ± standard deviation [95% interval of the mean]" * (has_spread and for_people)
    columns = list(records[0]) if records else keys
    return TextTable(columns, [list(record.values()) for record in records], note)


def _typed(key: str, text: str | None) -> Any:
    for kind in (int, float) * ("." in key or key in ("seed", "repeats", "folds")):
        try:
            if text is not None and str(kind(text)) == text:
                return kind(text)
        except ValueError:
            continue
    return text


def _outcomes(counts: Counter[str]) -> str:
    if len(counts) == 1:
        return next(iter(counts))
    return ", ".join(f"{count:,} {outcome}" for outcome, count in counts.most_common())


def spread_text(found: Spread, with_interval: bool = True) -> str:
    mean = number_text(found.mean)
    if found.std is None or found.ci_low is None or found.ci_high is None:
        return mean
    if not with_interval:
        return f"{mean} ± {number_text(found.std, 2)}" if found.std else mean
    interval = f"[{number_text(found.ci_low)}, {number_text(found.ci_high)}]"
    return f"{mean} ± {number_text(found.std, 2)} {interval}"


def verdict(summary: Summary, contest: Contest) -> str:
    if contest.winner is None:
        reason = (
            "diverged"
            if all("diverged" in g.outcomes for g in contest.groups)
            else f"lacks {contest.metric}"
        )
        return f"Best on {contest.dataset}: none, as every setting {reason}."
    score = number_text(contest.winner.mean(contest.metric) or 0)
    tied = f"; tied with {contest.ties} more" if contest.ties else ""
    then = ", then fewer epochs" * (contest.metric != "epochs")
    return (
        f"Best on {contest.dataset}: {summary.name(contest.winner)} "
        f"({contest.metric} {score}{then}{tied})."
    )


def answer_lines(summary: Summary) -> list[str]:
    """The winners. Where each dataset has one setting, how the runs ended instead."""
    contests = summary.contests
    if len(contests) > 1 and all(len(contest.groups) == 1 for contest in contests):
        outcomes = Counter(row.outcome for row in summary.rows)
        converged = f"{outcomes['converged']:,} of {len(summary.rows):,} runs converged"
        lines = [f"{converged}."] if outcomes["converged"] else []
        if (hardest := next(iter(summary.hardest_first), None)) and hardest.winner:
            score = number_text(hardest.winner.mean(hardest.metric) or 0)
            lines.append(f"The hardest is {hardest.dataset} ({hardest.metric} {score}).")
    else:
        lines = [verdict(summary, contest) for contest in contests]
    if summary.only_rescales():
        lines.append(
            "A step perceptron that starts at zero makes the same decisions at every learning "
            "rate: the rate only rescales its weights."
        )
    return lines


def match_lines(matches: Sequence[Match]) -> list[str]:
    lines = [_match_line(match) for match in matches if len(match.pairs) > 1]
    if matches and not lines:
        return ["One seed gives no evidence of a difference between neurons. Add 'seed=range(5)'."]
    return lines


def _match_line(match: Match) -> str:
    found, where = match.difference, ", ".join(filter(None, (match.dataset, match.shared)))
    interval = f"{found.mean:+.3g}, 95% interval [{found.ci_low:+.3g}, {found.ci_high:+.3g}]"
    if not found.std:
        interval = f"{f'{found.mean:+.3g}' if found.mean else 'equal'} in all"
    first, second = match.names
    if match.is_evidence:
        finding = (
            f"{first} has a {'higher' if found.mean > 0 else 'lower'} {match.metric} than {second}"
        )
    else:
        finding = f"no evidence that {first} and {second} differ in {match.metric}"
    return f"On {where}: {finding} ({interval}{',' * bool(found.std)} {len(match.pairs):,} pairs)."


def capped(lines: list[str]) -> list[str]:
    more = len(lines) - MOST_LINES
    return lines if more <= 0 else [*lines[:MOST_LINES], f"... and {more:,} more in the report."]
