"""A class's MLflow server, over PostgreSQL."""

import os
import socket
import zipfile
from pathlib import Path

import postgres
import psutil
import pytest
import requests
from support import Store, free_port, neuron, start, wait_until, write

pytestmark = pytest.mark.system
STUDENT = "battery-staple-9"


@pytest.fixture(scope="module")
def database(tmp_path_factory):
    with postgres.database() as uri:
        yield uri, tmp_path_factory.mktemp("server")


@pytest.fixture(scope="module")
def address(database):
    with postgres.server(*database) as address:
        yield address


def seeds(address, experiment):
    store = Store(address)
    assert not store.runs("attributes.status = 'RUNNING'", experiment)
    return sorted(int(run.data.params["seed"]) for run in store.results(experiment))


def test_eight_sweeps_at_once_lose_and_duplicate_nothing(address):
    words = ("run", "-m", f"tracking.uri={address}", "tracking.experiment=eight", "analysis=none")
    # Each has a cache of locks of its own, as on eight laptops. The compiled loop is shared.
    compiled = os.environ["NEURON_CACHE_DIR"]
    processes = [
        start(
            *words,
            f"seed=range({n},160,8)",
            env={"NEURON_CACHE_DIR": f"laptop{n}", "NUMBA_CACHE_DIR": compiled},
        )
        for n in range(8)
    ]
    said = [process.communicate()[1] for process in processes]
    assert [process.returncode for process in processes] == [0] * 8, "\n".join(said)
    assert seeds(address, "eight") == list(range(160))
    assert all(len(run.inputs.dataset_inputs) == 1 for run in Store(address).results("eight"))
    assert "Reused 160 of 160" in neuron(*words, "seed=range(160)").stderr


def test_a_server_that_stops_in_mid_sweep(database, address):
    port = free_port()
    words = (
        "run",
        "-m",
        f"tracking.uri=http://127.0.0.1:{port}",
        "tracking.experiment=cut",
        "analysis=none",
        "seed=range(200)",
    )
    with postgres.server(*database, port=port, workers=1):
        process = start(*words)
        wait_until(lambda: Store(address).results("cut"))
    said = process.communicate(timeout=100)[1]
    assert process.returncode == 1
    assert "Check that the server is up, and run the same command again" in said
    assert "Traceback" not in said
    with postgres.server(*database, port=port, workers=1):
        assert "Reused" in neuron(*words).stderr
    assert seeds(address, "cut") == list(range(200))


@pytest.mark.parametrize("listens", [False, True])
def test_a_server_that_does_not_answer_is_reported_before_any_training(listens):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        if listens:
            silent.listen()
        done = neuron(
            "run", f"tracking.uri=http://me:{STUDENT}@127.0.0.1:{silent.getsockname()[1]}", status=2
        )
    assert "No MLflow server answers" in done.stderr
    assert ("in case it is busy" in done.stderr) == listens
    assert STUDENT not in done.stderr
    assert not done.stdout


def test_a_busy_server_is_waited_for(database):
    with postgres.server(*database, workers=1) as address:
        port = int(address.rpartition(":")[2])
        servers = [
            c for c in psutil.Process().children(recursive=True) if "postgres" not in c.name()
        ]
        (paused,) = [
            child
            for child in servers
            if any(c.laddr.port == port and c.status == "LISTEN" for c in child.net_connections())
        ]
        paused.suspend()
        process = start("run", f"tracking.uri={address}", "analysis=none")
        assert any("in case it is busy" in line for line in iter(process.stderr.readline, ""))
        paused.resume()
        assert "Logged run" in process.communicate(timeout=100)[1]
    assert process.returncode == 0


def test_every_command_works_for_a_student_whose_password_is_stored_nowhere(database, address):
    with postgres.server(*database, with_logins=True, workers=1) as guarded:
        account = {"username": "student", "password": STUDENT}
        teacher = ("teacher", postgres.PASSWORD)
        requests.post(
            f"{guarded}/api/2.0/mlflow/users/create", json=account, auth=teacher, timeout=30
        ).raise_for_status()
        wrong = guarded.replace("//", "//student:wrong-password@")
        refused = neuron("run", f"tracking.uri={wrong}", status=2)
        assert "refused the login" in refused.stderr
        assert "wrong-password" not in refused.stderr
        assert not refused.stdout

        uri = guarded.replace("//", f"//student:{STUDENT}@")
        login = {
            "MLFLOW_TRACKING_URI": guarded,
            "MLFLOW_TRACKING_USERNAME": "student",
            "MLFLOW_TRACKING_PASSWORD": STUDENT,
        }
        said = [
            neuron(
                "run",
                "-m",
                "activation.tie=one,zero",
                "tracking.experiment=student",
                f"tracking.uri={uri}",
            )
        ]
        first, second = (run.info.run_id for run in Store(address).results("student"))
        for words in [
            ("compare",),
            ("diff", first, second),
            ("explain", "last", "--inputs", "1,1"),
            ("predict", "last", write("new.csv", "x1,x2\n1,1\n")),
            ("report",),
            ("export", "-o", "work.zip"),
            ("verify", "last"),
        ]:
            said.append(neuron(*words, env=login))
        said.append(neuron("ui", "--no-browser", "--uri", uri))
    assert said[-1].stdout.startswith(f"{guarded}/#/experiments/")
    assert not Path("mlflow.db").exists()
    with zipfile.ZipFile("work.zip") as archive:
        stored = [archive.read(name) for name in archive.namelist()]
    stored += [
        file.read_bytes()
        for folder in (Path(), database[1])
        for file in folder.rglob("*")
        if file.is_file()
    ]
    texts = [repr(Store(address).runs()), *(done.stdout + done.stderr for done in said)]
    assert not [text for text in (*stored, *map(str.encode, texts)) if STUDENT.encode() in text]
