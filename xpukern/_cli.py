"""`python -m xpukern`."""

from __future__ import annotations

import argparse
import json
import sys
from typing import Any

from ._check import check_devices
from ._core import Device, DeviceError, devices
from ._doctor import DEFAULT_TIMEOUT, examine
from ._doctor_text import format_report
from ._table import format_table

_PROPERTIES = (
    *("type", "index", "kind", "name", "platform", "driver_version"),
    *("has_fp64", "has_fp16", "has_atomic64"),
    *("total_memory", "max_allocation", "max_work_group_size", "compute_units"),
)


def _explain_missing_xpu() -> None:
    try:
        Device("xpu")
    except DeviceError as error:
        print(f"xpukern: {error}", file=sys.stderr)


def _device_table() -> str:
    return format_table(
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


def _show_devices(arguments: argparse.Namespace) -> int:
    described = [
        {"device": str(device)} | {name: getattr(device, name) for name in _PROPERTIES}
        for device in devices()
    ]
    print(json.dumps(described, indent=2) if arguments.json else _device_table())
    _explain_missing_xpu()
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


def _check(arguments: argparse.Namespace) -> int:
    if not arguments.json:
        print(_device_table(), end="\n\n", flush=True)
    results = list(check_devices())
    rows = [_format_result(result) for result in results]
    print(json.dumps(results, indent=2) if arguments.json else format_table(rows))
    _explain_missing_xpu()
    return 0 if all(result["ok"] for result in results) else 1


def _doctor(arguments: argparse.Namespace) -> int:
    report = examine(arguments.timeout)
    text = json.dumps(report, indent=2) if arguments.json else format_report(report)
    # Paths and variables may hold bytes that are not text.
    print(text.encode(errors="backslashreplace").decode())
    return 0 if report["ok"] else 1


def _seconds(text: str) -> float:
    if not 0 < float(text) <= 86400:
        raise ValueError(text)
    return float(text)


def main() -> int:
    parser = argparse.ArgumentParser(prog="xpukern", description="Arrays on any OpenCL device.")
    commands = parser.add_subparsers(required=True)
    for name, run, summary in (
        ("devices", _show_devices, "list the devices"),
        ("check", _check, "convert and multiply on every device, and compare with NumPy"),
        ("doctor", _doctor, "explain why a device is missing or broken, and what to do"),
    ):
        command = commands.add_parser(name, help=summary, description=summary)
        command.add_argument("--json", action="store_true", help="print JSON")
        command.set_defaults(run=run)
    commands.choices["doctor"].add_argument(
        "--timeout",
        type=_seconds,
        default=DEFAULT_TIMEOUT,
        metavar="SECONDS",
        help="how long each driver or device may take (default: %(default)g)",
    )
    arguments = parser.parse_args()
    status: int = arguments.run(arguments)
    return status
