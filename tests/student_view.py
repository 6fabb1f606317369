"""What a student sees after `neuron run` and `neuron report` on one experiment file."""

import re
from html import unescape
from pathlib import Path
from unittest.mock import patch

import numpy as np
from support import inside, write

from runner.reports.figures import canvas


class Sheet:
    """The terminal's text, the report's text and tables, and the figures that the report drew."""

    def __init__(self, experiment, *report_options):
        write("sheet.yaml", experiment)
        # The report draws every figure itself, so the run need not draw them first.
        self.printed = inside("run", "experiment=sheet.yaml", "analysis=none").stdout
        with patch.object(canvas, "render_all", wraps=canvas.render_all) as render_all:
            inside("report", *report_options)
        self.drawings = [drawing for call in render_all.call_args_list for drawing in call.args[0]]
        self.page = Path("report.html").read_text("utf-8")
        assert f'alt="{self.drawings[0].caption}"' in self.page

    def tables(self, *columns):
        """Each table that has these columns, as a dict of its columns. Numbers become floats."""
        found = []
        for group in re.findall(r"(?s)(?:<table>.*?</table></div>\s*(?:<div[^>]*>)?)+", self.page):
            wide = None
            for table in map(_columns, re.findall(r"(?s)<table>.*?</table>", group)):
                if "line" in table and wide is not None:  # a wide table goes on in further blocks
                    wide |= table
                else:
                    found.append(table)
                    wide = table if "line" in table else None
        return [table for table in found if set(columns) <= set(table)]

    def weights(self, label="weights"):
        """The numbers of each line such as `weights  x1 = 2, x2 = 1`."""
        lines = re.findall(rf"(?m)(?:^|<pre>){label} +([^<\n]*)", self.page)
        return [[float(n) for n in re.findall(r"(?:^|= )(-?\d[\d.e+-]*)", line)] for line in lines]

    def figures(self, name):
        return [canvas.figure_of(drawing) for drawing in self.drawings if drawing.name == name]


def _columns(table):
    rows = [re.findall(r"(?s)<t[dh]\b[^>]*>(.*?)</t[dh]>", row) for row in table.split("<tr>")[1:]]
    cells = [[_value(cell) for cell in row] for row in rows]
    return {name: column for name, *column in zip(*cells, strict=True)}


def _value(cell):
    text = unescape(cell.replace("<wbr>", ""))
    return float(text) if re.fullmatch(r"-?\d+(\.\d+)?(e[+-]\d+)?", text) else text


def curves_of(axes):
    return {line.get_label(): line.get_ydata() for line in axes.lines}


def assert_close(shown, expected, within=6e-4):
    """The default allows for the four digits that a table shows."""
    np.testing.assert_allclose(shown, expected, rtol=within, atol=within / 10)


def with_ones(x):
    return np.column_stack([x.reshape(len(x), -1), np.ones(len(x))])


def save_table(name, x, y):
    names = [f"x{j + 1}" for j in range(x.shape[1])]
    rows = [",".join(map(str, [*row, label])) for row, label in zip(x, y, strict=True)]
    write(name, "\n".join([",".join([*names, "label"]), *rows]) + "\n")
