"""Words, sparse rows, a number to divide by, and filling in a category."""

import json
from decimal import Decimal

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from made_tables import made_dense, prepared_from, reading, result_on, scattered, spec_for, table_of
from scipy import sparse

from runner import BadInput
from runner.datasets.transform import Transform
from runner.examples import dense
from runner.reports.preparation import preparation_lines

WHOLE = "dataset.test_fraction=0"


def messages():
    """Three ordinary inputs with gaps, one of them mostly zeros, and then ten words."""
    random = np.random.RandomState(0)
    plain = random.randint(-20, 90, (40, 3)) / 10 * (random.rand(40, 3) < (1, 0.7, 0.2))
    plain[random.rand(40, 3) < 0.1] = np.nan
    words = random.rand(40, 10) < 0.2
    return table_of(sparse.csr_array(np.hstack([plain, words])), [0, 1] * 20, word_count=10)


@pytest.mark.parametrize("scale", ["none", "standard", "minmax", "10"])
@pytest.mark.parametrize(
    "more", ["", "dataset.degree=2", "dataset.binarize=0", "dataset.binarize=2"]
)
def test_words_stay_and_the_rest_is_as_in_a_table_without_them(scale, more):
    table, words = messages(), f"dataset.missing=fill dataset.scale={scale} {more}"
    data = prepared_from(table, words)
    without = prepared_from(table_of(table.x.toarray()[:, :3], table.y), words)
    x, raw = data.examples.x.toarray(), table.x.toarray()[data.rows]
    assert x[:, 3:13].tolist() == raw[:, 3:].tolist()
    assert np.delete(x, slice(3, 13), axis=1) == pytest.approx(without.examples.x, abs=1e-12)
    assert data.examples.x.has_sorted_indices
    stored = Transform.from_dict(json.loads(json.dumps(data.transform.as_dict())))
    assert stored.apply(raw)[0].tolist() == x.tolist()


@pytest.mark.parametrize(("scale", "stays_sparse"), [("standard", False), ("minmax", True)])
def test_rows_stay_sparse_unless_scaling_fills_them(scale, stays_sparse):
    table = scattered(60, 20, 3, values=(1, 2, 5))
    found, expected = (
        prepared_from(t, f"dataset.scale={scale}") for t in (table, made_dense(table))
    )
    assert sparse.issparse(found.examples.x) == stays_sparse
    assert dense(found.examples.x) == pytest.approx(expected.examples.x)


@pytest.mark.parametrize(
    ("words", "remedy"),
    [
        ("dataset.scale=standard", "Use dataset.scale=none"),
        ("dataset.binarize=0", "Use a value above 0"),
        ("dataset.degree=2", "Lower the degree"),
    ],
)
def test_filling_a_wide_table_is_refused(words, remedy):
    with pytest.raises(BadInput, match=remedy):
        prepared_from(scattered(10_000, 30_000, 5), words)


def test_words_alone_have_no_products():
    table = table_of(sparse.csr_array(np.eye(10)), [0, 1] * 5, word_count=10)
    with pytest.raises(BadInput, match="nothing to multiply"):
        prepared_from(table, "dataset.degree=2")


@given(
    st.integers(-(10**11), 10**11), st.integers(0, 8), st.sampled_from(["10", "1000", "0.01", "4"])
)
def test_a_short_decimal_is_divided_as_on_paper(digits, places, number):
    value = Decimal(digits).scaleb(-places)
    x, _ = Transform(divide_by=float(number)).apply(np.array([[float(value)]]))
    assert x[0, 0] == float(value / Decimal(number))


def test_products_are_of_the_divided_inputs_and_the_perceptron_stays_exact():
    table = table_of(np.array([[0.7, 3], [2, -1]]), [0, 1])
    result = result_on(table, f"{WHOLE} dataset.scale=10 dataset.degree=2")
    expected = [[0.07, 0.3, 0.0049, 0.021, 0.09], [0.2, -0.1, 0.04, -0.02, 0.01]]
    assert (result.data.examples.x.tolist(), result.fit.exact) == (expected, True)


@pytest.mark.parametrize(
    "more", ["", "neuron=sigmoid", "dataset.binarize=true", "dataset.missing=fill"]
)
def test_own_pixels_over_255_are_those_of_a_table_of_pixels(more):
    pixels = np.random.RandomState(0).randint(256, size=(30, 16)).astype(np.uint8)
    own = result_on(table_of(pixels, [0, 1] * 15), f"dataset.scale=255 {more}")
    shipped = result_on(table_of(pixels, [0, 1] * 15, divisor=255), more)
    assert own.data.examples.x.dtype == np.uint8
    assert own.fit.z.tolist() == shipped.fit.z.tolist()


def test_pixels_over_a_fraction_and_an_overflow():
    x, divisor = Transform(divide_by=127.5).apply(np.array([[0, 51, 255]], np.uint8))
    assert (x / divisor).tolist() == [[0, 0.4, 2]]
    with pytest.raises(BadInput, match="overflow"):
        Transform(divide_by=1e-300).apply(np.array([[1e10]]))


def test_the_report_says_what_was_scaled():
    with reading(messages()):
        specs = spec_for("dataset.scale=255"), spec_for("dataset.scale=minmax dataset.text=sms")
    assert "divided each input by 255 " in preparation_lines(specs[:1], ())[0]
    assert "scaled each input that is not a word by" in preparation_lines(specs[1:], ())[0]


@pytest.mark.parametrize(
    ("cells", "version", "expected"),
    [
        ("abccbdc", 2, [0, 0, 1, 0]),
        ("cbcba", 2, [0, 1, 0]),
        ("abab", 2, [0]),
        ("abb", 2, [1]),
        ("abccbdc", 1, [0, 0, 0, 0]),
        ("abab", 1, [0.5]),
    ],
)
def test_a_missing_category_becomes_the_commonest(prepared, tmp_path, cells, version, expected):
    lines = [f"{i * i},{cell},{i % 2}" for i, cell in enumerate([*cells, "?"])]
    (tmp_path / "gaps.csv").write_text("\n".join(["size,kind,y", *lines]))
    words = f"path=gaps.csv missing=fill scale=none test_fraction=0 reader_version={version}"
    assert prepared("file", *words.split()).examples.x[-1, 1:].tolist() == expected
