"""`neuron report BUNDLE`: the marker's page shows what was recomputed."""

from pathlib import Path

import pytest
from support import inside


def test_the_page_has_the_verdict_and_the_true_results(altered):
    def forge(files, documents):
        documents[0]["metrics"]["updates"] = 3
        files["report.html"] = "<p>Strong evidence</p>"

    said = inside("report", altered("gate", forge), "-o", "page.html", status=1).stderr
    assert "altered.zip: differs." in said
    notice, rest = Path("page.html").read_text("utf-8").split("</aside>")
    assert "Verdict: differs" in notice
    assert "updates is reported as 3, and recomputed as 11" in notice
    assert "11 updates" in rest
    assert "Strong evidence" not in notice + rest


def test_a_sweep_needs_no_store_and_gives_its_figures(made):
    inside("report", made("sweep"), "--figures", "figures")
    page = Path("report.html").read_text("utf-8")
    assert page.index("Verdict: identical") < page.index("Best on XOR")
    assert {path.name for path in Path().iterdir()} == {"sweep.zip", "report.html", "figures"}
    for name in ("sweep.pdf", "summary.csv"):
        assert Path("figures", name).stat().st_size
    drawn = {path.parent.name.lower() for path in Path("figures").glob("*/boundary.png")}
    assert {name.partition("_")[0] for name in drawn} == {"and", "xor"}


def test_it_is_a_strangers_file(made, altered):
    assert "add --run-code" in inside("report", made("rule"), status=1).stderr

    def hang(files, _):
        files["files/1/rule.py"] += "\nwhile True: pass"

    words = ("report", altered("rule", hang), "--run-code", "--time-limit", 1)
    assert "took over 1 s" in inside(*words, status=1).stderr
    assert not Path("report.html").exists()
    inside("report", "rule.zip", "--run-code")
    assert "Verdict: identical" in Path("report.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["none.zip"], "There is no file none.zip"),
        (["--each"], "Add --figures DIR"),
        (["a.zip", "--each", "--figures", "f"], "--each works on stored runs"),
        (["a.zip", "last"], "takes one bundle"),
        (["a.zip", "--time-limit", "0"], "must be above 0 seconds"),
    ],
)
def test_mistakes(words, message):
    assert message in inside("report", *words, status=2).stderr
