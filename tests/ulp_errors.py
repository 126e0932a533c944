"""Measures functions on the default device against references that are finer than float64."""

import math
from typing import NamedTuple

import mpmath
import numpy as np
from support import flushes_float32

import xpukern as xk

# Functions of one size share a kernel. Only the larger size is computed in vectors.
SMALL, LARGE = 8191, 20_011


class Case(NamedTuple):
    """Operands and true results. All but the operands have one row for each part of a result."""

    operands: tuple[np.ndarray, ...]
    nearest: np.ndarray  # The true value, rounded to float64.
    residue: np.ndarray  # What that rounding dropped, in float64 ULP.
    unit: np.ndarray  # What counts as an error of one ULP.
    is_exact: np.ndarray  # No error is allowed, not even in the sign of a zero.
    has_signs: np.ndarray  # Where false, either sign is right.


class Worst(NamedTuple):
    ulps: float
    operands: tuple
    actual: object
    expected: object


def parts(values):
    return np.stack([values.real, values.imag] if values.dtype.kind == "c" else [values])


def ulp(magnitudes, dtype):
    info = np.finfo(dtype)
    inside = np.clip(np.abs(np.nan_to_num(magnitudes)), float(info.tiny), float(info.max))
    return np.ldexp(1.0, np.frexp(inside)[1] - info.nmant - 1)


def split(true_value):
    """An mpmath number as the `nearest` and `residue` of a case."""
    nearest = float(true_value)
    if not math.isfinite(nearest):
        return nearest, 0.0
    return nearest, float((true_value - nearest) / mpmath.mpf(math.ulp(nearest)))


def is_subnormal(values):
    return (values != 0) & (np.abs(values) < np.finfo(values.dtype).tiny)


def errors(case, result, flushes):
    """The error of each element, in ULP. `result` may repeat the case to any length."""
    actual = parts(result)
    info, repeat = np.finfo(actual.dtype), np.arange(result.size) % case.nearest.shape[1]
    nearest, residue, unit, is_exact, has_signs = (rows[:, repeat] for rows in case[1:])
    actual = np.where(has_signs, actual, np.copysign(actual, nearest).astype(actual.dtype))
    rounded = nearest.astype(actual.dtype)
    # An infinity counts as the number after the largest.
    difference = np.clip(actual, -info.max, info.max).astype(np.float64) - nearest
    distance = np.abs(difference / unit - residue * (ulp(nearest, np.float64) / unit))
    distance += np.isinf(actual)
    same = (actual == rounded) & (np.signbit(actual) == np.signbit(rounded))
    same |= np.isnan(actual) & np.isnan(rounded)
    strict = is_exact | ~np.isfinite(nearest) | np.isnan(actual) | same & np.isinf(actual)
    distance = np.where(strict, np.where(same, 0, np.inf), distance)
    if flushes:
        distance[~strict & (np.abs(difference) <= 2 * info.tiny)] = 0
        distance[(actual == 0) & is_subnormal(rounded)] = 0
        for operand in case.operands:
            distance[:, is_subnormal(parts(operand)).any(0)[repeat]] = 0
    return distance.max(0)


def compute(operands_by_name, size):
    """Applies each function to its operands, repeated to `size`, in as few kernels as possible."""
    results = {}
    for name, operands in operands_by_name.items():
        assert operands[0].size <= size
        results[name] = getattr(xk, name)(*(xk.asarray(np.resize(each, size)) for each in operands))
    xk.synchronize(*results.values())
    return results


@np.errstate(all="ignore")
def worst_error(case, result):
    host = result.numpy()
    flushes = flushes_float32(result.device) and host.real.dtype == np.float32
    distances = errors(case, host, flushes)
    index = distances.argmax()
    row = index % case.nearest.shape[1]
    operands = tuple(operand[row] for operand in case.operands)
    return Worst(float(distances[index]), operands, host[index], case.nearest[:, row].tolist())


def worst_errors(cases, size):
    results = compute({name: case.operands for name, case in cases.items()}, size)
    return {name: worst_error(case, results[name]) for name, case in cases.items()}


def assert_within(worst_by_name, bounds):
    __tracebackhide__ = True
    failures = [
        f"{name} may be {bounds[name]} ULP off, but: {worst}"
        for name, worst in worst_by_name.items()
        if not worst.ulps <= bounds[name]
    ]
    assert not failures, "\n".join(failures)
