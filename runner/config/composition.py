"""Hydra composes once for each combination of groups; values then go onto a plain copy.

Hydra's public `compose` spends most of its time on Hydra's own config, which only its launchers
need. This module calls the steps below it; tests/config/test_composition.py holds the two equal.
"""

import copy
import functools
import re
import warnings
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from hydra._internal.config_loader_impl import ConfigLoaderImpl
from hydra._internal.config_repository import CachingConfigRepository
from hydra._internal.config_search_path_impl import ConfigSearchPathImpl
from hydra._internal.core_plugins.importlib_resources_config_source import (
    ImportlibResourcesConfigSource,
)
from hydra._internal.core_plugins.structured_config_source import StructuredConfigSource
from hydra._internal.defaults_list import create_defaults_list
from hydra._internal.sources_registry import SourcesRegistry
from hydra.core.override_parser.types import Override, OverrideType, ValueType
from hydra.errors import HydraException, MissingConfigException
from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from runner.config.folders import members, own_yaml, search_path
from runner.config.sources import ROOT, FolderSource
from runner.config.spec import GROUPS, Config, unknown_key
from runner.errors import BadInput, nearest

DELETE: Any = object()


def hydra_search_path(folders: Iterable[Path]) -> ConfigSearchPathImpl:
    for source in (FolderSource, ImportlibResourcesConfigSource, StructuredConfigSource):
        SourcesRegistry.instance().register(source)
    path = ConfigSearchPathImpl()
    path.append("hydra", "pkg://hydra.conf")
    for folder in folders:
        path.append("neuron-runner", f"{FolderSource.scheme()}://{folder}")
    path.append("schema", "structured://")
    return path


@functools.lru_cache(maxsize=1)
def _remembered(*_: object) -> dict[tuple[tuple[str, str], ...], Config]:
    """Calls from Python share their compositions until the folder or a file in it changes."""
    return {}


class Composer:
    def __init__(self, extra: tuple[Path, ...] = ()) -> None:
        self.folders = search_path(extra)
        path = hydra_search_path(self.folders)
        del path.config_search_path[0]
        self._loader = ConfigLoaderImpl(path)
        self._composed = {} if extra else _remembered(Path.cwd(), own_yaml())

    def names(self, group: str) -> list[str]:
        return list(members(group, self.folders))

    def compose(self, choices: Mapping[str, Any]) -> Config:
        """The config for these group choices. It is shared: change it only through `assign`."""
        key = tuple((group, str(name)) for group, name in choices.items() if name is not None)
        if key not in self._composed:
            self._composed[key] = self._compose(dict(key))
        return self._composed[key]

    def _compose(self, choices: dict[str, str]) -> Config:
        overrides = [
            Override(OverrideType.CHANGE, group, ValueType.ELEMENT, name, None, f"{group}={name}")
            for group, name in choices.items()
        ]
        repository = CachingConfigRepository(self._loader.repository)  # composing spoils it
        try:
            with warnings.catch_warnings(action="ignore"):
                found = create_defaults_list(repository, ROOT, overrides, False, False)
                composed = self._loader._compose_config_from_defaults_list(
                    found.defaults, repository
                )
        except MissingConfigException as error:
            group, _, name = str(error.missing_cfg_file).partition("/")
            hint = nearest(name, self.names(group))
            if Path(name).is_file() and name.endswith(".py") and group in GROUPS:
                hint = f"For that file, write {group}=custom {group}.file=FILE."
            elif Path(name).is_file() and group == "dataset":
                hint = "For that file, write dataset=file dataset.path=FILE."
            raise BadInput(f"There is no {group} named {name!r}. {hint}") from None
        except BadInput:
            raise
        except (HydraException, OmegaConfBaseException, ValueError, RecursionError) as error:
            where = choices.get("experiment", "the config")
            raise BadInput(f"Hydra cannot compose {where}: {_first_lines(error)}") from None
        config: Any = OmegaConf.to_container(composed, resolve=False)
        return dict(config)


def assign(config: Config, key: str, value: Any) -> Config:
    """A copy with one value set or deleted. It shares what it does not change."""

    def changed(node: Any, steps: list[str], value: Any) -> Any:
        if not steps:
            if isinstance(node, dict) and isinstance(value, dict):  # Hydra merges these
                return node | {k: changed(node.get(k), [], v) for k, v in value.items()}
            return value
        step: Any = steps[0]
        node = {} if node is None else copy.copy(node)
        if (
            isinstance(node, list)
            and re.fullmatch(r"-?\d+", step)
            and -len(node) <= int(step) < len(node)
        ):
            step = int(step)
        elif not isinstance(node, dict):
            raise unknown_key(key)
        elif step not in node:
            if value is DELETE and len(steps) == 1:
                raise unknown_key(key)
            node[step] = None
        if value is DELETE and len(steps) == 1:
            del node[step]
        else:
            node[step] = changed(node[step], steps[1:], value)
        return node

    result: Config = changed(config, key.split("."), value)
    return result


def interpolate(config: Config) -> Config:
    if "${" not in repr(config):  # OmegaConf takes milliseconds, even with nothing to do
        return config
    try:
        resolved: Any = OmegaConf.to_container(OmegaConf.create(config), resolve=True)
    except (OmegaConfBaseException, RecursionError) as error:
        key = getattr(error, "full_key", None) or "A setting"
        raise BadInput(
            f"{key} has a ${{...}} that cannot be resolved: {_first_lines(error)}"
        ) from None
    return dict(resolved)


def _first_lines(error: BaseException) -> str:
    return " ".join(str(error).split("\n    full_key")[0].split("\n")[:2]).strip()
