"""`pad`. Each axis in turn is moved to the front and extended; its start as a reversed end."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from ._core import Array, _common_device, asarray, empty, floor, rint, where
from ._creation import arange
from ._fallback import fall_back
from ._manipulation import moveaxis
from ._quantiles import median

__all__ = ["pad"]

_STATISTICS: dict[str, Callable[..., Any]] = {
    "maximum": np.max,
    "mean": np.mean,
    "median": median,
    "minimum": np.min,
}
# The keyword that each mode takes.
_KEYWORDS = {
    "constant": "constant_values",
    "linear_ramp": "end_values",
    **dict.fromkeys(["reflect", "symmetric"], "reflect_type"),
    **dict.fromkeys(_STATISTICS, "stat_length"),
    **dict.fromkeys(["edge", "empty", "wrap"]),
}


def _widths(pad_width: Any, ndim: int) -> Any:
    if isinstance(pad_width, dict):
        by_axis, pad_width = pad_width, [(0, 0)] * ndim
        for axis, width in by_axis.items():
            pad_width[axis] = width if isinstance(width, tuple) else (width, width)
    if np.asarray(pad_width).dtype.kind != "i":
        raise TypeError("`pad_width` must be of integral type.")
    return _lengths(pad_width, ndim)


def _pairs(values: Any, ndim: int) -> Any:
    """A value for each end of each axis."""
    return np.broadcast_to(np.asarray(values), (ndim, 2))


def _lengths(values: Any, ndim: int) -> Any:
    lengths = np.round(np.asarray(values)).astype(np.int64)
    if (lengths < 0).any():
        raise ValueError("a width or length cannot be negative")
    return _pairs(lengths, ndim).tolist()


def _settings(mode: str, options: dict[str, Any], x: Array) -> Any:
    """The value of the mode's keyword at each end of each axis."""
    keyword = _KEYWORDS[mode]
    if unknown := set(options) - {keyword}:
        raise ValueError(f"unsupported keyword arguments for mode '{mode}': {unknown}")
    if keyword == "stat_length":
        length = options.get(keyword)
        return _lengths(max(x.shape, default=0) if length is None else length, x.ndim)
    return _pairs(options.get(keyword or "", 0), x.ndim)


def _repeat_into(line: Array, filled: int, mode: str, is_odd: bool) -> None:
    """Continues the first `filled` slices to the end, doubling them at each step."""
    while filled < len(line):
        source = line[:filled] if mode == "wrap" else line[:filled][::-1][mode == "reflect" :]
        source = source[: len(line) - filled]
        if is_odd:
            source = 2 * line[filled - 1 : filled] - source
        line[filled : filled + len(source)] = source
        filled += len(source)


def _ramp(edge: Array, end: Any, width: int) -> Array:
    """From just after `edge` to `end`, rounded as by `np.linspace`."""
    working = np.result_type(edge.dtype, end, 1.0)
    distance = edge.astype(working, copy=False) - working.type(end)
    step = distance / width
    places = arange(width - 1, -1, -1, device=edge.device).astype(working)
    places = places.reshape(-1, *[1] * (edge.ndim - 1))
    ramp: Array = where(step.all(), places * step, places / width * distance) + working.type(end)
    return floor(ramp) if edge.dtype.kind in "iu" else ramp


def _extend(line: Array, filled: int, mode: str, setting: Any) -> None:
    """Fills `line` after its first `filled` slices."""
    edge, rest = line[filled - 1 : filled], line[filled:]
    if mode == "constant":
        # As a list item, a value that the dtype cannot hold raises NumPy's error.
        rest[...] = np.array([setting], line.dtype)[0]
    elif mode == "linear_ramp":
        rest[...] = _ramp(edge, setting, len(rest))
    elif mode in _STATISTICS:
        value = _STATISTICS[mode](line[max(filled - setting, 0) : filled], axis=0)
        rest[...] = rint(value) if line.dtype.kind in "iu" and value.dtype.kind == "f" else value
    elif mode == "edge" or filled == 1:
        rest[...] = edge
    else:
        _repeat_into(line, filled, mode, setting == "odd")


@np.errstate(all="ignore")
def pad(x: Any, /, pad_width: Any, mode: Any = "constant", **options: Any) -> Any:
    """`x` with `pad_width` more elements before and after each axis.

    The modes and their keywords are NumPy's: "constant" (`constant_values`), "edge", "wrap",
    "reflect" and "symmetric" (`reflect_type`), "linear_ramp" (`end_values`), "maximum", "mean",
    "median" and "minimum" (`stat_length`), and "empty". A callable uses the fallback.
    """
    if callable(mode):
        return fall_back(np.pad, (x, pad_width, mode), options)
    x = asarray(x, device=_common_device("pad", x, (), (pad_width, options)))
    if mode not in _KEYWORDS:
        raise ValueError(f"mode '{mode}' is not supported")
    widths, settings = _widths(pad_width, x.ndim), _settings(mode, options, x)
    inner, shape = [], []
    for axis, (length, (before, after)) in enumerate(zip(x.shape, widths, strict=True)):
        if length == 0 and before + after and mode not in ("constant", "empty"):
            raise ValueError(f"can't extend empty axis {axis} in mode '{mode}'")
        inner.append(slice(before, before + length))
        shape.append(before + length + after)
    is_fortran = x.flags.f_contiguous and not x.flags.c_contiguous
    result = empty(shape, x.dtype, "F" if is_fortran else "C", device=x.device)
    result[*inner, ...] = x
    if mode == "empty" or result.size == 0:
        return result
    for axis, length in enumerate(x.shape):
        line = moveaxis(result[..., :, *inner[axis + 1 :]], axis, 0)
        (before, after), (first, last) = widths[axis], settings[axis]
        if before:
            _extend(line[: before + length][::-1], length, mode, first)
        if before and mode in _STATISTICS and min(first, last) >= length:
            line[before + length :] = line[0]
        elif after:
            _extend(line[before:], length, mode, last)
    return result
