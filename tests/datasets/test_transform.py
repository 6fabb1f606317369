import json

import numpy as np
import pandas as pd
import pytest
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, PolynomialFeatures, StandardScaler

from runner import BadInput
from runner.datasets.transform import Transform

GAPS = ("file", "path=gaps.csv", "missing=fill")


@pytest.fixture
def raw():
    random = np.random.RandomState(0)
    x = random.lognormal(size=(60, 3)).round(3)
    x[random.rand(60, 3) < 0.2] = np.nan
    pd.DataFrame(x, columns=list("abc")).assign(y=[0, 1] * 30).to_csv("gaps.csv", index=False)
    return x


@pytest.mark.parametrize("fold", [None, (0, 3), (2, 3)])
@pytest.mark.parametrize(
    ("scale", "scaler"),
    [("standard", StandardScaler()), ("minmax", MinMaxScaler()), ("none", None)],
)
def test_as_scikit_learn_fitted_on_the_training_rows(prepared, raw, scale, scaler, fold):
    data = prepared(*GAPS, f"scale={scale}", "degree=2", fold=fold)
    x, train = raw[data.rows], data.examples.ends[0]
    steps = SimpleImputer(strategy="median"), PolynomialFeatures(include_bias=False), scaler
    assert train == (32 if fold else 48)
    assert data.examples.x == pytest.approx(make_pipeline(*steps).fit(x[:train]).transform(x))


def test_a_stored_transform_gives_the_same_inputs(prepared, raw):
    data = prepared(*GAPS, "binarize=1", "degree=2")
    stored = Transform.from_dict(json.loads(json.dumps(data.transform.as_dict())))
    assert np.array_equal(stored.apply(raw[data.rows])[0], data.examples.x)


@pytest.mark.parametrize("scale", ["standard", "minmax"])
def test_a_constant_input_becomes_zero(prepared, scale):
    data = prepared("points", "x=[0.1,0.1,0.1]", "y=[0,1,1]", f"scale={scale}")
    assert data.examples.x.tolist() == [[0], [0], [0]]


@pytest.mark.parametrize(
    ("cut", "expected"),
    [("true", [0, 0, 1, 1]), ("0", [0, 1, 1, 1]), ("2", [0, 0, 0, 1]), ("false", [-1, 0, 0.5, 2])],
)
def test_binarize_counts_the_cut_as_1(prepared, cut, expected):
    data = prepared("points", "x=[-1,0,0.5,2]", "y=[0,0,1,1]", f"binarize={cut}")
    assert data.examples.x[:, 0].tolist() == expected


def test_pixels_are_cut_on_the_scale_of_0_to_1():
    x, divisor = Transform(binarize=0.5).apply(np.array([[0, 127, 128, 255]], np.uint8), 255)
    assert (x / divisor).tolist() == [[0, 0, 1, 1]]


def test_products_of_decimals_are_exact_and_named(prepared):
    data = prepared("points", "x=[[0.1,0.3],[2,-1]]", "y=[0,1]", "degree=2")
    assert data.features == ("x1", "x2", "x1*x1", "x1*x2", "x2*x2")
    assert data.examples.x.tolist() == [[0.1, 0.3, 0.01, 0.03, 0.09], [2, -1, 4, -2, 1]]


@pytest.mark.parametrize(
    ("encoding", "product"), [("binary", [0, 0, 0, 1]), ("bipolar", [1, -1, -1, 1])]
)
def test_two_valued_inputs_get_no_squares(prepared, encoding, product):
    data = prepared("xor", "degree=3", f"encoding={encoding}")
    assert data.features == ("x1", "x2", "x1*x2")
    assert data.examples.x[:, 2].tolist() == product


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("and n_inputs=15 degree=15", "would add 32,752 features"),
        ("points x=[1e200,2] y=[0,1] degree=2", "overflow"),
        ("points x=[1e200,2] y=[0,1] scale=standard", "too large to scale"),
    ],
)
@pytest.mark.filterwarnings("error")
def test_refusals(prepared, words, message):
    with pytest.raises(BadInput, match=message):
        prepared(*words.split())
