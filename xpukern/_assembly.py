"""Functions that assemble a new array from views of others, with one copy per piece."""

from __future__ import annotations

import itertools
import math
import operator
from collections.abc import Iterable, Sequence
from typing import Any, Literal

import numpy as np
from numpy.lib.array_utils import normalize_axis_index
from numpy.typing import DTypeLike

from ._core import Array, _common_device, _counter, _join, _strided, asarray, where, zeros
from ._creation import empty_like
from ._fallback import fall_back
from ._manipulation import (
    as_array,
    broadcast_to,
    check_output,
    deliver,
    expand_dims,
    moveaxis,
    with_rank,
)

__all__ = [
    "concat",
    "concatenate",
    "diag",
    "diagonal",
    "hstack",
    "meshgrid",
    "roll",
    "stack",
    "tile",
    "tril",
    "triu",
    "unstack",
    "vstack",
]

_Axes = int | Sequence[int]


def _members(name: str, arrays: Iterable[Any], out: Any = None) -> list[Array]:
    members = list(arrays)
    if not members:
        raise ValueError(f"need at least one array to {name}")
    check_output(out)
    device = _common_device(name, members, out, ())
    return [x if type(x) is Array else asarray(x, device=device) for x in members]


def concat(
    arrays: Iterable[Any],
    /,
    axis: int | None = 0,
    out: Array | None = None,
    *,
    dtype: DTypeLike | None = None,
    casting: Any = "same_kind",
) -> Any:
    """Joins arrays along an axis; with `axis=None`, flattened."""
    members = _members("concatenate", arrays, out)
    if out is not None and dtype is not None:
        raise TypeError("concatenate() takes only one of out and dtype")
    if axis is None:
        members, axis = [member.reshape(-1) for member in members], 0
    if members[0].ndim == 0:
        raise ValueError("zero-dimensional arrays cannot be concatenated")
    axis = normalize_axis_index(axis, members[0].ndim)
    dtypes = {x.dtype for x in members}
    if dtype is None and out is None and len(dtypes) == 1:
        return _join(tuple(members), axis, *dtypes)
    if dtype is None:
        dtype = np.result_type(*dtypes) if out is None else out.dtype
    converted = tuple(x.astype(dtype, casting=casting, copy=False) for x in members)
    return deliver(_join(converted, axis, dtype), out, "no")


concatenate = concat


def stack(arrays: Iterable[Any], axis: int = 0, out: Array | None = None, **options: Any) -> Any:
    """Joins arrays of one shape along a new axis."""
    members = _members("stack", arrays, out)
    if len({x.shape for x in members}) > 1:
        raise ValueError("all input arrays must have the same shape")
    return concat([expand_dims(x, axis) for x in members], axis, out, **options)


def vstack(tup: Iterable[Any], **options: Any) -> Any:
    """Joins arrays as rows."""
    return concat([with_rank(x, 2) for x in _members("concatenate", tup)], **options)


def hstack(tup: Iterable[Any], **options: Any) -> Any:
    """Joins vectors end to end, and other arrays along their second axis."""
    members = [with_rank(x, 1) for x in _members("concatenate", tup)]
    return concat(members, int(members[0].ndim > 1), **options)


def unstack(x: Any, /, *, axis: int = 0) -> tuple[Array, ...]:
    """The views of `x` at each index of an axis."""
    x = as_array(x)
    if x.ndim == 0:
        raise ValueError("Input array must be at least 1-d.")
    return tuple(moveaxis(x, axis, 0))


def roll(x: Any, /, shift: _Axes, axis: _Axes | None = None) -> Array:
    """Shifts elements along axes, wrapping around; by default, the flattened array's."""
    _common_device("roll", x, (), shift)
    x = as_array(x)
    if axis is None:
        return roll(x.reshape(-1), shift, 0).reshape(x.shape)
    shifts = [0] * x.ndim
    for amount, each in np.broadcast(np.asarray(shift), axis):
        shifts[normalize_axis_index(each, x.ndim)] += int(amount)
    # Along each shifted axis, the tail moves to the front and the head to the back.
    moves = []
    for amount, length in zip(shifts, x.shape, strict=True):
        cut = amount % max(length, 1)
        wrapped = [(slice(-cut, None), slice(cut)), (slice(-cut), slice(cut, None))]
        moves.append(wrapped if cut else [(slice(None), slice(None))])
    result = empty_like(x)
    for move in itertools.product(*moves):
        result[*(to for _, to in move), ...] = x[*(source for source, _ in move), ...]
    return result


