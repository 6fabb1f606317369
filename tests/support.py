"""The installed command, and MLflow's own view of what it stored."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).parents[1]
NEURON = str(Path(sys.executable).with_name("neuron"))


def neuron(*words, status=0, cwd=None, env=None, timeout=240):
    """Run the command. No way of ending may show a traceback."""
    done = subprocess.run(
        [NEURON, *map(str, words)],
        capture_output=True,
        encoding="utf-8",
        cwd=cwd,
        env=os.environ | (env or {}),
        timeout=timeout,
        check=False,
    )
    assert "Traceback" not in done.stderr, done.stderr
    assert done.returncode == status, done.stdout + done.stderr
    return done


def start(*words, cwd=None, env=None):
    """The command in a session of its own, as in a terminal of its own."""
    return subprocess.Popen(
        [NEURON, *map(str, words)],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        cwd=cwd,
        env=os.environ | (env or {}),
        start_new_session=True,
    )


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return value


class Store:
    def __init__(self, place="."):
        import mlflow

        is_server = str(place).startswith("http")
        self.uri = place if is_server else f"sqlite:///{Path(place, 'mlflow.db').resolve()}"
        self.client = mlflow.MlflowClient(self.uri)

    def runs(self, condition="", experiment=None):
        experiments = self.client.search_experiments()
        ids = [e.experiment_id for e in experiments if experiment in (None, e.name)]
        return list(self.client.search_runs(ids, condition, max_results=50_000))

    def results(self, experiment=None):
        return self.runs("attributes.status = 'FINISHED' AND tags.fingerprint LIKE '%'", experiment)

    def parents(self, experiment=None):
        return self.runs("tags.kind = 'sweep'", experiment)

    def files(self, run):
        return {found.path for found in self.client.list_artifacts(run.info.run_id)}

    def text(self, run, name):
        return Path(self.client.download_artifacts(run.info.run_id, name)).read_text("utf-8")

    def result(self, run):
        return json.loads(self.text(run, "result.json"))

    def curve(self, run, name):
        points = self.client.get_metric_history(run.info.run_id, name)
        return {point.step: point.value for point in points}
