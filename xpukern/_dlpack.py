"""Exchanges with other array libraries. They pass through host memory, which cpu arrays share."""

from __future__ import annotations

from typing import Any

from ._core import Array, Device, _from_capsule, _to_capsule, asarray

__all__ = ["from_dlpack"]

# DLPack's device types.
_CPU, _CUDA_HOST, _OPENCL, _ROCM_HOST = 1, 3, 4, 11
_HOST = (_CPU, 0)
_VERSION = (1, 0)


def __dlpack_device__(self: Array, /) -> tuple[int, int]:
    """DLPack's device type, which is CPU or OpenCL, and the device's index."""
    return _HOST if self.device.type == "cpu" else (_OPENCL, self.device.index)


def __dlpack__(
    self: Array,
    /,
    *,
    stream: Any = None,
    max_version: tuple[int, int] | None = None,
    dl_device: tuple[int, int] | None = None,
    copy: bool | None = None,
) -> Any:
    """A DLPack capsule for host memory: a cpu array's own, or a copy if the CPU is asked for."""
    target = __dlpack_device__(self) if dl_device is None else tuple(dl_device)
    if target != _HOST:
        raise BufferError(
            f"an array on {self.device} cannot be exported to the DLPack device {target}; ask for "
            "the CPU, as in np.from_dlpack(x, device='cpu'), or export x.to('cpu')"
        )
    if stream is not None:
        raise ValueError("host memory has no streams, so stream must be None")
    host = _moved(self, Device("cpu"), copy)
    return _to_capsule(host, max_version is not None and max_version[0] >= 1, host is not self)


def _moved(x: Array, device: Device, copy: bool | None) -> Array:
    if x.device is not device and copy is not None and not copy:
        raise BufferError(f"copy=False was given, but moving from {x.device} to {device} copies")
    return asarray(x, device=device, copy=copy)


def _import_to_host(x: Any, device: Device | None, copy: bool | None) -> Array:
    request: dict[str, Any] = {"max_version": _VERSION}
    source = x.__dlpack_device__()
    if source[0] not in (_CPU, _CUDA_HOST, _ROCM_HOST):
        if device is None or (copy is not None and not copy):
            raise BufferError(
                f"memory on the DLPack device {source} cannot be shared; give a device to copy to"
            )
        request["dl_device"] = _HOST
    elif copy is not None and not copy:
        request["copy"] = False
    try:
        capsule = x.__dlpack__(**request)
    except TypeError:
        # A producer from before DLPack 1.0 knows none of these keywords.
        capsule = x.__dlpack__()
    return _from_capsule(capsule)


def from_dlpack(
    x: Any, /, *, device: Device | str | None = None, copy: bool | None = None
) -> Array:
    """An array from any that supports DLPack. Host memory is shared, unless `device` is an xpu."""
    target = None if device is None else Device(device)
    array = x[...] if isinstance(x, Array) else _import_to_host(x, target, copy)
    return _moved(array, target or array.device, copy)


METHODS = {"__dlpack__": __dlpack__, "__dlpack_device__": __dlpack_device__}
