"""Numerical functions that are a few operations, which fuse."""

from __future__ import annotations

import builtins
import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from ._core import (
    Array,
    Device,
    _common_device,
    _frexp,
    asarray,
    floor_divide,
    maximum,
    minimum,
    positive,
    remainder,
    rint,
)
from ._dtypes import kind_of
from ._elementwise import promotes_as, store
from ._fallback import fall_back
from ._settings import config

__all__ = ["clip", "divmod", "frexp", "round"]


def _is_loose(bound: Any, x: Array, side: str) -> bool:
    """Whether `bound` cannot bind, as a Python integer past the end of the dtype's range."""
    if type(bound) is not int or x.dtype.kind not in "iu":
        return bound is None
    limits = np.iinfo(x.dtype)
    return bound <= limits.min if side == "min" else bound >= limits.max


def promoting_clip(
    x: Any, /, min: Any = None, max: Any = None, out: Array | None = None, **more: Any
) -> Any:
    """`x` with values outside the bounds replaced by the bounds, whose dtypes promote with it."""
    min, max, where = more.pop("a_min", min), more.pop("a_max", max), more.pop("where", True)
    x = asarray(x, device=_common_device("clip", (x, min, max), out, where))
    if more:
        return fall_back(np.clip, (x, min, max, out), more | {"where": where})
    min, max = (
        None if _is_loose(bound, x, side) else bound for bound, side in ((min, "min"), (max, "max"))
    )
    types = [promotes_as(bound) for bound in (min, max) if bound is not None]
    x = x.astype(np.result_type(x.dtype, *types), copy=False)
    if max is None:
        return positive(x, out, where=where) if min is None else maximum(x, min, out, where=where)
    return minimum(x if min is None else maximum(x, min), max, out, where=where)


def _in_dtype_of(x: Array, bound: Any) -> Any:
    """The nearest bound that has the dtype of `x`, unless it is of a higher kind."""
    if bound is None or type(bound) in (int, float, complex):
        return bound
    bound = asarray(bound, device=x.device)
    kinds = kind_of(x.dtype) + kind_of(bound.dtype)
    if bound.dtype != x.dtype and set(kinds) <= set("iu"):
        limits = np.iinfo(x.dtype)
        return promoting_clip(bound, limits.min, limits.max).astype(x.dtype)
    keeps_kind = kinds[0] == "c" or (kinds[0] == "f" and kinds[1] != "c")
    return bound.astype(x.dtype, copy=False) if keeps_kind else bound


def clip(x: Any, /, min: Any = None, max: Any = None, out: Array | None = None, **more: Any) -> Any:
    """`x` with values outside the bounds replaced by the bounds.

    The result has the dtype of `x`, unless a bound is of a higher kind, as floats are for integers.
    """
    min, max = more.pop("a_min", min), more.pop("a_max", max)
    x = asarray(x, device=_common_device("clip", (x, min, max), out, more))
    return promoting_clip(x, _in_dtype_of(x, min), _in_dtype_of(x, max), out, **more)


def _store_pair(
    ufunc: np.ufunc, compute: Callable[..., Any], inputs: Any, outputs: Any, options: dict[str, Any]
) -> Any:
    """Runs a ufunc that has two results."""
    out, where = outputs or options.get("out", (None, None)), options.get("where", True)
    device = _common_device(ufunc.__name__, inputs, out, where) or Device()
    is_plain = isinstance(out, tuple) and len(out) == 2 and options.keys() <= {"out", "where"}
    if device.type == "cpu" or not is_plain or (outputs and "out" in options):
        return fall_back(ufunc, (*inputs, *outputs), options)
    with config(device=device):
        results = compute(*inputs)
    # The first write must not change what the second one selects.
    where = where.copy() if isinstance(where, Array) else where
    return tuple(store(values, each, where) for values, each in zip(results, out, strict=True))


def divmod(x1: Any, x2: Any, /, *outputs: Any, **options: Any) -> Any:
    """`floor_divide` and `remainder` as a pair."""

    def compute(*operands: Any) -> tuple[Array, Array]:
        return floor_divide(*operands), remainder(*operands)

    return _store_pair(np.divmod, compute, (x1, x2), outputs, options)


def frexp(x: Any, /, *outputs: Any, **options: Any) -> Any:
    """Mantissas in [0.5, 1) and int32 exponents, such that `x == mantissa * 2**exponent`."""

    def compute(x: Any) -> tuple[Array, Array]:
        x = asarray(x)
        return _frexp(x.astype(np.frexp.resolve_dtypes((x.dtype, None, None))[0], copy=False))

    return _store_pair(np.frexp, compute, (x,), outputs, options)


def round(x: Any, /, decimals: int = 0, out: Array | None = None) -> Any:
    """The nearest multiple of `10**-decimals`, ties to even, computed as NumPy does."""
    x = asarray(x, device=_common_device("round", x, out, ()))
    decimals = operator.index(decimals)
    if x.device.type == "cpu":
        return fall_back(np.round, (x, decimals, out), None)
    if out is not None:
        return store(round(x, decimals), out)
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
