"""Where group and experiment files are looked for. The user's come before the shipped ones."""

from collections.abc import Sequence
from pathlib import Path

from runner.files import SHIPPED

SHIPPED_CONF = (SHIPPED / "conf").absolute()
ROOT = "config"
GROUPS = ("dataset", "neuron", "activation")  # those whose files name an entry of a registry
CHOICES = (*GROUPS, "training", "experiment")  # all that `KEY=NAME` picks a file from


def search_path(extra: tuple[Path, ...] = ()) -> list[Path]:
    """List the `conf` folders, or single experiment files, in the order in which they win."""
    folders = (*extra, Path("conf"), SHIPPED_CONF)
    return list(dict.fromkeys(folder.absolute() for folder in folders))


def homes(conf: Path, group: str) -> list[Path]:
    if group != "experiment":
        return [conf / group]
    beside = [conf.parent / "experiments"] if conf.name == "conf" else []
    return [*beside, conf / "experiment", conf / "experiments", conf]


def yaml_in(folder: Path, name: str) -> Path | None:
    for file in (folder / f"{name}.yaml", folder / f"{name}.yml"):
        if file.is_file():
            return file
    return None


def find_files(folders: Sequence[Path], group: str, name: str) -> list[Path]:
    """List the files of this name, the one that wins first."""
    found: list[Path | None] = []
    for conf in folders:
        if not conf.is_file():
            found += [yaml_in(home, name) for home in homes(conf, group)]
        elif (group, name) == ("experiment", conf.stem):
            found.append(conf)
    return [file for file in found if file is not None]


def members(group: str, folders: Sequence[Path]) -> dict[str, Path]:
    """Give each name that `group=` can pick, with its file."""
    found: dict[str, Path] = {}
    for conf in reversed(folders):
        for home in reversed(homes(conf, group)):
            found |= {file.stem: file for file in home.glob("*.y*ml") if file.is_file()}
    return {name: found[name] for name in sorted(found) if name != ROOT and name[0] not in "_."}
