"""Compressed tables read as the plain ones do, within the limits."""

import bz2
import gzip
import io
import lzma
import tracemalloc
import zipfile
from pathlib import Path

import pytest

from runner.datasets.readers.formats import packing, read_file
from runner.errors import BadInput, Doubt

CSV = b"a,y\n1.5,0\n2,1\n"
ARFF = b"@relation r\n@attribute a real\n@attribute y real\n@data\n1.5,0\n2,1\n"


def zipped(members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, member in members.items():
            archive.writestr(name, member)
    return content.getvalue()


def with_litter(content):
    litter = ["d/", "__MACOSX/d/._t", "d/.DS_Store", "README.txt", "d/t.names"]
    return zipped({**dict.fromkeys(litter, b""), "d/t": content})


PACKERS = {"gz": gzip.compress, "bz2": bz2.compress, "xz": lzma.compress, "zip": with_litter}


@pytest.mark.parametrize("ending", PACKERS)
@pytest.mark.parametrize("table", [CSV, ARFF, b"0 1:1.5\n1 1:2\n"], ids=["csv", "arff", "libsvm"])
def test_a_packed_table(read, ending, table):
    found = read(PACKERS[ending](table), f"t.{ending}")
    assert (found.x.tolist(), found.y.tolist()) == ([[1.5], [2]], [0, 1])


def test_the_content_decides_whether_to_unpack(read):
    assert len(read(CSV, "t.csv.gz").y) == 2  # as a browser may leave it
    assert len(read(with_litter(gzip.compress(CSV)), "t.csv").y) == 2


def test_of_two_tables_in_a_zip_one_must_be_named(read):
    Path("t.zip").write_bytes(zipped({"d/test.csv": CSV, "d/train.csv": CSV + b"3,1\n"}))
    with pytest.raises(Doubt, match=r"dataset\.sheet") as raised:
        read_file(Path("t.zip"), None, None)
    assert raised.value.answers == ({"sheet": "d/train.csv"}, {"sheet": "d/test.csv"})
    for name in ("d/train.csv", "train.csv", "train"):
        assert len(read(None, "t.zip", sheet=name).y) == 3
    with pytest.raises(BadInput, match=r"Did you mean d/train\.csv"):
        read(None, "t.zip", sheet="trian.csv")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (zipped({"README": b"hello"}), "holds no table"),
        (gzip.compress(CSV)[:-9], "is damaged"),
        (gzip.compress(b""), "is empty"),
        (gzip.compress(gzip.compress(bz2.compress(gzip.compress(CSV)))), "over and over"),
    ],
    ids=["no table", "cut short", "empty", "nested"],
)
def test_refusals(read, content, message):
    with pytest.raises(BadInput, match=message):
        read(content, "t.gz")


@pytest.mark.parametrize("pack", [gzip.compress, with_litter])
def test_a_bomb_is_refused_without_being_held(pack, monkeypatch):
    monkeypatch.setattr(packing, "MOST_MEGABYTES", 20)
    Path("bomb").write_bytes(pack(b"0" * 21_000_000))
    tracemalloc.start()
    try:
        with pytest.raises(BadInput, match="unpacks to over 20 MB"):
            read_file(Path("bomb"), None, None)
        assert tracemalloc.get_traced_memory()[1] < 10_000_000
    finally:
        tracemalloc.stop()
