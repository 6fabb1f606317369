"""Show Hydra the user's folders laid over ours, as one source of configs (a Hydra plugin).

A file is asked for as GROUP/NAME. Where one particular file is meant, its quoted path is the name.
"""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, ClassVar
from urllib.parse import quote, unquote

from hydra.core.config_search_path import ConfigSearchPath
from hydra.core.object_type import ObjectType
from hydra.plugins.config_source import ConfigResult, ConfigSource
from hydra.plugins.search_path_plugin import SearchPathPlugin
from omegaconf import OmegaConf

from runner.config.defaults import REGISTRIES, Config, giving_way, merged, picked_in, shipped
from runner.config.dialect import SELF, ConfigFile, package_line, read_config_file
from runner.config.folders import CHOICES, GROUPS, ROOT, SHIPPED_CONF, find_files, members, yaml_in
from runner.config.yaml_files import read_yaml
from runner.errors import BadInput

NOTES = "_notes_"  # what the files say besides settings; it is taken out after composing
files_read: dict[Path, bytes] = {}  # for the composition that is under way


class Folders(SearchPathPlugin):
    """Puts our folders on Hydra's search path, but not on that of a program that calls us."""

    current: ClassVar[Sequence[Path]] = ()

    def manipulate_search_path(self, search_path: ConfigSearchPath) -> None:
        if self.current:
            address = ";".join(quote(str(folder)) for folder in self.current)
            search_path.append("neuron-runner", f"{FolderSource.scheme()}://{address}")


def _name_of(path: Path) -> str:
    return quote(os.path.abspath(path), safe="")  # noqa: PTH100 (`..` goes, and links stay)


