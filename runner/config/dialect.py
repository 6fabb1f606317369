"""One YAML file, as this product reads it: Hydra's form, and a few shorter ones beside it.

`dataset: xor` picks a file, `training.epochs: 5` nests, and a path is relative to its file.
"""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from runner.config.defaults import Config, dotted, merged, nested
from runner.config.folders import CHOICES, ROOT
from runner.config.repairs import function_in, with_plain_numbers
from runner.config.spec import all_settings, find_setting, section_settings
from runner.config.yaml_files import read_yaml
from runner.errors import BadInput
from runner.settings import is_param

SELF = "_self_"
_NUMBERS_OR_SWEEP = re.compile(r"-?[\d.]+(, ?-?[\d.]+)+|(range|interval|choice|tag)\(.*\)")


@dataclass
class ConfigFile:
    values: Config = field(default_factory=dict)  # by their full keys, whatever its package
    entries: list[Any] = field(default_factory=list)  # its defaults list, less the picks
    picks: dict[str, Any] = field(default_factory=dict)  # the file that it wants of each group
    picked_after_self: list[str] = field(default_factory=list)


def read_config_file(path: Path, group: str) -> ConfigFile:
    """`group` is the folder of conf/ that the file belongs to, or empty for a config.yaml."""
    content, text = read_yaml(path)
    entries = content.pop("defaults", None) or []
    if not isinstance(entries, list):
        raise BadInput(f"{path}: defaults must be a list, with a dash before each entry.")
    package = "" if group == "experiment" else group
    if written := package_line(text):
        package = written.replace("_group_", group).removeprefix("_global_").strip(".")

    file = ConfigFile()
    for entry in entries:
        _add_entry(file, entry)
    for key, value in content.items():
        _add_value(file, f"{package}.{key}".lstrip("."), value, path)
    for key, value in dotted(file.values):
        _check_one_value(key, value, path)
    for name in CHOICES:
        values = file.values.get(name)
        if isinstance(values, dict):
            for key, value in values.items():
                values[key] = anchored(f"{name}.{key}", value, path.parent)
            if values.get("name", name) is None:
                raise BadInput(f"{path}: {name}.name has no value. Give it one, or remove it.")
            if name != group and "name" in values:
                file.picks[name] = values.pop("name")
    return file


def package_line(text: str) -> str | None:
    """Find `# @package NAME` among the comments that a file starts with."""
    header = re.match(r"(?:\s*#[^\n]*\n)*?\s*#\s*@package\s+(\S+)", text)
    return header[1] if header else None


def _add_entry(file: ConfigFile, entry: Any) -> None:
    if not isinstance(entry, dict) or len(entry) != 1:
        if entry not in (ROOT, f"/{ROOT}"):  # every run starts from it anyway
            file.entries.append(entry)
        return
    ((key, choice),) = entry.items()
    group = re.sub(r"^(override|optional) +|@.*", "", str(key)).strip(" /")
    if group == "hydra/launcher":
        file.values["hydra"] = {"launcher_name": choice}
    elif group.startswith("hydra/"):
        raise unused_hydra_setting(group)
    elif group not in CHOICES:
        file.entries.append(entry)
    elif choice is not None:
        file.picks[group] = choice
        if SELF in file.entries:
            file.picked_after_self.append(group)


def _add_value(file: ConfigFile, key: str, value: Any, path: Path) -> None:
    if value is None and key in section_settings():  # a heading with nothing under it
        return
    if key in CHOICES and isinstance(value, str):
        file.picks[key] = value
        return
    top = key.partition(".")[0]
    new = nested(key, value)
    if top in file.values and isinstance(file.values[top], dict) != isinstance(new[top], dict):
        raise BadInput(f"{path} gives {top} both a value and settings. Keep one.")
    file.values = merged(file.values, new)


def _check_one_value(key: str, value: Any, path: Path) -> None:
    """Explain a decimal comma, or a sweep that stands outside a grid."""
    if not find_setting(key) or not isinstance(value, str) or "${" in value:
        return
    # A param takes any text, so only its look tells that numbers were meant.
    is_meant = not _NUMBERS_OR_SWEEP.fullmatch(value) if is_param(key) else is_allowed(key, value)
    if is_meant:
        return
    number = with_plain_numbers(value)
    if number != value and not _NUMBERS_OR_SWEEP.fullmatch(number) and is_allowed(key, number):
        raise BadInput(f"{path}: {key} has a comma inside a number. Write {number} for {value}.")
    if function_in(value) or all(is_allowed(key, item) for item in value.split(",")):
        raise BadInput(
            f"{path}: {key} takes one value here. To sweep over {value}, "
            "move it under hydra.sweeper.params."
        )


def is_allowed(key: str, value: Any) -> bool:
    """Whether there is such a setting, and it takes this as one value."""
    declared = find_setting(key)
    if declared is None:
        return False
    try:
        declared.allowed.convert(value)
    except ValueError:
        return False
    return True


def anchored(key: str, value: Any, folder: Path) -> Any:
    """Make a path relative to the file that it stands in."""
    declared = all_settings().get(key)
    if declared and declared.allowed.is_path and isinstance(value, list):
        return [anchored(key, path, folder) for path in value]
    is_path = declared and declared.allowed.is_path and isinstance(value, str)
    if is_path and not value.startswith(("${", "~", "???")):
        return str(folder / value)
    return value


def unused_hydra_setting(key: str) -> BadInput:
    return BadInput(
        f"{key} would have no effect, so remove it. Of Hydra's own settings, hydra.sweeper.params, "
        "hydra.mode, hydra/launcher and hydra.launcher apply; search.method picks a sweeper."
    )
