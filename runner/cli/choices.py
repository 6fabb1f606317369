"""What there is to choose from: `neuron list`, and tab completion through Hydra's shell scripts.

Both are answered from the folders and the schema, with no composing.
"""

import argparse
import glob
import os
from pathlib import Path

from runner.cli.arguments import COMMANDS, build_parser
from runner.cli.terminal import tell
from runner.config.folders import CHOICES, SHIPPED_CONF, members, search_path
from runner.errors import BadInput
from runner.files import read_text


def show_list(arguments: argparse.Namespace) -> int:
    for group in CHOICES:
        if arguments.topic in (None, group, f"{group}s"):
            found = members(group, search_path())
            _print_list(f"{group}=", {name: _first_comment(file) for name, file in found.items()})
    if arguments.topic in (None, "settings"):
        from runner.config.reference import reference

        for heading, entries in reference().items():
            _print_list(heading, {e.key: f"{e.meaning}. Allowed: {e.allowed}." for e in entries})
        tell(f"The defaults are in {SHIPPED_CONF}.")
        tell("`neuron run --cfg job` shows those of a command.")
    return 0


def _first_comment(file: Path) -> str:
    try:
        lines = read_text(file, most_megabytes=2).splitlines()[:3]
    except BadInput:  # it is reported if someone picks it
        return ""
    comments = [line.lstrip("# ") for line in lines if line.startswith("#")]
    return next((comment for comment in comments if not comment.startswith("@")), "")


def _print_list(heading: str, entries: dict[str, str]) -> None:
    tell(heading, style="bold")
    width = max(map(len, entries)) + 4
    for name, text in entries.items():
        tell(text, label=f"  {name}".ljust(width))
    tell("")


def complete(words: list[str]) -> int:
    action, _, shell = "".join(words).partition("=")
    if action not in ("install", "uninstall", "query") or shell not in ("bash", "zsh", "fish"):
        raise BadInput('Use it as: eval "$(neuron -sc install=bash)". zsh and fish work too.')
    if action == "query":
        found = candidates(os.environ.get("COMP_LINE", ""))
        print(("\n" if shell == "fish" else " ").join(found))
    else:
        from runner.config.hydra_private import print_completion_script

        print_completion_script(shell, action)
    return 0


def candidates(line: str) -> list[str]:
    earlier = line.split()[1:]
    word = earlier.pop() if earlier and not line.endswith(" ") else ""
    if not earlier and "=" not in word:
        options = list(COMMANDS)
    elif word.startswith("-") and earlier and earlier[0] in COMMANDS:
        actions = build_parser()[1][earlier[0]]._actions
        options = [flag for action in actions for flag in action.option_strings]
    elif earlier and earlier[0] != "run":
        options = ["last"]
    else:
        options = _overrides(word)
    return sorted(option for option in set(options) if option.startswith(word))


def _overrides(word: str) -> list[str]:
    key, has_value, values = word.lstrip("+~").partition("=")
    last = values.rpartition(",")[2]
    stem = word.removesuffix(last if has_value else key)
    if has_value and key in CHOICES:
        return [stem + name for name in members(key, search_path())]

    from runner.config.spec import all_settings

    settings = all_settings()
    if not has_value:
        # `training.` first, and its keys once that much is typed.
        keys = [f"{name}=" for name in (*CHOICES, *settings) if "." in key or "." not in name]
        keys += [
            name.partition(".")[0] + "." for name in settings if "." in name and "." not in key
        ]
        return [stem + name for name in keys]
    if key not in settings:
        return []
    if settings[key].allowed.is_path:
        paths = glob.glob(glob.escape(last) + "*")  # noqa: PTH207 (keeps the typed prefix)
        return [stem + path + ("/" if Path(path).is_dir() else "") for path in paths]
    return [stem + choice for choice in settings[key].allowed.words]
