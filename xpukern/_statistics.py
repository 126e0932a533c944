"""Weighted averages, covariances, ranges, counts and differences."""

from __future__ import annotations

import math
import operator
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple
from numpy.typing import DTypeLike

from ._assembly import concat, diagonal
from ._core import Array, _common_device, asarray, empty, full, rint, sqrt
from ._manipulation import as_array, broadcast_to, deliver, expand_dims, with_rank

__all__ = ["average", "corrcoef", "count_nonzero", "cov", "diff", "ptp"]

_Axes = int | Sequence[int] | None


def count_nonzero(x: Any, /, axis: _Axes = None, *, keepdims: bool = False) -> Array:
    """The number of nonzero elements over the given axes; over all by default."""
    counts: Array = as_array(x).astype(np.bool_, copy=False).sum(axis, keepdims=keepdims)
    return counts


@np.errstate(all="ignore")
def ptp(x: Any, /, axis: _Axes = None, out: Array | None = None, keepdims: bool = False) -> Any:
    """The greatest element minus the least over the given axes; over all by default."""
    x = asarray(x, device=_common_device("ptp", x, out, ()))
    spread = x.max(axis, keepdims=keepdims) - x.min(axis, keepdims=keepdims)
    return deliver(spread, out, "same_kind")


@np.errstate(all="ignore")
def diff(x: Any, /, n: int = 1, axis: int = -1, prepend: Any = None, append: Any = None) -> Any:
    """The `n`th differences of neighbours along an axis; for booleans, whether they differ."""
    device = _common_device("diff", (x, prepend, append), (), ())
    x, n = asarray(x, device=device), operator.index(n)
    if n == 0:
        return x
    if n < 0:
        raise ValueError(f"order must be non-negative but got {n}")
    if x.ndim == 0:
        raise ValueError("diff requires input that is at least one dimensional")
    axis = normalize_axis_index(axis, x.ndim)
    if prepend is not None or append is not None:
        one_slice = (*x.shape[:axis], 1, *x.shape[axis + 1 :])
        parts = [asarray(each, device=device) for each in (prepend, x, append) if each is not None]
        x = concat([each if each.ndim else broadcast_to(each, one_slice) for each in parts], axis)
    leading = [slice(None)] * axis
    for _ in range(min(n, max(x.shape[axis], 1))):
        later, earlier = x[*leading, 1:], x[*leading, :-1]
        x = later != earlier if x.dtype.kind == "b" else later - earlier
    return x


def _aligned(weights: Array, x: Array, axes: tuple[int, ...] | None) -> Array:
    """Weights that have the shape of `x`, or of its given axes, with the rank of `x`."""
    if weights.shape == x.shape:
        return weights
    if axes is None:
        raise TypeError("the axis must be given when the shapes of the data and weights differ")
    if weights.shape != (lengths := tuple(x.shape[each] for each in axes)):
        raise ValueError(f"expected weights of shape {x.shape} or {lengths}, got {weights.shape}")
    others = [each for each in range(x.ndim) if each not in axes]
    return expand_dims(weights.transpose(np.argsort(axes).tolist()), others)


@np.errstate(all="ignore")
def average(
    x: Any,
    /,
    axis: _Axes = None,
    weights: Any = None,
    returned: bool = False,
    *,
    keepdims: bool = False,
) -> Any:
    """The weighted mean over the given axes; with `returned`, the sum of the weights too."""
    device = _common_device("average", (x, weights), (), ())
    x = asarray(x, device=device)
    axes = None if axis is None else normalize_axis_tuple(axis, x.ndim, "axis")
    total: Any
    if weights is None:
        mean = x.mean(axes, keepdims=keepdims)
        total = x.size if axes is None else math.prod(x.shape[each] for each in axes)
    else:
        weights = _aligned(asarray(weights, device=device), x, axes)
        dtype = np.result_type(np.float64 if x.dtype.kind in "biu" else x.dtype, weights.dtype)
        # The sums of half types would overflow long before their quotient does.
        weights = weights.astype(np.promote_types(dtype, np.float32), copy=False)
        total = weights.sum(axes, keepdims=keepdims)
        if not total.all():
            raise ZeroDivisionError("the weights sum to zero, so they cannot be normalized")
        products = x.astype(weights.dtype, copy=False) * weights
        mean = (products.sum(axes, keepdims=keepdims) / total).astype(dtype, copy=False)
    return (mean, full(mean.shape, total, mean.dtype, device=x.device)) if returned else mean


