"""Every setting with its meaning, range and default: for `neuron list` and docs/config.md."""

from dataclasses import dataclass

from runner.config.params import as_text
from runner.config.spec import SECTIONS, Options, RunSpec
from runner.datasets import DATASETS
from runner.settings import REQUIRED, Setting, settings_of


@dataclass(frozen=True)
class Entry:
    key: str
    meaning: str
    allowed: str
    default: str


def _entry(key: str, declared: Setting) -> Entry:
    default = "required" if declared.default == REQUIRED else as_text(declared.default)
    meaning = declared.meaning[0].upper() + declared.meaning[1:]
    return Entry(key, meaning, declared.allowed.text, default)


def reference() -> dict[str, list[Entry]]:
    users: dict[Entry, list[str]] = {}
    for name, spec in DATASETS.items():
        for key, declared in settings_of(spec).items():
            users.setdefault(_entry(f"dataset.{key}", declared), []).append(name)
    sections: dict[str, list[Entry]] = {}
    for entry, names in sorted(users.items(), key=lambda item: len(item[1]) < len(DATASETS)):
        heading = "Every dataset" if len(names) == len(DATASETS) else f"dataset={', '.join(names)}"
        sections.setdefault(heading, []).append(entry)
    for name, spec in SECTIONS.items():
        sections[name.title()] = [_entry(f"{name}.{k}", s) for k, s in settings_of(spec).items()]
    top = settings_of(RunSpec) | settings_of(Options)
    sections["Top level"] = [_entry(key, declared) for key, declared in top.items()]
    return {
        heading: [entry for entry in entries if not entry.key.endswith((".name", ".label"))]
        for heading, entries in sections.items()
    }


def as_markdown() -> str:
    lines = []
    for heading, entries in reference().items():
        lines += [
            f"### {heading}",
            "",
            "| Setting | Meaning | Allowed | Default |",
            "|---|---|---|---|",
        ]
        for e in entries:
            cells = (f"`{e.key}`", e.meaning, e.allowed, f"`{e.default}`")
            lines.append(f"| {' | '.join(cells)} |".replace("*", "\\*"))
        lines.append("")
    return "\n".join(lines)


if __name__ == "__main__":
    print(as_markdown(), end="")
