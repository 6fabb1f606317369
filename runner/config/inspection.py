"""`--cfg` and `--info`."""

import dataclasses
import logging
from typing import Any

from omegaconf import OmegaConf

from runner.config.composition import overrides_for, own_hydra
from runner.config.defaults import merged, nested
from runner.config.folders import ROOT
from runner.config.hydra_private import print_info
from runner.config.plan import Plan
from runner.errors import BadInput, nearest, without_credentials
from runner.settings import AUTO


def config_text(plan: Plan, which: str, package: str | None) -> str:
    """Show each job as it would run (`job`), Hydra's own settings (`hydra`), or both (`all`)."""
    options = dataclasses.asdict(plan.options)
    configs: list[Any] = []
    for job in plan.jobs:
        config = job.spec.as_config() | options
        for key in plan.maker.data.undecided.get(job.spec, ()):
            config = merged(config, nested(key, AUTO))
        configs.append(config)
    if which != "job":
        launcher = plan.launcher.overrides if plan.launcher else ()
        own = plan.maker.composer.by_hydra(plan.first_choices, launcher).hydra
        configs = [{"hydra": OmegaConf.to_container(own)} | (configs[0] if which == "all" else {})]
    texts = []
    for shown in configs:
        for step in package.split(".") if package and package != "_global_" else ():
            if not isinstance(shown, dict) or step not in shown:
                hint = nearest(step, shown) if isinstance(shown, dict) else ""
                raise BadInput(f"The config has no {package}. {hint}")
            shown = shown[step]
        texts.append(OmegaConf.to_yaml(shown) if isinstance(shown, dict) else f"{shown}\n")
    return without_credentials("---\n".join(texts))


def show_info(plan: Plan, topic: str) -> None:
    logging.getLogger("chardet").disabled = True  # Hydra turns every log on
    with own_hydra(plan.maker.composer.folders):
        print_info(topic, ROOT, overrides_for(plan.first_choices))
