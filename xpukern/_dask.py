"""What dask.array needs to know of a chunk. Importing this does not import Dask."""

# Dask is optional, and only partly typed.
# mypy: disable-error-code="import-not-found, no-untyped-call"

from __future__ import annotations

import math
import sys
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

import numpy as np

from ._core import Array, full
from ._creation import arange
from ._settings import config

# Bounds the 64-bit temporaries of a digest, which may be eight times the size of their input.
_DIGEST_SLAB = 1 << 22


def _sizeof(self: Array) -> int:
    """The bytes of its own elements, with those that a broadcast repeats counted once."""
    lengths = [n if step else min(n, 1) for n, step in zip(self.shape, self.strides, strict=True)]
    return object.__sizeof__(self) + math.prod(lengths) * self.itemsize


def _scramble(words: Array) -> Array:
    """The finalizer of SplitMix64: one to one, and every bit in affects every bit out."""
    words = (words ^ (words >> 30)) * 0xBF58476D1CE4E5B9
    words = (words ^ (words >> 27)) * 0x94D049BB133111EB
    return words ^ (words >> 31)


def _digest(x: Array, seed: int) -> int:
    """64 bits that depend on the bits and the place of every element, computed on the device."""
    words = x.ravel().view(f"u{min(x.itemsize, 8)}")
    total = 0
    for start in range(0, words.size, _DIGEST_SLAB):
        slab = words[start : start + _DIGEST_SLAB]
        places = arange(slab.size, dtype=np.uint64, device=x.device) + (seed + start)
        total += int(_scramble(_scramble(places) ^ slab.astype(np.uint64)).sum())
    return total % 2**64


def _tokenize(self: Array) -> tuple[Any, ...]:
    from dask.base import normalize_token

    if self.device.type == "cpu":
        contents = normalize_token(np.asarray(self))
    else:
        with config(fusion=True):
            contents = _digest(self, 1 << 62), _digest(self, 1 << 63)
    return "xpukern.Array", str(self.device), self.dtype.name, self.shape, contents


def _register() -> None:
    from dask.array import register_chunk_type
    from dask.array.dispatch import numel_lookup

    def count_elements(x: Array, **reduction: Any) -> Array:
        # Dask's own count is a NumPy array, which the device rule keeps from dividing a sum.
        counts = np.asarray(numel_lookup.dispatch(np.ndarray)(x, **reduction))
        return full(
            counts.shape, counts.flat[0] if counts.size else 0, counts.dtype, device=x.device
        )

    register_chunk_type(Array)
    numel_lookup.register(Array, count_elements)


class _AfterDaskArray:
    """An import finder that calls `_register` once dask.array has loaded.

    Dask's only automatic entry point, dask.sizeof, runs before dask.array can be imported.
    """

    def find_spec(self, name: str, path: Any, target: Any = None) -> ModuleSpec | None:
        if name != "dask.array":
            return None
        later = sys.meta_path[sys.meta_path.index(self) + 1 :]
        spec = next(filter(None, (each.find_spec(name, path, target) for each in later)), None)
        if spec and spec.loader:
            execute = spec.loader.exec_module

            def execute_and_register(module: ModuleType) -> None:
                execute(module)
                if module.__name__ == name:
                    _register()

            spec.loader.exec_module = execute_and_register  # type: ignore[method-assign]
        return spec


if sys.modules.get("dask.array"):
    _register()
else:
    sys.meta_path.insert(0, _AfterDaskArray())

# Dask compares the priorities of a product's operands. This one is just above ndarray's.
METHODS = {"__sizeof__": _sizeof, "__dask_tokenize__": _tokenize, "__array_priority__": 1.0}
