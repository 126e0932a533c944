"""Functions that return views."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple
from numpy.typing import DTypeLike

from ._core import Array, _common_device, _strided, asarray, zeros

__all__ = [
    "broadcast_arrays",
    "broadcast_to",
    "expand_dims",
    "flip",
    "imag",
    "matrix_transpose",
    "moveaxis",
    "permute_dims",
    "ravel",
    "real",
    "reshape",
    "squeeze",
    "swapaxes",
]

MOST_AXES = 32

_Axes = int | Sequence[int]


def as_array(x: Any) -> Array:
    """An operand as an array: a NumPy array is on cpu, other data goes to the default device."""
    return x if isinstance(x, Array) else asarray(x, device=_common_device("asarray", x, (), ()))


def with_rank(x: Array, ndim: int) -> Array:
    if ndim > MOST_AXES:
        raise ValueError(f"an array has at most {MOST_AXES} dimensions, got {ndim}")
    return x if x.ndim >= ndim else x[(None,) * (ndim - x.ndim)]


def check_output(out: Any) -> None:
    if out is not None and not isinstance(out, Array | np.ndarray):
        raise TypeError(f"out must be an array, got {type(out).__name__}")


def deliver(result: Array, out: Any, casting: Any) -> Any:
    """Returns `result`, in `out` if that is given."""
    if out is None:
        return result
    check_output(out)
    if casting == "no" and out.dtype != result.dtype:
        raise ValueError(f"expected an output of dtype {result.dtype}, got {out.dtype}")
    if out.shape != result.shape:
        raise ValueError(f"expected an output of shape {result.shape}, got {out.shape}")
    out[...] = result.astype(out.dtype, casting=casting, copy=False)
    return out


def reshape(x: Any, /, shape: _Axes, order: str = "C", *, copy: bool | None = None) -> Array:
    """The same elements in another shape: a view where possible."""
    return as_array(x).reshape(shape, order=order, copy=copy)


def ravel(x: Any, /, order: str = "C") -> Array:
    """The elements as one contiguous axis: a view where possible."""
    x = as_array(x)
    if order in ("K", "k"):
        # Broadcast axes keep their places.
        stepping = [axis for axis in range(x.ndim) if x.strides[axis]]
        moved = dict(zip(stepping, sorted(stepping, key=lambda k: -abs(x.strides[k])), strict=True))
        x, order = x.transpose([moved.get(axis, axis) for axis in range(x.ndim)]), "C"
    flat: Array = x.reshape(-1, order=order)
    return flat if flat.flags.c_contiguous else flat.copy()


def permute_dims(x: Any, /, axes: Sequence[int] | None = None) -> Array:
    """A view with its axes reordered; reversed by default."""
    return as_array(x).transpose(axes)


def matrix_transpose(x: Any, /) -> Array:
    """A view with its last two axes swapped."""
    return as_array(x).mT


def swapaxes(x: Any, /, axis1: int, axis2: int) -> Array:
    """A view with two axes swapped."""
    x = as_array(x)
    axes = list(range(x.ndim))
    first, second = normalize_axis_index(axis1, x.ndim), normalize_axis_index(axis2, x.ndim)
    axes[first], axes[second] = second, first
    return permute_dims(x, axes)


def moveaxis(x: Any, /, source: _Axes, destination: _Axes) -> Array:
    """A view with some axes in new positions."""
    x = as_array(x)
    moved = normalize_axis_tuple(source, x.ndim, "source")
    positions = normalize_axis_tuple(destination, x.ndim, "destination")
    if len(moved) != len(positions):
        raise ValueError("`source` and `destination` must have the same number of elements")
    placed = dict(zip(positions, moved, strict=True))
    others = (axis for axis in range(x.ndim) if axis not in moved)
    return permute_dims(x, [placed[i] if i in placed else next(others) for i in range(x.ndim)])


def _index(x: Array, ndim: int, axes: Sequence[int], item: Any) -> Array:
    return x[*(item if axis in axes else slice(None) for axis in range(ndim)), ...]


def expand_dims(x: Any, /, axis: _Axes = 0) -> Array:
    """A view with new axes of length one."""
    x = as_array(x)
    ndim = x.ndim + (len(axis) if isinstance(axis, Sequence) else 1)
    return _index(x, ndim, normalize_axis_tuple(axis, ndim), None)


def squeeze(x: Any, /, axis: _Axes | None = None) -> Array:
    """A view without the given axes of length one; without all of them by default."""
    x = as_array(x)
    ones = [index for index, length in enumerate(x.shape) if length == 1]
    axes = (
        ones
        if axis is None or (x.ndim == 0 and axis in (0, -1))
        else normalize_axis_tuple(axis, x.ndim)
    )
    if not set(axes) <= set(ones):
        raise ValueError("cannot select an axis to squeeze out which has size not equal to one")
    return _index(x, x.ndim, axes, 0)


def flip(x: Any, /, axis: _Axes | None = None) -> Array:
    """A view with the given axes reversed; all of them by default."""
    x = as_array(x)
    axes = range(x.ndim) if axis is None else normalize_axis_tuple(axis, x.ndim)
    return _index(x, x.ndim, axes, slice(None, None, -1))


def broadcast_to(x: Any, /, shape: _Axes, subok: bool = False) -> Array:
    """A read-only view that repeats `x` to fill `shape`."""
    x = as_array(x)
    shape = np.broadcast_shapes(shape)
    if np.broadcast_shapes(x.shape, shape) != shape:
        raise ValueError(f"cannot broadcast an array of shape {x.shape} to {shape}")
    strides = [0 if n == 1 else stride for n, stride in zip(x.shape, x.strides, strict=True)]
    return _strided(x, shape, [0] * (len(shape) - x.ndim) + strides, writeable=False)


def broadcast_arrays(*arrays: Any, subok: bool = False) -> tuple[Array, ...]:
    """The arrays with one common shape; those that had another are read-only views."""
    device = _common_device("broadcast_arrays", arrays, (), ())
    converted = [asarray(array, device=device) for array in arrays]
    shape = np.broadcast_shapes(*(array.shape for array in converted))
    return tuple(each if each.shape == shape else broadcast_to(each, shape) for each in converted)


def real(x: Any, /) -> Array:
    """A view of the real part."""
    return as_array(x).real


def imag(x: Any, /) -> Array:
    """A view of the imaginary part."""
    return as_array(x).imag


def read_only_zeros(x: Array) -> Array:
    return broadcast_to(zeros((), x.dtype, device=x.device), x.shape)


def view(x: Array, /, dtype: DTypeLike | None = None) -> Array:
    """The same bytes as another dtype."""
    dtype = x.dtype if dtype is None else np.dtype(dtype)
    if not dtype.isnative:
        raise TypeError(f"arrays are in native byte order, so they cannot be viewed as {dtype}")
    if dtype.itemsize in (0, x.itemsize):
        return _strided(x, x.shape, x.strides, dtype=dtype)
    if x.ndim == 0 or (x.size and x.shape[-1] > 1 and x.strides[-1] != x.itemsize):
        raise ValueError(
            "To change to a dtype of a different size, the last axis must be contiguous"
        )
    length, rest = divmod(x.shape[-1] * x.itemsize, dtype.itemsize)
    if rest:
        raise ValueError(f"the last axis does not hold a whole number of {dtype} elements")
    return _strided(x, (*x.shape[:-1], length), (*x.strides[:-1], dtype.itemsize), dtype=dtype)
