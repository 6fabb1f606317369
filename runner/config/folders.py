"""Where group and experiment files are looked for. The user's come before the shipped ones."""

from pathlib import Path

from runner.files import SHIPPED, read_bytes

_SUFFIXES = (".yaml", ".yml")


def search_path(extra: tuple[Path, ...] = ()) -> list[Path]:
    """`conf` folders, or single experiment files, in the order in which they win."""
    folders = (*extra, Path("conf"), SHIPPED / "conf")
    return list(dict.fromkeys(folder.absolute() for folder in folders))


def _homes(conf: Path, group: str) -> list[Path]:
    if group != "experiment":
        return [conf / group]
    beside = [conf.parent / "experiments"] if conf.name == "conf" else []
    return [*beside, conf / "experiment", conf / "experiments", conf]


def find_file(conf: Path, group: str, name: str) -> Path | None:
    if conf.is_file():
        return conf if (group, name) == ("experiment", conf.stem) else None
    files = (home / f"{name}{suffix}" for home in _homes(conf, group) for suffix in _SUFFIXES)
    is_root = SHIPPED / "conf" / "config.yaml"
    return next((file for file in files if file.is_file() and file != is_root), None)


def names_in(conf: Path, group: str) -> list[str]:
    files = (file for home in _homes(conf, group) for file in home.glob("*.y*ml"))
    return sorted({file.stem for file in files if find_file(conf, group, file.stem)})


def members(group: str, folders: list[Path]) -> dict[str, Path]:
    found: dict[str, Path] = {}
    for conf in folders:
        for name in names_in(conf, group):
            found.setdefault(name, find_file(conf, group, name) or conf)
    return dict(sorted(found.items()))


def own_yaml() -> tuple[tuple[Path, bytes], ...]:
    """The user's group and experiment files in the working folder, with their contents."""
    files = (file for home in ("conf", "experiments") for file in Path(home).rglob("*.y*ml"))
    return tuple((file, read_bytes(file, 2)) for file in files if file.is_file())
