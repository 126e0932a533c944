"""Seeded random indexing, scans and sorts of random views, against NumPy."""

import os

import numpy as np
import pytest
from support import assert_equal

import xpukern as xk

SEEDS = range(int(os.environ.get("XPUKERN_TEST_SEEDS", 4)))


def random_pair(rng):
    """The same strided view in NumPy and, perhaps still pending, on the device."""
    ndim = rng.integers(1, 4)
    shape = [int(rng.choice([1, 2, 3, 4, 9, 16, 33])) for _ in range(ndim)]
    shape[rng.integers(ndim)] = int(rng.choice([1, 7, 100, 1025, 4097, 9001]))
    while np.prod(shape) > 100_000:
        shape[np.argsort(shape)[-2]] = 2
    host = rng.integers(-999, 999, shape).astype(rng.choice(["int32", "int64"]))
    device = xk.array(host) + 0 if rng.random() < 0.5 else xk.array(host)
    steps = [rng.choice([1, 1, 1, -1, 2]) for _ in shape]
    key = tuple(slice(int(length > 4 and rng.random() < 0.3), None) for length in shape)
    order = rng.permutation(ndim)
    return [x[key][*(slice(None, None, k) for k in steps)].transpose(order) for x in (host, device)]


def random_key(rng, shape):
    if rng.random() < 0.25:
        return (rng.random(shape[: rng.integers(1, len(shape) + 1)]) < rng.random(),)
    count = int(rng.choice([1, 5, 300, 5000]))
    key = [
        [
            rng.integers(-length, length, count),
            rng.integers(-length, length, (2, 1)),
            int(rng.integers(length)),
            slice(None, None, int(rng.choice([1, -1]))) if length < 99 else slice(1, 5),
        ][rng.integers(4)]
        for length in shape
    ]
    key.insert(rng.integers(len(key) + 1), [None, ...][rng.integers(2)])
    return tuple(key)


@pytest.mark.parametrize("seed", SEEDS)
def test_reads_and_writes(xpu, seed):
    rng = np.random.default_rng(seed)
    a, x = random_pair(rng)
    for _ in range(3):
        key = random_key(rng, a.shape)
        picked = a[key].copy()
        before, expected_before = x * 2, a * 2
        assert_equal(x[key], picked)
        values = rng.integers(-999, 999, picked.shape[rng.integers(picked.ndim + 1) :])
        # NumPy itself does not promise an order unless it is told one position after another.
        places = np.arange(a.size).reshape(a.shape)[key]
        a.flat[places.ravel()] = np.broadcast_to(values, places.shape).ravel()
        x[key] = xk.asarray(values)
        assert_equal(x, a)
        assert_equal(before, expected_before)


@pytest.mark.parametrize("seed", SEEDS)
def test_along_an_axis(xpu, seed):
    rng = np.random.default_rng(seed)
    a, x = random_pair(rng)
    axis = [None, *range(a.ndim)][rng.integers(a.ndim + 1)]
    assert_equal(x.cumsum(axis), a.cumsum(axis))
    assert_equal(x.argmin(axis), a.argmin(axis))
    assert_equal(x.argsort(axis), a.argsort(axis, stable=True))
    assert_equal(np.histogram(x, 50)[0], np.histogram(a, 50)[0])
