"""Hydra composes once for each combination of groups; values then go onto a plain copy."""

import contextlib
import copy
import re
import threading
import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import hydra
from hydra.core.global_hydra import GlobalHydra
from hydra.core.hydra_config import HydraConfig
from hydra.core.plugins import Plugins
from hydra.errors import HydraException, MissingConfigException
from omegaconf import DictConfig, OmegaConf, read_write
from omegaconf.errors import OmegaConfBaseException

from runner.config import sources
from runner.config.defaults import Config, follow_references, merged, section
from runner.config.folders import GROUPS, ROOT, SHIPPED_CONF, homes, members, search_path
from runner.config.params import as_text
from runner.config.spec import all_settings, member_settings, unknown_key
from runner.config.suggestions import why_absent
from runner.errors import BadInput, nearest
from runner.neurons.compatibility import why_it_cannot_learn

DELETE: Any = object()
_lock = threading.RLock()


@dataclass(frozen=True)
class Composition:
    config: Config  # it is shared: change it only through `assign`
    by_hydra: DictConfig  # for ${hydra:...}
    picked: frozenset[str]  # the groups whose file someone named
    folder: Path  # of the file that holds the grids
    files: dict[Path, bytes]


_remembered: dict[object, Composition] = {}  # calls from Python share them until a file changes


@contextlib.contextmanager
def own_hydra(folders: Sequence[Path] = ()) -> Iterator[None]:
    """Start Hydra for a moment. The program that calls us may have started its own."""
    with _lock, warnings.catch_warnings(action="ignore"):
        Plugins.instance().register(sources.FolderSource)
        Plugins.instance().register(sources.Folders)
        theirs = GlobalHydra.instance().hydra
        GlobalHydra.instance().hydra, sources.Folders.current = None, folders
        try:
            with hydra.initialize(None, job_name="neuron", version_base="1.3"):
                yield
        finally:
            GlobalHydra.instance().hydra, sources.Folders.current = theirs, ()


def overrides_for(choices: Mapping[str, str]) -> list[str]:
    return [f"{group}={as_text(name, quoted=True)}" for group, name in choices.items()]


class Composer:
    def __init__(self, extra: tuple[Path, ...] = ()) -> None:
        self.folders = search_path(extra)
        self._own_files = list(extra)
        for conf in self.folders:
            for home in homes(conf, "experiment") if conf != SHIPPED_CONF else ():
                self._own_files += home.rglob("*.y*ml")
        self._composed: dict[object, Composition] = {}
        self._first_resolved: DictConfig | None = None

    def names(self, group: str) -> list[str]:
        return list(members(group, self.folders))

    def compose(self, choices: Mapping[str, Any]) -> Composition:
        """Compose these files. An activation brings its usual neuron, if it needs another."""
        named = {group: str(name) for group, name in choices.items() if name is not None}
        key = tuple(named.items())
        if key not in self._composed:
            found = self._recall(named)
            neuron, activation = (section(found.config, g) for g in ("neuron", "activation"))
            cannot_learn = why_it_cannot_learn(neuron["name"], activation["name"])
            if cannot_learn and "neuron" not in found.picked:
                named["activation"] = found.by_hydra.hydra.runtime.choices.activation
                named["neuron"] = activation["usual"]["neuron"]
                found = replace(self._recall(named), picked=found.picked)
            self._composed[key] = found
        return self._composed[key]

    def _recall(self, choices: dict[str, str]) -> Composition:
        key = (tuple(file.absolute() for file in self._own_files), *choices.items())
        known = _remembered.get(key)
        with contextlib.suppress(OSError):
            if known and all(path.read_bytes() == content for path, content in known.files.items()):
                return known
        with _lock:
            sources.files_read.clear()
            made, files = self.by_hydra(choices), dict(sources.files_read)
        config: Any = OmegaConf.to_container(made)
        notes = config.pop(sources.NOTES)
        config["hydra"], dataset = notes.get("hydra"), section(config, "dataset")
        for setting in notes.get("if_it_has", ()):  # a preset serves every dataset
            is_known = f"dataset.{setting}" in all_settings()
            if is_known and setting not in member_settings("dataset").get(dataset["name"], ()):
                dataset.pop(setting, None)
        picked = frozenset((*choices, *notes["picked"]))
        _remembered[key] = Composition(config, made, picked, Path(notes.get("folder", "")), files)
        return _remembered[key]

    def by_hydra(self, choices: Mapping[str, str], more: Sequence[str] = ()) -> DictConfig:
        overrides = [*overrides_for(choices), *more]
        try:
            with own_hydra(self.folders):
                return hydra.compose(ROOT, overrides, return_hydra_config=True)
        except MissingConfigException as error:
            group, _, name = str(error.missing_cfg_file).partition("/")
            hint = nearest(name, self.names(group))
            if group == "neuron":
                hint = why_absent(name) or hint
            if Path(name).is_file() and name.endswith(".py") and group in GROUPS:
                hint = f"For that file, write {group}=custom {group}.file=FILE."
            elif Path(name).is_file() and group == "dataset":
                hint = "For that file, write dataset=file dataset.path=FILE."
            message = f"There is no {group} named {name!r}. {hint}"
            if not name:
                message = f"A defaults list names {group}, and there is no such file."
            raise BadInput(message) from None
        except BadInput:
            raise
        except (HydraException, OmegaConfBaseException, ValueError, RecursionError) as error:
            where, cause = choices.get("experiment", "the config"), error.__cause__ or error
            raise BadInput(f"Hydra cannot compose {where}: {_first_lines(cause)}") from None

    def interpolate(self, composition: Composition, config: Config) -> Config:
        """Resolve every ${...}, with Hydra's own resolvers too."""
        if "${" not in repr(followed := follow_references(config)):
            return followed
        with _lock:
            theirs = HydraConfig.instance().cfg
            try:
                if "${hydra:" in repr(config):
                    HydraConfig.instance().set_config(composition.by_hydra)
                    with read_write(composition.by_hydra.hydra):  # the folder may have changed
                        composition.by_hydra.hydra.runtime.cwd = str(Path.cwd())
                node = OmegaConf.create(config)
                if self._first_resolved is not None:  # ${now:...} is the same for every run
                    OmegaConf.copy_cache(self._first_resolved, node)
                resolved: Any = OmegaConf.to_container(node, resolve=True)
            except (OmegaConfBaseException, RecursionError) as error:
                key = getattr(error, "full_key", None) or "A setting"
                reason = _first_lines(error)
                raise BadInput(f"{key} has a ${{...}} that cannot be resolved: {reason}") from None
            finally:
                HydraConfig.instance().cfg = theirs
        self._first_resolved = node
        return dict(resolved)


def assign(config: Config, key: str, value: Any) -> Config:
    """Return a copy with one value set or deleted. It shares what it does not change."""

    def changed(node: Any, steps: list[str]) -> Any:
        if not steps:
            return merged(node, value)
        step: Any = steps[0]
        node = {} if node is None else copy.copy(node)
        if isinstance(node, list) and re.fullmatch(r"-?\d+", step):
            step = int(step)
            exists = -len(node) <= step < len(node)
        else:
            exists = isinstance(node, dict) and step in node
        deletes = value is DELETE and len(steps) == 1
        if not exists and (deletes or not isinstance(node, dict)):
            raise unknown_key(key)
        if deletes:
            del node[step]
        else:
            node[step] = changed(node[step] if exists else None, steps[1:])
        return node

    result: Config = changed(config, key.split("."))
    return result


def _first_lines(error: BaseException) -> str:
    return " ".join(str(error).split("\n    full_key")[0].split("\n")[:2]).strip()
