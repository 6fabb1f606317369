"""Each way of installing runs the main job from another folder."""

import shutil
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

import pytest
from support import ROOT, Store

pytestmark = pytest.mark.system


def call(*command, **options):
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=False, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A repository of its own, so that the working tree is what is tested."""
    folder = tmp_path_factory.mktemp("source")
    for name in ("runner", "conf", "experiments"):
        shutil.copytree(ROOT / name, folder / name)
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    git = ("git", "-C", folder, "-c", "user.name=test", "-c", "user.email=test@example.org")
    for words in (("init",), ("add", "."), ("commit", "-m", "All")):
        call(*git, *words)
    return folder


@pytest.mark.parametrize("way", ["wheel", "git", "editable"])
def test_the_lectures_run(source, way, tmp_path):
    what = ["-e", source] if way == "editable" else [f"git+{source.as_uri()}"]
    if way == "wheel":
        call(sys.executable, "-m", "pip", "wheel", "--no-deps", source)
        what = list(Path().glob("*.whl"))
        with zipfile.ZipFile(what[0]) as wheel:
            tops = {name.split("/")[0] for name in wheel.namelist()}
        assert {top for top in tops if not top.endswith(".dist-info")} == {"runner"}
    venv.create("env")
    python = tmp_path / "env/bin/python"
    call(sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", *what)
    # The dependencies are borrowed. A folder named in a .pth file does not bring its own ones.
    (packages,) = Path("env/lib").glob("*/site-packages")
    (packages / "zz_borrowed.pth").write_text(sysconfig.get_path("purelib"))
    Path("lab").mkdir()

    home = call(python, "-c", "import runner; print(runner.__file__)", cwd="lab")
    assert Path(home).is_relative_to(source if way == "editable" else tmp_path)
    said = call(python.with_name("neuron"), "run", "-m", "experiment=lectures", cwd="lab")
    assert "Best on fashion: sigmoid (held_out_accuracy" in said
    assert len(Store("lab").results()) == 12
