"""Random numbers that are made on the device, with the interface of NumPy's `Generator`."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index
from numpy.typing import DTypeLike

from ._core import Array, Device, _common_device, asarray, empty, where
from ._indexing import take
from ._pickling import device_to_load_on, stored_name
from ._random_stream import (
    Recipe,
    Stream,
    integer_recipe,
    normal_recipe,
    uniform_recipe,
    wide_digits,
)
from ._sorting import argsort

__all__ = ["Generator", "default_rng"]

_Size = int | Sequence[int] | None
_STATE_VERSION = 1
_LARGEST = {np.dtype(code): float(np.finfo(code).max) for code in "fd"}
_LIMITS = {np.dtype(bool): (0, 1)} | {
    np.dtype(code): (np.iinfo(code).min, np.iinfo(code).max) for code in "bBhHiIqQ"
}
_SCALARS = (int, float, np.integer, np.floating)
_WORDS = integer_recipe(np.dtype(np.uint64), 2**64, 0)


def _float_dtype(name: str, dtype: DTypeLike) -> np.dtype[Any]:
    dtype = np.dtype(dtype)
    if dtype not in _LARGEST:
        raise TypeError(f"Unsupported dtype {dtype!r} for {name}")
    return dtype


def _shape(size: Any, *parameters: Any) -> tuple[int, ...]:
    """The result's shape, to which the parameters must broadcast."""
    shapes = [each.shape for each in parameters if isinstance(each, Array)]
    if size is None:
        return np.broadcast_shapes(*shapes) if shapes else ()
    is_sequence = type(size) is tuple or (type(size) is not int and np.ndim(size) > 0)
    shape = tuple(map(operator.index, size)) if is_sequence else (operator.index(size),)
    if shapes and np.broadcast_shapes(shape, *shapes) != shape:
        raise ValueError(f"parameters of shapes {shapes} do not broadcast to the size {shape}")
    return shape


def _any(condition: Any) -> Any:
    return condition.any() if isinstance(condition, Array) else condition


def _integer_dtype(dtype: DTypeLike) -> np.dtype[Any]:
    dtype = np.dtype(dtype)
    if dtype.kind not in "biu":
        raise TypeError(f"Unsupported dtype {dtype!r} for integers")
    if not dtype.isnative:
        raise ValueError("a dtype of non-native byte order is not supported")
    return dtype


def _check_bounds(lowest: Any, highest: Any, is_empty: Any, dtype: Any, endpoint: bool) -> None:
    least, most = _LIMITS[dtype]
    if not least <= lowest <= most + 1:
        raise ValueError(f"low is out of bounds for {dtype}")
    if highest > most:
        raise ValueError(f"high is out of bounds for {dtype}")
    if is_empty:
        raise ValueError("low > high" if endpoint else "low >= high")


