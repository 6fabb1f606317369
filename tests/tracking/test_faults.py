"""Stores, disks and caches that are not as they should be."""

import contextlib
import os
import shutil
import sqlite3
import subprocess
import sys
from pathlib import Path

import pytest
from support import NEURON, ROOT, Store, inside, neuron, write

import runner

QUICK = ("run", "analysis=none")
# Root may write anywhere, unless it gives that up.
AS_A_USER = ["setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"] * (
    os.geteuid() == 0
)


def sql(statement):
    with contextlib.closing(sqlite3.connect("mlflow.db")) as database, database:
        return database.execute(statement).fetchall()


def limited(limit, *words, prefix=(), env=None):
    """The command under a shell's `ulimit`."""
    command = [*prefix, "bash", "-c", f'ulimit {limit}; exec "$@"', "-", NEURON, *words]
    done = subprocess.run(
        command,
        capture_output=True,
        text=True,
        env=os.environ | (env or {}),
        timeout=200,
        check=False,
    )
    assert "Traceback" not in done.stderr, done.stderr
    return done


@pytest.mark.parametrize("content", [b"not a database" * 100, None])
def test_a_corrupt_store_is_named_and_left_as_it_is(blank_database, content):
    content = content or blank_database.read_bytes()[:20_000]
    Path("mlflow.db").write_bytes(content)
    assert "is damaged or is not an MLflow store" in neuron(*QUICK, status=2).stderr
    assert Path("mlflow.db").read_bytes() == content


def test_a_store_from_a_newer_mlflow(store):
    sql("UPDATE alembic_version SET version_num = 'ffffffffffff'")
    with pytest.raises(runner.BadInput, match="written by a newer MLflow"):
        runner.run(track=True)


@pytest.mark.system
def test_a_store_from_an_older_mlflow_is_backed_up_and_upgraded():
    import sqlalchemy
    from alembic import command
    from mlflow.store.db.utils import _get_alembic_config
    from mlflow.store.tracking.dbmodels.initial_models import Base

    uri, revision = f"sqlite:///{Path('mlflow.db').resolve()}", "0584bdc529eb"  # MLflow 2.x's last
    engine = sqlalchemy.create_engine(uri)
    Base.metadata.create_all(engine)
    with engine.begin() as connection:
        config = _get_alembic_config(uri)
        config.attributes["connection"] = connection
        command.upgrade(config, revision)
    engine.dispose()
    sql(
        "INSERT INTO experiments (experiment_id, name, lifecycle_stage, artifact_location) "
        "VALUES (7, 'last year', 'active', 'x')"
    )
    assert "Upgrading the MLflow store" in neuron(*QUICK).stderr
    with contextlib.closing(sqlite3.connect(f"mlflow.db.{revision}.backup")) as backup:
        assert backup.execute("SELECT * FROM alembic_version").fetchall() == [(revision,)]
    assert Store().client.get_experiment("7").name == "last year"
    assert len(Store().results()) == 1


def test_a_deleted_experiment(store):
    runner.run(track=True, analysis="none")
    store.client.delete_experiment(store.runs()[0].info.experiment_id)
    with pytest.raises(runner.BadInput, match=r"was deleted.*tracking\.experiment=NAME"):
        runner.sweep(track=True)


@pytest.mark.system
@pytest.mark.parametrize("fault", ["was deleted", "read-only"])
def test_a_store_that_cannot_take_the_run_stops_its_training(store, fault):
    runner.run(track=True, analysis="none")
    if fault == "read-only":
        Path("mlflow.db").chmod(0o444)
    else:
        store.client.delete_experiment(store.runs()[0].info.experiment_id)
    words = ("run", "dataset=fashion", "neuron=sigmoid", "training.epochs=1000000")
    done = limited("-t 60", *words, prefix=AS_A_USER)
    assert done.returncode in (1, 2)
    assert fault in done.stderr


def test_an_experiment_made_in_a_servers_ui(store):
    store.client.create_experiment("week 3", "mlflow-artifacts:/5")
    runner.run("tracking.experiment='week 3'", analysis="none")
    assert store.result(store.results("week 3")[0])["bias"] == -3


@pytest.mark.system
def test_a_full_disk_stops_a_sweep_that_then_resumes(store):
    words = (*QUICK, "-m", "neuron=sigmoid", "seed=range(60)")
    done = limited("-f 2500", *words)
    assert done.returncode == 1
    assert "the disk has room" in done.stderr
    kept = len(store.results())
    assert 0 < kept < 60
    assert f"Reused {kept} of 60" in neuron(*words).stderr
    assert len(store.results()) == 60
    assert not store.runs("attributes.status = 'RUNNING'")


def test_a_read_only_folder(tmp_path):
    tmp_path.chmod(0o555)
    done = limited("-c 0", *QUICK, prefix=AS_A_USER)
    tmp_path.chmod(0o755)
    assert done.returncode == 1
    assert "Change to a folder that you can write to" in done.stderr


