"""Where the cpu device must do better than plain NumPy to agree with the other devices."""

from __future__ import annotations

import math
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

_Host = NDArray[Any]
_BLOCK = 16


def _is_inexact(dtype: np.dtype[Any]) -> bool:
    return dtype.kind not in "biu"


def _truncate(values: _Host, dtype: np.dtype[Any]) -> _Host:
    """Floats as integers: truncated to int64, saturating and with NaN as 0, and then wrapped."""
    if values.dtype.itemsize < 4:
        values = values.astype(np.float32)
    if values.size == 0 or (values.min() > -(2.0**31) and values.max() < 2.0**31):
        return values.astype(np.int32).astype(dtype, copy=False)
    top = np.iinfo(np.uint64 if dtype == np.uint64 else np.int64).max
    result = np.where(np.abs(values) < 2.0**63, values, 0).astype(np.int64)
    result[values <= -(2.0**63)] = np.iinfo(np.int64).min
    if dtype == np.uint64:
        result = np.where(values >= 2.0**63, values.astype(np.uint64), result.astype(np.uint64))
    result[values >= float(top)] = top
    return result.astype(dtype, copy=False)


def _round_to_odd(values: _Host) -> _Host:
    """float32 values whose rounding to bfloat16 is that of `values`; ml_dtypes rounds twice."""
    if values.dtype.kind in "iu":
        magnitude = np.abs(values.astype(np.int64) if values.dtype.kind == "i" else values)
        bits = magnitude.astype(np.uint64)
        low = np.where(bits >> 52 != 0, bits & 0xFFF, 0)
        sticky = np.where(low != 0, (bits - low) | 0x1000, bits)
        values = np.where(values < 0, -1.0, 1.0) * sticky
    rounded = np.asarray(values.astype(np.float32))
    raw = rounded.view(np.uint32)
    raw -= np.abs(rounded) > np.abs(values)
    raw |= rounded != values
    return rounded


def convert(values: _Host, dtype: np.dtype[Any], order: Literal["C", "F", "A", "K"]) -> _Host:
    """A copy of `values` with the bits that a device's conversion gives."""
    if values.dtype == dtype:
        return values.copy(order)
    result = np.empty_like(values, dtype, order)
    with np.errstate(all="ignore"):
        if values.dtype.kind == "c" and dtype.kind not in "bc":
            values = values.real
        if dtype.kind in "iu" and _is_inexact(values.dtype):
            values = _truncate(values, dtype)
        elif dtype.name == "bfloat16" and values.itemsize >= 4 and values.dtype != np.float32:
            values = _round_to_odd(values)
        np.copyto(result, values, casting="unsafe")
    return result


def without_integer_zeros(divisors: Any) -> _Host:
    """NumPy leaves the reciprocal of an integer zero undefined. That of two is 0, as it must be."""
    values: _Host = np.asanyarray(divisors)
    if _is_inexact(values.dtype):
        return values
    values = values.astype(np.int8 if values.dtype == np.bool_ else values.dtype)
    values[values == 0] = 2
    return values


def _sum_in_blocks(values: _Host, axis: int) -> _Host:
    """NumPy sums pairwise only along a contiguous axis, and in plain sequence along others."""
    values = np.moveaxis(values, axis, 0)
    while len(values) > _BLOCK and values.strides[0] != values.itemsize:
        whole = len(values) // _BLOCK * _BLOCK
        blocks = values[:whole].reshape(whole // _BLOCK, _BLOCK, *values.shape[1:]).sum(1)
        blocks[-1] += values[whole:].sum(0)
        values = blocks
    return np.asarray(values.sum(0))


def _pairwise_sum(values: _Host, axes: tuple[int, ...]) -> _Host:
    for axis in sorted(axes, key=lambda axis: abs(values.strides[axis])):
        values = np.expand_dims(_sum_in_blocks(values, axis), axis)
    return values.squeeze(axes)


def reduce(name: str, values: _Host, axis_mask: int, dtype: np.dtype[Any]) -> _Host:
    axes = tuple(axis for axis in range(values.ndim) if axis_mask >> axis & 1)
    if name in ("min", "max", "any", "all"):
        with np.errstate(invalid="ignore"):
            return np.asarray(getattr(values, name)(axes))
    if values.dtype != dtype and not np.can_cast(values.dtype, dtype):
        values = convert(values, dtype, "K")
    if not _is_inexact(dtype):
        return np.asarray(getattr(values, name)(axes, dtype))
    wide = np.dtype(np.complex128 if dtype.kind == "c" else np.float64)
    with np.errstate(all="ignore"):
        if name == "prod":
            total = values.prod(axes, np.float32 if dtype.itemsize == 2 else dtype)
        elif dtype == wide:
            total = _pairwise_sum(values.astype(wide, copy=False), axes)
        else:
            total = values.sum(axes, wide)
        if name == "mean":
            total = total / math.prod(values.shape[axis] for axis in axes)
    return convert(np.asarray(total), dtype, "K")
