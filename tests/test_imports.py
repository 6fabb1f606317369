"""No file imports another that leads back to it."""

import ast
import graphlib

from support import ROOT


def test_there_is_no_circle_of_imports():
    files = {
        ".".join(f.relative_to(ROOT).with_suffix("").parts): f for f in ROOT.glob("runner/**/*.py")
    }
    needs = {module: set() for module in files}
    for module, file in files.items():
        for node in ast.walk(ast.parse(file.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom):
                names = [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
                needs[module].update(name for name in names if name in files)
    assert "runner.neurons.training" in needs["runner.neurons.descent"]
    graphlib.TopologicalSorter(needs).prepare()  # raises CycleError, with the circle
