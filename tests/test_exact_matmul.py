"""The integer engine keeps the error bound of every entry, whatever the input."""

import numpy as np
import pytest
from exact_products import error_in_units, small_integers
from support import assert_equal, flushes_float32, random_values, run_python

import xpukern as xk


@pytest.fixture(params=["float64", "float64 without matrix units", "float32"])
def engine(request, xpu):
    """A dtype and a shape (m, k, n) that the engine takes, under the settings that it needs."""
    is_float32 = request.param == "float32"
    on_nvidia = "NVIDIA" in xpu.platform
    if xk.get_config()["fp64"] == "auto" and xpu.has_fp64 and not is_float32:
        pytest.skip("hardware float64 needs no engine")
    if not on_nvidia and request.param != "float64":
        pytest.skip("needs matrix units")
    shape = (1700, 1801, 1537) if is_float32 else (173, 200, 181) if on_nvidia else (67, 70, 75)
    with xk.config(matrix_units="without" not in request.param):
        yield np.dtype(request.param.split()[0]), shape


def multiply(a, b, capfd):
    """The product, and the kernels that it launched."""
    x, y = xk.asarray(a), xk.asarray(b)
    capfd.readouterr()
    with xk.config(trace=True):
        product = x @ y
    log = capfd.readouterr().err
    assert "launch matmul (rebuild" in log
    return product.numpy(), log


def assert_within_bound(product, a, b):
    """Judges about 600 entries, among them the first three rows and columns."""
    rows, columns = (np.r_[0:3, 3 : n : n // 21, n - 1] for n in product.shape)
    errors = error_in_units(product[np.ix_(rows, columns)], a[rows], b[:, columns])
    k = a.shape[1]
    assert errors.max() <= min(k, 2 * k**0.5 + 8)


def scaled(values, exponents):
    return np.ldexp(values, np.asarray(exponents, np.int32))


def random_exponents(shape, reach, seed):
    return np.random.default_rng(seed).integers(-reach, reach, shape)


def plain(a, b, reach):
    return a, b


def positive(a, b, reach):
    return abs(a), np.asfortranarray(abs(b))


def scaled_rows_and_columns(a, b, reach):
    rows, columns = (random_exponents(shape, reach, 1) for shape in ((len(a), 1), b.shape[1]))
    return np.asfortranarray(scaled(a, rows)), scaled(b, columns)


def cancelling(a, b, reach):
    half = len(b) // 2
    a[:, half : 2 * half], b[half : 2 * half] = a[:, :half], -b[:half]
    b[2 * half :] = 0
    return a, b


def subnormal(a, b, reach):
    info = np.finfo(a.dtype)
    return scaled(a, info.minexp - 8), scaled(b, info.maxexp - 8)


def zero_rows(a, b, reach):
    a[1], b[:, ::3] = 0, 0
    return a, b


def underflowing(a, b, reach):
    exponent = np.finfo(a.dtype).minexp // 2 - 4
    return scaled(a, exponent), scaled(b, exponent)


def graded(a, b, reach):
    exponents = np.linspace(-reach, reach, len(b))
    return scaled(a, exponents), scaled(b, -exponents[:, None])


def wild(a, b, reach):
    return scaled(a, random_exponents(a.shape, reach, 1)), scaled(
        b, random_exponents(b.shape, reach, 2)
    )


def mildly_wild(a, b, reach):
    return wild(a, b, 12)


def sparse(a, b, reach):
    return a * (abs(a) > 2), b * (abs(b) > 1.5)


def triangular(a, b, reach):
    return np.triu(a), np.triu(b)


def tiny_against_large(a, b, reach):
    a[0], b[:, 0] = 0, 0
    a[0, [0, -1]], b[[0, -1], 0] = [1, 2.0**-80], [2.0**-80, 1]
    return a, b


EASY = [plain, positive, scaled_rows_and_columns, cancelling, subnormal, zero_rows, underflowing]
HARD = [graded, wild, mildly_wild, sparse, triangular, tiny_against_large]


@pytest.mark.parametrize("arrange", EASY + HARD)
def test_each_entry(engine, arrange, capfd):
    dtype, (m, k, n) = engine
    reach = np.finfo(dtype).maxexp // 3
    a, b = arrange(random_values(dtype, (m, k)), random_values(dtype, (k, n), 1), reach)
    product, log = multiply(a, b, capfd)
    assert_within_bound(product, a, b)
    assert arrange in HARD or "repair" not in log


def test_exact_inputs_give_exact_results(engine, capfd):
    dtype, (m, k, n) = engine
    a, b = small_integers(dtype, (m, k)) - 1, small_integers(dtype, (k, n), 1)
    assert_equal(multiply(a, b, capfd)[0], a @ b)
    a = scaled(random_values(dtype, (m, k)), random_exponents((m, k), 30, 0))
    assert_equal(multiply(a, np.eye(k, dtype=dtype), capfd)[0], a)


def test_only_rows_and_columns_that_need_it_are_computed_again(engine, capfd):
    dtype, (m, k, n) = engine
    a, b = small_integers(dtype, (m, k)), small_integers(dtype, (k, n), 1)
    a[5, 7], b[k - 1, 9] = np.nan, -np.inf
    product, log = multiply(a, b, capfd)
    with np.errstate(invalid="ignore"):
        assert_equal(product, a @ b)
    assert f"launch matmul (repair {dtype}): {m + n - 1} groups" in log


def test_overflow_gives_infinity(engine, capfd):
    dtype, (m, k, n) = engine
    large = np.finfo(dtype).max / 2
    product, _ = multiply(np.full((m, k), large, dtype), np.full((k, n), -1, dtype), capfd)
    assert np.isneginf(product).all()


def test_complex(engine, capfd):
    dtype, (m, k, n) = engine
    dtype = np.promote_types(dtype, np.complex64)
    a, b = random_values(dtype, (m, k)), random_values(dtype, (k, n), 1)
    product, _ = multiply(a, b, capfd)
    parts = np.hstack([a.real, a.imag])
    assert_within_bound(product.real, parts, np.vstack([b.real, -b.imag]))
    assert_within_bound(product.imag, parts, np.vstack([b.imag, b.real]))


def test_stacks(xpu, capfd):
    with xk.config(fp64="emulated"):
        n = 170 if xpu.kind == "gpu" else 66
        a, b = random_values(float, (2, 1, n, n)), random_values(float, (2, n, n), 1)
        np.testing.assert_allclose(multiply(a, b, capfd)[0], a @ b, 0, 1e-12)


def test_an_inner_axis_past_one_stretch(xpu, capfd):
    if flushes_float32(xpu):
        pytest.skip("takes half a minute on the software rasteriser")
    with xk.config(fp64="emulated"):
        a = small_integers(float, (32, 70_001)) - 1
        assert_equal(multiply(a, a.T, capfd)[0], a @ a.T)


@pytest.mark.reference_drivers
def test_scratch_is_tiled_to_fit_a_small_device():
    code = """
        a, b = np.random.default_rng(0).standard_normal((2, 300, 2100))
        a[299, 5] = np.nan
        x, y = xk.asarray(a), xk.asarray(b)
        size = xk.Device().max_allocation
        ballast = [xk.empty(n, xk.uint8) for n in (size, size, size, size // 8 * 7)]
        np.testing.assert_allclose((x @ y.T).numpy(), a @ b.T, 0, 1e-11)
    """
    environment = {"POCL_MEMORY_LIMIT": 1, "XPUKERN_FP64": "emulated", "XPUKERN_TRACE": 1}
    assert run_python(code, **environment).stderr.count("launch matmul (rebuild") >= 8
