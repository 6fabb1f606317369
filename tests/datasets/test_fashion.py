import gzip
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from support import ROOT

from runner import BadInput
from runner.datasets import fashion

REBUILD = ROOT / "tests" / "tools" / "rebuild_data.py"
OFFICIAL = Path("/usr/share/datasets/fashion-mnist")


@pytest.fixture(scope="module")
def official():
    """All 70,000 images and their labels: the training ones, then the test ones."""

    def joined(kind, header):
        files = (OFFICIAL / f"{part}-{kind}-ubyte.gz" for part in ("train", "t10k"))
        content = b"".join(gzip.decompress(file.read_bytes())[header:] for file in files)
        return np.frombuffer(content, np.uint8)

    return joined("images-idx3", 16).reshape(70_000, 784), joined("labels-idx1", 8)


def test_the_shipped_pair_needs_no_other_file(prepared, monkeypatch):
    monkeypatch.delattr("runner.datasets.fashion_files.find")
    data = prepared("fashion")
    examples = data.examples
    assert (data.table.classes, data.table.image_shape) == (("trouser", "ankle_boot"), (28, 28))
    assert (examples.x.shape, examples.ends) == ((14_000, 784), (12_000, 12_000, 14_000))
    assert (examples.y[:12_000].sum(), examples.y[12_000:].sum()) == (6000, 1000)
    assert (examples.x.min(), examples.x.max() / examples.divisor) == (0, 1)
    # Trousers are narrow, and a boot's toe reaches the left edge.
    toe = examples.x.reshape(-1, 28, 28)[:, 18:22, 2]
    assert toe[examples.y == 1].mean() > 20 * toe[examples.y == 0].mean()
    assert np.array_equal(prepared("fashion", "classes=[9,1]").examples.y, 1 - examples.y)


@pytest.mark.parametrize(
    ("given", "name"),
    [
        (0, "t_shirt"),
        ("T-shirt/top", "t_shirt"),
        ("Trousers", "trouser"),
        ("Ankle boot", "ankle_boot"),
        ("dress", "dress"),
        ("6", "shirt"),
    ],
)
def test_class_names(given, name):
    assert fashion.class_name(given) == name


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("classes=[sandle,bag]", "Did you mean sandal"),
        ("classes=[0,10]", "labels are 0 to 9"),
        ("classes=[-1,2]", "labels are 0 to 9"),
        ("classes=[1,trouser]", "names trouser twice"),
        ("classes=[0]", "negative,positive"),
        ("path=nowhere", "nowhere does not hold train-images-idx3-ubyte.gz"),
    ],
)
def test_refusals(prepared, setting, message):
    with pytest.raises(BadInput, match=message):
        prepared("fashion", setting)


@pytest.mark.system
@pytest.mark.parametrize(
    ("settings", "negative", "positive"),
    [
        ([], [1], [9]),
        (["classes=[0,6]"], [0], [6]),
        (["classes=[bag,sandal]", f"path={OFFICIAL}"], [8], [5]),
        (["classes=[rest,shirt]"], [0, 1, 2, 3, 4, 5, 7, 8, 9], [6]),
        (["classes=[t_shirt,rest]"], [0], [1, 2, 3, 4, 5, 6, 7, 8, 9]),
    ],
)
def test_classes_equal_the_official_files(prepared, official, settings, negative, positive):
    images, labels = official
    rows = np.isin(labels, negative + positive)
    examples = prepared("fashion", *settings).examples
    assert np.array_equal(examples.x, images[rows])
    assert np.array_equal(examples.y, np.isin(labels[rows], positive))
    assert examples.ends[0] == 6000 * len(negative + positive)


@pytest.mark.system
def test_the_rebuild_command_gives_the_shipped_pair():
    command = [sys.executable, REBUILD, "fashion", OFFICIAL, "out.npz"]
    subprocess.run(command, check=True)
    with np.load("out.npz") as rebuilt, np.load(fashion.SHIPPED_PAIR) as shipped:
        np.testing.assert_equal(dict(rebuilt), dict(shipped))
