"""Numerical functions that are a few operations, which fuse."""

from __future__ import annotations

import builtins
import math
import operator
from typing import Any

import numpy as np

from ._core import (
    Array,
    _common_device,
    _frexp,
    asarray,
    maximum,
    minimum,
    positive,
    rint,
)
from ._fallback import fall_back
from ._manipulation import as_array

__all__ = ["clip", "frexp", "round"]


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
