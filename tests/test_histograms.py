"""histogram, bincount and the variance."""

import numpy as np
import pytest
from support import assert_equal, assert_same_bits, random_values, run_python

import xpukern as xk


def assert_same_histogram(a, x, *args, **kwargs):
    uploaded = {
        key: xk.asarray(value) if key == "weights" else value for key, value in kwargs.items()
    }
    counts, edges = np.histogram(x, *args, **uploaded)
    expected_counts, expected_edges = np.histogram(a, *args, **kwargs)
    assert_equal(edges, expected_edges)
    exact = expected_counts.dtype.kind == "i"
    (assert_equal if exact else xk.testing.assert_close)(counts, expected_counts)


@pytest.mark.parametrize("size", [0, 1, 2, 251, 65_537])
def test_sizes_and_views(xpu_device, size):
    a = random_values(np.float32, size)
    x = xk.asarray(a)
    assert_same_histogram(a, x)
    assert_same_histogram(a[::-3], x[::-3], 7, (-1, 1))
    assert_same_histogram(a, x, 100_003, (-9, 9))


@pytest.mark.parametrize("dtype", ["uint8", "int64", "float16", "float64"])
def test_values_on_the_edges(xpu_device, dtype):
    a = (np.arange(101) / (10 if dtype[0] == "f" else 1)).astype(dtype)
    x = xk.asarray(a)
    assert_same_histogram(a, x, 50)
    assert_same_histogram(a, x, [1, 1, 2.5, 3, 7, 7])
    assert_same_histogram(a, x, np.array([-np.inf, 3, np.inf]))
    assert_same_histogram(a, x, 3, (0.1, 0.7), density=dtype[0] == "f")


def test_nan_and_infinity(xpu_device):
    a = np.array([np.nan, 1, np.inf, -0.0, -np.inf, 2])
    assert_same_histogram(a, xk.asarray(a), 2, (0, 2))
    with pytest.raises(ValueError, match="not finite"):
        xk.histogram(xk.asarray(a))


@pytest.mark.parametrize("dtype", ["int64", "float64", "complex128"])
def test_weights(xpu_device, dtype):
    a, weights = random_values(np.float32, (5, 11)), random_values(dtype, (5, 11))
    weights = weights >> 20 if dtype == "int64" else weights
    assert_same_histogram(a, xk.asarray(a), 40, (-1, 3), weights=weights)


@pytest.mark.parametrize("size", [0, 1, 20_011])
def test_bincount(xpu_device, size):
    a = random_values(np.uint8, size).astype(np.int32) ** 2
    weights = np.where(a == 0, 1e200, np.random.default_rng(0).random(size))
    x = xk.asarray(a)
    assert_equal(np.bincount(x), np.bincount(a))
    assert_equal(xk.bincount(x[::2] % 5, minlength=9), np.bincount(a[::2] % 5, minlength=9))
    sums = xk.bincount(x, xk.asarray(weights), 1)
    xk.testing.assert_close(sums.astype(float), np.bincount(a, weights, 1).astype(float))
    assert_same_bits(xk.bincount(x, xk.asarray(weights), 1), sums.numpy())


@pytest.mark.parametrize(
    ("error", "call"),
    [
        (ValueError, lambda x: xk.bincount(x - 1)),
        (ValueError, lambda x: xk.bincount(x[None])),
        (ValueError, lambda x: xk.bincount(x, x[:2])),
        (TypeError, lambda x: xk.bincount(x * 0.5)),
        (ValueError, lambda x: xk.histogram(x, 0)),
        (ValueError, lambda x: xk.histogram(x, [2, 1])),
        (ValueError, lambda x: xk.histogram(x, weights=x[:2])),
    ],
)
def test_bad_arguments(xpu_device, error, call):
    with pytest.raises(error):
        call(xk.arange(3))


@pytest.mark.reference_drivers
@pytest.mark.parametrize("limit", [1, 48])
def test_a_small_work_group_limit(layer, limit):
    code = """
        for size in (0, 1, 2, 47, 53, 4099, 65_537):
            a = np.random.default_rng(size).random(size, np.float32)
            for step in (1, -3):
                counts = np.histogram(xk.asarray(a)[::step], 13, (0, 1))[0]
                assert counts.tolist() == np.histogram(a[::step], 13, (0, 1))[0].tolist()
        print("agreed")
    """
    result = run_python(code, **layer, LAYER_GPU=1, POCL_MAX_WORK_GROUP_SIZE=limit)
    assert (result.stdout, result.stderr) == ("agreed\n", "")


@pytest.mark.parametrize("data", ["offset", "step", "constant"])
def test_the_variance_of_large_arrays_is_stable(xpu, data):
    a = np.full(1 << 23, 1e4 + 0.1, np.float32)
    if data == "offset":
        a += random_values(np.float32, a.size)
    elif data == "step":
        a[: a.size // 16] += 3
    xk.testing.assert_close(
        xk.asarray(a).var(), a.var(dtype=float).astype(np.float32), rtol=1e-5, atol=1e-12
    )


def test_the_variance_of_large_rows_and_columns(xpu):
    a = random_values(np.float32, (65, 130_003)) + 100
    x = xk.asarray(a)
    for axis in (0, 1):
        expected = a.std(axis, float, ddof=1, keepdims=True).astype(np.float32)
        xk.testing.assert_close(x.std(axis, ddof=1, keepdims=True), expected)


def test_the_variances_keywords(xpu_device):
    a = random_values(np.float64, (4, 6))
    x, out = xk.asarray(a), xk.zeros(6, xk.float32)
    assert np.std(x, 0, out=out, ddof=1, where=a > -1) is out
    xk.testing.assert_close(out, a.std(0, ddof=1, where=a > -1).astype(np.float32))
    xk.testing.assert_close(np.var(x, mean=x.mean(keepdims=True)), a.var())
