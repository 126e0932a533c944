"""Devices, settings and counters."""

import asyncio
import itertools
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from support import assert_equal, counting, random_values, run_python

import xpukern as xk


@pytest.mark.reference_drivers
def test_the_reference_drivers_are_present():
    platforms = [(device.platform, device.has_fp64) for device in xk.devices()]
    assert platforms.count(("Portable Computing Language", True)) >= 2
    assert ("rusticl", False) in platforms


def test_listing():
    *xpus, cpu = xk.devices()
    assert [str(device) for device in xpus] == [f"xpu:{i}" for i in range(len(xpus))]
    assert (str(cpu), cpu.type, cpu.kind) == ("cpu", "cpu", "cpu")
    assert xk.Device() is xpus[0] is xk.zeros(1).device
    for index, device in enumerate(xpus):
        assert (device.type, device.index) == ("xpu", index)
        assert device.kind in ("gpu", "accelerator", "cpu")
        assert all([device.name, device.platform, device.driver_version])
        assert 0 < device.max_allocation <= device.total_memory
        assert min(device.max_work_group_size, device.compute_units) >= 1


def test_devices_are_interned():
    device = xk.Device("xpu:1")
    assert device is xk.Device("XPU:1") is xk.Device(device) is pickle.loads(pickle.dumps(device))
    assert xk.Device("Xpu") is xk.devices()[0]
    assert {device: 1}["xpu:1"] == 1
    assert device != xk.Device("xpu:0")
    assert repr(device) == "Device('xpu:1')"


@pytest.mark.parametrize("name", ["cuda:0", "xpu:", "xpu:-1", "xpu:0x", "", "xpu\0", "xpu0"])
def test_malformed_names(name):
    with pytest.raises(ValueError, match="expected a device such as"):
        xk.Device(name)


@pytest.mark.parametrize("name", ["xpu:63", "xpu:" + "9" * 30, "cpu:1"])
def test_a_missing_device_lists_those_that_exist(name):
    with pytest.raises(xk.DeviceError, match=r"there is no device .*xpu:0 \(.+\), xpu:1.*doctor"):
        xk.zeros(1, device=name)


def test_moves_between_any_two_devices():
    a = random_values(np.float64, (3, 4)).T
    for source, target in itertools.product(xk.devices(), repeat=2):
        x = xk.asarray(a, device=source, copy=True)
        for moved in (x.to(target), x.to_device(str(target)), xk.asarray(x, device=target)):
            assert moved.device is target
            assert (moved is x) == (source is target)
            assert_equal(moved, a)
            assert source is target or not np.shares_memory(np.asarray(moved), np.asarray(x))


def test_to_takes_a_dtype_a_device_or_both():
    x = xk.asarray([1.5], device="cpu")
    for moved in (x.to("XPU:1", "int32"), x.to(xk.int32, "xpu:1"), x.to("i4", device="xpu:1")):
        assert (moved.device, moved.dtype, moved.tolist()) == ("xpu:1", xk.int32, [1])
    with pytest.raises(TypeError, match="one dtype and one device"):
        x.to("cpu", "xpu")


def test_stats_count_per_device():
    with counting("xpu:1") as growth, counting("xpu:0") as other, counting() as total:
        x = xk.asarray(np.ones(1000, np.int32), device="xpu:1")
        (x + x).numpy()
    assert (growth["launches"], growth["bytes_to_device"], growth["bytes_to_host"]) == (
        1,
        4000,
        4000,
    )
    assert growth["memory_in_use"] >= 4000
    assert (other["launches"], total["launches"]) == (0, 1)


def test_synchronize_computes_everything_or_just_its_arguments():
    first, second = xk.full(3, 1, device="xpu:0"), xk.full(3, 2, device="xpu:1")
    with counting() as growth:
        xk.synchronize(first, xk.ones(2, device="cpu"))
    assert growth["launches"] == 1
    xk.synchronize()
    with counting() as growth:
        assert second.tolist() == [2, 2, 2]
    assert growth["launches"] == 0
    with pytest.raises(TypeError, match="expected arrays"):
        xk.synchronize([first])


def test_blocks_nest_and_belong_to_their_thread():
    with xk.config(device="cpu", fp64="EMULATED"), xk.config(fusion=False):
        settings = xk.get_config()
        assert (settings["device"], settings["fp64"], settings["fusion"]) == (
            "cpu",
            "emulated",
            False,
        )
        with ThreadPoolExecutor(1) as pool:
            assert pool.submit(xk.Device).result() == "xpu:0"
    assert xk.Device() == "xpu:0"


def test_blocks_belong_to_their_task():
    async def default_device(name):
        with xk.config(device=name):
            await asyncio.sleep(0)
            return xk.Device()

    async def both():
        return await asyncio.gather(default_device("cpu"), default_device("xpu:1"))

    assert asyncio.run(both()) == ["cpu", "xpu:1"]


def test_a_bad_setting_changes_nothing():
    before = xk.get_config()
    for bad, error in [({"fp64": "fast"}, ValueError), ({"fusoin": 1}, TypeError)]:
        with pytest.raises(error, match=next(iter(bad))):
            xk.set_config(device="cpu", **bad)
    assert xk.get_config() == before


def test_process_settings_start_from_the_environment():
    code = """
        print(xk.Device(), *map(xk.get_config().get, ["fusion", "fp64", "fallback"]))
        with xk.config(trace=False):
            xk.set_config(device="cpu")
            print(xk.Device())
    """
    result = run_python(code, XPUKERN_DEVICE="XPU:1", XPUKERN_FUSION="Off", XPUKERN_FP64="emulated")
    assert result.stdout == "xpu:1 False emulated warn\ncpu\n"
    assert "XPUKERN_FALLBACK='x'" in run_python("1", check=False, XPUKERN_FALLBACK="x").stderr
