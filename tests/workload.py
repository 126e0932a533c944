"""One small computation for each kernel family and form. A new family gets a step here.

The fault sweep, Oclgrind, the limit tests and Intel's compiler all run these. A step works on
NumPy's arrays too, which gives its expected results.
"""

import math
from typing import NamedTuple

import numpy as np

import xpukern as xk

STEPS = {}


class Inputs(NamedTuple):
    """Small integers, so that sums and products are exact. No length is a round number."""

    vector: np.ndarray  # float32, and longer than any one group's share
    matrix: np.ndarray  # float32
    square: np.ndarray  # int8, and large enough to be transposed in tiles
    wide: np.ndarray  # float64, and large enough for the integer engine
    indices: np.ndarray  # into `vector`, with repeats


def make_inputs(device, seed=0):
    rng = np.random.default_rng(seed)
    side = math.ceil((device.compute_units << 15) ** (1 / 3)) + 1
    return Inputs(
        rng.integers(-300, 300, 8301).astype(np.float32),
        rng.integers(-3, 4, (37, 45)).astype(np.float32),
        rng.integers(-3, 4, (131, 131), np.int8),
        rng.integers(-3, 4, (side, side)).astype(np.float64),
        rng.integers(-60, 60, 75),
    )


def step(function):
    STEPS[function.__name__] = function
    return function


@step
def elementwise(x):
    yield (x.vector * 2 + 1).astype(np.float16)
    yield x.square + x.square.T
    yield x.matrix[:, ::2] - x.matrix[0, :23]


@step
def float64_and_complex(x):
    yield np.exp(x.wide[0] * 1j) / 3


@step
def writes(x):
    y = x.vector + 1
    y[1:-1] = y[2:] - y[:-2]
    y[::3] += 1
    yield y


@step
def reductions(x):
    yield from (x.vector.sum(), x.matrix.max(0), x.matrix.sum(1), x.vector.argmax())


@step
def products(x):
    yield x.matrix @ x.matrix.T
    yield x.matrix.T.astype(np.float16) @ x.matrix.astype(np.float16)


@step
def integer_engine(x):
    """The NaN sends a row through the repair kernel."""
    a = x.wide + 0
    a[2, 3] = np.nan
    with xk.config(fp64="emulated"):
        product = a @ x.wide
    yield product


@step
def gather_and_masks(x):
    yield x.vector[x.indices]
    y = x.vector + 1
    y[y > 1] = x.vector[x.vector > 0]
    yield y


@step
def scatter(x):
    """Few picks among many places are sorted; many among few claim their places."""
    for length in (8301, 100):
        y = x.vector[:length] + 1
        y[x.indices] = x.vector[:75]
        yield y


@step
def scans(x):
    yield from (np.cumsum(x.vector), np.cumsum(x.matrix, 0))


@step
def sorts(x):
    yield np.sort(x.matrix)
    yield np.argsort(x.vector.astype(np.int16), stable=True)


@step
def bins(x):
    yield np.searchsorted(np.sort(x.matrix[0]), x.matrix)
    yield np.histogram(x.vector, 7, (-280, 280))[0]
    yield np.bincount(x.indices + 60)


@step
def random_numbers(x):
    rng = xk.random.default_rng(1, device=x.vector.device)
    yield rng.standard_normal(301, np.float32)
    yield rng.integers(0, 1000, 301)


@step
def sparse_products(x):
    """The rows are long enough to be cut between tiles."""
    matrix = x.vector[:4150].reshape(2, -1)
    matrix = xk.sparse.csr_array(matrix) if isinstance(matrix, xk.Array) else matrix
    signs = x.vector[:2075] % 3 - 1
    yield from (matrix @ signs, matrix @ (signs[:, None] * x.matrix[0, :5]))


def expected_results(function, inputs):
    return [np.asarray(result) for result in function(inputs)]


def upload(inputs):
    return Inputs(*map(xk.asarray, inputs))


def check(function, inputs):
    expected = expected_results(function, inputs)
    with xk.config(fallback="error"):
        for actual, wanted in zip(function(upload(inputs)), expected, strict=True):
            xk.testing.assert_close(actual, wanted)


def check_all():
    """On the default device."""
    inputs = make_inputs(xk.Device())
    for function in STEPS.values():
        check(function, inputs)
