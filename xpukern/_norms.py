"""Norms of vectors and matrices: one pass over the data, unless they need singular values."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from ._core import Array, sqrt
from ._fallback import fall_back
from ._manipulation import as_array

_Axes = int | Sequence[int] | None


def _widened(x: Array) -> tuple[Array, np.dtype[Any]]:
    """`x` in a dtype that can hold its squares, and the dtype of its norm."""
    if x.dtype.kind in "biu":
        x = x.astype(np.float64)
    return x.astype(np.promote_types(x.dtype, np.float32), copy=False), np.empty(
        0, x.dtype
    ).real.dtype


def _largest(values: Array, axes: _Axes) -> Array:
    """The maximum of values that are not negative, which is zero if there are none."""
    return values.max(axes, keepdims=True) if values.size else values.sum(axes, keepdims=True)


def _p_norm(x: Array, axes: tuple[int, ...], order: float) -> Array:
    if order == 2:
        squares = x.real * x.real + x.imag * x.imag if x.dtype.kind == "c" else x * x
        return sqrt(squares.sum(axes, keepdims=True))
    if order == 0:
        return (x != 0).sum(axes, keepdims=True)
    if order == math.inf:
        return _largest(abs(x), axes)
    if order == -math.inf:
        return abs(x).min(axes, keepdims=True)
    return (abs(x) ** order).sum(axes, keepdims=True) ** (1 / order)


def _finish(norms: Array, axes: tuple[int, ...], keepdims: bool, dtype: np.dtype[Any]) -> Array:
    return (norms if keepdims else norms.squeeze(axes)).astype(dtype, copy=False)


def vector_norm(x: Any, /, *, axis: _Axes = None, keepdims: bool = False, ord: float = 2) -> Array:
    """The `ord`-norm of the vectors that some axes span; of all elements by default."""
    if isinstance(ord, str):
        raise ValueError(f"Invalid norm order {ord!r} for vectors")
    x, dtype = _widened(as_array(x))
    axes = normalize_axis_tuple(range(x.ndim) if axis is None else axis, x.ndim)
    return _finish(_p_norm(x, axes, 2 if ord is None else float(ord)), axes, keepdims, dtype)


def _matrix_norm(x: Array, axes: tuple[int, ...], keepdims: bool, order: Any) -> Array:
    x, dtype = _widened(x)
    if order in (None, "fro", "f"):
        norms = _p_norm(x, axes, 2)
    elif order in (2, -2, "nuc"):
        norms = fall_back(np.linalg.norm, (x, order, axes, True), None)
    elif order in (1, -1, math.inf, -math.inf):
        summed, compared = axes if abs(order) == 1 else axes[::-1]
        sums = abs(x).sum(summed, keepdims=True)
        norms = _largest(sums, compared) if order > 0 else sums.min(compared, keepdims=True)
    else:
        raise ValueError(f"Invalid norm order {order!r} for matrices")
    return _finish(norms, axes, keepdims, dtype)


def matrix_norm(x: Any, /, *, keepdims: bool = False, ord: float | str = "fro") -> Array:
    """The norm of each matrix in the last two axes. The orders 2, -2 and "nuc" use the fallback."""
    x = as_array(x)
    return _matrix_norm(x, normalize_axis_tuple((-2, -1), x.ndim), keepdims, ord)


def norm(x: Any, /, ord: Any = None, axis: _Axes = None, keepdims: bool = False) -> Array:
    """NumPy's norm: of vectors over one axis, of matrices over two, or else of all elements."""
    x = as_array(x)
    if ord is None and axis is None:
        return vector_norm(x, keepdims=keepdims)
    axes = normalize_axis_tuple(range(x.ndim) if axis is None else axis, x.ndim)
    if len(axes) == 1:
        return vector_norm(x, axis=axes, keepdims=keepdims, ord=ord)
    if len(axes) != 2:
        raise ValueError("Improper number of dimensions to norm.")
    return _matrix_norm(x, axes, keepdims, ord)
