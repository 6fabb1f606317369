import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from support import ROOT

from runner import BadInput

REBUILD = ROOT / "tests" / "tools" / "rebuild_data.py"
OWN = ("spam", "path=mail", "test_fraction=0")


@pytest.fixture
def own_mail():
    for name, text in {
        "ham/1.eml": "Subject: Lunch\n\nAre you free for lunch?",
        "Spam/1.eml": "Subject: WIN\n\nCash at http://example.org",
        "Spam/2.eml": "Subject: Act\n\nnow",
    }.items():
        Path("mail", name).parent.mkdir(parents=True, exist_ok=True)
        Path("mail", name).write_text(text)


def test_the_shipped_table(prepared):
    data = prepared("spam")
    table = data.table
    assert table.features == ("suspicious_words", "subject_capitals", "links")
    assert (len(table.y), table.y.sum(), table.classes) == (6046, 1896, ("ham", "spam"))
    assert (table.x.min(), table.x[:, 1].max()) == (0, 1)
    assert not (table.x[:, [0, 2]] % 1).any()
    assert data.examples.ends == (4837, 4837, 6046)
    assert data.examples.training().x.std(axis=0) == pytest.approx(np.ones(3))


def test_own_mail(prepared, own_mail):
    table = prepared(*OWN).table
    assert table.x.tolist() == [[1, 0.2, 0], [2, 1, 1], [0, 0.3333, 0]]
    assert table.y.tolist() == [0, 1, 1]


def test_own_words_replace_the_list(prepared, own_mail):
    assert prepared(*OWN, "words=[lunch,now]").table.x[:, 0].tolist() == [2, 0, 1]


def test_words_need_mail(prepared):
    with pytest.raises(BadInput, match=r"Add dataset\.path=FOLDER"):
        prepared("spam", "words=[free]")


@pytest.mark.parametrize("path", ["mail", "nowhere"])
def test_both_folders_must_hold_mail(prepared, own_mail, path):
    Path("mail/ham/1.eml").unlink()
    with pytest.raises(BadInput, match=f"There is no mail in {path}.ham"):
        prepared("spam", f"path={path}")


def test_the_rebuild_command(own_mail):
    command = [sys.executable, REBUILD, "spam", "mail", "out.csv"]
    subprocess.run(command, check=True)
    assert Path("out.csv").read_text().splitlines() == [
        "suspicious_words,subject_capitals,links,spam",
        "1,0.2,0,0",
        "2,1,1,1",
        "0,0.3333,0,1",
    ]
