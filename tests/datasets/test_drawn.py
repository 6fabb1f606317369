"""A student's load(rng, ...), which is drawn for each seed and trial."""

from math import comb

import numpy as np
import pytest
from support import write

import runner
from runner.config.plan import make_plan
from runner.datasets.preparation import load_table, prepare
from runner.errors import BadInput, Failure

OWN = ["dataset=custom", "dataset.file=data.py"]
CAPACITY = "def load(rng, n, d):\n    return rng.normal(size=(n, d)), rng.choice([-1, 1], n)"


def dataset(source, *words):
    write("data.py", source)
    return make_plan([*OWN, *words]).jobs[0].spec.dataset


@pytest.mark.parametrize(
    "head", ["rng, n", "r, n", "n, rng", "rng=None, n=1", "*, n, rng", "r, **more"]
)
def test_each_seed_and_trial_has_its_own_rows(head):
    generator = "rng" if "rng" in head else "r"
    count = "more['n']" if "more" in head else "n"
    body = f"return {generator}.rand({count}, 1), [0, 1] * 3"
    spec = dataset(f"def load({head}): {body}", "dataset.params.n=6")
    firsts = [load_table(spec, *place).x[0, 0] for place in [(0, 0), (0, 1), (1, 0), (0, 1)]]
    assert len(set(firsts)) == 3
    assert firsts[1] == firsts[3]


@pytest.mark.parametrize(("head", "words"), [("n=3", []), ("n", ["dataset.params.n=3"])])
def test_a_function_without_a_generator_is_not_drawn(head, words):
    table = load_table(dataset(f"def load({head}): return [[0.5], [n]], [0, 1]", *words), 5)
    assert (table.is_drawn, table.x.tolist()) == (False, [[0.5], [3]])


def test_a_first_parameter_that_was_not_meant_for_the_generator():
    write("data.py", "def load(n): return [[i] for i in range(n)], [0, 1]")
    with pytest.raises((BadInput, Failure), match=r"add dataset\.params\.n=VALUE"):
        runner.run(*OWN)


def test_fresh_test_rows():
    spec = dataset("def load(rng): return rng.rand(6, 2), [0, 1] * 3, rng.rand(3, 2), [1, 1, 1]")
    assert prepare(spec, 0).examples.ends == (6, 6, 9)


@pytest.mark.parametrize(
    ("labels", "words"),
    [
        ([-1, 1], []),
        ([1, 2], []),
        (["no", "yes"], []),
        (["b", "a"], ["dataset.classes=[b,a]"]),
        (["b", "a"], ["dataset.classes=[rest,a]"]),
    ],
)
def test_a_draw_of_one_class_keeps_its_place_among_the_classes(labels, words):
    source = f"""
        def load(rng):
            y = rng.randint(2, size=2)
            return y[:, None] + 0.5, [{labels}[k] for k in y]
    """
    spec = dataset(source, *words)
    tables = [load_table(spec, 0, trial) for trial in range(12)]
    assert {int(table.y.sum()) for table in tables} == {0, 1, 2}
    assert len({table.classes for table in tables}) == 1
    for table in tables:
        assert (table.x[:, 0] - 0.5).tolist() == table.y.tolist()


@pytest.mark.parametrize(
    ("y", "words", "message"),
    [("[1, 1]", [], "two classes or more"), ("[0, 1]", ["dataset.classes=[0,2]"], "has no '2'")],
)
def test_a_class_that_no_draw_has(y, words, message):
    with pytest.raises(BadInput, match=message):
        load_table(dataset(f"def load(rng): return rng.rand(2, 1), {y}", *words), 0)


@pytest.mark.parametrize("n", [1, 4])
def test_covers_share_of_separable_labellings(n):
    write("data.py", CAPACITY)
    plain = "dataset.test_fraction=0 dataset.scale=none neuron.learn_bias=false"
    words = f"{plain} dataset.params.n={n} dataset.params.d=2 training.epochs=2000 repeats=40"
    share = 2 * sum(comb(n - 1, k) for k in range(2)) / 2**n
    found = runner.run(*OWN, *words.split()).metrics["converged"]
    assert found == pytest.approx(share, abs=3 * np.sqrt(share * (1 - share) / 40))
