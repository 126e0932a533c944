"""What the sweep of NumPy's names cannot show with one call each."""

import inspect
import pickle

import numpy as np
import pytest
from support import assert_equal

import xpukern as xk


def test_a_read_only_array_refuses_every_write_until_it_is_released(xpu_device):
    x = xk.asarray([1.0, 2])
    x.flags.writeable = False
    view = x[::-1]
    for write in (lambda: x.fill(0), lambda: view.sort(), lambda: x.flat.__setitem__([0], 3)):
        with pytest.raises(ValueError, match="read-only"):
            write()
    x.setflags(write=True)
    x[0] = 5
    assert (view.tolist(), view.flags["W"]) == ([2, 5], False)


def test_read_only_memory_cannot_be_made_writeable(xpu_device):
    host, owner = np.frombuffer(bytes(8)), xk.ones(2)
    owner.setflags(write=False)
    refusing = [xk.asarray(host, device="cpu"), *([owner[:]] if owner.base is None else [])]
    for each in refusing:
        with pytest.raises(ValueError, match="WRITEABLE"):
            each.setflags(write=True)


def test_host_memory_is_there_on_cpu_only():
    a = np.arange(4.0)
    x = xk.asarray(a, device="cpu")
    np.lib.stride_tricks.as_strided(x, (2,), (16,))[...] = 9
    assert (a.tolist(), x.ctypes.data, bytes(x.data)) == ([9, 1, 9, 3], a.ctypes.data, a.tobytes())
    assert not hasattr(x.to("xpu"), "data")


def test_fields_stay_inside_their_element():
    with pytest.raises(ValueError, match="no room"):
        xk.ones(3, xk.float32).getfield(xk.int16, 3)


@pytest.mark.parametrize("target", [[1, 2], np.array([1, 2], ">i8")], ids=["list", "swapped"])
def test_put_refuses_a_target_that_it_would_have_to_copy(target):
    with pytest.raises(TypeError, match="writes to an array"):
        np.put(target, xk.asarray([0], device="cpu"), 5)


@pytest.mark.parametrize("name", ["add", "maximum", "logical_or"])
def test_the_namespaces_functions_reduce_and_accumulate(name, xpu_device):
    a = np.array([[0, 2.5, 0], [0, -1, 3]])
    ours, theirs = pickle.loads(pickle.dumps(getattr(xk, name))), getattr(np, name)
    assert_equal(ours.reduce(xk.asarray(a), 1), theirs.reduce(a, 1))
    assert_equal(ours.accumulate(a.tolist()), theirs.accumulate(a))
    assert inspect.signature(ours) == inspect.signature(xk.subtract)
    assert list(inspect.signature(ours.accumulate).parameters) == ["array", "axis", "dtype", "out"]
