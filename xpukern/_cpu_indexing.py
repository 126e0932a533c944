"""Indexing with arrays on cpu, where NumPy does the work."""

from __future__ import annotations

from typing import Any

import numpy as np

from ._core import Array, asarray


def _host_key(key: tuple[Any, ...]) -> tuple[Any, ...]:
    return tuple(np.asarray(item) if isinstance(item, Array) else item for item in key)


def get_item(array: Array, key: tuple[Any, ...]) -> Array:
    return asarray(np.asarray(array)[_host_key(key)], device="cpu")


def set_item(array: Array, key: tuple[Any, ...], value: Any) -> None:
    # NumPy's conversions differ from the devices' where its result is undefined.
    np.asarray(array)[_host_key(key)] = np.asarray(asarray(value, array.dtype, device="cpu"))
