"""Do a sheet as a student would, and read what the terminal and the report then show."""

import html
import itertools
import re
from dataclasses import dataclass
from pathlib import Path

from support import inside, write

NUMBER = re.compile(r"-?\d[\d,]*(?:\.\d+)?(?:e[-+]?\d+)?")


@dataclass
class Given:
    terminal: str
    page: str

    def line(self, *words):
        """The first line of the terminal that has all these words, each standing by itself."""
        for line in self.terminal.splitlines():
            if set(map(str, words)) <= set(re.split(r"[\s,:]+", line)):
                return line
        raise AssertionError(f"No line has {words}:\n{self.terminal}")

    def section(self, *words):
        """The report's part on the run whose heading has these words."""
        for part in self.page.split("<h2>")[1:]:
            heading = part.partition("</h2>")[0]
            if set(words) <= set(heading.split(", ")):
                return part
        raise AssertionError(f"No heading has {words}: {re.findall('<h2>(.*?)<', self.page)}")

    @property
    def rows(self):
        """The sweep's table in the report. A wide one goes on in blocks, with numbered lines."""
        rows, *blocks = tables(self.page)
        for block in itertools.takewhile(lambda block: "line" in block[0], blocks):
            rows = [row | more for row, more in zip(rows, block, strict=True)]
        return rows

    def row(self, **cells):
        (found,) = [row for row in self.rows if cells.items() <= row.items()]
        return found


def do_sheet(experiment):
    write("sheet.yaml", experiment)
    # The report draws the figures, so the run need not draw them too.
    terminal = inside("run", "experiment=sheet.yaml", "analysis=none").stdout
    inside("report")
    return Given(terminal, Path("report.html").read_text("utf-8"))


def tables(markup):
    """Each table as a list of rows, by the last part of the column's name."""
    found = []
    for table in re.findall(r"<table.*?</table>", markup, re.DOTALL):
        rows = re.findall(r"<tr.*?</tr>", table, re.DOTALL)
        names, *rows = [list(map(text, re.findall(r"<t[hd][ >].*?</t[hd]>", r))) for r in rows]
        names = [name.rpartition(".")[2].replace(" ", "_") for name in names]
        found.append([dict(zip(names, row, strict=True)) for row in rows])
    return found


def text(markup):
    return html.unescape(re.sub(r"<[^>]*>", "", markup)).strip()


def figures(markup):
    return re.findall(r'<img alt="(.*?)"', markup)


def numbers(words):
    return [float(one.replace(",", "")) for one in NUMBER.findall(words)]


def mean(cell):
    """The number that a cell starts with."""
    return numbers(cell)[0]


def weights(markup):
    """The weights by name and then the bias, as the terminal or a part of the report has them."""
    lines = re.search(r"^weights (.*)\nbias +([-\d.e]+)", markup, re.MULTILINE)
    named = re.findall(r"(\S+) = ([-\d.e]+)", lines[1])
    return {name: float(value) for name, value in named} | {"bias": float(lines[2])}