class Generator:
    """A stream of random numbers on one device. Threads may share it; see `default_rng`."""

    def __init__(self, seed: Any = None, *, device: Device | str | None = None) -> None:
        if not isinstance(seed, np.random.SeedSequence):
            seed = np.random.SeedSequence(seed.tolist() if isinstance(seed, Array) else seed)
        first, second = seed.generate_state(2, np.uint64).tolist()
        self._stream = Stream(Device(device), (first, second), 0)

    @property
    def device(self) -> Device:
        """Where the numbers are made."""
        return self._stream.device

    def __repr__(self) -> str:
        return f"Generator(Philox, device='{self.device}')"

    def __getstate__(self) -> dict[str, Any]:
        key, position = self._stream.key, self._stream.position
        return {
            "version": _STATE_VERSION,
            "device": stored_name(self.device),
            "key": key,
            "position": position,
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        version = state.get("version") if isinstance(state, dict) else None
        if version != _STATE_VERSION:
            raise ValueError(
                f"expected a generator stored as version {_STATE_VERSION}, got version {version!r}"
            )
        self._stream = Stream(device_to_load_on(state["device"]), state["key"], state["position"])

    def _admit(self, name: str, operands: Any = (), out: Any = (), parameters: Any = ()) -> None:
        """The device rule, with the generator as an operand."""
        if _common_device(name, operands, out, parameters) not in (None, self.device):
            _common_device(name, (empty(0, device=self.device), operands), out, parameters)

    def _real_parameters(self, name: str, first: Any, second: Any) -> list[Any]:
        """Two Python floats, or two float64 arrays."""
        if isinstance(first, _SCALARS) and isinstance(second, _SCALARS):
            return [float(first), float(second)]
        self._admit(name, parameters=(first, second))
        arrays = [asarray(each, device=self.device) for each in (first, second)]
        return [each.astype(np.float64, casting="safe", copy=False) for each in arrays]

    def _draw_scaled(
        self, recipe_for: Callable[..., Recipe], dtype: Any, size: _Size, scale: Any, shift: Any
    ) -> Array:
        if not isinstance(scale, Array):
            return self._stream.draw(recipe_for(dtype, scale, shift), _shape(size))
        values = self._stream.draw(recipe_for(dtype), _shape(size, scale, shift))
        scaled: Array = values * scale.astype(dtype, copy=False) + shift.astype(dtype, copy=False)
        return scaled

    def _draw_into(self, name: str, recipe: Recipe, size: _Size, out: Any) -> Any:
        if out is None:
            return self._stream.draw(recipe, _shape(size))
        self._admit(name, out=out)
        if not isinstance(out, Array | np.ndarray) or out.dtype != recipe.dtype:
            got = getattr(out, "dtype", type(out).__name__)
            raise TypeError(f"expected an output array of dtype {recipe.dtype}, got {got}")
        if not out.flags.writeable or not (out.flags.c_contiguous or out.flags.f_contiguous):
            raise ValueError("the output array must be contiguous and writable")
        if size is not None and _shape(size) != out.shape:
            raise ValueError("size must match out.shape when used together")
        in_memory_order = out if out.flags.c_contiguous else out.T
        in_memory_order[...] = self._stream.draw(recipe, in_memory_order.shape)
        return out

    def random(
        self, size: _Size = None, dtype: DTypeLike = np.float64, out: Array | None = None
    ) -> Any:
        """Floats that are uniform in [0, 1)."""
        return self._draw_into("random", uniform_recipe(_float_dtype("random", dtype)), size, out)

    def standard_normal(
        self, size: _Size = None, dtype: DTypeLike = np.float64, out: Array | None = None
    ) -> Any:
        """Normally distributed floats, with mean 0 and standard deviation 1."""
        recipe = normal_recipe(_float_dtype("standard_normal", dtype))
        return self._draw_into("standard_normal", recipe, size, out)

    def uniform(
        self, low: Any = 0.0, high: Any = 1.0, size: _Size = None, *, dtype: DTypeLike = np.float64
    ) -> Array:
        """`low + (high - low) * random()`; the bounds may be arrays."""
        dtype = _float_dtype("uniform", dtype)
        low, high = self._real_parameters("uniform", low, high)
        width = high - low
        if _any((abs(width) > _LARGEST[dtype]) | (width != width)):
            raise OverflowError("high - low range exceeds valid bounds")
        if _any(width < 0):
            raise ValueError("high - low < 0")
        return self._draw_scaled(uniform_recipe, dtype, size, width, low)

    def normal(
        self, loc: Any = 0.0, scale: Any = 1.0, size: _Size = None, *, dtype: DTypeLike = np.float64
    ) -> Array:
        """`loc + scale * standard_normal()`; the parameters may be arrays."""
        dtype = _float_dtype("normal", dtype)
        loc, scale = self._real_parameters("normal", loc, scale)
        if _any(scale < 0):
            raise ValueError("scale < 0")
        return self._draw_scaled(normal_recipe, dtype, size, scale, loc)

    def integers(
        self,
        low: Any,
        high: Any = None,
        size: _Size = None,
        dtype: DTypeLike = np.int64,
        endpoint: bool = False,
    ) -> Array:
        """Integers from `low` up to `high`, or from 0 up to `low`; the bounds may be arrays."""
        self._admit("integers", parameters=(low, high))
        low, high = (0, low) if high is None else (low, high)
        dtype = _integer_dtype(dtype)
        low, high = self._integer_bound(low), self._integer_bound(high)
        shape = _shape(size, low, high)
        if 0 in shape:
            return empty(shape, dtype, device=self.device)
        if isinstance(low, Array) or isinstance(high, Array):
            return self._integers_between(low, high, shape, dtype, endpoint)
        last = high if endpoint else high - 1
        _check_bounds(low, last, low > last, dtype, endpoint)
        return self._stream.draw(integer_recipe(dtype, last - low + 1, low), shape)

    def _integer_bound(self, bound: Any) -> Any:
        """A Python integer, or an array of 64-bit integers."""
        if type(bound) is int or not isinstance(bound, Array | np.ndarray | list | tuple | range):
            return int(bound)
        bound = asarray(bound, device=self.device)
        if bound.ndim == 0:
            return int(bound)
        if bound.dtype.kind in "biu":
            return bound if bound.dtype == np.uint64 else bound.astype(np.int64, copy=False)
        if not (abs(bound.astype(np.float64, casting="safe")) < 2.0**63).all():
            raise ValueError("a bound that is a float must be finite and within int64")
        return bound.astype(np.int64)

    def _integers_between(
        self, low: Any, high: Any, shape: tuple[int, ...], dtype: np.dtype[Any], endpoint: bool
    ) -> Array:
        lowest = int(low.min()) if isinstance(low, Array) else low
        highest = int(high.max()) if isinstance(high, Array) else high
        is_empty = (low > high if endpoint else low >= high).any()
        _check_bounds(lowest, highest - (not endpoint), is_empty, dtype, endpoint)
        low, high = (
            each.astype(np.uint64) if isinstance(each, Array) else each % 2**64
            for each in (low, high)
        )
        choices = high - low + bool(endpoint)
        words = self._stream.draw(_WORDS, (2, *shape))
        # Zero choices have wrapped around from 2^64.
        digits = where(choices == 0, words[0], wide_digits(words[0], words[1], choices))
        values: Array = (digits + low).astype(dtype, copy=False)
        return values

    def permutation(self, x: Any, axis: int = 0) -> Any:
        """`arange(x)` in random order, or a copy of an array with its slices along `axis` so."""
        if isinstance(x, int | np.integer):
            return argsort(self._stream.draw(_WORDS, (max(int(x), 0),)), stable=True)
        self._admit("permutation", x)
        x = asarray(x, device=self.device)
        axis = normalize_axis_index(axis, x.ndim)
        return take(x, self.permutation(x.shape[axis]), axis=axis)

    def shuffle(self, x: Any, axis: int = 0) -> None:
        """Puts the slices of an array along `axis` in random order, in place."""
        if not isinstance(x, Array | np.ndarray) or x.ndim == 0:
            raise TypeError("shuffle takes an array with at least one axis")
        if not x.flags.writeable:
            raise ValueError("array is read-only")
        x[...] = self.permutation(x, axis)


def default_rng(seed: Any = None, *, device: Device | str | None = None) -> Generator:
    """A generator on `device`, whose bits are those of `np.random.Philox(seed)`.

    `seed` is an integer, a sequence of them, a `np.random.SeedSequence`, or None for fresh
    entropy. A generator is returned as it is.
    """
    if not isinstance(seed, Generator):
        return Generator(seed, device=device)
    if device is not None and Device(device) != seed.device:
        raise ValueError(f"the generator is on {seed.device}, not {Device(device)}")
    return seed
