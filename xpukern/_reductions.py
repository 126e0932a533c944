"""Reductions that are composed of the C layer's."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from ._core import (
    Array,
    _common_device,
    _find_extreme,
    add,
    asarray,
    isnan,
    maximum,
    minimum,
    multiply,
    where,
)
from ._creation import full_like
from ._fallback import fall_back
from ._manipulation import broadcast_to, check_output, deliver, expand_dims
from ._spread import std, var
from ._ufunc_methods import check_initial

__all__ = ["argmax", "argmin", "std", "var"]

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
    check_initial(initial)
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
    return deliver(result, out, "unsafe")


def _find(name: str, x: Any, axis: int | None, out: Array | None, keepdims: bool) -> Any:
    x = asarray(x, device=_common_device(name, x, out, ()))
    if x.device.type == "cpu":
        # ml_dtypes does not order NaN.
        keys = x.astype(np.float32) if x.dtype.kind == "V" else x
        return fall_back(getattr(np, name), (keys, axis, out), {"keepdims": keepdims})
    check_output(out)
    if out is not None and not np.can_cast(out.dtype, np.int64):
        raise TypeError(f"{name} cannot store its positions in an array of {out.dtype}")
    axes = tuple(range(x.ndim))
    if axis is not None:
        axes = (normalize_axis_index(axis, x.ndim or 1),)[: x.ndim]
    least = name == "argmin"
    if x.dtype.kind == "c" and x.size:
        x, least = (x == (x.min if least else x.max)(axes, keepdims=True)) | isnan(x), False
    found = _find_extreme(x, sum(1 << each for each in axes), least)
    return deliver(expand_dims(found, axes) if keepdims else found, out, "unsafe")


def argmin(
    x: Any, /, axis: int | None = None, out: Array | None = None, *, keepdims: bool = False
) -> Any:
    """The first position of the least element, or of NaN; by default, in the flattened array."""
    return _find("argmin", x, axis, out, keepdims)


def argmax(
    x: Any, /, axis: int | None = None, out: Array | None = None, *, keepdims: bool = False
) -> Any:
    """The first position of the greatest element, or of NaN; by default, in the flattened array."""
    return _find("argmax", x, axis, out, keepdims)


METHODS = {"argmax": argmax, "argmin": argmin, "std": std, "var": var}
