"""Distinct values and membership."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from ._core import Array, _common_device, asarray, empty, full, isnan, minimum
from ._fallback import fall_back
from ._indexing import flatnonzero
from ._manipulation import as_array
from ._scans import cumsum
from ._sorting import searchsorted, sort, sort_lines

__all__ = ["isin", "unique", "unique_all", "unique_counts", "unique_inverse", "unique_values"]


class UniqueAllResult(NamedTuple):
    values: Array
    indices: Array
    inverse_indices: Array
    counts: Array


class UniqueCountsResult(NamedTuple):
    values: Array
    counts: Array


class UniqueInverseResult(NamedTuple):
    values: Array
    inverse_indices: Array


def run_starts(values: Array, equal_nan: bool = False) -> Array:
    """Whether each element of a vector differs from the one before."""
    starts = empty(values.shape, np.bool_, device=values.device)
    differs = values[1:] != values[:-1]
    starts[1:] = differs & ~(isnan(values[1:]) & isnan(values[:-1])) if equal_nan else differs
    starts[:1] = True
    return starts


def unique(
    ar: Any,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
    axis: int | None = None,
    *,
    equal_nan: bool = True,
    sorted: bool = True,
) -> Any:
    """The sorted distinct values, and as asked their first positions, inverse and counts."""
    x = as_array(ar)
    if axis is not None and (x.ndim != 1 or axis not in (0, -1)):
        arguments = (x, return_index, return_inverse, return_counts, axis)
        return fall_back(np.unique, arguments, {"equal_nan": equal_nan})
    values, order = sort_lines(x.reshape(-1), positions=return_index or return_inverse)
    starts = run_starts(values, equal_nan)
    results = [values[starts]]
    if return_index:
        results.append(order[starts])
    if return_inverse:
        inverse = empty(x.size, np.int64, device=x.device)
        inverse[order] = cumsum(starts) - 1
        results.append(inverse.reshape(x.shape))
    if return_counts:
        firsts = flatnonzero(starts)
        ends = full(firsts.shape, x.size, device=x.device)
        ends[:-1] = firsts[1:]
        results.append(ends - firsts)
    return tuple(results) if len(results) > 1 else results[0]


def unique_all(x: Any, /) -> UniqueAllResult:
    """The sorted distinct values, their first positions, the inverse, and their counts."""
    return UniqueAllResult(*unique(x, True, True, True, equal_nan=False))


def unique_counts(x: Any, /) -> UniqueCountsResult:
    """The sorted distinct values, and how often each occurs."""
    return UniqueCountsResult(*unique(x, return_counts=True, equal_nan=False))


def unique_inverse(x: Any, /) -> UniqueInverseResult:
    """The sorted distinct values, and the indices into them that rebuild `x`."""
    return UniqueInverseResult(*unique(x, return_inverse=True, equal_nan=False))


def unique_values(x: Any, /) -> Array:
    """The sorted distinct values. Each NaN is distinct."""
    values: Array = unique(x, equal_nan=False)
    return values


def isin(
    element: Any,
    test_elements: Any,
    assume_unique: bool = False,
    invert: bool = False,
    *,
    kind: str | None = None,
) -> Array:
    """Whether each element equals any of `test_elements`."""
    if kind not in (None, "sort", "table"):
        raise ValueError(f"Invalid kind: '{kind}'. Please use None, 'sort' or 'table'.")
    device = _common_device("isin", (element, test_elements), (), ())
    x = asarray(element, device=device)
    members = asarray(test_elements, device=x.device).reshape(-1)
    dtype = np.result_type(x.dtype, members.dtype)
    if dtype.kind == "f" and {x.dtype.kind, members.dtype.kind} == {"i", "u"}:
        # No dtype holds both, but only members that `x`'s dtype holds can match.
        dtype, members = x.dtype, members[members.astype(x.dtype) == members]
    if members.size == 0:
        return full(x.shape, bool(invert), device=x.device)
    members = sort(members.astype(dtype, copy=False))
    places = minimum(searchsorted(members, x), members.size - 1)
    nearest = members[places.reshape(x.shape or 1)].reshape(x.shape)
    return nearest != x if invert else nearest == x