@pytest.mark.system
def test_a_read_only_install_with_no_cache(tmp_path, store):
    site = tmp_path / "site"
    for name in ("runner", "conf", "experiments"):
        shutil.copytree(ROOT / name, site / name, ignore=shutil.ignore_patterns("__pycache__"))
    subprocess.run(["chmod", "-R", "a-w", site], check=True)
    before = sorted(site.rglob("*"))
    env = {"PYTHONPATH": str(site), "NEURON_CACHE_DIR": str(site / "cache")}
    done = limited("-c 0", "run", prefix=AS_A_USER, env=env)
    assert done.returncode == 0, done.stderr
    assert sorted(site.rglob("*")) == before
    assert store.result(store.results()[0])["bias"] == -3


@pytest.mark.system
@pytest.mark.parametrize("ending", ["nbi", "nbc"])
def test_a_corrupt_compile_cache_is_made_again(tmp_path, store, ending):
    runner.run()
    cache = shutil.copytree(Path(os.environ["NEURON_CACHE_DIR"], "numba"), tmp_path / "cache/numba")
    for file in cache.rglob(f"*.{ending}"):
        file.write_bytes(file.read_bytes()[:50])
    env = {"NEURON_CACHE_DIR": str(cache.parent)}
    first, second = (neuron(*QUICK, env=env) for _ in range(2))
    assert "bias     -3" in first.stdout
    assert ("Compiling" in first.stderr, "Compiling" in second.stderr) == (True, False)


def test_784_typed_weights(store):
    weights = [(place % 7 - 3) / 1000 for place in range(784)]
    runner.run("dataset=fashion", "training.epochs=0", f"neuron.weights={weights}", track=True)
    assert store.result(store.results()[0])["weights"] == weights


def test_column_names_with_punctuation(store):
    names = ["a[0]=b+c@d", "$x^{2$ & 5%_", "<b>it's</b>"]
    write(
        "d.csv", ",".join(names) + "\n" + "".join(f"{i % 5},{i % 3},{i % 2}\n" for i in range(30))
    )
    runner.run("dataset=file", "dataset.path=d.csv", "training.trace=true", track=True)
    (run,) = store.results()
    assert store.result(run)["inputs"]["features"] == names[:2]
    assert r"\$x\textasciicircum{}\{2\$ \& 5\%\_" in store.text(run, "trace.tex")
    assert "boundary.png" in store.files(run)


def test_100000_epochs_are_thinned_and_the_last_point_is_exact(store):
    run = runner.run("neuron=sigmoid", "training.epochs=100000", track=True, analysis="none")
    curve = store.curve(store.results()[0], "train_loss")
    assert len(curve) <= 1001
    assert (curve[0], curve[100_000]) == (pytest.approx(0.693147), run.metrics["train_loss"])


@pytest.mark.parametrize(
    "words",
    [
        "dataset.n_inputs=60",
        "repeats=1e12",
        "experiment=bomb.yaml",
        "-m seed=range(1e15)",
        "dataset=line dataset.size=1e12",
        "dataset=fashion dataset.degree=3",
        "training.epochs=1e12",
    ],
)
def test_absurd_sizes_are_refused_under_a_cap_on_memory(words):
    levels = [f"a{i + 1}: &a{i + 1} [{f'*a{i}, ' * 9}]" for i in range(12)]
    write("bomb.yaml", "\n".join(["a0: &a0 [1]", *levels]))
    done = limited("-d 1500000 -t 20", "run", *words.split())
    assert done.returncode == 2
    assert done.stderr.count("\n") == 1
    assert not Path("mlflow.db").exists()


@pytest.mark.system
def test_a_default_run_opens_no_connection(tmp_path):
    """MLflow's telemetry turns itself off under pytest, so the environment is a clean one."""
    write(
        "watch/sitecustomize.py",
        """
        import re, sys
        def watch(event, arguments):
            if re.match("socket.(connect|send|getaddrinfo|gethostby)", event):
                open("connections", "a").write(f"{event} {arguments[-1]}\\n")
                raise PermissionError
        sys.addaudithook(watch)
        """,
    )
    clean = {
        "HOME": str(tmp_path),
        "PYTHONPATH": "watch",
        "NEURON_CACHE_DIR": os.environ["NEURON_CACHE_DIR"],
    }
    subprocess.run([NEURON, "run"], env=clean, check=True, capture_output=True)
    assert not Path("connections").exists()
    control = "import socket; socket.getaddrinfo('127.0.0.1', 1)"
    subprocess.run([sys.executable, "-c", control], env=clean, check=False, capture_output=True)
    assert Path("connections").exists()


@pytest.mark.system
def test_compare_sees_all_of_ten_thousand_runs(store):
    """Copies of one run's rows: writing them through the client would take two minutes."""
    runner.run(track=True, analysis="none")
    sql("DELETE FROM tags WHERE key = 'runner_seal'")  # it would show the copies as edited
    numbers = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 9999)"
    for table in ("runs", "tags", "params", "latest_metrics"):
        columns = [row[1] for row in sql(f"PRAGMA table_info({table})")]
        own = {
            "run_uuid": "printf('%032x', i)",
            "value": "iif(key IN ('seed', 'fingerprint'), i, value)",
        }
        values = ", ".join(own.get(column, column) for column in columns)
        sql(f"{numbers} INSERT INTO {table} SELECT {values} FROM n, {table}")
    assert inside("compare").stdout.splitlines()[2].split()[2] == "10000"
