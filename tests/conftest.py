import os
import subprocess
from pathlib import Path

import pytest

# Drivers read these when they load, and child processes inherit them.
os.environ.setdefault("POCL_DEVICES", "pthread pthread")
os.environ.setdefault("RUSTICL_ENABLE", "llvmpipe")
# Tests count compilations, and must not touch the user's cache.
os.environ["XPUKERN_CACHE_DIR"] = ""
# SciPy reads this on import.
os.environ["SCIPY_ARRAY_API"] = "1"

import xpukern as xk


def pytest_configure(config):
    """By default, `xpu_device` is one device of each model, native and emulated, and cpu."""
    if config.option.xpu_devices is None:
        models = {}
        for target in xk.testing.targets():
            models.setdefault((target.device.name, target.forces_emulation), str(target))
        config.option.xpu_devices = ",".join([*models.values(), "cpu"])


def pytest_collection_modifyitems(config, items):
    """Tests that take `xpu` are about kernels, which cpu does not have."""
    items[:] = [
        item
        for item in items
        if "xpu" not in item.fixturenames or item.callspec.params["xpu_device"].device.type == "xpu"
    ]


@pytest.fixture(autouse=True)
def forbid_fallback():
    with xk.config(fallback="error"):
        yield


@pytest.fixture
def xpu(xpu_device):
    return xpu_device


@pytest.fixture
def allow_fallback(forbid_fallback):
    with xk.config(fallback="allow"):
        yield


@pytest.fixture(scope="session")
def layer(tmp_path_factory):
    """The environment that puts tests/opencl_layer.c between a child process and its drivers."""
    library = tmp_path_factory.mktemp("layer") / "layer.so"
    source = Path(__file__).with_name("opencl_layer.c")
    subprocess.run(["cc", "-std=c11", "-shared", "-fPIC", "-o", library, source], check=True)
    return {"OPENCL_LAYERS": library}
