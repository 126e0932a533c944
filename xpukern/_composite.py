"""Numerical functions that are a few operations, which fuse."""

from __future__ import annotations

import builtins
import math
import operator
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple
from numpy.typing import DTypeLike

from ._core import (
    Array,
    _common_device,
    _frexp,
    add,
    asarray,
    maximum,
    minimum,
    multiply,
    positive,
    rint,
    sqrt,
    where,
)
from ._creation import full_like
from ._fallback import fall_back
from ._manipulation import as_array, broadcast_to, deliver

__all__ = ["clip", "frexp", "round", "std", "var"]

_Axes = int | Sequence[int] | None


# How a reduction takes in its initial value, and what stands for an element that is left out.
_COMBINERS = {
    "sum": (add, 0),
    "mean": (add, 0),
    "any": (add, 0),
    "prod": (multiply, 1),
    "all": (multiply, 1),
    "min": (minimum, None),
    "max": (maximum, None),
}


def _is_loose(bound: Any, x: Array, side: str) -> bool:
    """Whether `bound` cannot bind, as a Python integer past the end of the dtype's range."""
    if type(bound) is not int or x.dtype.kind not in "iu":
        return bound is None
    limits = np.iinfo(x.dtype)
    return bound <= limits.min if side == "min" else bound >= limits.max


def _promotes_as(value: Any) -> Any:
    return value if type(value) in (int, float, complex) else as_array(value).dtype


def clip(x: Any, /, min: Any = None, max: Any = None, out: Array | None = None, **more: Any) -> Any:
    """`x` with values outside the bounds replaced by the bounds."""
    min, max = more.pop("a_min", min), more.pop("a_max", max)
    if more:
        return fall_back(np.clip, (x, min, max, out), more)
    x = asarray(x, device=_common_device("clip", (x, min, max), out, ()))
    min, max = (
        None if _is_loose(bound, x, side) else bound for bound, side in ((min, "min"), (max, "max"))
    )
    types = [_promotes_as(bound) for bound in (min, max) if bound is not None]
    x = x.astype(np.result_type(x.dtype, *types), copy=False)
    x = x if min is None else maximum(x, min)
    return positive(x, out=out) if max is None else minimum(x, max, out=out)


def reduce_selected(
    name: str, x: Array, axis: _Axes, dtype: Any, out: Any, keepdims: bool, initial: Any, mask: Any
) -> Any:
    """A reduction with NumPy's `initial` and `where`."""
    _common_device(name, (x, initial), out, mask)
    if name == "mean" and initial is not None:
        raise TypeError("mean() takes no initial value")
    if name in ("min", "max") and initial is None:
        raise ValueError(
            f"{name} has no identity, so to use a where mask one has to give 'initial'"
        )
    combine, identity = _COMBINERS[name]
    working = np.promote_types(dtype, np.float32) if dtype.kind in "fV" else dtype
    neutral = asarray(initial if identity is None else identity, dtype, device=x.device)
    selected = broadcast_to(asarray(mask, np.bool_, device=x.device), x.shape)
    values = where(selected, x.astype(dtype, copy=False), neutral).astype(working, copy=False)
    if values.size == 0:
        result = full_like(values.any(axis, keepdims=keepdims), neutral, working)
    else:
        result = getattr(values, "sum" if name == "mean" else name)(axis, keepdims=keepdims)
    if name == "mean":
        result = result / selected.sum(axis, keepdims=keepdims).astype(working)
    elif initial is not None:
        result = combine(result, asarray(initial, dtype, device=x.device))
    result = result.astype(dtype, copy=False)
    return deliver(result, out, "no")


def frexp(x: Any, /, *outputs: Any, **more: Any) -> Any:
    """Mantissas in [0.5, 1) and int32 exponents, such that `x == mantissa * 2**exponent`."""
    x = as_array(x)
    if outputs or more or x.device.type == "cpu":
        return fall_back(np.frexp, (x, *outputs), more)
    return _frexp(x.astype(np.frexp.resolve_dtypes((x.dtype, None, None))[0], copy=False))


def round(x: Any, /, decimals: int = 0, out: Array | None = None) -> Any:
    """The nearest multiple of `10**-decimals`, ties to even, computed as NumPy does."""
    x = asarray(x, device=_common_device("round", x, out, ()))
    decimals = operator.index(decimals)
    if x.device.type == "cpu" or out is not None:
        return fall_back(np.round, (x, decimals, out), None)
    if x.dtype.kind in "iu" and decimals >= 0:
        return x.copy("K")
    if decimals == 0:
        return rint(x)
    if x.dtype.kind == "b":
        raise TypeError("booleans can be rounded only with decimals=0")
    if x.dtype.kind == "c":
        result = x.copy("K")
        result.real, result.imag = round(x.real, decimals), round(x.imag, decimals)
        return result
    scale = math.prod([10.0] * builtins.min(abs(decimals), 400))
    rounded = rint(x * scale) / scale if decimals > 0 else rint(x / scale) * scale
    return rounded.astype(x.dtype, copy=False)


def _variance(x: Array, axis: _Axes, dtype: Any, ddof: float, keepdims: bool) -> tuple[Array, Any]:
    """The variance in its working dtype, from two passes, and the dtype of the result."""
    if dtype is None:
        dtype = np.float64 if x.dtype.kind in "biu" else x.real.dtype
    component = np.promote_types(dtype, np.float32)
    working = np.promote_types(component, np.complex64 if x.dtype.kind == "c" else component)
    x = x.astype(working, copy=False)
    deviation = x - x.mean(axis, keepdims=True)
    axes = range(x.ndim) if axis is None else normalize_axis_tuple(axis, x.ndim)
    count = math.prod(x.shape[each] for each in axes)
    squares = (deviation * deviation.conj()).real if x.dtype.kind == "c" else deviation * deviation
    return squares.sum(axis, keepdims=keepdims) / builtins.max(count - float(ddof), 0.0), dtype


def _define_spread(name: str, summary: str) -> Any:
    def spread(
        x: Any,
        /,
        axis: _Axes = None,
        dtype: DTypeLike | None = None,
        out: Array | None = None,
        ddof: float = 0,
        keepdims: bool = False,
        *,
        correction: float | None = None,
        **more: Any,
    ) -> Any:
        if correction is not None and ddof != 0:
            raise ValueError("ddof and correction can't be provided simultaneously.")
        ddof = ddof if correction is None else correction
        if more or out is not None or (dtype is not None and np.dtype(dtype).kind != "f"):
            return fall_back(getattr(np, name), (x, axis, dtype, out, ddof, keepdims), more)
        variance, dtype = _variance(as_array(x), axis, dtype, ddof, keepdims)
        return (sqrt(variance) if name == "std" else variance).astype(dtype, copy=False)

    spread.__name__ = spread.__qualname__ = name
    spread.__doc__ = f"{summary} over the given axes; over all by default."
    return spread


var = _define_spread("var", "The variance")
std = _define_spread("std", "The standard deviation")
