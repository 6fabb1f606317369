"""Repair an embedded store that was moved, or that another version of MLflow wrote.

Only this module writes to MLflow's tables: they hold absolute paths, which no call can change.
"""

import functools
import logging
import os
import re
import sqlite3
import subprocess
import sys
from importlib import metadata, resources
from pathlib import Path
from urllib.parse import unquote

from runner.errors import BadInput, Failure
from runner.tracking.location import Location, sqlite

_NO_DAMAGE = ("SQLITE_READONLY", "SQLITE_CANTOPEN", "SQLITE_BUSY", "SQLITE_IOERR", "SQLITE_FULL")
LOCAL_TAG = "artifacts_beside_store"  # on experiments whose artifacts move with the folder
_PATHS = (
    ("experiments", "artifact_location"),
    ("runs", "artifact_uri"),
    ("logged_models", "artifact_location"),
)
_STALE = """
    SELECT DISTINCT artifact_location FROM experiments JOIN experiment_tags USING (experiment_id)
    WHERE key = ? AND artifact_location != ?
"""


@functools.cache
def _revisions() -> tuple[set[str], set[str]]:
    """Every schema revision that this MLflow knows, and those that a later one replaces."""
    known, replaced = set(), set()
    for script in (resources.files("mlflow") / "store/db_migrations/versions").iterdir():
        if script.name.endswith(".py"):
            text = script.read_text("utf-8")
            known.update(re.findall(r"^revision\b.*?[\"'](\w+)", text, re.MULTILINE))
            for earlier in re.findall(r"^down_revision\b[^=]*= *(\([^)]*|.*)", text, re.MULTILINE):
                replaced.update(re.findall(r"[\"'](\w+)", earlier))
    return known, replaced


def _revision_of(database: Path) -> str:
    try:
        with sqlite(database, timeout=20) as connection:
            return str(connection.execute("SELECT version_num FROM alembic_version").fetchone()[0])
    except (sqlite3.DatabaseError, TypeError) as error:
        if getattr(error, "sqlite_errorname", "").startswith(_NO_DAMAGE):
            raise
        raise BadInput(
            f"{database} is damaged or is not an MLflow store ({error}). It was not changed. "
            "Move it away to start a new store, or set tracking.uri."
        ) from None


def bring_up_to_date(location: Location) -> None:
    """Upgrade an older store, with the backup that MLflow would not make. Refuse a newer one."""
    assert location.database is not None
    revision = _revision_of(location.database)
    known, replaced = _revisions()
    if revision not in known:
        raise BadInput(
            f"{location} was written by a newer MLflow than this {metadata.version('mlflow')}. "
            "It was not changed. Run: pip install --upgrade mlflow"
        )
    if revision not in replaced:
        return
    backup = location.database.with_name(f"{location.database.name}.{revision}.backup")
    with location.lock():
        if not backup.exists():
            draft = backup.with_suffix(".partial")
            with sqlite(location.database) as source, sqlite(draft) as target:
                source.backup(target)
            draft.replace(backup)
        logging.getLogger(__name__).info("Upgrading the MLflow store; a copy is in %s.", backup)
        command = [sys.executable, "-m", "mlflow", "db", "upgrade", location.uri]
        if subprocess.run(command, capture_output=True, check=False).returncode:
            raise Failure(
                f"MLflow could not upgrade {location}. The store as it was is in {backup}."
            )


def _in_mlruns(address: str) -> tuple[Path, str] | None:
    """Split a local address, from any system, into its mlruns/ folder and the rest."""
    if address.startswith("file:"):
        address = unquote(address.removeprefix("file:").removeprefix("//"))
    path = re.sub(r"^/(?=\w:)", "", address.replace("\\", "/"))  # as in /C:/Users
    found = re.fullmatch(r"((?:\w:)?/(?:.*/)?mlruns)(?:/(.*))?", path)
    return (Path(found[1]), found[2] or "") if found else None


def _moves(database: sqlite3.Connection, home: Path) -> dict[str, str]:
    """The old and the new address of each experiment whose artifacts were beside the store."""
    ours = [old for (old,) in database.execute(_STALE, (LOCAL_TAG, home.as_uri()))]
    old_homes = {parts[0] for parts in map(_in_mlruns, ours) if parts}
    moves = dict.fromkeys(ours, home.as_uri())
    experiments = database.execute("SELECT experiment_id, artifact_location FROM experiments")
    for experiment, old in experiments.fetchall():
        parts = _in_mlruns(old or "")
        if parts is None or parts[0] == home:
            continue
        # Another program's experiment has no tag of ours, but its runs' folders came along.
        new = home / parts[1]
        if parts[0] in old_homes or _holds_a_run(new, database, experiment):
            moves[old] = new.as_uri()
    return moves


def _holds_a_run(folder: Path, database: sqlite3.Connection, experiment: int) -> bool:
    if not folder.is_dir():
        return False
    runs = database.execute("SELECT run_uuid FROM runs WHERE experiment_id = ?", (experiment,))
    return any((folder / run_id).is_dir() for (run_id,) in runs.fetchall())


def has_no_home(location: Location, experiment: str, address: str) -> bool:
    """Whether an experiment has only the address that a server, or another folder, gave it."""
    assert location.database is not None
    parts = _in_mlruns(address)
    if parts is None or parts[0] == location.artifacts or parts[1] != experiment:
        return address.startswith("mlflow-artifacts:")
    with sqlite(location.database, timeout=20) as database:
        runs = database.execute("SELECT 1 FROM runs WHERE experiment_id = ? LIMIT 1", (experiment,))
        return not runs.fetchall()


def relocate(location: Location, adopt: str | None = None) -> None:
    """Point stored paths at this folder. `adopt` is an experiment that has no home yet."""
    assert location.database is not None
    if not os.access(location.database, os.W_OK):  # its tables can still be read
        return
    home = location.artifacts.as_uri()
    with sqlite(location.database, timeout=20) as database, database:  # one transaction
        for old, new in _moves(database, location.artifacts).items():
            for table, column in _PATHS:
                database.execute(
                    f"UPDATE {table} SET {column} = :new || substr({column}, length(:old) + 1) "
                    f"WHERE substr({column} || '/', 1, length(:old) + 1) = :old || '/' "
                    f"AND substr({column} || '/', 1, length(:home) + 1) != :home || '/'",
                    {"home": home, "old": old.rstrip("/"), "new": new},
                )
        if adopt is not None:
            database.execute(
                "UPDATE experiments SET artifact_location = ? WHERE experiment_id = ?",
                (home, adopt),
            )
            database.execute(
                "INSERT OR REPLACE INTO experiment_tags (key, value, experiment_id) "
                "VALUES (?, 'true', ?)",
                (LOCAL_TAG, adopt),
            )