def _observation_weights(name: str, weights: Any, variables: Array) -> Array:
    checked = asarray(weights, np.float64, device=variables.device)
    if name == "fweights" and (checked != rint(checked)).any():
        raise TypeError("fweights must be integer")
    if checked.shape != variables.shape[1:]:
        raise RuntimeError(f"expected {name} of shape {variables.shape[1:]}, got {checked.shape}")
    if (checked < 0).any():
        raise ValueError(f"{name} cannot be negative")
    return checked


def _variables(m: Array, y: Array | None, rowvar: bool, dtype: DTypeLike | None) -> Array:
    """One row for each variable."""
    parts = [m] if y is None else [m, y]
    if any(part.ndim > 2 for part in parts):
        raise ValueError("the variables have more than 2 dimensions")
    if dtype is None:
        dtype = np.result_type(np.float64, *(part.dtype for part in parts))
    rows = with_rank(m if rowvar else m.T, 2).astype(dtype, copy=False)
    if y is None or len(rows) == 0:
        return rows
    y = with_rank(y, 2).astype(dtype, copy=False)
    joined: Array = concat([rows, y if rowvar or len(y) == 1 else y.T])
    return joined


@np.errstate(all="ignore")
def cov(
    m: Any,
    y: Any = None,
    rowvar: bool = True,
    bias: bool = False,
    ddof: int | None = None,
    fweights: Any = None,
    aweights: Any = None,
    *,
    dtype: DTypeLike | None = None,
) -> Any:
    """The covariance matrix of the rows of `m` and `y`, or without `rowvar` of their columns.

    `fweights` says how often each observation was made, and `aweights` how much it matters.
    """
    device = _common_device("cov", (m, y, fweights, aweights), (), ())
    if ddof is not None and ddof != int(ddof):
        raise ValueError("ddof must be integer")
    ddof = int(not bias) if ddof is None else int(ddof)
    y = None if y is None else asarray(y, device=device)
    rows = _variables(asarray(m, device=device), y, rowvar, dtype)
    if len(rows) == 0:
        return empty((0, 0), device=device)
    weights = None if fweights is None else _observation_weights("fweights", fweights, rows)
    if aweights is not None:
        aweights = _observation_weights("aweights", aweights, rows)
        weights = aweights if weights is None else weights * aweights
    means = average(rows, 1, weights, keepdims=True)
    centred = (rows - means).astype(rows.dtype, casting="same_kind", copy=False)
    total = rows.shape[1] if weights is None else float(weights.sum())
    lost = ddof if aweights is None else ddof * float((weights * aweights).sum()) / total
    weighted = centred if weights is None else centred * weights
    products = centred @ (weighted.conj() if rows.dtype.kind == "c" else weighted).T
    scale = math.inf if total <= lost else 1 / (total - lost)
    return (products * np.float64(scale)).astype(products.dtype, copy=False).squeeze()


@np.errstate(all="ignore")
def corrcoef(x: Any, y: Any = None, rowvar: bool = True, *, dtype: DTypeLike | None = None) -> Any:
    """Pearson's correlation coefficients, for the same arguments as `cov`."""
    _common_device("corrcoef", (x, y), (), ())
    covariances = cov(x, y, rowvar, dtype=dtype)
    if covariances.ndim == 0:
        return covariances / covariances
    deviations = sqrt(diagonal(covariances).real)
    result = covariances / deviations[:, None] / deviations
    # Rounding can leave a coefficient just outside its range.
    for part in (result.real, result.imag) if result.dtype.kind == "c" else (result,):
        part[...] = part.clip(-1, 1)
    return result
