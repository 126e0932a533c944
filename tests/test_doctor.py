"""`python -m xpukern doctor`, on this machine's drivers and on made-up machines."""

import json
import os
from pathlib import Path

import pytest
from support import run_python

import xpukern as xk
from xpukern import _doctor, _hardware
from xpukern._doctor_text import format_report

pytestmark = pytest.mark.reference_drivers

POCL = Path("/etc/OpenCL/vendors/pocl.icd")
INTEL, NVIDIA = 0x8086, 0x10DE


@pytest.fixture
def examine(tmp_path, monkeypatch):
    """Examines the machine whose root is `tmp_path`. It has PoCL alone, and Debian's names."""
    vendors = tmp_path / "etc/OpenCL/vendors"
    vendors.mkdir(parents=True)
    (vendors / POCL.name).write_text(POCL.read_text())

    def run(timeout=60, **environment):
        for name, value in ({"OCL_ICD_VENDORS": vendors} | environment).items():
            monkeypatch.setenv(name, str(value))
        return _doctor.examine(timeout, tmp_path)

    return run


def add_card(root, address, vendor, kind=0x030000, driver="i915", node="renderD128"):
    card = root / "sys/bus/pci/devices" / address
    (card / "drm" / node).mkdir(parents=True)
    for name, number in (("class", kind), ("vendor", vendor), ("device", 0x46D1)):
        (card / name).write_text(f"{number:#06x}\n")
    if driver:
        (root / "sys/bus/pci/drivers" / driver).mkdir(parents=True, exist_ok=True)
        (card / "driver").symlink_to(f"../../drivers/{driver}")
    (root / "dev/dri").mkdir(parents=True, exist_ok=True)
    (root / "dev/dri" / node).touch()
    return root / "dev/dri" / node


def test_this_machine():
    report = json.loads(run_python("", "-m", "xpukern", "doctor", "--json").stdout)
    assert Path(report["loader"]).samefile(Path(report["loader"]).with_name("libOpenCL.so.1"))
    assert {"file": str(POCL), "library": POCL.read_text().strip(), "failure": None} in report[
        "drivers"
    ]
    found = {
        each["device"]: (each["name"], each["kind"], platform["name"], each["failure"])
        for platform in report["platforms"]
        for each in platform["devices"]
    }
    assert found == {str(d): (d.name, d.kind, d.platform, None) for d in xk.devices()[:-1]}
    text = format_report(report)
    assert "Clover (OpenCL 1.1" in text
    assert "no device (CL_DEVICE_NOT_FOUND)" in text
    assert "RUSTICL_ENABLE='llvmpipe': Mesa's Rusticl offers only" in text


def test_an_intel_gpu_with_only_a_cpu_runtime_needs_a_package(examine, tmp_path, layer):
    add_card(tmp_path, "0000:00:02.0", INTEL)
    add_card(tmp_path, "0000:00:1f.3", INTEL, kind=0x040300)
    report = examine(**layer, LAYER_VENDOR=INTEL, LAYER_NAME="Intel(R) Core(TM) i3-N305")
    text = format_report(report)
    assert "xpu:1  Intel(R) Core(TM) i3-N305, CPU runtime: ran a kernel" in text
    assert "0000:00:02.0  Intel [8086:46d1], kernel driver i915: no OpenCL device" in text
    (advice,) = report["advice"]
    assert "Intel GPU at 0000:00:02.0" in advice
    assert "intel-opencl-icd" in advice


def test_only_hardware_that_is_missing_gets_advice(examine, tmp_path, layer, monkeypatch):
    """Of two Intel GPUs, OpenCL has one: that whose node the user may open."""
    closed = add_card(tmp_path, "0000:00:02.0", INTEL)
    add_card(tmp_path, "0000:03:00.0", INTEL, node="renderD129")
    add_card(tmp_path, "0000:04:00.0", NVIDIA, 0x030200, None, "renderD130").unlink()
    add_card(tmp_path, "0000:05:00.0", 0x1A03, driver="ast", node="renderD131")
    # The tests may run as root, whom no mode keeps out.
    monkeypatch.setattr(os, "access", lambda path, mode: path != closed and path.exists())
    report = examine(**layer, LAYER_GPU=1, LAYER_VENDOR=INTEL)
    assert [card["is_missing"] for card in report["hardware"]] == [True, False, True, True]
    advice = "\n".join(report["advice"])
    assert f"you may not open {closed}. Run `sudo usermod -aG {closed.group()} $USER`" in advice
    for part in ("renderD130 does not exist", "no kernel driver", "nvidia-opencl-icd"):
        assert part in advice
    assert "0000:03" not in advice
    assert "0000:05" not in advice


