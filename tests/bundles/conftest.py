"""Bundles as a student makes them, and ways to alter one."""

import contextlib
import json
import shutil
import zipfile
from pathlib import Path

import pytest
from support import PERCEPTRON_RULE, inside, write

import runner

MARKS = "hours,=cmd|x,passed\n" + "".join(
    f"{i % 9},{'abc'[i % 3]},{'yes' if i % 9 > 4 else 'no'}\n" for i in range(60)
)
WORK = {
    "gate": (runner.run, "training.trace=true"),
    "sweep": (runner.sweep, "dataset=and,xor", "neuron=perceptron,sigmoid", "seed=0,1"),
    "trials": (runner.run, "dataset=line", "neuron=sigmoid", "repeats=3", "folds=2"),
    "file": (runner.run, "dataset=file", "dataset.path={}/my marks.csv"),
    "named_z": (runner.run, "dataset=file", "dataset.path=z.csv", "training.trace=true"),
    "rule": (runner.run, "neuron=custom", "neuron.file=rule.py"),
}


@pytest.fixture(scope="session")
def made(tmp_path_factory, blank_database):
    """The folder where the work was done is gone before any test sees a bundle."""
    kept = tmp_path_factory.mktemp("bundles")

    def make(name):
        if not (kept / f"{name}.zip").exists():
            folder = tmp_path_factory.mktemp("laptop")
            with contextlib.chdir(folder):
                shutil.copyfile(blank_database, "mlflow.db")
                write("my marks.csv", MARKS)
                write("z.csv", MARKS.replace("hours", "z"))
                write("rule.py", PERCEPTRON_RULE)
                call, *words = WORK[name]
                call(*(word.format(folder) for word in words), track=True)
                inside("export", "-o", kept / f"{name}.zip")
            shutil.rmtree(folder)
        return Path(shutil.copy(kept / f"{name}.zip", "."))

    return make


@pytest.fixture
def altered(made):
    """`change(files, documents)` edits a bundle's files and its parsed results in place."""

    def alter(name, change, target="altered.zip"):
        with zipfile.ZipFile(name if isinstance(name, Path) else made(name)) as archive:
            files = {entry: archive.read(entry).decode() for entry in archive.namelist()}
        documents = [json.loads(line) for line in files["results.jsonl"].splitlines()]
        change(files, documents)
        files["results.jsonl"] = "".join(json.dumps(document) + "\n" for document in documents)
        with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as archive:
            for entry, text in files.items():
                archive.writestr(entry, text)
        return target

    return alter
