"""Files as courses hand them out give the right result, or one message with a command to paste."""

import shlex
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import inside, records, write

import runner
from runner import BadInput
from runner.config.plan import make_plan
from runner.datasets.preparation import prepare


@pytest.fixture(autouse=True)
def course_files(in_empty_folder):
    shutil.copytree(Path(__file__).with_name("course_files"), ".", dirs_exist_ok=True)


def table_of(*words):
    return prepare(make_plan(words).jobs[0].spec.dataset, 0).table


def opened(file, *more):
    return table_of("dataset=file", f"dataset.path={file}", *more)


def refused(file, *more):
    """The command's message, and the table that each of its commands gives; the likeliest first."""
    message = inside("run", "dataset=file", f"dataset.path={file}", *more, status=2).stderr
    commands = [line for line in message.splitlines() if line.startswith("  neuron run ")]
    assert not commands or message.endswith(f"{commands[-1]}\n")
    return message, [table_of(*shlex.split(line)[2:]) for line in commands[-1:] + commands[:-1]]


def target_of(table):
    return table.layout["columns"][table.layout["target"]]


def save(columns, rows=60, path="t.csv", **options):
    """A table whose columns hold so many values in turn, or with 0 a measure."""
    random = np.random.RandomState(0)
    made = {}
    for name, count in columns.items():
        made[name] = random.permutation(rows) % count if count else random.normal(size=rows)
    pd.DataFrame(made).to_csv(path, index=False, **options)
    return path


@pytest.mark.parametrize(
    ("file", "targets"),
    [
        ("label_first_binary.csv", ["label", "rash"]),
        ("label_first_three_values.csv", ["left", "grade"]),
    ],
)
def test_a_label_that_is_not_last_is_named(file, targets):
    assert list(map(target_of, refused(file)[1])) == targets


def test_a_first_column_named_label_is_taken_where_the_last_is_a_pixel():
    assert target_of(opened("pixels_label_first.csv")) == "label"


def test_a_second_class_may_come_late():
    heights = np.random.RandomState(0).normal(170, 9, 5200).round(1)
    pd.DataFrame({"group": ["a"] * 5100 + ["b"] * 100, "h": heights}).to_csv("t.csv", index=False)
    assert list(map(target_of, refused("t.csv")[1])) == ["group"]


@pytest.mark.parametrize(
    ("columns", "target"),
    [
        ({"gender": 2, "age": 0, "bought": 2}, "bought"),
        ({"x": 2, "y": 2, "out": 2}, "out"),
        ({"x": 0, "y": 0, "inside": 2}, "inside"),
        ({"class": 3, "age": 0, "label": 2}, "label"),
        ({"Label": 2, "sex": 2, "age": 0}, "Label"),
        ({"a": 0, "target_class": 2, "b": 0}, "target_class"),
    ],
)
def test_clear_evidence_decides(columns, target):
    assert target_of(opened(save(columns))) == target


@pytest.mark.parametrize(
    ("columns", "targets"),
    [
        ({"a": 0, "class": 2, "sex": 2}, ["class", "sex"]),
        ({"y": 2, "a": 0, "rating": 5}, ["y", "rating"]),
        ({"target": 0, "a": 0, "sex": 2}, ["sex"]),
        ({"kind": 3, "a": 0, "b": 0}, ["kind"]),
        ({"a": 0, "sick": 2, "sex": 2, "b": 0}, ["sick", "sex"]),
    ],
)
def test_conflicting_evidence_gets_a_command_for_each_candidate(columns, targets):
    message, tables = refused(save(columns))
    assert "Which column" in message and list(map(target_of, tables)) == targets


def test_votes_without_a_header_have_their_party_first():
    votes = np.random.RandomState(0).choice(["y", "n"], (40, 9)).astype(object)
    votes[:, 0] = ["left", "right"] * 20
    pd.DataFrame(votes).to_csv("t.csv", index=False, header=False)
    assert list(map(target_of, refused("t.csv")[1])) == ["column_0", "column_8"]