@pytest.mark.parametrize(
    ("release", "package"),
    [
        ('ID=ubuntu\nID_LIKE=debian\nNAME="arch"', "ocl-icd-libopencl1"),
        ('ID="rocky"\nID_LIKE="rhel centos fedora"', "ocl-icd"),
    ],
)
def test_with_no_loader_it_names_the_distributions_package(examine, tmp_path, release, package):
    (tmp_path / "etc/os-release").write_text(release)
    (tmp_path / "libOpenCL.so.1").write_text("not a library")
    report = examine(LD_LIBRARY_PATH=tmp_path)
    assert not report["ok"]
    assert f"There is no OpenCL loader (libOpenCL.so.1). Install {package}." in report["advice"]


def test_driver_files_that_do_not_work(examine, tmp_path):
    vendors = tmp_path / "etc/OpenCL/vendors"
    (vendors / POCL.name).unlink()
    contents = {"empty": "", "gone": f"lib gone$(touch {tmp_path}/ran).so\n", "other": "libm.so.6"}
    for name, content in contents.items():
        (vendors / f"{name}.icd").write_text(content)
    report = examine()
    empty, gone, other = (driver["failure"] for driver in report["drivers"])
    assert "names no library" in empty
    assert "cannot open shared object file" in gone
    assert "not an OpenCL driver" in other
    assert "install pocl-opencl-icd" in report["advice"][0]
    assert not report["ok"]
    assert not (tmp_path / "ran").exists()


def test_the_drivers_that_the_environment_chooses(tmp_path, monkeypatch):
    vendors = tmp_path / "etc/OpenCL/vendors"
    vendors.mkdir(parents=True)
    for name in "ab":
        (vendors / f"{name}.icd").write_text(f"lib{name}.so\n")
    for chosen, libraries in {"": "ab", "b.icd": "b", "libc.so": "c", str(tmp_path): ""}.items():
        monkeypatch.setenv("OCL_ICD_VENDORS", chosen)
        listed = [driver["library"] for driver in _hardware.list_driver_files(tmp_path)]
        assert listed == [f"lib{name}.so" for name in libraries]


def test_a_device_that_is_left_out(examine, layer):
    report = examine(**layer, LAYER_COMPILER=0, LAYER_GPU=1, LAYER_NAME="Old \udcff")
    assert "Old \ufffd, GPU: left out because its driver has no compiler" in format_report(report)
    assert report["ok"]


@pytest.mark.parametrize(
    ("plan", "timeout", "finding"),
    [
        ("clBuildProgram -11", 60, "clBuildProgram failed with CL_BUILD_PROGRAM_FAILURE"),
        ("clBuildProgram crash", 60, "does not work: the process crashed (Killed)"),
        ("clGetDeviceIDs crash", 60, "pocl.icd does not work: the process crashed"),
        ("clGetDeviceIDs stall", 1, "pocl.icd does not work: no answer within 1 s"),
    ],
)
def test_a_bad_driver_is_only_a_finding(examine, layer, plan, timeout, finding):
    report = examine(timeout, **layer, LAYER_FAIL=plan, POCL_DEVICES="pthread")
    assert finding in format_report(report)
    assert not report["ok"]


def test_the_command_survives_a_driver_that_crashes_when_it_is_listed(layer):
    environment = {"LAYER_FAIL": "clGetDeviceIDs crash", "OCL_ICD_VENDORS": POCL}
    result = run_python("", "-m", "xpukern", "doctor", check=False, **layer, **environment)
    assert (result.returncode, result.stderr) == (1, "")
    assert "Listing the devices failed: the process crashed" in result.stdout
