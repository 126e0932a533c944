"""A dask.distributed cluster with one worker for each device."""

# Dask is optional, and only partly typed.
# mypy: disable-error-code="import-not-found, no-untyped-call, misc, override"

from __future__ import annotations

import logging
import os
from collections.abc import Callable, Iterable
from typing import Any

from . import _pickling
from ._core import Device, devices, synchronize
from ._settings import get_config, set_config

try:
    import dask
    import distributed
    from distributed.spill import SpillBuffer
    from distributed.threadpoolexecutor import ThreadPoolExecutor
except ImportError as _error:
    raise ImportError("xpukern.distributed needs Dask: pip install 'xpukern[dask]'") from _error

__all__ = ["Worker", "local_cluster"]

_LOOPBACK = "127.0.0.1"


# Dask knows a pool of threads by this word in the name of its class.
class _SynchronizingThreadPoolExecutor(ThreadPoolExecutor):
    """Ends a task when its arrays are computed.

    A pending result would hold on to inputs that Dask counts as freed, and would fail, if it does,
    in the middle of a transfer instead of in its task.
    """

    def submit(self, fn: Callable[..., Any], *args: Any, **kwargs: Any) -> Any:
        def run() -> Any:
            result = fn(*args, **kwargs)
            try:
                synchronize()
            except BaseException:
                # Or the traceback keeps it pending, and the next task fails on it too.
                del result
                raise
            return result

        return super().submit(run)


class Worker(distributed.Worker):
    """A Dask worker that keeps arrays on one device. It needs a process of its own.

    `settings` are given to `set_config`; the device is the default one that results. Chunks past
    the share `device_memory_target` of its memory are spilled to disk, least recently used first.
    Other arguments are those of `distributed.Worker`.
    """

    def __init__(
        self,
        *args: Any,
        settings: dict[str, Any] | None = None,
        device_memory_target: float = 0.4,
        **options: Any,
    ) -> None:
        set_config(**(settings or {}))
        _pickling.follows_process = True
        target = int(Device().total_memory * device_memory_target)

        def chunk_store(worker_local_directory: str) -> SpillBuffer:
            limit = dask.config.get("distributed.worker.memory.max-spill")
            folder = os.path.join(worker_local_directory, "storage")
            return SpillBuffer(folder, target, limit and dask.utils.parse_bytes(limit))

        if target:
            options.setdefault("data", chunk_store)
        options["nthreads"] = options.get("nthreads") or 1
        options.setdefault("executor", _SynchronizingThreadPoolExecutor(options["nthreads"]))
        super().__init__(*args, **options)


class DeviceCluster(distributed.SpecCluster):
    """Scaling up gives a worker back to a device that has none."""

    def __init__(self, workers: dict[str, Any], scheduler: dict[str, Any]) -> None:
        self._all_workers = workers
        super().__init__(workers, scheduler, silence_logs=logging.WARNING)

    def new_worker_spec(self) -> dict[str, Any]:
        for name, spec in self._all_workers.items():
            if name not in self.worker_spec:
                return {name: spec}
        raise ValueError(f"each of the cluster's {len(self._all_workers)} devices has its worker")


def _default_devices() -> list[Device]:
    """No GPU should wait for a software device, or get a second worker through a second driver."""
    best = devices()[0]
    return [each for each in devices() if (each.platform, each.kind) == (best.platform, best.kind)]


def local_cluster(
    devices: Iterable[Device | str] | None = None,
    *,
    dashboard_port: int | None = None,
    device_memory_target: float = 0.4,
    **worker_options: Any,
) -> distributed.SpecCluster:
    """Starts a cluster on the loopback interface, with a worker process for each device.

    The default is the first device and all others of its platform and kind. Workers are named after
    their devices, take the settings in force at this call, and are restarted if they die.
    `dashboard_port` starts Dask's dashboard. `worker_options` go to `distributed.Nanny`.
    """
    if isinstance(devices, str | Device):
        devices = [devices]
    chosen = _default_devices() if devices is None else [Device(each) for each in devices]
    if not chosen or len(set(chosen)) < len(chosen):
        raise ValueError(f"expected one or more distinct devices, got {list(map(str, chosen))}")
    if not 0 < device_memory_target <= 1:
        raise ValueError(f"device_memory_target must be in (0, 1], got {device_memory_target!r}")
    shared = {
        "host": _LOOPBACK,
        "nthreads": 1,
        "memory_limit": distributed.system.MEMORY_LIMIT // len(chosen),
        "silence_logs": logging.WARNING,
        "worker_class": Worker,
        "device_memory_target": device_memory_target,
    } | worker_options
    settings = get_config() | worker_options.get("settings", {})
    workers = {
        str(device): {
            "cls": distributed.Nanny,
            "options": shared | {"settings": settings | {"device": str(device)}},
        }
        for device in chosen
    }
    scheduler = {
        "host": _LOOPBACK,
        "port": 0,
        "dashboard": dashboard_port is not None,
        # The scheduler serves HTTP here even with no dashboard.
        "dashboard_address": f"{_LOOPBACK}:{dashboard_port or 0}",
    }
    return DeviceCluster(workers, {"cls": distributed.Scheduler, "options": scheduler})
