import numpy as np
import pytest
from exact_products import exact_product, small_integers
from support import DTYPES, assert_equal, counting, flushes_float32, random_values

import xpukern as xk


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_every_dtype(xpu, dtype):
    make = random_values if dtype.kind in "iu" else small_integers
    a, b = make(dtype, (19, 37)), make(dtype, (37, 21), 1)
    a = a & (random_values(np.uint8, a.shape) < 12) if dtype.kind == "b" else a
    product = xk.asarray(a) @ xk.asarray(b)
    assert_equal(product, exact_product(a, b).astype((a @ b).dtype))


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ((300, 70), (70, 260)),
        ((257, 33), (33, 255)),
        ((17, 2500), (2500, 18)),
        ((40, 1), (1, 40)),
        ((2, 1, 20, 9), (3, 9, 30)),
        ((5, 33, 8), (8, 17)),
        ((7,), (7,)),
        ((70_000,), (70_000,)),
        ((50, 60), (60,)),
        ((60,), (3, 60, 50)),
        ((500, 4, 4), (500, 4, 4)),
        ((3, 9000), (9000, 2)),
    ],
)
def test_shapes(xpu, first, second):
    a, b = small_integers("float32", first), small_integers("float32", second, 1)
    product = xk.asarray(a) @ xk.asarray(b)
    assert_equal(product, exact_product(a, b))
    assert product.flags.c_contiguous


@pytest.mark.parametrize("dtype", ["float32", "float64", "float16", "int8"])
def test_sizes_around_every_tile_edge(xpu, dtype):
    """One padded pair serves all sizes, so the kernels repeat."""
    edges = [16, 32, 48, 64, 128, 132, 256] + ([516, 1024] if xpu.kind == "gpu" else [])
    a, b = small_integers(dtype, (1028, 1028)), small_integers(dtype, (1028, 1028), 1)
    x, y = xk.asarray(a), xk.asarray(b)
    for edge in edges:
        for m, n, k in [(edge + 1, edge - 1, 41), (edge, edge + 1, 15), (33, 35, edge + 1)]:
            assert_equal(x[:m, :k] @ y[:k, :n], exact_product(a[:m, :k], b[:k, :n]))


@pytest.mark.parametrize("dtype", ["float32", "float64", "int32"])
@pytest.mark.parametrize("side", [1, 18])
def test_an_inner_axis_of_a_million(xpu, dtype, side):
    a = np.resize(small_integers(dtype, 10_007), (side, 1_000_003))
    # That is more than the software rasteriser can tile in a second.
    a = a[:, :20_001] if side > 1 and flushes_float32(xpu) else a
    x = xk.asarray(a)
    assert_equal(x @ x.T, exact_product(a, a.T))


@pytest.mark.large
@pytest.mark.parametrize("dtype", DTYPES, ids=str)
@pytest.mark.parametrize("matrix_units", [True, False])
def test_large_enough_for_matrix_units(xpu, dtype, matrix_units):
    a, b = small_integers(dtype, (2100, 2051)), small_integers(dtype, (2, 2049, 2051), 1)
    if dtype.kind in "iu":
        a, b = a - 1, b * 50
    if dtype.kind == "b":
        a = a & (random_values(np.uint16, a.shape) < 50)
    with xk.config(matrix_units=matrix_units):
        for left, right in [(a, b.mT), (np.asfortranarray(a), b[0].T.copy())]:
            product = xk.asarray(left) @ xk.asarray(right)
            assert_equal(
                product[..., ::7, :], exact_product(left[::7].astype(product.dtype), right)
            )


@pytest.mark.parametrize(
    ("left", "right"),
    [
        (lambda a: a.T, lambda a: a),
        (lambda a: a, lambda a: a.T),
        (lambda a: a[1:, 3:], lambda a: a.T[3:, 2:]),
        (lambda a: a[::-1, ::2], lambda a: a[::-2, ::3]),
        (lambda a: np.broadcast_to(a[0], (30, 72)), lambda a: a + 1),
    ],
    ids=["transposed left", "transposed right", "shifted", "stepped", "broadcast and pending"],
)
def test_layouts(xpu, left, right):
    a = small_integers("float32", (72, 72))
    x = xk.asarray(a)
    assert_equal(left(x) @ right(x), left(a) @ right(a))


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_each_entry_keeps_the_error_bound(xpu, dtype):
    k = 1100
    a = random_values(float, (19, k)) * 2.0 ** np.arange(-18, 20, 2)[:, None]
    a, b = a.astype(dtype), random_values(dtype, (k, 21), 1)
    wide_a, wide_b = a.astype(np.longdouble), b.astype(np.longdouble)
    error = np.abs((xk.asarray(a) @ xk.asarray(b)).numpy() - wide_a @ wide_b)
    bound = (2 * k**0.5 + 8) * np.finfo(dtype).eps / 2 * (np.abs(wide_a) @ np.abs(wide_b))
    assert (error <= bound).all()


