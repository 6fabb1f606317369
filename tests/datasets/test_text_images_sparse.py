"""Messages, images and sparse rows, from the file to the prediction and the bundle."""

import mlflow
import numpy as np
import pandas as pd
import pytest
from made_tables import scattered
from sklearn.datasets import dump_svmlight_file
from sklearn.feature_extraction.text import CountVectorizer
from support import inside, records, write

import runner
from runner.config.plan import make_plan
from runner.datasets.fashion import SHIPPED_PAIR
from runner.datasets.preparation import prepare
from runner.datasets.readers.cells import words_in

TEXT = ["dataset=file", "dataset.path=sms.csv", "dataset.text=message"]


def messages(count, seed=0):
    random = np.random.RandomState(seed)
    common = [f"word{letter}" for letter in "abcdefghijklmnopqrst"]
    kinds = ["ham", "spam"] * (count // 2)
    telling = {"ham": ["Lunch", "library,"], "spam": ["PRIZE!", "(winner)"]}
    texts = [
        " ".join([*random.choice(common, 4), random.choice(telling[kind]), f"rare{seed}x{row}"])
        for row, kind in enumerate(kinds)
    ]
    return pd.DataFrame({"kind": kinds, "message": texts})


def data_of(*words):
    return prepare(make_plan(words).jobs[0].spec.dataset, 0)


def model_of(store, run):
    (output,) = store.client.get_run(run.run_id).outputs.model_outputs
    return mlflow.pyfunc.load_model(
        store.client.get_logged_model(output.model_id).artifact_location
    )


def assert_hands_in(run):
    inside("export", run.run_id, "-o", "work.zip")
    assert "identical" in inside("verify", "work.zip").stdout


def test_words():
    assert words_in("WIN £900, don't… Größe/été 你好") == [
        *["win", "£", "900", "dont", "grösse", "été", "你", "好"]
    ]
    assert words_in("नमस्ते दुनिया") == ["नमस्ते", "दुनिया"]


def test_the_vocabulary_is_that_of_the_training_rows():
    frame = messages(60)
    frame.to_csv("sms.csv", index=False)
    data = data_of(*TEXT)
    texts = frame.message[data.rows]
    peer = CountVectorizer(binary=True).fit(texts[: data.examples.ends[0]])
    assert data.features == tuple(f"word={word}" for word in peer.get_feature_names_out())
    assert (data.examples.x != peer.transform(texts)).nnz == 0

    counts = peer.transform(texts[:48]).sum(axis=0).A1
    capped = data_of(*TEXT, "dataset.max_words=10").examples.x[:48].sum(axis=0)
    assert sorted(capped) == sorted(counts)[-10:]


def test_test_messages_do_not_change_the_weights():
    frame = messages(60)
    frame.to_csv("sms.csv", index=False)
    before = runner.run(TEXT, neuron="sigmoid")
    frame.loc[data_of(*TEXT).rows[48:], "message"] = "aaa bbb worda wordb entirely new"
    frame.to_csv("sms.csv", index=False)
    assert list(runner.run(TEXT, neuron="sigmoid").weights) == list(before.weights)


def test_a_cap_without_text_is_refused():
    with pytest.raises(runner.BadInput, match=r"without dataset\.text"):
        runner.run("dataset=file", "dataset.path=a.csv", "dataset.max_words=9")


def test_messages_beside_numbers_predict_export_and_verify(store):
    messages(80).assign(hour=np.arange(80) % 24).to_csv("sms.csv", index=False)
    run = runner.run(TEXT, "dataset.target=kind", "neuron=sigmoid", track=True, analysis="none")
    new = messages(10, seed=1).assign(hour=12)
    new.to_csv("new.csv", index=False)
    rows = records(inside("predict", "last", "new.csv", "--format", "csv"))
    assert [row["class"] for row in rows] == list(new.kind)
    served = model_of(store, run).predict(new[["hour", "message"]])
    assert list(served.output) == [float(row["output"]) for row in rows] == list(run.outputs(new))
    assert_hands_in(run)


def test_images_over_255_train_as_fashion_does(store):
    with np.load(SHIPPED_PAIR) as shipped:
        x, y = shipped["images"].reshape(-1, 28, 28), shipped["labels"]
    np.savez("a.npz", x_train=x[:12000], y_train=y[:12000], x_test=x[12000:], y_test=y[12000:])
    words = ["dataset=file", "dataset.path=a.npz", "dataset.scale=255", "training.learning_rate=1"]
    run = runner.run(words, track=True, analysis="none")
    fashion = runner.run("dataset=fashion", "training.learning_rate=1")
    assert list(run.weights) == list(fashion.weights)
    assert list(run.metrics.values()) == list(fashion.metrics.values())  # the classes' names differ
    assert data_of(*words).table.image_shape == (28, 28)

    np.save("new.npy", x[-6:])
    rows = records(inside("predict", "last", "new.npy", "--format", "csv"))
    assert [int(row["class"]) for row in rows] == list(y[-6:])
    assert list(run.predict(x[-6:])) == list(y[-6:] == 9)
    np.save("small.npy", x[-6:, :20])
    assert "20 by 28" in inside("predict", "last", "small.npy", status=2).stderr


def test_a_wide_libsvm_file_stays_sparse_from_training_to_verifying(store):
    table = scattered(300, 400_000, 8)  # as a dense table, it would pass the limit
    x = table.x.tocsr()
    x.indices, x.indptr = x.indices.astype(np.int32), x.indptr.astype(np.int32)
    dump_svmlight_file(x, table.y, "wide.svm", zero_based=False)
    words = ["dataset=file", "dataset.path=wide.svm", "dataset.test_fraction=0"]
    run = runner.run(words, track=True, analysis="none")
    assert run.config["dataset"]["scale"] == "none" and run.outcome == "converged"
    assert list(x[:, : len(run.weights)] @ run.weights + run.bias > -1e-9) == list(table.y)

    strongest = run.weights.argmax() + 1
    done = inside(
        "predict", "last", write("new.svm", f"1 {strongest}:99 999999:1\n"), "--format", "csv"
    )
    assert records(done)[0]["class"] == "1" and "Left out 1 value" in done.stderr
    assert "identical" in inside("verify", "last").stdout
