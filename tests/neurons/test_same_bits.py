"""The weights do not depend on the processor's instructions or on the number of threads."""

import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from naive import result_of

# Rows of 784 bytes and of 44 floats: between them, every size of block in a sum.
PIXELS = {"dataset": "fashion", "max_train_rows": 300, "epochs": 3}
FLOATS = {"dataset": "circle", "degree": 8, "scale": "standard", "epochs": 10}
RUNS = [
    PIXELS | {"activation": "sigmoid"},
    PIXELS | {"activation": "step", "decay": 0.3},
    FLOATS | {"activation": "sigmoid", "batch_size": 7, "l2": 0.01, "weights": "normal"},
    FLOATS | {"activation": "tanh", "keep": "average"},
    FLOATS | {"activation": "step"},
]
SCRIPT = """
import json, sys
import numba
from naive import result_of
bits = [result_of(**run).weights_and_bias.tobytes().hex() for run in json.loads(sys.argv[1])]
print(json.dumps([numba.config.CPU_NAME, bits]))
"""


def bits_of(run):
    return result_of(**run).weights_and_bias.tobytes().hex()


def test_a_generic_processor_with_one_thread():
    environment = {f"{name}_NUM_THREADS": "1" for name in ("NUMBA", "OMP", "OPENBLAS")} | {
        "NUMBA_CPU_NAME": "generic",
        "NUMBA_CACHE_DIR": str(Path(os.environ["NEURON_CACHE_DIR"], "generic")),
        "PYTHONPATH": str(Path(__file__).parents[1]),
    }
    done = subprocess.run(
        [sys.executable, "-c", SCRIPT, json.dumps(RUNS)],
        env=os.environ | environment,
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout) == ["generic", list(map(bits_of, RUNS))]


def test_many_threads_at_once():
    with ThreadPoolExecutor(5) as pool:
        assert list(pool.map(bits_of, RUNS * 2)) == list(map(bits_of, RUNS)) * 2
