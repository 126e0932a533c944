"""Host stand-ins for the arrays of one NumPy call, and the way back for what it returns."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._core import Array, Device, _assign_where, _strided, asarray

_ALIGNMENT = 16


def map_leaves(function: Callable[[Any], Any], value: Any) -> Any:
    """Rebuilds nested lists, tuples and dicts with `function` applied to their other members."""
    if isinstance(value, dict):
        return {key: map_leaves(function, item) for key, item in value.items()}
    if not isinstance(value, list | tuple):
        return function(value)
    items = [map_leaves(function, item) for item in value]
    if hasattr(value, "_make"):
        return value._make(items)
    return items if isinstance(value, list) else tuple(items)


def _owner(array: Array) -> Array:
    return array.base if isinstance(array.base, Array) else array


def _span(array: Array) -> tuple[int, int]:
    reaches = [(n - 1) * stride for n, stride in zip(array.shape, array.strides, strict=True)]
    begin = array._offset + sum(reach for reach in reaches if reach < 0)
    return begin, array._offset + sum(reach for reach in reaches if reach > 0) + array.itemsize


def _differs(a: NDArray[Any], b: NDArray[Any]) -> Any:
    """Compares bits, so that NaNs are equal and the two zeros are not."""
    if a.dtype.kind == "c":
        return _differs(a.real, b.real) | _differs(a.imag, b.imag)
    return a.view(f"u{a.itemsize}") != b.view(f"u{a.itemsize}")


def _is_supported(dtype: np.dtype[Any]) -> bool:
    largest = {"b": 1, "i": 8, "u": 8, "f": 8, "c": 16}.get(dtype.kind, 0)
    return dtype.itemsize <= largest or dtype.name == "bfloat16"


def without_contents(a: Any, b: Any) -> list[Any]:
    """NumPy arrays that overlap in memory just as `a` and `b` do. Nothing leaves a device."""
    on_xpu = [isinstance(x, Array) and x.device.type != "cpu" for x in (a, b)]
    if not any(on_xpu):
        return [np.asarray(x) if isinstance(x, Array) else x for x in (a, b)]
    if not all(on_xpu) or _owner(a) is not _owner(b) or 0 in (a.size, b.size):
        return [np.empty(1), np.empty(1)]
    # Pages that are never touched cost no memory.
    data = np.empty(max(_span(a)[1], _span(b)[1]), np.uint8)
    return [np.ndarray(x.shape, x.dtype, data, x._offset, x.strides) for x in (a, b)]


class _StorageCopy:
    """One host copy of the stretch of a storage that some arrays cover."""

    def __init__(self, arrays: list[Array]) -> None:
        spans = [_span(array) for array in arrays]
        self.arrays = arrays
        self.owner = owner = _owner(arrays[0])
        self.begin = min(begin for begin, _ in spans) // _ALIGNMENT * _ALIGNMENT
        size = max(end for _, end in spans) - self.begin
        self.data = _strided(owner, (size,), (1,), shift=self.begin, dtype=np.uint8).numpy()
        self.original = self.data.copy()

    def view(self, array: Array, data: NDArray[Any]) -> NDArray[Any]:
        offset = array._offset - self.begin
        host: NDArray[Any] = np.ndarray(array.shape, array.dtype, data, offset, array.strides)
        host.flags.writeable = array.flags.writeable
        return host

    def write_back(self) -> None:
        if np.array_equal(self.data, self.original):
            return
        for array in self.arrays:
            host = self.view(array, self.data)
            changed = _differs(host, self.view(array, self.original))
            if array.flags.writeable and changed.any():
                _assign_where(array, changed, host)

    def device_view(self, host: NDArray[Any]) -> Array | None:
        address, read_only = host.__array_interface__["data"]
        offset = address - self.data.__array_interface__["data"][0]
        if host.size == 0 or not 0 <= offset < self.data.size:
            return None
        shift, dtype = self.begin + offset, host.dtype
        return _strided(
            self.owner, host.shape, host.strides, shift=shift, dtype=dtype, writeable=not read_only
        )


class Mirror:
    """Holds `arguments` with a NumPy array in place of each array."""

    def __init__(self, device: Device, arguments: Any) -> None:
        self.device = device
        self._arrays: dict[int, Array] = {}
        self._given: dict[int, Any] = {}
        map_leaves(self._collect, arguments)
        groups: dict[int, list[Array]] = {}
        hosts = {}
        for key, array in self._arrays.items():
            if device.type == "cpu" or array.size == 0:
                hosts[key] = np.asarray(array)
            else:
                groups.setdefault(id(_owner(array)), []).append(array)
        self._copies = [_StorageCopy(arrays) for arrays in groups.values()]
        for copy in self._copies:
            hosts |= {id(array): copy.view(array, copy.data) for array in copy.arrays}
        self._given |= {id(host): self._arrays[key] for key, host in hosts.items()}
        self.arguments = map_leaves(lambda value: hosts.get(id(value), value), arguments)

    def _collect(self, value: Any) -> None:
        if isinstance(value, Array):
            self._arrays[id(value)] = value
        elif isinstance(value, np.ndarray) and self.device.type == "cpu":
            self._given[id(value)] = value

    def write_back(self) -> None:
        for copy in self._copies:
            copy.write_back()

    def to_device(self, result: Any) -> Any:
        return map_leaves(self._leaf_to_device, result)

    def _leaf_to_device(self, value: Any) -> Any:
        if id(value) in self._given:
            return self._given[id(value)]
        is_numeric = type(value) is np.ndarray or isinstance(value, np.generic)
        if not is_numeric or not _is_supported(value.dtype):
            return value
        if isinstance(value, np.ndarray) and value.dtype.isnative:
            for copy in self._copies:
                if (view := copy.device_view(value)) is not None:
                    return view
        return asarray(value, device=self.device)
