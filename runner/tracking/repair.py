"""Repair an embedded store that was moved, or that another version of MLflow wrote.

Only this module writes to MLflow's tables: they hold absolute paths, which no call can change.
"""

import functools
import logging
import re
import sqlite3
import subprocess
import sys
from importlib import metadata, resources
from pathlib import Path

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


def relocate(location: Location, adopt: str | None = None) -> None:
    """Point stored paths at this folder. `adopt` is an experiment that was made in a UI."""
    assert location.database is not None
    home = location.artifacts.as_uri()
    with sqlite(location.database, timeout=20) as database, database:  # one transaction
        for (old,) in database.execute(_STALE, (LOCAL_TAG, home)).fetchall():
            for table, column in _PATHS:
                database.execute(
                    f"UPDATE {table} SET {column} = :home || substr({column}, length(:old) + 1) "
                    f"WHERE substr({column} || '/', 1, length(:old) + 1) = :old || '/' "
                    f"AND substr({column} || '/', 1, length(:home) + 1) != :home || '/'",
                    {"home": home, "old": old},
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
