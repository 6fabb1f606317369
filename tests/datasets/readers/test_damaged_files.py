"""Whatever happens to a valid file, reading it gives cells or one message."""

import bz2
import contextlib
import gzip
import lzma
import random
import zipfile
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import pytest
import scipy.io
import scipy.sparse

from runner import BadInput
from runner.datasets.readers.formats import read_file
from runner.datasets.readers.header import settle_header

X, Y = np.arange(12.0).reshape(6, 2) / 4, np.arange(6) % 2
CSV = pd.DataFrame(X, columns=["größe", "b"]).assign(y=Y).to_csv(index=False)
ARFF = "@relation r\n@attribute a real\n@attribute 'b c' {u,v}\n@data\n1,u % x\n{0 2,1 v}\n?\t'v'\n"
TEXTS = {
    "a.csv": CSV.encode(),
    "western.csv": CSV.replace(",", ";").replace(".", ",").encode("cp1252"),
    "wide.csv": CSV.encode("utf-16"),
    "a.dat": CSV.replace(",", " \t").encode(),
    "r.txt": b'"a" "y"\n"u" 1.5 0\n"v" 2 1\n"w" 3 0\n',
    "a.tsv": b'ham\tsee you at "noon\nspam\t"win, a prize; now\nham\tok then, see you\n',
    "quoted.csv": b'v1,v2,,\nham,"see you\nat noon",,\nspam,win a prize,now,\nham,ok see you,,\n',
    "a.arff": ARFF.encode(),
    "libsvm": b"# note\n+1 qid:1 1:1.5 7:1E-3\n-1\n-1 2:4\n",
    "a.gz": gzip.compress(CSV.encode(), mtime=0),
    "a.bz2": bz2.compress(CSV.encode()),
    "a.xz": lzma.compress(CSV.encode()),
}
IN_THIS_PROCESS = [*TEXTS, "a.zip", "a.npy", "a.npz", "a.xlsx"]
IN_ANOTHER = ["a.mat", "a.h5"]
PIECES = [b'"', b"\n", b"\r", b"\t", b",", b";", b" ", b"\0", b"\xff", b"%", b"#", b"{", b"9" * 30]
PIECES += [b"inf", b"1e999", b"True", b"\x1a", b"-"]


def valid_file(name):
    path = Path(name)
    if name in TEXTS:
        path.write_bytes(TEXTS[name])
    elif name == "a.zip":
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr(zipfile.ZipInfo("a.csv"), CSV, zipfile.ZIP_DEFLATED)
    elif name == "a.npy":
        np.save(path, X)
    elif name == "a.npz":
        np.savez(path, x=X, y=Y)
    elif name == "a.xlsx":
        pd.DataFrame(X).assign(y=Y).to_excel(path)
    elif name == "a.mat":
        scipy.io.savemat(path, {"X": scipy.sparse.csc_matrix(X), "y": Y})
    else:
        with h5py.File(path, "w") as file:
            file.update({"x": X, "y": Y})
    return path.read_bytes()


def damaged(content, draw):
    changed = bytearray(content)
    for _ in range(draw.randint(1, 4)):
        place = draw.randrange(len(changed) + 1)
        how = draw.random()
        if how < 0.45:
            changed[place : place + 1] = draw.randbytes(1)
        elif how < 0.8:
            changed[place:place] = draw.choice(PIECES)
        elif how < 0.95:
            del changed[place : place + draw.randint(1, 12)]
        else:
            del changed[place:]
    return changed


def read_whole(name, header=None):
    for sheet in read_file(Path(name), None, None):
        frame = settle_header(sheet, header, None)
        assert frame.cells.shape[1] == len(frame.names) > 0
        assert frame.as_typed is None or len(frame.as_typed(0)) == len(frame.cells)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("name", "tries"),
    [
        *((name, 25) for name in IN_THIS_PROCESS),
        *((name, 1) for name in IN_ANOTHER),
        *(pytest.param(name, 500, marks=pytest.mark.system) for name in IN_THIS_PROCESS),
        *(pytest.param(name, 40, marks=pytest.mark.system) for name in IN_ANOTHER),
    ],
)
def test_a_result_or_a_message(name, tries, capfd):
    content = valid_file(name)
    read_whole(name)
    for seed in range(tries):
        draw = random.Random(seed)
        Path(name).write_bytes(damaged(content, draw))
        with contextlib.suppress(BadInput):
            read_whole(name, draw.choice([None, None, True, False]))
    assert capfd.readouterr() == ("", "")
