"""A copy of the project gains an activation and a setting, and has its conf/ edited."""

import json
import shutil
from pathlib import Path

import pytest
from support import ROOT, neuron, records, write

SOFTSIGN = """

@activation("softsign", targets=(-1, 1))
def softsign(z: float) -> tuple[float, float]:
    return z / (1 + abs(z)), 1 / (1 + abs(z)) ** 2
"""
SETTING = '    warm_up: int = setting(whole(0, 9), "a setting that no release has")\n'


def edit(path, old, new):
    text = path.read_text("utf-8")
    assert old in text
    path.write_text(text.replace(old, new, 1), "utf-8")


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    home = tmp_path_factory.mktemp("project")
    for folder in ("runner", "conf", "experiments"):
        shutil.copytree(ROOT / folder, home / folder, ignore=shutil.ignore_patterns("__pycache__"))
    with (home / "runner/neurons/activations.py").open("a", encoding="utf-8") as file:
        file.write(SOFTSIGN)
    write(
        home / "conf/activation/softsign.yaml",
        """
        # z / (1 + |z|)
        name: softsign
        usual: {neuron: gradient, rates: other, loss: squared}
        """,
    )
    start = "class TrainingSpec:\n"
    edit(home / "runner/neurons/specs.py", start, start + SETTING)
    edit(home / "conf/training/default.yaml", "batch_size:", "warm_up: 0\nbatch_size:")
    edit(home / "conf/dataset/nor.yaml", "step: {learning_rate: 1.0", "step: {learning_rate: 0.25")
    return {"PYTHONPATH": str(home)}


@pytest.mark.system
def test_a_released_bundle_stays_identical(project):
    bundle = ROOT / "tests/bundles/format_1/bundle.zip"
    (row,) = records(neuron("verify", bundle, "--format", "csv", env=project))
    assert (row["verdict"], row["runs"]) == ("identical", "14")


@pytest.mark.system
def test_the_activation_is_listed_trained_and_compared(project, store):
    listed = neuron("list", env=project).stdout
    assert "z / (1 + |z|)" in listed and "training.warm_up" in listed
    words = ["training.epochs=1", "training.batch_size=all", "training.learning_rate=1"]
    neuron("run", "activation=softsign", "training.order=stored", *words, env=project)
    (run,) = store.results()
    # From zero, each error is the target itself: -1, -1, -1 and 1 for AND.
    assert (store.result(run)["weights"], store.result(run)["bias"]) == ([0, 0], -0.5)
    assert "softsign" in store.text(run, "activation_comparison.csv")


def test_editing_our_conf_changes_the_run(project, store):
    neuron("run", "dataset=nor", "analysis=none", env=project)
    (file,) = Path("mlruns").rglob("result.json")
    assert json.loads(file.read_text("utf-8"))["weights"] == [-0.25, -0.25]
