"""The parts of `ndarray` that deal in memory and bytes."""

from __future__ import annotations

import operator
import os
import pickle
import sys
from typing import Any, NoReturn

import numpy as np
from numpy.lib.stride_tricks import as_strided
from numpy.typing import DTypeLike, NDArray

from ._core import Array, _strided, empty

_FLAG_LETTERS = {
    "A": "aligned",
    "B": "behaved",
    "C": "c_contiguous",
    "CA": "carray",
    "F": "f_contiguous",
    "FA": "farray",
    "O": "owndata",
    "W": "writeable",
    "X": "writebackifcopy",
}


class Flags:
    """NumPy's flags. Only `writeable` can be set."""

    __slots__ = ("_array", "c_contiguous", "f_contiguous")

    writebackifcopy = False

    def __init__(self, array: Array, c_contiguous: bool, f_contiguous: bool) -> None:
        self._array, self.c_contiguous, self.f_contiguous = array, c_contiguous, f_contiguous

    @property
    def aligned(self) -> bool:
        return _is_aligned(self._array)

    @property
    def behaved(self) -> bool:
        return self.aligned and self.writeable

    @property
    def carray(self) -> bool:
        return self.behaved and self.c_contiguous

    @property
    def contiguous(self) -> bool:
        return self.c_contiguous

    @property
    def farray(self) -> bool:
        return self.behaved and self.fnc

    @property
    def fnc(self) -> bool:
        return self.f_contiguous and not self.c_contiguous

    @property
    def forc(self) -> bool:
        return self.f_contiguous or self.c_contiguous

    @property
    def fortran(self) -> bool:
        return self.f_contiguous

    @property
    def owndata(self) -> bool:
        return self._array.base is None

    @property
    def writeable(self) -> bool:
        return self._array._writeable

    @writeable.setter
    def writeable(self, value: bool) -> None:
        self._array._writeable = value

    def __getitem__(self, key: str) -> Any:
        name = _FLAG_LETTERS.get(key, str(key).lower())
        if not hasattr(self, name):
            raise KeyError(f"unknown flag {key!r}")
        return getattr(self, name)

    def __setitem__(self, key: str, value: bool) -> None:
        if key not in ("W", "WRITEABLE"):
            raise KeyError(f"only WRITEABLE can be set, not {key!r}")
        self.writeable = value

    def __repr__(self) -> str:
        names = ("C_CONTIGUOUS", "F_CONTIGUOUS", "OWNDATA", "WRITEABLE", "ALIGNED")
        return "".join(f"  {name} : {self[name]}\n" for name in names)


def _is_aligned(x: Array) -> bool:
    return x.device.type != "cpu" or np.asarray(x).flags.aligned


def setflags(self: Array, /, write: Any = None, align: Any = None, uic: Any = None) -> None:
    """Makes the array read-only, or writeable again if its base is."""
    if uic or (align is not None and bool(align) != _is_aligned(self)):
        raise TypeError("only the flag `write` can be set")
    if write is not None:
        self._writeable = write


_to_numpy = Array.__array__


def __array__(
    self: Array, /, dtype: DTypeLike | None = None, copy: bool | None = None
) -> NDArray[Any]:
    """A NumPy array: the same memory on cpu, a copy from an xpu."""
    # NumPy does not dispatch `as_strided`, which would step outside the packed copy.
    caller = sys._getframe().f_back
    if caller and caller.f_code is as_strided.__code__ and self.device.type != "cpu":
        raise TypeError(
            f"as_strided cannot view memory on {self.device}; use sliding_window_view, "
            "broadcast_to, or as_strided(np.asarray(x)) with the strides of that copy"
        )
    return _to_numpy(self, dtype, copy)


def tobytes(self: Array, /, order: Any = "C") -> bytes:
    """The elements' bytes."""
    if order in ("A", "a"):
        order = "F" if self.flags.fnc else "C"
    return np.asarray(self).tobytes(order)


def tofile(self: Array, fid: Any, /, sep: str = "", format: str = "%s") -> None:
    """Writes the elements to a file in C order: their bytes, or with `sep` as text."""
    np.asarray(self).tofile(fid, sep, format)


def dumps(self: Array, /) -> bytes:
    """The array's pickle."""
    return pickle.dumps(self)


def dump(self: Array, /, file: Any) -> None:
    """Writes the array's pickle to a file or a path."""
    if hasattr(file, "write"):
        pickle.dump(self, file)
    else:
        with open(os.fspath(file), "wb") as opened:
            pickle.dump(self, opened)


def _bytes_of_numbers(x: Array) -> Array:
    """A view with two more axes: the parts of a complex number, and their bytes."""
    size = x.real.itemsize
    shape, strides = (*x.shape, x.itemsize // size, size), (*x.strides, size, 1)
    return _strided(x, shape, strides, dtype=np.uint8)


def byteswap(self: Array, /, inplace: bool = False) -> Array:
    """The elements with the order of their bytes reversed."""
    order = "F" if self.flags.fnc else "C"
    result = self if inplace else empty(self.shape, self.dtype, order, device=self.device)
    _bytes_of_numbers(result)[...] = _bytes_of_numbers(self)[..., ::-1]
    return result


def getfield(self: Array, /, dtype: DTypeLike, offset: int = 0) -> Array:
    """A view of the bytes of each element from `offset` on, as another dtype."""
    dtype, offset = np.dtype(dtype), operator.index(offset)
    if not 0 <= offset <= self.itemsize - dtype.itemsize:
        raise ValueError(f"{self.dtype} has no room for {dtype} at offset {offset}")
    field = _strided(self, self.shape, self.strides, shift=offset, dtype=dtype.newbyteorder("="))
    return field.view(dtype)


def setfield(self: Array, val: Any, /, dtype: DTypeLike, offset: int = 0) -> None:
    """Assigns to the view that `getfield` returns."""
    getfield(self, dtype, offset)[...] = val


def resize(self: Array, /, *new_shape: Any, refcheck: bool = True) -> NoReturn:
    """Raises TypeError, because an array keeps its shape."""
    raise TypeError("an array cannot be resized in place; use np.resize(x, shape) or x.reshape")


class _NoHostMemory(TypeError, AttributeError):
    """Also an AttributeError, so that `hasattr` and `inspect` can probe."""


def _on_cpu_only(name: str) -> property:
    def get(self: Array) -> Any:
        if self.device.type != "cpu":
            raise _NoHostMemory(f"an array on {self.device} has no {name}; use np.asarray(x)")
        return getattr(np.asarray(self), name)

    return property(get, doc=f"`numpy.ndarray.{name}`, on cpu only.")


_FUNCTIONS = (__array__, byteswap, dump, dumps, getfield, resize, setfield, setflags)
METHODS = {
    **{each.__name__: each for each in (*_FUNCTIONS, tobytes, tofile)},
    **{name: _on_cpu_only(name) for name in ("ctypes", "data")},
}
