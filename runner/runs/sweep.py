"""Carry out a plan, for the command and for Python: check, reuse, compute, study and log.

A single run is a sweep of one, with no parent and no reuse.
"""

import itertools

from runner.analysis.finished import FinishedRun, Selection
from runner.analysis.summary import Summary
from runner.config.plan import Plan
from runner.model.prediction import Predictor
from runner.reports.builder import Report, runs_to_study
from runner.reports.page import render_page
from runner.reports.summaries import answer_lines
from runner.runs import cluster, landing, retraining, search
from runner.runs.comparison import comparison_record
from runner.runs.description import description
from runner.runs.expecting import check_expectations
from runner.runs.records import result_document
from runner.runs.reuse import Reuse, identity_of
from runner.runs.store_writer import StoreWriter
from runner.runs.tasks import Listener, Sweep
from runner.tracking import models, views, writing
from runner.tracking.records import DESCRIPTION_TAG, RunRecord

_STUDIES_AT_ONCE = 8  # each holds its data until it is drawn


def run_sweep(plan: Plan, store: StoreWriter | None, listener: Listener) -> Sweep:
    """Do all that the plan asks, and log it if there is a store."""
    sweep = _checked(plan, store, listener)
    listener.checked(sweep)
    reuse = Reuse(sweep)
    for number, _ in enumerate(itertools.chain(search.rounds(sweep), retraining.rounds(sweep))):
        is_first = number == 0
        if store and is_first:
            store.claim(sweep.reusable())
        kept, to_copy = reuse.take(is_first)
        if is_first:
            if store:
                store.open()
            if store and plan.is_sweep:
                contents = search.at_most(sweep) if plan.spaces else sweep.contents()
                store.open_parent(sweep.title, sweep.identity, contents, reuse.earlier)
            to_come = len(sweep.to_do) + len(to_copy)
            listener.started(
                (search.most_runs(plan) if plan.spaces else to_come) + sweep.runs_to_come
            )
        if plan.spaces or not is_first:
            listener.advanced(kept)
        if store:
            store.copy(to_copy, listener.advanced)
        if plan.launcher:
            cluster.launch(sweep)
        else:
            sweep.compute()
    if plan.is_sweep:
        sweep.score_settings()
    listener.trained(sweep)
    if sweep.runs:
        _conclude(sweep)
    elif store:
        ending = RunRecord(tags={"error": sweep.failures[0][1]}, status="FAILED")
        store.finish(sweep.contents(), ending)
    return sweep


def dry_run(plan: Plan, store: StoreWriter) -> Sweep:
    """Find what would be reused. A search can be followed only as far as its stored results."""
    sweep = _checked(plan, store, Listener())
    for _ in itertools.chain(search.rounds(sweep), retraining.rounds(sweep)):
        Reuse(sweep).take(is_first=False)
        if sweep.to_do:
            break
    return sweep


def _checked(plan: Plan, store: StoreWriter | None, listener: Listener) -> Sweep:
    """Try each dataset and each file of the user's. Nothing is stored before this."""
    sweep = Sweep(plan, store, listener)
    sweep.add(plan.jobs)
    if not sweep.to_do and (refusal := sweep.tasks[0].refusal):
        raise refusal
    if plan.retrain:
        retraining.check(sweep)
    if store and plan.is_sweep:
        sweep.identity = identity_of(sweep, store.location)
    if plan.spaces:
        search.check_search(sweep)
        plan.left_out = []
        fresh = Sweep(plan, store, listener)  # the jobs so far were only the corners of its spaces
        fresh.identity = sweep.identity
        fresh.runs_to_come, fresh.settings_to_come = sweep.runs_to_come, sweep.settings_to_come
        return fresh
    if plan.is_sweep:
        sweep.choose_scored()
    return sweep