def test_half_types_keep_wide_totals_over_a_long_axis(xpu_device):
    k = 70_000 if xpu_device.has_fp64 and xpu_device.type == "xpu" else 5000
    a = np.ones((17, k), np.float16)
    a[:, k // 2 + 3 :] = -1
    assert_equal(xk.asarray(a) @ xk.ones((k, 17), xk.float16), np.full((17, 17), 6, np.float16))


def test_infinities_stay_in_their_rows(xpu):
    a, b = np.ones((19, 37), np.float32), np.ones((37, 21), np.float32)
    a[3, 36], b[0, 20] = np.inf, np.nan
    with np.errstate(invalid="ignore"):
        assert_equal(xk.asarray(a) @ xk.asarray(b), a @ b)


def test_an_empty_inner_axis_gives_zeros(xpu_device):
    xk.synchronize(xk.full((2, 3), 7.0))
    assert_equal(xk.ones((2, 0)) @ xk.ones((0, 3)), np.zeros((2, 3)))
    assert (xk.ones((0, 4)) @ xk.ones((4, 3))).shape == (0, 3)


def test_mixed_dtypes_and_out(xpu_device):
    a, b = small_integers("int16", (19, 21)), small_integers("float32", (21, 21), 1)
    x, y = xk.asarray(a), xk.asarray(b, copy=True)
    assert_equal(np.matmul(x, y), a @ b)
    y @= y
    assert_equal(y, b @ b)


@pytest.mark.parametrize(
    ("first", "second"), [((2, 3), (2, 3)), ((), (3,)), ((2, 3, 3), (4, 3, 3)), ((3,), (4,))]
)
def test_shapes_that_do_not_fit(xpu_device, first, second):
    with pytest.raises(ValueError, match="matmul|broadcast"):  # noqa: RUF043
        xk.ones(first) @ xk.ones(second)


def test_discarded_results_use_bounded_memory(xpu):
    x = xk.asarray(small_integers("float32", (19, 21)))
    xk.empty_cache()
    before = xk.stats(xpu)["memory_in_use"]
    for _ in range(1000):
        x.T @ x
    after = xk.stats(xpu)
    assert after["memory_in_use"] + after["memory_cached"] <= before + 4096


@pytest.mark.parametrize("dtype", [np.complex64, np.complex128])
def test_complex_entries_keep_their_bound_when_every_addition_rounds(xpu, dtype):
    k, u = 30, float(np.finfo(dtype).eps) / 2
    a, b = np.full((17, k), u * (1 + 1j), dtype), np.full((k, 17), 1 - 1j, dtype)
    a[:, 0] = b[0] = 1
    error = np.abs((xk.asarray(a) @ xk.asarray(b)).numpy() - 1 - 2 * (k - 1) * u)
    assert error.max() <= 2**0.5 * (k + 2) * u


@pytest.mark.parametrize("n", [2, 17])
def test_operands_are_rounded_to_a_given_dtype_on_every_route(xpu, n):
    a = np.full((n, 64), 1 + 2**-11, np.float32)
    a[:, 1::2] = -1
    product = np.matmul(xk.asarray(a), xk.ones((64, n), xk.float32), dtype=np.float16)
    assert_equal(product, np.zeros((n, n), np.float16))


def test_a_broadcast_operand_is_converted_once(xpu):
    a, b = small_integers("float32", (50, 2, 200)), small_integers("int8", (200, 200), 1)
    x, y = xk.asarray(a), xk.broadcast_to(xk.asarray(b), (50, 200, 200))
    xk.empty_cache()
    with counting(xpu) as growth:
        product = x @ y
    assert growth["memory_in_use"] + growth["memory_cached"] < 3 * 4 * b.size
    assert_equal(product, a @ b)
