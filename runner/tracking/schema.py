"""Stores that another version of MLflow wrote."""

import contextlib
import functools
import logging
import re
import sqlite3
import subprocess
import sys
from importlib import metadata, resources

from runner.errors import BadInput, Failure
from runner.tracking.location import Location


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


def bring_up_to_date(location: Location, revision: str) -> None:
    from runner.tracking.connection import store_lock

    known, replaced = _revisions()
    if revision not in known:
        raise BadInput(
            f"{location} was written by a newer MLflow than this {metadata.version('mlflow')}. "
            "It was not changed. Run: pip install --upgrade mlflow"
        )
    if revision not in replaced:
        return
    assert location.database is not None
    backup = location.database.with_name(f"{location.database.name}.{revision}.backup")
    with store_lock(location):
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
