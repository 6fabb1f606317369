"""What a student sees: 80 columns, few sentences, and colour only in a terminal that wants it."""

import contextlib
import os
import re
import shlex
import subprocess
from pathlib import Path

import pytest
from support import NEURON, ROOT, inside, write

ESCAPES = re.compile(r"\x1b\[[\d;?]*[A-Za-z]")
MARKS = "hours,pet\n" + "".join(f"{n},{'[red]dog' if n > 5 else ':cat:'}\n" for n in range(12))
LAB = """
    dataset: and
    variants: [{activation.tie: one}, {activation.tie: zero}]
    analysis: none
    expect: [{updates: 11}, {outcome: converged}]
"""


@pytest.fixture(autouse=True)
def usual_terminal(monkeypatch):
    monkeypatch.delenv("COLUMNS")
    monkeypatch.delenv("NO_COLOR", raising=False)
    monkeypatch.setenv("TERM", "xterm")


def printed(command, status=0):
    """All that a command prints to a pipe, which must be plain and fit."""
    done = inside(*shlex.split(command), status=status)
    text = done.stdout + done.stderr
    assert "\x1b" not in text and "\r" not in text
    for line in text.splitlines():
        assert len(line) <= 80 or line.startswith("  neuron ") or len(line.split()) == 1, text
    return text


def in_terminal(*words, columns=80, env=None):
    pty, termios = pytest.importorskip("pty"), pytest.importorskip("termios")
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, columns))
    ends = {"stdin": theirs, "stdout": theirs, "stderr": theirs}
    with subprocess.Popen([NEURON, *words], env=os.environ | (env or {}), **ends):
        os.close(theirs)
        output = b""
        with contextlib.suppress(OSError):  # how Linux says that the other end has closed
            while chunk := os.read(ours, 4096):
                output += chunk
    os.close(ours)
    return output.decode().replace("\r\n", "\n")


def test_light_commands_and_mistakes_fit():
    assert "lectures" in printed("list") and "examples:" in printed("")
    assert "= 4.4" in printed("explain --inputs 4,0.2,2 --weights 0.8,0.5,0.3 --bias 0.5")
    assert "1 input and 2 weights" in printed("explain --inputs 1 --weights 1,2", status=2)
    assert "Choose from" in printed("run dataset=zzzzzz", status=2)


def test_a_run_on_a_file_and_what_follows(store):
    write("my marks.csv", MARKS)
    said = printed("run dataset=file 'dataset.path=\"my marks.csv\"' training.trace=true")
    assert "my marks.csv: 12 rows" in said and "[red]dog" in said and ":cat:" in said
    assert not re.search("Novikoff|roc_auc|flip", said)
    report = re.search(r"`neuron (report \w+)`", said)[1]
    assert "Wrote report.html" in printed(report)
    assert "flip" in Path("report.html").read_text("utf-8")
    assert "[red]dog" in printed("predict last 'my marks.csv'")
    assert "my marks.csv" in printed("compare --each")


def test_bounds_and_flips_are_printed_when_they_are_the_point(store):
    said = printed("run analysis=all")
    assert "AND: 4 rows" in said
    assert "Novikoff" in said and "roc_auc" in said and "One correction flips" in said


def test_weights_that_are_not_listed_have_a_path(store):
    said = printed("run dataset=or dataset.n_inputs=13 training.epochs=1 analysis=none")
    assert Path(re.search(r"The weights are in\s(\S+)", said)[1]).is_file()


@pytest.mark.system
def test_a_sweep_has_colour_only_in_a_terminal_that_wants_it(store):
    write("lab.yaml", LAB)
    coloured = in_terminal("run", "experiment=lab.yaml")
    assert re.search(r"\x1b\[1;32m\*.*one", coloured)
    assert "\x1b[32mmet: " in coloured and "\x1b[1;31mMISSED: " in coloured
    assert "0/2" in ESCAPES.sub("", coloured)  # the bar
    plain = in_terminal("run", "experiment=lab.yaml", "tracking.reuse=false", env={"NO_COLOR": "1"})
    assert "\x1b" not in plain and "\r" not in plain
    assert re.search(r"^\* +one ", plain, re.MULTILINE)
    assert "\n\nMISSED: updates 11" in plain and "*** 1 of 2 expectations MISSED ***" in plain
    assert "They part at" in printed("diff last")


@pytest.mark.parametrize("columns", [60, 120])
def test_text_takes_the_terminals_width(columns):
    lines = ESCAPES.sub("", in_terminal("list", "experiments", columns=columns)).splitlines()
    assert columns - 15 < max(map(len, lines)) <= columns


@pytest.mark.system
@pytest.mark.parametrize(
    "name", sorted(file.stem for file in (ROOT / "experiments").glob("*.yaml"))
)
def test_every_shipped_experiment_fits(name, store):
    needs_download = name in ("fashion_pairs", "fashion_ten", "shades_of_grey")
    words = f"run experiment={name}"
    if needs_download:
        words += " dataset.classes=[trouser,ankle_boot]"
    assert "Logged" in printed(words)
    assert "outcome" in printed("compare --each")


def test_counts_that_differ_between_runs_say_whose_they_are(store):
    write("pets.csv", MARKS)
    words = "dataset=file dataset.path=pets.csv dataset.test_fraction=0.5,0.25 analysis=none"
    said = " ".join(inside("run", "-m", *words.split()).stderr.split())
    assert "pets.csv (with test_fraction=0.5): 12 rows (6 train, 6 test)" in said
