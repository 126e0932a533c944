"""The variance and the standard deviation."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple
from numpy.typing import DTypeLike

from ._core import Array, _common_device, _one_pass_variance, asarray, maximum, sqrt
from ._core import where as select
from ._fallback import fall_back
from ._manipulation import broadcast_to, deliver, expand_dims


def _variance(
    given: Array,
    dtype: np.dtype[Any],
    axes: tuple[int, ...],
    ddof: float,
    keepdims: bool,
    mask: Any,
    mean: Any,
) -> Array:
    if mask is True and mean is None and dtype.kind == "f" and given.device.type != "cpu":
        variance = _one_pass_variance(given, sum([1 << axis for axis in axes]), dtype, ddof)
        if variance is not None:
            return expand_dims(variance, axes) if keepdims else variance
    x, count = given.astype(dtype, copy=False), math.prod(given.shape[axis] for axis in axes)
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
        axes = tuple(range(x.ndim)) if axis is None else normalize_axis_tuple(axis, x.ndim)
        result = _variance(x, working, axes, ddof, keepdims, where, mean)
        result = sqrt(result) if name == "std" else result
        return deliver(result.astype(dtype, copy=False), out, "unsafe")

    spread.__name__ = spread.__qualname__ = name
    spread.__doc__ = f"{summary} over the given axes; over all by default."
    return spread


var = _define("var", "The variance")
std = _define("std", "The standard deviation")
