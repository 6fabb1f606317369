"""The floor: MLflow alone, writing the records of a sweep again through its public client.

    python floor.py RECORD.json COUNT WRITERS

It imports MLflow once, forks, and uses the same SQLite settings as neuron-runner.
"""

import gc
import json
import os
import sys
from pathlib import Path

os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"
gc.disable()
import mlflow  # noqa: E402
import mlflow.store.tracking.sqlalchemy_store  # noqa: E402
import sqlalchemy  # noqa: E402
from mlflow.entities import Dataset, DatasetInput, Metric, Param  # noqa: E402

gc.freeze()
gc.enable()
URI = os.environ.get("MLFLOW_TRACKING_URI") or f"sqlite:///{Path('mlflow.db').resolve()}"


def copy_record(target):
    """Save one child of the latest sweep, as the pattern of what to write."""
    client = mlflow.MlflowClient(URI)
    experiment = client.get_experiment_by_name("neuron-runner").experiment_id
    (run,) = client.search_runs([experiment], "params.seed = '1'", max_results=1)
    run_id = run.info.run_id
    points = [p for key in run.data.metrics for p in client.get_metric_history(run_id, key)]
    record = {
        "experiment": experiment,
        "tags": {k: v for k, v in run.data.tags.items() if k != "mlflow.runName"},
        "params": run.data.params,
        "points": [(p.key, p.value, p.timestamp, p.step) for p in points],
        "dataset": run.inputs.dataset_inputs[0].dataset.to_dictionary(),
        "result": Path(client.download_artifacts(run_id, "result.json", ".")).read_text(),
    }
    Path(target).write_text(json.dumps(record))


def write(record, count):
    settings = "PRAGMA synchronous = NORMAL; PRAGMA wal_autocheckpoint = 5000"
    sqlalchemy.event.listen(
        sqlalchemy.Engine, "connect", lambda raw, _: raw.executescript(settings)
    )
    client = mlflow.MlflowClient(URI)
    for _ in range(count):
        run_id = client.create_run(record["experiment"], tags=record["tags"]).info.run_id
        client.log_text(run_id, record["result"], "result.json")
        params = [Param(*item) for item in record["params"].items()]
        client.log_batch(run_id, [Metric(*point) for point in record["points"]], params)
        client.log_inputs(run_id, [DatasetInput(Dataset(**record["dataset"]))])
        client.set_terminated(run_id)


if len(sys.argv) == 2:
    copy_record(sys.argv[1])
else:
    pattern, total, writers = json.loads(Path(sys.argv[1]).read_text()), *map(int, sys.argv[2:])
    for _ in range(writers):
        if os.fork() == 0:
            write(pattern, total // writers)
            os._exit(0)
    assert all(os.wait()[1] == 0 for _ in range(writers))
    os._exit(0)
