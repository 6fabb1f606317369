"""A verdict rests on named data, and not on how a table or a page is laid out."""

import csv
import hashlib
import io
import json
import zipfile
from pathlib import Path

import pytest
from support import inside, records

from runner.bundles import archive

FORMAT_1 = Path(__file__).with_name("format_1") / "bundle.zip"
OWN_FILE = Path(__file__).parents[1] / "released" / "own_file.zip"
SUMMARY = "tables/summary.csv"


def verdict(bundle, status):
    (row,) = records(inside("verify", bundle, "--format", "csv", status=status))
    return row["verdict"], row["detail"]


def table(name, change):
    """`change` edits the rows of a CSV file in place. The first holds the names."""

    def edit(files, _):
        rows = list(csv.reader(io.StringIO(files[name])))
        change(rows)
        out = io.StringIO()
        csv.writer(out, lineterminator="\n").writerows(rows)
        assert out.getvalue() != files[name]
        files[name] = out.getvalue()

    return edit


def swap(column, first=1, second=2):
    def change(rows):
        place = rows[0].index(column)
        rows[first][place], rows[second][place] = rows[second][place], rows[first][place]

    return change


def put(column, row, text):
    def change(rows):
        rows[row][rows[0].index(column)] = text

    return change


def add_column(name, text):
    def change(rows):
        for row in rows:
            row.append(name if row is rows[0] else text)

    return change


def delete(name):
    return lambda files, _: files.pop(name)


def repeat_row(rows):
    rows[2] = rows[1]


@pytest.mark.parametrize(
    ("bundle", "change", "detail"),
    [
        ("sweep", table(SUMMARY, put("outcome", 3, "converged")), "and recomputed as cycle"),
        ("sweep", table(SUMMARY, swap("neuron")), "outcome of row 1"),
        ("sweep", table(SUMMARY, swap("best")), "best of row 1"),
        ("sweep", table(SUMMARY, put("updates", 1, "")), "reported as nothing"),
        ("sweep", table(SUMMARY, list.pop), "has 3 rows, and should have 4"),
        ("sweep", table(SUMMARY, lambda rows: rows.append(rows[1])), "has 5 rows"),
        ("sweep", table(SUMMARY, repeat_row), "row 2 has the settings of no further run"),
        ("sweep", table(SUMMARY, lambda rows: rows[1].append("1")), "too many or too few"),
        ("sweep", table(SUMMARY, add_column("luck", "1")), "cannot be recomputed"),
        ("sweep", table(SUMMARY, add_column("updates", "1")), "updates of row 1"),
        ("sweep", delete(SUMMARY), "tables/summary.csv is missing"),
        ("sweep", lambda files, _: files.update({"runs/2/trace.csv": "z"}), "No run gives"),
        ("trials", table("runs/1/trials.csv", put("outcome", 2, "converged")), "outcome of row 2"),
        ("trials", table("runs/1/trials.csv", add_column("luck", "1")), "cannot be recomputed"),
        ("trials", delete("runs/1/trials.csv"), "runs/1/trials.csv is missing"),
        ("gate", table("runs/1/trace.csv", list.pop), "has 23 rows"),
        ("named_z", table("runs/1/trace.csv", put("z", 1, "7")), "z of row 1"),
        (OWN_FILE, table(SUMMARY, put("outcome", 1, "converged")), "recomputed as completed"),
        (OWN_FILE, table(SUMMARY, swap("training.learning_rate")), "train_loss of row 1"),
        (OWN_FILE, table(SUMMARY, list.pop), "has 1 row,"),
        (OWN_FILE, delete(SUMMARY), "tables/summary.csv is missing"),
        (OWN_FILE, delete("runs/2/trials.csv"), "runs/2/trials.csv is missing"),
    ],
)
def test_a_table_that_says_something_else_differs(altered, bundle, change, detail):
    found, said = verdict(altered(bundle, change), status=1)
    assert found == "differs"
    assert detail in said


def reverse_columns(rows):
    for row in rows:
        row.reverse()


def reverse_rows(rows):
    rows[1:] = reversed(rows[1:])


def drop_last_columns(rows):
    for row in rows:
        del row[-5:]


def through_a_spreadsheet(files, _):
    text = files[SUMMARY].replace("True", "TRUE").replace("False", "FALSE")
    files[SUMMARY] = "\ufeff" + text.replace("\n", "\r\n")


@pytest.mark.parametrize(
    ("bundle", "change"),
    [
        ("sweep", table(SUMMARY, reverse_columns)),
        ("sweep", table(SUMMARY, reverse_rows)),
        ("sweep", table(SUMMARY, drop_last_columns)),
        ("sweep", table(SUMMARY, add_column("train_majority_baseline_std", "0.0"))),
        ("sweep", table(SUMMARY, add_column("training.l2", "0"))),
        ("sweep", through_a_spreadsheet),
        ("trials", table("runs/1/trials.csv", drop_last_columns)),
        ("named_z", table("runs/1/trace.csv", reverse_columns)),
        (OWN_FILE, table(SUMMARY, reverse_rows)),
        (OWN_FILE, through_a_spreadsheet),
    ],
)
def test_the_same_data_in_another_layout_is_identical(altered, bundle, change):
    assert verdict(altered(bundle, change), status=0)[0] == "identical"


def test_what_only_a_later_version_computes_is_not_missed(altered):
    def as_an_older_version(files, documents):
        for document in documents:
            del document["metrics"]["train_f1"], document["curves"]["epoch_updates"]
            del document["config"]["training"]["decay"]
        for document in documents[:2]:  # the first row's runs
            del document["metrics"]["train_loss"]
        for column in ("train_loss", "train_loss_std", "train_loss_ci_low", "train_loss_ci_high"):
            table(SUMMARY, put(column, 1, ""))(files, documents)

    assert verdict(altered("sweep", as_an_older_version), status=0)[0] == "identical"


def test_the_manifest_has_a_hash_of_every_other_file(made):
    with zipfile.ZipFile(made("file")) as bundle:
        manifest = json.loads(bundle.read("manifest.json"))
        others = set(bundle.namelist()) - {"manifest.json"}
        hashes = {name: hashlib.sha256(bundle.read(name)).hexdigest() for name in others}
    assert (manifest["format"], manifest["files"]) == (2, hashes)
    assert verdict("file.zip", status=0) == ("identical", "")


def tamper(files, _):
    files["report.html"] += "<p>By Ada, and strong evidence.</p>"
    files["tables/summary.tex"] += "9"
    del files["tables/summary.md"]
    files.update({"second/manifest.json": "{}", "__MACOSX/._a": "", "tables/.DS_Store": ""})


def test_other_files_that_changed_are_named_and_fail_nothing(altered):
    assert verdict(altered("gate", tamper), status=0) == (
        "identical",
        "Edited since the export: report.html, tables/summary.tex. "
        "Added since the export: second/manifest.json. "
        "Removed since the export: tables/summary.md. "
        "`neuron report FILE.zip` makes a page from the recomputed results.",
    )


def test_format_1_says_what_is_not_checked(altered):
    found, said = verdict(altered(OWN_FILE, tamper), status=0)
    assert found == "identical"
    assert said.startswith("Added since the export: second/manifest.json. Removed since")
    assert "edits to its report and to its .md and .tex tables are not checked" in said


@pytest.mark.parametrize("bundle", [FORMAT_1, OWN_FILE])
def test_the_upgrade_lists_the_files_that_format_1_had(bundle):
    with zipfile.ZipFile(bundle) as original:
        others = set(original.namelist()) - {"manifest.json"}
    assert archive.read(bundle).manifest["files"] == dict.fromkeys(others)
