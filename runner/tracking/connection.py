"""Open a store: create an embedded one safely, and fail fast on one that cannot be used."""

import contextlib
import functools
import gc
import logging
import os
import sqlite3
import tempfile
import threading
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, TypeVar

from runner.errors import BadInput, Failure, without_credentials
from runner.tracking.location import Location, embedded, sqlite
from runner.tracking.repair import LOCAL_TAG, bring_up_to_date, has_no_home, relocate

if TYPE_CHECKING:
    from mlflow import MlflowClient

P = ParamSpec("P")
T = TypeVar("T")

_USUAL_ANSWER, _BUSY_ANSWER = 2, 20  # seconds for a server's first answer
_databases: set[str] = set()
_engines: set[Any] = set()
_thread = threading.local()  # our own calls are quiet, and a Python user's are not


@functools.cache
def import_mlflow() -> Any:
    """Import MLflow, quiet and offline. It takes seconds, so only a process that needs it does."""
    os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"
    os.environ.setdefault("MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT", "true")
    os.environ.setdefault("MLFLOW_DISABLE_AGENT_HINT", "true")
    os.environ.setdefault("MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR", "false")
    os.environ.setdefault("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "2")  # else it tries for minutes
    os.environ.setdefault("MLFLOW_HTTP_REQUEST_BACKOFF_FACTOR", "1")
    warnings.filterwarnings("ignore", "IProgress not found")  # of a bar that is never shown
    with _collector_paused():
        import mlflow
        import sqlalchemy

    for handler in logging.getLogger("mlflow").handlers:
        handler.addFilter(_is_heard)

    @sqlalchemy.event.listens_for(sqlalchemy.Engine, "engine_connect")
    def tune(connection: Any) -> None:
        if connection.engine.url.database in _databases and "tuned" not in connection.info:
            connection.info["tuned"] = True
            _engines.add(connection.engine)
            # With a write-ahead log, this cannot corrupt the store and survives a killed process.
            raw = connection.connection.driver_connection
            if raw.execute("PRAGMA journal_mode").fetchone() == ("wal",):
                raw.execute("PRAGMA synchronous = NORMAL")
                raw.execute("PRAGMA wal_autocheckpoint = 5000")

    return mlflow


def _is_heard(record: logging.LogRecord) -> bool:
    """The handler may serve other loggers too."""
    return not (record.name.startswith("mlflow") and getattr(_thread, "is_quiet", False))


@contextlib.contextmanager
def _collector_paused() -> Iterator[None]:
    """Pause the garbage collector: importing MLflow makes a million objects and no garbage."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def uses_store(
    function: Callable[Concatenate[Location, P], T],
) -> Callable[Concatenate[Location, P], T]:
    """Turn whatever goes wrong below the client into one message, with no password in it."""

    @functools.wraps(function)
    def guarded(location: Location, /, *args: P.args, **kwargs: P.kwargs) -> T:
        mlflow = import_mlflow()
        from sqlalchemy.exc import SQLAlchemyError

        was_quiet, _thread.is_quiet = getattr(_thread, "is_quiet", False), True
        try:
            return function(location, *args, **kwargs)
        except (mlflow.MlflowException, SQLAlchemyError, sqlite3.Error, OSError) as error:
            reason = without_credentials(str(error)).strip().splitlines()[0][:300]
            remedy = "the server is up"
            if location.database:
                remedy = "the disk has room and the folder is writable"
            raise Failure(
                f"The MLflow store {location} failed: {reason}. Check that {remedy}, and run the "
                "same command again: finished runs are kept."
            ) from None
        finally:
            _thread.is_quiet = was_quiet

    return guarded


@functools.cache
def connect(location: Location) -> "MlflowClient":
    mlflow = import_mlflow()
    if location.database is None:
        _probe(location)
    else:
        if location.is_missing:
            _create(location)
        bring_up_to_date(location)
        relocate(location)
        _databases.add(location.database.as_posix())
    with _collector_paused():
        client: MlflowClient = mlflow.MlflowClient(location.uri)
    return client


def disconnect() -> None:
    connect.cache_clear()
    experiment_id.cache_clear()
    for engine in _engines:
        engine.dispose()


def _create(location: Location) -> None:
    """Build a store aside and rename it. MLflow's creation is not atomic, nor safe in parallel."""
    assert location.database is not None
    with location.lock(), tempfile.TemporaryDirectory() as scratch:
        if not location.is_missing:
            return
        draft = Path(scratch, "mlflow.db").resolve()
        _databases.add(draft.as_posix())
        with sqlite(draft) as database:
            # A write-ahead log lets writers overlap, and halves the time of a sweep.
            database.execute("PRAGMA journal_mode = WAL")
        with _collector_paused():
            import_mlflow().MlflowClient(embedded(draft).uri)
        for engine in _engines:
            engine.dispose()
        beside = location.artifacts / ".locks" / "new.db"
        beside.write_bytes(draft.read_bytes())
        for leftover in ("-wal", "-shm"):  # of a store that was deleted by hand
            Path(f"{location.database}{leftover}").unlink(missing_ok=True)
        beside.replace(location.database)


def _probe(location: Location, seconds: int = _USUAL_ANSWER) -> None:
    mlflow = import_mlflow()
    quick = {"MLFLOW_HTTP_REQUEST_MAX_RETRIES": "0", "MLFLOW_HTTP_REQUEST_TIMEOUT": str(seconds)}
    usual = {name: os.environ[name] for name in quick if name in os.environ}
    os.environ.update(quick)
    try:
        mlflow.MlflowClient(location.uri).search_experiments(max_results=1)
    except mlflow.MlflowException as error:
        if error.get_http_status_code() in (401, 403):
            raise BadInput(
                f"The MLflow server {location} refused the login. "
                "Set MLFLOW_TRACKING_USERNAME and MLFLOW_TRACKING_PASSWORD."
            ) from None
        if seconds < _BUSY_ANSWER and "Read timed out" in str(error):  # it took the connection
            slow = "%s has not answered yet. Waiting up to %d s, in case it is busy."
            logging.getLogger(__name__).warning(slow, location, _BUSY_ANSWER)
            _probe(location, _BUSY_ANSWER)
            return
        raise BadInput(
            f"No MLflow server answers at {location}. Check the address, or remove tracking.uri "
            "and MLFLOW_TRACKING_URI to log to this folder."
        ) from None
    finally:
        for name in quick.keys() - usual.keys():
            del os.environ[name]
        os.environ.update(usual)


@functools.cache
@uses_store
def experiment_id(location: Location, name: str) -> str:
    mlflow, client = import_mlflow(), connect(location)
    found = client.get_experiment_by_name(name)
    if found is None:
        try:
            if location.database is None:
                return client.create_experiment(name)
            return client.create_experiment(name, location.artifacts.as_uri(), {LOCAL_TAG: "true"})
        except mlflow.MlflowException:  # another command may have just made it
            found = client.get_experiment_by_name(name)
            if found is None:
                raise
    if found.lifecycle_stage == "deleted":
        raise BadInput(
            f"The MLflow experiment {name!r} was deleted, and MLflow keeps its name. Add "
            "tracking.experiment=NAME, or restore it: mlflow experiments restore -x "
            f"{found.experiment_id}"
        )
    if location.database and has_no_home(location, found.experiment_id, found.artifact_location):
        relocate(location, adopt=found.experiment_id)
    return str(found.experiment_id)


def prepare_worker(location: Location) -> None:
    """In a new process, import MLflow and open the store before the first call needs them."""
    with _collector_paused():
        import_mlflow()
        if location.database and not location.is_missing:
            with contextlib.suppress(Exception):  # the first real call reports it
                uses_store(connect)(location)
        gc.freeze()
