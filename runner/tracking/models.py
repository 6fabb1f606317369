"""Log a neuron as a model from code: one Python file, with a signature and no pickle."""

import ast
import functools
import json
import tempfile
import warnings
from importlib import metadata
from pathlib import Path
from typing import Any

from runner.files import PACKAGE
from runner.tracking.connection import connect, uses_store
from runner.tracking.location import Location

# Advice for whoever writes a model by hand. Set from the thread that logs, the filter could be
# undone by another thread's `catch_warnings`.
warnings.filterwarnings("ignore", ".*(inferred as AnyType|input example was not provided)")


@functools.cache
def _statements(module: str) -> dict[str, tuple[ast.stmt, str]]:
    """A module's top-level statements with their source, by each name that they bind."""
    source = (PACKAGE.parent / f"{module.replace('.', '/')}.py").read_text("utf-8")
    lines = source.splitlines()
    found: dict[str, tuple[ast.stmt, str]] = {}
    for node in ast.parse(source).body:
        first = min(n.lineno for n in (node, *getattr(node, "decorator_list", ())))
        text = "\n".join(lines[first - 1 : node.end_lineno])
        if isinstance(node, ast.Import | ast.ImportFrom):
            names = [alias.asname or alias.name for alias in node.names]
        elif isinstance(node, ast.Assign):
            names = [n.id for n in ast.walk(node.targets[0]) if isinstance(n, ast.Name)]
        else:
            names = [getattr(node, "name", "")]
        found |= dict.fromkeys(names, (node, text))
    return found


@functools.cache
def standalone_source() -> str:
    """`served.Neuron` after all that it uses of this package, so that the logic is written once."""
    pieces: dict[str, None] = {}
    seen = set()

    def include(module: str, name: str) -> None:
        if (module, name) in seen or name not in _statements(module):
            return
        seen.add((module, name))
        node, text = _statements(module)[name]
        if isinstance(node, ast.ImportFrom) and str(node.module).startswith("runner."):
            include(str(node.module), name)
            return
        for used in ast.walk(node):
            if isinstance(used, ast.Name):
                include(module, used.id)
        pieces[text] = None

    include("runner.tracking.served", "Neuron")
    imports = [text for text in pieces if text.startswith(("import ", "from "))]
    return "\n\n\n".join(["\n".join(imports), *(text for text in pieces if text not in imports)])


def _signature(neuron: dict[str, Any]) -> Any:
    import numpy as np
    from mlflow.models import ModelSignature
    from mlflow.types.schema import AnyType, ColSpec, Schema, TensorSpec

    inputs: list[Any] = [TensorSpec(np.dtype("float64"), (-1, 784))]
    if neuron["columns"] is not None:  # as `double`, MLflow would refuse a column of integers
        anything: Any = AnyType
        inputs = [ColSpec(anything(), name) for name, _ in neuron["columns"]]
    outputs: list[Any] = [("double", "output"), ("long", "class"), ("string", "label")]
    return ModelSignature(Schema(inputs), Schema([ColSpec(*column) for column in outputs]))


@uses_store
def log_model(location: Location, run_id: str, neuron: dict[str, Any]) -> None:
    import mlflow.pyfunc
    from mlflow.entities import LoggedModelOutput

    client = connect(location)
    run = client.get_run(run_id)
    if run.outputs and run.outputs.model_outputs:  # a reused winner
        return
    with tempfile.TemporaryDirectory() as scratch:
        code, folder = Path(scratch, "neuron.py"), Path(scratch, "model")
        ending = f"import mlflow\n\nmlflow.models.set_model(Neuron({json.dumps(neuron)!r}))\n"
        code.write_text(f"{standalone_source()}\n\n\n{ending}", "utf-8")
        mlflow.pyfunc.save_model(
            str(folder),
            python_model=str(code),
            signature=_signature(neuron),
            pip_requirements=[f"{n}=={metadata.version(n)}" for n in ("mlflow", "numpy", "pandas")],
        )
        model = client.create_logged_model(run.info.experiment_id, "model", run_id)
        client.log_model_artifacts(model.model_id, str(folder))
    client.finalize_logged_model(model.model_id, "READY")
    client.log_outputs(run_id, [LoggedModelOutput(model.model_id, 0)])
