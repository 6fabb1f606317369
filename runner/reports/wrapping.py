"""Wrap text for a terminal, without breaking anything that someone may want to paste."""

import re
from collections.abc import Iterable

from rich.cells import cell_len

_SETTING = r"""(?:'[\w.+]+=(?:[^']|'"'"')*'|[\w.+]+=)\S*"""  # a=1, or 'a=[b c]' for the shell
_UNBROKEN = (
    r"`[^`]+`",  # a command
    r"(?<=: )neuron [a-z]+ .*",  # a command that ends its line
    rf"{_SETTING}(?<![,;.])(?: {_SETTING}(?<![,;.]))* {_SETTING}",  # settings to add together
    _SETTING,
    r"(?<!\w)'[^']{1,60}'(?!\w)",  # a name in quotes
    r"(?<!\S)--[\w-]+ [A-Z]{2,}\b",  # an option and its value
    r"[(\[][-+\d.e]+(?:, [-+\d.e]+){1,3}[)\]]",  # a point or an interval
    r" (?:=|±|<=?|>=?) ",  # the middle of `x1 = 2`
)
_PASTED = re.compile(r"  \S|    ")  # a command or a line of code, set off on a line of its own


def wrapped(text: str, width: int, hang: int = 0, names: Iterable[str] = ()) -> list[str]:
    """The lines of a text. Those that continue a line start `hang` columns further in.

    `names` are further phrases to keep whole, such as paths with blanks in them.
    """
    phrases = [re.escape(name) for name in sorted(names, key=len, reverse=True)]
    lines = []
    for line in text.split("\n"):
        if cell_len(line) <= width or _PASTED.match(line):
            lines.append(line)
        else:
            word = "|".join([*phrases, *_UNBROKEN, r"\S"])
            lines += _filled(re.findall(rf"( *)((?:{word})+)", line), width, hang)
    return lines


def _filled(words: list[tuple[str, str]], width: int, hang: int) -> list[str]:
    """Fill lines with words, each of which comes with the blanks before it."""
    if not words:
        return [""]
    indent = words[0][0] + " " * hang
    lines = ["".join(words[0])]
    for blanks, word in words[1:]:
        if cell_len(lines[-1] + blanks + word) <= width:
            lines[-1] += blanks + word
        else:
            lines.append(indent + word)
    return lines
