"""A bundle as a zip file. Whoever made it is a stranger, so reading trusts no name and no size."""

import json
import re
import shutil
import zipfile
import zlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from runner.config.spec import path_keys
from runner.errors import BadInput
from runner.model.result_file import ResultFile, open_result

BUNDLE_FORMAT = 1
MOST_RUNS = 100_000
MOST_OWN_MEGABYTES = 1000  # data and code, which go to disk
MOST_TEXT_MEGABYTES = 200  # all else, which goes to memory
_MANIFEST, _RESULTS = "manifest.json", "results.jsonl"
_TEXT = re.compile(r"(tables|runs/\d+)/\w+\.(csv|md|tex)|report\.html")
_OWN_FILE = re.compile(r"files/\d{1,6}/\w[\w.-]{0,99}")


@dataclass
class Bundle:
    """`manifest["runs"]` has an entry for each document."""

    manifest: dict[str, Any]
    documents: list[ResultFile]
    texts: dict[str, str] = field(default_factory=dict)  # tables and the report, by name

    def own_files(self) -> set[str]:
        """The data and code that the configs name."""
        values = (_setting(d["config"], key) for d in self.documents for key in path_keys())
        return {value for value in values if value is not None}


def _setting(config: dict[str, Any], key: str) -> Any:
    section, name = key.split(".")
    return config[section].get(name)


def own_file_name(number: int, original: str) -> str:
    """Keeps the ending, which says how to read the file."""
    return f"files/{number}/" + re.sub(r"^[.-]|[^\w.-]", "_", Path(original).name[-100:])


def write(bundle: Bundle, folder: Path, target: Path) -> None:
    """`folder` holds the bundle's own files."""
    contents = {
        _MANIFEST: json.dumps({"format": BUNDLE_FORMAT} | bundle.manifest, indent=1),
        _RESULTS: "".join(json.dumps(document) + "\n" for document in bundle.documents),
    } | bundle.texts
    sizes = [(folder / name).stat().st_size for name in bundle.own_files()]
    _check_sizes(
        sum(sizes), sum(len(text.encode()) for text in contents.values()), len(bundle.documents)
    )
    with zipfile.ZipFile(target, "w") as archive:
        for name in [*contents, *sorted(bundle.own_files())]:
            entry = zipfile.ZipInfo(name)  # with no date or owner
            entry.external_attr, entry.compress_type = 0o644 << 16, zipfile.ZIP_DEFLATED
            content = contents[name] if name in contents else (folder / name).read_bytes()
            archive.writestr(entry, content)


def read(path: Path, unpack_to: Path | None = None) -> Bundle:
    try:
        if path.exists() and not path.is_file():
            raise BadInput("It is not a file. Name the zip that `neuron export` wrote.")
        with zipfile.ZipFile(path) as archive:
            return _read(archive, unpack_to)
    except BadInput:
        raise
    except OSError as error:
        raise BadInput(f"It cannot be read: {error.strerror}. Check the path.") from None
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError):
        raise BadInput("It is not a zip file, or is damaged or locked. Export it again.") from None
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise damaged(error) from None


def damaged(error: Exception) -> BadInput:
    return BadInput(
        f"It is not as `neuron export` wrote it ({type(error).__name__}: {str(error)[:100]}). "
        "Export it again."
    )


def _read(archive: zipfile.ZipFile, unpack_to: Path | None) -> Bundle:
    listed = [e for e in archive.infolist() if not e.is_dir() and not _is_litter(e.filename)]
    # A bundle that was unpacked and zipped again has a folder around it.
    roots = [e.filename for e in listed if e.filename.rpartition("/")[2] == _MANIFEST]
    if not roots:
        raise BadInput(f"It has no {_MANIFEST}, so it is no bundle. Make one with `neuron export`.")
    root = min(roots, key=len).removesuffix(_MANIFEST)
    entries = {entry.filename.removeprefix(root): entry for entry in listed}
    if len(entries) < len(listed):
        raise BadInput("It holds two files of one name. Export it again.")
    if any(e.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for e in listed):
        raise NotImplementedError  # the other methods unpack with no bound on memory
    own = {name: entry for name, entry in entries.items() if _OWN_FILE.fullmatch(name)}
    own_size = sum(entry.file_size for entry in own.values())
    _check_sizes(own_size, sum(entry.file_size for entry in listed) - own_size, 0)

    def text(name: str) -> str:
        with archive.open(entries[name]) as file:  # no further than the size that was checked
            return file.read(entries[name].file_size).decode()

    manifest = json.loads(text(_MANIFEST))
    if manifest.pop("format") != BUNDLE_FORMAT:
        raise BadInput("It is from a newer neuron-runner. Upgrade to open it.")
    _check_sizes(0, 0, len(manifest["runs"]))
    documents = [open_result(json.loads(line)) for line in text(_RESULTS).splitlines()]
    if not documents or len(documents) != len(manifest["runs"]):
        raise ValueError("its manifest and its results list different runs")
    bundle = Bundle(manifest, documents, {n: text(n) for n in entries if _TEXT.fullmatch(n)})
    for name in bundle.own_files():
        if name not in own:
            raise BadInput(f"Its config names {name!r}, which is not in it. Export it again.")
        if unpack_to is not None:
            (unpack_to / name).parent.mkdir(parents=True, exist_ok=True)
            with archive.open(own[name]) as source, (unpack_to / name).open("wb") as target:
                shutil.copyfileobj(source, target)
    return bundle


def _is_litter(name: str) -> bool:
    return name.startswith("__MACOSX/") or name.endswith(".DS_Store")


def _check_sizes(own: int, texts: int, runs: int) -> None:
    if own > MOST_OWN_MEGABYTES * 10**6 or texts > MOST_TEXT_MEGABYTES * 10**6 or runs > MOST_RUNS:
        raise BadInput(
            f"A bundle may unpack to {MOST_OWN_MEGABYTES} MB of data and {MOST_TEXT_MEGABYTES} MB "
            f"of results, from {MOST_RUNS:,} runs, and this is more. Export fewer runs."
        )