class FolderSource(ConfigSource):
    @staticmethod
    def scheme() -> str:
        return "neuron"

    def available(self) -> bool:
        return True

    @property
    def folders(self) -> list[Path]:
        return [Path(unquote(folder)) for folder in self.path.split(";")]

    def _find(self, config_path: str) -> tuple[str, Path | None]:
        group, _, name = config_path.partition("/") if "/" in config_path else ("", "", config_path)
        if "%" in name and Path(unquote(name)).is_absolute():
            return group, Path(unquote(name))
        found = find_files(self.folders, group, name.removesuffix(".yaml"))
        return group, found[0] if found and group != "hydra" else None

    def is_config(self, config_path: str) -> bool:
        return self._find(config_path)[1] is not None

    def is_group(self, config_path: str) -> bool:
        return config_path in CHOICES or any((conf / config_path).is_dir() for conf in self.folders)

    def load_config(self, config_path: str) -> ConfigResult:
        group, path = self._find(config_path)
        assert path is not None
        if config_path.removesuffix(".yaml") == ROOT:
            content = self._root()
        elif group in ("", *CHOICES):
            content = self._for_hydra(self._read(path, group), path, group)
        else:  # a group of the user's own making, which Hydra places by its usual rules
            content, text = read_yaml(path)
            files_read[path], header = path.read_bytes(), {"package": package_line(text)}
            return ConfigResult(self.provider, self.full_path(), OmegaConf.create(content), header)
        header = {"package": "_global_"}
        return ConfigResult(self.provider, self.full_path(), OmegaConf.create(content), header)

    def _read(self, path: Path, group: str) -> ConfigFile:
        file = read_config_file(path, group)
        files_read[path] = path.read_bytes()
        if path.stem == ROOT and not group:  # what it repeats of our list changes nothing
            ours = shipped(ROOT)["defaults"]
            file.entries = [entry for entry in file.entries if entry == SELF or entry not in ours]
            file.picks = {g: name for g, name in file.picks.items() if {g: name} not in ours}
        return file

    def _root(self) -> Config:
        """Take our defaults list, with every config.yaml in the place of its `_self_`."""
        paths = find_files(self.folders, "", ROOT)[::-1]
        early: Config = {}
        experiment = picked_in(ROOT, "experiment")
        for path in paths:
            file = self._read(path, "")
            early = merged(early, _take_early_sections(file))
            experiment = file.picks.get("experiment", experiment)
        entries: list[Any] = [{"activation": picked_in(ROOT, "activation")}]
        for entry in shipped(ROOT)["defaults"]:
            if entry == SELF:
                entries += map(_name_of, paths)
            elif isinstance(entry, str):
                entries.append(entry)
            elif "dataset" in entry:
                entries += [SELF, entry]
            elif "experiment" in entry:
                entries.append({"experiment": experiment})
            elif "activation" not in entry:
                entries.append(entry)
        return early | {"defaults": entries}

    def _for_hydra(self, file: ConfigFile, path: Path, group: str) -> Config:
        entries = [self._located(entry, path, group) for entry in file.entries]
        if SELF not in entries:
            entries.append(SELF)
        if group == "":
            _take_early_sections(file)
            file.picks.pop("experiment", None)
        elif group != "experiment":
            entries = [*self._extend(file, path, group), *entries]
        entries += [{f"override /{name}": choice} for name, choice in file.picks.items()]

        notes: Config = {}
        if group != "neuron":
            notes["picked"] = dict.fromkeys(file.picks, True)
        if group == "training":
            notes["if_it_has"] = dict.fromkeys(file.values.get("dataset") or (), True)
        if "hydra" in file.values:  # Hydra's own schema has no room for lists in a grid
            notes["hydra"] = file.values.pop("hydra")
        if "hydra" in notes or "variants" in file.values:
            notes["folder"] = str(path.parent)  # for the paths in its grids
        return file.values | {"defaults": entries, NOTES: notes}

    def _located(self, entry: Any, path: Path, group: str) -> Any:
        """Look for an entry of a defaults list beside its file first."""
        if not isinstance(entry, str) or entry == SELF or entry.startswith("/"):
            return entry
        name, at, package = entry.partition("@")
        name = name.removesuffix(".yaml").removesuffix(".yml")
        for found in (yaml_in(path.parent, name), *find_files(self.folders, group, name)):
            if found is not None and found != path:
                return _name_of(found) + at + package
        if name == path.stem:
            raise BadInput(f"Hydra cannot compose {path}: it extends itself. Remove that entry.")
        return entry

    def _extend(self, file: ConfigFile, path: Path, group: str) -> list[str]:
        """Find the file that a group's file is laid over, if its defaults list names none."""
        values = file.values.setdefault(group, {})
        if not isinstance(values, dict):
            raise BadInput(f"{path} must hold the settings of one {group}, as `key: value` lines.")
        kind = str(values.get("name", path.stem))
        beneath = find_files(self.folders, group, kind)
        if path in beneath:
            beneath = beneath[beneath.index(path) + 1 :]
        extends = any(isinstance(entry, str) and entry != SELF for entry in file.entries)
        if group in GROUPS and not path.stem.startswith("_"):
            if kind != path.stem or (extends and kind not in REGISTRIES[group]):
                values.setdefault("label", path.stem)
            if kind not in REGISTRIES[group] and not extends and "name" not in values:
                raise BadInput(f"{path} must say what kind of {group} it is. Add a `name:` line.")
        if group == "dataset" and (SHIPPED_CONF / "dataset" / path.name).is_file():
            file.values[group] = giving_way(values, shipped(f"dataset/{path.stem}"))
        return [] if extends else [_name_of(under) for under in beneath[:1]]

    def list(self, config_path: str, results_filter: ObjectType | None) -> list[str]:
        if config_path == "":
            return [] if results_filter == ObjectType.CONFIG else [*CHOICES]
        return [] if results_filter == ObjectType.GROUP else [*members(config_path, self.folders)]


def _take_early_sections(file: ConfigFile) -> Config:
    """Remove what a config.yaml wants beneath a group's file, by listing that after `_self_`."""
    groups = [group for group in file.picked_after_self if group in file.picks]
    return {group: file.values.pop(group) for group in groups if group in file.values}
