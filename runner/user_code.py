"""Run a user's function, from a file or passed from Python, with errors that point at its line."""

import ast
import contextlib
import functools
import importlib.util
import inspect
import re
import secrets
import textwrap
import traceback
import weakref
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from types import CodeType
from typing import Any

from runner.errors import BadInput, Failure, closest
from runner.files import read_text
from runner.isolation import is_own
from runner.settings import Keywords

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


class GivenFunction:
    """A function that was passed from Python. While this object lives, `path` leads to it.

    So a spec names it as it names a file. No two share a path: the same text may close over
    other values.
    """

    def __init__(self, function: Callable[..., Any], path: str | None = None) -> None:
        inner = function.func if isinstance(function, functools.partial) else function
        self.function = function
        self.name = re.sub(r"\W", "", getattr(inner, "__name__", type(inner).__name__))
        self.path = path or f"{self.name}@{secrets.token_hex(4)}"
        # With the path in it, stored runs of two such functions never pass for one version.
        self.source = f"# {self.path} was passed from Python.\n"
        with contextlib.suppress(OSError, TypeError):
            self.source += textwrap.dedent(inspect.getsource(inner))
        _given[self.path] = self

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy, as in a pickled estimator, answers to the same path."""
        return _given_again, (self.function, self.path)


def _given_again(function: Callable[..., Any], path: str) -> GivenFunction:
    return _given.get(path) or GivenFunction(function, path)


_given: weakref.WeakValueDictionary[str, GivenFunction] = weakref.WeakValueDictionary()


def is_given(path: str) -> bool:
    """Tell whether a setting such as neuron.file stands for a function passed from Python."""
    return bool(re.fullmatch(r"\w*@[0-9a-f]{8}", path))


def not_stored(path: str) -> BadInput:
    return BadInput(
        f"This run's function {path.partition('@')[0]} came from Python and was not stored. Save "
        "it in a file with all that it needs, as update for a rule or activate for an activation. "
        "Then run again with neuron=custom neuron.file=FILE, or activation=custom "
        "activation.file=FILE."
    )


def _find_given(path: str) -> GivenFunction:
    if path not in _given:
        raise not_stored(path)
    return _given[path]


@dataclass(frozen=True)
class UserFunction:
    path: str  # for a function that was passed from Python, its name
    source: str | None  # of its file, if it came from one
    function: Callable[..., Any]
    title: str  # how a message names it
    further: Mapping[str, inspect.Parameter]  # those after the arguments that every call passes
    keywords: dict[str, Any] = field(default_factory=dict)  # passed in every call

    def __call__(self, *arguments: Any) -> Any:
        try:
            return self.function(*arguments, **self.keywords)
        except (Exception, SystemExit) as error:
            if self.source is None:
                raise Failure(_describe_given(error, self.path)) from None
            raise Failure(_describe(error, self.path, self.source)) from None


def read_source(path: str) -> str:
    if is_given(path):
        return _find_given(path).source
    return read_text(Path(path), most_megabytes=1).replace("\r\n", "\n")


def load_function(path: str, name: str, parameters: tuple[str, ...]) -> UserFunction:
    """Get a user's function, and check that it takes these parameters. Call it `isolated`."""
    listed = ", ".join(parameters)
    if is_given(path):
        given = _find_given(path)
        path, source, function = given.name, None, given.function
        title = f"the function {given.name}"
        problem = f"The function {given.name} must take ({listed}). Change its parameters."
    else:
        source = read_source(path)
        function = _executed(source, path).get(name, NotImplemented)
        title = f"{name}() in {path}"
        problem = f"{path} must define a function {name}({listed})."
    try:
        signature = inspect.signature(function)
        filled = signature.bind_partial(*parameters).arguments
    except (TypeError, ValueError):
        raise BadInput(problem) from None
    further = {key: one for key, one in signature.parameters.items() if key not in filled}
    return UserFunction(path, source, function, title, further)


def with_keywords(
    function: UserFunction, section: str, params: Keywords | None, offered: dict[str, Any]
) -> UserFunction:
    """Give a function its section's `params`, and those of the offered values that it names."""
    keywords = params.arguments() if params else {}
    named = {
        name: parameter
        for name, parameter in function.further.items()
        if parameter.kind in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY)
    }
    ours = {name: value for name, value in offered.items() if name in named}
    free = [name for name in named if name not in ours]
    takes_any = any(one.kind == one.VAR_KEYWORD for one in function.further.values())
    for name, value in keywords.items():
        key = f"{section}.params.{name}"
        is_taken = name in inspect.signature(function.function).parameters
        if name not in free and is_taken:
            raise BadInput(
                f"{key} cannot be set: this program fills that parameter of {function.title}. "
                "Remove it, or add a parameter with another name."
            )
        if name not in free and not takes_any:
            match = closest(name, free)
            remedy = (
                f"Did you mean {section}.params.{match}?" if match else "Add it, or remove that."
            )
            raise BadInput(f"{key} is set, but {function.title} has no parameter {name}. {remedy}")
        if name in free and isinstance(named[name].default, bool) and isinstance(value, str):
            # To Python, even the text "no" is true.
            raise BadInput(f"{key} must be true or false, but {value!r} was given.")
    for name in free:
        if name not in keywords and named[name].default is inspect.Parameter.empty:
            raise BadInput(
                f"The further parameter {name} of {function.title} has no value. "
                f"Add {section}.params.{name}=VALUE, or give it a default."
            )
    return replace(function, keywords=keywords | ours)


def _executed(source: str, path: str) -> dict[str, Any]:
    """Execute the file afresh, so that no two callers share its globals."""
    namespace: dict[str, Any] = {"__name__": __name__, "__file__": path}
    try:
        exec(_compiled(source, path), namespace)
    except (Exception, SystemExit) as error:
        raise BadInput(_describe(error, path, source)) from None
    return namespace


@functools.lru_cache(maxsize=32)
def _compiled(source: str, path: str) -> CodeType:
    return compile(source, path, "exec")


def is_self_contained(path: str) -> bool:
    """Tell whether a file's text and the seed settle all that it does. In doubt, they do not."""
    if is_given(path):  # it can read any variable around it
        return False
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


def _describe_given(error: BaseException, name: str) -> str:
    """Point at the last line that ran in the function's own file or notebook cell."""
    what = f"{type(error).__name__}: {error}"
    frames = traceback.extract_tb(error.__traceback__)[1:]  # the first is our call
    if not frames:
        return f"{name}: {what}"
    last = [frame for frame in frames if frame.filename == frames[0].filename][-1]
    return f"{name}, line {last.lineno}: {what}\n    {last.line}".rstrip()
