"""Hand in, recompute, judge."""

import functools
import getpass
import math
import operator
import platform
import re
import subprocess
import zipfile
from pathlib import Path

import pytest
from support import inside, neuron, records, write

import runner


def verdict(*words, status=1):
    (row,) = records(inside("verify", *words, "--format", "csv", status=status))
    return row


def setting(*path, to):
    def change(_, documents):
        holder = functools.reduce(operator.getitem, path[:-1], documents)
        holder[path[-1]] = to(holder[path[-1]]) if callable(to) else to

    return change


def replacing(name, old, new):
    def change(files, _):
        assert old in files[name]
        files[name] = files[name].replace(old, new, 1)

    return change


@pytest.mark.parametrize("name", ["gate", "sweep", "trials", "file"])
def test_a_bundle_verifies_with_no_store_and_none_of_its_folder(made, name):
    assert verdict(made(name), status=0)["verdict"] == "identical"
    assert [path.name for path in Path().iterdir()] == [f"{name}.zip"]


def test_it_is_small_and_says_nothing_of_the_machine(made, tmp_path):
    assert made("sweep").stat().st_size < 10**6
    with zipfile.ZipFile(made("file")) as archive:
        assert set(archive.namelist()) == {
            *("manifest.json", "results.jsonl", "report.html", "files/1/my_marks.csv"),
            *("tables/summary.csv", "tables/summary.md", "tables/summary.tex"),
        }
        text = "".join(archive.read(name).decode() for name in archive.namelist())
    text = re.sub(r"base64,[^\"]*", "", text)
    assert str(tmp_path.parent) not in text
    assert not re.search(rf"\b({getpass.getuser()}|{re.escape(platform.node())})\b", text)


def test_a_run_records_the_git_commit_and_verifies_from_the_store(store):
    write("notes.txt", "one")
    git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.org"]
    for words in (["init", "-q"], ["add", "notes.txt"], ["commit", "-qm", "Start"]):
        subprocess.run([*git, *words], check=True)
    commit = subprocess.check_output(["git", "rev-parse", "HEAD"], text=True).strip()
    write("notes.txt", "two")
    neuron("run", "analysis=none")
    (run,) = store.results()
    assert store.result(run)["provenance"]["git"] == {"commit": commit, "dirty": True}
    assert verdict("last", status=0)["verdict"] == "identical"
    store.client.log_metric(run.info.run_id, "updates", 3, step=1)
    assert "updates is reported as 3.0, and recomputed as 11" in verdict("last")["detail"]


@pytest.mark.parametrize(
    ("name", "change", "detail"),
    [
        ("gate", setting(0, "bias", to=-2.0), "bias is reported as -2.0, and recomputed as -3.0"),
        ("gate", setting(0, "metrics", "updates", to=10), "updates is reported as 10"),
        ("gate", setting(0, "metrics", "train_f1", to=math.nan), "train_f1 is reported as nan"),
        (
            "gate",
            setting(0, "config", "activation", "tie", to="zero"),
            "in epoch 0, train_accuracy",
        ),
        ("sweep", setting(5, "outcome", to="converged"), "Run 6 (XOR, perceptron, seed=1)"),
        (
            "sweep",
            setting(2, "curves", "train_loss", "values", 7, to=0.1),
            "in epoch 7, train_loss",
        ),
        ("gate", replacing("tables/summary.csv", ",11,", ",9,"), "In tables/summary.csv"),
        ("gate", setting(0, "metrics", to=lambda m: m | {"luck": 1}), "cannot be recomputed"),
        ("gate", replacing("runs/1/trace.csv", "-3", "-4"), "In runs/1/trace.csv"),
        ("trials", replacing("runs/1/trials.csv", ",100,", ",99,"), "In runs/1/trials.csv"),
        ("file", replacing("files/1/my_marks.csv", "8,c,yes", "8,c,no"), "Changed since: the data"),
    ],
)
def test_every_reported_number_is_checked(altered, name, change, detail):
    found = verdict(altered(name, change))
    assert (found["verdict"], found["reproduces"]) == ("differs", "no")
    assert detail in found["detail"]


