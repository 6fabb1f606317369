"""A sweep that lacks runs says so everywhere, and is handed in only on request."""

import json
import re
import signal
import time
import zipfile
from pathlib import Path

import pytest
from support import PERCEPTRON_RULE, inside, records, start, wait_until, write


def test_a_sweep_with_failed_runs(store, tmp_path):
    write("good.py", PERCEPTRON_RULE)
    write("bad.py", f"def update(*row):\n    open({str(tmp_path / 'nowhere')!r})")
    done = inside("run", "-m", "neuron=custom", "neuron.file=good.py,bad.py", "seed=0,1", status=1)
    inside("report", "last", "-o", "page.html")
    for text in (done.stdout, inside("compare").stdout, Path("page.html").read_text("utf-8")):
        assert "partial, with 2 of 4 runs; 2 failed" in text and "Best" not in text
    for form in ("table", "csv", "json", "markdown", "latex"):
        assert "2 of 4" in inside("compare", "last", "--format", form).stdout
    assert "only 2 of 4 runs" in inside("explain", "last", "--inputs", "1,1", status=2).stderr

    assert "--partial" in inside("export", "-o", "a.zip", status=2).stderr
    assert not Path("a.zip").exists()
    inside("export", "-o", "a.zip", "--partial")
    with zipfile.ZipFile("a.zip") as bundle:
        manifest = bundle.read("manifest.json").decode()
        for name in (
            "tables/summary.csv",
            "tables/summary.md",
            "tables/summary.tex",
            "report.html",
        ):
            assert b"2 of 4" in bundle.read(name)
    assert len(json.loads(manifest)["view"]["shortfall"]["failures"]) == 2
    assert "FileNotFoundError" in manifest and str(tmp_path.parent) not in manifest
    (row,) = records(inside("verify", "a.zip", "--run-code", "--format", "csv"))
    assert row["verdict"] == "identical" and "2 of 4 runs" in row["detail"]


def test_a_sweep_with_deleted_runs(store):
    inside("run", "-m", "training.epochs=1,100", "seed=0,1", "analysis=none")
    first, second = (run for run in store.results() if run.data.params["training.epochs"] == "100")
    store.client.delete_run(first.info.run_id)
    text = inside("compare", "last").stdout
    assert "3 of 4 runs" in text and "Best on AND: epochs=100" in text
    store.client.delete_run(second.info.run_id)
    for runs in ([], ["last"]):
        text = inside("compare", *runs).stdout
        assert "2 of 4 runs" in text and "Best" not in text


@pytest.mark.system
def test_a_stopped_sweep_until_it_is_finished(store):
    write(
        "slow.py",
        """
        import os, time
        def update(weights, bias, *row):
            while os.path.exists("hold"):
                time.sleep(0.05)
            return weights, bias
        """,
    )
    write("two.yaml", "variants: [{neuron: perceptron}, {neuron: custom, neuron.file: slow.py}]")
    words = ["run", "experiment=two.yaml", "seed=0,1,2", "training.epochs=5"]
    write("hold", "")
    process = start(*words)
    wait_until(lambda: len(store.results()) == 3)
    process.send_signal(signal.SIGINT)
    time.sleep(1)  # for the signal to be heard
    Path("hold").unlink()
    process.communicate(timeout=60)
    for runs in ([], ["last"]):
        text = inside("compare", *runs).stdout
        assert re.search(r"partial, with 3 of 6 runs", text) and "Best" not in text
    inside("export", "-o", "a.zip", status=2)

    inside(*words, "analysis=none")
    text = inside("compare").stdout
    assert "partial" not in text and "Best" in text
