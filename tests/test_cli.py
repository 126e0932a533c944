import json

import pytest
from support import run_python

import xpukern as xk
from xpukern import _check, _cli


def test_devices():
    table = run_python("", "-m", "xpukern", "devices").stdout.splitlines()
    assert [line.split()[0] for line in table] == ["device", *map(str, xk.devices())]
    described = json.loads(run_python("", "-m", "xpukern", "devices", "--json").stdout)
    assert [(each["name"], each["has_fp64"]) for each in described] == [
        (device.name, device.has_fp64) for device in xk.devices()
    ]


def test_check_covers_every_device_and_dtype():
    result = run_python("", "-m", "xpukern", "check", "--json")
    rows = json.loads(result.stdout)
    assert [(row["device"], row["dtype"], row["ok"]) for row in rows] == [
        (device, dtype, True)
        for device in xk.devices()
        for dtype in ("float16", "float32", "float64")
    ]
    assert result.stderr == ""


@pytest.mark.parametrize("broken", ["to", "__matmul__"])
def test_check_fails_on_a_wrong_result(monkeypatch, capsys, broken):
    right = getattr(xk.Array, broken)
    monkeypatch.setattr(xk.Array, broken, lambda self, other: -right(self, other))
    monkeypatch.setattr(_check, "devices", lambda: [xk.Device("cpu")])
    monkeypatch.setattr(_check, "_ENOUGH_SECONDS", 0)
    monkeypatch.setattr("sys.argv", ["xpukern", "check"])
    assert _cli.main() == 1
    assert capsys.readouterr().out.count("FAILED") == 3
