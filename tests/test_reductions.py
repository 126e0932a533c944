import math

import numpy as np
import pytest
from support import DTYPES, FLOATS, assert_equal, counting, random_values

import xpukern as xk


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_every_dtype(xpu_device, dtype):
    a = random_values(dtype, (3, 7))
    x = xk.asarray(a)
    wide = a.astype(np.float32) if dtype in FLOATS[:2] else a
    # One reduction of each accumulator keeps the number of kernels down.
    names = ["sum", "min", "prod" if dtype.itemsize % 8 else "max"]
    names += ["max", "prod", "mean", "any", "all"] if dtype in (bool, "int8", "f4", "c16") else []
    for name in names:
        expected = getattr(wide, name)(1)
        expected = expected.astype(dtype) if wide is not a else expected
        xk.testing.assert_close(getattr(x, name)(1), expected)


@pytest.mark.parametrize(
    ("shape", "axis"),
    [
        ((100_003,), None),
        ((1, 1), None),
        ((9, 5000), 1),
        ((9, 4999), 1),
        ((5000, 12), 0),
        ((5003, 37), 0),
        ((20_000, 3), 0),
        ((20_000, 3), 1),
        ((3, 20_000), 0),
        ((30, 40, 52), 1),
        ((30, 40, 52), (0, 2)),
        ((30, 40, 52), (-1, 1)),
        ((30, 40), ()),
    ],
)
def test_any_axes(xpu, shape, axis):
    a = random_values(np.int32, shape)
    x = xk.asarray(a)
    assert_equal(x.sum(axis, xk.int32), a.sum(axis, np.int32))
    assert_equal(x.sum(axis, xk.int32, keepdims=True), a.sum(axis, np.int32, keepdims=True))


@pytest.mark.parametrize("axis", [None, 0, 2])
def test_strided_and_broadcast_inputs(xpu, axis):
    a = random_values(np.float32, (40, 50, 61))
    x = xk.asarray(a)
    assert_equal(x.T[1:, ::-1, ::2].max(axis), a.T[1:, ::-1, ::2].max(axis))
    assert_equal((x[:, :1] - x[0]).min(axis), (a[:, :1] - a[0]).min(axis))


@pytest.mark.parametrize("dtype", ["uint8", "float16", "float64", "complex64"])
def test_long_axes_of_other_widths(xpu, dtype):
    a = (random_values(np.uint8, (160, 128)) % 4).astype(dtype)
    x = xk.asarray(a)
    wide = a.astype(np.float32) if dtype == "float16" else a
    for axis in (0, 1):
        assert_equal(x.sum(axis), wide.sum(axis).astype(a.sum(axis).dtype))


def test_half_types_accumulate_wider(xpu_device):
    assert xk.ones(3000, xk.float16).sum().item() == 3000
    assert xk.ones((3000, 2), xk.float16).sum(0).tolist() == [3000, 3000]
    assert xk.ones(100_000, xk.float16).mean().item() == 1
    assert xk.ones(1024, xk.bfloat16).sum().item() == 1024


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_sums_are_as_accurate_as_pairwise_and_repeat(xpu_device, dtype):
    a = np.stack([np.full(500_000, 0.1), np.abs(random_values(float, 500_000))], 1).astype(dtype)
    x = xk.asarray(a)
    exact = np.array([math.fsum(column) for column in a.T.tolist()])
    for total in (x.sum(0), x.T.copy().sum(1)):
        assert (np.abs(total.numpy() - exact) <= 8 * np.finfo(dtype).eps * exact).all()
    assert_equal(x.sum(0), x.sum(0))


def test_nan_propagates(xpu_device):
    a = np.arange(40_000, dtype=np.float32)
    a[12_345] = np.nan
    for x in (xk.asarray(a), xk.asarray([2, 9, np.nan, 0, np.nan], xk.float32)):
        assert math.isnan(x.max())
        assert math.isnan(x.min())


def test_empty(xpu_device):
    empty = xk.zeros(0)
    assert [f(empty).item() for f in (xk.sum, xk.prod, xk.all, xk.any)] == [0, 1, True, False]
    assert math.isnan(empty.mean())
    assert xk.zeros((3, 0), xk.int8).sum(1).tolist() == [0, 0, 0]
    assert xk.zeros((0, 3)).max(1).shape == (0,)
    assert (xk.ones(4)[2:2] * 3).shape == (0,)
    with pytest.raises(ValueError, match="zero-size array"):
        empty.max()


def test_a_full_reduction_is_an_independent_0d_array(xpu_device):
    x = xk.asarray([3], xk.int64)
    total = np.sum(x)
    x[0] = 5
    assert (type(total), total.shape, total.device, total.item()) == (xk.Array, (), x.device, 3)


def test_arguments(xpu_device):
    x, out = xk.asarray([[1, 2], [3, 4]]), xk.zeros(2, int)
    assert np.sum(a=x, axis=1, out=out) is out
    assert out.tolist() == [3, 7]
    assert xk.sum([1, 2]).device == xpu_device
    with pytest.raises(np.exceptions.AxisError):
        x.sum(2)
    with pytest.raises(ValueError, match="repeated"):
        x.sum((0, -2))
    with pytest.raises(ValueError, match="shape"):
        x.sum(out=out)
    assert np.sum(x, keepdims=np._NoValue).shape == x[0, 0].max(axis=0).shape == ()


def test_initial_where_and_ufunc_reduce(xpu_device):
    a, mask = np.array([[1, -2, 3], [4, 5, 6]], np.float32), np.array([True, False, True])
    x = xk.asarray(a)
    for call in (
        lambda a: a.max(initial=9),
        lambda a: a[:, :0].min(1, initial=2),
        lambda a: a.sum(1, where=mask, initial=10, keepdims=True),
        lambda a: np.mean(a, where=mask),
        lambda a: np.all(a > 0, where=mask),
        lambda a: np.add.reduce(a),
        lambda a: np.maximum.reduce(a, axis=1),
    ):
        assert_equal(call(x), call(a))
    halves = xk.ones((3000, 2), xk.float16)
    assert np.add.reduce(halves).tolist() == halves.sum(0, initial=0).tolist() == [3000, 3000]


def test_variance(xpu_device):
    a = random_values(np.float32, (6, 7)) + 100
    x = xk.asarray(a)
    xk.testing.assert_close(np.var(x, 1, ddof=1), a.var(1, ddof=1), rtol=1e-4)
    xk.testing.assert_close(x.std(keepdims=True), a.std(keepdims=True), rtol=1e-4)
    xk.testing.assert_close(xk.var([1, 2, 4], correction=1), np.var([1, 2, 4], ddof=1))
    xk.testing.assert_close(xk.var([1j, 2, 4]), np.var([1j, 2, 4]))


def test_a_broadcast_under_a_sum_takes_no_memory(xpu):
    a = random_values(np.int32, (300, 16))
    x = xk.asarray(a)
    xk.empty_cache()
    with counting(xpu) as growth:
        distances = ((x[:, None] - x[None]) ** 2).sum(-1, xk.int32)
    assert growth["memory_in_use"] + growth["memory_cached"] < 2 * distances.nbytes
    assert_equal(distances, ((a[:, None] - a[None]) ** 2).sum(-1, np.int32))
