"""Carry out a plan, for the command and for Python: check, reuse, compute, study and log.

A single run is a sweep of one, with no parent and no reuse.
"""

import importlib
from dataclasses import replace

from runner.analysis.finished import FinishedRun, Selection
from runner.config.plan import Plan
from runner.datasets import preparation
from runner.model.prediction import Predictor
from runner.neurons.fitting import fit
from runner.reports.builder import Report, runs_to_study
from runner.reports.page import render_page
from runner.reports.summaries import answer_lines
from runner.runs import cluster, search
from runner.runs.expecting import check_expectations
from runner.runs.fingerprint import code_hash, own_sources
from runner.runs.records import result_document
from runner.runs.store_writer import StoreWriter
from runner.runs.tasks import Listener, Sweep
from runner.tracking import models, reading, writing
from runner.tracking.records import RunRecord

_STUDIES_AT_ONCE = 8  # each holds its data until it is drawn


def run_sweep(plan: Plan, store: StoreWriter | None, listener: Listener) -> Sweep:
    """Do all that the plan asks, and log it if there is a store."""
    sweep = _checked(plan, store, listener)
    listener.checked(sweep)
    for number, _ in enumerate(search.rounds(sweep)):
        is_first = number == 0
        if store and is_first:
            store.claim(sweep.reusable())
        reused = _reuse(sweep, warm_up=is_first)
        if is_first:
            if store:
                store.open(search.at_most(sweep) if plan.spaces else sweep.contents())
            listener.started(search.most_runs(plan) if plan.spaces else len(sweep.to_do))
        if plan.spaces:
            listener.advanced(reused)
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
    for _ in search.rounds(sweep):
        _reuse(sweep, warm_up=False)
        if sweep.to_do:
            break
    return sweep


def _checked(plan: Plan, store: StoreWriter | None, listener: Listener) -> Sweep:
    """Try each dataset and each file of the user's. Nothing is stored before this."""
    sweep = Sweep(plan, store, listener)
    sweep.add(plan.jobs)
    if not sweep.to_do and (refusal := sweep.tasks[0].refusal):
        raise refusal
    if plan.spaces:
        search.check_search(sweep)
        plan.left_out = []
        return Sweep(plan, store, listener)  # the jobs so far were only the corners of its spaces
    if plan.is_sweep:
        sweep.choose_scored()
    return sweep


def _reuse(sweep: Sweep, warm_up: bool) -> int:
    """Take finished runs from the store, and count them."""
    store, tasks = sweep.store, sweep.reusable()
    if not (store and sweep.plan.is_sweep):
        return 0
    answer = store.submit(reading.find_finished, store.experiment, code_hash(), set(tasks))
    if warm_up:
        _warm_up(sweep)
    for fingerprint, run in answer.result().items():
        tasks[fingerprint].finish(run)
        run.reused = True
    return len(answer.result())


def _warm_up(sweep: Sweep) -> None:
    """While the store opens, load the compiled loop and what the end of a sweep needs."""
    if sweep.to_do:
        spec = sweep.to_do[0].job.spec
        if not own_sources(spec):
            at_rest = replace(spec.learner, training=replace(spec.learner.training, epochs=0))
            fit(at_rest, preparation.prepare(spec.dataset, spec.seed).examples)
    for module in ("runner.reports.figures.gallery", "scipy.special"):
        importlib.import_module(module)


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
        _log_sections(store, report)
        if plan.is_sweep:
            _finish_parent(sweep, store, report)
        store.wait()


def _report(sweep: Sweep) -> Report:
    """Log the winners as models, and study them or whichever runs `analysis` names."""
    store, analysis, selection = sweep.store, sweep.plan.options.analysis, sweep.selection()
    studied = runs_to_study(selection)
    for run in studied:
        result = sweep.results[run] = sweep.result_of(run)  # kept for its study
        if store and result.outcome != "diverged":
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
            _log_sections(sweep.store, report)


def _log_sections(store: StoreWriter, report: Report) -> None:
    report.draw(store.spare_forks)
    for run, section in report.sections.items():
        files = section.files | {"report.html": render_page([section])}
        tags = {"diagnosis": run.diagnosis or ""}
        addition = RunRecord(tags=tags, metrics=report.measured[run], artifacts=files)
        store.add(run, writing.add_to_run, addition)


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
    tags = {"winner": "\n".join(answer_lines(summary, report.comparisons))}
    tags["winner_runs"] = ",".join(run.run_id for run in summary.winners[:100])
    if sweep.failures:
        tags["error"] = "\n".join(f"{name}: {reason}" for name, reason in sweep.failures)
    status = "FAILED" if sweep.has_failed else "FINISHED"
    ending = RunRecord(tags=tags, metrics=metrics, artifacts=files, status=status)
    store.finish(sweep.contents(), ending)
