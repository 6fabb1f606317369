"""Log a neuron as a model from code, with a signature and no pickle."""

import json
import tempfile
import warnings
from importlib import metadata
from pathlib import Path
from typing import Any

from runner.files import PACKAGE, source_hash
from runner.names import output_names
from runner.tracking.connection import connect, uses_store
from runner.tracking.location import Location

# Advice for whoever writes a model by hand. Set from the thread that logs, the filter could be
# undone by another thread's `catch_warnings`.
warnings.filterwarnings("ignore", ".*(inferred as AnyType|input example was not provided)")

# served.py and all that it imports of this package. A test loads a model without the package.
_READERS = (
    *("advice", "cells", "encoding", "frame", "gaps", "ids", "layout", "matching", "matrices"),
    *("target", "unseen", "formats/arrays", "formats/sheet"),
)
CARRIED = (
    *("errors.py", "examples.py", "files.py", "names.py", "registry.py", "settings.py"),
    *("datasets/base.py", "datasets/transform.py"),
    *(f"datasets/readers/{name}.py" for name in _READERS),
    *("model/forward.py", "model/paper.py", "model/row_reader.py"),
    *("neurons/activations.py", "neurons/layers.py", "neurons/fast/exp.py", "tracking/served.py"),
)
_NEEDED = ("mlflow", "numpy", "pandas", "scipy")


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


def _signature(classes: list[str]) -> Any:
    """Declare only the outputs. The model checks its own inputs.

    MLflow would hold them to one form: named columns, or an array of one type and shape.
    """
    from mlflow.models import ModelSignature
    from mlflow.types.schema import ColSpec, Schema

    outputs: list[Any] = [("double", "output"), ("long", "class"), ("string", "label")]
    outputs += [("double", name) for name in output_names(classes)]
    return ModelSignature(outputs=Schema([ColSpec(*column) for column in outputs]))


def _inputs(reading: dict[str, Any]) -> dict[str, Any]:
    """Say what the model takes, for whoever opens its MLmodel file."""
    layout = reading["layout"]
    if layout and layout["inputs"]:
        return {"input_columns": [layout["columns"][one["column"]] for one in layout["inputs"]]}
    if layout or reading["image_shape"]:
        return {"input_shape": list(reading["image_shape"] or [len(reading["features"])])}
    return {"input_columns": list(reading["features"])}


@uses_store
def log_model(location: Location, run_id: str, neuron: dict[str, Any]) -> None:
    import mlflow.pyfunc
    from mlflow.entities import LoggedModelOutput

    if neuron["activation"] == "custom" and neuron["own_activation"] is None:
        return  # it was passed from Python as a function, which only a pickle could hold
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
            signature=_signature(neuron["reading"]["classes"]),
            metadata=_inputs(neuron["reading"]),
            pip_requirements=[f"{name}=={metadata.version(name)}" for name in _NEEDED],
        )
        model = client.create_logged_model(run.info.experiment_id, "model", run_id)
        client.log_model_artifacts(model.model_id, str(folder))
    client.finalize_logged_model(model.model_id, "READY")
    client.log_outputs(run_id, [LoggedModelOutput(model.model_id, 0)])
