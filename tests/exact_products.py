"""Matrix products without rounding, to judge the kernels by."""

import numpy as np
from support import random_values


def small_integers(dtype, shape, seed=0):
    """Their products are exact in every dtype that accumulates in float32 or wider."""
    values = random_values(np.uint8, shape, seed) % 3
    if np.dtype(dtype).kind == "c":
        values = values + 1j * (random_values(np.uint8, shape, seed + 9) % 3)
    return values.astype(dtype)


def exact_product(a, b):
    """For small integers in any dtype, and for any integers in theirs, which wrap."""
    wide = {"c": complex, "f": float, "V": float}.get(a.dtype.kind, a.dtype)
    return np.asarray(a.astype(wide) @ b.astype(wide)).astype(a.dtype)


def _as_integers(*arrays):
    """Python integers, and one exponent, such that each array is its integers * 2**exponent."""
    parts = [np.frexp(each.astype(float)) for each in arrays]
    lowest = min(int(exponents[mantissas != 0].min(initial=0)) for mantissas, exponents in parts)
    return [
        (mantissas * 2.0**53).astype(np.int64).astype(object)
        << np.maximum(exponents - lowest, 0).astype(object)
        for mantissas, exponents in parts
    ], lowest - 53


def error_in_units(product, a, b):
    """Each entry's `|C - AB| / (u |A||B|)`, in exact arithmetic; infinite for an error in a zero.

    The smallest subnormal is forgiven for each term, since the bound does not cover underflow.
    """
    info = np.finfo(product.dtype)
    slack = np.array([a.shape[1] * float(info.smallest_subnormal)])
    (left, right, computed, tiny), exponent = _as_integers(a, b, product, slack)
    errors = np.maximum(abs((computed << -exponent) - left @ right) - (tiny << -exponent), 0)
    scale = 2 ** (info.nmant + 1)

    def ratio(error, bound):
        return 0.0 if error == 0 else np.inf if error >= bound else error * scale / bound

    return np.vectorize(ratio, [float])(errors, abs(left) @ abs(right))