def test_the_last_column_is_taken_when_it_is_asked_for():
    assert target_of(opened("label_first_binary.csv", "dataset.target=-1")) == "rash"


@pytest.mark.parametrize("leak", [lambda y: 40 + 30 * y + np.arange(60) % 9, "ABCD"])
def test_an_input_that_gives_the_class_away_is_named(leak):
    frame = pd.read_csv(save({"a": 0, "b": 3, "passed": 2}))
    assert "gives the class away" not in " ".join(opened("t.csv").notes)
    y = frame.passed.to_numpy()
    frame.insert(1, "mark", leak(y) if callable(leak) else np.array([*leak])[2 * y + frame.b % 2])
    frame.to_csv("t.csv", index=False)
    assert "'mark' gives the class away" in opened("t.csv").notes[-1]


@pytest.mark.parametrize("missing", ["refuse", "drop", "fill"])
def test_text_among_numbers_is_not_an_empty_cell(missing):
    message, (table,) = refused("three_plus.csv", f"dataset.missing={missing}")
    assert "column 'children' holds '3+'" in message and "dataset.categorical" in message
    assert "children=3+" in table.features
    assert "1 in 'income'" in table.notes[-1]


def test_marks_of_ones_own_count_as_empty_but_not_in_the_target():
    write("t.csv", "a,b,y\n0,absent,0\n2,3,1\n4,5,0\n0,7,1\n")
    table = opened("t.csv", "dataset.missing_marks=[0,Absent]", "dataset.missing=fill")
    np.testing.assert_equal(table.x, [[np.nan, np.nan], [2, 3], [4, 5], [np.nan, 7]])
    assert table.y.tolist() == [0, 1, 0, 1] and "2 in 'a', 1 in 'b'" in table.notes[-1]


def test_a_respelling_is_named():
    write("t.csv", "sky,y\nsun,yes\nSun,no\nsun,yes\nrain,NO\nrain,no\n")
    notes = " ".join(opened("t.csv").notes)
    assert "'Sun' as 'sun' in 1 row" in notes and "'NO' as 'no' in 1 row" in notes


def test_a_short_counter_is_left_out_and_a_measure_is_not():
    run = runner.run("dataset=file", "dataset.path=short_counter.csv")
    assert (run.metrics["train_accuracy"], run.metrics["test_accuracy"]) == (0.6, 0.5)
    assert "Left out column 'Sample'" in opened("short_counter.csv").notes[1]
    assert opened("plain.csv").features == ("hours", "sleep")


def test_a_test_file_may_not_spell_its_categories_differently():
    message, tables = refused("unseen_train.csv", "dataset.test_path=unseen_test.csv")
    assert "'member' of unseen_test.csv holds 'Y', 'N'" in message and not tables


@pytest.mark.parametrize("file", ["plain.csv.gz", "plain.zip", "plain.mat"])
def test_packed_files(file):
    table, plain = opened(file), opened("plain.csv")
    assert (table.x.tolist(), table.y.tolist()) == (plain.x.tolist(), plain.y.tolist())


@pytest.mark.parametrize(
    "labels",
    [None, "0\n" * 5 + "1\n" * 5, "0 " * 5 + "1 " * 5, "passed\n" + "no\n" * 5 + "yes\n" * 5],
)
def test_labels_in_a_file_of_their_own(labels):
    if labels:
        write("y_only.csv", labels)
    both = ["dataset.test_path=x_only.csv", "dataset.test_target_path=y_only.csv"]
    table, plain = (
        opened("x_only.csv", "dataset.target_path=y_only.csv", *both),
        opened("plain.csv"),
    )
    assert (table.x.tolist(), table.y.tolist()) == (plain.x.tolist() * 2, plain.y.tolist() * 2)