def tile(x: Any, /, reps: _Axes) -> Array:
    """Repeats the whole array along each axis."""
    _common_device("tile", x, (), reps)
    counts = [operator.index(count) for count in np.atleast_1d(np.asarray(reps))]
    x = with_rank(as_array(x), len(counts))
    pairs = list(zip([1] * (x.ndim - len(counts)) + counts, x.shape, strict=True))
    # Each axis becomes its count and its length. Those of one would only use up axes.
    axes = [each for count, n in pairs for each in ((1, count), (n, n)) if each[1] != 1]
    tiles = broadcast_to(x.reshape([old for old, _ in axes]), [new for _, new in axes])
    return tiles.reshape([math.prod(pair) for pair in pairs], copy=True)


def meshgrid(
    *arrays: Any, copy: bool = True, sparse: bool = False, indexing: Literal["xy", "ij"] = "xy"
) -> tuple[Array, ...]:
    """Coordinate arrays for the grid of some vectors."""
    if indexing not in ("xy", "ij"):
        raise ValueError("Valid values for `indexing` are 'xy' and 'ij'.")
    vectors = _members("meshgrid", arrays) if arrays else []
    axes = list(range(len(vectors)))
    if indexing == "xy":
        axes[:2] = axes[1::-1]
    grids = [
        x.reshape([x.size if each == axis else 1 for each in range(len(axes))])
        for x, axis in zip(vectors, axes, strict=True)
    ]
    if not sparse:
        shape = np.broadcast_shapes(*(grid.shape for grid in grids))
        grids = [broadcast_to(grid, shape) for grid in grids]
    return tuple(grid.copy() if copy else grid for grid in grids)


def _triangle(function: Any, x: Any, k: int) -> Any:
    x, k = as_array(x), operator.index(k)
    if x.ndim == 0:
        raise TypeError(f"{function.__name__} needs an array of at least one dimension")
    if x.device.type == "cpu":
        return fall_back(function, (x, k), None)
    # A vector stands for each row of a square matrix.
    rows, columns = x.shape[-2:] if x.ndim > 1 else x.shape * 2
    k = max(-rows - 1, min(k, columns + 1))
    # A float keeps the counter's sign in half the bytes of an int64.
    above = _counter((rows, columns), (-1, 1), -k, np.float32, x.device)
    return where(above <= 0 if function is np.tril else above >= 0, x, x.dtype.type(0))


def tril(x: Any, /, k: int = 0) -> Any:
    """Each matrix with zeros above its `k`th diagonal."""
    return _triangle(np.tril, x, k)


def triu(x: Any, /, k: int = 0) -> Any:
    """Each matrix with zeros below its `k`th diagonal."""
    return _triangle(np.triu, x, k)


def _diagonal(x: Array, offset: int, axis1: int, axis2: int, writeable: bool) -> Array:
    if x.ndim < 2:
        raise ValueError("diag requires an array of at least two dimensions")
    corner = moveaxis(x, (axis1, axis2), (-2, -1))[..., max(-offset, 0) :, max(offset, 0) :]
    shape = (*corner.shape[:-2], min(corner.shape[-2:]))
    strides = (*corner.strides[:-2], sum(corner.strides[-2:]))
    return _strided(corner, shape, strides, writeable=writeable)


def diagonal(x: Any, /, offset: int = 0, axis1: int = 0, axis2: int = 1) -> Array:
    """A read-only view of a diagonal, as the last axis."""
    return _diagonal(as_array(x), offset, axis1, axis2, writeable=False)


def diag(v: Any, k: int = 0) -> Array:
    """The `k`th diagonal of a matrix, or the matrix that has a vector as that diagonal."""
    v = as_array(v)
    if v.ndim == 2:
        return diagonal(v, k)
    if v.ndim != 1:
        raise ValueError("Input must be 1- or 2-d.")
    result = zeros((v.size + abs(k),) * 2, v.dtype, device=v.device)
    _diagonal(result, k, 0, 1, writeable=True)[...] = v
    return result
