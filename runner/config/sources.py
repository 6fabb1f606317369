"""Show Hydra our folders: `experiments/` as the group `experiment`, and defaults from the specs."""

from pathlib import Path
from typing import Any

from hydra.core.object_type import ObjectType
from hydra.plugins.config_source import ConfigResult, ConfigSource
from omegaconf import OmegaConf

from runner.config.folders import find_file, names_in
from runner.config.spec import GROUPS, SECTIONS, Config, Options, RunSpec, all_settings
from runner.config.yaml_files import read_yaml
from runner.datasets import DATASETS
from runner.errors import BadInput
from runner.files import SHIPPED
from runner.settings import defaults_of

ROOT = "config"
HOME_KEY = "_folder_"  # where the experiment file is, for the paths in its grids


class FolderSource(ConfigSource):
    @staticmethod
    def scheme() -> str:
        return "neuron"

    def available(self) -> bool:
        return True

    def _file(self, config_path: str) -> Path | None:
        group, _, name = config_path.removesuffix(".yaml").partition("/")
        if name:
            return find_file(Path(self.path), group, name)
        is_shipped = group == ROOT and Path(self.path) == SHIPPED / "conf"
        return Path(self.path, f"{ROOT}.yaml") if is_shipped else None

    def is_config(self, config_path: str) -> bool:
        return self._file(config_path) is not None

    def is_group(self, config_path: str) -> bool:
        return config_path in ("", *GROUPS, "experiment")

    def load_config(self, config_path: str) -> ConfigResult:
        file = self._file(config_path)
        assert file is not None
        content, _ = read_yaml(file)
        group, _, name = config_path.removesuffix(".yaml").partition("/")
        if group == ROOT:
            sections = {key: defaults_of(spec) for key, spec in SECTIONS.items()}
            content |= {"dataset": {}} | sections | defaults_of(RunSpec) | defaults_of(Options)
        elif group == "experiment":
            content = _experiment(content, file)
        else:
            content = _group_member(content, group, name, file)
        header = {"package": "_global_" if group == "experiment" else None}
        return ConfigResult(self.provider, self.full_path(), OmegaConf.create(content), header)

    def list(self, config_path: str, results_filter: ObjectType | None) -> list[str]:
        if config_path == "":
            return [] if results_filter == ObjectType.CONFIG else [*GROUPS, "experiment"]
        return [] if results_filter == ObjectType.GROUP else names_in(Path(self.path), config_path)


def _group_member(content: Config, group: str, name: str, file: Path) -> Config:
    _anchor_paths(content, group, file)
    if "defaults" in content:  # it extends another member, which gives the name
        return {"label": name} | content
    kind = content.get("name", name)
    defaults = defaults_of(DATASETS.find(kind)) if group == "dataset" else {}
    return defaults | {"name": kind, "label": None if kind == name else name} | content


def _experiment(content: Config, file: Path) -> Config:
    """Besides Hydra's own form, `dataset: xor` picks a group and `training.epochs: 5` nests."""
    entries = content.pop("defaults", None) or []
    if not isinstance(entries, list):
        raise BadInput(f"{file}: defaults must be a list, with a dash before each entry.")
    defaults, choices, launcher = [], {}, {}
    for entry in entries:
        key, value = next(iter(entry.items())) if isinstance(entry, dict) and entry else ("", None)
        group = str(key).removeprefix("override ").strip(" /")
        if group in GROUPS:
            choices[group] = value
        elif group == "hydra/launcher":
            launcher = {"launcher_name": value}
        elif group.startswith("hydra/"):
            raise unused_hydra_setting(group)
        elif entry != ROOT and (group, value) != ("experiment", None):
            defaults.append(entry)

    nested: Config = {}
    for key, value in content.items():
        section, _, rest = str(key).partition(".")
        if section in GROUPS and not rest and isinstance(value, str):
            rest = "name"
        if rest or isinstance(value, dict):
            if not isinstance(nested.setdefault(section, {}), dict):
                raise BadInput(f"{file} gives {section} both a value and settings. Keep one.")
            for step in reversed(rest.split(".") if rest else ()):
                value = {step: value}
            nested[section] = _merged(nested[section], value)
        elif value is not None or section not in (*GROUPS, *SECTIONS):
            nested[section] = value
    for group in GROUPS:
        if isinstance(section_values := nested.get(group), dict):
            _anchor_paths(section_values, group, file)
            if "name" in section_values:
                choices[group] = section_values.pop("name")
    if launcher and isinstance(nested.setdefault("hydra", {}), dict):
        nested["hydra"] |= launcher
    defaults += [{f"override /{group}": name} for group, name in choices.items()]
    return nested | {"defaults": defaults, HOME_KEY: str(file.parent).replace("${", "\\${")}


def _merged(old: Any, new: Any) -> Any:
    if isinstance(old, dict) and isinstance(new, dict):
        return old | {key: _merged(old.get(key), value) for key, value in new.items()}
    return new


def _anchor_paths(values: Config, group: str, file: Path) -> None:
    for key, value in values.items():
        values[key] = anchored(f"{group}.{key}", value, file.parent)


def anchored(key: str, value: Any, folder: Path) -> Any:
    """A path in a file is relative to that file."""
    declared = all_settings().get(key)
    is_path = declared and declared.allowed.is_path and isinstance(value, str)
    if is_path and not value.startswith(("${", "~", "???")):
        return str(folder / value)
    return value


def unused_hydra_setting(key: str) -> BadInput:
    return BadInput(
        f"{key} would have no effect, so remove it. Of Hydra's own settings, hydra.sweeper.params, "
        "hydra.mode, hydra/launcher and hydra.launcher apply; search.method picks a sweeper."
    )