def test_labels_are_matched_by_their_ids_and_must_be_as_many_as_the_rows():
    write("x.csv", "id,a\n7,1.5\n8,2.5\n9,3.5\n")
    write("y.csv", "id,sick\n9,1\n7,0\n8,0\n")
    assert opened("x.csv", "dataset.target_path=y.csv", "training=by_hand").y.tolist() == [0, 0, 1]
    for text, message in [("id,sick\n9,1\n7,0\n5,0\n", "same 'id'"), ("1\n0\n0\n1\n", "4 rows")]:
        with pytest.raises(BadInput, match=message):
            opened("x.csv", f"dataset.target_path={write('y.csv', text)}")


def test_arrays_with_test_rows_of_their_own_need_no_setting():
    x, y = np.arange(20.0).reshape(10, 2), np.arange(10) % 2
    np.savez("a.npz", x_train=x[:6], y_train=y[:6], x_test=x[6:], y_test=y[6:])
    config = runner.run("dataset=file", "dataset.path=a.npz", "neuron=sigmoid").config
    assert config["dataset"]["test_fraction"] == 0


def test_many_texts_are_left_out_by_name():
    message, (table,) = refused("many_texts.csv")
    assert "dataset.exclude=[surname]" in message and table.features == ("score",)


@pytest.mark.parametrize("file", ["messages.csv", "messages_120.csv"])
@pytest.mark.parametrize("more", [[], ["dataset.target=kind"]])
def test_messages_become_words(file, more):
    message, (table,) = refused(file, *more)
    assert "dataset.text=text" in message and "word=prize" in table.features


def test_stages_are_offered_as_none_against_the_rest():
    message, (table,) = refused("severity.csv")
    assert "dataset.classes=[0,rest]" in message and table.classes == ("0", "1", "2", "3")


def test_an_unlabelled_test_file_is_for_predict_which_carries_its_ids(store):
    message, _ = refused("plain.csv", "dataset.test_path=unlabelled_test.csv")
    assert "neuron predict" in message
    runner.run("dataset=file", "dataset.path=plain.csv", track=True, analysis="none")
    rows = records(inside("predict", "last", "unlabelled_test.csv", "--format", "csv"))
    assert [(row["id"], row["class"]) for row in rows] == [("901", "0"), ("902", "1")]
    rows = records(
        inside("predict", "last", write("z.csv", "ID,hours,sleep\n007,9,6\n"), "--format", "csv")
    )
    assert rows[0]["ID"] == "007"
    assert "another name" in inside("predict", "last", "z.csv", "-o", "z.csv", status=2).stderr


