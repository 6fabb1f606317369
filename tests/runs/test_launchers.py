"""Hydra's launchers give what a local sweep gives."""

import os
import platform
import subprocess
from pathlib import Path

import pytest
from support import (
    Store,
    free_port,
    inside,
    neuron,
    running,
    start,
    wait_until,
    write,
)

import runner

SWEEP = ("dataset=line", "neuron=perceptron,sigmoid", "seed=range(6)", "analysis=none")
SLURM = ("hydra/launcher=submitit_slurm", "hydra.launcher.timeout_min=5")


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """One node on loopback, with no authentication."""
    folder, host = tmp_path_factory.mktemp("slurm"), platform.node().partition(".")[0]
    settings = {
        "ClusterName": "tests",
        "SlurmctldHost": f"{host}(127.0.0.1)",
        "SlurmctldPort": free_port(),
        "SlurmdPort": free_port(),
        "CommunicationParameters": "NoCtldInAddrAny,NoInAddrAny",
        "AuthType": "auth/none",
        "CredType": "cred/none",
        "SlurmUser": os.getuid(),
        "SlurmdUser": os.getuid(),
        "StateSaveLocation": folder,
        "SlurmdSpoolDir": folder,
        "SlurmctldPidFile": folder / "controller.pid",
        "SlurmdPidFile": folder / "node.pid",
        "ProctrackType": "proctrack/linuxproc",
        "TaskPlugin": "task/none",
        "MpiDefault": "none",
        "SelectType": "select/cons_tres",
        "SelectTypeParameters": "CR_CPU",
        "SlurmdParameters": "config_overrides",
        "NodeName": f"{host} NodeAddr=127.0.0.1 CPUs=2",
        "PartitionName": "main Nodes=ALL Default=YES State=UP",
    }
    write(folder / "slurm.conf", "".join(f"{key}={value}\n" for key, value in settings.items()))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SLURM_CONF", str(folder / "slurm.conf"))
        with running(["/usr/sbin/slurmctld", "-D"]), running(["/usr/sbin/slurmd", "-D"]):
            wait_until(lambda: slurm("sinfo", "--noheader", "--format=%T") == ["idle"])
            yield


def slurm(*command):
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout.split()


def assert_as_local(done):
    store, local = Store(), runner.sweep(*SWEEP)
    (parent,), runs = store.parents(), store.results()
    assert {run.data.tags["mlflow.parentRunId"] for run in runs} == {parent.info.run_id}
    assert sorted(store.result(run)["weights"] for run in runs) == sorted(
        list(r.weights) for r in local.runs
    )
    assert local.answer in done.stdout
    again = neuron("run", "-m", *SWEEP)
    assert "Reused 12 of 12" in again.stderr
    assert again.stdout == done.stdout
    assert sorted(path.name for path in Path().iterdir() if "db-" not in path.name) == [
        "mlflow.db",
        "mlruns",
    ]


def test_joblib(store):
    assert_as_local(neuron("run", "-m", *SWEEP, "hydra/launcher=joblib", "hydra.launcher.n_jobs=2"))


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("-m hydra/launcher=jolib", "Did you mean joblib?"),
        ("-m hydra/launcher=joblib hydra.launcher.njobs=2", "Did you mean n_jobs?"),
        ("hydra/launcher=joblib", "Add -m"),
        ("-m runs_per_job=5", "needs a launcher"),
    ],
)
def test_mistakes(words, message):
    assert message in inside("run", *words.split(), status=2).stderr


@pytest.mark.system
def test_slurm_takes_batches_and_not_single_runs(cluster, store):
    jobs = len(slurm("squeue", "--noheader", "--states=all", "--array", "--format=%i"))
    assert_as_local(neuron("run", "-m", *SWEEP, *SLURM))
    assert len(slurm("squeue", "--noheader", "--states=all", "--array", "--format=%i")) == jobs + 3


@pytest.mark.system
def test_a_lost_batch_is_named_and_the_same_command_completes_it(cluster, store):
    dies_in_the_second_batch = """
        import os, signal
        def load():
            if os.environ.get("SLURM_ARRAY_TASK_ID") == "1" and os.path.exists("fault"):
                os.kill(os.getpid(), signal.SIGKILL)
            return [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 0, 0, 1]
    """
    write("data.py", dies_in_the_second_batch)
    write("fault", "")
    words = ["run", "-m", "dataset=custom", "dataset.file=data.py", *SLURM]
    words += ["training.learning_rate=range(1,7)", "runs_per_job=2"]
    said = neuron(*words, status=1).stderr
    assert "learning_rate=3.0; learning_rate=4.0: batch 2 of 3 was lost" in said
    Path("fault").unlink()
    assert "Reused 4 of 6" in neuron(*words).stderr
    assert len(store.results()) == 6


@pytest.mark.system
def test_ctrl_c_cancels_the_jobs(cluster, store):
    process = start(
        "run",
        "-m",
        "dataset=fashion",
        "neuron=sigmoid",
        "training.epochs=1000000",
        "seed=range(9)",
        *SLURM,
    )
    wait_until(lambda: "RUNNING" in slurm("squeue", "--noheader", "--format=%T"))
    process.terminate()
    process.communicate(timeout=60)
    wait_until(lambda: not slurm("squeue", "--noheader"), seconds=30)
    assert [run.info.status for run in store.runs()] == ["KILLED"]
