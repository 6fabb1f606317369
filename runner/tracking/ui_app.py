"""MLflow's own server, as a script: `python ui_app.py STORE ARTIFACTS HOST PORT`.

The UI takes its mode from the link, else from the browser's storage, and else it is GenAI, which
hides runs that have a model. Breadcrumbs drop the mode from the link, so this page stores it.
"""

import sys
from pathlib import Path

import flask
import uvicorn
from mlflow import server
from mlflow.server import fastapi_app, handlers

# The second line keeps a chat panel from opening by itself over a quarter of the page.
_FIRST_CHOICES = """<script>
localStorage["mlflow.workflowType_v1"] ??= '"machine_learning"';
localStorage["mlflow.assistant.fab.autoOpenedOnFirstLoad_v1"] ??= "true";
</script>"""


def front_page() -> str | None:
    """MLflow's page, with a script added. Every other request goes on to MLflow."""
    if flask.request.path != "/":
        return None
    page = Path(str(server.app.static_folder), "index.html").read_text("utf-8")
    return page.replace("</head>", f"{_FIRST_CHOICES}</head>")


if __name__ == "__main__":
    store, artifacts, host, port = sys.argv[1:]
    handlers.initialize_backend_stores(store, store, artifacts)
    server.app.before_request(front_page)
    uvicorn.run(fastapi_app.app, host=host, port=int(port), log_level="warning")
