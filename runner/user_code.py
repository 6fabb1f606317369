"""Run a function from the user's own Python file, with errors that point at the user's line."""

import functools
import inspect
import traceback
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from runner.errors import BadInput, Failure
from runner.files import read_text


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
    return _load(path, read_source(path), name, parameters)


@functools.lru_cache(maxsize=32)
def _load(path: str, source: str, name: str, parameters: tuple[str, ...]) -> UserFunction:
    namespace: dict[str, Any] = {"__name__": __name__, "__file__": path}
    try:
        exec(compile(source, path, "exec"), namespace)
    except (Exception, SystemExit) as error:
        raise BadInput(_describe(error, path, source)) from None
    try:
        inspect.signature(namespace[name]).bind(*parameters)
    except (KeyError, TypeError, ValueError):
        raise BadInput(f"{path} must define a function {name}({', '.join(parameters)}).") from None
    return UserFunction(path, source, namespace[name])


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
