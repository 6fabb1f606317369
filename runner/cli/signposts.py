"""Say where a finished command's figures and files are."""

import shlex
from pathlib import Path

from runner.errors import without_credentials
from runner.reports.weights import MOST_WEIGHTS
from runner.runs.store_writer import StoreWriter
from runner.runs.tasks import Sweep


def where_to_look(sweep: Sweep, store: StoreWriter) -> list[str]:
    """Name the store, the file with any weights that were not listed, and commands to paste."""
    plan, location = sweep.plan, store.location
    run_id = (store.parent_id if plan.is_sweep else sweep.runs[0].run_id) or ""
    uri = plan.options.tracking.uri
    option = f" --uri {shlex.quote(without_credentials(uri))}" if uri else ""
    place = _short(location.database) if location.database else str(location)
    lines = [f"Logged {'sweep' if plan.is_sweep else 'run'} {run_id} to {place}."]
    if not plan.is_sweep and len(sweep.results[sweep.runs[0]].data.features) > MOST_WEIGHTS:
        lines.append(f"The weights are in {_result_file(store, run_id)}")
    lines.append(
        f"For the figures, run `neuron report {run_id[:8]}{option}` or `neuron ui{option}`."
    )
    return lines


def _result_file(store: StoreWriter, run_id: str) -> str:
    if store.location.database:
        file = store.location.artifacts / run_id / "artifacts" / "result.json"
        if file.is_file():  # an experiment that another program made keeps its files elsewhere
            return _short(file)
    return "result.json, among the run's artifacts in the UI."


def _short(path: Path) -> str:
    here = Path.cwd().resolve()
    return str(path.relative_to(here) if path.is_relative_to(here) else path)
