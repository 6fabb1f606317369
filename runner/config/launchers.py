"""Hydra's own launchers, which here start batches of runs where they would start single jobs."""

import functools
import logging
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import hydra
from hydra.core.global_hydra import GlobalHydra
from hydra.core.plugins import Plugins
from hydra.errors import HydraException

from runner.config.composition import own_hydra
from runner.config.defaults import dotted
from runner.config.hydra_private import launcher_context
from runner.config.params import as_text
from runner.errors import BadInput, nearest

_EXTRAS = {"submitit_slurm": "slurm", "submitit_local": "slurm", "joblib": "joblib"}
_QUIET = ("hydra/hydra_logging=none", "hydra/job_logging=none", "hydra.output_subdir=null")


@dataclass(frozen=True)
class Launcher:
    name: str
    settings: dict[str, Any]

    @property
    def overrides(self) -> list[str]:
        values = dotted(self.settings, "++hydra.launcher.")
        lines = [f"{key}={as_text(value, quoted=True)}" for key, value in values]
        return [f"hydra/launcher={self.name}", *lines]

    def check(self) -> None:
        self._instantiate(Path("unused"), print)

    def launch(self, task: Callable[[int], object], batches: int, folder: Path) -> None:
        """Call `task` with each batch's number, wherever the launcher takes it."""
        launcher = self._instantiate(folder, functools.partial(_call, task))
        launcher.launch([[f"+batch={number}"] for number in range(batches)], initial_job_idx=0)

    def _instantiate(self, folder: Path, task: Callable[[Any], object]) -> Any:
        logging.getLogger("submitit").setLevel(logging.ERROR)
        place = f"hydra.sweep.dir={as_text(str(folder), quoted=True)}"
        with own_hydra():
            self._check_names()
            try:
                overrides = [*self.overrides, *_QUIET, place]
                config = hydra.compose(overrides=overrides, return_hydra_config=True)
                return Plugins.instance().instantiate_launcher(
                    launcher_context(config), task, config
                )
            except HydraException as error:
                reason = " ".join(str(error.__cause__ or error).splitlines()[:1])
                raise BadInput(
                    f"{str(error).splitlines()[0]}: {reason}. Check that setting."
                ) from None

    def _check_names(self) -> None:
        known = GlobalHydra.instance().config_loader().get_group_options("hydra/launcher")
        if self.name not in known and self.name in _EXTRAS:
            raise BadInput(
                f"hydra/launcher={self.name} is not installed. In the project's folder, run: "
                f"pip install '.[{_EXTRAS[self.name]}]'"
            )
        if self.name not in known:
            hint = nearest(self.name, (*known, *_EXTRAS))
            raise BadInput(f"There is no launcher named {self.name!r}. {hint}")
        usual = hydra.compose(overrides=self.overrides[:1], return_hydra_config=True).hydra.launcher
        keys = [key for key in usual if not key.startswith("_")]
        for key in self.settings:
            if key not in keys:
                raise BadInput(f"There is no setting hydra.launcher.{key}. {nearest(key, keys)}")


def launcher_of(settings: Mapping[str, Any]) -> Launcher | None:
    """Read the config's `hydra` section, where `hydra/launcher=NAME` stands as `launcher_name`."""
    name, values = settings.get("launcher_name") or "basic", settings.get("launcher") or {}
    if not isinstance(values, dict):
        raise BadInput(f"Name the launcher as hydra/launcher={values}, with a slash.")
    if name == "basic":
        if values:
            raise BadInput("hydra.launcher settings need a launcher. Add hydra/launcher=NAME.")
        return None
    if "submitit_folder" in values:
        raise BadInput("Batches keep their files in the working folder. Remove submitit_folder.")
    return Launcher(str(name), values)


def _call(task: Callable[[int], object], config: Any) -> None:
    task(config.batch)
