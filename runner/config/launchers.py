"""Hydra's own launchers, which here start batches of runs where they would start single jobs."""

import functools
import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from runner.config.params import as_text
from runner.errors import BadInput, nearest

_EXTRAS = {"submitit_slurm": "slurm", "submitit_local": "slurm", "joblib": "joblib"}


@dataclass(frozen=True)
class Launcher:
    name: str
    settings: tuple[str, ...]  # overrides, in Hydra's grammar

    def check(self) -> None:
        _instantiate(self, Path("unused"), print)

    def launch(self, task: Callable[[int], object], batches: int, folder: Path) -> None:
        """`task` is called with each batch's number, wherever the launcher takes it."""
        launcher = _instantiate(self, folder, functools.partial(_call, task))
        launcher.launch([[f"+batch={number}"] for number in range(batches)], initial_job_idx=0)


def launcher_of(hydra: Mapping[str, Any]) -> Launcher | None:
    """From the config's `hydra` section, where `hydra/launcher=NAME` stands as `launcher_name`."""
    name, values = hydra.get("launcher_name") or "basic", hydra.get("launcher") or {}
    if not isinstance(values, Mapping):
        raise BadInput(f"Name the launcher as hydra/launcher={values}, with a slash.")
    if name == "basic":
        if values:
            raise BadInput("hydra.launcher settings need a launcher. Add hydra/launcher=NAME.")
        return None
    if "submitit_folder" in values:
        raise BadInput("Batches keep their files in the working folder. Remove submitit_folder.")
    return Launcher(str(name), tuple(_overrides("hydra.launcher", values)))


def _overrides(prefix: str, values: Mapping[str, Any]) -> Sequence[str]:
    return [
        line
        for key, value in values.items()
        for line in (
            _overrides(f"++{prefix.lstrip('+')}.{key}", value)
            if isinstance(value, Mapping)
            else [f"{prefix}.{key}={as_text(value, quoted=True)}"]
        )
    ]


def _call(task: Callable[[int], object], config: Any) -> None:
    task(config.batch)


@functools.cache
def discover_plugins() -> Any:
    """Hydra's own config names plugins, which register themselves only when they are found."""
    from hydra import version
    from hydra.core.plugins import Plugins

    version.setbase("1.3")
    return Plugins.instance()


def _instantiate(launcher: Launcher, folder: Path, task: Callable[[Any], object]) -> Any:
    from hydra._internal.callbacks import Callbacks
    from hydra._internal.config_loader_impl import ConfigLoaderImpl
    from hydra._internal.utils import create_config_search_path
    from hydra.core.utils import JobRuntime, setup_globals
    from hydra.errors import HydraException
    from hydra.types import HydraContext, RunMode

    plugins = discover_plugins()
    setup_globals()
    JobRuntime().set("name", "neuron")
    loader = ConfigLoaderImpl(create_config_search_path(None))
    known = loader.get_group_options("hydra/launcher")
    if launcher.name not in known:
        if extra := _EXTRAS.get(launcher.name):
            raise BadInput(
                f"hydra/launcher={launcher.name} is not installed. In the project's folder, run: "
                f"pip install '.[{extra}]'"
            )
        hint = nearest(launcher.name, (*known, *_EXTRAS))
        raise BadInput(f"There is no launcher named {launcher.name!r}. {hint}")
    quiet = ("hydra/hydra_logging=none", "hydra/job_logging=none", "hydra.output_subdir=null")
    overrides = [f"hydra/launcher={launcher.name}", *quiet]
    place = f"hydra.sweep.dir={as_text(str(folder), quoted=True)}"
    logging.getLogger("submitit").setLevel(logging.ERROR)
    try:
        defaults = loader.load_configuration(None, overrides, RunMode.MULTIRUN).hydra.launcher
        for key in (line.partition("=")[0].split(".")[2] for line in launcher.settings):
            if key.startswith("_") or key not in dir(defaults):
                hint = nearest(key, (name for name in dir(defaults) if not name.startswith("_")))
                raise BadInput(f"There is no setting hydra.launcher.{key}. {hint}")
        config = loader.load_configuration(
            None, [*overrides, place, *launcher.settings], RunMode.MULTIRUN
        )
        context = HydraContext(loader, Callbacks(config))
        return plugins.instantiate_launcher(context, task, config)
    except HydraException as error:
        reason = " ".join(str(error.__cause__ or error).splitlines()[:1])
        raise BadInput(f"{str(error).splitlines()[0]}: {reason}. Check that setting.") from None
