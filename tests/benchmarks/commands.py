"""Each command on a usual input and on one ten times larger, beside a peer where one fits."""

import shutil
import sys
import tempfile
from pathlib import Path

from measure import NEURON, made_up_table, measure, table
from support import PERCEPTRON_RULE

PEERS = [sys.executable, str(Path(__file__).with_name("peers.py"))]


def cases(folder, n):
    """The name, our words and the peer's. Some use what the one before them stored."""
    for name, rows, width in (("tall", 100_000, 20), ("wide", 200, 2000), ("usual", 10_000, 20)):
        made_up_table(rows * n, width).to_csv(folder / f"{name}.csv", index=False)
    (folder / "rule.py").write_text(PERCEPTRON_RULE)

    def on(file, epochs=20):
        return f"run dataset=file dataset.path={file}.csv training.epochs={epochs}"

    usual = f"{on('usual')} neuron=sigmoid"
    yield "run: 100,000 x 20", f"{on('tall')} neuron=sigmoid", "fit tall.csv 20"
    yield "predict: those rows", "predict last tall.csv --format csv", "predict tall.csv"
    yield "run: 200 x 2,000", f"{on('wide')} neuron=sigmoid", "fit wide.csv 20"
    yield "run: 10,000 x 20, batches of 32", f"{usual} training.batch_size=32", None
    yield "the same, full batches", f"{usual} training.batch_size=all", None
    yield "the same, averaged", f"{usual} training.keep=average", "fit usual.csv 20 average"
    yield "the same, five folds", f"{usual} folds=5", "fit usual.csv 20 folds"
    yield "the same, pocket, 2 epochs", f"{on('usual', 2)} training.keep=pocket", None
    yield (
        "the same, own rule, 2 epochs",
        f"{on('usual', 2)} neuron=custom neuron.file=rule.py",
        None,
    )
    yield "the same, two rates", f"{usual} -m training.learning_rate=0.01,0.1", None
    yield "explain: its winner", f"explain last --inputs {','.join('1' * 20)}", None
    yield "diff: its runs", "diff last", None
    yield "report: that sweep", "report last", None
    yield "export: that sweep", "export last -o work.zip", None
    yield "verify: that bundle", "verify work.zip", None
    rest = f"dataset=fashion dataset.classes=[rest,shirt] dataset.max_train_rows={6000 * n}"
    yield "run: shirts against the rest, 6,000 rows", f"run {rest} neuron=sigmoid", None
    yield "run: AND, one trial", "run training.order=shuffle", None
    yield "the same, 1,000 trials", f"run training.order=shuffle repeats={1000 * n}", None
    yield "run: learning_from_data", f"run experiment=learning_from_data repeats={1000 * n}", None

    measure([NEURON, "run", "-m", "dataset=and,or,xor", "neuron=perceptron,sigmoid"], folder)
    measure([NEURON, "export", "-o", "gates.zip"], folder)
    (folder / "class").mkdir()
    for student in range(20 * n):
        shutil.copy(folder / "gates.zip", folder / "class" / f"{student}.zip")
    yield "verify: 20 bundles of six gate runs", "verify class", None

    (folder / "mlflow.db").unlink()
    sweep = ["neuron=sigmoid", "training.epochs=20", f"seed=range({1000 * n})"]
    measure([NEURON, "run", "-m", *sweep], folder)
    yield "compare: 1,000 runs", "compare", "search"
    yield "export: those runs", "export last -o many.zip", None
    yield "run: AND, into that store", "run", None
    yield "ui: until it answers, on that store", "ui --no-browser", None


def measured(n):
    with tempfile.TemporaryDirectory() as folder:
        measure([NEURON, "run", "dataset=fashion", "dataset.classes=[0,6]"], folder)
        for name, ours, theirs in cases(Path(folder), n):
            own = measure([NEURON, *ours.split()], folder, stop_at_output=ours.startswith("ui"))
            yield name, own, theirs and measure([*PEERS, *theirs.split()], folder)


def rows(quick):
    for sizes in zip(*map(measured, (1,) if quick else (1, 10)), strict=True):
        names, *sides = zip(*sizes, strict=True)
        cells = [
            ", ".join(form.format(getattr(found, what)) for found in side if found)
            for side in sides
            for what, form in (("seconds", "{:.1f}"), ("proportional_mb", "{:.0f}"))
        ]
        yield names[0], *cells


def main(quick):
    header = ("Command and usual input", "Seconds: 1x, 10x", "MB", "Peer's seconds", "Peer's MB")
    table(header, rows(quick))
