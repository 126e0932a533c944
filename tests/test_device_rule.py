"""Every array of an operation is on one device, on the kernel path and the fallback path alike."""

import collections
import itertools
import operator

import numpy as np
import pytest
from support import assert_equal, counting

import xpukern as xk

pytestmark = pytest.mark.usefixtures("allow_fallback")

CALLS = {
    "operator": operator.add,
    "in place": operator.iadd,
    "comparison": operator.lt,
    "matmul": operator.matmul,
    "xk function": xk.multiply,
    "ufunc": np.subtract,
    "out": lambda a, b: np.negative(a, out=b),
    "reduction out": lambda a, b: xk.sum(a, axis=(), out=b),
    "where": lambda a, b: np.where(a, 1, b),
    "clip": lambda a, b: np.clip(a, 0, b),
    "assignment": lambda a, b: a.__setitem__(..., b),
    "index": lambda a, b: a[b],
    "index in assignment": lambda a, b: a.__setitem__(b, 0),
    "member of a list": lambda a, b: a + [b[0], b[1]],  # noqa: RUF005
    "slice bound": lambda a, b: a[: b[0]],
    "arange": lambda a, b: xk.arange(a[0], b[0]),
    "fallback": np.kron,
    "fallback ufunc": np.gcd,
    "fallback ufunc method": np.add.outer,
    "concatenate": lambda a, b: np.concatenate([a, b]),
    "fallback list": lambda a, b: np.dstack([a, b]),
    "fallback deque": lambda a, b: np.dstack(collections.deque([a, b])),
    "fallback keyword": lambda a, b: np.trapezoid(a, x=b),
    "weights": lambda a, b: np.average(a, weights=b),
    "bins": np.histogram,
    "searchsorted": np.searchsorted,
    "isin": np.isin,
    "repeats": np.repeat,
    "fallback out": lambda a, b: np.gcd(a, a, out=b),
    "scan out": lambda a, b: np.cumsum(a, out=b),
    "mask": lambda a, b: np.add(a, 1, out=a, where=b),
    "take": lambda a, b: a.take(b),
    "fallback method": lambda a, b: a.argpartition(b),
}


def mismatch(first, second):
    start = "^Expected all arrays to be on the same device, but found at least two devices"
    return pytest.raises(xk.DeviceMismatchError, match=rf"{start}, {first} and {second}! .*\.to\(")


@pytest.mark.parametrize("call", CALLS)
def test_two_devices_are_refused_before_any_work(call):
    for first, second in itertools.permutations(["xpu:0", "xpu:1", "cpu"], 2):
        a, b = xk.asarray([1, 0], device=first), xk.asarray([1, 1], device=second)
        with counting() as growth, mismatch(first, second):
            CALLS[call](a, b)
        assert (growth["launches"], growth["fallbacks"], growth["bytes_to_host"]) == (0, 0, 0)
        assert (a.tolist(), b.tolist()) == ([1, 0], [1, 1])


def test_the_message_names_the_operation():
    with pytest.raises(xk.DeviceMismatchError, match=r"linalg\.solve"):
        np.linalg.solve(xk.eye(2, device="xpu:0"), xk.ones(2, device="cpu"))


@pytest.mark.parametrize("call", [operator.add, np.kron, lambda a, b: np.stack([a, b])])
def test_a_numpy_array_is_on_cpu(call):
    host, x = np.ones(2), xk.ones(2, device="xpu:1")
    with mismatch("xpu:1", "cpu"):
        call(x, host)
    with mismatch("cpu", "xpu:1"):
        call(host, x)
    assert call(host, x.to("cpu")).device == "cpu"


def test_a_0d_numpy_array_cannot_receive_a_result():
    with mismatch("xpu:1", "cpu"):
        xk.add(xk.asarray(1, device="xpu:1"), 1, out=np.array(0))


@pytest.mark.parametrize(
    "call",
    [
        lambda a: a * np.float32(2) + np.array(1) - [1, 2, 3],
        lambda a: np.int8(2) * a,
        lambda a: a[np.array([2, 0])],
        lambda a: a[np.array([True, False, True])],
        lambda a: np.where(np.array([True, False, True]), a, 0),
        lambda a: np.choose(np.array([0, 1, 0]), [a, -a]),
        lambda a: np.dstack(tup=collections.deque([a, a])),
        lambda a: np.take(a, np.array([1])),
        lambda a: a.repeat(np.array([1, 2, 0])),
        lambda a: np.compress(np.array([True, False, True]), a),
        lambda a: np.histogram(a, np.array([0, 2, 4]))[0],
        lambda a: np.quantile(a, q=np.array([0.5, 1])),
        lambda a: np.add.reduceat(a, np.array([0, 2])),
    ],
)
def test_scalars_sequences_indices_and_parameters_go_with_any_device(call):
    host = np.array([1.0, 2, 3])
    result = call(xk.asarray(host, device="xpu:1"))
    assert result.device == "xpu:1"
    assert_equal(result, call(host))
