"""xpukern.testing and its pytest plugin."""

import numpy as np
import pytest
from support import run_python

import xpukern as xk
from xpukern.testing import assert_close, assert_consistent


def test_assert_close_accepts(xpu_device):
    assert_close(
        xk.asarray([1, np.nan, np.inf], xk.float32), np.float32([1 + 1e-6, np.nan, np.inf])
    )
    assert_close(xk.asarray([1, 2], xk.int8), [1, 2])
    assert_close(xk.asarray(1.0), 1.1, rtol=0.2)


@pytest.mark.parametrize(
    ("actual", "expected", "message"),
    [
        (np.float64([1, 2]), [1, 2 + 2**-30], r"index \(1,\).* 2097152 ULP"),
        (np.float32([0, np.nan]), [0, 1], "inf ULP"),
        (np.float16([np.inf]), [-np.inf], "1 of 1 elements"),
        (np.complex64([1j]), [1.001j], r"index \(0,\)"),
        (np.int64([2**62]), [2**62 + 1], " 1 ULP"),
        (np.array([True]), [False], "1 of 1 elements"),
        (np.ones(2), np.ones((1, 2)), "shape"),
        (np.ones(2), np.ones(2, np.float32), "dtype"),
    ],
)
def test_assert_close_rejects(actual, expected, message):
    with pytest.raises(AssertionError, match=f"on xpu:0: .*{message}"):
        assert_close(xk.asarray(actual), expected)


def test_assert_consistent_runs_everywhere_on_fresh_copies():
    seen, a = [], np.array([1.0, 2])

    def function(x, same, scale):
        seen.append((str(x.device), xk.get_config()["fp64"]))
        assert x is same
        x *= scale
        return {"x": [x], "device-free": scale}

    assert_consistent(function, a, a, 3)
    assert seen[:3] == [("cpu", "auto"), ("xpu:0", "auto"), ("xpu:0", "emulated")]
    assert {device for device, _ in seen} == set(map(str, xk.devices()))
    assert a.tolist() == [1, 2]


def test_assert_consistent_names_device_index_and_distance():
    def function(x):
        return xk.asarray([1, np.nextafter(1, 2) if x.device == "xpu:1" else 1.0])

    with pytest.raises(AssertionError, match=r"result on xpu:1 .*index \(1,\).* 1 ULP"):
        assert_consistent(function, np.ones(1), rtol=0, atol=0)
    assert_consistent(function, np.ones(1))


def test_assert_consistent_compares_mutations():
    def function(x):
        x[...] = xk.get_config()["fp64"] == "emulated"

    with pytest.raises(AssertionError, match=r"argument\[0\] on xpu:0-emulated"):
        assert_consistent(function, np.zeros(1))


@pytest.mark.reference_drivers
def test_assert_consistent_fails_if_no_xpu_ran(tmp_path):
    result = run_python("xk.testing.assert_consistent(int)", check=False, OCL_ICD_VENDORS=tmp_path)
    assert "AssertionError: there is no xpu" in result.stderr


def run_pytest(folder, source, *options):
    (folder / "test_it.py").write_text(source)
    return run_python(
        "",
        "-m",
        "pytest",
        "-q",
        "-s",
        "-c",
        "/dev/null",
        "--rootdir",
        folder,
        folder,
        *options,
        check=False,
    ).stdout


def test_the_fixture_sets_the_default_device(tmp_path):
    source = (
        "import xpukern as xk\n"
        "def test_it(xpu_device):\n"
        "    print(xpu_device, xk.zeros(1).device, xk.get_config()['fp64'])\n"
    )
    output = run_pytest(tmp_path, source, "--xpu-devices=XPU:1-emulated, cpu")
    assert "xpu:1 xpu:1 emulated\n.cpu cpu auto" in output
    assert f"{len(xk.testing.targets())} passed" in run_pytest(tmp_path, source)
    assert "there is no device 'xpu:63'" in run_pytest(tmp_path, source, "--xpu-devices=xpu:63")


def test_the_plugin_imports_nothing_unless_it_is_used(tmp_path):
    source = (
        "import sys\n"
        "def test_it():\n"
        "    assert 'pytest_xpukern' in sys.modules and 'xpukern' not in sys.modules\n"
    )
    assert "1 passed" in run_pytest(tmp_path, source)
