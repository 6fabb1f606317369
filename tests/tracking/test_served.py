"""The MLflow model takes whatever its run was trained on."""

import json

import mlflow
import numpy as np
import pandas as pd
import pytest
from mlflow.pyfunc import scoring_server
from scipy import sparse
from support import write

import runner
from runner.datasets.fashion import SHIPPED_PAIR
from runner.model.prediction import Predictor
from runner.neurons.fast import parts
from runner.tracking.served import ServedNeuron, dot_products

RANDOM = np.random.RandomState(0)
X = RANDOM.randint(1, 50, (40, 2))
Y = (X[:, 0] > X[:, 1]).astype(int)
QUICK = ("neuron=sigmoid", "training.epochs=3", "dataset.test_fraction=0", "dataset.scale=50")


def outputs_of(run):
    """The model's own code, without the seconds that a store takes."""
    model = ServedNeuron(json.dumps(Predictor(run._document).description()))
    return lambda rows: model.predict(None, rows).output.tolist()


def by_hand(run, features):
    return pytest.approx(1 / (1 + np.exp(-(features / 50) @ run.weights - run.bias)))


@pytest.mark.parametrize(
    "header", ["id,area (m²),rooms,label", "id, a, b, label", ",a,a,label", "Id,A  b,,label", ""]
)
def test_a_file_as_pandas_reads_it(header):
    rows = [f"{n},{a},{b},{y}" for n, ((a, b), y) in enumerate(zip(X, Y, strict=True))]
    write("a.csv", "\n".join([header, *rows]))
    run = runner.run(*QUICK, "dataset=file", "dataset.path=a.csv", "dataset.features=[1,2]")
    table, outputs = pd.read_csv("a.csv", header=0 if header else None), outputs_of(run)
    for given in (table, table.to_numpy(), table.to_numpy()[:, :3], X, X.tolist()):
        assert outputs(given) == by_hand(run, X)


def test_integer_names_and_nullable_integers_in_any_order():
    frame = pd.DataFrame(X).assign(label=Y).astype("Int64")
    run = runner.run(*QUICK, data=frame)
    for given in (frame, frame[[1, 0]], sparse.csr_matrix(X), frame.astype("float32")):
        assert outputs_of(run)(given) == by_hand(run, X)
    assert outputs_of(run)(frame[:0]) == []
    with pytest.raises(ValueError, match=r"takes 2 inputs \(0, 1\), but 5 were"):
        outputs_of(run)(np.ones((1, 5)))


def test_empty_cells_are_filled_and_no_row_is_lost():
    frame = pd.DataFrame({"a": X[:, 0], "b": pd.array(X[:, 1], "Int64"), "label": Y})
    frame = frame.astype({"a": object})
    frame.loc[:1, "a"], frame.loc[1, "b"] = ["?", None], pd.NA
    run = runner.run(*QUICK, "dataset.missing=fill", data=frame)
    filled = X.astype(float)
    filled[:2, 0], filled[1, 1] = np.median(X[2:, 0]), np.median(np.delete(X[:, 1], 1))
    for given in (frame, frame[["a", "b"]]):
        assert outputs_of(run)(given) == by_hand(run, filled)
        assert run.outputs(given) == by_hand(run, filled)


def test_categories_that_are_numbers():
    frame = pd.DataFrame({"a": X[:, 0], "kind": pd.Categorical(3 + 4 * (X[:, 1] % 2)), "label": Y})
    run = runner.run(*QUICK, data=frame)
    for given in (frame, frame[["a", "kind"]].to_numpy()):
        assert outputs_of(run)(given) == by_hand(run, np.column_stack([X[:, 0], X[:, 1] % 2]))


def test_text():
    frame = pd.DataFrame({"text": np.where(Y, "Win, cash!", "at noon"), "label": Y})
    run = runner.run(*QUICK[:3], "dataset.text=text", data=frame)
    z = run.named_weights[["word=win", "word=cash"]].sum() + run.bias
    expected = pytest.approx(1 / (1 + np.exp(-np.array([z, run.bias]))))
    for given in (["cash win", None], pd.DataFrame({"Text": ["CASH win", None]})):
        assert outputs_of(run)(given) == expected


def test_wide_sparse_rows_and_images():
    wide = sparse.random_array((40, 1045), density=0.05, random_state=RANDOM).tocsr()
    run = runner.run(*QUICK, x=wide, y=Y)
    for given in (wide, sparse.csc_matrix(wide), wide.toarray()):
        assert outputs_of(run)(given) == by_hand(run, wide.toarray())
    images = RANDOM.randint(0, 256, (40, 5, 4), np.uint8)
    run, flat = runner.run(*QUICK, x=images, y=Y), images.reshape(40, -1)
    for given in (images, flat, images.astype(np.float32), images.tolist(), pd.DataFrame(flat)):
        assert outputs_of(run)(given) == by_hand(run, flat)


def test_fashion_as_floats_or_bytes():
    run = runner.run("dataset=fashion", "neuron=sigmoid", "training.epochs=1")
    with np.load(SHIPPED_PAIR) as shipped:
        flat = shipped["images"][:5].reshape(5, 784)
    expected = 1 / (1 + np.exp(-(flat / 255) @ run.weights - run.bias))
    for pixels in (flat, flat.reshape(5, 28, 28)):
        for given in (pixels, pixels.tolist(), pixels / 255, (pixels / 255).astype(np.float32)):
            assert outputs_of(run)(given) == pytest.approx(expected, rel=1e-5)
    with pytest.raises(ValueError, match="Divide them by 255"):
        outputs_of(run)(flat * 1.0)


@pytest.mark.parametrize("width", [1, 7, 8, 31, 32, 45, 203])
def test_its_sums_have_the_bits_of_the_compiled_ones(width):
    random = np.random.RandomState(width)
    x = random.normal(size=(9, width)) * (random.rand(9, width) < 0.7)
    layer = random.normal(size=(2, width + 1))
    for rows in (x, sparse.csr_array(x)):
        assert dot_products(layer, rows).tolist() == parts.dot_products(layer, x).tolist()


def test_through_mlflow_in_every_form_that_its_server_takes(store):
    frame = pd.DataFrame({"area (m²)": X[:, 0], " kind": np.where(X[:, 1] % 2, "b", "a")})
    run = runner.run(*QUICK, data=frame.assign(label=Y), track=True, analysis="none")
    expected = by_hand(run, np.column_stack([X[:, 0], X[:, 1] % 2]))
    (logged,) = store.client.get_run(run.run_id).outputs.model_outputs
    model = mlflow.pyfunc.load_model(
        store.client.get_logged_model(logged.model_id).artifact_location
    )
    assert model.metadata.signature.outputs.input_names() == ["output", "class", "label"]
    assert model.metadata.metadata == {"input_columns": ["area (m²)", " kind"]}
    assert list(model.predict(frame.assign(label=Y)).output) == expected

    rows, named = frame.to_numpy().tolist(), frame.to_dict("records")
    bodies = [{"dataframe_records": named}, {"dataframe_split": frame.to_dict("split")}]
    bodies += [{"dataframe_split": {"data": rows}}, {"inputs": frame.to_dict("list")}]
    bodies += [{key: form} for key in ("inputs", "instances") for form in (rows, named)]
    requests = [(json.dumps(body), "application/json") for body in bodies]
    for body, kind in [*requests, (frame.to_csv(index=False), "text/csv")]:
        answer = json.loads(scoring_server.invocations(body, kind, model, None).response)
        assert [row["output"] for row in answer["predictions"]] == expected
