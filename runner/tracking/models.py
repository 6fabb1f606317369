"""Log a neuron as a model from code, with a signature and no pickle."""

import json
import tempfile
import warnings
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np

from runner.files import PACKAGE, source_hash
from runner.tracking.connection import connect, uses_store
from runner.tracking.location import Location

# Advice for whoever writes a model by hand. Set from the thread that logs, the filter could be
# undone by another thread's `catch_warnings`.
warnings.filterwarnings("ignore", ".*(inferred as AnyType|input example was not provided)")

# served.py and all that it imports of this package. A test loads a model without the package.
CARRIED = (
    *("errors.py", "examples.py", "files.py", "registry.py", "settings.py"),
    *("datasets/readers/cells.py", "datasets/transform.py", "model/forward.py", "model/paper.py"),
    *("neurons/activations.py", "neurons/fast/exp.py", "tracking/served.py"),
)


def _copy_code(folder: Path) -> Path:
    """Copy the files under a name of their own, so that no other version is taken for them."""
    package = folder / f"neuron_{source_hash(*CARRIED)}"
    for name in CARRIED:
        source = (PACKAGE / name).read_text("utf-8")
        (package / name).parent.mkdir(parents=True, exist_ok=True)
        (package / name).write_text(
            source.replace("from runner.", f"from {package.name}."), "utf-8"
        )
    return package


def _signature(neuron: dict[str, Any]) -> Any:
    from mlflow.models import ModelSignature
    from mlflow.types.schema import AnyType, ColSpec, Schema, TensorSpec

    inputs: list[Any] = [TensorSpec(np.dtype("float64"), (-1, neuron["width"]))]
    if neuron["columns"] is not None:  # as `double`, MLflow would refuse a column of integers
        anything: Any = AnyType
        inputs = [ColSpec(anything(), column["name"]) for column in neuron["columns"]]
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
        package = _copy_code(Path(scratch, "code"))
        code.write_text(
            "import pathlib\nimport sys\n\nimport mlflow\n\n"
            'sys.path.append(str(pathlib.Path(__file__).with_name("code")))\n'
            f"from {package.name}.tracking.served import ServedNeuron\n\n"
            f"mlflow.models.set_model(ServedNeuron({json.dumps(neuron)!r}))\n",
            "utf-8",
        )
        mlflow.pyfunc.save_model(
            str(folder),
            python_model=str(code),
            code_paths=[str(package)],
            signature=_signature(neuron),
            pip_requirements=[f"{n}=={metadata.version(n)}" for n in ("mlflow", "numpy", "pandas")],
        )
        model = client.create_logged_model(run.info.experiment_id, "model", run_id)
        client.log_model_artifacts(model.model_id, str(folder))
    client.finalize_logged_model(model.model_id, "READY")
    client.log_outputs(run_id, [LoggedModelOutput(model.model_id, 0)])
