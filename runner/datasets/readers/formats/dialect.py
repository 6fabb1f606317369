"""Decide what parts the cells of a text table, and whether its quotes are more than text."""

import csv
import io
import itertools
import re
from collections import Counter

import clevercsv

from runner.datasets.readers import cells

BLANKS = " "  # as a delimiter, any run of white space
_SAMPLE_LINES = 60
_QUOTED_CELL = re.compile(r'(?<![^\s,;|])"((?:[^"]|"")*+)"(?![^\s,;|])')
_NUMBERS_THEN_LABEL = re.compile(r"\s*([-+]?\d+(,\d+)?([eE][-+]?\d+)?\s+)+([^\s,]+|[-+]?\d+,0+)\s*")
# In tab-separated text, a cell that opens with a quote and does not end with its partner.
_STRAY_QUOTE = re.compile(rb'(?:^|\t) *"(?!(?:[^"\n]|"")*+" *(?:[\t\r\n]|$))')


def find_delimiter(opening: str) -> str:
    """What parts the cells, given the start of the file. A single column gets a tab."""
    unquoted = _QUOTED_CELL.sub(_as_one_word, opening)
    lines = [line for line in re.split(r"[\r\n]+", unquoted) if re.search(r"[^\s,;\x1a]", line)]
    lines = [line for line in lines if not line.startswith(("# ", "% ", "// "))] or lines
    lines = lines[:200][-_SAMPLE_LINES:]
    if not lines:
        return ","
    data = lines[len(lines) // 2 :]  # the first half may hold a title
    delimiter = _most_regular(lines, data)
    if delimiter is None:
        sample = data if len(lines) > 10 else lines[1:] or lines  # enough for a label to recur
        return "\t" if _is_one_column(sample) else BLANKS
    if delimiter == "\t" and _tabs_only_align(lines):
        return BLANKS
    if delimiter == "," and all(map(_NUMBERS_THEN_LABEL.fullmatch, data)):
        return BLANKS  # the commas mark decimals
    return delimiter


def _as_one_word(quoted: re.Match[str]) -> str:
    """A quoted cell, with nothing in it that could pass for a delimiter."""
    return re.sub(r'[\s;|"]', "_", quoted[1]).replace(",", ".") or "_"


def _most_regular(lines: list[str], data: list[str]) -> str | None:
    """The mark that parts the most lines into equally many cells."""
    regularity = {}
    for mark in "\t,;|":
        if 2 * sum(mark in line for line in data) > len(data):
            counts = Counter(line.count(mark) for line in lines if mark in line)
            regularity[mark] = max(counts.values())
    if len(regularity) > 1 and all(re.search(r"^[^\t]*[,;|]\t|\t[,;|]", line) for line in data):
        regularity.pop("\t", None)  # the tabs only pad the true delimiter
    best = [mark for mark in regularity if regularity[mark] == max(regularity.values())]
    if len(best) < 2 or "\t" in best:  # commas and the like occur in text, and tabs hardly do
        return best[0] if best else None
    sample = "\n".join(line.strip()[:1000] for line in lines[-20:])
    dialect = clevercsv.Sniffer().sniff(sample, delimiters=best)
    return str(dialect.delimiter) if dialect and dialect.delimiter else best[0]


def _tabs_only_align(lines: list[str]) -> bool:
    """Whether the lines are regular as words, and either not as cells or not as numbers."""
    if len(lines) > 5:
        lines = lines[:-1]  # the last may be a footer
    width = len(lines[-1].split())
    titles = itertools.takewhile(lambda line: len(line.split()) != width, lines[: len(lines) // 2])
    data = lines[len(list(titles)) :]
    if any(len(line.split()) != width for line in data):
        return False
    if len({line.count("\t") for line in data}) > 1:
        return True
    return any(_is_several_numbers(cell) for line in data[-20:] for cell in line.split("\t")[:200])


def _is_several_numbers(cell: str) -> bool:
    words = cell.split()
    is_one = cells.could_be_number(" ".join(words))  # as 1 000 is
    return len(words) > 1 and not is_one and all(map(cells.could_be_number, words))


def _is_one_column(data: list[str]) -> bool:
    """Whether the blanks in these lines stand inside labels, such as `not spam` or `class 1`."""
    rows = [tuple(line.split()) for line in data]
    width, regular_rows = Counter(map(len, rows)).most_common(1)[0]
    if max(map(len, rows)) == 1:
        return True
    if all(cells.could_be_number(cells.tidy(row[0])) for row in rows):
        return False
    numbers = [sum(map(cells.could_be_number, row[:10])) for row in rows]
    if min(numbers) > 1:
        return False
    if regular_rows < len(rows):
        return not any(numbers) or (not all(numbers) and regular_rows < 0.9 * len(rows))
    # Regular words are a table, unless they are a few phrases over and over.
    phrases = set(rows)
    if len(phrases) == len(rows):
        return False
    varying = sum(len(set(column)) > 1 for column in zip(*rows, strict=True))
    return (varying < 2 and width <= 3) or (len(phrases) <= 2 and not any(numbers))


def find_quoting(content: bytes, delimiter: str) -> int:
    """Quotes are text in a tab-separated file that has a row on each line and a stray quote.

    Taken as quoting, such a quote would swallow every row up to the next one.
    """
    if delimiter != "\t" or b'"' not in content or b"\t" not in content:
        return csv.QUOTE_MINIMAL
    tabs = Counter(line.count(b"\t") for line in io.BytesIO(content) if b"\t" in line)
    usual = tabs.most_common(1)[0][0]
    quoted = [line for line in io.BytesIO(content) if b'"' in line]
    # A quoted cell that does run over a line break leaves one of its lines short of tabs.
    if all(line.count(b"\t") >= usual for line in quoted) and any(map(_STRAY_QUOTE.search, quoted)):
        return csv.QUOTE_NONE
    return csv.QUOTE_MINIMAL
