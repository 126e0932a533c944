"""Conversions between every pair of dtypes."""

import math
from fractions import Fraction

import ml_dtypes
import numpy as np
import pytest
from support import (
    DTYPES,
    FLOATS,
    INTEGERS,
    assert_equal,
    assert_same_bits,
    counting,
    edge_values,
    random_bits,
    random_values,
)

import xpukern as xk

pytestmark = pytest.mark.filterwarnings("ignore::numpy.exceptions.ComplexWarning")


def near_ties(dtype):
    """Values of `dtype` at and around the midpoints of each narrower float type."""
    rng = np.random.default_rng(1)
    if dtype.kind in "iu":
        info = np.iinfo(dtype)
        values = [
            sign * (((2 * int(rng.integers(1 << bits - 1, 1 << bits)) + 1) << shift) + nudge)
            for bits in (8, 11, 24, 53)
            for shift in range(64 - bits)
            for nudge in (-1, 0, 1)
            for sign in (1, -1)
        ]
        return np.array([value for value in values if info.min <= value <= info.max], dtype)
    middles = []
    for narrow in FLOATS[:3]:
        low = np.concatenate([random_bits(narrow, 300), edge_values(narrow)])
        low = low[np.isfinite(low)]
        high = (low.view(f"u{narrow.itemsize}") + 1).view(narrow)
        middles.append((low.astype(float) + high.astype(float)) / 2)
    powers = 2.0 ** np.array([7, 8, 15, 16, 31, 32, 53, 63, 64, 128]) * [[1], [-1]]
    values = np.concatenate([*middles, powers.ravel(), [65520, 2.0**128 - 2.0**103]]).astype(dtype)
    bits = values.view(f"u{dtype.itemsize}")
    return np.concatenate([bits - 1, bits, bits + 1]).view(dtype)


def sources(dtype):
    if dtype.kind == "b":
        return edge_values(dtype)
    if dtype.kind == "c":
        parts = sources(np.finfo(dtype).dtype)[::4]
        pairs = np.stack([parts, parts[::-1]], -1).view(dtype).ravel()
        return np.concatenate([pairs, edge_values(dtype)])
    scaled = (random_values(float, 300) * 300).astype(dtype)
    return np.concatenate([edge_values(dtype), random_bits(dtype, 600), scaled, near_ties(dtype)])


def truncated(value, dtype):
    """The contract for float to integer, in Python's exact integers."""
    if math.isnan(value):
        return 0
    top = 2**64 - 1 if dtype == np.uint64 else 2**63 - 1
    return int(max(-(2**63), min(value, top))) % 2 ** (8 * dtype.itemsize)


def nearest_bfloat16(value):
    if value == 0 or not math.isfinite(value):
        return value
    exponent = abs(value).bit_length() if isinstance(value, int) else math.frexp(value)[1]
    step = Fraction(2) ** max(exponent - 8, -133)
    rounded = round(Fraction(value) / step) * step
    return math.copysign(math.inf if abs(rounded) >= 2**128 else rounded, value)


def expected_conversion(values, dtype):
    if values.dtype.kind == "c" and dtype.kind not in "bc":
        values = values.real
    if dtype.kind in "iu" and values.dtype.kind not in "biu":
        wrapped = [truncated(value, dtype) for value in values.astype(float).tolist()]
        return np.array(wrapped, f"u{dtype.itemsize}").view(dtype)
    if dtype == ml_dtypes.bfloat16 and values.dtype.kind != "b":
        exact = values if values.dtype.kind in "iu" else values.astype(float)
        return np.array([nearest_bfloat16(value) for value in exact.tolist()], float).astype(dtype)
    return values.astype(dtype)


@pytest.mark.parametrize("source", DTYPES, ids=str)
def test_every_pair(xpu_device, source):
    with np.errstate(all="ignore"):
        values = sources(source)
        expected = [expected_conversion(values, dtype) for dtype in DTYPES]
    x = xk.asarray(values)
    converted = [x.astype(dtype) for dtype in DTYPES]
    xk.synchronize(*converted)
    for actual, wanted in zip(converted, expected, strict=True):
        assert_same_bits(actual, wanted)


def test_every_float16_both_ways(xpu_device):
    halves = np.arange(1 << 16, dtype=np.uint16).view(np.float16)
    wide = xk.asarray(halves).astype(xk.float32)
    assert_same_bits(wide, halves.astype(np.float32))
    assert_same_bits(wide.astype(xk.float16), halves)


@pytest.mark.parametrize("source", [np.int8, np.float16, np.float32, np.float64], ids=str)
def test_large_arrays_convert_in_packs(xpu, source):
    values = (random_values(float, 40_003) * 30).clip(-120, 120).astype(source)
    x = xk.asarray(values)
    targets = (bool, np.int16, np.int64, np.float16, np.float32, np.float64, np.complex64)
    converted = [x.astype(dtype) for dtype in targets]
    xk.synchronize(*converted)
    for actual, dtype in zip(converted, targets, strict=True):
        assert_same_bits(actual, values.astype(dtype))


def test_the_line_this_project_exists_for(xpu):
    x = xk.asarray([0], device=xpu)
    with counting() as growth:
        assert_equal(x.to(xk.float16), np.array([0], np.float16))
        assert_equal(x.to(xk.float64), np.array([0], np.float64))
    assert (growth["launches"], growth["fallbacks"]) == (2, 0)


@pytest.mark.parametrize(
    ("values", "source", "target", "expected"),
    [
        ([0.5, 3], "float32", "float16", [0.5, 3]),
        ([-9, 2**31 - 1], "int32", "float64", [-9, 2147483647]),
        ([127, 128, 250], "uint8", "float32", [127, 128, 250]),
        ([65519, 65520, 1e5], "float32", "float16", [65504, np.inf, np.inf]),
    ],
)
def test_known_values(xpu_device, values, source, target, expected):
    assert_equal(xk.asarray(values, source).astype(target), np.array(expected, target))


@pytest.mark.parametrize("n", [1, 3, 17, 40_001])
def test_out_of_range_does_not_depend_on_length(xpu_device, n):
    assert_equal(xk.full(n, -2, xk.float32).astype(xk.uint8), np.full(n, 254, np.uint8))


@pytest.mark.parametrize("target", INTEGERS[::3], ids=str)
def test_uploading_and_assigning_follow_the_same_rule(xpu_device, target):
    values = np.array([np.nan, 1e30, -1e30, -2.5])
    expected = expected_conversion(values, target)
    assert_equal(xk.asarray(values, target), expected)
    x = xk.zeros(4, target)
    x[:] = values
    assert_equal(x, expected)


def test_any_nonzero_byte_is_true(xpu):
    flags = xk.asarray([0, 1, 2, 255], xk.uint8).view(xk.bool)
    assert_equal(flags.astype(xk.int32), np.array([0, 1, 1, 1], np.int32))


def test_astype_arguments(xpu_device):
    x = xk.asarray(np.ones((2, 3), np.complex64, order="F"))
    assert x.astype(xk.complex64, copy=False) is x
    assert x.to(xk.complex64) is x
    assert x.astype(xk.complex128).flags.f_contiguous
    assert xk.astype(x, xk.complex128, "C").flags.c_contiguous
    with pytest.warns(np.exceptions.ComplexWarning):
        x.astype(xk.float32)
    with pytest.raises(TypeError, match="Cannot cast"):
        x.astype(xk.int8, casting="safe")
    with pytest.raises(TypeError, match="<U3"):
        x.astype("U3")
