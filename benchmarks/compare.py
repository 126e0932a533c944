"""Times xpukern beside its peers on the default device, after checking that all agree.

On a GPU the peers are CuPy and PyTorch; on a CPU runtime, NumPy and numexpr.
"""

from __future__ import annotations

import argparse
import json
import re
import statistics
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import libraries
import numpy as np
from algorithm_cases import algorithm_cases
from cases import Case, cpu_cases, gpu_cases, make_input
from libraries import Library
from sparse_cases import sparse_cases
from timing import format_time, median_seconds

import xpukern as xk


def as_tuple(result: Any) -> tuple[Any, ...]:
    return result if isinstance(result, tuple) else (result,)


def function_for(case: Case, library: Library) -> Callable[..., Any] | None:
    if library.name == "numexpr":
        return case.formula and (
            lambda *arrays: library.xp.evaluate(
                case.formula, dict(zip("abc", arrays, strict=False))
            )
        )
    compute = case.own if case.own and library.xp is xk else case.compute
    if case.in_torch and library.name == "PyTorch":
        compute = case.in_torch
    if library.compile:
        return library.compile(lambda *arrays: compute(library, *arrays)) if case.compiled else None
    return lambda *arrays: compute(library, *arrays)


def sample(library: Library, result: Any) -> np.ndarray:
    thinned = result.reshape(-1)[:: max(int(np.prod(result.shape)) // 10_007, 1)]
    return np.array(
        thinned if isinstance(thinned, np.ndarray) else library.download(thinned), float
    )


def measure(case: Case, library: Library, hosts: list[np.ndarray]) -> tuple[float, Any] | None:
    """The median seconds of a call whose results are forced, and samples of its first results."""
    if not (function := function_for(case, library)):
        return None
    arrays = hosts if case.on_host else [library.upload(host) for host in hosts]
    arrays = case.prepare(library, *arrays)
    results = as_tuple(function(*arrays))
    force = (lambda *_: None) if isinstance(results[0], np.ndarray) else library.force
    force(*results)
    samples = [case.summary(sample(library, result)) for result in results]
    del results
    return median_seconds(lambda: force(*as_tuple(function(*arrays)))), samples


def run_case(case: Case, own: Library, peers: list[Library]) -> dict[str, Any]:
    hosts = [make_input(description, position) for position, description in enumerate(case.inputs)]
    with xk.config(fallback="error", **case.settings):
        seconds, ours = measure(case, own, hosts)
    times = {own.name: seconds}
    if case.settings:
        times["native"] = measure(case, own, hosts)[0]
    for peer in peers:
        if measured := measure(case, peer, hosts):
            times[peer.name] = measured[0]
            # NumPy adds along any axis but the last in plain sequence, so its long sums drift.
            tolerance = 0.05 if peer.name == "NumPy" and "axis 0" in case.name else 2e-3
            for actual, expected in zip(ours, measured[1], strict=True):
                np.testing.assert_allclose(actual, expected, tolerance, 1e-4, err_msg=case.name)
    rivals = ["native"] if case.settings else [peer.name for peer in peers if peer.is_eager_peer]
    ratio = min(times[name] for name in rivals) / seconds
    return {"group": case.group, "name": case.name, "seconds": times, "ratio": ratio}


def print_group(rows: list[dict[str, Any]]) -> None:
    columns = list({name: None for row in rows for name in row["seconds"]})
    print(f"\n| {rows[0]['group']} | {' | '.join(columns)} | speed-up |")
    print("|---|" + "--:|" * (len(columns) + 1))
    for row in rows:
        cells = " | ".join(format_time(row["seconds"].get(name)) for name in columns)
        print(f"| {row['name']} | {cells} | {row['ratio']:.2f} |", flush=True)
    print(f"\nGeometric mean: {statistics.geometric_mean(row['ratio'] for row in rows):.2f}")


def measure_start_up() -> dict[str, float]:
    """In new processes: the import on top of NumPy's, and compilations for a repeated result."""
    script = (
        "import time, numpy; start = time.perf_counter(); import xpukern as xk;"
        "seconds = time.perf_counter() - start; (xk.arange(9.) * 2 + 1).sum().item();"
        "print(seconds, xk.stats()['compiles'])"
    )
    runs = [subprocess.check_output([sys.executable, "-c", script]).split() for _ in range(3)]
    return {
        "import_seconds": statistics.median(float(run[0]) for run in runs),
        "compiles_with_warm_cache": int(runs[-1][1]),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("groups", nargs="*", help="run only these groups of cases")
    parser.add_argument("--json", type=Path, help="write the figures here")
    parser.add_argument("--chart", type=Path, help="draw the README's chart here (SVG or PNG)")
    parser.add_argument("-k", default="", help="run only cases whose name matches this pattern")
    arguments = parser.parse_args()
    device, own = xk.Device(), libraries.xpukern()
    if device.kind == "gpu":
        cases, peers = gpu_cases(), [libraries.cupy(), libraries.torch(), libraries.torch_compile()]
    else:
        cases, peers = cpu_cases(), [libraries.numpy(), libraries.numexpr()]
    cases += algorithm_cases(*((7, 8) if device.kind == "gpu" else (7,)))
    cases += sparse_cases(10**8 if device.kind == "gpu" else 10**7)
    cases = [case for case in cases if re.search(arguments.k, case.name)]
    groups = list({case.group: None for case in cases})
    if unknown := set(arguments.groups) - set(groups):
        parser.error(f"there is no group {unknown.pop()!r}; the groups are {', '.join(groups)}")
    print(f"{device.name}, {device.platform} {device.driver_version}")
    results = []
    for group in arguments.groups or groups:
        rows = [run_case(case, own, peers) for case in cases if case.group == group]
        print_group(rows)
        results += rows
        for library in (own, *peers):
            library.release()
    report = {"device": device.name, "results": results}
    if not (arguments.groups or arguments.k):
        report["start_up"] = measure_start_up()
        seconds, compiles = report["start_up"].values()
        print(
            f"\nImport: {format_time(seconds)} over NumPy's. Compilations, warm cache: {compiles}."
        )
    if arguments.json:
        arguments.json.write_text(json.dumps(report, indent=1))
    if arguments.chart:
        from chart import draw

        draw(report, arguments.chart)


if __name__ == "__main__":
    main()
