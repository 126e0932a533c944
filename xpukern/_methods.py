"""The methods of `Array` that are written in Python."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from . import (
    _assembly,
    _composite,
    _dask,
    _display,
    _dlpack,
    _indexing,
    _manipulation,
    _namespace,
    _pickling,
    _products,
    _reductions,
    _scans,
    _sorting,
)
from ._core import Array, asarray, conjugate
from ._fallback import fall_back

# ndarray's methods that have no kernel yet.
_IN_NUMPY = ("argpartition", "choose", "partition")


class Flags(NamedTuple):
    c_contiguous: bool
    f_contiguous: bool
    writeable: bool

    def __getitem__(self, key: Any) -> Any:
        names = {"C": "c_contiguous", "F": "f_contiguous", "W": "writeable"}
        return getattr(self, names.get(key, key.lower())) if isinstance(key, str) else (*self,)[key]


class Flat:
    """An array seen as one axis, in C order. Assignment writes through."""

    def __init__(self, base: Array) -> None:
        self.base = base

    def __len__(self) -> int:
        return self.base.size

    def __iter__(self) -> Iterator[Array]:
        return (self[index] for index in range(len(self)))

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
        flat = self.base.reshape(-1)
        if np.ndim(value):
            # Values repeat, or are cut short, to fill the selection.
            values = asarray(value, device=None if isinstance(value, Array) else "cpu").ravel()
            if values.size == 0:
                return
            shape = flat[key].shape
            count = int(np.prod(shape))
            rounds = -(-count // values.size)
            repeated = _manipulation.broadcast_to(values, (rounds, values.size)).reshape(-1)
            filling = repeated[:count].reshape(shape)
            value = filling if isinstance(value, Array) else filling.numpy()
        flat[key] = value
        self.base[...] = flat.reshape(self.base.shape)

    def _position(self, index: int) -> tuple[Any, ...]:
        if not -len(self) <= index < len(self):
            raise IndexError(f"index {index} is out of bounds for size {len(self)}")
        return np.unravel_index(index % len(self), self.base.shape)


def _method_in_numpy(name: str) -> Callable[..., Any]:
    function = getattr(np.ndarray, name)

    def method(self: Array, /, *args: Any, **kwargs: Any) -> Any:
        return fall_back(function, (self, *args), kwargs)

    method.__name__ = name
    method.__doc__ = f"`numpy.ndarray.{name}`, through the fallback."
    return method


def item(self: Array, /, *index: Any) -> Any:
    """One element as a Python scalar."""
    if not index and self.size != 1:
        raise ValueError("can only convert an array of size 1 to a Python scalar")
    if len(index) == 1:
        self = self[index[0]] if isinstance(index[0], tuple) else self.flat[int(index[0])]
    elif index:
        self = self[index]
    return self.numpy().item()


def tolist(self: Array, /) -> Any:
    """The elements as nested lists of Python scalars."""
    return np.asarray(self).tolist()


def tobytes(self: Array, /, order: Any = "C") -> bytes:
    """The elements' bytes."""
    return np.asarray(self).tobytes(order)


def fill(self: Array, /, value: Any) -> None:
    """Sets every element to a scalar."""
    if np.ndim(value):
        raise ValueError("setting an array element with a sequence.")
    self[...] = value


def flatten(self: Array, /, order: Any = "C") -> Array:
    """A copy with one axis."""
    return _manipulation.ravel(self, order).copy()


def conj(self: Array, /) -> Array:
    """The complex conjugate; a real array itself."""
    return conjugate(self) if self.dtype.kind == "c" else self


def _round(self: Array, ndigits: int | None = None) -> Any:
    if self.ndim:
        raise TypeError("round() takes only 0-d arrays; use np.round")
    return round(self.item(), ndigits)


def _flat_comparison(name: str) -> Callable[[Flat, Any], Any]:
    return lambda self, other: getattr(self.base.reshape(-1), name)(other)


def add_methods() -> None:
    for name in ("__eq__", "__ne__", "__lt__", "__le__", "__gt__", "__ge__"):
        setattr(Flat, name, _flat_comparison(name))
    members = {
        "__complex__": lambda self: complex(np.asarray(self)),
        "__round__": _round,
        "__contains__": lambda self, value: bool(np.any(self == value)),
        "__copy__": lambda self: self.copy("K"),
        "__deepcopy__": lambda self, memo: self.copy("K"),
        "flat": property(
            Flat, lambda self, value: self.flat.__setitem__(..., value), doc=Flat.__doc__
        ),
        "conjugate": conj,
        "clip": _composite.promoting_clip,
    }
    functions = [item, tolist, tobytes, fill, flatten, conj, _products.dot, _assembly.diagonal]
    functions += [_composite.round, _products.trace]
    functions += [getattr(_manipulation, name) for name in ("ravel", "squeeze", "swapaxes", "view")]
    functions += [_method_in_numpy(name) for name in _IN_NUMPY]
    members |= {each.__name__: each for each in functions}
    for module in (
        _dask,
        _display,
        _dlpack,
        _indexing,
        _namespace,
        _pickling,
        _reductions,
        _scans,
        _sorting,
    ):
        members |= module.METHODS
    for name, member in members.items():
        setattr(Array, name, member)
