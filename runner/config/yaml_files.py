"""Read a YAML file the way that its writer meant it."""

import re
from pathlib import Path
from typing import Any, ClassVar

import yaml

from runner.errors import BadInput
from runner.files import read_text

MOST_VALUES = 200_000
_TAG = "tag:yaml.org,2002:"
# YAML 1.1 reads the label `no` as false and 0110 as 72. Here both stay text for a setting to judge.
_PLAIN_FORMS = {
    "null": r"~|null|Null|NULL|",
    "bool": r"(?i:true|false)",
    "int": r"[-+]?(0|[1-9][0-9]*)",
    "float": r"[-+]?([0-9]+\.[0-9]*|\.[0-9]+|[0-9]+(?=[eE]))([eE][-+]?[0-9]+)?|[-+]?\.inf",
    "merge": r"<<",
}


class _Loader(yaml.SafeLoader):
    yaml_implicit_resolvers: ClassVar[dict[Any, Any]] = {  # type: ignore[misc]
        None: [(_TAG + kind, re.compile(f"({form})$")) for kind, form in _PLAIN_FORMS.items()]
    }


def read_yaml(path: Path) -> tuple[dict[str, Any], str]:
    """Return the file's settings, and its text."""
    text = read_text(path, most_megabytes=2).replace("\N{NO-BREAK SPACE}", " ")
    if not text.strip():
        raise BadInput(f"{path} is empty. Check that it was saved.")
    try:
        loader = _Loader(text)
        tree = loader.get_single_node()
        _check(tree, path)
        content = loader.construct_document(tree) if tree else {}
    except yaml.YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        where = f"{path}, line {mark.line + 1}" if mark else str(path)
        problem = getattr(error, "problem", None) or str(error).splitlines()[0]
        raise BadInput(
            f"{where} is not valid YAML: {problem}. Indent with spaces, write `key: value`, "
            "and put quotes around text with : # [ or { in it."
        ) from None
    except BadInput:
        raise
    except (RecursionError, ValueError):
        raise BadInput(
            f"{path} nests too deeply or has an impossible value. Simplify it."
        ) from None
    if not isinstance(content, dict | None):
        raise BadInput(f"{path} must hold `key: value` lines, with a space after each colon.")
    return content or {}, text


def _check(tree: Any, path: Path) -> None:
    """Refuse a key that stands twice, and aliases that make a few lines stand for billions."""
    nodes = [tree]
    for node in nodes:
        if len(nodes) > MOST_VALUES:
            raise BadInput(
                f"{path} expands to over {MOST_VALUES:,} values. Put data in a data file."
            )
        if isinstance(node, yaml.SequenceNode):
            nodes += node.value
        elif isinstance(node, yaml.MappingNode):
            keys = set()
            for key, value in node.value:
                if str(key.value) in keys:
                    line = key.start_mark.line + 1
                    raise BadInput(
                        f"{path}, line {line} has a duplicate key, {key.value}. Keep one."
                    )
                keys.add(str(key.value))
                nodes += [key, value]