def passengers(first, count):
    random, numbers = np.random.RandomState(first), np.arange(first, first + count)
    sex = random.choice(["male", "female"], count)
    columns = {
        "PassengerId": numbers,
        "Survived": ((sex == "female") ^ (random.rand(count) < 0.1)).astype(int),
        "Pclass": random.randint(1, 4, count),
        "Name": [f'Family{n}, Mr. Given "G" Middle' for n in numbers],
        "Sex": sex,
        "Age": np.where(random.rand(count) < 0.2, np.nan, random.randint(1, 80, count)),
        "Ticket": [f"A/5 {n}" if n % 4 == 0 else str(n // 2 * 917) for n in numbers],
        "Fare": random.uniform(5, 90, count).round(4),
        "Cabin": [f"C{n // 10}" if n % 5 == 0 else None for n in numbers],
        "Embarked": [None if n == 62 else "SSCQ"[n % 7 % 4] for n in numbers],
    }
    return pd.DataFrame(columns)


@pytest.mark.parametrize("more", [[], ["dataset.test_path=test.csv"]])
def test_a_competition_takes_two_commands_and_predict_writes_its_submission(store, more):
    passengers(1, 600).to_csv("train.csv", index=False)
    test = passengers(601, 100)
    test.loc[5, "Fare"] = None
    test.drop(columns="Survived").to_csv("test.csv", index=False)
    message = inside("run", "dataset=file", "dataset.path=train.csv", *more, status=2).stderr
    assert all(name in message for name in ("Survived", "Cabin", "Ticket", "Age", "Embarked"))
    done = inside(*shlex.split(message.splitlines()[-1])[1:], "neuron=sigmoid", "analysis=none")
    assert "1 in 'Embarked'" in done.stderr and "Left out column 'Name'" in done.stderr

    assert "1 in 'Fare'" in inside("predict", "last", "test.csv", "-o", "answers.csv").stderr
    answers = pd.read_csv("answers.csv")
    assert list(answers) == ["PassengerId", "Survived"]
    assert answers.PassengerId.equals(test.PassengerId)
    assert answers.Survived.equals((test.Sex == "female").astype(int))


CELLS = {
    "number": st.floats(-9, 9).map("{:.2f}".format),
    "flag": st.sampled_from(["0", "1"]),
    "stage": st.sampled_from("0123"),
    "word": st.sampled_from(["red", "Red", "green", "it's blue"]),
    "gappy": st.sampled_from(["1", "2.5", "7", "", "?", "3+", "absent"]),
    "rare": st.sampled_from(["", "", "", "late"]),
}


@settings(max_examples=60)
@given(st.lists(st.sampled_from(list(CELLS)), min_size=2, max_size=5), st.data())
def test_the_advice_on_any_table_reads_it(kinds, data):
    columns = {
        f"{k} {j}": data.draw(st.lists(CELLS[k], min_size=14, max_size=14))
        for j, k in enumerate(kinds)
    }
    pd.DataFrame(columns).to_csv("t.csv", index=False)
    words = ["dataset=file", "dataset.path=t.csv", "training=by_hand"]
    try:
        table = table_of(*words)
    except BadInput as refusal:
        *_, when, advice = "", *str(refusal).splitlines()
        if not when.startswith(("To go on", "For the likeliest")):
            return
        table = table_of(*words, *shlex.split(advice))
    assert set(table.y) == set(range(len(table.classes)))


def test_an_answer_in_the_middle_is_offered_beside_a_count_at_the_end():
    frame = pd.read_csv(save({"age": 0, "left": 2, "sex": 2, "years": 6}))
    words = {"left": {0: "No", 1: "Yes"}, "sex": {0: "Male", 1: "Female"}}
    frame.replace(words).to_csv("t.csv", index=False)
    assert list(map(target_of, refused("t.csv")[1])) == ["left", "years"]


@pytest.mark.parametrize("index", [True, False])
def test_inputs_and_labels_as_pandas_saves_them(index):
    x = pd.DataFrame(np.random.RandomState(0).normal(size=(20, 2)))
    y = (x[0] > 0).astype(int)
    if index:
        x, y = x.add_prefix("x").sample(frac=1, random_state=0), y.rename("label")
    x.to_csv("x.csv", index=index)
    y.to_csv("y.csv", index=index)
    labels = "dataset.target_path=y.csv"
    table = opened("x.csv", labels) if index else refused("x.csv", labels)[1][0]
    assert len(table.y) == 20 and list(table.y) == list(table.x[:, 0] > 0)


def test_inputs_and_labels_as_two_arrays():
    np.save("x.npy", np.arange(12.0).reshape(6, 2))
    np.save("y.npy", [0, 1, 1, 0, 1, 0])
    assert opened("x.npy", "dataset.target_path=y.npy").y.tolist() == [0, 1, 1, 0, 1, 0]


def test_predict_answers_every_message_of_a_plain_list(store):
    words = ["dataset=file", "dataset.path=messages_120.csv", "dataset.text=text"]
    runner.run(words, track=True, analysis="none")
    for top in ("", "text\n"):
        new = write("new.txt", f"{top}win a free prize now\nsee you at the library\n")
        rows = records(inside("predict", "last", new, "--format", "csv"))
        assert [row["class"] for row in rows] == ["spam", "ham"]
