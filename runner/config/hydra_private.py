"""The few things that Hydra has no public call for. They are why its version is held below 1.4."""

import importlib
from typing import Any

from hydra._internal.callbacks import Callbacks
from hydra.core.global_hydra import GlobalHydra
from hydra.core.override_parser.types import Override
from hydra.types import HydraContext


def values_of_choice(override: Override) -> tuple[Any, ...]:
    """List a sweep such as `a,"b c",[1,2]` as Python values, and not as Hydra's own text."""
    return tuple(map(Override._convert_value, override.sweep_iterator()))


def launcher_context(config: Any) -> HydraContext:
    return HydraContext(GlobalHydra.instance().config_loader(), Callbacks(config))


def print_info(topic: str, config_name: str, overrides: list[str]) -> None:
    started = GlobalHydra.instance().hydra
    assert started is not None
    started.show_info(topic, config_name, overrides)


def print_completion_script(shell: str, action: str) -> None:
    module = importlib.import_module(f"hydra._internal.core_plugins.{shell}_completion")
    getattr(getattr(module, f"{shell.title()}Completion")(None), action)()
