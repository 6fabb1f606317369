"""Measure speed and memory side by side with a peer: `python tests/benchmarks [--quick] [PART]`."""

import argparse
import importlib

PARTS = ("loop", "sweeps", "commands")

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)}; default all")
parser.add_argument("--quick", action="store_true", help="only the smaller inputs")
arguments = parser.parse_args()
for part in arguments.parts or PARTS:
    importlib.import_module(part).main(arguments.quick)
