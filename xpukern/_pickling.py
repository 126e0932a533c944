"""The stored form of arrays. docs/dask.md describes it."""

from __future__ import annotations

import pickle
import warnings
from typing import Any

import numpy as np

from ._core import Array, Device, DeviceError, asarray
from ._creation import _memory_order
from ._dtypes import bfloat16

# Stored pickles name `xpukern._load_array`. It must stay there, and go on reading every version.
__all__ = ["_load_array"]

_VERSION = 1

# Set in a Dask worker, where data belongs on the device of whichever process holds it.
follows_process = False


def stored_name(device: Device) -> str | None:
    """What a pickle records of a device. None stands for the default device of the reader."""
    return None if follows_process else str(device)


def device_to_load_on(name: str | None) -> Device:
    """Where data goes that was stored with this `stored_name`."""
    if name is None or follows_process:
        return Device()
    try:
        return Device(name)
    except DeviceError:
        message = f"data pickled on {name} is loaded on cpu, as this machine has no such device"
        warnings.warn(message, stacklevel=3)
        return Device("cpu")


def _load_array(version: int, *fields: Any) -> Array:
    """Rebuilds a pickled array."""
    if version != _VERSION:
        raise ValueError(
            f"expected an array stored as version {_VERSION}, got version {version!r}; "
            "a newer release of xpukern may be able to read it"
        )
    device_name, dtype_name, shape, axes, data = fields
    dtype = bfloat16(ImportError) if dtype_name == "bfloat16" else np.dtype(dtype_name)
    packed = np.frombuffer(data, dtype).reshape([shape[axis] for axis in axes])
    device = device_to_load_on(device_name)
    # On cpu the array keeps the buffer, if it can work in it.
    usable = packed.flags.writeable and packed.flags.aligned
    host = packed.transpose([axes.index(axis) for axis in range(len(shape))])
    return asarray(host, device=device, copy=True if device.type == "cpu" and not usable else None)


_load_array.__module__ = "xpukern"


def _reduce(self: Array, protocol: int) -> tuple[Any, ...]:
    axes = tuple(_memory_order(self, "K"))
    raw = np.ascontiguousarray(self.transpose(axes)).reshape(-1).view(np.uint8)
    data = pickle.PickleBuffer(raw.data) if protocol >= 5 else raw.tobytes()
    fields = stored_name(self.device), self.dtype.name, self.shape, axes, data
    return _load_array, (_VERSION, *fields)


METHODS = {"__reduce_ex__": _reduce, "__reduce__": lambda self: _reduce(self, 4)}
