"""Finding, fetching and caching. A stand-in of ten images a part plays the official files."""

import gzip
import hashlib
import http.server
import struct
import threading
from pathlib import Path
from types import SimpleNamespace

import pytest

from runner import BadInput
from runner.datasets import fashion_files

IMAGES = "train-images-idx3-ubyte"
CACHE = Path("cache/fashion-mnist")
DEBIAN_FOLDER, SHA256 = fashion_files.DEBIAN_FOLDER, fashion_files.SHA256


def idx_files(shade):
    """Every pixel of an image is `shade` plus its label, and 100 more in the test part."""
    files = {}
    for part, base in (("train", shade), ("t10k", shade + 100)):
        pixels = b"".join(bytes([base + label]) * 784 for label in range(10))
        files[f"{part}-images-idx3-ubyte"] = struct.pack(">4i", 2051, 10, 28, 28) + pixels
        files[f"{part}-labels-idx1-ubyte"] = struct.pack(">2i", 2049, 10) + bytes(range(10))
    return files


FILES = idx_files(10)
PACKED = {f"{name}.gz": gzip.compress(content) for name, content in FILES.items()}
SHADES = [10, 16, 110, 116]


@pytest.fixture(autouse=True)
def fresh_machine(monkeypatch, tmp_path):
    hashes = {name: hashlib.sha256(content).hexdigest() for name, content in FILES.items()}
    monkeypatch.setattr(fashion_files, "SHA256", hashes)
    monkeypatch.setattr(fashion_files, "DEBIAN_FOLDER", tmp_path / "debian")
    monkeypatch.setenv("NEURON_CACHE_DIR", str(tmp_path / "cache"))
    yield
    fashion_files.find.cache_clear()
    fashion_files.read_folder.cache_clear()


@pytest.fixture
def shades(prepared):
    """A pixel of each T-shirt and shirt, loaded as a new process would."""

    def load(*settings):
        fashion_files.find.cache_clear()
        return prepared("fashion", "classes=[0,6]", *settings).examples.x[:, 400].tolist()

    return load


@pytest.fixture
def server(no_server, monkeypatch):
    state = SimpleNamespace(files=dict(PACKED), asked=[], withheld=0)

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            state.asked.append(self.path.removeprefix("/data/"))
            content = state.files.get(state.asked[-1], b"")
            self.send_response(200 if content else 404)
            self.send_header("Content-Length", str(len(content) + state.withheld))
            self.end_headers()
            self.wfile.write(content)

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as listener:
        monkeypatch.setenv("NEURON_FASHION_URL", f"http://127.0.0.1:{listener.server_port}/data/")
        threading.Thread(target=listener.serve_forever, args=(0.01,), daemon=True).start()
        yield state
        listener.shutdown()


def save(folder, files):
    Path(folder).mkdir()
    for name, content in files.items():
        Path(folder, name).write_bytes(content)


def test_a_download_happens_once(server, shades):
    assert shades() == SHADES
    assert shades() == SHADES
    assert server.asked == list(PACKED)
    assert {file.name: file.read_bytes() for file in CACHE.iterdir()} == FILES


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (PACKED[f"{IMAGES}.gz"][:-20], "is cut short"),
        (b"\n<!DOCTYPE html><title>Sign in</title>", "is a web page"),
        (b"version 1 of a pointer file", "is not a gzip file"),
        (gzip.compress(idx_files(20)[IMAGES]), "is not Fashion-MNIST"),
        (b"", "failed"),
    ],
    ids=["short", "page", "text", "other images", "404"],
)
def test_a_bad_download_is_named_and_not_kept(server, shades, content, reason):
    server.files[f"{IMAGES}.gz"] = content
    with pytest.raises(BadInput, match=f"download of {IMAGES}.gz {reason}.*dataset.path=FOLDER"):
        shades()
    assert not list(CACHE.glob("*"))
    server.files = PACKED
    assert shades() == SHADES


def test_a_connection_that_breaks_off(server, shades):
    server.files[f"{IMAGES}.gz"], server.withheld = PACKED[f"{IMAGES}.gz"][:-20], 20
    with pytest.raises(BadInput, match=r"download of .* (failed|is cut short)"):
        shades()


def test_without_a_server_it_says_how_to_get_the_data(shades):
    with pytest.raises(BadInput, match=r"failed \(ConnectionError\). Install Debian's"):
        shades()


def test_a_corrupt_file_in_the_cache_is_fetched_again(server, shades):
    shades()
    (CACHE / IMAGES).write_bytes(idx_files(20)[IMAGES])
    assert shades() == SHADES
    assert server.asked == [*PACKED, f"{IMAGES}.gz"]
    assert (CACHE / IMAGES).read_bytes() == FILES[IMAGES]


def test_a_cache_that_cannot_be_written_is_no_obstacle(server, shades):
    Path("cache").write_text("a file in the folder's place")
    assert shades() == SHADES


def test_debians_files_come_before_a_download(server, shades):
    save("debian", PACKED)
    assert shades() == SHADES
    assert server.asked == []


@pytest.mark.parametrize(
    "files",
    [PACKED, FILES, {name.replace("-idx", ".idx"): content for name, content in FILES.items()}],
    ids=["packed", "unpacked", "dotted"],
)
def test_a_named_folder(shades, files):
    save("mine", files)
    assert shades("path=mine") == SHADES


def test_a_named_folder_of_other_images_is_never_replaced(server, shades):
    save("mine", idx_files(20))
    with pytest.raises(BadInput, match="is not Fashion-MNIST"):
        shades("path=mine")
    assert server.asked == []


@pytest.mark.system
def test_downloading_the_official_files(server, shades, monkeypatch):
    monkeypatch.setattr(fashion_files, "SHA256", SHA256)
    server.files = {name: (DEBIAN_FOLDER / name).read_bytes() for name in PACKED}
    assert len(shades()) == 14_000
    assert server.asked == list(PACKED)
