"""Signals, and several commands in one folder."""

import contextlib
import os
import random
import signal
import sqlite3
import time
from collections import Counter
from pathlib import Path

import psutil
import pytest
from support import Store, neuron, start, wait_until


def sweep(runs):
    return (
        "run",
        "-m",
        "neuron=sigmoid",
        "training.epochs=20",
        f"seed=range({runs})",
        "analysis=none",
    )


def finished():
    """Read as MLflow's client would not: it creates a store that is not there yet."""
    if not Path("mlflow.db").exists():
        return 0
    with contextlib.closing(sqlite3.connect("mlflow.db")) as database:
        return database.execute("SELECT count(*) FROM runs WHERE status = 'FINISHED'").fetchone()[0]


def assert_exactly(runs):
    store = Store()
    results = store.results()
    assert sorted(int(run.data.params["seed"]) for run in results) == list(range(runs))
    assert not store.runs("attributes.status = 'RUNNING'")
    for run in results:
        assert len(store.curve(run, "train_loss")) == 21
        assert store.result(run)["config"]["seed"] == int(run.data.params["seed"])


def kill(process):
    workers = psutil.Process(process.pid).children(recursive=True)
    process.kill()
    process.communicate()

    def is_gone(worker):
        with contextlib.suppress(psutil.NoSuchProcess):
            return worker.status() == psutil.STATUS_ZOMBIE
        return True

    wait_until(lambda: all(map(is_gone, workers)), seconds=10)


@pytest.mark.system
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_keeps_what_finished_and_leaves_nothing_running(store, number):
    process = start(*sweep(5000))
    wait_until(lambda: finished() > 5)
    os.killpg(process.pid, number)
    _, said = process.communicate(timeout=60)
    assert process.returncode == 128 + number
    assert "Finished runs are kept" in said
    assert "Traceback" not in said
    statuses = Counter(run.info.status for run in store.runs())
    assert statuses.keys() == {"FINISHED", "KILLED"}
    assert 5 < statuses["FINISHED"] < 2500
    assert statuses["KILLED"] == 1


def test_ctrl_c_is_heard_inside_one_long_run(store):
    process = start("run", "dataset=fashion", "neuron=sigmoid", "training.epochs=1000000")
    while "positive class" not in process.stderr.readline():
        assert process.poll() is None
    time.sleep(1)
    process.send_signal(signal.SIGINT)
    process.communicate(timeout=60)
    assert process.returncode == 130
    assert not store.runs()


@pytest.mark.system
def test_after_kill_the_same_command_does_the_rest_and_spares_a_live_sweep(store):
    live = start("run", "-m", "dataset=fashion", "neuron=sigmoid", "training.epochs=1000000")
    try:
        (spared,) = wait_until(store.parents)
        process = start(*sweep(120))
        wait_until(lambda: finished() > 5)
        kill(process)
        assert "Reused" in neuron(*sweep(120)).stderr
        assert [run.info.status for run in store.parents()] == ["FINISHED", "RUNNING"]
    finally:
        live.terminate()
        live.communicate()
    assert store.client.get_run(spared.info.run_id).info.status == "KILLED"
    assert_exactly(120)


@pytest.mark.system
def test_kill_at_twenty_random_moments():
    """Half fall between the start and the store's first runs, and half among the writes."""
    chance = random.Random(0)
    for attempt in range(20):
        before, process = finished(), start(*sweep(400))
        if attempt < 10:
            wait_until(Path("mlruns/.locks/store").exists)
            time.sleep(chance.uniform(0, 0.25 * (attempt + 1)))
        else:
            wait_until(lambda: finished() > before or process.poll() is not None)  # noqa: B023
            time.sleep(chance.uniform(0, 0.3))
        kill(process)
    neuron(*sweep(400))
    assert_exactly(400)


@pytest.mark.system
def test_four_commands_start_together_in_an_empty_folder():
    processes = [
        start("run", f"dataset={gate}", "analysis=none") for gate in ("and", "or", "nor", "xor")
    ]
    said = [process.communicate()[1] for process in processes]
    assert [process.returncode for process in processes] == [0] * 4, said
    assert len(Store().results()) == 4
    assert sorted(path.name for path in Path().iterdir() if "db-" not in path.name) == [
        "mlflow.db",
        "mlruns",
    ]


@pytest.mark.system
def test_two_identical_sweeps_at_once_do_the_work_once(store):
    processes = [start(*sweep(60)) for _ in range(2)]
    tables, said = zip(*(process.communicate() for process in processes), strict=True)
    assert [process.returncode for process in processes] == [0, 0], said
    assert tables[0] == tables[1]
    assert_exactly(60)
