"""Reductions that are composed of the C layer's."""

from __future__ import annotations

import builtins
import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple
from numpy.typing import DTypeLike

from . import _core
from ._core import (
    Array,
    _common_device,
    add,
    asarray,
    maximum,
    minimum,
    multiply,
    sqrt,
    where,
)
from ._creation import full_like
from ._fallback import fall_back
from ._manipulation import as_array, broadcast_to, deliver

__all__ = ["std", "var"]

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

METHODS = {"var": var, "std": std}


def _reduce_with(reduction: Callable[..., Any], ufunc: np.ufunc) -> Callable[..., Any]:
    def reduce(x: Any, axis: Any = 0, dtype: Any = None, out: Any = (None,), **more: Any) -> Any:
        if ufunc in (np.add, np.multiply):
            return reduction(x, axis, dtype, *out, **more)
        if dtype is None:
            return reduction(x, axis, *out, **more)
        return fall_back(ufunc.reduce, (x, axis, dtype, *out), more)

    return reduce


for _name, _ufunc in {
    "sum": np.add,
    "prod": np.multiply,
    "min": np.minimum,
    "max": np.maximum,
    "any": np.logical_or,
    "all": np.logical_and,
}.items():
    _core._implementations[_ufunc.reduce] = _reduce_with(getattr(_core, _name), _ufunc)
