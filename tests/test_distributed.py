"""A loopback cluster with one worker for each of two devices."""

import json

import pytest
from support import ROOT, run_python

import xpukern as xk

pytest.importorskip("distributed")
pytestmark = pytest.mark.reference_drivers


def check_cluster(**environment):
    """One test, because starting the cluster takes most of the time."""
    report = json.loads(run_python(None, ROOT / "tests" / "cluster_run.py", **environment).stdout)
    assert report["devices"] == {"xpu:0": "xpu:0", "xpu:1": "xpu:1"}
    assert report["fallback"] == {"xpu:0": "error", "xpu:1": "error"}
    assert report["listening"] == ["127.0.0.1"]
    assert not report["dashboard"]

    assert report["arrivals"].pop("at the client") == "xpu:0"
    assert report["arrivals"] == dict.fromkeys(report["arrivals"], "xpu:1")
    assert report["product error"] < 1e-12

    on_device, spilled = report["more than fits"]["on the device, spilled"]
    assert 0 < on_device < 0.5
    assert spilled > 1
    total, expected = report["more than fits"]["sum, expected"]
    assert total == expected
    assert report["full device"] == ["OutOfMemoryError", 5]

    assert report["killed"] == {"sum": 28_000, "new process": True, "device": "xpu:1"}
    message, names = report["rescaled"]
    assert "2 devices" in message
    assert names == ["xpu:0", "xpu:1"]


def test_a_cluster_with_a_small_device(layer):
    check_cluster(LAYER_MEMORY=32 << 20, **layer)


@pytest.mark.large
def test_a_cluster_with_three_times_a_devices_memory():
    check_cluster(POCL_MEMORY_LIMIT=1)


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        ({"devices": []}, ValueError),
        ({"devices": ["xpu", "xpu:0"]}, ValueError),
        ({"devices": "xpu:99"}, xk.DeviceError),
        ({"device_memory_target": 40}, ValueError),
    ],
)
def test_bad_arguments_start_nothing(arguments, error):
    with pytest.raises(error):
        xk.distributed.local_cluster(**arguments)


def test_the_default_devices_are_the_first_and_its_like():
    assert xk.distributed._default_devices() == ["xpu:0", "xpu:1"]
