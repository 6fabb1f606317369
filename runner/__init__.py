"""Declarative experiments with a single neuron."""

import importlib
from typing import TYPE_CHECKING, Any

from runner.errors import BadInput, Failure

if TYPE_CHECKING:
    from runner.api.calls import run, sweep
    from runner.api.estimator import NeuronClassifier
    from runner.api.results import Run, SweepResult

__all__ = ["BadInput", "Failure", "NeuronClassifier", "Run", "SweepResult", "run", "sweep"]

_MODULE_OF = {
    "run": "calls",
    "sweep": "calls",
    "Run": "results",
    "SweepResult": "results",
    "NeuronClassifier": "estimator",
}


def __getattr__(name: str) -> Any:
    """Load the Python interface on first use, so that the command starts quickly."""
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'runner' has no attribute {name!r}")
    return getattr(importlib.import_module(f"runner.api.{_MODULE_OF[name]}"), name)


def __dir__() -> list[str]:
    return __all__
