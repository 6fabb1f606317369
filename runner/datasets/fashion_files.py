"""Find the four official Fashion-MNIST files, and make sure that they are what they claim."""

import contextlib
import functools
import gzip
import hashlib
import logging
import os
import sys
import tempfile
import zlib
from pathlib import Path

import numpy as np

from runner.errors import BadInput
from runner.examples import Labels
from runner.files import cache_folder

Parts = list[tuple[Labels, Labels]]  # the training images and labels, then the test ones

DEBIAN_FOLDER = Path("/usr/share/datasets/fashion-mnist")
PUBLISHER = "https://raw.githubusercontent.com/zalandoresearch/fashion-mnist/master/data/fashion/"
# Of the unpacked bytes: gzip's differ between copies, and digit MNIST uses the same names.
SHA256 = {
    "train-images-idx3-ubyte": "c59f468a2f672dc815687fe0f83887768d799fd8a3f3276145d20f83aa44d888",
    "train-labels-idx1-ubyte": "bad3541b69d912435c50bb6ba87bec294ff4f6a2e1246121d8633921760443d9",
    "t10k-images-idx3-ubyte": "5b4141f0afbad91edebe8549f8fcffe087ea10ca49f1dbef5c9a5cd8815ce37b",
    "t10k-labels-idx1-ubyte": "0402a96d92fd2663957122ceb108a494c5af83dab82d92729df917d7dec38c34",
}
_LARGEST_FILE = 16 + 60_000 * 784
_HOW_TO_GET_IT = (
    "Install Debian's dataset-fashion-mnist, or put the four files of "
    "github.com/zalandoresearch/fashion-mnist (data/fashion) in a folder and add "
    "dataset.path=FOLDER. Trousers and ankle boots need no download."
)

log = logging.getLogger(__name__)


def _unusable(origin: Path | str, reason: str) -> BadInput:
    return BadInput(f"{origin} {reason}. {_HOW_TO_GET_IT}")


@functools.lru_cache(maxsize=1)
def read_folder(folder: Path) -> Parts:
    contents = []
    for name in SHA256:
        spellings = (f"{name}.gz", name, name.replace("-idx", ".idx"))
        files = [folder / spelling for spelling in spellings if (folder / spelling).is_file()]
        if not files:
            raise _unusable(folder, f"does not hold {name}.gz")
        contents.append(_unpack(files[0], name, origin=files[0]))
    return _arrays(contents)


@functools.lru_cache(maxsize=1)
def find() -> Parts:
    """Read the cache, which is filled from Debian's package or else from the publisher."""
    return _arrays([_cached(name) for name in SHA256])


def _cached(name: str) -> bytes:
    cached = cache_folder() / "fashion-mnist" / name
    with contextlib.suppress(BadInput):
        return _unpack(cached, name, origin=cached)
    installed = DEBIAN_FOLDER / f"{name}.gz"
    content = _unpack(installed, name, installed) if installed.is_file() else _download(name)
    with contextlib.suppress(OSError):  # without a cache, the next run is only slower
        cached.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=cached.parent) as scratch:
            (Path(scratch) / name).write_bytes(content)
            (Path(scratch) / name).replace(cached)
    return content


def _download(name: str) -> bytes:
    import pooch

    origin = f"The download of {name}.gz"
    home = os.environ.get("NEURON_FASHION_URL", PUBLISHER)
    if not home:
        raise _unusable(origin, "is turned off")
    url = f"{home.rstrip('/')}/{name}.gz"
    log.info("Downloading Fashion-MNIST's %s.gz, this once.", name)
    with tempfile.TemporaryDirectory() as scratch:
        file = Path(scratch) / f"{name}.gz"
        try:
            download = pooch.HTTPDownloader(progressbar=sys.stderr.isatty(), timeout=20)
            download(url, str(file), None)
        except OSError as error:
            raise _unusable(origin, f"failed ({type(error).__name__})") from None
        return _unpack(file, name, origin)


def _unpack(file: Path, name: str, origin: Path | str) -> bytes:
    try:
        with gzip.open(file) if file.suffix == ".gz" else file.open("rb") as stream:
            content = stream.read(_LARGEST_FILE + 1)
    except gzip.BadGzipFile:
        is_page = file.read_bytes().lstrip().startswith(b"<")
        reason = "is a web page, not data" if is_page else "is not a gzip file"
        raise _unusable(origin, reason) from None
    except (EOFError, zlib.error):
        raise _unusable(origin, "is cut short or damaged") from None
    except OSError as error:
        raise _unusable(origin, f"cannot be read: {error.strerror}") from None
    if hashlib.sha256(content).hexdigest() != SHA256[name]:
        reason = "is not Fashion-MNIST: its SHA-256 differs (digit MNIST uses the same file names)"
        raise _unusable(origin, reason)
    return content


def _arrays(contents: list[bytes]) -> Parts:
    parts = []
    for images, labels in (contents[:2], contents[2:]):
        pixels = np.frombuffer(images, np.uint8, offset=16).reshape(-1, 784)
        parts.append((pixels, np.frombuffer(labels, np.uint8, offset=8)))
    return parts
