"""Everything public in NumPy gives NumPy's answer for arrays of this package, or a TypeError."""

import copy
import io
import math
import pickle
import re
import tempfile

import numpy as np
import numpy.lib.recfunctions
import pytest
from numpy_calls import CALLS, LEFT_OUT, REFUSED, arguments

import xpukern as xk

pytestmark = pytest.mark.usefixtures("allow_fallback")

MODULES = ("", "linalg.", "fft.", "emath.", "lib.stride_tricks.", "lib.array_utils.")


class OnHost:
    """Marks a result that is NumPy's own, whatever the device of the arguments."""

    def __init__(self, value):
        self.value = value


def written(write, *args, **kwargs):
    with tempfile.TemporaryFile() as file:
        write(file, *args, **kwargs)
        file.seek(0)
        return file.read()


def evaluate(call, given):
    modules = {each.__name__: each for each in (copy, io, math, pickle)}
    with np.errstate(all="ignore"):
        return eval(call, {"np": np, "host": OnHost, "written": written, **modules, **given})


def on_device(given, device):
    return {name: xk.asarray(each, device=device, copy=True) for name, each in given.items()}


def viewed(result, given):
    return [name for name, each in given.items() if np.may_share_memory(result, each)]


def compare(actual, expected, ours, theirs):
    """Types and values agree, and a result is a view of the same arguments."""
    if isinstance(expected, OnHost):
        assert type(actual.value) is type(expected.value)
        np.testing.assert_equal(actual.value, expected.value)
    elif isinstance(expected, list | tuple):
        assert isinstance(actual, list if isinstance(expected, list) else tuple)
        assert getattr(actual, "_fields", None) == getattr(expected, "_fields", None)
        for pair in zip(actual, expected, strict=True):
            compare(*pair, ours, theirs)
    elif isinstance(actual, xk.Array):
        assert actual.device is ours["v"].device
        xk.testing.assert_close(actual, np.asarray(expected), rtol=1e-13, atol=1e-14)
        assert viewed(actual, ours) == viewed(expected, theirs)
        if viewed(expected, theirs):
            assert actual.flags.writeable == expected.flags.writeable
    else:
        assert type(actual) is type(expected)
        assert not isinstance(actual, np.ndarray) or actual.dtype.kind not in "biufc"
        np.testing.assert_equal(actual, expected)


@pytest.mark.parametrize("device", ["xpu", "cpu"])
@pytest.mark.parametrize("call", CALLS)
@pytest.mark.filterwarnings("ignore:numpy.fix is deprecated")
def test_call_agrees_with_numpy(call, device):
    theirs = arguments()
    ours = on_device(theirs, device)
    expected = evaluate(call, theirs)
    # Nothing may stray to the default device.
    with xk.config(device="cpu" if device == "xpu" else "xpu"):
        actual = evaluate(call, ours)
    compare(actual, expected, ours, theirs)
    for name, each in theirs.items():
        xk.testing.assert_close(ours[name], each, rtol=1e-13, atol=1e-14)
        assert ours[name].flags.writeable == each.flags.writeable


@pytest.mark.parametrize("call", REFUSED)
def test_call_is_refused(call):
    with pytest.raises(TypeError):
        evaluate(call, on_device(arguments(), "xpu"))


def functions_of(module_name):
    """By `__all__` where there is one, because other packages add names to NumPy."""
    module = eval(module_name)
    members = {name: getattr(module, name) for name in getattr(module, "__all__", dir(module))}
    public = {name: each for name, each in members.items() if not name.startswith("_")}
    return [name for name, each in public.items() if callable(each) and not isinstance(each, type)]


def test_every_name_has_a_call_or_a_reason():
    source = "\n".join(CALLS + REFUSED)
    called = set(re.findall(r"\bnp\.([\w.]+)", source))
    excused = {name for names in LEFT_OUT.values() for name in names.split()}
    functions = {prefix + name for prefix in MODULES for name in functions_of(f"np.{prefix}"[:-1])}
    assert functions - called - excused == set()
    assert called & excused == set()
    members = set(re.findall(r"\.(\w+)", re.sub(r"\bnp\.[\w.]+", "", source)))
    public = {name for name in dir(np.ndarray) if not name.startswith("_")}
    assert public - members == set()
    methods = {name for name, each in vars(np.ufunc).items() if callable(each) and name[0] != "_"}
    assert {f"add.{name}" for name in methods - {"resolve_dtypes"}} <= called
