"""Numba, set up once: cached on disk, without the GIL, and never with fastmath."""

import functools
import hashlib
import logging
import shutil
import tempfile
import threading
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.extending import overload, register_jitable

from runner.files import cache_folder, source_hash

T = TypeVar("T")
F = TypeVar("F", bound=Callable[..., Any])
Forms = dict[type, Callable[..., Any]]  # what runs instead, given an argument of such a class

# Numba notices a change only in a function's own file, so each version of the code has a folder.
_CACHE = Path(numba.config.CACHE_DIR or cache_folder()).absolute() / "numba"
_CACHE /= source_hash("neurons/**/*.py", "examples.py", "streams.py")
# Python allocates every array, so the compiled code need not count references (`_nrt`).
_OPTIONS = {"error_model": "numpy", "_nrt": False}
_lock = threading.RLock()
_say_once = functools.cache(logging.getLogger(__name__).info)


def _build(decorator: Any, function: Any) -> Any:
    """Compile a function now. A cache only saves time, so a damaged one is made again."""
    with _lock:
        usual, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(_CACHE)
        try:
            for _ in range(2):
                try:
                    if not _CACHE.exists():
                        _say_once("Compiling the training loop; later runs skip this.")
                        _CACHE.mkdir(parents=True, exist_ok=True)
                    tempfile.TemporaryFile(dir=_CACHE).close()  # else Numba picks another folder
                    return decorator(cache=True, **_OPTIONS)(function)
                except Exception:
                    shutil.rmtree(_CACHE, ignore_errors=True)
        finally:
            numba.config.CACHE_DIR = usual
        return decorator(**_OPTIONS)(function)


def _form_for(types: Sequence[Any], function: Any, forms: Forms) -> Any:
    classes = [getattr(kind, "instance_class", None) for kind in types]
    return next((form for key, form in forms.items() if key in classes), function)


def _compile(function: Any, types: tuple[Any, ...]) -> Any:
    # Two processes could mix up two compilations that shared their files in the cache.
    kind = hashlib.sha256(str(types).encode()).hexdigest()[:8]
    with _lock:
        function.__qualname__ = f"{function.__name__}_{kind}"
        njit = functools.partial(numba.njit, types, nogil=True, no_cfunc_wrapper=True)
        return _build(njit, function)


def compiled(function: F, forms: Forms | None = None) -> F:
    """Make machine code for Python to call. It is compiled for each kind of rows that it meets."""
    made: dict[tuple[Any, ...], Any] = {}
    latest: Any = None

    @functools.wraps(function)
    def call(*arguments: Any) -> Any:
        nonlocal latest
        if latest is not None:
            try:
                return latest(*arguments)
            except TypeError:  # other types; to ask for them first would slow every call
                pass
        types = tuple(map(numba.typeof, arguments))
        if types not in made:
            made[types] = _compile(_form_for(types, function, forms or {}), types)
        latest = made[types]
        return made[types](*arguments)

    return cast(F, call)


def compilable(function: F) -> F:
    """Let machine code call a function. Python still runs it as Python."""
    return cast(F, register_jitable(forceinline=True, **_OPTIONS)(function))


def kernel(function: F, forms: Forms | None = None) -> F:
    """Make a function machine code, whoever calls it."""
    call = compiled(function, forms)
    register = overload(call, jit_options=_OPTIONS | {"forceinline": True}, strict=False)
    register(lambda *types: _form_for(types, function, forms or {}))
    return call


def kernel_with(forms: Forms) -> Callable[[Callable[..., T]], Callable[..., T]]:
    """As `kernel`, for a function that has other forms for sparse rows or their weights."""
    return lambda function: kernel(function, forms)


class FunctionValue:
    """A function of floats as machine code, which one compiled loop can take as an argument."""

    def __init__(self, function: Any, name: str, arguments: int, results: int = 1) -> None:
        function.__qualname__ = name  # each needs its own files in the cache
        returned = numba.float64 if results == 1 else numba.types.UniTuple(numba.float64, results)
        signature = returned(*[numba.float64] * arguments)
        self.made = _build(functools.partial(numba.cfunc, signature), function)
        # Numba takes it by its address alone, as it does a C function, which is quickest.
        self._numba_type_ = numba.types.ExternalFunctionPointer(signature, FunctionValue.address)

    def address(self) -> int:
        return int(self.made.address)
