"""From overrides to arrays, without training."""

import socket
from pathlib import Path

import pytest

from runner.config.plan import make_plan
from runner.config.spec import resolve
from runner.datasets import preparation


@pytest.fixture(autouse=True)
def no_server(monkeypatch):
    """Downloads go to a loopback port that is ours and does not listen."""
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("NEURON_FASHION_URL", f"http://127.0.0.1:{closed.getsockname()[1]}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield


@pytest.fixture
def prepared():
    """`prepared("xor", "n_inputs=3")`: one trial's data, by way of the config stage."""

    def prepare(name, *settings, seed=0, trial=0, fold=None):
        plan = make_plan([f"dataset={name}", *(f"dataset.{line}" for line in settings)])
        preparation.forget()
        return preparation.prepare(plan.jobs[0].spec.dataset, seed, trial, fold)

    return prepare


@pytest.fixture
def read():
    """`read("a,y\\n1,0\\n2,1", target="y")`: the table in a file. None reads a file that exists."""

    def load(content, path="table.csv", **settings):
        if content is not None:
            Path(path).write_bytes(content if isinstance(content, bytes) else content.encode())
        return resolve({"dataset": {"name": "file", "path": path, **settings}}).dataset.load(0)

    return load
