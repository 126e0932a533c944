"""How every benchmark takes and prints a time."""

from __future__ import annotations

import statistics
import time
from collections.abc import Callable

SECONDS_PER_TIMING = 0.1


def median_seconds(call: Callable[[], object]) -> float:
    """Over at least five calls, after one to warm up. `call` must wait for its own work."""
    call()
    times: list[float] = []
    deadline = time.perf_counter() + SECONDS_PER_TIMING
    while len(times) < 5 or time.perf_counter() < deadline:
        start = time.perf_counter()
        call()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def format_time(seconds: float | None) -> str:
    if seconds is None:
        return ""
    return f"{seconds * 1e6:.1f} µs" if seconds < 1e-3 else f"{seconds * 1e3:.2f} ms"
