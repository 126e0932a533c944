"""The variance and the standard deviation."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple
from numpy.typing import DTypeLike

from ._core import Array, _common_device, _join_parts, _strided, asarray, maximum, sqrt
from ._core import where as select
from ._fallback import fall_back
from ._manipulation import broadcast_to, deliver

_SAMPLE_SHARE = _MAX_STRIPES = 16
_MAX_AXES = 32
# Smaller data is still in a GPU's cache for a second pass.
_MIN_ONE_PASS_BYTES = 1 << 25


def _rough_mean(x: Array, axes: tuple[int, ...], dtype: np.dtype[Any]) -> Array:
    """The mean of a sixteenth of `x`, taken in stripes so that a trend does not mislead it."""
    axis = max(axes, key=x.shape.__getitem__)
    length, stride = x.shape[axis], x.strides[axis]
    stripes = min(length // _SAMPLE_SHARE, _MAX_STRIPES)
    shape, strides = list(x.shape), list(x.strides)
    shape[axis] = -(-length // (stripes * _SAMPLE_SHARE))
    sample = _strided(x, [stripes, *shape], [length // stripes * stride, *strides])
    return sample.mean((0, *[each + 1 for each in axes]), dtype, keepdims=True)[0]


def _squares_in_one_pass(deviation: Array, axes: tuple[int, ...], keepdims: bool) -> Array:
    """The sum of squared deviations, corrected from those around the rough mean.

    That mean is within 4 standard deviations of the true one whatever the data, so the
    correction cancels at most four bits.
    """
    count = math.prod(deviation.shape[axis] for axis in axes)
    dtype = np.promote_types(deviation.dtype, np.complex64)
    sums = _join_parts(deviation, deviation * deviation, dtype).sum(axes, keepdims=keepdims)
    return maximum(sums.imag - sums.real * (sums.real / count), 0)


def _variance(
    given: Array,
    dtype: np.dtype[Any],
    axes: tuple[int, ...],
    ddof: float,
    keepdims: bool,
    mask: Any,
    mean: Any,
) -> Array:
    x, count = given.astype(dtype, copy=False), math.prod(given.shape[axis] for axis in axes)
    is_plain = mask is True and mean is None and dtype.kind == "f" and x.device.type != "cpu"
    is_long = any(x.shape[axis] >= 4 * _SAMPLE_SHARE for axis in axes)
    if is_plain and is_long and given.nbytes >= _MIN_ONE_PASS_BYTES and x.ndim < _MAX_AXES:
        squares = _squares_in_one_pass(x - _rough_mean(given, axes, dtype), axes, keepdims)
        return squares / max(count - ddof, 0.0)
    deviation: Array = x - (np.mean(x, axes, keepdims=True, where=mask) if mean is None else mean)
    squares = (deviation * deviation.conj()).real if x.dtype.kind == "c" else deviation * deviation
    if mask is True:
        return squares.sum(axes, keepdims=keepdims) / max(count - ddof, 0.0)
    mask = broadcast_to(asarray(mask, np.bool_, device=x.device), x.shape)
    freedom = maximum(mask.sum(axes, keepdims=keepdims) - ddof, 0).astype(squares.dtype)
    return select(mask, squares, 0).sum(axes, keepdims=keepdims) / freedom


def _define(name: str, summary: str) -> Any:
    def spread(
        x: Any,
        /,
        axis: int | Sequence[int] | None = None,
        dtype: DTypeLike | None = None,
        out: Array | None = None,
        ddof: float = 0,
        keepdims: bool = False,
        *,
        where: Any = True,
        mean: Any = None,
        correction: float | None = None,
    ) -> Any:
        if correction is not None and ddof != 0:
            raise ValueError("ddof and correction can't be provided simultaneously.")
        ddof = float(ddof if correction is None else correction)
        x = asarray(x, device=_common_device(name, (x, mean), out, where))
        if dtype is None:
            dtype = np.float64 if x.dtype.kind in "biu" else x.real.dtype
        elif np.dtype(dtype).kind not in "fV":
            more = {"where": where} | ({} if mean is None else {"mean": mean})
            return fall_back(getattr(np, name), (x, axis, dtype, out, ddof, keepdims), more)
        working = np.promote_types(dtype, np.complex64 if x.dtype.kind == "c" else np.float32)
        axes = normalize_axis_tuple(range(x.ndim) if axis is None else axis, x.ndim)
        result = _variance(x, working, axes, ddof, keepdims, where, mean)
        result = sqrt(result) if name == "std" else result
        return deliver(result.astype(dtype, copy=False), out, "unsafe")

    spread.__name__ = spread.__qualname__ = name
    spread.__doc__ = f"{summary} over the given axes; over all by default."
    return spread


var = _define("var", "The variance")
std = _define("std", "The standard deviation")
