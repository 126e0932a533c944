"""Functions that pick elements by position."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from ._core import Array, _common_device, _flat_nonzero, asarray, empty, maximum, minimum
from ._creation import arange, key_along
from ._manipulation import as_array, broadcast_to, deliver, expand_dims
from ._scans import cumsum
from ._sorting import searchsorted

__all__ = [
    "argwhere",
    "compress",
    "flatnonzero",
    "nonzero",
    "put",
    "put_along_axis",
    "repeat",
    "take",
    "take_along_axis",
]


def _operands(name: str, x: Any, parameter: Any, out: Any = None) -> tuple[Array, Array]:
    x = asarray(x, device=_common_device(name, x, out, parameter))
    return x, asarray(parameter, device=x.device)


def _target(name: str, x: Any, indices: Any, values: Any) -> tuple[Array, Array]:
    """As `_operands`, for a write, which a converted copy would lose."""
    if not isinstance(x, Array | np.ndarray) or not x.dtype.isnative:
        raise TypeError(f"{name} writes to an array in native byte order, got {type(x).__name__}")
    device = _common_device(name, (), x, (indices, values))
    return asarray(x, device=device), asarray(indices, device=device)


def _along(x: Array, axis: int | None) -> tuple[Array, int]:
    if axis is None or x.ndim == 0:
        x = x.reshape(-1)
    return x, normalize_axis_index(axis or 0, x.ndim)


def _integers(given: Any, array: Array) -> Array:
    """Python's numbers convert to integers where an array of floats does not."""
    casting = "same_kind" if hasattr(given, "dtype") else "unsafe"
    return array if array.dtype.kind == "i" else array.astype(np.int64, casting=casting)


def _bring_into_range(indices: Array, length: int, mode: str) -> Array:
    if mode not in ("raise", "wrap", "clip"):
        raise ValueError(f"mode must be one of 'clip', 'raise', or 'wrap' (got {mode!r})")
    if mode == "raise" or length == 0:
        return indices
    indices = indices.astype(np.int64, copy=False)
    return indices % length if mode == "wrap" else minimum(maximum(indices, 0), length - 1)


def take(
    x: Any,
    /,
    indices: Any,
    axis: int | None = None,
    out: Array | None = None,
    mode: str = "raise",
) -> Any:
    """The elements at some positions along an axis; by default, of the flattened array."""
    x, picks = _operands("take", x, indices, out)
    x, axis = _along(x, axis)
    picks = _bring_into_range(_integers(indices, picks), x.shape[axis], mode)
    before = (slice(None),) * axis
    # A 0-d index would give a view.
    result = x[*before, picks] if picks.ndim else x[*before, picks[None]][*before, 0, ...]
    return deliver(result, out, "unsafe")


def put(a: Array, /, ind: Any, v: Any, mode: str = "raise") -> None:
    """Sets elements by their positions in the flattened array. The values repeat if too few."""
    a, picks = _target("put", a, ind, v)
    picks = _bring_into_range(_integers(ind, picks), a.size, mode).reshape(-1)
    values = asarray(v, a.dtype, device=a.device).reshape(-1)
    if not a.flags.writeable:
        raise ValueError("put: output array is read-only")
    if values.size == 0:
        return
    if 1 < values.size != picks.size:
        values = take(values, arange(picks.size, device=a.device), mode="wrap")
    if a.ndim == 1 or a.flags.c_contiguous:
        a.reshape(-1)[picks] = values
    else:
        a[_unravel(picks.astype(np.int64), a.shape)] = values


def _along_axis_key(x: Array, indices: Array, axis: int) -> tuple[Array, ...]:
    if indices.dtype.kind not in "iu":
        raise IndexError("`indices` must be an integer array")
    if indices.ndim != x.ndim:
        raise ValueError("`indices` and `arr` must have the same number of dimensions")
    return key_along(x, indices, axis)


def take_along_axis(x: Any, /, indices: Any, axis: int | None = -1) -> Array:
    """From each line along an axis, the elements that the matching line of `indices` names."""
    x, indices = _operands("take_along_axis", x, indices)
    x = x.reshape(-1) if axis is None else x
    result: Array = x[_along_axis_key(x, indices, normalize_axis_index(axis or 0, x.ndim))]
    return result


