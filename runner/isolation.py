"""Keep one use of a user's code apart from every other, and from the program that called us.

The global random numbers and the imported modules belong to the whole process, so threads take
turns. That costs little: Python runs only one thread's Python at a time anyway.
"""

import contextlib
import functools
import random
import re
import sys
import sysconfig
import threading
from collections.abc import Iterator, Set
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

import numpy as np

_turn = threading.RLock()
_SEED: dict[ModuleType, Any] = {random: random.seed, np.random: np.random.seed}
_default_rng = np.random.default_rng
# This package, and its copy in an MLflow model, which another thread may be importing just now.
_OURS = re.compile(r"runner|neuron_[0-9a-f]{16}")


class Draws:
    """Seeds Python's and NumPy's global generators, and notices whether they are drawn from."""

    def __init__(self, key: int) -> None:
        self.happened, self.thread = False, threading.get_ident()
        self._first: dict[ModuleType, float] = {}  # the number that each generator will give next
        # Two different seeds, as both generators are the same algorithm.
        for generator, seed in ((random, key), (np.random, [*divmod(key, 2**32), 1])):
            _SEED[generator](seed)
            self._first[generator] = generator.random()
            _SEED[generator](seed)

    def stop_watching(self, generator: ModuleType) -> None:
        if generator in self._first and generator.random() != self._first.pop(generator):
            self.happened = True

    def finish(self) -> None:
        for generator in _SEED:
            self.stop_watching(generator)


_open: list[Draws] = []  # a `seeded` block may stand inside another


def _is_my_turn() -> bool:
    return any(draws.thread == threading.get_ident() for draws in _open[-1:])


def _own_seed(generator: ModuleType, *arguments: Any, **named: Any) -> None:
    """Stands for `seed`. What follows a seed of the user's is the same in every trial."""
    if _is_my_turn():
        if all(value is None for value in (*arguments, *named.values())):
            return  # no seed, so ours stays
        _open[-1].stop_watching(generator)
    _SEED[generator](*arguments, **named)


def _own_default_rng(seed: Any = None) -> np.random.Generator:
    """Stands for `default_rng`, which would take a missing seed from the operating system."""
    if seed is None and _is_my_turn():
        seed = np.random.randint(2**32, size=4, dtype=np.uint32)
    return _default_rng(seed)


_STAND_INS = [
    (random, "seed", functools.partial(_own_seed, random)),
    (np.random, "seed", functools.partial(_own_seed, np.random)),
    (np.random, "default_rng", _own_default_rng),
]


def _random_state() -> tuple[Any, Any]:
    return random.getstate(), np.random.get_state(legacy=False)


def _set_random_state(state: tuple[Any, Any]) -> None:
    random.setstate(state[0])
    np.random.set_state(state[1])


@contextlib.contextmanager
def seeded(key: int) -> Iterator[Draws]:
    """Let the global random numbers follow from `key`, and then put them back as they were."""
    with _turn, contextlib.ExitStack() as afterwards:
        afterwards.callback(_set_random_state, _random_state())
        for module, name, stand_in in _STAND_INS:
            afterwards.callback(setattr, module, name, getattr(module, name))
            setattr(module, name, stand_in)
        draws = Draws(key)
        _open.append(draws)
        afterwards.callback(_open.pop)
        yield draws
        draws.finish()


@contextlib.contextmanager
def isolated(key: int) -> Iterator[Draws]:
    """As `seeded`, and any module of the user's that is imported is read and executed afresh."""
    with seeded(key) as draws:
        imported_before, finder = _take_out_own_modules(), _Finder()
        # New lists, as another thread may be going through the old one.
        place = sys.meta_path.index(PathFinder)
        sys.meta_path = [*sys.meta_path[:place], finder, *sys.meta_path[place:]]
        try:
            yield draws
        finally:
            sys.meta_path = [other for other in sys.meta_path if other is not finder]
            _take_out_own_modules()
            sys.modules.update(imported_before)


class Strand:
    """One of several uses of a user's code that take turns inside one `isolated` block.

    Each has its own random numbers and modules, as if it had that block to itself.
    """

    def __init__(self, key: int) -> None:
        outer = _random_state()
        self.draws = Draws(key)
        self._state = _random_state()
        _set_random_state(outer)
        self._modules: dict[str, ModuleType] = {}

    @contextlib.contextmanager
    def resumed(self) -> Iterator[Draws]:
        outer, others = _random_state(), set(sys.modules)
        _set_random_state(self._state)
        sys.modules.update(self._modules)
        _open.append(self.draws)
        try:
            yield self.draws
        finally:
            _open.pop()
            self._modules, self._state = _take_out_own_modules(others), _random_state()
            _set_random_state(outer)


def is_own(spec: ModuleSpec | None) -> bool:
    """Tell whether a top-level module is the user's, and not Python's, ours or an installed one."""
    # MLflow leaves a stand-in among the modules, which answers to any attribute.
    if not isinstance(spec, ModuleSpec) or _OURS.fullmatch(spec.name) or "." in spec.name:
        return False
    if spec.submodule_search_locations is not None:  # a package
        return not any(map(_is_installed, spec.submodule_search_locations))
    # MLflow loads a model's file under a made-up name, perhaps on another thread just now.
    is_importable = spec.has_location and Path(str(spec.origin)).stem == spec.name
    return is_importable and not _is_installed(str(spec.origin))


@functools.cache
def _is_installed(place: str) -> bool:
    folder = Path(place).resolve().parent
    return (
        folder.is_relative_to(Path(sysconfig.get_path("stdlib")).resolve())
        or not {"site-packages", "dist-packages"}.isdisjoint(folder.parts)
        or not (Path(place).is_dir() or place.endswith(".py"))  # compiled, or in a zip
        or any(folder.glob("*.dist-info"))  # as after pip install --target
    )


def _take_out_own_modules(passed_over: Set[str] = frozenset()) -> dict[str, ModuleType]:
    modules = sys.modules.copy()
    tops = [name for name in modules.keys() - passed_over if "." not in name and name != "__main__"]
    own = {name for name in tops if is_own(getattr(modules[name], "__spec__", None))}
    if not own:
        return {}
    return {name: sys.modules.pop(name) for name in modules if name.partition(".")[0] in own}


class _Finder:
    """Chooses how a module is loaded when the user's code imports it."""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if _is_my_turn() else None
        if spec and isinstance(spec.loader, SourceFileLoader):
            package = sys.modules.get(name.partition(".")[0])
            loader = _OwnLoader if is_own(getattr(package, "__spec__", spec)) else _LibraryLoader
            spec.loader = loader(name, spec.loader.path)
        return spec


class _OwnLoader(SourceFileLoader):
    """Passes over __pycache__, which misses an edit that keeps a file's size and its second."""

    def get_code(self, fullname: str) -> CodeType:
        return compile(self.get_data(self.path), self.path, "exec")


class _LibraryLoader(SourceFileLoader):
    """scipy.stats draws numbers on its first import only, so they must not be the user's."""

    def exec_module(self, module: ModuleType) -> None:
        with seeded(0):
            super().exec_module(module)
