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
        raise _not_yaml(error, text, path) from None
    except BadInput:
        raise
    except (RecursionError, ValueError):
        raise BadInput(
            f"{path} nests too deeply or has an impossible value. Simplify it."
        ) from None
    if not isinstance(content, dict | None):
        raise BadInput(f"{path} must hold `key: value` lines, with a space after each colon.")
    return content or {}, text


def _not_yaml(error: yaml.YAMLError, text: str, path: Path) -> BadInput:
    """Name the line and the likely cause. PyYAML's own words are about its tokens."""
    general = "Indent with spaces, write `key: value`, and put quotes around text with : # [ or {."
    if not isinstance(error, yaml.MarkedYAMLError) or error.problem_mark is None:
        return BadInput(f"{path} is not valid YAML. Save it as plain text. {general}")
    lines = [*text.splitlines(), ""]
    # A bracket or quote that stays open is noticed later than the line that it stands in.
    marks = [mark for mark in (error.context_mark, error.problem_mark) if mark]
    numbers = [min(mark.line, len(lines) - 1) for mark in marks]
    for number in (*numbers, max(numbers[-1] - 1, 0)):
        if cause := _fault_in(lines[number]):
            return BadInput(f"{path}, line {number + 1} is not valid YAML. {cause}")
    return BadInput(
        f"{path}, line {numbers[-1] + 1} is not valid YAML. "
        f"Line it up with the other keys of its level. {general}"
    )


def _fault_in(line: str) -> str | None:
    line = re.sub(r"(^|\s)#.*", "", line)
    if "\t" in line:
        return "It has a tab. Use spaces."
    if line.startswith("```"):
        return "Remove the lines with ```, which came with the copied text."
    if found := re.fullmatch(r"[ -]*([\w.]+)(?: *= *|:(?=\S))(.*)", line):
        return f"Put a colon and a space after the key: `{found[1]}: {found[2]}`."
    if any(line.count(left) != line.count(right) for left, right in ("[]", "{}")):
        return "It has a bracket without its partner. Add that, or put the text in quotes."
    if line.count('"') % 2 or line.count("'") % 2:
        return "It has a quote without its partner. Add that."
    if re.search(r'".*\\', line):
        return "Between double quotes, a backslash is special. Use / or single quotes."
    if re.search(r": +\[.*\] *,", line):
        return "Put one more pair of brackets around several lists, as in [[1,2],[3,4]]."
    return None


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
