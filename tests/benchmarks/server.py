"""Sweeps against a real MLflow server over PostgreSQL, which shares the cores with both sides."""

import shutil
import sys
import tempfile
from pathlib import Path

import postgres
from measure import NEURON, PEER, measure, table
from support import free_port
from sweeps import FLOOR, gates, images


def pointed_at(address, folder):
    """The baseline, changed only in where it logs."""
    source = Path(PEER).read_text()
    for old, new in (
        ('f"sqlite:///{store}/mlflow.db"', repr(address)),
        (', f"{store}/artifacts"', ""),
    ):
        assert source.count(old) == 1
        source = source.replace(old, new)
    shutil.copy(Path(PEER).with_name("config.yaml"), folder)
    (folder / "peer.py").write_text(source)
    return [sys.executable, "peer.py", "store=peer"]


def rows(quick):
    with tempfile.TemporaryDirectory() as name, postgres.database() as uri:
        folder = Path(name)
        with postgres.server(uri, folder) as address:
            run, peer = [NEURON, "run", f"tracking.uri={address}"], pointed_at(address, folder)
            for command in (run, peer):
                measure(command, folder)
            for label, runs, ours, theirs in [gates(200), *([] if quick else [images(48)])]:
                own = measure([*run, "-m", *ours], folder).seconds
                bare = [sys.executable, FLOOR, "record.json"]
                measure(bare, folder, env={"MLFLOW_TRACKING_URI": address})
                floor = measure(
                    [*bare, str(runs), "4"], folder, env={"MLFLOW_TRACKING_URI": address}
                )
                stock = measure([*peer, *theirs, "hydra/launcher=joblib", "-m"], folder).seconds
                yield (
                    label,
                    f"{own:.1f}",
                    f"{stock:.1f}",
                    f"{stock / own:.1f}x",
                    f"{floor.seconds:.1f}",
                )
        nobody = [NEURON, "run", f"tracking.uri=http://127.0.0.1:{free_port()}"]
        yield "No server answers", f"{measure(nobody, folder, status=2).seconds:.1f}", "", "", ""


def main(quick):
    table(("Sweep", "Ours, s", "Baseline, s", "Speed-up", "The floor, s"), rows(quick))
