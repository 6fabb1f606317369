"""A store that was edited, moved or left behind by a refused command."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from support import NEURON, Store, inside, neuron

import runner
from runner.tracking import attempts
from runner.tracking.location import local_path


def sweep(*words):
    return runner.sweep("seed=0,1", "analysis=none", *words, track=True)


def file_of(run, name):
    return local_path(run.info.artifact_uri) / name


@pytest.mark.system
def test_edited_tags_change_no_table(store, caplog):
    sweep()
    table = inside("compare", "last", "--each").stdout
    foreign = store.client.create_run(store.runs()[0].info.experiment_id, tags={"version": "2"})
    store.client.set_terminated(foreign.info.run_id)
    assert "holds no result" in inside("compare", foreign.info.run_id, status=2).stderr
    for run in (store.results()[0], *store.parents()):
        for name, text in run.data.tags.items():
            if name in ("owner", "mlflow.runName"):
                continue
            store.client.delete_tag(run.info.run_id, name)
            assert inside("compare", "last", "--each").stdout == table, name
            store.client.set_tag(run.info.run_id, name, "[it's")
            assert inside("compare", "last", "--each").stdout == table, name
            store.client.set_tag(run.info.run_id, name, text)
    run = store.results()[0]
    store.client.delete_tag(run.info.run_id, "version")
    file_of(run, "result.json").unlink()
    caplog.clear()
    assert run.info.run_id[:8] not in inside("compare", "--each").stdout
    assert caplog.text.count("Left out 1 run") == 1


def test_runs_with_damaged_files_are_computed_again(store, caplog):
    sweep("repeats=3")
    first, second = store.results()
    file_of(first, "result.json").write_text('{"format": 1}')
    file_of(second, "trials.csv").write_text("trial\n1\n")
    file_of(store.parents()[0], "sweep.json").write_text("[]")
    for run in (first, second):
        assert "is damaged" in inside("export", run.info.run_id, "-o", "a.zip", status=2).stderr
    assert first.info.run_id[:8] in inside("compare", "last", "--each").stdout
    assert "has lost its sweep.json" in caplog.text
    sweep("repeats=3")
    sweep("repeats=3")
    assert len(store.results()) == 4
    assert first.info.run_id[:8] not in inside("compare", "--each").stdout


@pytest.mark.parametrize("move", [shutil.move, shutil.copytree])
def test_artifacts_of_any_experiment_follow_the_folder(blank_database, tmp_path, monkeypatch, move):
    old, new, far = tmp_path / "old 1%", tmp_path / "new", tmp_path / "far/mlruns/7"
    old.mkdir()
    shutil.copyfile(blank_database, old / "mlflow.db")
    monkeypatch.chdir(old)
    client = Store().client
    client.create_experiment("theirs")
    client.create_experiment("far", str(far))
    for name in ("Default", "theirs", "far"):
        runner.run(f"tracking.experiment={name}", analysis="none")
    monkeypatch.chdir(tmp_path)
    move(old, new)
    monkeypatch.chdir(new)
    inside("compare")
    for name, home in (("Default", new), ("theirs", new), ("far", far)):
        (run,) = Store().results(name)
        assert file_of(run, "result.json").is_relative_to(home)
        assert Store().result(run)["bias"] == -3


def test_export_last_after_a_refused_run(store):
    runner.run(track=True, analysis="none")
    inside("run", "--cfg", "job", "dataset=nothing", status=2)
    assert not attempts.began_after(0)
    inside("run", "dataset=nothing", status=2)
    message = inside("export", "last", "-o", "b.zip", status=2).stderr
    assert "neuron run dataset=and" in message
    assert not Path("b.zip").exists()
    inside(*message.split("run:\n  neuron ")[1].split())
    runner.run(track=True, analysis="none")
    assert not attempts.began_after(0)


@pytest.mark.system
def test_a_closed_pipe_loses_neither_runs_nor_the_status(store):
    def unread(*words, with_errors):
        reader, writer = os.pipe()
        os.close(reader)
        errors = writer if with_errors else subprocess.PIPE
        done = subprocess.run([NEURON, *words], stdout=writer, stderr=errors, check=False)
        os.close(writer)
        return done

    words = ("run", "-m", "seed=range(3)", "analysis=none")
    assert unread(*words, with_errors=True).returncode == 0
    assert len(store.results()) == 3
    assert store.parents()[0].info.status == "FINISHED"
    assert unread("run", "dataset=nothing", with_errors=True).returncode == 2
    Path("forged.zip").write_text("no zip")
    done = unread("verify", "forged.zip", with_errors=False)
    assert done.returncode == 1
    assert done.stderr.decode() == neuron("verify", "forged.zip", status=1).stderr