def test_one_bit_of_a_weight_is_within_tolerance_and_not_identical(altered):
    nudged = altered("trials", setting(0, "weights", 0, to=lambda w: math.nextafter(w, 99)))
    assert verdict(nudged, status=0)["verdict"] == "within tolerance"


def test_a_rule_runs_only_when_asked(made, altered, tmp_path):
    assert verdict(made("rule"), "--run-code", status=0)["verdict"] == "identical"
    marker = tmp_path / "ran"
    telling = altered(
        "rule", replacing("files/1/rule.py", "def ", f"open({str(marker)!r}, 'w')\ndef ")
    )
    assert "--run-code" in verdict(telling)["detail"]
    inside("predict", telling, write("x.csv", "x1,x2\n1,1\n"))
    assert not marker.exists()
    verdict(telling, "--run-code", status=0)
    assert marker.exists()


@pytest.mark.parametrize(
    ("code", "detail"),
    [("while True: pass", "took over 2 s"), ("import os; os._exit(0)", "no verdict")],
)
def test_a_rule_that_never_ends_or_ends_its_process(altered, code, detail):
    bundle = altered("rule", replacing("files/1/rule.py", "def ", f"{code}\ndef "))
    assert detail in verdict(bundle, "--run-code", "--time-limit", 2)["detail"]


@pytest.mark.parametrize(
    ("change", "detail"),
    [
        (setting(0, "config", "_target_", to="os.getcwd"), "no setting _target_"),
        (setting(0, "config", "seed", to="${oc.env:SEED}"), "'${oc.env:SEED}' was given"),
        (setting(0, "config", "dataset", "path", to="../outside.csv"), "which is not in it"),
        (setting(0, "config", "repeats", to=10**12), "repeats must be"),
        (setting(0, "format", to=3), "newer neuron-runner"),
        (setting(0, "curves", to=[1]), "not as `neuron export` wrote it"),
        (lambda files, _: files.update({"padding": "0" * 201 * 10**6}), "may unpack to"),
        (lambda files, _: files.pop("manifest.json"), "no bundle"),
    ],
)
def test_a_strangers_config_is_only_data(altered, change, detail, monkeypatch):
    monkeypatch.setenv("SEED", "0")
    found = verdict(altered("file", change))
    assert found["verdict"] == "cannot run"
    assert detail in found["detail"]


def test_work_past_the_limit_is_refused_and_not_begun(altered):
    def change(_, documents):
        documents[0]["config"]["repeats"] = documents[0]["config"]["training"]["epochs"] = 10**6

    assert "past the limit" in verdict(altered("file", change))["detail"]


def test_nothing_is_written_outside(altered, tmp_path):
    names = {f"files/1/../../../../..{tmp_path}/escaped": "x", f"{tmp_path}/escaped": "x"}
    verdict(altered("file", lambda files, _: files.update(names)), status=0)
    assert not (tmp_path / "escaped").exists()


def test_marking_a_class(made, altered):
    write("homework.yaml", "dataset: and\nexpect: {updates: 11}")
    Path("submissions").mkdir()
    made("gate").rename("submissions/good.zip")
    made("trials").rename("submissions/other task.zip")
    altered("gate", setting(0, "metrics", "epochs", to=2), "submissions/edited.zip")
    Path("=broken.zip").write_bytes(Path("submissions/good.zip").read_bytes()[:999])
    done = neuron(
        "verify",
        "=broken.zip",
        "submissions",
        "--against",
        "homework.yaml",
        "--format",
        "csv",
        status=1,
    )
    assert [tuple(row.values())[:4] for row in records(done)] == [
        ("'=broken.zip", "cannot run", "no", "no"),
        ("submissions/edited.zip", "differs", "no", "yes"),
        ("submissions/good.zip", "identical", "yes", "yes"),
        ("submissions/other task.zip", "wrong set-up", "yes", "no"),
    ]


