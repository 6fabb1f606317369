"""A PostgreSQL cluster on loopback, from Debian's package, and an MLflow server over it."""

import contextlib
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from support import free_port, running, served, wait_until, write

PASSWORD = "correct-horse-7"


@contextlib.contextmanager
def database():
    programs, port = max(Path("/usr/lib/postgresql").glob("*/bin")), free_port()
    user = {"user": "postgres"} if os.geteuid() == 0 else {}  # it refuses to run as root
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, "postgres")
        options = user | {"cwd": folder, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        subprocess.run(
            [programs / "initdb", "-D", folder, "-U", "mlflow", "-A", "trust"],
            check=True,
            **options,
        )
        command = [programs / "postgres", "-D", folder, "-k", folder, "-h", "127.0.0.1", "-p", port]
        ready = [programs / "pg_isready", "-q", "-h", "127.0.0.1", "-p", str(port)]
        with running(command, **options):
            wait_until(lambda: subprocess.run(ready, check=False).returncode == 0)
            yield f"postgresql+psycopg2://mlflow@127.0.0.1:{port}/postgres"


def server(uri, folder, port=None, with_logins=False, workers=2):
    words = [
        "--backend-store-uri",
        uri,
        "--artifacts-destination",
        folder / "artifacts",
        "--workers",
        workers,
    ]
    if not with_logins:
        return served("server", *words, port=port)
    settings = f"""
        [mlflow]
        default_permission = NO_PERMISSIONS
        database_uri = sqlite:///{folder}/logins.db
        admin_username = teacher
        admin_password = {PASSWORD}
        authorization_function = mlflow.server.auth:authenticate_request_basic_auth
    """
    env = {
        "MLFLOW_AUTH_CONFIG_PATH": str(write(folder / "logins.ini", settings)),
        "MLFLOW_FLASK_SERVER_SECRET_KEY": "only-for-tests",
    }
    return served("server", "--app-name", "basic-auth", *words, port=port, env=env)
