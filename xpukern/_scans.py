"""Cumulative sums and products."""

from __future__ import annotations

import functools
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index
from numpy.typing import DTypeLike

from ._assembly import concat
from ._core import Array, _common_device, _scan, asarray, empty, full
from ._manipulation import check_output, deliver, with_rank

__all__ = ["cumprod", "cumsum", "cumulative_prod", "cumulative_sum"]


def _resolve_total(
    ufunc: np.ufunc, source: np.dtype[Any], given: np.dtype[Any] | None
) -> np.dtype[Any]:
    if given is None and source.kind == "V" and not ufunc.__name__.startswith("logical"):
        return source
    total: np.dtype[Any] = ufunc.reduce(
        np.zeros(1, source if given is None else given), 0, given
    ).dtype
    return total


_known_total = functools.cache(_resolve_total)


def total_dtype(ufunc: np.ufunc, x: Array, dtype: Any, out: Any) -> np.dtype[Any]:
    """The dtype in which NumPy reduces or accumulates `x`."""
    check_output(out)
    given = None if dtype is None else empty(0, dtype, device="cpu").dtype
    if given is None and out is not None and not ufunc.__name__.startswith("logical"):
        given = np.result_type(x.dtype, out.dtype)
    return _known_total(ufunc, x.dtype, given)


def _scan_on_cpu(name: str, x: Array, axis: int) -> Array:
    wide = np.promote_types(x.dtype, np.float64) if x.dtype.kind in "fcV" else x.dtype
    with np.errstate(all="ignore"):
        totals = getattr(np, name).accumulate(np.asarray(x), axis, wide)
    return asarray(totals, x.dtype, device=x.device)


def accumulate(ufunc: np.ufunc, name: str, x: Array, axis: int, dtype: Any, out: Any) -> Array:
    """`ufunc.accumulate`, with the kernel's operation `name`. `out` only affects the dtype."""
    axis = normalize_axis_index(axis, x.ndim)
    x = x.astype(total_dtype(ufunc, x, dtype, out), copy=False)
    return _scan_on_cpu(name, x, axis) if x.device.type == "cpu" else _scan(name, x, axis)


def _define(ufunc: np.ufunc, noun: str) -> tuple[Any, Any]:
    def flattening(
        x: Any, /, axis: int | None = None, dtype: DTypeLike | None = None, out: Array | None = None
    ) -> Any:
        x = asarray(x, device=_common_device(flattening.__name__, x, out, ()))
        flat = x.reshape(-1) if axis is None or x.ndim == 0 else x
        return deliver(
            accumulate(ufunc, ufunc.__name__, flat, axis or 0, dtype, out), out, "unsafe"
        )

    def standard(
        x: Any,
        /,
        *,
        axis: int | None = None,
        dtype: DTypeLike | None = None,
        out: Array | None = None,
        include_initial: bool = False,
    ) -> Any:
        x = with_rank(asarray(x, device=_common_device(standard.__name__, x, out, ())), 1)
        if axis is None and x.ndim > 1:
            raise ValueError("For arrays which have more than one dimension ``axis`` is required.")
        axis = normalize_axis_index(axis or 0, x.ndim)
        totals = accumulate(ufunc, ufunc.__name__, x, axis, dtype, out)
        if include_initial:
            shape = (*x.shape[:axis], 1, *x.shape[axis + 1 :])
            initial = full(shape, ufunc.identity, totals.dtype, device=x.device)
            totals = concat([initial, totals], axis)
        return deliver(totals, out, "unsafe")

    short = "sum" if ufunc is np.add else "prod"
    flattening.__name__ = flattening.__qualname__ = f"cum{short}"
    flattening.__doc__ = f"The running {noun} along an axis; by default, of the flattened array."
    standard.__name__ = standard.__qualname__ = f"cumulative_{short}"
    standard.__doc__ = f"The running {noun} along an axis, which only a vector may leave out."
    return flattening, standard


cumsum, cumulative_sum = _define(np.add, "sums")
cumprod, cumulative_prod = _define(np.multiply, "products")

METHODS = {"cumprod": cumprod, "cumsum": cumsum}