@pytest.mark.parametrize(
    ("homework", "detail"),
    [
        (
            "training.learning_rate: 0.5",
            "training.learning_rate is 1.0, where the assignment has 0.5",
        ),
        ("training.learning_rate: 0.5\nfree: [training.learning_rate]", ""),
        ("expect: {updates: {max: 10}}", "MISSED: updates <= 10"),
        ("variants: [{dataset: 'and,or'}]", "No run is OR, perceptron"),
    ],
)
def test_what_an_assignment_asks(made, homework, detail):
    found = verdict(made("gate"), "--against", write("h.yaml", homework), status=int(bool(detail)))
    assert (found["reproduces"], found["meets_assignment"]) == ("yes", "no" if detail else "yes")
    assert detail in found["detail"]


@pytest.mark.parametrize(
    ("homework", "choices", "detail"),
    [
        ("dataset: blobs\nfree: [neuron]", ["neuron=sigmoid"], ""),
        ("dataset: blobs\nfree: [activation]", ["activation=tanh"], ""),
        ("dataset: blobs\nfree: [dataset]", ["dataset=spam"], ""),
        ("dataset: spam\nfree: [neuron.weights]", ["neuron.weights=[1,1,1]"], ""),
        (
            "free: [neuron]",
            ["neuron=sigmoid", "training.epochs=7"],
            "7, where the assignment has 100",
        ),
        ("neuron: perceptron\nfree: [activation]", ["neuron=sigmoid"], "neuron is sigmoid, where"),
    ],
)
def test_defaults_follow_the_free_settings(store, homework, choices, detail):
    runner.run(f"experiment={write('h.yaml', homework)}", choices, "analysis=none", track=True)
    found = verdict("last", "--against", "h.yaml", status=int(bool(detail)))
    assert detail in found["detail"]


@pytest.mark.parametrize(("epochs", "meets"), [("1,9", "yes"), ("1,2", "no")])
def test_a_sweep_over_free_settings_is_judged_by_its_winner(store, epochs, meets):
    write("h.yaml", "free: [training.epochs]\nexpect: [{outcome: converged}]")  # AND takes 6
    runner.sweep(f"training.epochs={epochs}", "analysis=none", track=True)
    found = verdict("last", "--against", "h.yaml", status=int(meets == "no"))
    assert found["meets_assignment"] == meets


def test_a_file_is_judged_by_its_rows_and_not_by_its_name(made):
    with zipfile.ZipFile(made("file")) as archive:
        marks = archive.read("files/1/my_marks.csv").decode()
    write("h.yaml", "dataset: {name: file, path: handout.tsv}")
    write("handout.tsv", marks.replace(",", "\t"))
    verdict("file.zip", "--against", "h.yaml", status=0)
    write("handout.tsv", marks + "1,a,no\n")
    assert "other data" in verdict("file.zip", "--against", "h.yaml")["detail"]


def test_own_mail_goes_as_numbers_only(store):
    for i in range(10):
        write(f"mail/spam/{i}.eml", f"Subject: WIN {i}\n\n{'private cash ' * (i + 1)}")
        write(f"mail/ham/{i}.eml", f"Subject: Lunch {i}\n\nprivate")
    runner.run("dataset=spam", "dataset.path=mail", "dataset.words=[cash]", track=True)
    inside("export", "-o", "mail.zip")
    with zipfile.ZipFile("mail.zip") as archive:
        assert not [name for name in archive.namelist() if b"private" in archive.read(name)]
    assert verdict("mail.zip", status=0)["verdict"] == "identical"


def test_data_that_changed_since_the_run_is_not_exported(store):
    rows = "a,y\n" + "1,0\n2,1\n" * 9
    runner.run(
        dataset="file", track=True, analysis="none", **{"dataset.path": write("d.csv", rows)}
    )
    write("d.csv", rows + "3,0\n")
    assert "data has changed" in inside("export", "-o", "d.zip", status=2).stderr
    assert not Path("d.zip").exists()
