"""The methods of `Array` that are written in Python."""

from __future__ import annotations

import inspect
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from . import (
    _assembly,
    _composite,
    _dask,
    _display,
    _dlpack,
    _flat,
    _indexing,
    _manipulation,
    _memory,
    _namespace,
    _pickling,
    _products,
    _reductions,
    _scans,
    _sorting,
)
from ._core import Array, conjugate
from ._fallback import fall_back

# ndarray's methods that have no kernel yet.
_IN_NUMPY = ("argpartition", "choose", "partition")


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


def to_numpy(self: Array, /) -> Any:
    """`np.asarray(self)`, under the name that matplotlib looks for."""
    return np.asarray(self)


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


def view(self: Array, /, dtype: Any = None, type: Any = None) -> Array:
    """The same bytes as another dtype."""
    if type is not None or (inspect.isclass(dtype) and issubclass(dtype, np.ndarray)):
        raise TypeError("an array cannot be viewed as one of NumPy's; use np.asarray(x)")
    return _manipulation.view(self, dtype)


def _scalar(x: Array) -> Any:
    """The scalar of NumPy's that a 0-d array stands for."""
    if x.ndim:
        raise TypeError("only 0-dimensional arrays can be converted to scalars")
    return x.numpy()[()]


def _round(self: Array, ndigits: int | None = None) -> Any:
    scalar = _scalar(self)
    # NumPy scales and rounds, so the digits can differ from Python's.
    return round(scalar.item()) if ndigits is None else np.round(scalar, ndigits).item()


def is_integer(self: Array, /) -> bool:
    """Whether a 0-d array is a whole number."""
    return float(_scalar(self).item()).is_integer()


def as_integer_ratio(self: Array, /) -> Any:
    """The numerator and denominator of a 0-d array."""
    return _scalar(self).item().as_integer_ratio()


def dot(self: Array, /, b: Any, out: Array | None = None) -> Any:
    """Sums products over the last axis and the last but one, or only, axis of `b`."""
    return _products.dot(self, b, out)


def add_methods() -> None:
    members = {
        "__complex__": lambda self: complex(np.asarray(self)),
        "__round__": _round,
        "__trunc__": lambda self: math.trunc(_scalar(self).item()),
        "__contains__": lambda self, value: bool(np.any(self == value)),
        "__copy__": lambda self: self.copy("K"),
        "__deepcopy__": lambda self, memo: self.copy("K"),
        "conjugate": conj,
        "clip": _composite.promoting_clip,
    }
    functions = [item, tolist, to_numpy, fill, flatten, conj, view, is_integer, as_integer_ratio]
    functions += [_assembly.diagonal, _composite.round, dot, _products.trace]
    functions += [getattr(_manipulation, name) for name in ("ravel", "squeeze", "swapaxes")]
    functions += [_method_in_numpy(name) for name in _IN_NUMPY]
    members |= {each.__name__: each for each in functions}
    for module in (
        _dask,
        _display,
        _dlpack,
        _flat,
        _indexing,
        _memory,
        _namespace,
        _pickling,
        _reductions,
        _scans,
        _sorting,
    ):
        members |= module.METHODS
    for name, member in members.items():
        setattr(Array, name, member)
