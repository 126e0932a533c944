"""Conversions between coordinates and positions in a flattened array."""

from __future__ import annotations

import math
import operator
from collections.abc import Sequence
from typing import Any

import numpy as np

from ._composite import promoting_clip
from ._core import Array, Device, _common_device, asarray

__all__ = ["ravel_multi_index", "unravel_index"]


def _lengths(shape: Any) -> list[int]:
    lengths = [operator.index(length) for length in (shape if np.ndim(shape) else [shape])]
    if min(lengths, default=0) < 0 or math.prod(lengths) >= 2**63:
        raise ValueError(f"invalid dims: {tuple(lengths)} is not the shape of an array")
    return lengths


def _steps(lengths: list[int], order: str) -> list[int]:
    if order not in ("C", "F"):
        raise ValueError(f"only 'C' or 'F' order is permitted, got {order!r}")
    axes = range(len(lengths))
    return [math.prod(lengths[axis + 1 :] if order == "C" else lengths[:axis]) for axis in axes]


def _integers(values: Any, device: Device | None) -> Array:
    array = asarray(values, device=device)
    if array.dtype.kind not in "biu":
        raise TypeError(f"only int indices permitted, got {array.dtype}")
    return array.astype(np.int64, copy=False)


def _check_range(indices: Array, length: int) -> None:
    if ((indices < 0) | (indices >= length)).any():
        raise ValueError(f"an index is out of bounds for size {length}")


def unravel_index(indices: Any, shape: Any, order: str = "C") -> tuple[Array, ...]:
    """For each axis of `shape`, the coordinates of these flat positions."""
    positions, lengths = _integers(indices, None), _lengths(shape)
    if positions.ndim and not lengths:
        raise ValueError("multiple indices are not supported for 0d arrays")
    steps = _steps(lengths, order)
    _check_range(positions, math.prod(lengths))
    return tuple(positions // step % length for step, length in zip(steps, lengths, strict=True))


def ravel_multi_index(
    multi_index: Any, dims: Any, mode: str | Sequence[str] = "raise", order: str = "C"
) -> Array:
    """The flat positions of coordinates. `mode` is "raise", "wrap" or "clip", or one per axis."""
    device = _common_device("ravel_multi_index", (), (), multi_index)
    lengths = _lengths(dims)
    modes = [mode] * len(lengths) if isinstance(mode, str) else list(mode)
    if not len(multi_index) == len(modes) == len(lengths):
        raise ValueError(f"expected coordinates and a mode for each of {len(lengths)} axes")
    if not {*modes} <= {"raise", "wrap", "clip"}:
        raise ValueError(f"mode must be 'raise', 'wrap' or 'clip', got {mode!r}")
    positions = _integers(0, device)
    for axis, step in enumerate(_steps(lengths, order)):
        index, length = _integers(multi_index[axis], device), lengths[axis]
        if modes[axis] == "raise" or not length:
            _check_range(index, length)
        elif modes[axis] == "wrap":
            index = index % length
        else:
            index = promoting_clip(index, 0, length - 1)
        positions = positions + index * step
    return positions
