"""The installed command, and MLflow's own view of what it stored."""

import contextlib
import csv
import io
import json
import os
import socket
import subprocess
import sys
import tempfile
import textwrap
import time
from pathlib import Path
from urllib.request import urlopen

import psutil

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
    assert "Warning" not in done.stderr, done.stderr
    assert done.returncode == status, done.stdout + done.stderr
    return done


def inside(*words, status=0):
    """As `neuron`, in this process, which spares a command that only reads its imports."""
    from runner.cli.main import execute

    out, err = io.StringIO(), io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
        ended = execute(list(map(str, words)))
    assert ended == status, out.getvalue() + err.getvalue()
    return subprocess.CompletedProcess(words, ended, out.getvalue(), err.getvalue())


def records(done):
    return list(csv.DictReader(io.StringIO(done.stdout)))


def write(path, text):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    Path(path).write_text(textwrap.dedent(text).lstrip("\n"), "utf-8")
    return path


PERCEPTRON_RULE = """
def update(weights, bias, x, target, learning_rate):
    error = target - (weights @ x + bias >= 0)
    return weights + learning_rate * error * x, bias + learning_rate * error
"""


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


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextlib.contextmanager
def running(command, **options):
    """A program in the background. At the end it is stopped, with all that it started."""
    process = psutil.Popen(list(map(str, command)), **options)
    try:
        yield process
    finally:
        with contextlib.suppress(psutil.NoSuchProcess):
            for member in (*process.children(recursive=True), process):
                with contextlib.suppress(psutil.NoSuchProcess):
                    member.kill()
        process.wait()


@contextlib.contextmanager
def served(*words, port=None, env=None):
    """The address of `mlflow WORDS` on loopback."""
    port = port or free_port()
    light = {
        "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
        "MLFLOW_ENABLE_AI_GATEWAY": "false",
        "MLFLOW_MODEL_CATALOG_URI": "",
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
    }
    command = [sys.executable, "-m", "mlflow", *words, "--host", "127.0.0.1", "--port", port]

    def answers():
        assert server.poll() is None, "the server ended"
        with contextlib.suppress(OSError), urlopen(f"http://127.0.0.1:{port}/health", timeout=5):
            return True

    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}  # a line for each request
    with running(command, env=os.environ | light | (env or {}), **quiet) as server:
        wait_until(answers)
        yield f"http://127.0.0.1:{port}"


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
        with tempfile.TemporaryDirectory() as scratch:
            file = self.client.download_artifacts(run.info.run_id, name, scratch)
            return Path(file).read_text("utf-8")

    def result(self, run):
        return json.loads(self.text(run, "result.json"))

    def curve(self, run, name):
        points = self.client.get_metric_history(run.info.run_id, name)
        return {point.step: point.value for point in points}
