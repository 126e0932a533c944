"""Sorting, searching and sets."""

import numpy as np
import pytest
from support import (
    DTYPES,
    assert_equal,
    assert_same_bits,
    counting,
    edge_values,
    random_bits,
    random_values,
)

import xpukern as xk


def comparable(a):
    """ml_dtypes does not order NaN."""
    return a.astype(np.float32) if a.dtype.kind == "V" else a


def with_ties(dtype, count):
    pool = np.concatenate([edge_values(dtype), random_values(dtype, count // 4 + 1)])
    return np.random.default_rng(0).choice(pool, count)


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_every_dtype_sorts_stably(xpu_device, dtype):
    a = with_ties(dtype, 60)
    x, order = xk.asarray(a), np.argsort(comparable(a), stable=True)
    assert_equal(xk.argsort(x), order)
    assert_same_bits(xk.sort(x), a[order])
    for side in ("left", "right"):
        expected = np.searchsorted(comparable(a[order]), comparable(a), side)
        assert_equal(xk.searchsorted(xk.sort(x), x, side), expected)


@pytest.mark.parametrize("dtype", ["int8", "float16", "float32", "int64", "float64"])
def test_long_lines(xpu, dtype):
    a = np.concatenate([with_ties(dtype, 9000), random_bits(dtype, 1007)])
    x, order = xk.asarray(a), np.argsort(a, stable=True)
    assert_equal(xk.argsort(x), order)
    assert_same_bits(xk.sort(x), a[order])


@pytest.mark.parametrize(
    "shape",
    [(0,), (1,), (3, 0), (700, 3), (5, 64), (3, 1025), (2048,), (2, 2049), (3, 4097), (70_001,)],
    ids=str,
)
def test_any_axis_and_direction(xpu_device, shape):
    a = with_ties(np.float32, np.prod(shape)).reshape(shape)
    x = xk.asarray(a, copy=True)
    assert_equal(x.argsort(), a.argsort(stable=True))
    assert_equal(xk.argsort(x, descending=True), (-a).argsort(stable=True))
    assert_equal(np.sort(x.T, 0), np.sort(a.T, 0))
    assert_equal(xk.sort(x[::-1], axis=None, descending=True), -np.sort(-a, None))
    x.sort(0)
    assert_equal(x, np.sort(a, 0))


def test_bytes_in_which_no_keys_differ_take_no_pass(xpu):
    a = random_values(np.uint8, 5000).astype(np.int64) << 24
    x = xk.asarray(a)
    with counting(xpu) as growth:
        result = xk.sort(x)
    assert growth["launches"] <= 6
    assert_equal(result, np.sort(a))
    assert_equal(xk.argsort(x * 0), np.arange(5000))


def test_lexsort_and_sorter(xpu_device):
    keys = random_values(np.int8, (3, 40)) // 64
    assert_equal(np.lexsort(xk.asarray(keys)), np.lexsort(keys))
    order = np.argsort(keys[0])
    found = xk.asarray(keys[0]).searchsorted([[-0.5, 1]], "right", order)
    assert_equal(found, keys[0].searchsorted([[-0.5, 1]], "right", order))
    assert_equal(xk.searchsorted(xk.zeros(0), 3), np.intp(0))


@pytest.mark.parametrize("dtype", ["bool", "int16", "float64", "complex64"])
@pytest.mark.parametrize("shape", [(), (0,), (6, 10)], ids=str)
def test_unique(xpu_device, dtype, shape):
    a = with_ties(dtype, int(np.prod(shape))).reshape(shape)
    x = xk.asarray(a)
    for actual, expected in zip(xk.unique_all(x), np.unique_all(a), strict=True):
        assert_equal(actual, expected)
    assert_equal(np.unique_values(x), np.unique_all(a).values)
    assert_equal(xk.unique_counts(x).counts, np.unique_counts(a).counts)
    assert_equal(xk.unique_inverse(x).inverse_indices, np.unique_all(a).inverse_indices)
    for actual, expected in zip(
        np.unique(x, True, False, True), np.unique(a, True, False, True), strict=True
    ):
        assert_equal(actual, expected)


def test_isin(xpu_device):
    a = np.array([[1, np.nan], [-0.0, 7]], np.float32)
    for members in ([7, 0, np.nan], [], 1):
        assert_equal(np.isin(xk.asarray(a), members), np.isin(a, members))
        assert_equal(xk.isin(xk.asarray(a), members, invert=True), ~np.isin(a, members))
    signed, unsigned = xk.asarray([-1, 2**62 + 1, 2**62]), xk.asarray([2**64 - 1, 2**62], xk.uint64)
    assert xk.isin(signed, unsigned).tolist() == [False, False, True]
    assert xk.isin(unsigned, signed).tolist() == [False, True]


@pytest.mark.parametrize(
    "call",
    [
        lambda x: xk.sort(x, axis=1),
        lambda x: xk.sort(x[0]),
        lambda x: x.argsort(kind="other"),
        lambda x: x.searchsorted(1, side="middle"),
        lambda x: x[None].searchsorted(1),
        lambda x: x.searchsorted(1, sorter=[0, 1, 3]),
    ],
)
def test_bad_arguments(xpu_device, call):
    with pytest.raises(ValueError, match=r"axis|kind|side|vector|range"):
        call(xk.zeros(3))


def test_all_passes_see_the_same_pending_values(xpu):
    """PoCL's vector and scalar `exp` differ in the last place."""
    x = xk.asarray(np.random.default_rng(0).standard_normal(100_003, np.float32))
    keys = xk.exp(x)
    assert_equal(xk.sort(keys), np.sort(keys.numpy()))
    exact = xk.asarray(keys.numpy())
    mask = xk.exp(x) == exact
    assert_equal(xk.flatnonzero(mask), np.flatnonzero(mask.numpy()))
