"""Device times per kernel."""

from __future__ import annotations

import json
import os
import threading
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from ._core import Device, DeviceError, _take_timings, synchronize
from ._table import format_table

__all__ = ["Profile", "profile"]


class Event(NamedTuple):
    """One launch, or one transfer of `nbytes`. Times are in seconds on the host's clock."""

    device: Device
    name: str
    start: float
    duration: float
    groups: int
    group_size: int
    nbytes: int


class Profile:
    """What ran inside a `with xk.profile()` block. It is filled in when the block ends."""

    __module__ = "xpukern"

    def __init__(self) -> None:
        self.events: list[Event] = []

    def __str__(self) -> str:
        return self.table()

    def table(self) -> str:
        """One row per device and kernel or direction of transfer, the longest in total first."""
        durations = defaultdict(list)
        for event in self.events:
            durations[str(event.device), event.name].append(event.duration)
        whole = sum(event.duration for event in self.events) or 1
        rows = [
            {
                "device": device,
                "kernel": name,
                "calls": str(len(times)),
                "total ms": f"{sum(times) * 1e3:.3f}",
                "mean ms": f"{sum(times) * 1e3 / len(times):.3f}",
                "share": f"{sum(times) / whole:.1%}",
            }
            for (device, name), times in sorted(durations.items(), key=lambda row: -sum(row[1]))
        ]
        numbers = ("calls", "total ms", "mean ms", "share")
        return format_table(rows, numbers) if rows else "no kernel or transfer ran"

    def save_chrome_trace(self, path: str | os.PathLike[str]) -> None:
        """Writes the events as JSON that Perfetto and chrome://tracing open."""
        origin = min((event.start for event in self.events), default=0)
        tracks = [
            {
                "ph": "M",
                "name": "process_name",
                "pid": device.index,
                "args": {"name": f"{device} ({device.name})"},
            }
            for device in dict.fromkeys(event.device for event in self.events)
        ]
        spans = [_as_span(event, origin) for event in self.events]
        Path(path).write_text(json.dumps({"traceEvents": tracks + spans}))


def _as_span(event: Event, origin: float) -> dict[str, Any]:
    geometry = {"groups": event.groups, "group_size": event.group_size}
    return {
        "ph": "X",
        "name": event.name,
        "cat": "transfer" if event.nbytes else "kernel",
        "pid": event.device.index,
        "tid": 0,
        "ts": (event.start - origin) * 1e6,
        "dur": event.duration * 1e6,
        "args": {"bytes": event.nbytes} if event.nbytes else geometry,
    }


_open_profiles: list[Profile] = []
_lock = threading.Lock()


def _switch(to_open: list[Profile]) -> None:
    """Hands what has run so far to the profiles that were open."""
    were_open, _open_profiles[:] = _open_profiles[:], to_open
    events = [
        Event(device, name, start / 1e9, duration / 1e9, *sizes)
        for device, name, start, duration, *sizes in _take_timings(bool(to_open))
    ]
    for each in were_open:
        each.events += sorted(events, key=lambda event: event.start)


def _close(result: Profile) -> None:
    with _lock:
        _switch([each for each in _open_profiles if each is not result])


@contextmanager
def profile() -> Iterator[Profile]:
    """Times every kernel and transfer of a `with` block, on all devices and from all threads.

    Pending arrays are computed at both ends, so the profile holds the block's own work.
    """
    result = Profile()
    synchronize()
    try:
        with _lock:
            _switch([*_open_profiles, result])
        yield result
        synchronize()
    except BaseException:
        with suppress(DeviceError):
            _close(result)
        raise
    _close(result)
