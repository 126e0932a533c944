"""Counting values in bins."""

from __future__ import annotations

import operator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._core import (
    Array,
    _common_device,
    _count_in_bins,
    _join_parts,
    _sum_runs,
    asarray,
    maximum,
    where,
    zeros,
)
from ._fallback import fall_back
from ._scans import cumsum
from ._sets import run_starts
from ._sorting import searchsorted, sort_lines

__all__ = ["bincount", "histogram", "histogram_bin_edges"]


def _add_up(bins: Array, weights: Array, count: int) -> Array:
    """The sum of each bin's weights. Sorting fixes their order, which atomics would not."""
    if bins.size == 0:
        return zeros(count, weights.dtype, device=bins.device)
    bins, order = sort_lines(bins.astype(np.min_scalar_type(count)))
    sizes = _count_in_bins(bins, count)
    ends, weights = cumsum(sizes), weights[order]
    last = maximum(ends - 1, 0)
    if weights.dtype.kind in "biu":
        totals = cumsum(weights)
        first = (ends - sizes) % bins.size
        sums = totals[last] - totals[first] + weights[first]
    elif weights.dtype.kind == "c":
        starts = run_starts(bins)
        real, imaginary = (_sum_runs(part, starts)[last] for part in (weights.real, weights.imag))
        sums = _join_parts(real, imaginary, np.complex128)
    else:
        sums = _sum_runs(weights, run_starts(bins))[last]
    return where(sizes, sums, 0).astype(weights.dtype, copy=False)


def bincount(x: Any, /, weights: Any = None, minlength: int = 0) -> Any:
    """How often each integer from zero up occurs, or the sum of the weights that go with it."""
    values = asarray(x, device=_common_device("bincount", (x, weights), (), ()))
    if values.device.type == "cpu":
        return fall_back(np.bincount, (x, weights, minlength), None, values.device)
    if values.ndim != 1:
        raise ValueError(f"bincount needs a vector, got shape {values.shape}")
    if values.dtype.kind not in "iu":
        is_untyped = values.size == 0 and not hasattr(x, "dtype")
        values = values.astype(np.int8, casting="unsafe" if is_untyped else "safe")
    count = operator.index(minlength)
    if count < 0:
        raise ValueError("'minlength' must not be negative")
    if values.size:
        # A negative value wraps around to the top.
        top = values.astype(f"u{values.itemsize}", copy=False).max().item()
        if top > min(np.iinfo(values.dtype).max, np.iinfo(np.int64).max - 1):
            raise ValueError("bincount's values must be neither negative nor past an array's size")
        count = max(count, top + 1)
    if weights is None:
        return _count_in_bins(values, count)
    weights = asarray(weights, device=values.device).astype(np.float64, casting="safe", copy=False)
    if weights.shape != values.shape:
        raise ValueError("The weights and list don't have the same length.")
    return _add_up(values, weights, count)


def _on_host(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [_on_host(item) for item in value]
    return value.numpy()[()] if isinstance(value, Array) else value


def _find_edges(x: Array, bins: Any, range: Any, weights: Array | None) -> NDArray[Any]:
    """NumPy places the edges, for which it needs only the least and the greatest value."""
    if isinstance(bins, str):
        edges: NDArray[Any] = fall_back(
            np.histogram_bin_edges, (x, bins, range, weights), None
        ).numpy()
        return edges
    bins = _on_host(bins)
    ends = [x.min(), x.max()] if x.size and range is None and np.ndim(bins) == 0 else []
    return np.histogram_bin_edges(np.array(_on_host(ends), x.dtype), bins, _on_host(range))


def _operands(name: str, a: Any, bins: Any, range: Any, weights: Any) -> tuple[Array, Array | None]:
    x = asarray(a, device=_common_device(name, (a, weights), (), (bins, range)))
    weights = None if weights is None else asarray(weights, device=x.device)
    if weights is not None and weights.shape != x.shape:
        raise ValueError("weights should have the same shape as a.")
    return x.astype(np.float32) if x.dtype.kind == "V" else x, weights


def histogram_bin_edges(a: Any, bins: Any = 10, range: Any = None, weights: Any = None) -> Array:
    """The edges that `histogram` would use."""
    x, weights = _operands("histogram_bin_edges", a, bins, range, weights)
    return asarray(_find_edges(x, bins, range, weights), device=x.device)


def histogram(
    a: Any, bins: Any = 10, range: Any = None, density: bool | None = None, weights: Any = None
) -> Any:
    """The counts of values in bins, and the edges. Only the last bin includes its upper edge."""
    x, weights = _operands("histogram", a, bins, range, weights)
    if x.device.type == "cpu" or x.dtype.kind == "c":
        return fall_back(np.histogram, (x, bins, range, density, weights), None)
    host_edges = _find_edges(x, bins, range, weights)
    edges, count = asarray(host_edges, device=x.device), max(host_edges.size - 1, 0)
    dtype = np.result_type(edges.dtype, x.dtype)
    compared = asarray(
        edges, np.float32 if dtype.kind in "fV" and dtype.itemsize < 4 else dtype, "C"
    )
    if count == 0:
        counts = zeros(0, np.int64 if weights is None else weights.dtype, device=x.device)
    elif weights is None:
        first, width = float(host_edges[0]), float(host_edges[-1]) - float(host_edges[0])
        counts = _count_in_bins(x, count, compared, first, count / width if width else 0)
    else:
        found = searchsorted(compared[:-1], x, "right") - 1
        found = where((found >= 0) & (x <= compared[-1]), found, count)
        counts = _add_up(found.reshape(-1), weights.reshape(-1), count)
    if density:
        counts = counts / (edges[1:] - edges[:-1]).astype(np.float64) / counts.sum()
    return counts, edges
