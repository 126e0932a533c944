"""What elementwise functions need beyond one operation: masks, and the standard's special cases."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from . import _core
from ._core import (
    Array,
    Device,
    _assign_where,
    _common_device,
    asarray,
    divide,
    isinf,
    positive,
    power,
)
from ._dtypes import kind_of
from ._fallback import fall_back
from ._manipulation import as_array, check_output
from ._settings import config

__all__ = ["floor_divide", "pow"]


def promotes_as(value: Any) -> Any:
    """What `np.result_type` needs of an operand: a Python number itself, or else its dtype."""
    return value if type(value) in (int, float, complex) else as_array(value).dtype


def _as_mask(where: Any, device: Device) -> Array:
    if isinstance(where, Array | np.ndarray) and where.dtype != np.bool_:
        raise TypeError(f"where must be an array of booleans, got {where.dtype}")
    return asarray(where, np.bool_, device=device)


def store(values: Array, out: Array | None, where: Any = True) -> Array:
    """Finishes as a ufunc does, on an xpu. With no `out`, what the mask leaves out is zero."""
    if out is None and where is True:
        return values
    mask = _as_mask(where, values.device)
    if out is None:
        return _core.where(mask, values, values.dtype.type(0))
    check_output(out)
    shape = np.broadcast_shapes(values.shape, mask.shape, out.shape)
    if shape != out.shape:
        raise ValueError(f"expected an output of shape {shape}, got {out.shape}")
    values = values.astype(out.dtype, casting="same_kind", copy=False)
    if where is True:
        out[...] = values
    else:
        _assign_where(out, mask, values)
    return out


def apply_where(ufunc: np.ufunc, inputs: Sequence[Any], out: Any, dtype: Any, where: Any) -> Any:
    """`ufunc(*inputs, out, dtype=dtype, where=where)`, which fuses into one kernel."""
    device = _common_device(ufunc.__name__, inputs, out, where) or Device()
    if device.type == "cpu":
        return fall_back(ufunc, inputs, {"out": out, "dtype": dtype, "where": where})
    function = getattr(_core, ufunc.__name__)
    with config(device=device):
        try:
            values = function(*inputs, dtype=dtype)
        except ValueError:
            if ufunc is not np.power:
                raise
            # A negative integer exponent is an error only where the mask selects it.
            base, exponent = inputs
            dtype = np.result_type(*map(promotes_as, inputs)) if dtype is None else dtype
            values = power(base, store(asarray(exponent, dtype), None, where), dtype=dtype)
    return store(values, out, where)


def _may_take_root(exponent: Any) -> bool:
    """Whether `power` may compute a square root, as it does for a scalar exponent of one half."""
    if isinstance(exponent, float | int | np.generic):
        return bool(exponent == 0.5)
    # NumPy takes a broadcast exponent for a scalar too.
    is_on_xpu = isinstance(exponent, Array) and exponent.device.type == "xpu"
    return not is_on_xpu and np.asarray(exponent).dtype.kind in "fV" and 0.5 in np.asarray(exponent)


def _without_signs_under_root(base: Any, exponent: Any, device: Device) -> Any:
    if type(base) is float and (base == 0 or base == -math.inf):
        # Both are exact in the dtype that a Python float would take.
        base = np.result_type(base, np.asarray(exponent)).type(base)
    if type(base) in (int, float, complex):
        return base
    base = asarray(base, device=device)
    if kind_of(base.dtype) != "f":
        return base
    is_special = (base == 0) | (base == -math.inf)
    if np.ndim(exponent):
        is_special = is_special & asarray(np.asarray(exponent) == 0.5, device=device)
    return _core.where(is_special, abs(base), base)


def pow(
    x1: Any,
    x2: Any,
    /,
    out: Array | None = None,
    *,
    dtype: DTypeLike | None = None,
    where: Any = True,
    **more: Any,
) -> Array:
    """`power`, with IEEE 754's results for `pow(-inf, 0.5)` and `pow(-0.0, 0.5)`: inf and 0."""
    if _may_take_root(x2):
        device = _common_device("power", (x1, x2), out, where)
        x1 = _without_signs_under_root(x1, x2, device or Device())
    return power(x1, x2, out, dtype=dtype, where=where, **more)


def floor_divide(
    x1: Any,
    x2: Any,
    /,
    out: Array | None = None,
    *,
    dtype: DTypeLike | None = None,
    where: Any = True,
    **more: Any,
) -> Array:
    """`x1 // x2`, except that with an infinite operand it is `x1 / x2`: `inf`, zero or NaN."""
    with config(device=_common_device("floor_divide", (x1, x2), out, where) or Device()):
        result = _core.floor_divide(x1, x2, dtype=dtype, **more)
        if kind_of(result.dtype) == "f":
            with np.errstate(all="ignore"):
                a, b = (
                    result.dtype.type(x) if np.isscalar(x) else asarray(x, result.dtype)
                    for x in (x1, x2)
                )
                result = _core.where(isinf(a) | isinf(b), divide(a, b), result)
    return result if out is None and where is True else positive(result, out, where=where)
