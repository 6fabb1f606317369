"""Print the table of settings in docs/config.md: python tests/settings_table.py"""

from runner.config.reference import reference


def as_markdown():
    lines = []
    for heading, entries in reference().items():
        lines += [f"### {heading}", "", "| Setting | Meaning | Allowed |", "|---|---|---|"]
        lines += [f"| `{e.key}` | {e.meaning} | {e.allowed} |".replace("*", "\\*") for e in entries]
        lines.append("")
    return "\n".join(lines)


if __name__ == "__main__":
    print(as_markdown(), end="")
