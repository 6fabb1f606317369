"""An experiment's variants: each is a grid, and a named one may have more of its own."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from runner.config.defaults import Config
from runner.config.grid import Axis, Grid, grid_from_yaml
from runner.config.params import VARIANT_KEYS
from runner.errors import BadInput
from runner.names import listed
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
    variants = [_variant(entry, shared, folder, folders) for entry in entries]
    for name, count in Counter(one.name for one in variants).items():
        if name is not None and count > 1:
            raise BadInput(f"{count} variants have the name {name}. Give each a name of its own.")
    return variants


def picked_variants(variants: list[Variant], command: Grid) -> tuple[list[Variant], Grid]:
    """Let `variant=NAME` pick among named variants. Return those, and the rest of the command."""
    names = [one.name for one in variants if one.name is not None]
    if not (names and "variant" in command):
        return variants, command
    wanted = [str(name) for name in command["variant"].values]
    for name in wanted:
        if name not in names:
            raise BadInput(f"There is no variant {name}. Choose from {listed(names)}.")
    rest = {key: axis for key, axis in command.items() if key != "variant"}
    return [one for one in variants if one.name in wanted], rest


def retrain_grids(variants: list[Variant], command: Grid) -> dict[str | None, Grid]:
    """By the name of a variant: what changes for its winner. The command wins here too."""
    first_of: dict[str | None, Variant] = {}
    grids = {}
    for one in variants:
        if first_of.setdefault(one.name, one).retrain != one.retrain:
            raise BadInput(
                "These experiments share their winners, but differ in retrain. "
                "Run them apart, or give their variants different names."
            )
        if one.retrain:
            grid = {key: axis for key, axis in one.retrain.items() if key not in command}
            # The folds have chosen the winner, which now gets all of their rows.
            grids[one.name] = grid | {"folds": one.retrain.get("folds", Axis("folds", (None,)))}
    return grids


def changes_for(keep: str, retrain: Grid) -> Grid:
    """Fit a retrain to its winner: choosing the best epoch must not end its averaging or pocket."""
    key = "training.keep"
    if key not in retrain or retrain[key].values != ("best_validation",):
        return retrain
    if keep == "pocket":
        raise BadInput(
            "retrain has training.keep=best_validation, which would replace a variant's pocket. "
            "Name that variant, and give it a retrain of its own with training.keep: pocket."
        )
    if keep in ("average", "best_average"):
        return retrain | {key: Axis(key, ("best_average",))}
    return retrain


def _variant(entry: Any, retrain: Grid, folder: Path, folders: tuple[Path, ...]) -> Variant:
    if not isinstance(entry, Mapping):
        raise BadInput(f"A variant must hold `key: values` lines, but {entry!r} was given.")
    settings = {k: v for k, v in entry.items() if k not in ("name", "retrain", "expect")}
    grid = grid_from_yaml(settings, "A variant", folder, folders)
    _refuse_keys_set_for_you(grid, "a variant")
    if "name" not in entry:
        if len(settings) < len(entry):
            raise BadInput("A variant with its own retrain or expect needs a name. Add `name:`.")
        return Variant(None, grid, retrain, [])

    try:
        name = TEXT.convert(entry["name"]).strip()
    except ValueError:
        raise BadInput(f"A variant's name must be text, but {entry['name']!r} was given.") from None
    if not name:
        raise BadInput("A variant's name is empty. Write a word after `name:`.")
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
    _refuse_keys_set_for_you(grid, "retrain")
    for axis in grid.values():
        if axis.is_sweep:
            raise BadInput(f"retrain trains a winner once, so give {axis.key} just one value.")
    return grid


def _refuse_keys_set_for_you(grid: Grid, where: str) -> None:
    for key in VARIANT_KEYS:
        if key in grid:
            raise BadInput(f"Remove {key} from {where}. It follows from `name:` and `retrain:`.")
