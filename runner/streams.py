"""Random numbers that can never change: SplitMix64, addressed by a key and a counter."""

import hashlib
from typing import Any

import numpy as np

from runner.examples import Floats


def stream(seed: int, trial: int, purpose: str) -> int:
    """The key of an independent stream. Data, split, start and order each have their own."""
    digest = hashlib.blake2b(f"{seed}/{trial}/{purpose}".encode(), digest_size=8).digest()
    return int.from_bytes(digest, "little") >> 2


def draw(key: Any, counter: Any) -> Any:
    """A uniform number in [0, 1). The arguments are uint64: scalars in Numba, arrays in NumPy."""
    bits = key + (counter + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return ((bits ^ (bits >> np.uint64(31))) >> np.uint64(11)) * 2.0**-53


def uniforms(key: int, count: int) -> Floats:
    values: Floats = draw(np.uint64(key), np.arange(count, dtype=np.uint64))
    return values


def normals(key: int, count: int) -> Floats:
    """Box and Muller's method, to four decimals, which hides the last bits of log and cos."""
    u, v = uniforms(key, 2 * count).reshape(count, 2).T
    values: Floats = np.round(np.sqrt(-2 * np.log1p(-u)) * np.cos(2 * np.pi * v), 4)
    return values
