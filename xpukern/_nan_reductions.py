"""Reductions and scans that leave NaNs out."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from ._core import Array, _common_device, asarray, isnan
from ._core import where as select
from ._dtypes import kind_of
from ._manipulation import broadcast_to, check_output, deliver

__all__ = [
    "nanargmax",
    "nanargmin",
    "nancumprod",
    "nancumsum",
    "nanmax",
    "nanmean",
    "nanmin",
    "nanprod",
    "nanstd",
    "nansum",
    "nanvar",
]

_Axes = int | Sequence[int] | None
_Dtype = DTypeLike | None


def _can_be_nan(x: Array) -> bool:
    return kind_of(x.dtype) in "fc"


def _replacing_nan(x: Array, value: float) -> Array:
    return select(isnan(x), x.dtype.type(value), x) if _can_be_nan(x) else x


def _named(function: Callable[..., Any], name: str, summary: str) -> Any:
    function.__name__ = function.__qualname__ = name
    function.__doc__ = summary
    return np.errstate(all="ignore")(function)


def _define_total(name: str, identity: int, noun: str) -> Any:
    def total(
        x: Any,
        /,
        axis: _Axes = None,
        dtype: _Dtype = None,
        out: Array | None = None,
        keepdims: bool = False,
        initial: Any = None,
        where: Any = True,
    ) -> Any:
        x = asarray(x, device=_common_device(name, (x, initial), out, where))
        reduce = getattr(_replacing_nan(x, identity), name.removeprefix("nan"))
        check_output(out)
        return reduce(axis, dtype, out, keepdims, initial, where)

    return _named(total, name, f"The {noun} over the given axes, with NaN as {identity}.")


nansum = _define_total("nansum", 0, "sum")
nanprod = _define_total("nanprod", 1, "product")


def _define_scan(name: str, identity: int, noun: str) -> Any:
    def scan(
        x: Any, /, axis: int | None = None, dtype: _Dtype = None, out: Array | None = None
    ) -> Any:
        x = asarray(x, device=_common_device(name, x, out, ()))
        return getattr(np, name.removeprefix("nan"))(_replacing_nan(x, identity), axis, dtype, out)

    return _named(scan, name, f"The running {noun}s along an axis, with NaN as {identity}.")


nancumsum = _define_scan("nancumsum", 0, "sum")
nancumprod = _define_scan("nancumprod", 1, "product")


def _define_extreme(name: str, ufunc: np.ufunc, adjective: str) -> Any:
    def extreme(
        x: Any,
        /,
        axis: _Axes = None,
        out: Array | None = None,
        keepdims: bool = False,
        initial: Any = None,
        where: Any = True,
    ) -> Any:
        x = asarray(x, device=_common_device(name, (x, initial), out, where))
        more = {"where": where} if initial is None else {"where": where, "initial": initial}
        # NumPy 2.4's `ufunc.reduce` leaks its arguments when an override raises.
        result = x.__array_ufunc__(ufunc, "reduce", x, axis=axis, keepdims=keepdims, **more)
        return deliver(result, out, "unsafe")

    return _named(extreme, name, f"The {adjective} element over the given axes that is not NaN.")


nanmin = _define_extreme("nanmin", np.fmin, "least")
nanmax = _define_extreme("nanmax", np.fmax, "greatest")


def _define_position(name: str, loser: float, adjective: str) -> Any:
    def position(
        x: Any, /, axis: int | None = None, out: Array | None = None, *, keepdims: bool = False
    ) -> Any:
        x = asarray(x, device=_common_device(name, x, out, ()))
        if _can_be_nan(x) and x.size and isnan(x).all(axis).any():
            raise ValueError("All-NaN slice encountered")
        find = getattr(np, name.removeprefix("nan"))
        return find(_replacing_nan(x, loser), axis, out, keepdims=keepdims)

    return _named(position, name, f"The index of the {adjective} element, with NaN as {loser}.")


nanargmin = _define_position("nanargmin", math.inf, "least")
nanargmax = _define_position("nanargmax", -math.inf, "greatest")


def _counted(x: Array, mask: Any, dtype: _Dtype, out: Any) -> Any:
    """Where `x` has the elements for a mean or variance, which must itself be able to be NaN."""
    if not _can_be_nan(x):
        return mask
    for name, given in (("dtype", dtype), ("out", getattr(out, "dtype", None))):
        if given is not None and kind_of(np.dtype(given)) not in "fc":
            raise TypeError(f"if the array is inexact, then {name} must be inexact")
    if mask is True:
        return ~isnan(x)
    return ~isnan(x) & broadcast_to(asarray(mask, np.bool_, device=x.device), x.shape)


@np.errstate(all="ignore")
def nanmean(
    x: Any,
    /,
    axis: _Axes = None,
    dtype: _Dtype = None,
    out: Array | None = None,
    keepdims: bool = False,
    *,
    where: Any = True,
) -> Any:
    """The mean over the given axes of the elements that are not NaN."""
    x = asarray(x, device=_common_device("nanmean", x, out, where))
    mean = x.mean(axis, dtype, keepdims=keepdims, where=_counted(x, where, dtype, out))
    return deliver(mean, out, "unsafe")


def _define_spread(name: str, noun: str) -> Any:
    def spread(
        x: Any,
        /,
        axis: _Axes = None,
        dtype: _Dtype = None,
        out: Array | None = None,
        ddof: float = 0,
        keepdims: bool = False,
        *,
        where: Any = True,
        mean: Any = None,
        correction: float | None = None,
    ) -> Any:
        x = asarray(x, device=_common_device(name, (x, mean), out, where))
        counted = _counted(x, where, dtype, out)
        more = {"where": counted, "mean": mean, "correction": correction}
        result = getattr(x, name.removeprefix("nan"))(axis, dtype, None, ddof, keepdims, **more)
        if (lost := correction or ddof) and _can_be_nan(x):
            # With no degree of freedom, `var` divides by zero.
            is_defined = counted.sum(axis, keepdims=keepdims) > lost
            result = select(is_defined, result, result.dtype.type(math.nan))
        return deliver(result, out, "unsafe")

    return _named(spread, name, f"The {noun} over the given axes of the elements that are not NaN.")


nanvar = _define_spread("nanvar", "variance")
nanstd = _define_spread("nanstd", "standard deviation")
