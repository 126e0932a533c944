"""Inputs and comparisons that several test modules use."""

import os
import subprocess
import sys
import textwrap
from contextlib import contextmanager
from pathlib import Path

import ml_dtypes
import numpy as np

import xpukern as xk

ROOT = Path(__file__).parent.parent
# Scripts can import the modules beside this one.
CHILD_PATH = os.pathsep.join(filter(None, [os.environ.get("PYTHONPATH"), str(ROOT / "tests")]))
INTEGERS = [np.dtype(f"{kind}{size}") for kind in "iu" for size in (1, 2, 4, 8)]
FLOATS = [np.dtype(each) for each in (np.float16, ml_dtypes.bfloat16, np.float32, np.float64)]
COMPLEXES = [np.dtype(np.complex64), np.dtype(np.complex128)]
DTYPES = [np.dtype(bool), *INTEGERS, *FLOATS, *COMPLEXES]


def flushes_float32(device):
    """Whether the hardware treats float32 subnormals as zero in arithmetic."""
    return "llvmpipe" in device.name


def edge_values(dtype):
    """The values at which arithmetic on `dtype` tends to go wrong."""
    dtype = np.dtype(dtype)
    if dtype.kind == "b":
        return np.array([False, True])
    if dtype.kind in "iu":
        info = np.iinfo(dtype)
        near = [0, 1, 2, 3, 7, 8, 31, 32, 63, 64, 100, -1, -2, -7, -8]
        values = [*near, info.min, info.min + 1, info.max, info.max - 1, info.max // 2 + 1]
        return np.array([value for value in values if value >= info.min], dtype)
    if dtype.kind == "c":
        parts = np.array([0, -0.0, 1, -2.5, np.inf, -np.inf, np.nan], np.finfo(dtype).dtype)
        return np.stack(np.meshgrid(parts, parts), -1).reshape(-1).view(dtype)
    info = ml_dtypes.finfo(dtype)
    positive = [0, 0.5, 1, 1.5, 2.5, 3, 7, np.inf, info.max, info.tiny, info.smallest_subnormal]
    values = np.array(positive, dtype)
    return np.concatenate([values, -values, np.array([np.nan], dtype)])


def random_values(dtype, shape, seed=0):
    """Integers from the whole range; normally distributed floats."""
    dtype, rng = np.dtype(dtype), np.random.default_rng(seed)
    if dtype.kind == "b":
        return np.asarray(rng.random(shape) < 0.5)
    if dtype.kind in "iu":
        info = np.iinfo(dtype)
        return rng.integers(info.min, info.max, shape, dtype, endpoint=True)
    real = rng.standard_normal(shape)
    values = real + 1j * rng.standard_normal(shape) if dtype.kind == "c" else real
    return np.asarray(values).astype(dtype)


def random_bits(dtype, count, seed=0):
    """Every bit pattern is equally likely, so every exponent is."""
    dtype = np.dtype(dtype)
    return random_values(np.uint8, count * dtype.itemsize, seed).view(dtype)


def assert_equal(actual, expected):
    xk.testing.assert_close(actual, expected, rtol=0, atol=0)


def assert_same_bits(actual, expected):
    """As `assert_equal`, and zeros have the same sign. NaNs may differ."""
    assert_equal(actual, expected)
    actual, expected = np.asarray(actual), np.asarray(expected)
    if expected.dtype.kind not in "biu":
        for got, wanted in ((actual.real, expected.real), (actual.imag, expected.imag)):
            zero = wanted == 0
            assert_equal(np.signbit(got) & zero, np.signbit(wanted) & zero)


@contextmanager
def counting(device=None):
    """Yields a dict that afterwards holds how much each of `xk.stats` grew in the block."""
    before, growth = xk.stats(device), {}
    yield growth
    growth.update({key: value - before[key] for key, value in xk.stats(device).items()})


def run_python(code, *args, check=True, **environment):
    """Runs a script with `np` and `xk` imported, or `python *args` if there is none."""
    script = ["-c", f"import numpy as np, xpukern as xk\n{textwrap.dedent(code)}"] if code else []
    result = subprocess.run(
        [sys.executable, *script, *args],
        env=os.environ
        | {"PYTHONPATH": CHILD_PATH}
        | {name: str(value) for name, value in environment.items()},
        capture_output=True,
        text=True,
        timeout=200,
        check=False,
    )
    assert not check or result.returncode == 0, result.stdout + result.stderr
    return result


def device_without_fp64():
    return next(device for device in xk.devices() if not device.has_fp64)
