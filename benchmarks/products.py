"""Times matrix products on the default device, whole calls, after checking them.

The reference is cuBLAS through PyTorch on a GPU, and NumPy on a CPU runtime. CLBlast runs beside.
"""

from __future__ import annotations

import argparse
import functools
from collections.abc import Callable
from typing import Any

import libraries
import numpy as np
from clblast import CLBlast
from libraries import Library
from timing import format_time, median_seconds

import xpukern as xk

Shape = tuple[int, ...]

# A name, the operands' shapes, and the expression.
SHAPES: list[tuple[str, Shape, Shape, Callable[..., Any]]] = [
    ("4097 x 4099 x 4095", (4097, 4099), (4099, 4095), lambda a, b: a @ b),
    ("1237 x 3001 x 2003", (1237, 3001), (3001, 2003), lambda a, b: a @ b),
    ("a.T @ b, 4096", (4096, 4096), (4096, 4096), lambda a, b: a.T @ b),
    ("a @ b.T, 4096", (4096, 4096), (4096, 4096), lambda a, b: a @ b.T),
    ("256 x 500000 x 256", (256, 500_000), (500_000, 256), lambda a, b: a @ b),
    ("a.T @ b, 60 x 1e6 x 60", (1_000_000, 60), (1_000_000, 60), lambda a, b: a.T @ b),
    ("dot, 5e7", (50_000_000,), (50_000_000,), lambda a, b: a @ b),
    ("matrix @ vector, 10000", (10_000, 10_000), (10_000,), lambda a, b: a @ b),
    ("vector @ matrix, 10001", (10_001,), (10_001, 10_001), lambda a, b: a @ b),
    ("4e6 products of 4 x 4", (4_000_000, 4, 4), (4_000_000, 4, 4), lambda a, b: a @ b),
]


@functools.lru_cache(maxsize=2)
def random_matrix(shape: Shape, dtype: str, seed: int) -> np.ndarray:
    """Normally distributed, with a prime period that makes it quickly."""
    return np.resize(np.random.default_rng(seed).standard_normal(3_000_017).astype(dtype), shape)


def check(actual: np.ndarray, expected: np.ndarray) -> None:
    tolerance = {2: 4e-3, 4: 2e-3, 8: 1e-11}[actual.itemsize]
    np.testing.assert_allclose(actual, expected, 0, tolerance * float(np.abs(expected).max()))


def time_product(library: Library, function: Callable[..., Any], *hosts: np.ndarray) -> Any:
    """The seconds of one call, and the start of its result."""
    arrays = [library.upload(host) for host in hosts]
    start = library.download(function(*arrays).reshape(-1)[:100_000])
    return median_seconds(lambda: library.force(function(*arrays))), start


def time_own(
    function: Callable[..., Any], hosts: Any, expected: np.ndarray, **settings: Any
) -> float:
    with xk.config(**settings):
        seconds, start = time_product(libraries.xpukern(), function, *hosts)
    check(start, expected)
    return seconds


def rate(n: int, seconds: float, unit: float, reference: float | None = None) -> str:
    ratio = f" ({reference / seconds:.2f})" if reference else ""
    return f"{2 * n**3 / seconds / unit:.1f}{ratio}"


def print_squares(reference: Library, sizes: list[int], on_gpu: bool) -> None:
    clblast, unit = CLBlast(xk.Device().name), 1e12 if on_gpu else 1e9
    own = {"matrix units": True, "without": False} if on_gpu else {"xpukern": True}
    print(
        f"\n| {'T' if on_gpu else 'G'}FLOP/s | n | {' | '.join(own)} | {reference.name} | CLBlast |"
    )
    print("|---|" + "--:|" * (len(own) + 3))
    for label in ("float32", "float64", "float64, emulated", "float16")[: 4 if on_gpu else 3]:
        dtype, fp64 = label[:7], "emulated" if "emulated" in label else "auto"
        for n in sizes:
            hosts = [random_matrix((n, n), dtype, seed) for seed in (0, 1)]
            theirs, expected = time_product(reference, lambda a, b: a @ b, *hosts)
            cells = [
                rate(
                    n,
                    time_own(xk.matmul, hosts, expected, fp64=fp64, matrix_units=units),
                    unit,
                    theirs,
                )
                for units in own.values()
            ]
            cells += [rate(n, theirs, unit), ""]
            if label in ("float32", "float64"):
                with clblast.product(*hosts) as multiply:
                    check(multiply(), expected[:n])
                    cells[-1] = rate(n, median_seconds(multiply), unit)
            print(f"| {label} | {n} | {' | '.join(cells)} |", flush=True)


def print_shapes(reference: Library) -> None:
    print(f"\n| Shape | dtype | xpukern | {reference.name} | speed-up |\n|---|---|--:|--:|--:|")
    for dtype in ("float32", "float64"):
        for name, first, second, function in SHAPES:
            hosts = [random_matrix(first, dtype, 0), random_matrix(second, dtype, 1)]
            theirs, expected = time_product(reference, function, *hosts)
            ours = time_own(function, hosts, expected)
            cells = f"{format_time(ours)} | {format_time(theirs)} | {theirs / ours:.2f}"
            print(f"| {name} | {dtype} | {cells} |", flush=True)


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    device = xk.Device()
    print(f"{device.name}, {device.platform} {device.driver_version}")
    if device.kind == "gpu":
        reference = libraries.torch()
        reference.name = "cuBLAS"
        print_squares(reference, [256, 1000, 4096, 8192], on_gpu=True)
        print_shapes(reference)
    else:
        print_squares(libraries.numpy(), [256, 1000, 2048], on_gpu=False)


if __name__ == "__main__":
    main()
