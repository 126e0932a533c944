"""Correctly rounded operations give the bits of the host's hardware, on a million hard cases each.

Native targets run the same cases, since every device must agree.
"""

from functools import cache

import numpy as np
import pytest
from hard_inputs import Sampler
from real_cases import host_result
from support import assert_equal, assert_same_bits

import xpukern as xk

COUNT = 1 << 20
INTEGERS = ["int32", "uint32", "int64", "uint64"]


@pytest.fixture(autouse=True)
def quiet_numpy():
    with np.errstate(all="ignore"):
        yield


def exponent(values):
    return np.frexp(values)[1] - 1


def any_exponent(s):
    """The whole range, and more often its ends and the numbers with few fraction bits."""
    bottom = s.info.minexp + s.integers(-20, 60)
    top = s.highest + s.integers(-60, 2)
    return s.mix(
        s.integers(s.lowest, s.highest), bottom, top, s.integers(-8, 67), s.integers(-3, 3)
    )


@cache
def numbers(dtype, seed):
    s = Sampler(seed, dtype, COUNT)
    return s.patterned(any_exponent(s))


def terms(s):
    """Every alignment, and cancellation down to the last bit."""
    a = numbers(s.dtype, "a")
    aligned = s.patterned(exponent(a) + s.mix(s.integers(-66, 66), s.integers(-2, 3)))
    return a, s.mix(numbers(s.dtype, "b"), aligned, aligned, s.signed(s.near(a)))


def factors(s):
    """Products that underflow gradually, barely overflow, or lie next to a tie."""
    a, b = numbers(s.dtype, "a"), numbers(s.dtype, "b")
    target = s.mix(s.info.minexp + s.integers(-56, 4), s.highest + s.integers(-3, 1))
    return a, s.mix(b, s.patterned(target - exponent(a)), s.near(b / a))


def products_and_terms(s):
    a, b = factors(s)
    aligned = s.patterned(exponent(a * b) + s.mix(s.integers(-130, 70), s.integers(-2, 3)))
    return a, b, s.mix(numbers(s.dtype, "c"), -a * b, -s.near(a * b), aligned, aligned)


def fractions(s):
    """Quotients that are exact, almost exact, or halfway between two subnormals."""
    a, b = numbers(s.dtype, "a"), numbers(s.dtype, "b")
    halfway = np.ldexp(b * s.floats(2 * s.integers(0, 999) + 1), s.lowest - 1)
    return s.mix(a, a * b, s.near(a * b), s.near(b), halfway), b


def squares(s):
    a = numbers(s.dtype, "a")
    return (s.mix(a, abs(a), a * a, s.near(a * a), s.near(a * np.nextafter(a, 0))),)


def around_whole_numbers(s):
    halves = s.signed(s.floats(s.bit_patterns() >> s.integers(10, 64).astype(np.uint64)) / 2)
    return (s.mix(numbers(s.dtype, "a"), s.patterned(s.integers(-3, 66)), halves, s.near(halves)),)


def scalings(s):
    a = numbers(s.dtype, "a")
    to_subnormal = s.info.minexp - exponent(a) + s.integers(-s.digits - 3, 3)
    extreme = s.rng.choice([-(2**31), 2**31 - 1, -(2**30), 2**30], COUNT)
    wide = s.integers(-2 * s.highest - 99, 2 * s.highest + 99)
    return a, s.mix(wide, wide, to_subnormal, to_subnormal, extreme).astype(np.int32)


@cache
def operands_of(kind, dtype="float64"):
    return kind(Sampler(kind.__name__, dtype, COUNT))


OPERATIONS = {
    terms: "add subtract fmod equal not_equal less less_equal greater greater_equal",
    factors: "multiply",
    products_and_terms: "fma",
    fractions: "divide",
    squares: "sqrt",
    around_whole_numbers: "floor ceil trunc rint",
    scalings: "ldexp",
}


def check_operations(names, operands):
    arrays = [xk.asarray(each) for each in operands]
    results = {name: getattr(xk, name)(*arrays) for name in names}
    xk.synchronize(*results.values())
    for name, result in results.items():
        try:
            assert_same_bits(result.numpy(), host_result(name, *operands))
        except AssertionError as error:
            error.add_note(f"in {name}")
            raise


@pytest.mark.parametrize("kind", OPERATIONS, ids=lambda kind: kind.__name__)
def test_operations(xpu, kind):
    check_operations(OPERATIONS[kind].split(), operands_of(kind))


@pytest.mark.parametrize("kind", [fractions, squares], ids=["divide", "sqrt"])
def test_float32_divide_and_sqrt(xpu, kind):
    check_operations([OPERATIONS[kind]], operands_of(kind, "float32"))


def test_frexp(xpu):
    a = numbers(np.dtype(np.float64), "a")
    mantissa, power = xk.frexp(xk.asarray(a))
    xk.synchronize(mantissa, power)
    assert_same_bits(mantissa, np.frexp(a)[0])
    assert_equal(power, np.where(np.isfinite(a), np.frexp(a)[1], 0))


def around_float32(s):
    return (s.patterned(s.mix(s.integers(-155, 130), s.integers(-152, -124), any_exponent(s))),)


def test_float32_conversions(xpu):
    (wide,), narrow = operands_of(around_float32), numbers(np.dtype(np.float32), "a")
    narrowed, widened = xk.asarray(wide).astype(np.float32), xk.asarray(narrow).astype(np.float64)
    xk.synchronize(narrowed, widened)
    assert_same_bits(narrowed, wide.astype(np.float32))
    assert_same_bits(widened, narrow.astype(np.float64))


def test_conversions_from_integers(xpu):
    (bits,) = operands_of(integer_bits)
    results = {dtype: xk.asarray(bits.astype(dtype)).astype(np.float64) for dtype in INTEGERS}
    xk.synchronize(*results.values())
    for dtype, result in results.items():
        assert_same_bits(result, bits.astype(dtype).astype(np.float64))


def integer_bits(s):
    return (s.bit_patterns(),)


def truncated(values, dtype):
    """Saturates at the ends of int64, or the top of uint64, with NaN as 0; and then wraps."""
    whole = np.where(np.abs(values) < 2.0**63, values, 0).astype(np.int64)
    whole[values >= 2.0**63], whole[values <= -(2.0**63)] = 2**63 - 1, -(2**63)
    whole = whole.astype(dtype)
    if dtype == "uint64":
        whole = np.where(values >= 2.0**63, values.astype(dtype), whole)
        whole[values >= 2.0**64] = 2**64 - 1
    return whole


def test_conversions_to_integers(xpu):
    (a,) = operands_of(around_whole_numbers)
    x = xk.asarray(a)
    results = {dtype: x.astype(dtype) for dtype in INTEGERS}
    xk.synchronize(*results.values())
    for dtype, result in results.items():
        assert_equal(result, truncated(a, dtype))
