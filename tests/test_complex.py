"""The complex functions keep their error bounds, cuts and special values on every device."""

import numpy as np
import pytest
from complex_cases import FAMILIES, FUNCTIONS, complex_case
from support import COMPLEXES, assert_equal, random_values
from ulp_errors import LARGE, SMALL, assert_within, worst_errors

import xpukern as xk

BOUNDS = {name: function.bound for name, function in FUNCTIONS.items()}


@pytest.mark.parametrize("size", [SMALL, LARGE])
@pytest.mark.parametrize("dtype", COMPLEXES, ids=str)
@pytest.mark.parametrize("family", FAMILIES)
def test_error_bounds(xpu, family, dtype, size):
    cases = {name: complex_case(name, dtype) for name in FAMILIES[family]}
    assert_within(worst_errors(cases, size), BOUNDS)


@pytest.mark.parametrize("name", ["power", "log"])
def test_costly_functions_in_packs(xpu, name):
    """A whole family is too much code to repeat for each lane."""
    assert_within(worst_errors({name: complex_case(name, COMPLEXES[0])}, LARGE), BOUNDS)


@pytest.mark.parametrize("dtype", COMPLEXES, ids=str)
def test_small_whole_powers_are_products(xpu, dtype):
    bases = np.array([[1 + 2j], [-3j], [2 - 1j], [-1], [1 + 1j]], dtype)
    exponents = np.arange(12).astype(dtype)
    assert_equal(xk.asarray(bases) ** xk.asarray(exponents), bases**exponents)


def test_power_operator_with_scalars(xpu):
    a = random_values(np.complex64, 50)
    x = xk.asarray(a)
    exponents = [2, 3, -1, -2, 0.5, 1.5, 1j]
    results = [x**exponent for exponent in exponents]
    xk.synchronize(*results)
    for result, exponent in zip(results, exponents, strict=True):
        xk.testing.assert_close(result, a**exponent)


@pytest.mark.parametrize("dtype", COMPLEXES, ids=str)
def test_a_real_divisor_rounds_each_part_once(xpu, dtype):
    a = random_values(dtype, 500)
    b = random_values(a.real.dtype, 500, 1)
    quotient = (xk.asarray(a) / xk.asarray(b)).numpy()
    assert_equal(quotient.real, a.real / b)
    assert_equal(quotient.imag, a.imag / b)
