"""`xk.profile()` and the trace."""

import itertools
import json
import time

import numpy as np
import pytest
from support import counting, run_python

import xpukern as xk


def names(profile):
    return [event.name for event in profile.events]


def test_a_profile_holds_the_blocks_work_in_order(xpu):
    earlier = xk.ones(7, xk.int32)
    before = time.monotonic()
    with xk.profile() as profile:
        x = xk.asarray(np.ones(1000, np.int32))
        assert (x + x).tolist() == [2] * 1000
        pending = x + x
    assert names(profile) == ["upload", "add -> int32", "download", "add -> int32"]
    assert [event.nbytes for event in profile.events] == [4000, 0, 4000, 0]
    assert all(event.device is xpu and event.duration > 0 for event in profile.events)
    assert before < profile.events[0].start < profile.events[-1].start < time.monotonic() + 1
    assert profile.events[1].groups * profile.events[1].group_size > 0
    with counting() as growth:
        xk.synchronize(earlier, pending)
    assert growth["launches"] == 0


def test_the_table_and_the_chrome_trace(xpu, tmp_path):
    x = xk.asarray(np.ones(1000, np.int32))
    with xk.profile() as profile, xk.config(fusion=False):
        for _ in range(600):
            x + x
        x.numpy()
    heading, *rows = (line.split() for line in str(profile).splitlines())
    assert heading[:3] == ["device", "kernel", "calls"]
    (row,) = (row for row in rows if row[:4] == [xpu, "add", "->", "int32"])
    total = sum(event.duration for event in profile.events if not event.nbytes)
    assert (row[4], float(row[5])) == ("600", pytest.approx(total * 1e3, abs=1e-3))

    profile.save_chrome_trace(tmp_path / "trace.json")
    track, *spans = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    assert track["args"]["name"] == f"{xpu} ({xpu.name})"
    assert [span["cat"] for span in spans] == ["kernel"] * 600 + ["transfer"]
    assert all(span["ph"] == "X" and span["dur"] > 0 for span in spans)
    assert all(0 <= a["ts"] <= b["ts"] for a, b in itertools.pairwise(spans))


def test_profiles_nest_and_end_with_an_exception():
    with pytest.raises(ZeroDivisionError), xk.profile() as outer:
        x = xk.asarray([1], xk.int32)
        with xk.profile() as inner:
            x.numpy()
        xk.synchronize(x + x)
        raise ZeroDivisionError
    x.numpy()
    with xk.profile() as empty:
        xk.ones(3, device="cpu") + 1
    assert (names(outer), names(inner)) == (["upload", "download", "add -> int32"], ["download"])
    assert str(empty) == "no kernel or transfer ran"


def test_a_device_that_is_first_used_inside_a_profile():
    code = """
        with xk.profile() as profile:
            kept = xk.ones(3, xk.int32)
        print(len(profile.events), profile.events[0].duration > 0)
    """
    assert run_python(code).stdout == "1 True\n"


def test_the_trace_logs_builds_launches_transfers_and_fallbacks(tmp_path):
    code = "np.poly(xk.asarray([2.0, 1.0]) * 2)"
    settings = {"XPUKERN_TRACE": 1, "XPUKERN_FALLBACK": "allow", "XPUKERN_CACHE_DIR": tmp_path}
    cold, warm = (run_python(code, **settings).stderr for _ in range(2))
    for event in (
        "upload 16 bytes",
        "build multiply -> float64",
        "launch multiply -> float64: 1 groups of ",
        "download 16 bytes",
        "fallback poly",
    ):
        assert f"xpukern: xpu:0 {event}" in cold
    assert "load multiply -> float64 from the kernel cache" in warm
