"""Every setting with its meaning and range: for `neuron list` and docs/config.md."""

from dataclasses import dataclass

from runner.config.spec import Options, RunSpec, member_settings, section_settings
from runner.settings import Setting, settings_of


@dataclass(frozen=True)
class Entry:
    key: str
    meaning: str
    allowed: str


def _entries(prefix: str, declared: dict[str, Setting]) -> list[Entry]:
    return [
        Entry(prefix + key, one.meaning[0].upper() + one.meaning[1:], one.allowed.text)
        for key, one in declared.items()
        if key not in ("name", "label")
    ]


def reference() -> dict[str, list[Entry]]:
    """List the settings under headings that say where they apply."""
    sections: dict[str, list[Entry]] = {}
    for name, declared in section_settings().items():
        if name not in ("dataset", "activation"):
            sections[name.title()] = _entries(f"{name}.", declared)
            continue
        members, users = member_settings(name), dict[Entry, list[str]]()
        for member, own in members.items():
            for entry in _entries(f"{name}.", own):
                users.setdefault(entry, []).append(member)
        for entry, names in users.items():
            is_common = len(names) == len(members)
            heading = f"Every {name}" if is_common else f"{name}={', '.join(names)}"
            sections.setdefault(heading, []).append(entry)
    return sections | {"Top level": _entries("", settings_of(RunSpec) | settings_of(Options))}
