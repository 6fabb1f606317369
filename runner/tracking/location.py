"""Which store is meant, without opening it."""

import contextlib
import os
import sqlite3
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

from filelock import BaseFileLock, FileLock

from runner.errors import BadInput, without_credentials

_SERVERS = ("http://", "https://")


@dataclass(frozen=True)
class Location:
    uri: str
    database: Path | None = None  # of an embedded store

    @property
    def artifacts(self) -> Path:
        assert self.database is not None
        return self.database.parent / "mlruns"

    @property
    def is_missing(self) -> bool:
        if self.database is None:
            return False
        return not self.database.is_file() or self.database.stat().st_size == 0

    def lock(self) -> BaseFileLock:
        """The lock under which an embedded store is created or upgraded."""
        (self.artifacts / ".locks").mkdir(parents=True, exist_ok=True)
        return FileLock(self.artifacts / ".locks" / "store")

    def __str__(self) -> str:
        return str(self.database) if self.database else without_credentials(self.uri)

    def settle(self) -> None:
        """Fold SQLite's side files back into the one file, by being the last to close it."""
        if self.database and not self.is_missing:
            with contextlib.suppress(sqlite3.Error), sqlite(self.database) as db:
                db.execute("PRAGMA schema_version")


def sqlite(file: Path, timeout: float = 5) -> contextlib.closing[sqlite3.Connection]:
    return contextlib.closing(sqlite3.connect(file, timeout))


def local_path(address: str) -> Path | None:
    """The folder that MLflow means by a path or a file: address. None for any other address."""
    if address.startswith("file:///"):
        path = unquote(urlsplit(address).path)
        return Path(path.removeprefix("/") if os.name == "nt" else path)  # as in /C:/Users
    return Path(unquote(address)) if Path(address).is_absolute() else None


def embedded(database: Path) -> Location:
    database = database.expanduser().resolve()
    return Location(f"sqlite:///{quote(database.as_posix(), safe='/:')}", database)


def locate(uri: str | None) -> Location:
    uri = uri or os.environ.get("MLFLOW_TRACKING_URI") or "sqlite:///mlflow.db"
    if uri.startswith("sqlite:///") and uri != "sqlite:///:memory:":
        return embedded(Path(unquote(uri.removeprefix("sqlite:///"))))
    if uri.startswith(_SERVERS):
        return Location(uri.rstrip("/"))
    raise BadInput(
        "tracking.uri (or MLFLOW_TRACKING_URI) must be sqlite:///FILE.db or an MLflow server's "
        f"http(s) address, but {without_credentials(uri)!r} was given."
    )
