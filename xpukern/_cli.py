"""`python -m xpukern`."""

from __future__ import annotations

import argparse
import json
import sys
from typing import Any

from ._check import check_devices
from ._core import Device, DeviceError, devices

_PROPERTIES = (
    *("type", "index", "kind", "name", "platform", "driver_version"),
    *("has_fp64", "has_fp16", "has_atomic64"),
    *("total_memory", "max_allocation", "max_work_group_size", "compute_units"),
)


def _print_table(rows: list[dict[str, str]]) -> None:
    lines = [list(rows[0]), *(list(row.values()) for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        print("  ".join(map(str.ljust, line, widths)).rstrip())


def _explain_missing_xpu() -> None:
    try:
        Device("xpu")
    except DeviceError as error:
        print(f"xpukern: {error}", file=sys.stderr)


def _show_devices(as_json: bool) -> int:
    if as_json:
        described = [
            {"device": str(device)} | {name: getattr(device, name) for name in _PROPERTIES}
            for device in devices()
        ]
        print(json.dumps(described, indent=2))
        return 0
    _print_table(
        [
            {
                "device": str(device),
                "kind": device.kind,
                "float64": "native" if device.has_fp64 else "emulated",
                "memory": f"{device.total_memory / 2**30:.1f} GiB",
                "name": device.name,
                "platform": f"{device.platform} {device.driver_version}",
            }
            for device in devices()
        ]
    )
    return 0


def _format_result(result: dict[str, Any]) -> dict[str, str]:
    measured = "failure" not in result
    return {
        "device": result["device"],
        "dtype": result["dtype"] + (" (emulated)" if result["emulated"] else ""),
        "wrong conversions": str(result["wrong_conversions"]) if measured else "-",
        "GB/s": f"{result['convert_gb_per_s']:.1f}" if measured else "-",
        "matmul error / bound": f"{result['matmul_error']:.3f}" if measured else "-",
        "GFLOP/s": f"{result['matmul_gflop_per_s']:.2f}" if measured else "-",
        "result": "ok" if result["ok"] else f"FAILED {result.get('failure', '')}",
    }


def _check(as_json: bool) -> int:
    if not as_json:
        _show_devices(as_json=False)
        print(flush=True)
    results = list(check_devices())
    if as_json:
        print(json.dumps(results, indent=2))
    else:
        _print_table([_format_result(result) for result in results])
    return 0 if all(result["ok"] for result in results) else 1


def main() -> int:
    parser = argparse.ArgumentParser(prog="xpukern", description="Arrays on any OpenCL device.")
    commands = parser.add_subparsers(required=True)
    for name, run, summary in (
        ("devices", _show_devices, "list the devices"),
        ("check", _check, "convert and multiply on every device, and compare with NumPy"),
    ):
        command = commands.add_parser(name, help=summary, description=summary)
        command.add_argument("--json", action="store_true", help="print JSON")
        command.set_defaults(run=run)
    arguments = parser.parse_args()
    status: int = arguments.run(arguments.json)
    _explain_missing_xpu()
    return status
