"""Declarative experiments with a single neuron."""

from typing import TYPE_CHECKING, Any

from runner.errors import BadInput, Failure

if TYPE_CHECKING:
    from runner.api import Run, SweepResult, run, sweep

__all__ = ["BadInput", "Failure", "Run", "SweepResult", "run", "sweep"]


def __getattr__(name: str) -> Any:
    """Load the Python interface on first use, so that the command starts quickly."""
    if name not in __all__:
        raise AttributeError(f"module 'runner' has no attribute {name!r}")
    from runner import api

    return getattr(api, name)