def put_along_axis(arr: Array, /, indices: Any, values: Any, axis: int | None) -> None:
    """Sets the elements that `take_along_axis` would take."""
    arr, indices = _target("put_along_axis", arr, indices, values)
    if axis is None:
        (picks,) = _along_axis_key(arr.reshape(-1), indices, 0)
        put(arr, picks, broadcast_to(asarray(values, arr.dtype, device=arr.device), picks.shape))
    else:
        arr[_along_axis_key(arr, indices, normalize_axis_index(axis, arr.ndim))] = values


def flatnonzero(x: Any, /) -> Array:
    """The positions of the nonzero elements in the flattened array."""
    x = as_array(x)
    if x.device.type == "cpu":
        return asarray(np.flatnonzero(np.asarray(x)), device=x.device)
    return _flat_nonzero(x)


def _unravel(positions: Array, shape: tuple[int, ...]) -> tuple[Array, ...]:
    """A position out of range leaves the first index out of range."""
    indices = []
    for length in shape[:0:-1]:
        positions, index = divmod(positions, max(length, 1))
        indices.append(index)
    return positions, *indices[::-1]


def nonzero(x: Any, /) -> tuple[Array, ...]:
    """For each axis, the indices of the nonzero elements, in C order."""
    x = as_array(x)
    if x.ndim == 0:
        raise ValueError("Calling nonzero on 0d arrays is not allowed.")
    positions = flatnonzero(x)
    if x.ndim == 1 or x.size >> 32:
        return _unravel(positions, x.shape)
    # 32-bit division is several times as fast.
    return tuple(each.astype(np.int64) for each in _unravel(positions.astype(np.uint32), x.shape))


def argwhere(x: Any, /) -> Array:
    """One row of indices for each nonzero element."""
    x = as_array(x)
    indices = nonzero(x.reshape(x.shape or 1))
    result = empty((indices[0].size, x.ndim), np.int64, "F", device=x.device)
    for axis in range(x.ndim):
        result[:, axis] = indices[axis]
    return result


def compress(condition: Any, a: Any, axis: int | None = None, out: Array | None = None) -> Any:
    """The slices along an axis at which a vector is true."""
    a, condition = _operands("compress", a, condition, out)
    if condition.ndim != 1:
        raise ValueError("condition must be a 1-d array")
    return take(a, flatnonzero(condition), axis, out)


def _compress(self: Array, /, condition: Any, axis: int | None = None, out: Any = None) -> Any:
    """The slices along an axis at which a vector is true."""
    return compress(condition, self, axis, out)


def _put(self: Array, /, indices: Any, values: Any, mode: str = "raise") -> None:
    """Sets elements by their positions in the flattened array. The values repeat if too few."""
    put(self, indices, values, mode)


def repeat(x: Any, /, repeats: Any, axis: int | None = None) -> Array:
    """Each element along an axis, or of the flattened array, so many times in a row."""
    x, axis = _along(asarray(x, device=_common_device("repeat", x, (), repeats)), axis)
    counts = _integers(repeats, asarray(repeats, device=getattr(repeats, "device", "cpu")))
    if counts.ndim > 1 or counts.size not in (1, x.shape[axis]):
        raise ValueError(
            f"operands could not be broadcast together with shape {x.shape[axis : axis + 1]} "
            f"{counts.shape}"
        )
    if counts.size and counts.min() < 0:
        raise ValueError("repeats may not contain negative values.")
    before, after = x.shape[: axis + 1], x.shape[axis + 1 :]
    if counts.size == 1:
        copies = broadcast_to(expand_dims(x, axis + 1), (*before, counts.item(), *after))
        length = math.prod(copies.shape[axis : axis + 2])
        return copies.reshape((*before[:-1], length, *after), copy=True)
    ends = cumsum(counts.to(x.device))
    if ends.size and ends.min() < 0:
        raise ValueError("the repeats add up to more than an array can hold")
    positions = arange(ends[-1].item() if ends.size else 0, device=x.device)
    result: Array = x[*[slice(None)] * axis, searchsorted(ends, positions, "right")]
    return result


METHODS = {"compress": _compress, "nonzero": nonzero, "put": _put, "repeat": repeat, "take": take}
