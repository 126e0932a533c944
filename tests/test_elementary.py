"""The real elementary functions keep their error bounds and special values on every device."""

from pathlib import Path

import ml_dtypes
import numpy as np
import pytest
from hard_inputs import Sampler
from real_cases import FAMILIES, FUNCTIONS, bounds, host_result, real_case
from support import INTEGERS, assert_equal, assert_same_bits, edge_values, flushes_float32
from ulp_errors import LARGE, SMALL, assert_within, compute, is_subnormal, worst_errors

import xpukern as xk

TABLES = Path(np.__file__).parent / "_core" / "tests" / "data"


@pytest.fixture
def emulates(request, xpu):
    return request.node.callspec.params["xpu_device"].forces_emulation or not xpu.has_fp64


@pytest.mark.parametrize("size", [SMALL, LARGE])
@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("family", FAMILIES)
def test_error_bounds(emulates, xpu, family, dtype, size):
    cases = {name: real_case(name, dtype) for name in FAMILIES[family]}
    assert_within(worst_errors(cases, size), bounds(emulates and dtype == "float64"))


def validation_table(name, dtype):
    """NumPy's inputs and results, which it lists as bits."""
    lines = (TABLES / f"umath-validation-set-{name}.csv").read_text().splitlines()
    rows = [line.split(",")[1:3] for line in lines if line.startswith(f"np.{dtype},")]
    bits = [[int(cell, 16) for cell in row] for row in rows]
    return np.array(bits, f"u{np.dtype(dtype).itemsize}").view(dtype).T


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("family", ["exponential", "logarithmic", "trigonometric"])
def test_numpys_validation_tables(emulates, xpu, family, dtype):
    names = FAMILIES[family]
    tables = {name: validation_table(name, dtype) for name in names.keys() - {"erf", "erfc"}}
    # Whole families reuse the kernels of the test above.
    operands = {
        name: (tables[name][0] if name in tables else np.zeros(1, dtype),) for name in names
    }
    results = compute(operands, SMALL)
    for name, (x, expected) in tables.items():
        distance = xk.testing.ulp_distance(results[name].numpy()[: x.size], expected)
        if flushes_float32(xpu) and dtype == "float32":
            distance[is_subnormal(x) | is_subnormal(expected)] = 0
        # The tables' own results may be one ULP off.
        allowed = bounds(emulates and dtype == "float64")[name] + 1
        assert distance.max() <= allowed, f"{name}({x[distance.argmax()]!r})"


def assert_near_float64_results(names, a, b):
    """The result has NumPy's dtype, and is what float64 rounds to, give or take its own error."""
    x, y = xk.asarray(a), xk.asarray(b)
    results = {name: getattr(xk, name)(*(x, y)[: FUNCTIONS[name].operand_count]) for name in names}
    xk.synchronize(*results.values())
    for name, result in results.items():
        operands = (a, b)[: FUNCTIONS[name].operand_count]
        assert result.dtype == host_result(name, *operands).dtype, name
        with np.errstate(all="ignore"):
            wide = host_result(name, *(each.astype(np.float64) for each in operands))
            expected = wide.astype(result.dtype)
            distance = xk.testing.ulp_distance(result.numpy(), expected)
            if flushes_float32(result.device) and result.dtype != np.float64:
                distance[np.abs(wide) < np.finfo(np.float32).tiny] = 0
        allowed = 1 if result.dtype.itemsize == 2 else FUNCTIONS[name].native_bound + 1
        assert distance.max() <= allowed, (
            f"{name} at {[each[distance.argmax()] for each in operands]}"
        )


@pytest.mark.parametrize("dtype", [np.float16, ml_dtypes.bfloat16])
def test_half_types(xpu, dtype):
    s = Sampler("half", np.float32, 500)
    specials = [0, -0.0, 1, -1, np.inf, -np.inf, np.nan]
    a = np.concatenate([specials, s.signed(s.binades(-20, 15)), s.uniform(-2, 2)]).astype(dtype)
    # These two have no half loop, and return float32.
    assert_near_float64_results(
        [name for name in FUNCTIONS if "erf" not in name], a, a[::-1].copy()
    )
    assert_near_float64_results(["erf", "erfc"], a, a)


WHOLE_DTYPES = [np.dtype(bool), *INTEGERS]


@pytest.mark.parametrize("dtype", WHOLE_DTYPES, ids=str)
def test_integers_become_floats(xpu, dtype):
    a = edge_values(dtype)
    names = [name for name in FUNCTIONS if name != "power"]
    for name in names:
        operands = [a] * FUNCTIONS[name].operand_count
        result = getattr(xk, name)(*map(xk.asarray, operands))
        assert result.dtype == host_result(name, *operands).dtype, name
    # Only the conversion is new, so each dtype computes a share of the functions.
    share = names[WHOLE_DTYPES.index(dtype) :: len(WHOLE_DTYPES)]
    assert_near_float64_results(share, a, a[::-1].copy())


def scaling_inputs(dtype):
    s = Sampler("scaling", dtype, 2000)
    a = np.concatenate([s.specials(), s.anywhere()])
    return a, np.resize(s.integers(s.lowest - s.highest, s.highest - s.lowest) // 2, a.size)


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64"])
@np.errstate(all="ignore")
def test_ldexp(xpu, dtype):
    a, powers = scaling_inputs(dtype)
    powers[::7] = np.resize(
        [2**31, -(2**31) - 1, 2**32, 2**63 - 1, -(2**63), 1 - 2**40], powers[::7].size
    )
    x, expected = xk.asarray(a), np.ldexp(a, powers.clip(-9999, 9999).astype(np.int32))
    assert_same_bits(xk.ldexp(x, xk.asarray(powers)), expected)
    assert_same_bits(xk.ldexp(x, -3), np.ldexp(a, -3))


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64"])
@np.errstate(all="ignore")
def test_frexp(xpu, dtype):
    a, _ = scaling_inputs(dtype)
    mantissa, power = xk.frexp(xk.asarray(a))
    xk.synchronize(mantissa, power)
    assert_same_bits(mantissa, np.frexp(a)[0])
    assert_equal(power, np.where(np.isfinite(a), np.frexp(a)[1], 0))


@pytest.mark.parametrize("size", [SMALL, LARGE])
@np.errstate(all="ignore")
def test_exact_float32_functions(xpu, size):
    s = Sampler("exact", np.float32, size)
    a, b = (s.patterned(s.mix(s.integers(-30, 30), s.integers(-128, 129))) for _ in range(2))
    operands = {"fma": (a, b, s.mix(s.near(-a * b), b)), "fmod": (a, b)}
    operands |= dict.fromkeys(["floor", "ceil", "trunc", "rint"], (a,))
    for name, result in compute(operands, size).items():
        expected = host_result(name, *operands[name])
        flushed = is_subnormal(np.array([*operands[name], expected])).any(0) & flushes_float32(xpu)
        assert_same_bits(result.numpy()[~flushed], expected[~flushed])
