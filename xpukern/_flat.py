"""`x.flat`."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ._core import Array, asarray
from ._manipulation import broadcast_to


def _comparison(name: str) -> Callable[[Any, Any], Any]:
    return lambda self, other: getattr(self.base.reshape(-1), name)(other)


class Flat:
    """An array seen as one axis, in C order. Assignment writes through."""

    __eq__, __ne__ = _comparison("__eq__"), _comparison("__ne__")
    __lt__, __le__ = _comparison("__lt__"), _comparison("__le__")
    __gt__, __ge__ = _comparison("__gt__"), _comparison("__ge__")

    def __init__(self, base: Array) -> None:
        self.base = base
        self.index = 0

    @property
    def coords(self) -> tuple[Any, ...]:
        """The indices of the next element."""
        shape = self.base.shape
        first, rest = divmod(self.index, max(math.prod(shape[1:]), 1))
        return (first, *map(int, np.unravel_index(rest, shape[1:])))[: len(shape)]

    def copy(self) -> Array:
        """The elements as a vector."""
        return self.base.flatten()

    def __len__(self) -> int:
        return self.base.size

    def __iter__(self) -> Flat:
        return self

    def __next__(self) -> Array:
        if self.index >= len(self):
            raise StopIteration
        self.index += 1
        return self[self.index - 1]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        return np.asarray(self.base.reshape(-1), dtype, copy=copy)

    def __getitem__(self, key: Any) -> Array:
        if isinstance(key, int):
            return self.base[self._position(key)]
        return self.base.reshape(-1)[key].copy()

    def __setitem__(self, key: Any, value: Any) -> None:
        if isinstance(key, int):
            self.base[self._position(key)] = value
            return
        if not self.base.flags.writeable:
            raise ValueError("underlying array is read-only")
        flat = self.base.reshape(-1)
        if np.ndim(value):
            # Values repeat, or are cut short, to fill the selection.
            values = asarray(value, device=None if isinstance(value, Array) else "cpu").ravel()
            if values.size == 0:
                return
            shape = flat[key].shape
            count = math.prod(shape)
            rounds = -(-count // values.size)
            repeated = broadcast_to(values, (rounds, values.size)).reshape(-1)
            filling = repeated[:count].reshape(shape)
            value = filling if isinstance(value, Array) else filling.numpy()
        flat[key] = value
        if not self.base.flags.c_contiguous:
            self.base[...] = flat.reshape(self.base.shape)

    def _position(self, index: int) -> tuple[Any, ...]:
        if not -len(self) <= index < len(self):
            raise IndexError(f"index {index} is out of bounds for size {len(self)}")
        return np.unravel_index(index % len(self), self.base.shape)


METHODS = {
    "flat": property(Flat, lambda self, value: self.flat.__setitem__(..., value), doc=Flat.__doc__)
}
