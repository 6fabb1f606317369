"""`neuron diff`."""

import argparse

from runner.analysis.finished import Row
from runner.analysis.steps import first_parting
from runner.cli.output import show
from runner.cli.store import opened
from runner.errors import BadInput
from runner.reports.tables import TextTable
from runner.runs import stored
from runner.tracking import reading
from runner.tracking.location import Location


def execute(arguments: argparse.Namespace) -> int:
    with opened(arguments.uri) as location:
        first, second = rows = _two_runs(location, arguments.runs)
        documents = [stored.document_of(location, row) for row in rows]
    ids = [row.run_id[:8] for row in rows]
    keys = [
        key
        for key in first.params | second.params
        if first.params.get(key) != second.params.get(key)
    ]
    if keys:
        show(
            TextTable(
                ["setting", *ids], [[key, *(row.params.get(key) for row in rows)] for key in keys]
            )
        )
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
    elif "never" in parting.verdict and documents[0]["weights"] != documents[1]["weights"]:
        print(
            "Their stored weights differ only by rounding, or by which ones training.keep returns."
        )
    return 0


def _two_runs(location: Location, references: list[str]) -> list[Row]:
    if len(references) == 1:
        rows = reading.select(location, references).rows
    else:
        rows = [stored.one_run(location, reference) for reference in references]
    if len(rows) != 2:
        raise BadInput(
            f"A diff takes two runs, and this is {len(rows):,}. Name two: "
            "`neuron compare --each` lists them."
        )
    return rows
