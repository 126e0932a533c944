"""Medians and quantiles, with and without NaNs, read from sorted rows."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from ._core import Array, _common_device, asarray, isnan, where
from ._fallback import fall_back
from ._manipulation import deliver

__all__ = ["median", "nanmedian", "nanpercentile", "nanquantile", "percentile", "quantile"]

_Axes = int | Sequence[int] | None


class _SortedRows:
    """An array with one sorted row for each result. NaNs come last, and may be left out."""

    def __init__(self, x: Array, axis: _Axes, keepdims: bool, skips_nan: bool) -> None:
        axes = range(x.ndim) if axis is None else sorted(normalize_axis_tuple(axis, x.ndim))
        others = [each for each in range(x.ndim) if each not in axes]
        kept = [1 if each in axes else length for each, length in enumerate(x.shape)]
        self.result_shape = kept if keepdims else [kept[each] for each in others]
        self.length = math.prod(x.shape[each] for each in axes)
        rows = x.transpose([*others, *axes]).reshape(math.prod(kept), self.length)
        self.values: Any = np.sort(rows)
        can_be_nan = x.dtype.kind not in "biu" and x.size > 0
        self.spreads_nan, self.is_ragged = can_be_nan and not skips_nan, can_be_nan and skips_nan
        # One for all rows on the host, or a column on the device.
        self.count: Any = np.array([[self.length]])
        if self.is_ragged:
            self.count = (~isnan(self.values)).sum(1, keepdims=True)

    def at(self, positions: Any) -> Any:
        """The columns at some whole numbers; those that are out of range give the nearest."""
        indices = np.maximum(np.minimum(positions.astype(np.int64), self.count - 1), 0)
        if self.is_ragged:
            return np.take_along_axis(self.values, indices, 1)
        return np.take(self.values, indices[0], 1)

    def finish(self, columns: Array, leading_shape: tuple[int, ...], out: Any) -> Any:
        if self.spreads_nan:
            last = self.values[:, -1:]
            columns = where(isnan(last), last.astype(columns.dtype, copy=False), columns)
        return deliver(columns.T.reshape([*leading_shape, *self.result_shape]), out, "same_kind")


def _define_median(name: str, summary: str) -> Any:
    @np.errstate(all="ignore")
    def median(
        x: Any,
        /,
        axis: _Axes = None,
        out: Array | None = None,
        overwrite_input: bool = False,
        keepdims: bool = False,
    ) -> Any:
        x = asarray(x, device=_common_device(name, x, out, ()))
        rows = _SortedRows(x, axis, keepdims, name == "nanmedian")
        if rows.is_ragged:
            middle = rows.at((rows.count - [1, 0]) // 2)
            # The mean of a number and itself could overflow.
            result = where(rows.count & 1, middle[:, :1], middle.mean(1, keepdims=True))
        else:
            middle = rows.values[:, (rows.length - 1) // 2 : rows.length // 2 + 1]
            result = middle.mean(1, keepdims=True)
        return rows.finish(result, (), out)

    median.__name__ = median.__qualname__ = name
    median.__doc__ = f"{summary} over the given axes; over all by default."
    return median


median = _define_median("median", "The median")
nanmedian = _define_median("nanmedian", "The median of the elements that are not NaN,")


def _plotting_position(alpha: float, beta: float) -> Callable[[Any, Any], Any]:
    return lambda n, q: n * q + (alpha + q * (1 - alpha - beta)) - 1


def _between(position: Any) -> Any:
    return (np.floor(position) + np.ceil(position)) / 2


# Where each method finds the quantile `q` among `n` sorted elements, counting from 0. These run on
# the host, or on the device if `n` differs between rows. The first kind picks an element.
_PICKING: dict[str, Callable[[Any, Any], Any]] = {
    "inverted_cdf": lambda n, q: np.ceil(n * q - 1),
    "closest_observation": lambda n, q: np.rint(n * q) - 1,
    "lower": lambda n, q: np.floor((n - 1) * q),
    "higher": lambda n, q: np.ceil((n - 1) * q),
    "nearest": lambda n, q: np.rint((n - 1) * q),
}
_INTERPOLATING: dict[str, Callable[[Any, Any], Any]] = {
    "averaged_inverted_cdf": lambda n, q: n * q - 1,
    "interpolated_inverted_cdf": _plotting_position(0, 1),
    "hazen": _plotting_position(0.5, 0.5),
    "weibull": _plotting_position(0, 0),
    "linear": lambda n, q: (n - 1) * q,
    "median_unbiased": _plotting_position(1 / 3, 1 / 3),
    "normal_unbiased": _plotting_position(3 / 8, 3 / 8),
    "midpoint": lambda n, q: _between((n - 1) * q),
}


def _interpolate(rows: _SortedRows, positions: Any, method: str, dtype: np.dtype[Any]) -> Array:
    whole = np.floor(positions)
    share = positions - whole
    if method == "averaged_inverted_cdf":
        share = np.where(share == 0, 0.5, 1.0)
    below, above = (rows.at(each).astype(dtype, copy=False) for each in (whole, whole + 1))
    # Measuring from the nearer end makes the result exact at both.
    is_upper = share >= 0.5
    offset = asarray(np.where(is_upper, share - 1, share), dtype, device=below.device)
    nearer = where(asarray(is_upper, device=below.device), above, below)
    result: Array = nearer + (above - below) * offset
    return result


def _fractions(q: Any, scale: int) -> Any:
    fractions = np.asarray(q)
    if fractions.dtype.kind not in "biuf":
        fractions = fractions.astype(np.float64, casting="same_kind")
    fractions = fractions if scale == 1 else np.asarray(fractions / scale)
    if not ((fractions >= 0) & (fractions <= 1)).all():
        raise ValueError(f"q must be in the range [0, {scale}]")
    if fractions.ndim > 2:
        raise ValueError("q must have at most two axes")
    return fractions


def _quantiles(rows: _SortedRows, fractions: Any, method: str, is_weak: bool) -> Any:
    """A column for each fraction. A weak one is a Python number, which has no say in the dtype."""
    values, is_real = rows.values, fractions.dtype.kind == "f"
    given = fractions.dtype if is_real else np.dtype(np.float64)
    if is_weak:
        dtype = np.dtype(np.float64) if values.dtype.kind in "biu" else values.dtype
    else:
        dtype = np.result_type(values.dtype, given)
    picks = method in _PICKING or (method == "linear" and not is_real)
    if rows.length == 0:
        nothing = values.mean(1, keepdims=True)
        return nothing * asarray(np.ones(fractions.size), nothing.dtype, device=values.device)
    working = np.promote_types(given, np.float32)
    q = fractions.reshape(-1).astype(working)
    q = asarray(q, device=values.device) if rows.is_ragged else q
    positions = (_PICKING | _INTERPOLATING)[method](rows.count.astype(working), q)
    return rows.at(positions) if picks else _interpolate(rows, positions, method, dtype)


def _define_quantile(name: str, scale: int) -> Any:
    skips_nan = name.startswith("nan")

    @np.errstate(all="ignore")
    def quantile(
        x: Any,
        /,
        q: Any,
        axis: _Axes = None,
        out: Array | None = None,
        overwrite_input: bool = False,
        method: str = "linear",
        keepdims: bool = False,
        *,
        weights: Any = None,
    ) -> Any:
        if weights is not None:
            arguments = x, q, axis, out, overwrite_input, method, keepdims
            return fall_back(getattr(np, name), arguments, {"weights": weights})
        x = asarray(x, device=_common_device(name, x, out, q))
        if x.dtype.kind == "c":
            raise TypeError(f"{name} takes an array of real numbers")
        if method not in (methods := [*_PICKING, *_INTERPOLATING]):
            raise ValueError(f"{method!r} is not a valid method; use one of {methods}")
        fractions = _fractions(q, scale)
        rows = _SortedRows(x, axis, keepdims, skips_nan)
        if rows.length == 0 and not skips_nan:
            raise IndexError(f"an empty axis has no {name}")
        columns = _quantiles(rows, fractions, method, type(q) in (int, float))
        return rows.finish(columns, fractions.shape, out)

    among = " of the elements that are not NaN" if skips_nan else ""
    quantile.__name__ = quantile.__qualname__ = name
    quantile.__doc__ = (
        f"The {name.removeprefix('nan')}s `q` (0 to {scale}){among} over the given axes.\n\n"
        "The axes of `q` come first. `method` is any of NumPy's; `weights` uses the fallback."
    )
    return quantile


quantile = _define_quantile("quantile", 1)
percentile = _define_quantile("percentile", 100)
nanquantile = _define_quantile("nanquantile", 1)
nanpercentile = _define_quantile("nanpercentile", 100)
