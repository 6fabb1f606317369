"""Each test works in an empty folder. One cache serves them all, so the loop compiles once."""

import os
import shutil
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

os.environ.setdefault("NEURON_CACHE_DIR", str(Path(__file__).parents[1] / ".cache"))
os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"
for name in ("MLFLOW_TRACKING_URI", "MLFLOW_TRACKING_USERNAME", "MLFLOW_TRACKING_PASSWORD"):
    os.environ.pop(name, None)

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=HealthCheck
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True, scope="session")
def wide_terminal():
    """No phrase that a test looks for is wrapped. The tests of the wrapping remove this."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("COLUMNS", "100000")
        yield


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def blank_database(tmp_path_factory):
    from runner.tracking import connection, location

    place = location.embedded(tmp_path_factory.mktemp("blank") / "mlflow.db")
    connection.connect(place)
    connection.disconnect()
    place.settle()
    return place.database


@pytest.fixture
def store(blank_database, in_empty_folder):
    """An empty store in the working folder. A copy saves the second that creating one takes."""
    from support import Store

    shutil.copyfile(blank_database, "mlflow.db")
    return Store()
