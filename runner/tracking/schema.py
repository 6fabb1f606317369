"""Stores that another version of MLflow wrote."""

import contextlib
import functools
import logging
import re
import sqlite3
import subprocess
import sys
from importlib import metadata, resources
from pathlib import Path

from runner.errors import BadInput, Failure
from runner.tracking.location import Location

_NO_DAMAGE = ("SQLITE_READONLY", "SQLITE_CANTOPEN", "SQLITE_BUSY", "SQLITE_IOERR", "SQLITE_FULL")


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
        with contextlib.closing(sqlite3.connect(database, timeout=20)) as connection:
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
            with (
                contextlib.closing(sqlite3.connect(location.database)) as source,
                contextlib.closing(sqlite3.connect(draft)) as target,
            ):
                source.backup(target)
            draft.replace(backup)
        logging.getLogger(__name__).info("Upgrading the MLflow store; a copy is in %s.", backup)
        command = [sys.executable, "-m", "mlflow", "db", "upgrade", location.uri]
        if subprocess.run(command, capture_output=True, check=False).returncode:
            raise Failure(
                f"MLflow could not upgrade {location}. The store as it was is in {backup}."
            )
