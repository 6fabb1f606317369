"""`neuron compare` and `ui`: the store's runs, in a table or in a browser."""

import argparse
import webbrowser
from dataclasses import replace
from functools import partial

from runner.analysis.head_to_head import head_to_head
from runner.analysis.queries import column_for, matching, ordered, picks_by_result
from runner.analysis.summary import Summary
from runner.cli.common import opened, print_answer
from runner.cli.terminal import say, show
from runner.config.spec import all_settings
from runner.errors import BadInput, Failure, without_credentials
from runner.reports.brief import FLIPS, sweep_table
from runner.reports.summaries import summary_table
from runner.runs.opening import links_for
from runner.tracking import artifacts, selecting
from runner.tracking.server import serve


def compare(arguments: argparse.Namespace) -> int:
    if arguments.each and arguments.group_by:
        raise BadInput("--each keeps the runs apart, and --group-by folds them. Keep one.")
    with opened(arguments.uri) as location:
        selection = selecting.select(location, arguments.runs, arguments.experiment)
        runs = matching(selection.runs, arguments.filter)
        rank_by = arguments.rank_by or selection.view.rank_by
        rank_by = all_settings()["rank_by"].check("--rank-by", rank_by)

        def columns(text: str | None, kind: str) -> list[str]:
            return [column_for(name, runs, kind) for name in text.split(",")] if text else []

        group_by = columns(arguments.group_by, "setting") or None
        view = replace(selection.view, rank_by=rank_by)
        summary = Summary(runs, view, group_by, arguments.each)
        if arguments.filter and picks_by_result(selection.runs, arguments.filter):
            say("These runs were picked by their results, so they get no interval and no winner.")
            summary.is_by_setting = False
            for run in runs:
                run.sampling = None
        elif summary.unscored or any(group.first.sampling is None for group in summary.groups):
            from runner.runs.stored import complete_stored  # it loads the compiled loop

            complete_stored(location, runs)
            summary = Summary(runs, view, group_by, arguments.each)
        if repeated := len(runs) - len(summary.runs):
            say(f"Of a repeated run only the newest counts, which hides {repeated:,}. See --each.")
        groups, extra = summary.groups, columns(arguments.show, "metric")
        if arguments.sort:
            groups, by_metric = ordered(summary, arguments.sort)
            extra += by_metric
        if arguments.format == "table":
            wants_flips = bool(selection.command) and _was_all_analysed(summary)
            show(sweep_table(summary, groups, extra, wants_flips))
        else:
            show(summary_table(summary, arguments.format, groups, extra), arguments.format)
        try:
            comparisons = head_to_head(summary, partial(artifacts.read_trials, location))
        except artifacts.Lost as reason:
            comparisons = []
            say(f"Head to head is left out. {reason}")
    if len(summary.runs) > 1 or view.shortfall:
        print_answer(summary, comparisons, arguments.format)
    return 0


def _was_all_analysed(summary: Summary) -> bool:
    """By default, a sweep measures the flips of only the best run of each kind of neuron."""
    kinds = sum(len({group.kind for group in ranking.groups}) for ranking in summary.rankings)
    return sum(FLIPS in run.metrics for run in summary.runs) > kinds > 0


def ui(arguments: argparse.Namespace) -> int:
    with opened(arguments.uri) as location:
        links = links_for(location, arguments.run)

    def open_page(address: str) -> None:
        print(f"{address}/{links.first}", flush=True)
        say(*(f"{about}: {address}/{link}" for about, link in links.others.items()))
        if not arguments.no_browser:
            webbrowser.open(f"{address}/{links.first}")

    if location.database is None:
        open_page(without_credentials(location.uri))
        say("If the UI turns to its GenAI mode, click Model training. It remembers that.")
        return 0
    say(f"Starting the MLflow UI for {location}. Ctrl-C stops it.")
    try:
        with serve(location, arguments.port) as (address, server):
            open_page(address)
            raise Failure(f"The MLflow UI stopped with status {server.wait()}. Start it again.")
    except KeyboardInterrupt:
        return 0
