"""Numba, set up once: cached on disk, without the GIL, and never with fastmath."""

import contextlib
import logging
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import caching, event
from numba.extending import register_jitable

from runner.files import cache_folder, source_hash

F = TypeVar("F", bound=Callable[..., Any])

# Numba notices a change only in a function's own file, so each version of the code has a folder.
_CACHE = Path(numba.config.CACHE_DIR or cache_folder()).absolute() / "numba"
_CACHE /= source_hash("neurons/*.py", "streams.py")
# Python allocates every array, so the compiled code need not count references (`_nrt`).
_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}


class _Cache(caching.FunctionCache):  # type: ignore[misc]
    """A cache only saves time, so one that is damaged or cannot be written is passed over."""

    def load_overload(self, *arguments: Any) -> Any:
        try:
            return super().load_overload(*arguments)
        except Exception:
            with contextlib.suppress(OSError):
                self.flush()
            return None

    def save_overload(self, *arguments: Any) -> None:
        with contextlib.suppress(Exception):
            super().save_overload(*arguments)


def compiled(function: F, inline: str = "never") -> F:
    """Machine code, whoever calls it."""
    dispatcher = numba.njit(nogil=True, inline=inline, **_OPTIONS)(function)
    usual, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(_CACHE)
    with contextlib.suppress(RuntimeError):  # no folder can be written
        cache = _Cache(function)
        if Path(cache.cache_path).is_relative_to(_CACHE):  # any other would outlive its code
            dispatcher._cache = cache
    numba.config.CACHE_DIR = usual
    return cast(F, dispatcher)


def inlined(function: F) -> F:
    """As `compiled`, but written into its callers, which spares compiling a few lines apart."""
    return compiled(function, "always")


def compilable(function: F) -> F:
    """Machine code when machine code calls it, and plain Python when Python does."""
    return cast(F, register_jitable(forceinline=True, **_OPTIONS)(function))


def interpreted(function: F) -> F:
    """The Python source of a compiled function, which can call a user's Python."""
    return cast(F, getattr(function, "py_func", function))


class _Announcer(event.Listener):  # type: ignore[misc]
    announced = False

    def on_start(self, compilation: Any) -> None:
        ours = compilation.data["dispatcher"].py_func.__module__.startswith("runner.")
        if ours and not self.announced:
            self.announced = True
            logging.getLogger(__name__).info("Compiling the training loop; later runs skip this.")

    def on_end(self, compilation: Any) -> None:
        """Only the start is news."""


event.register("numba:compile", _Announcer())
