"""`python -m xpukern doctor`: finds out why a device is missing or broken.

Drivers are loaded only in child processes, so one that crashes or hangs is just a finding.
"""

from __future__ import annotations

import json
import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from . import _hardware
from ._probe import MARK

Record = dict[str, Any]

DEFAULT_TIMEOUT = 30.0

# Variables that hide or add devices, and what each does.
_VARIABLES = {
    "OCL_ICD_VENDORS": "replaces the system's list of drivers",
    "OPENCL_VENDOR_PATH": "replaces the folder that lists drivers",
    "OCL_ICD_FILENAMES": "adds drivers, under the Khronos loader",
    "OPENCL_LAYERS": "puts these libraries between xpukern and every driver",
    "LD_LIBRARY_PATH": "can put another loader or driver library first",
    "RUSTICL_ENABLE": "Mesa's Rusticl offers only devices of these drivers",
    "RUSTICL_DEVICE_TYPE": "changes the kind that Rusticl reports",
    "POCL_DEVICES": "PoCL offers only these devices",
    "CUDA_VISIBLE_DEVICES": "NVIDIA's driver offers only these GPUs",
    "NVIDIA_VISIBLE_DEVICES": "a container gets only these NVIDIA GPUs",
    "NVIDIA_DRIVER_CAPABILITIES": "a container gets NVIDIA's OpenCL only with 'compute' or 'all'",
    "GPU_DEVICE_ORDINAL": "AMD's driver offers only these GPUs",
    "ROCR_VISIBLE_DEVICES": "AMD's driver offers only these GPUs",
    "ZE_AFFINITY_MASK": "Intel's driver offers only these GPUs",
    "XPUKERN_DEVICE": "chooses the default device",
}


def _explain_exit(status: int, output: list[str]) -> str:
    last_words = "".join(f": {line}" for line in output[-1:])
    if status < 0:
        return f"the process crashed ({signal.strsignal(-status)}){last_words}"
    return f"the process ended with status {status}{last_words}"


def _probe(timeout: float, *task: str, **environment: str) -> Record:
    """The child's answer, or a "failure"."""
    # A file, unlike a pipe, cannot be held open by whatever the driver has started.
    with tempfile.TemporaryFile() as log:
        child = subprocess.Popen(
            [sys.executable, "-P", "-m", f"{__package__}._probe", *task],
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            env=os.environ | environment | {"PYTHONPATH": os.pathsep.join(sys.path)},
        )
        try:
            status = child.wait(timeout)
        except subprocess.TimeoutExpired:
            return {"failure": f"no answer within {timeout:g} s"}
        finally:
            child.kill()
            # A process that is stuck inside the kernel does not even die.
            with suppress(subprocess.TimeoutExpired):
                child.wait(1)
        log.seek(0)
        lines = log.read().decode(errors="replace").splitlines()
    answers = [line.removeprefix(MARK) for line in lines if line.startswith(MARK)]
    if status == 0 and answers:
        return dict(json.loads(answers[-1]))
    others = [line for line in lines if line.strip() and not line.startswith(MARK)]
    return {"failure": _explain_exit(status, others)}


def _survey_alone(library: str, timeout: float) -> Record:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "alone.icd").write_text(library)
        return _probe(timeout, "survey", OCL_ICD_VENDORS=folder, OCL_ICD_FILENAMES="")


def _test_driver(library: str, timeout: float, try_alone: bool) -> str | None:
    if not library or "\0" in library:
        return "the file cannot be read, or names no library"
    failure: str | None = _probe(timeout, "load_library", library).get("failure")
    return failure or (_survey_alone(library, timeout).get("failure") if try_alone else None)


def _devices(report: Record) -> list[Record]:
    return [device for platform in report["platforms"] for device in platform["devices"]]


def _advise_on_nodes(nodes: list[Record]) -> Iterator[str]:
    for node in nodes:
        if not node["exists"]:
            yield f"{node['path']} does not exist. Give a container `--device /dev/dri`."
        elif not node["may_open"]:
            yield (
                f"you may not open {node['path']}. Run `sudo usermod -aG {node['group']} $USER` "
                "and log in again."
            )


def _advise_on_hardware(report: Record, root: Path) -> Iterator[str]:
    for card in report["hardware"]:
        vendor = _hardware.VENDORS.get(card["vendor_id"])
        if not vendor or not card["is_missing"]:
            continue
        obstacles = list(_advise_on_nodes(card["render_nodes"]))
        if not card["kernel_driver"]:
            obstacles.append("no kernel driver has taken it; it may need a newer Linux.")
        package = _hardware.choose_package(root, vendor.packages)
        subject = f"The {vendor.name} GPU at {card['address']} is not an OpenCL device"
        for obstacle in obstacles:
            yield f"{subject}: {obstacle}"
        yield f"{subject}. Its driver is the package {package}: install or update it."


def _advise(report: Record, root: Path) -> Iterator[str]:
    if report["failure"]:
        yield f"Listing the devices failed: {report['failure']}"
    elif not report["loader"]:
        package = _hardware.choose_package(root, _hardware.LOADER_PACKAGES)
        yield f"There is no OpenCL loader (libOpenCL.so.1). Install {package}."
    elif not _devices(report):
        package = _hardware.choose_package(root, _hardware.CPU_RUNTIME_PACKAGES)
        yield f"There is no xpu: {report['problem']}. Without a GPU, install {package}."
    for driver in report["drivers"]:
        if driver["failure"]:
            yield (
                f"The driver named in {driver['file']} does not work: {driver['failure']}. "
                "Reinstall it, or remove that entry."
            )
    for device in _devices(report):
        if device["failure"]:
            yield f"{device['device']} ({device['name']}) does not work: {device['failure']}"
    if not report["failure"]:
        yield from _advise_on_hardware(report, root)


def _match_hardware(cards: list[Record], devices: list[Record]) -> None:
    """OpenCL 1.2 gives no address, so each vendor's GPUs are counted, the likeliest first."""
    offered = [device["vendor_id"] for device in devices if device["kind"] != "cpu"]
    for card in sorted(
        cards,
        key=lambda card: (
            not (card["kernel_driver"] and all(n["may_open"] for n in card["render_nodes"]))
        ),
    ):
        card["is_missing"] = card["vendor_id"] not in offered
        if not card["is_missing"]:
            offered.remove(card["vendor_id"])


def examine(timeout: float = DEFAULT_TIMEOUT, root: Path = Path("/")) -> Record:
    """The facts about this machine, and under "advice" what to do about them."""
    nothing: Record = {"loader": None, "problem": None, "failure": None, "platforms": []}
    report = nothing | _probe(timeout, "survey")
    report["drivers"] = [
        driver | {"failure": _test_driver(driver["library"], timeout, bool(report["failure"]))}
        for driver in _hardware.list_driver_files(root)
    ]
    devices = _devices(report)
    for device in devices:
        device["failure"] = _probe(timeout, "run_kernel", device["device"]).get("failure")
    report["environment"] = [
        {"name": name, "value": os.environ[name], "effect": effect}
        for name, effect in _VARIABLES.items()
        if name in os.environ
    ]
    report["hardware"] = _hardware.list_display_hardware(root)
    _match_hardware(report["hardware"], devices)
    report["advice"] = list(_advise(report, root))
    report["ok"] = bool(devices) and not any(device["failure"] for device in devices)
    return report