def _conclude(sweep: Sweep) -> None:
    """Make the report, check the expectations, and log both."""
    plan, store, analysis = sweep.plan, sweep.store, sweep.plan.options.analysis
    report = _report(sweep) if store or analysis == "all" else None
    sweep.checks = check_expectations(
        plan.expectations,
        sweep.runs,
        lambda run: result_document(sweep.result_of(run), run.chosen),
        must_match=not plan.is_altered,
    )
    if store and report:
        sweep.listener.concluded(sweep, report)
        if plan.is_sweep:
            _save_view(sweep, store, report.summary)
        _log_sections(sweep, store, report)
        if plan.is_sweep:
            _finish_parent(sweep, store, report)
        store.wait()


def _report(sweep: Sweep) -> Report:
    """Log the winners as models, and study them or whichever runs `analysis` names."""
    store, analysis, selection = sweep.store, sweep.plan.options.analysis, sweep.selection()
    studied = runs_to_study(selection)
    winners = Summary(selection.runs, selection.view).winners if selection.is_sweep else studied
    for run in studied:
        result = sweep.results[run] = sweep.result_of(run)  # kept for its study
        if store and run in winners and result.outcome != "diverged":
            neuron = Predictor(result_document(result, run.chosen)).description()
            store.add(run, models.log_model, neuron)
    if analysis == "all":
        _study(sweep, [run for run in sweep.runs if run not in studied and run.diagnosis is None])
        studied = dict.fromkeys(studied, True)
    elif analysis == "none":
        studied = {}
    if store is None:
        return Report(selection, studied, sweep.result_of)
    return Report(selection, studied, sweep.result_of, store.trials, store.document)


def _study(sweep: Sweep, runs: list[FinishedRun]) -> None:
    for start in range(0, len(runs), _STUDIES_AT_ONCE):
        batch = Selection(runs[start : start + _STUDIES_AT_ONCE], is_sweep=False)
        report = Report(batch, runs_to_study(batch), sweep.result_of)
        if sweep.store:
            _log_sections(sweep, sweep.store, report)


def _log_sections(sweep: Sweep, store: StoreWriter, report: Report) -> None:
    report.draw(store.spare_forks)
    for run, section in report.sections.items():
        addition = comparison_record(section.records, sweep.spec_of(run).learner.activation.name)
        addition.tags["diagnosis"] = run.diagnosis or ""
        addition.metrics |= report.measured[run]
        addition.artifacts |= section.files | {"report.html": render_page([section])}
        store.add(run, writing.add_study, addition)


def _save_view(sweep: Sweep, store: StoreWriter, summary: Summary) -> None:
    """Save the sweep's view, which a worker does while the figures are drawn."""
    store.wait()  # ranks go to each run by its id
    view = landing.sweep_view(str(store.parent_id), store.title, summary, landing.PAGE)
    some = [sweep.labelled(task.job, RunRecord()) for task in sweep.tasks[-landing.PAGE :]]
    view.longest_name = max(len(record.name) for record in some)
    store.send(views.save_view, store.experiment_id, view)


def _finish_parent(sweep: Sweep, store: StoreWriter, report: Report) -> None:
    store.wait()  # the tables name each run by its id
    summary = report.summary
    report.overview.paragraphs += [str(check) for check in sweep.checks]
    files = report.sweep_files() | {"report.html": report.page()}
    metrics: dict[str, float] = {"runs": len(sweep.runs), "runs_failed": len(sweep.failures)}
    metrics["runs_reused"] = sum(run.reused for run in sweep.runs)
    ranking = summary.rankings[0]
    if len(summary.rankings) == 1 and ranking.winner:
        for metric in (ranking.metric, "test_accuracy"):
            if found := ranking.winner.spread(metric):
                metrics[f"best_{metric}"] = found.mean
    answer = answer_lines(summary, report.comparisons)
    tags = {"winner": "\n".join(answer)}
    tags[DESCRIPTION_TAG] = description(summary, answer, store.experiment_id, str(store.parent_id))
    tags["winner_runs"] = ",".join(run.run_id for run in summary.winners[:100])
    if sweep.failures:
        tags["error"] = "\n".join(f"{name}: {reason}" for name, reason in sweep.failures)
    status = "FAILED" if sweep.has_failed else "FINISHED"
    ending = RunRecord(tags=tags, metrics=metrics, artifacts=files, status=status)
    store.finish(sweep.contents(), ending)
