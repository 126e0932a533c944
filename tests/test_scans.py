"""Cumulative functions, argmin and argmax, and the ufuncs' reduce and accumulate."""

import numpy as np
import pytest
from support import DTYPES, FLOATS, assert_equal, assert_same_bits, edge_values, random_values

import xpukern as xk


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_every_dtype(xpu_device, dtype):
    a = np.array([1, 2, 1, 3, 1, 2, 0, 3]).astype(dtype)
    x = xk.asarray(a)
    assert_equal(x.cumsum(), a.cumsum())
    assert_equal(x.cumprod(), a.cumprod())
    for a in (edge_values(dtype), edge_values(dtype)[:-1][::-1].copy()):
        plain = a.astype(np.float32) if dtype.kind == "V" else a
        assert_equal(xk.asarray(a).argmax(), plain.argmax())
        assert_equal(xk.asarray(a).argmin(), plain.argmin())


@pytest.mark.parametrize(
    "shape",
    [(0,), (1,), (2, 0), (33,), (8193,), (300_007,), (7001, 3), (201, 100), (3, 9001), (9, 70, 33)],
    ids=str,
)
def test_any_axis_and_size(xpu, shape):
    a = random_values(np.int16, shape).astype(np.int32)
    x = xk.asarray(a)
    for axis in range(len(shape)):
        assert_equal(np.cumsum(x, axis, np.int32), a.cumsum(axis, np.int32))
        if shape[axis]:
            assert_equal(np.argmax(x, axis), a.argmax(axis))
    if a.size:
        assert_equal(x.T.argmin(keepdims=True), a.T.argmin(keepdims=True))


def test_views_and_expressions(xpu):
    a = random_values(np.int8, (150, 141))
    x = xk.asarray(a)
    assert_equal(xk.cumsum(x.T[::-1] * 3, 1), np.cumsum(a.T[::-1] * 3, 1))
    assert_equal(xk.cumsum(x[:, 1:] > 0), np.cumsum(a[:, 1:] > 0))
    assert_equal(
        xk.broadcast_to(x[0], (4, 141)).cumsum(0), np.broadcast_to(a[0], (4, 141)).cumsum(0)
    )


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_long_sums_are_accurate_and_repeat(xpu, dtype):
    a = np.random.default_rng(0).random(1_000_003).astype(dtype)
    x = xk.asarray(a)
    totals = x.cumsum().numpy()
    exact = a.astype(np.longdouble).cumsum()
    assert np.max(abs(totals - exact) / exact) < 16 * np.finfo(dtype).eps
    assert_same_bits(x.cumsum(), totals)


def test_half_types_accumulate_in_float32(xpu_device):
    assert xk.ones(3000, xk.float16).cumsum()[-1] == 3000
    assert_same_bits(xk.asarray([-0.0, -0.0]).cumsum(), np.array([-0.0, -0.0]))


@pytest.mark.parametrize("dtype", FLOATS, ids=str)
def test_a_zero_is_not_lost_in_a_product_that_would_overflow(xpu, dtype):
    x = xk.asarray(np.arange(1000.0), dtype)
    assert x.prod() == 0
    assert not x.cumprod().any()
    edges = edge_values(dtype)
    assert_same_bits(xk.asarray(edges[:, None]).prod(1), edges)


def test_large_products_overflow_only_if_their_result_does(xpu):
    a = np.ones(1 << 17, np.float32)
    a[::1024] = 2
    assert xk.asarray(a)[1:].prod() == 2.0**127
    a[:999], a[-999:], a[1024:-1024] = 4, 0.25, 1
    a[-1024] = 3
    assert xk.asarray(a).prod() == 3


def test_keywords(xpu_device):
    a = np.arange(6, dtype=np.int8).reshape(2, 3) * 25
    x, out = xk.asarray(a), xk.zeros((2, 3), xk.float32)
    assert np.cumsum(x, 1, out=out) is out
    assert_equal(out, a.cumsum(1).astype(np.float32))
    assert xk.cumulative_prod(x, axis=0, include_initial=True)[:, 1].tolist() == [1, 25, 2500]
    assert xk.cumulative_sum(x[0, :0], include_initial=True).tolist() == [0]
    assert xk.sum(x, 0, out=out[0]).tolist() == [75, 125, 175]
    assert xk.argmax(x, 1, xk.zeros(2, xk.int64)).tolist() == [2, 2]
    with pytest.raises(ValueError, match="axis"):
        xk.cumulative_sum(x)
    with pytest.raises(ValueError, match="empty sequence"):
        x[:0].argmax(0)


def test_the_first_nan_or_the_first_of_equals_wins(xpu_device):
    x = xk.asarray([2, 9, np.nan, 0, np.nan])
    assert (x.argmax().item(), x.argmin().item()) == (2, 2)
    assert_equal(xk.sort(x), np.array([0, 2, 9, np.nan, np.nan]))
    assert xk.asarray([-0.0, 0.0]).argmax() == xk.asarray([0.0, -0.0]).argmin() == 0


@pytest.mark.parametrize(
    ("name", "dtype"),
    [
        *[(name, "int8") for name in ("add", "bitwise_and", "bitwise_or", "bitwise_xor", "fmin")],
        *[(name, "float32") for name in ("maximum", "fmax", "logaddexp", "hypot")],
        *[(name, "float32") for name in ("logical_and", "logical_or", "logical_xor")],
    ],
)
def test_ufunc_methods(xpu_device, name, dtype):
    ufunc, a = getattr(np, name), random_values(dtype, (3, 5))
    a[1, 2] = np.nan if name in ("maximum", "fmax") else 0
    calls = [
        lambda x: ufunc.reduce(x),
        lambda x: ufunc.reduce(x, None, keepdims=True, initial=1, where=a > 0),
        lambda x: ufunc.reduce(x[:0], initial=1),
    ]
    calls += [lambda x: ufunc.reduce(x[:0])] * (ufunc.identity is not None)
    calls += [lambda x: ufunc.accumulate(x, 1)] * (name != "hypot")
    for call in calls:
        xk.testing.assert_close(call(xk.asarray(a)), call(a))
