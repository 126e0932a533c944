"""Sorting and searching. Every sort is stable, and puts NaN last in both directions."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np

from ._core import Array, _common_device, _search_sorted, _sort, asarray, isnan
from ._creation import key_along
from ._fallback import fall_back
from ._manipulation import as_array, moveaxis

__all__ = ["argsort", "lexsort", "searchsorted", "sort"]


def _reorder(x: Array, order: Array) -> Array:
    return x[key_along(x, order, x.ndim - 1)]


def _host_keys(x: Array) -> Any:
    """ml_dtypes does not order NaN."""
    return np.asarray(x, np.float32 if x.dtype.kind == "V" else None)


def _order_on_cpu(x: Array, descending: bool) -> Array:
    keys = _host_keys(x)
    if descending:
        keys = ~keys if x.dtype.kind in "biu" else -keys
    return asarray(np.argsort(keys, stable=True), device=x.device)


def _values_on_cpu(x: Array) -> Array:
    """NumPy's fastest sort is not stable, which shows only in the signs of zeros."""
    keys = _host_keys(x)
    values = np.sort(keys)
    if values.dtype.kind == "f":
        values[values == 0] = keys[keys == 0]
    return asarray(values, x.dtype, device=x.device)


def _order_by(keys: Sequence[tuple[Array, bool]]) -> Array:
    """The order along the last axis by several keys, of which the last counts most."""
    order = sort_lines(*keys[0], values=False)[1]
    for key, descending in keys[1:]:
        order = _reorder(order, sort_lines(_reorder(key, order), descending, values=False)[1])
    return order


def sort_lines(
    x: Array, descending: bool = False, values: bool = True, positions: bool = True
) -> tuple[Array, Array]:
    """The sorted values along the last axis and their old positions, as far as they are wanted."""
    if x.dtype.kind == "c":
        nans = isnan(x.real).astype(np.uint8) * 2 + isnan(x.imag)
        order = _order_by([(x.imag, descending), (x.real, descending), (nans, False)])
    elif x.device.type != "cpu":
        return _sort(x, descending, values, positions)
    elif positions or descending:
        order = _order_on_cpu(x, descending)
    else:
        return _values_on_cpu(x), x
    return _reorder(x, order) if values else x, order


def _sort_along(x: Array, axis: int | None, descending: bool | None, positions: bool) -> Array:
    lines = x.reshape(-1) if axis is None else moveaxis(x, axis, -1)
    result = sort_lines(lines, bool(descending), not positions, positions)[positions]
    return result if axis is None else moveaxis(result, -1, axis)


def _check_options(kind: Any, order: Any) -> None:
    if kind is not None or order is not None:
        np.sort(np.zeros(0), kind=kind, order=order)


def sort(
    x: Any,
    /,
    axis: int | None = -1,
    kind: str | None = None,
    order: None = None,
    *,
    descending: bool = False,
    stable: bool = True,
) -> Array:
    """A copy that is sorted along an axis; with `axis=None`, flattened."""
    _check_options(kind, order)
    return _sort_along(as_array(x), axis, descending, positions=False)


def argsort(
    x: Any,
    /,
    axis: int | None = -1,
    kind: str | None = None,
    order: None = None,
    *,
    descending: bool = False,
    stable: bool = True,
) -> Array:
    """The indices that would sort the array along an axis; with `axis=None`, flattened."""
    _check_options(kind, order)
    x = as_array(x)
    return _sort_along(x.reshape(x.shape or 1), axis, descending, positions=True)


def _sort_in_place(
    self: Array,
    /,
    axis: int = -1,
    kind: str | None = None,
    order: None = None,
    *,
    descending: bool = False,
    stable: bool = True,
) -> None:
    """Sorts the array in place along an axis."""
    if axis is None:
        raise TypeError("an array is sorted in place along one axis, so axis cannot be None")
    self[...] = sort(self, axis, kind, order, descending=descending)


def lexsort(keys: Any, axis: int = -1) -> Array:
    """The indices that sort by several keys of one shape, of which the last counts most."""
    device = _common_device("lexsort", keys, (), ())
    members = [asarray(key, device=device) for key in keys]
    if not members:
        raise TypeError("need sequence of keys with len > 0 in lexsort")
    if len({key.shape for key in members}) > 1:
        raise ValueError("all keys need to be the same shape")
    if members[0].ndim == 0:
        return asarray(0, device=members[0].device)
    return moveaxis(_order_by([(moveaxis(key, axis, -1), False) for key in members]), -1, axis)


def searchsorted(
    a: Any, v: Any, side: Literal["left", "right"] = "left", sorter: Any = None
) -> Any:
    """Where each of `v` would go in the sorted vector `a`: before its equals, or after them."""
    a = asarray(a, device=_common_device("searchsorted", (a, v), (), sorter))
    v = asarray(v, device=a.device)
    if side not in ("left", "right"):
        raise ValueError(f"search side must be 'left' or 'right' (got {side!r})")
    if a.ndim != 1:
        raise ValueError(f"searchsorted needs a sorted vector, got shape {a.shape}")
    if sorter is not None:
        sorter = asarray(sorter, device=a.device)
        if sorter.dtype.kind not in "iu":
            raise TypeError("sorter must only contain integers")
        if sorter.shape != a.shape:
            raise ValueError("sorter.size must equal a.size")
        if a.size and not 0 <= sorter.min() <= sorter.max() < a.size:
            raise ValueError("Sorter index out of range.")
        a = a[sorter]
    edges = asarray(a, np.result_type(a.dtype, v.dtype), "C")
    if a.device.type == "cpu":
        return fall_back(np.searchsorted, (_host_keys(edges), _host_keys(v), side), None, a.device)
    return _search_sorted(edges, v, side == "right")


def _search_in(
    self: Array, /, v: Any, side: Literal["left", "right"] = "left", sorter: Any = None
) -> Any:
    """Where each of `v` would go in this sorted vector: before its equals, or after them."""
    return searchsorted(self, v, side, sorter)


METHODS = {"argsort": argsort, "searchsorted": _search_in, "sort": _sort_in_place}
