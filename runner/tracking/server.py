"""A light MLflow server on loopback, for the UI."""

import contextlib
import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from http.client import HTTPConnection
from pathlib import Path

from runner.errors import BadInput, Failure
from runner.tracking.location import Location

HOST = "127.0.0.1"
USUAL_PORT = 5000
# Without these, the server starts some fifteen processes and calls out to the internet.
_LIGHT = {
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
    "MLFLOW_ENABLE_AI_GATEWAY": "false",
    "MLFLOW_MODEL_CATALOG_URI": "",
}


def _free_port(wanted: int | None) -> int:
    for port in (USUAL_PORT, 0) if wanted is None else (wanted,):
        with (
            contextlib.suppress(OSError, OverflowError),
            socket.create_server((HOST, port)) as probe,
        ):
            return int(probe.getsockname()[1])
    raise BadInput(
        f"Port {wanted} is taken or not allowed. Choose another --port, or leave it out."
    )


def _answers(port: int) -> bool:
    try:
        with contextlib.closing(HTTPConnection(HOST, port, timeout=2)) as connection:
            connection.request("GET", "/health")
            return connection.getresponse().status == 200
    except OSError:
        return False


@contextlib.contextmanager
def serve(location: Location, port: int | None) -> Iterator[tuple[str, subprocess.Popen[bytes]]]:
    port = _free_port(port)
    script = str(Path(__file__).with_name("ui_app.py"))
    # With -P, the files beside the script cannot hide a library of the same name.
    command = [sys.executable, "-P", script, location.uri, location.artifacts.as_uri()]
    command += [HOST, str(port)]
    with tempfile.TemporaryFile() as log:
        server = subprocess.Popen(command, env=os.environ | _LIGHT, stdout=log, stderr=log)
        try:
            while not _answers(port):
                if server.poll() is not None:
                    log.seek(0)
                    last = log.read().decode(errors="replace").strip().splitlines()[-1:]
                    raise Failure(f"The MLflow UI did not start: {''.join(last)}")
                time.sleep(0.1)
            yield f"http://{HOST}:{port}", server
        finally:
            server.terminate()
            server.wait()
            location.settle()
