"""Sparse rows train, and are explained, as the same table with its zeros written out."""

import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from made_tables import made_dense, reading, result_on, scattered, spec_for, table_of
from scipy import sparse
from support import PERCEPTRON_RULE, write

from runner.analysis.parting import first_parting
from runner.analysis.steps import hand_table
from runner.analysis.study import study
from runner.bundles.verifying import refuse_code_and_excess
from runner.neurons.fast.parts import dot_products
from runner.runs.compute import compute, held_out_scores

TABLE = scattered(80, 45, 4)  # 45 inputs fill each kind of lane
SHORT = "training.epochs=6 dataset.validation_fraction=0.2"


def both(words, table=TABLE):
    return [result_on(one, words) for one in (table, made_dense(table))]


@pytest.mark.parametrize("width", [1, 7, 8, 31, 32, 45, 200])
def test_a_dot_product_has_the_bits_of_the_dense_one(width):
    random = np.random.RandomState(width)
    x = random.normal(size=(20, width)) * (random.rand(20, width) < 0.6)
    layer = random.normal(size=(5, width + 1))
    found = dot_products(layer, sparse.csr_array(x))
    assert found == pytest.approx(layer[:, :-1] @ x.T)
    assert found.tolist() == dot_products(layer, x).tolist()


@pytest.mark.parametrize(
    "words",
    [
        "training.learning_rate=0.1",
        "activation.tie=zero training.batch_size=7 training.class_weight=balanced",
        "training.margin=0.3 neuron.learn_bias=false",
        "training.keep=pocket neuron.weights=uniform",
        "training.keep=average training.learning_rate=0.3",
        "training.keep=best_validation training.patience=2",
        "training.order=random_mistake",
        "activation=threshold activation.threshold=0.7",
        "neuron=sigmoid training.decay=0.5",
        "neuron=adaline training.batch_size=all",
        "neuron=gradient activation=relu repeats=2",
        "neuron=custom neuron.file=rule.py training.keep=average",
        "neuron=gradient activation=custom activation.file=line.py training.learning_rate=0.05",
    ],
)
def test_the_same_bits_as_dense_rows(words):
    write("rule.py", PERCEPTRON_RULE)
    write("line.py", "def activate(z):\n    return z, 1\n")
    found, expected = both(f"{SHORT} {words}")
    assert sparse.issparse(found.data.examples.x)
    assert found.fit.layer.tolist() == expected.fit.layer.tolist()
    assert found.fit.z.tolist() == expected.fit.z.tolist()
    assert (found.metrics, found.fit.exact) == (expected.metrics, expected.fit.exact)
    assert found.fit.updates > 0


@pytest.mark.parametrize("keep", ["last", "average", "pocket"])
@pytest.mark.parametrize("l2", [0, 0.01, 1, 2, 3])  # at 2 each step wipes the weights out
def test_decay_and_averaging_that_are_put_off_come_to_the_same(keep, l2):
    words = f"neuron=sigmoid training.learning_rate=0.5 training.l2={l2} training.keep={keep}"
    found, expected = both(f"{SHORT} {words}")
    assert found.fit.layer == pytest.approx(expected.fit.layer, rel=1e-8, abs=1e-10)
    assert found.fit.snapshots == pytest.approx(expected.fit.snapshots, rel=1e-8, abs=1e-10)


def test_a_tie_too_long_for_floats_is_still_a_tie():
    rows = [[98765.4321, 0, 98765.4321], [0, 1, 0]] * 5
    table = table_of(sparse.csr_array(rows), [1, 0] * 5)
    found = result_on(table, "neuron.weights=[12345.6789,-1,-12345.6789] training.epochs=0")
    assert sorted(found.fit.z) == [-1] * 5 + [0] * 5
    assert found.model.respond(table.x, found.data.transform)[0].tolist() == [0, -1] * 5


@pytest.mark.parametrize("words", ["training.learning_rate=0.1", "neuron=sigmoid training.l2=0.1"])
def test_the_forward_pass_agrees_with_the_held_out_rows(words):
    found = result_on(TABLE, f"{SHORT} {words}")
    first = found.data.examples.ends[0]
    raw = TABLE.x[found.data.rows[first:]]
    for rows in (raw, raw.toarray()):
        z, _, _ = found.model.respond(rows, found.data.transform)
        assert z.tolist() == found.fit.z[first:].tolist()


def test_folds_and_held_out_scores():
    scores = []
    for table in (TABLE, made_dense(TABLE)):
        with reading(table):
            folded = compute(spec_for("neuron=sigmoid folds=3 training.epochs=3"))
            scores.append((folded.trials, held_out_scores(spec_for("training.epochs=3"))))
    assert scores[0] == scores[1]
    assert scores[0][1]


@pytest.mark.parametrize(
    "words", ["", "training.epochs=1", "neuron=adaline training.learning_rate=9"]
)
def test_a_run_is_explained_alike(words):
    found = []
    for table in (TABLE, made_dense(TABLE)):
        with reading(table):
            result = compute(spec_for(words))
            explained = study(result)
            nudges = explained.comparison and explained.comparison.nudges
            steps = hand_table(result.spec, result.data)
            found.append((explained.diagnosis, explained.metrics, nudges, steps))
    assert found[0] == found[1]


def test_a_sparse_run_never_parts_from_the_dense_one():
    one, other = both(SHORT)
    assert first_parting((one.spec, other.spec), (one.data, other.data)).is_same


def test_large_sparse_inputs_are_advised_a_number_to_divide_by():
    large = replace(TABLE, x=TABLE.x * 400)
    with reading(large):
        said = study(compute(spec_for("neuron=adaline training.learning_rate=0.1"))).diagnosis
    assert "diverged" in said
    assert "dataset.scale=standard" not in said


def test_a_wide_table_is_never_made_dense():
    table = scattered(1000, 50_000, 5)  # dense, it would take 400 MB
    with reading(table):
        spec = spec_for("neuron=adaline training.epochs=2 training.keep=average")
        study(compute(spec))  # loads whatever is loaded once
        tracemalloc.start()
        result = compute(spec)
        study(result)
        _, steps, _ = hand_table(spec, result.data)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        refuse_code_and_excess([spec_for("training.epochs=1000000")], run_code=False)
    assert peak < 300e6
    assert [step[0] for step in steps] == [1] * 800 + [2] * 200
    assert len({step[1] for step in steps[:800]}) == 800


def test_the_digest_follows_the_values_and_their_places():
    def digest(rows, integers=np.int32):
        x = sparse.csr_array(np.array(rows, np.float64))
        x.indices, x.indptr = x.indices.astype(integers), x.indptr.astype(integers)
        return table_of(x, [0, 1]).digest

    tables = [[[1, 0], [0, 2]], [[1, 0], [0, 3]], [[0, 1], [0, 2]], [[1, 2], [0, 0]]]
    assert len(set(map(digest, tables))) == 4
    assert digest(tables[0]) == digest(tables[0], np.int64)


def test_a_sparse_truth_table():
    corners = sparse.csr_array([[0.0, 0], [0, 1], [1, 0], [1, 1]])
    assert table_of(corners, [0, 0, 0, 1]).is_truth_table
    assert not table_of(2 * corners, [0, 0, 0, 1]).is_truth_table
