"""Measure speed and memory side by side with a peer: `python tests/benchmarks [--quick] [PART]`."""

import argparse
import importlib
import os
import sys
from pathlib import Path

PARTS = ("loop", "layer", "wide", "sweeps", "server", "startup", "commands", "calls")
sys.path.append(str(Path(__file__).parents[1]))  # the tests' own PostgreSQL and server
os.environ["MLFLOW_DISABLE_TELEMETRY"] = "true"

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)}; default all")
parser.add_argument("--quick", action="store_true", help="only the smaller inputs")
arguments = parser.parse_args()
for part in arguments.parts or PARTS:
    importlib.import_module(part).main(arguments.quick)
