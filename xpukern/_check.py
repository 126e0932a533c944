"""`python -m xpukern check`: conversions and products on every device, against NumPy."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from ._core import Array, Device, DeviceError, OutOfMemoryError, asarray, devices, ones, synchronize
from ._settings import config, get_config

_DTYPES = ("float16", "float32", "float64")
_ENOUGH_SECONDS = 0.01


def _seconds(compute: Callable[[], Array]) -> float:
    """The faster of two runs, of which the first may compile."""
    times = []
    for _ in range(2):
        start = time.perf_counter()
        synchronize(compute())
        times.append(time.perf_counter() - start)
    return min(times)


def _check_conversions(dtype: str) -> dict[str, Any]:
    rng = np.random.default_rng(0)
    host = (rng.standard_normal(1 << 16) * 2.0 ** rng.integers(-30, 13, 1 << 16)).astype(dtype)
    x = asarray(host)
    others = [other for other in _DTYPES if other != dtype]
    wrong = sum(int((x.to(other).numpy() != host.astype(other)).sum()) for other in others)
    for size in (1 << 20, 1 << 23, 1 << 26):
        if size * 8 * 4 > min(x.device.max_allocation * 4, x.device.total_memory):
            break
        x = ones(size, dtype)
        synchronize(x)
        seconds = _seconds(lambda x=x: x.to(others[0]))  # type: ignore[misc]
        rate = size * (x.itemsize + np.dtype(others[0]).itemsize) / seconds / 1e9
        if seconds > _ENOUGH_SECONDS / 4:
            break
    return {"wrong_conversions": wrong, "convert_gb_per_s": rate}


def _check_product(dtype: str) -> dict[str, Any]:
    """Grows the matrices until the time means something, and checks the last product."""
    rng = np.random.default_rng(1)
    for n in (96, 256, 768, 2048):
        a, b = (asarray(rng.standard_normal((n, n)), dtype) for _ in range(2))
        seconds = _seconds(lambda a=a, b=b: a @ b)  # type: ignore[misc]
        if seconds > _ENOUGH_SECONDS:
            break
    rows = slice(None, None, n // 8)
    left, right = a[rows].numpy().astype(np.longdouble), b.numpy().astype(np.longdouble)
    error = np.abs((a @ b).numpy()[rows] - left @ right)
    bound = (2 * n**0.5 + 8) * float(np.finfo(dtype).eps) / 2 * (np.abs(left) @ np.abs(right))
    return {
        "matmul_error": float(np.nan_to_num(error / bound, nan=np.finfo(float).max).max()),
        "matmul_gflop_per_s": 2 * n**3 / seconds / 1e9,
    }


def _check_one(device: Device, dtype: str) -> dict[str, Any]:
    emulates = not device.has_fp64 or (device.type == "xpu" and get_config()["fp64"] == "emulated")
    row = {"device": str(device), "dtype": dtype, "emulated": dtype == "float64" and emulates}
    try:
        with config(device=device, fallback="error"):
            measured = _check_conversions(dtype) | _check_product(dtype)
    except (DeviceError, OutOfMemoryError) as error:
        return row | {"ok": False, "failure": str(error)}
    ok = measured["wrong_conversions"] == 0 and measured["matmul_error"] <= 1
    return row | measured | {"ok": ok}


def check_devices() -> Iterator[dict[str, Any]]:
    return (_check_one(device, dtype) for device in devices() for dtype in _DTYPES)
