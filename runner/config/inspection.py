"""`--cfg` and `--info`."""

import argparse
import dataclasses
import logging
from pathlib import Path
from typing import Any

from hydra._internal.hydra import Hydra
from hydra.errors import HydraException
from omegaconf import OmegaConf

from runner.config.composition import Composer, hydra_search_path
from runner.config.grid import parse_axis
from runner.config.launchers import discover_plugins
from runner.config.plan import Plan, experiment_files
from runner.errors import BadInput, nearest, without_credentials


def show_config(
    plan: Plan, overrides: list[str], folders: tuple[Path, ...], flags: argparse.Namespace
) -> None:
    """`--cfg job` shows each job as it would run, with every default decided."""
    if flags.cfg != "job":
        _ask_hydra(overrides, folders, flags)
        return
    options = dataclasses.asdict(plan.options)
    for place, job in enumerate(plan.jobs):
        shown: Any = job.spec.as_config() | options
        for step in flags.package.split(".") if flags.package not in (None, "_global_") else ():
            if not isinstance(shown, dict) or step not in shown:
                hint = nearest(step, shown) if isinstance(shown, dict) else ""
                raise BadInput(f"The config has no {flags.package}. {hint}")
            shown = shown[step]
        text = OmegaConf.to_yaml(shown) if isinstance(shown, dict) else f"{shown}\n"
        print("---\n" * (place > 0) + without_credentials(text), end="")


def _ask_hydra(overrides: list[str], folders: tuple[Path, ...], flags: argparse.Namespace) -> None:
    names = Composer(folders).names
    axes = {line: parse_axis(line, names) for line in overrides}
    fixed = {line: axis for line, axis in axes.items() if not axis.is_sweep}
    lines = [line for line, axis in fixed.items() if axis.key != "experiment"]
    files: tuple[Path, ...] = ()
    for axis in (axis for axis in fixed.values() if axis.key == "experiment"):
        files, chosen = experiment_files(axis.values)
        lines.append(f"experiment={chosen[0] or 'null'}")
    discover_plugins()
    logging.getLogger("charset_normalizer").disabled = True  # --info turns every log on
    hydra = Hydra.create_main_hydra2("neuron", hydra_search_path(Composer(files + folders).folders))
    try:
        if flags.cfg:
            hydra.show_cfg("config", lines, flags.cfg, flags.package, flags.resolve)
        else:
            hydra.show_info(flags.info, "config", lines)
    except HydraException as error:
        raise BadInput(f"Hydra cannot show this: {error}") from None
