"""Run a function from the user's own Python file, with errors that point at the user's line."""

import ast
import functools
import importlib.util
import inspect
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from types import CodeType
from typing import Any

from runner.errors import BadInput, Failure
from runner.files import read_text
from runner.isolation import is_own

# Modules that only calculate, but for the names below.
_CALCULATING = {
    *("numpy", "scipy", "math", "cmath", "random", "statistics", "fractions", "decimal"),
    *("itertools", "functools", "collections", "copy", "dataclasses", "typing", "__future__"),
}
# Names that read a file, the clock or the system, or can reach something that does.
_READING = {
    *("open", "input", "eval", "exec", "getattr", "globals", "locals", "vars", "id", "hash"),
    *("load", "loadtxt", "genfromtxt", "fromfile", "fromregex", "memmap", "load_npz", "datetime64"),
    *("lib", "ctypeslib", "f2py", "testing", "io", "datasets", "os", "sys", "SystemRandom"),
}
# With no seed, these take one from the operating system.
_GENERATORS = {
    *("Random", "RandomState", "SeedSequence"),
    *("MT19937", "PCG64", "PCG64DXSM", "Philox", "SFC64"),
}


@dataclass(frozen=True)
class UserFunction:
    path: str
    source: str
    function: Callable[..., Any]

    def __call__(self, *arguments: Any) -> Any:
        try:
            return self.function(*arguments)
        except (Exception, SystemExit) as error:
            raise Failure(_describe(error, self.path, self.source)) from None


def read_source(path: str) -> str:
    return read_text(Path(path), most_megabytes=1).replace("\r\n", "\n")


def load_function(path: str, name: str, parameters: tuple[str, ...]) -> UserFunction:
    """Execute the file afresh, so that no two callers share its globals. Call it `isolated`."""
    source = read_source(path)
    namespace: dict[str, Any] = {"__name__": __name__, "__file__": path}
    try:
        exec(_compiled(source, path), namespace)
    except (Exception, SystemExit) as error:
        raise BadInput(_describe(error, path, source)) from None
    try:
        inspect.signature(namespace[name]).bind(*parameters)
    except (KeyError, TypeError, ValueError):
        raise BadInput(f"{path} must define a function {name}({', '.join(parameters)}).") from None
    return UserFunction(path, source, namespace[name])


@functools.lru_cache(maxsize=32)
def _compiled(source: str, path: str) -> CodeType:
    return compile(source, path, "exec")


def is_self_contained(path: str) -> bool:
    """Tell whether a file's text and the seed settle all that it does. In doubt, they do not."""
    try:
        tree = ast.parse(read_source(path))
    except (BadInput, SyntaxError, ValueError):
        return False
    return not any(_may_read(node) for node in ast.walk(tree))


def _may_read(node: ast.AST) -> bool:
    match node:
        case ast.Import(names=names):
            return not all(_only_calculates(alias.name) for alias in names)
        case ast.ImportFrom(module=module, names=names, level=level):
            return level > 0 or not all(_only_calculates(f"{module}.{a.name}") for a in names)
        case ast.Name(id=name):
            return name in _READING or (name.startswith("__") and name != "__name__")
        case ast.Attribute(attr=name):
            return name in _READING or name.startswith("_")
        case ast.Call(func=ast.Name(id=name) | ast.Attribute(attr=name)) if name in _GENERATORS:
            seeds = [*node.args, *(keyword.value for keyword in node.keywords)]
            return not (seeds and ast.unparse(seeds[0]).isdigit())
    return False


def _only_calculates(dotted_name: str) -> bool:
    module, *inside = dotted_name.split(".")
    if module not in _CALCULATING or any(n in _READING or n.startswith("_") for n in inside):
        return False
    return not is_own(importlib.util.find_spec(module))  # the user may have a statistics.py


def _describe(error: BaseException, path: str, source: str) -> str:
    numbers = [f.lineno for f in traceback.extract_tb(error.__traceback__) if f.filename == path]
    reason = str(error)
    if isinstance(error, SyntaxError) and error.filename == path:
        numbers, reason = [error.lineno], error.msg
    if isinstance(error, ModuleNotFoundError):
        reason += ". Install it, or copy your own code into this one file"
    line = numbers[-1] if numbers and numbers[-1] else 1
    code = "".join(source.split("\n")[line - 1 : line]).strip()
    return f"{path}, line {line}: {type(error).__name__}: {reason}\n    {code}"
