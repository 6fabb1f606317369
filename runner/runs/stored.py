"""Bring a stored run back to life, for the commands that look into one."""

import json
import logging
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from runner.analysis.finished import Row
from runner.analysis.result import Result
from runner.analysis.summary import Summary
from runner.config.spec import RunSpec, resolve
from runner.datasets.preparation import Data, prepare
from runner.errors import BadInput
from runner.model.result_file import ResultFile, check_unchanged, open_result
from runner.processes import spare_forks
from runner.runs.compute import compute
from runner.runs.fingerprint import own_sources
from runner.runs.records import source_artifact
from runner.tracking import reading
from runner.tracking.connection import disconnect
from runner.tracking.location import Location
from runner.tracking.records import Selection

if TYPE_CHECKING:
    from runner.reports.builder import Explained


def one_run(location: Location, reference: str) -> Row:
    selection = reading.select(location, [reference])
    return the_one(Summary(selection.rows, selection.view), reference)


def the_one(summary: Summary, name: str) -> Row:
    """A sweep stands for its winner, if it has just one."""
    if len(summary.rows) == 1:
        return summary.rows[0]
    if len(summary.contests) != 1 or summary.contests[0].winner is None:
        raise BadInput(
            f"{name} is a sweep with no single winner. Name one of its runs: "
            "`neuron compare --each` lists them."
        )
    return summary.contests[0].winner.rows[0]


def document_of(location: Location, row: Row) -> ResultFile:
    try:
        return open_result(json.loads(reading.read_artifact(location, row, "result.json")))
    except (json.JSONDecodeError, UnicodeDecodeError, KeyError, TypeError):
        raise BadInput(
            f"The result.json of run {row.run_id[:8]} is damaged. Compute the run again."
        ) from None


def spec_of(document: ResultFile) -> RunSpec:
    """The stored spec, provided that the user's Python files are still those that it ran."""
    spec = resolve(document["config"])
    for key, source in own_sources(spec).items():
        check_unchanged(document, key, source)
    return spec


def own_source(location: Location, row: Row, document: ResultFile, section: str) -> bytes:
    """The code that a run used. Anyone may write to a server, so its code must be here too."""
    if location.database is None:
        spec_of(document)
    return reading.read_artifact(location, row, source_artifact(document, section))


def checked_data(document: ResultFile, spec: RunSpec) -> Data:
    data = prepare(spec.dataset, spec.seed)
    if data.table.digest != document["provenance"]["data_hash"]:
        raise BadInput("The data has changed since this run. Restore it, or compute the run again.")
    return data


def recompute(document: ResultFile) -> Result:
    spec = spec_of(document)
    checked_data(document, spec)
    result = compute(spec)
    if result.weights_and_bias.tolist() != [*document["weights"], document["bias"]]:
        raise BadInput(
            "Training this run again gives other weights than the stored ones, so it cannot be "
            "drawn. `neuron verify` says where they differ."
        )
    return result


def explain_selection(
    location: Location, selection: Selection, formats: Sequence[str]
) -> "list[Explained]":
    """A run's section, or a sweep's overview followed by its winners."""
    from runner.analysis.head_to_head import head_to_head
    from runner.analysis.study import study
    from runner.reports import builder

    parts, studied = [], dict.fromkeys(selection.rows, True)
    if selection.is_sweep:
        summary = Summary(selection.rows, selection.view)
        matches = head_to_head(summary, partial(reading.read_trials, location))
        parts.append(builder.describe_sweep(summary, matches, selection.title, selection.command))
        builder.add_tables(parts[0], summary)
        studied = builder.winners_of(summary)
    for row, drawn in studied.items():
        try:
            parts.append(
                builder.describe_run(row, study(recompute(document_of(location, row))), drawn)
            )
        except BadInput as reason:
            if not selection.is_sweep:
                raise
            parts[0].section.paragraphs.append(f"No figures for {builder.run_name(row)}: {reason}")
            logging.getLogger(__name__).warning(parts[0].section.paragraphs[-1])
    disconnect()  # before any fork
    builder.draw(parts, spare_forks(), formats)
    return parts
