"""Repair a store whose folder was moved or copied. Only this module writes to MLflow's tables.

MLflow keeps absolute artifact paths, and has no call that changes them.
"""

import contextlib
import sqlite3

from runner.tracking.location import Location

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


def relocate(location: Location, adopt: str | None = None) -> None:
    """Point stored paths at this folder. `adopt` is an experiment that was made in a UI."""
    assert location.database is not None
    home = location.artifacts.as_uri()
    connection = sqlite3.connect(location.database, timeout=20)
    with contextlib.closing(connection), connection as database:  # one transaction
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
