"""Read a YAML file the way that its writer meant it."""

import re
from pathlib import Path
from typing import Any

import yaml
from omegaconf._utils import get_yaml_loader

from runner.errors import BadInput
from runner.files import read_text

MOST_VALUES = 200_000
_TAG = "tag:yaml.org,2002:"

# YAML 1.1 reads the label `no` as false and 0110 as 72. Here both stay text for a setting to judge.
_Loader = get_yaml_loader()
_Loader.yaml_implicit_resolvers = {
    first: [(tag, form) for tag, form in resolvers if tag not in (_TAG + "bool", _TAG + "int")]
    for first, resolvers in _Loader.yaml_implicit_resolvers.items()
}
_Loader.add_implicit_resolver(_TAG + "bool", re.compile(r"(?i)(true|false)$"), list("tTfF"))
_Loader.add_implicit_resolver(_TAG + "int", re.compile(r"[-+]?(0|[1-9]\d*)$"), list("-+0123456789"))


def read_yaml(path: Path) -> tuple[dict[str, Any], str]:
    """The file's settings, and its text."""
    text = read_text(path, most_megabytes=2).replace("\N{NO-BREAK SPACE}", " ")
    try:
        _count(yaml.compose(text, _Loader), path, [0])
        content = yaml.load(text, _Loader) or {}
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        where = f"{path}, line {mark.line + 1}" if mark else str(path)
        problem = getattr(error, "problem", None) or str(error).splitlines()[0]
        raise BadInput(
            f"{where} is not valid YAML: {problem}. Indent with spaces, write `key: value`, "
            "and put quotes around text with : # [ or { in it."
        ) from None
    except (RecursionError, ValueError) as error:
        if isinstance(error, BadInput):
            raise
        raise BadInput(
            f"{path} nests too deeply or holds an impossible value. Simplify it."
        ) from None
    if not text.strip():
        raise BadInput(f"{path} is empty. Check that it was saved.")
    if not isinstance(content, dict):
        raise BadInput(f"{path} must hold `key: value` lines, with a space after each colon.")
    return content, text


def _count(node: Any, path: Path, seen: list[int]) -> None:
    """Aliases can make a few lines stand for billions of values."""
    seen[0] += 1
    if seen[0] > MOST_VALUES:
        raise BadInput(f"{path} expands to over {MOST_VALUES:,} values. Put data in a data file.")
    if isinstance(node, yaml.CollectionNode):
        for child in node.value:
            for part in child if isinstance(child, tuple) else (child,):
                _count(part, path, seen)
