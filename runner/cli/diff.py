"""`neuron diff`."""

import argparse

from runner.analysis.finished import FinishedRun
from runner.analysis.steps import first_parting
from runner.cli.output import show
from runner.cli.store import opened
from runner.config.params import as_params
from runner.errors import BadInput
from runner.reports.tables import TextTable
from runner.runs import stored
from runner.tracking import reading
from runner.tracking.location import Location


def execute(arguments: argparse.Namespace) -> int:
    with opened(arguments.uri) as location:
        first, second = runs = _two_runs(location, arguments.runs)
        documents = [stored.document_of(location, run) for run in runs]
    ids = [run.run_id[:8] for run in runs]
    one, other = as_params(first.settings), as_params(second.settings)
    differing = [key for key in one | other if one.get(key) != other.get(key)]
    if differing:
        show(TextTable(["setting", *ids], [[k, one.get(k), other.get(k)] for k in differing]))
    else:
        print("The settings are the same.")

    specs = stored.spec_of(documents[0]), stored.spec_of(documents[1])
    data = stored.checked_data(documents[0], specs[0]), stored.checked_data(documents[1], specs[1])
    parting = first_parting(specs, data)
    print(f"\n{parting.verdict}")
    if parting.rows:
        print()
        steps = [[run, *step] for run, step in zip(ids, parting.rows, strict=True)]
        show(TextTable(["run", *parting.columns], steps, digits=10))
    elif parting.is_same and documents[0]["weights"] != documents[1]["weights"]:
        print(
            "Their stored weights differ only by rounding, or by which ones training.keep returns."
        )
    return 0


def _two_runs(location: Location, references: list[str]) -> list[FinishedRun]:
    if len(references) == 1:
        runs = reading.select(location, references).runs
    else:
        runs = [stored.one_run(location, reference) for reference in references]
    if len(runs) != 2:
        raise BadInput(
            f"A diff takes two runs, and this is {len(runs):,}. Name two: "
            "`neuron compare --each` lists them."
        )
    return runs
