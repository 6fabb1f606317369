"""The manual's commands work and print what it shows, and its links lead somewhere."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from support import NEURON, ROOT, write

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w+)(?: file=(\S+))?\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def assert_shown(shown, printed):
    """Each shown line is printed, in that order."""
    lines = (" ".join(line.split()) for line in printed.splitlines())
    for line in filter(lambda line: line.strip(". "), shown.splitlines()):
        pattern = ".*".join(re.escape(" ".join(part.split())) for part in line.split("..."))
        assert any(re.fullmatch(pattern, found) for found in lines), f"{line}\nis not in\n{printed}"


def shell(command):
    path = {"PATH": f"{Path(NEURON).parent}{os.pathsep}{os.environ['PATH']}"}
    merged = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "encoding": "utf-8"}
    done = subprocess.run(command, shell=True, env=os.environ | path, check=False, **merged)
    assert done.returncode == int(command.partition("# exit status ")[2] or 0), (
        command + done.stdout
    )
    return done.stdout


@pytest.mark.system
@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if re.search("^```(console|python)", page.read_text("utf-8"), re.M)],
    ids=lambda page: page.name,
)
def test_commands(page, monkeypatch):
    monkeypatch.delenv("COLUMNS")
    for kind, file, text in BLOCK.findall(page.read_text("utf-8")):
        if file:
            write(file, text)
        elif kind == "python":
            subprocess.run([sys.executable, "-c", text], check=True)
        elif kind == "console":
            for step in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:]:
                command, _, shown = step.partition("\n")
                assert_shown(shown, shell(command))
        elif kind == "text":  # the README's table; .ci/run runs the line that installs
            assert_shown(text, shell("neuron run -m experiment=lectures"))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for target, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        file = page.parent / target if target else page
        assert file.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", file.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]


def test_every_page_and_experiment_is_listed():
    readme, config = (file.read_text("utf-8") for file in (PAGES[0], ROOT / "docs/config.md"))
    assert all(f"(docs/{page.name})" in readme for page in PAGES[1:])
    assert all(f"`{file.stem}`" in config for file in (ROOT / "experiments").glob("*.yaml"))
