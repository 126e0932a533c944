"""The Philox stream, and how its bytes become values: by a kernel, or with NumPy on cpu."""

from __future__ import annotations

import enum
import math
import threading
from typing import Any, NamedTuple

import numpy as np

from ._core import Array, Device, _draw, empty

_BLOCK_BYTES = 32
_HALF_WORD = 0xFFFFFFFF
_HOST_STRETCH = 1 << 14  # Values at a time, so that NumPy's temporaries stay in the cache.


class Kind(enum.IntEnum):
    """As in src/random/draw.h."""

    MASKED = 0
    NARROW = 1
    WIDE = 2
    UNIFORM = 3
    NORMAL = 4


class Recipe(NamedTuple):
    """Each `unit` bytes of the stream give `per_unit` values, and are never shared by two draws."""

    kind: Kind
    dtype: np.dtype[Any]
    unit: int
    per_unit: int
    scale: Any = 1
    shift: Any = 0


def uniform_recipe(dtype: np.dtype[Any], width: Any = 1, low: Any = 0) -> Recipe:
    return Recipe(Kind.UNIFORM, dtype, dtype.itemsize, 1, width, low)


def normal_recipe(dtype: np.dtype[Any], scale: Any = 1, loc: Any = 0) -> Recipe:
    return Recipe(Kind.NORMAL, dtype, 2 * dtype.itemsize, 2, scale, loc)


def integer_recipe(dtype: np.dtype[Any], choices: int, low: int) -> Recipe:
    """Leaves 32 bits of each unit to spare, which bounds the bias without any rejection."""
    if choices.bit_count() == 1:
        return Recipe(Kind.MASKED, dtype, dtype.itemsize, 1, choices, low)
    if choices > 2**32:
        return Recipe(Kind.WIDE, dtype, 16, 1, choices, low)
    per_word = 4 if choices < 2**8 else 2 if choices < 2**16 else 1
    return Recipe(Kind.NARROW, dtype, 8, min(per_word, 16 // dtype.itemsize), choices, low)


def _high_product(a: Any, b: Any) -> Any:
    a_high, a_low, b_high, b_low = a >> 32, a & _HALF_WORD, b >> 32, b & _HALF_WORD
    cross = a_high * b_low + (a_low * b_low >> 32)
    return a_high * b_high + (cross >> 32) + ((a_low * b_high + (cross & _HALF_WORD)) >> 32)


def wide_digits(high: Any, low: Any, choices: Any) -> Any:
    """The whole parts of 128-bit fractions times `choices`, for uint64 arrays of any kind."""
    carried = _high_product(low, choices)
    return _high_product(high, choices) + (high * choices + carried < carried)


def _integers_on_host(recipe: Recipe, data: Any) -> Any:
    choices, unsigned = recipe.scale, f"u{recipe.dtype.itemsize}"
    if recipe.kind is Kind.MASKED:
        digits = data.view(unsigned) & (choices - 1)
    elif recipe.kind is Kind.WIDE:
        words = data.view(np.uint64)
        digits = wide_digits(words[::2], words[1::2], choices)
    else:
        fractions = (data.view(np.uint64) * choices**i for i in range(recipe.per_unit))
        digits = np.stack([_high_product(each, choices).astype(unsigned) for each in fractions], 1)
    return (digits + recipe.shift % 256**recipe.dtype.itemsize).view(recipe.dtype)


def _normals_on_host(dtype: np.dtype[Any], words: Any) -> Any:
    if dtype == np.float32:
        fraction, angle = words >> 23 << 23 | 1 << 23, words.astype(np.uint32)
    else:
        fraction, angle = words[::2] | 1, words[1::2]
    high, low = (part.astype(np.uint32).astype(dtype) for part in (fraction >> 32, fraction))
    radius = np.sqrt(-2 * np.log(high * 2.0**-32 + low * 2.0**-64))
    radius = np.where(angle & 1, -radius, radius)
    steps = 2 ** np.finfo(dtype).nmant
    radians = ((angle >> 1 & steps - 1 | 1).astype(dtype) / steps - 0.5) * (math.pi / 2)
    x, y, swaps = radius * np.cos(radians), radius * np.sin(radians), angle & 2 != 0
    return np.stack([np.where(swaps, y, x), np.where(swaps, x, y)], 1)


def _values_on_host(recipe: Recipe, data: Any) -> Any:
    dtype = recipe.dtype
    if dtype.kind != "f":
        return _integers_on_host(recipe, data)
    if recipe.kind is Kind.NORMAL:
        values = _normals_on_host(dtype, data.view(np.uint64))
    else:
        digits = np.finfo(dtype).nmant + 1
        top = data.view(f"u{dtype.itemsize}") >> 8 * dtype.itemsize - digits
        values = top.astype(dtype) * 2.0**-digits
    with np.errstate(all="ignore"):
        return values if recipe[-2:] == (1, 0) else values * recipe.scale + recipe.shift


def _length(recipe: Recipe, count: int) -> int:
    return -(-count // recipe.per_unit) * recipe.unit


class Stream:
    """A key, and the number of bytes that have been used."""

    def __init__(self, device: Device, key: tuple[int, int], position: int) -> None:
        self.device, self.key, self.position = device, key, position
        self._lock = threading.Lock()

    def draw(self, recipe: Recipe, shape: tuple[int, ...]) -> Array:
        """The next values. A failure leaves the stream where it was."""
        fill = self._on_host if self.device.type == "cpu" else self._on_xpu
        with self._lock:
            start = self.position + -self.position % recipe.unit
            values = fill(recipe, shape, start)
            if values.size:
                self.position = start + _length(recipe, values.size)
        return values

    def _bytes_on_host(self, start: int, length: int) -> Any:
        block, offset = divmod(start, _BLOCK_BYTES)
        source = np.random.Philox(counter=block, key=np.array(self.key, np.uint64))
        return source.random_raw(-(-(offset + length) // 8)).view(np.uint8)[offset:][:length]

    def _on_host(self, recipe: Recipe, shape: tuple[int, ...], start: int) -> Array:
        result = empty(shape, recipe.dtype, device=self.device)
        flat = np.asarray(result).reshape(-1)
        for first in range(0, flat.size, _HOST_STRETCH):
            part = flat[first : first + _HOST_STRETCH]
            data = self._bytes_on_host(start + _length(recipe, first), _length(recipe, part.size))
            part[:] = _values_on_host(recipe, data).reshape(-1)[: part.size]
        return result

    def _on_xpu(self, recipe: Recipe, shape: tuple[int, ...], start: int) -> Array:
        kind, dtype, unit, per_unit, scale, shift = recipe
        per_block = _BLOCK_BYTES // unit * per_unit
        place = divmod(start // unit * per_unit, per_block)
        return _draw(shape, dtype, self.device, kind, per_block, self.key, *place, scale, shift)
