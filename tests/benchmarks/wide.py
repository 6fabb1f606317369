"""Wide, sparse LIBSVM files: `runner.run` against scikit-learn's loader and SGDClassifier."""

import tempfile
import warnings
from pathlib import Path

import numpy as np
from measure import best_of, table
from scipy import sparse
from sklearn.datasets import dump_svmlight_file, load_svmlight_file
from sklearn.linear_model import SGDClassifier
from sklearn.model_selection import train_test_split

import runner
from runner.datasets.base import numbered_features

SHAPES = ((2_000, 49_000), (20_000, 50_000))
NEURONS = {"perceptron": "perceptron", "sigmoid": "log_loss"}


def write_file(path, rows, width):
    """Thirty words in each row, and a tenth of the labels wrong."""
    random = np.random.default_rng(0)
    x = sparse.random_array((rows, width), density=30 / width, rng=random, format="csr").ceil()
    y = (x @ random.normal(size=width) > 0) ^ (random.random(rows) < 0.1)
    dump_svmlight_file(x, y.astype(int), str(path), zero_based=False)


def row(path, shape, neuron):
    def ours():
        numbered_features(1)  # so that the names of the last call are not remembered
        return runner.run(dataset={"name": "file", "path": str(path)}, neuron=neuron)

    run = ours()
    epochs, rate = int(run.metrics["epochs"]), run.config["training"]["learning_rate"]

    def theirs():
        x, x_test, y, y_test = train_test_split(*load_svmlight_file(path), test_size=0.2)
        x.indices, x.indptr = x.indices.astype(np.int32), x.indptr.astype(np.int32)
        settings = {"penalty": None, "learning_rate": "constant", "eta0": rate, "tol": None}
        SGDClassifier(NEURONS[neuron], max_iter=epochs, **settings).fit(x, y).score(x_test, y_test)

    own, peer = best_of(ours, 3), best_of(theirs, 3)
    size = "{:,} x {:,}".format(*shape)
    return size, neuron, epochs, f"{own * 1000:.0f}", f"{peer * 1000:.0f}", f"{peer / own:.1f}x"


def rows(quick):
    with tempfile.TemporaryDirectory() as folder:
        for shape in SHAPES[:1] if quick else SHAPES:
            path = Path(folder) / f"{shape[0]}.libsvm"
            write_file(path, *shape)
            for neuron in NEURONS:
                yield row(path, shape, neuron)


def main(quick):
    warnings.simplefilter("ignore")
    table(("File", "Neuron", "Epochs", "Ours, ms", "scikit-learn, ms", "Speed-up"), rows(quick))
