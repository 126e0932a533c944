"""Creation functions that are composed of the C layer's."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import DTypeLike

from ._core import (
    Array,
    Device,
    _common_device,
    _counter,
    asarray,
    empty,
    floor,
    full,
    ones,
    where,
    zeros,
)
from ._manipulation import with_rank

__all__ = [
    "arange",
    "array",
    "empty_like",
    "eye",
    "full_like",
    "linspace",
    "ones_like",
    "zeros_like",
]

_DeviceLike = Device | str | None


def array(
    obj: Any,
    /,
    dtype: DTypeLike | None = None,
    *,
    copy: bool | None = True,
    order: str = "K",
    ndmin: int = 0,
    device: _DeviceLike = None,
) -> Array:
    """Like `asarray`, but a copy by default."""
    return with_rank(asarray(obj, dtype, order, device=device, copy=copy), ndmin)


def from_members(members: Sequence[Any], dtype: DTypeLike | None, device: Device) -> Array:
    """`asarray` of a list that holds arrays, without taking them off their device."""
    rows = [asarray(member, dtype, device=device) for member in members]
    if len({row.shape for row in rows}) > 1:
        raise ValueError("setting an array element with a sequence: the members' shapes differ")
    common = np.result_type(*{row.dtype for row in rows})
    result = empty((len(rows), *rows[0].shape), common, device=device)
    for index, row in enumerate(rows):
        result[index] = row
    return result


def _scalar(value: Any) -> Any:
    return value.numpy()[()] if isinstance(value, Array) else value


def arange(
    start: Any = None,
    stop: Any = None,
    step: Any = 1,
    dtype: DTypeLike | None = None,
    *,
    device: _DeviceLike = None,
) -> Array:
    """Values from `start` (or 0) up to, but not including, `stop`."""
    device = Device(device or _common_device("arange", (), (), (start, stop, step)))
    start, stop = (0, start) if stop is None else (0 if start is None else start, stop)
    if stop is None:
        raise TypeError("arange() requires stop to be specified.")
    if any(np.ndim(value) for value in (start, stop, step)):
        raise TypeError("arange takes scalars for start, stop and step")
    start, stop, step = map(_scalar, (start, stop, step))
    step = 1 if step is None else step
    if dtype is None:
        dtype = np.result_type(np.int64, *map(np.asarray, (start, stop, step)))
    if device.type == "cpu":
        return asarray(np.arange(start, stop, step, dtype=dtype), device=device)
    start, stop, step = (np.asarray(value).item() for value in (start, stop, step))
    quotient = (stop - start) / step
    if not math.isfinite(quotient):
        raise ValueError("arange: cannot compute length")
    # A quotient that has underflowed to zero still stands for one element.
    length = max(math.ceil(quotient), int(stop != start and (stop > start) == (step > 0)))
    head = np.array([start, start + step][:length], dtype)
    if length <= 2:
        return asarray(head, device=device)
    if head.dtype == np.bool_:
        raise TypeError("arange() is only supported for booleans when the result has at most 2")
    # NumPy continues from the first two elements as they were rounded.
    first, second = np.split(head.astype(np.float32) if _is_half(head.dtype) else head, 2)
    delta = second - first
    values: Array = _counter(length, 1, 0, first.dtype, device) * delta[0] + first[0]
    if first + delta != second:
        values = where(_counter(length, 1, -1, np.bool_, device), values, second[0])
    return values.astype(dtype, copy=False)


def key_along(x: Array, indices: Array, axis: int) -> tuple[Array, ...]:
    """The index that applies each line of `indices` to the matching line of `x`."""
    return tuple(
        indices
        if each == axis
        else arange(length, device=x.device)[:, *[None] * (x.ndim - each - 1)]
        for each, length in enumerate(x.shape)
    )


def _is_half(dtype: np.dtype[Any]) -> bool:
    return dtype.itemsize == 2 and dtype.kind not in "iu"


def linspace(
    start: Any,
    stop: Any,
    num: int = 50,
    endpoint: bool = True,
    retstep: bool = False,
    dtype: DTypeLike | None = None,
    axis: int = 0,
    *,
    device: _DeviceLike = None,
) -> Any:
    """`num` evenly spaced values between two scalars; with `retstep`, their spacing too."""
    device = Device(device or _common_device("linspace", (), (), (start, stop)))
    start, stop, num = _scalar(start), _scalar(stop), operator.index(num)
    if num < 0:
        raise ValueError(f"Number of samples, {num}, must be non-negative.")
    if np.ndim(start) or np.ndim(stop) or axis not in (0, -1):
        raise TypeError("linspace takes scalar ends; np.linspace also takes arrays")
    working = np.result_type(start, stop, 1.0)
    first, last = working.type(start), working.type(stop)
    intervals = num - 1 if endpoint else num
    step = (last - first) / intervals if intervals > 0 else math.nan
    positions = arange(num, dtype=working, device=device)
    if intervals > 0 and step != 0:
        values = positions * step + first
    else:
        values = positions / max(intervals, 1) * (last - first) + first
    if endpoint and num > 1:
        values[-1] = last
    if dtype is not None:
        rounds_down = np.issubdtype(dtype, np.integer)
        values = (floor(values) if rounds_down else values).astype(dtype, copy=False)
    return (values, step) if retstep else values


def eye(
    N: int,
    M: int | None = None,
    k: int = 0,
    dtype: DTypeLike | None = None,
    order: Literal["C", "F"] = "C",
    *,
    device: _DeviceLike = None,
) -> Array:
    """An `N` by `M` matrix of zeros with ones on its `k`th diagonal."""
    device, dtype, shape = Device(device), np.dtype(dtype), (N, N if M is None else M)
    if device.type == "cpu":
        return asarray(np.eye(*shape, k, dtype, order), device=device)
    k = max(-shape[0], min(operator.index(k), shape[1]))
    return (~_counter(shape, (-1, 1), -k, np.bool_, device)).astype(dtype, order, copy=False)


def _memory_order(x: Array, order: str) -> list[int]:
    axes = list(range(x.ndim))
    is_fortran = x.flags.f_contiguous and not x.flags.c_contiguous
    if order == "F" or (order in "AK" and is_fortran):
        return axes[::-1]
    if order == "K" and not x.flags.c_contiguous:
        return sorted(axes, key=lambda axis: -abs(x.strides[axis]))
    return axes


def _like(
    create: Callable[..., Array],
    x: Any,
    dtype: DTypeLike | None,
    order: str | None,
    shape: Any,
    device: _DeviceLike,
) -> Array:
    x = x if isinstance(x, Array) else asarray(x, device="cpu" if device else None)
    options = {"dtype": x.dtype if dtype is None else dtype, "device": device or x.device}
    if not isinstance(order, str | None):
        raise TypeError(f"order must be str, not {type(order).__name__}")
    order = (order or "K").upper()
    if order not in ("C", "F", "A", "K"):
        raise ValueError(f"order must be one of 'C', 'F', 'A', or 'K' (got {order!r})")
    if shape is not None:
        return create(shape, order="F" if order == "F" else "C", **options)
    axes = _memory_order(x, order)
    if axes == sorted(axes):
        return create(x.shape, **options)
    return create([x.shape[axis] for axis in axes], **options).transpose(np.argsort(axes))


def _define_like(create: Callable[..., Array]) -> Callable[..., Array]:
    def like(
        x: Any,
        /,
        dtype: DTypeLike | None = None,
        order: str = "K",
        subok: bool = True,
        shape: Any = None,
        *,
        device: _DeviceLike = None,
    ) -> Array:
        return _like(create, x, dtype, order, shape, device)

    like.__name__ = like.__qualname__ = f"{create.__name__}_like"
    like.__doc__ = f"`{create.__name__}` with the shape, dtype, memory order and device of `x`."
    return like


empty_like = _define_like(empty)
zeros_like = _define_like(zeros)
ones_like = _define_like(ones)


def full_like(
    x: Any,
    /,
    fill_value: Any,
    dtype: DTypeLike | None = None,
    order: str = "K",
    subok: bool = True,
    shape: Any = None,
    *,
    device: _DeviceLike = None,
) -> Array:
    """`full` with the shape, dtype, memory order and device of `x`."""
    result = _like(zeros, x, dtype, order, shape, device)
    result[...] = full(np.shape(fill_value), fill_value, result.dtype, device=result.device)
    return result
