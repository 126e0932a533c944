"""A million mixed operations, to show that host and device memory stay flat.

python benchmarks/soak.py [--device xpu:0] [--operations 1000000]
"""

from __future__ import annotations

import argparse
import contextlib
import resource
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

import xpukern as xk

REPORTS = 10
LENGTHS = range(1500, 3000, 100)
# What the second half of the run may add to the first half's peak.
ALLOWED_GROWTH = 8 << 20


def host_bytes() -> int:
    return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize()


def operations(length: int) -> Iterator[Callable[[], object]]:
    """Mostly operators, as in real programs; then one call of every other kind."""
    host = np.arange(length, dtype=np.float32) % 7
    x, picks = xk.asarray(host), xk.asarray(np.arange(100) * 7 % 90)
    matrix, rng = x[:1024].reshape(32, 32), xk.random.default_rng(0)

    def write() -> None:
        y = x * 2
        y[1:] += y[:-1]
        y[picks] = x[:100]

    def refuse() -> None:
        with contextlib.suppress(IndexError):
            x[:50][picks]

    def verify() -> None:
        if x.sum().item() != host.sum():
            raise SystemExit("a sum came out wrong")

    yield from [lambda: x * 2 + 1, lambda: xk.exp(x), lambda: matrix + matrix.T] * 10
    yield from (x.sum, x.argmax, x.numpy, x.cumsum, write, refuse, verify)
    yield from (lambda: matrix @ matrix, lambda: xk.asarray(host), lambda: x[picks])
    yield from (lambda: x[x > 3], lambda: xk.sort(x), lambda: xk.bincount(picks))
    yield lambda: rng.random(length, np.float32)


def soak(count: int) -> list[tuple[int, int]]:
    """Prints the memory in use after each tenth of the run, and returns it."""
    calls = [call for length in LENGTHS for call in operations(length)]
    print("operations  launches  seconds  host MiB  device KiB in use  cached")
    samples, start, share = [], time.perf_counter(), count // REPORTS
    for report in range(1, REPORTS + 1):
        for i in range((report - 1) * share, report * share):
            calls[i % len(calls)]()
        xk.synchronize()
        stats = xk.stats()
        in_use, cached = stats["memory_in_use"], stats["memory_cached"]
        samples.append((host_bytes(), in_use + cached))
        print(
            f"{report * share:10}{stats['launches']:10}{time.perf_counter() - start:9.1f}"
            f"{samples[-1][0] / 2**20:10.1f}{in_use >> 10:19}{cached >> 10:8}",
            flush=True,
        )
    return samples


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--device")
    parser.add_argument("--operations", type=int, default=1_000_000)
    arguments = parser.parse_args()
    # Without fusion, every operation is launched although its result is dropped.
    with xk.config(device=arguments.device, fusion=False, fallback="error"):
        print(xk.Device().name)
        samples = np.array(soak(arguments.operations))
    growth = samples[REPORTS // 2 :].max(0) - samples[: REPORTS // 2].max(0)
    print(f"growth in the second half: {growth[0]} bytes on the host, {growth[1]} on the device")
    return int(growth.max() > ALLOWED_GROWTH)


if __name__ == "__main__":
    sys.exit(main())
