"""What Linux's files say about OpenCL drivers and display hardware. No driver is loaded here.

Every function takes the root of the file system, which tests replace.
"""

from __future__ import annotations

import grp
import os
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple


class Vendor(NamedTuple):
    name: str
    # For Debian and Ubuntu, Fedora, and Arch.
    packages: tuple[str, str, str]


VENDORS = {
    0x8086: Vendor("Intel", ("intel-opencl-icd", "intel-compute-runtime", "intel-compute-runtime")),
    0x1002: Vendor(
        "AMD",
        (
            "rocm-opencl-icd, or mesa-opencl-icd with RUSTICL_ENABLE=radeonsi",
            "rocm-opencl",
            "rocm-opencl-runtime",
        ),
    ),
    0x10DE: Vendor(
        "NVIDIA",
        (
            "nvidia-opencl-icd (on Ubuntu, the libnvidia-compute package of your driver's version)",
            "xorg-x11-drv-nvidia-cuda",
            "opencl-nvidia",
        ),
    ),
}
LOADER_PACKAGES = ("ocl-icd-libopencl1", "ocl-icd", "ocl-icd")
CPU_RUNTIME_PACKAGES = ("pocl-opencl-icd", "pocl", "pocl")
_DISPLAY_CLASS = 0x03


def _read(path: Path) -> str:
    with suppress(OSError):
        return path.read_text(errors="replace").strip()
    return ""


def _read_number(path: Path) -> int:
    with suppress(ValueError):
        return int(_read(path), 16)
    return 0


def choose_package(root: Path, packages: tuple[str, str, str]) -> str:
    """The one for this distribution."""
    lines = _read(root / "etc/os-release").replace('"', "").splitlines()
    names = " ".join(line.partition("=")[2] for line in lines if line.startswith("ID")).split()
    return packages[1 if "fedora" in names else 2 if "arch" in names else 0]


def list_driver_files(root: Path) -> list[dict[str, Any]]:
    """The ICD files that the loader will read, and the library that each one names."""
    usual = root / "etc/OpenCL/vendors"
    folder = Path(os.environ.get("OPENCL_VENDOR_PATH") or usual)
    chosen = os.environ.get("OCL_ICD_VENDORS", "")
    libraries = [name for name in os.environ.get("OCL_ICD_FILENAMES", "").split(":") if name]
    if not chosen or Path(chosen).is_dir():
        paths = sorted(Path(chosen or folder).glob("*.icd"))
    elif chosen.endswith(".icd"):
        paths = [folder / chosen if (folder / chosen).exists() else Path(chosen)]
    else:
        paths, libraries = [], [chosen, *libraries]
    files = [{"file": str(path), "library": _read(path).partition("\n")[0]} for path in paths]
    return files + [{"file": "the environment", "library": library} for library in libraries]


def _describe_node(node: Path) -> dict[str, Any]:
    group = None
    with suppress(OSError):
        group = str(node.stat().st_gid)
        with suppress(KeyError):
            group = grp.getgrgid(int(group)).gr_name
    return {
        "path": str(node),
        "exists": node.exists(),
        "may_open": os.access(node, os.R_OK | os.W_OK),
        "group": group,
    }


def list_display_hardware(root: Path) -> list[dict[str, Any]]:
    """The PCI display controllers, with their kernel drivers and render nodes."""
    found = []
    for device in sorted((root / "sys/bus/pci/devices").glob("*")):
        if _read_number(device / "class") >> 16 != _DISPLAY_CLASS:
            continue
        vendor_id, driver = _read_number(device / "vendor"), device / "driver"
        nodes = [root / "dev/dri" / node.name for node in sorted(device.glob("drm/renderD*"))]
        found.append(
            {
                "address": device.name,
                "vendor": VENDORS[vendor_id].name if vendor_id in VENDORS else "unknown vendor",
                "vendor_id": vendor_id,
                "device_id": _read_number(device / "device"),
                "kernel_driver": driver.resolve().name if driver.exists() else None,
                "render_nodes": [_describe_node(node) for node in nodes],
            }
        )
    return found
