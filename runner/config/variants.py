"""An experiment's variants: each is a grid, and a named one may have more of its own."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from runner.config.defaults import Config
from runner.config.grid import Axis, Grid, grid_from_yaml
from runner.errors import BadInput
from runner.settings import TEXT


@dataclass(frozen=True)
class Variant:
    name: str | None
    grid: Grid
    retrain: Grid  # what changes when its winner is trained again; empty if it is not
    expect: list[Any]


def read_variants(config: Config, folder: Path, folders: tuple[Path, ...]) -> list[Variant]:
    """A file with no variants is one variant, with no name and an empty grid."""
    entries = config.get("variants") or [{}]
    if not isinstance(entries, list):
        raise BadInput("variants must be a list, with a dash before each variant.")
    shared = _retrain_grid(config.get("retrain"), folder, folders)
    return [_variant(entry, shared, folder, folders) for entry in entries]


def _variant(entry: Any, retrain: Grid, folder: Path, folders: tuple[Path, ...]) -> Variant:
    if not isinstance(entry, Mapping):
        raise BadInput(f"A variant must hold `key: values` lines, but {entry!r} was given.")
    settings = {k: v for k, v in entry.items() if k not in ("name", "retrain", "expect")}
    grid = grid_from_yaml(settings, "A variant", folder, folders)
    if "name" not in entry:
        if len(settings) < len(entry):
            raise BadInput("A variant with its own retrain or expect needs a name. Add `name:`.")
        return Variant(None, grid, retrain, [])

    try:
        name = TEXT.convert(entry["name"]).strip()
    except ValueError:
        raise BadInput(f"A variant's name must be text, but {entry['name']!r} was given.") from None
    expect = entry.get("expect") or []
    own = []
    for one in expect if isinstance(expect, list) else [expect]:
        if isinstance(one, Mapping) and isinstance(one.get("when") or {}, Mapping):
            one = {**one, "when": {"variant": name, **(one.get("when") or {})}}
        own.append(one)  # what is not of that form is reported with the other expectations
    grid = {"variant": Axis("variant", (name.replace("${", "\\${"),))} | grid
    return Variant(name, grid, retrain | _retrain_grid(entry.get("retrain"), folder, folders), own)


def _retrain_grid(entries: Any, folder: Path, folders: tuple[Path, ...]) -> Grid:
    grid = grid_from_yaml(entries or {}, "retrain", folder, folders)
    for axis in grid.values():
        if axis.is_sweep:
            raise BadInput(f"retrain trains a winner once, so give {axis.key} just one value.")
    return grid
