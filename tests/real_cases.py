"""The real elementary functions: their bounds, their hard inputs and their true values."""

import math
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import mpmath as mp
import numpy as np
from hard_inputs import Sampler, all_pairs
from ulp_errors import Case, split, ulp

import xpukern as xk

COUNT = 300  # Inputs of each kind.
LN2, ROOT2 = math.log(2), math.sqrt(2)


def common_inputs(s):
    moderate = s.signed(s.binades(-s.digits - 8, 12))
    ones = s.signed(s.around(0.5, 1, 2))
    return [s.specials(), s.anywhere(), moderate, s.uniform(-1, 1), s.uniform(-10, 10), ones]


def binary_exponents(s):
    ends = [s.lowest - 1, s.lowest, s.info.minexp, s.highest, s.highest + 1]
    whole = s.integers(s.lowest - 2, s.highest + 2)
    return [s.uniform(s.lowest - 5, s.highest + 5), s.near(ends, 40), s.near(whole), whole]


def natural_exponents(s):
    scaled = [each * np.float64(LN2) for each in binary_exponents(s)]
    return [*scaled, s.signed(s.around(LN2, LN2 / 2))]


def logarithm_inputs(s):
    subnormal = s.binades(s.lowest, s.info.minexp + 2)
    exact = [10.0 ** np.arange(23), 2.0 ** s.integers(s.lowest, s.highest)]
    breaks = [1, ROOT2, 1 / ROOT2]
    return [
        abs(s.anywhere()),
        subnormal,
        s.uniform(0.5, 2),
        s.around(*breaks),
        s.near(breaks, 40),
        *exact,
    ]


@cache
def nearest_multiples_of_half_pi(digits, highest):
    """For each exponent, the float closest to one. Continued fractions find them."""
    with mp.workprec(highest + 4 * digits):
        two_over_pi = int(mp.ldexp(2 / mp.pi, mp.mp.prec))
        angles = []
        for exponent in range(1 - digits, highest - digits):
            whole = 1 << mp.mp.prec - exponent
            rest, best, following = two_over_pi % whole, 0, 1
            while following < 2**digits:
                (term, rest), whole = divmod(whole, rest), rest
                best, following = following, term * following + best
            angles.append(math.ldexp(best, exponent))
    return angles


def angles(s):
    eighths = [s.near(s.integers(1, limit) * (np.pi / 4)) for limit in (17, 10**6)]
    wide = [s.uniform(-1e5, 1e5), s.signed(s.binades(10, 64))]
    return [nearest_multiples_of_half_pi(s.digits, s.highest), *eighths, *wide]


def sines(s):
    breaks = [1, 1 / ROOT2, math.sin(np.pi / 8), math.cos(np.pi / 8)]
    return [s.signed(s.near(breaks, 40)), s.signed(s.around(*breaks)), s.uniform(-1, 1)]


def tangents(s):
    return [s.around(ROOT2 - 1, ROOT2 + 1), s.near([1, ROOT2 - 1, ROOT2 + 1], 40)]


def cubes(s):
    return [*logarithm_inputs(s), s.integers(1, 250) ** 3 * 8.0 ** s.integers(-30, 30)]


def deviations(s):
    underflow = math.sqrt(-s.lowest * LN2)
    tail = [s.uniform(0, underflow), s.uniform(underflow - 1.5, underflow)]
    return [s.uniform(0, 7), *tail, s.near([1, 4, 28], 40), s.around(4)]


def common_pairs(s):
    x, subnormal = s.anywhere(), (s.lowest, s.info.minexp + 2)
    partners = [s.anywhere(), x * s.signed(s.binades(-60, 60)), x * s.uniform(-3, 3), s.near(x)]
    return [
        all_pairs(s.specials()),
        *((x, y) for y in partners),
        (s.uniform(-9, 9), s.uniform(-9, 9)),
        (s.binades(*subnormal), s.binades(*subnormal)),
        (x, s.among(s.specials())),
        (s.among(s.specials()), x),
    ]


def power_pairs(s):
    bases = [abs(s.anywhere()), s.uniform(0.5, 2), s.around(1, ROOT2, 1 / ROOT2), s.near([1], 40)]
    return [
        *((x, s.uniform(s.lowest - 5, s.highest + 5) / np.log2(x)) for x in bases),
        (s.integers(-40, 40), s.integers(-5, 36)),
        (s.integers(1, 4000) ** 2, s.integers(-8, 8) / 2),
        (2.0 ** s.integers(-9, 9), s.integers(s.lowest, s.highest)),
    ]


def right_triangles(s):
    m, n = (s.integers(1, 2 ** (s.digits // 2 - 1)) for _ in range(2))
    return [(m * m - n * n, 2 * m * n), (s.binades(s.highest - 2, s.highest), s.anywhere())]


def log_probabilities(s):
    p = s.uniform(0, 1)
    tiny = s.signed(s.binades(s.lowest, -5))
    return [(tiny, s.uniform(s.lowest * LN2, 0)), (np.log(p), np.log1p(-p))]


def true_arctan2(y, x):
    return math.copysign(1, y) * mp.atan2(abs(y), x)


def true_logaddexp(a, b):
    return max(a, b) + mp.log1p(mp.exp(max(-abs(mp.mpf(a) - b), -5000)))


class Function(NamedTuple):
    emulated_bound: int
    native_bound: int  # OpenCL's, where it has the function.
    true_value: Callable
    hard_inputs: Callable
    operand_count: int = 1


# Each family is computed by one kernel.
FAMILIES = {
    "exponential": {
        "exp": Function(1, 3, mp.exp, natural_exponents),
        "exp2": Function(1, 3, lambda x: mp.power(2, x), binary_exponents),
        "expm1": Function(1, 3, mp.expm1, natural_exponents),
        "sinh": Function(2, 4, mp.sinh, natural_exponents),
        "cosh": Function(2, 4, mp.cosh, natural_exponents),
        "tanh": Function(2, 5, mp.tanh, natural_exponents),
        "erf": Function(2, 16, mp.erf, deviations),
        "erfc": Function(2, 16, lambda x: mp.erfc(max(x, -30)), deviations),
    },
    "logarithmic": {
        "log": Function(1, 3, mp.log, logarithm_inputs),
        "log2": Function(1, 3, lambda x: mp.log(x, 2), logarithm_inputs),
        "log10": Function(1, 3, mp.log10, logarithm_inputs),
        "log1p": Function(1, 2, mp.log1p, lambda s: [x - 1 for x in logarithm_inputs(s)]),
        "arcsinh": Function(2, 4, mp.asinh, logarithm_inputs),
        "arccosh": Function(2, 4, mp.acosh, logarithm_inputs),
        "arctanh": Function(2, 5, mp.atanh, sines),
        "cbrt": Function(2, 2, lambda x: mp.sign(x) * mp.cbrt(abs(x)), cubes),
    },
    "trigonometric": {
        "sin": Function(1, 4, mp.sin, angles),
        "cos": Function(1, 4, mp.cos, angles),
        "tan": Function(1, 5, mp.tan, angles),
        "arcsin": Function(1, 4, mp.asin, sines),
        "arccos": Function(1, 4, mp.acos, sines),
        "arctan": Function(1, 5, mp.atan, tangents),
    },
    "binary": {
        "power": Function(1, 16, mp.power, power_pairs, 2),
        "hypot": Function(2, 4, mp.hypot, right_triangles, 2),
        "arctan2": Function(1, 6, true_arctan2, lambda s: [], 2),
        # As in NumPy, the native formula magnifies the rounding of a - b.
        "logaddexp": Function(2, 40, true_logaddexp, log_probabilities, 2),
    },
}
FUNCTIONS = {name: each for family in FAMILIES.values() for name, each in family.items()}


def bounds(emulated):
    return {
        name: each.emulated_bound if emulated else each.native_bound
        for name, each in FUNCTIONS.items()
    }


def host_result(name, *operands):
    """NumPy's result, or the C library's where NumPy lacks the function."""
    with np.errstate(all="ignore"):
        return getattr(xk, name)(*(xk.asarray(each, device="cpu") for each in operands)).numpy()


def inputs(name, sampler):
    function = FUNCTIONS[name]
    if function.operand_count == 1:
        columns = [common_inputs(sampler) + function.hard_inputs(sampler)]
    else:
        columns = zip(*common_pairs(sampler), *function.hard_inputs(sampler), strict=True)
    return tuple(np.concatenate([sampler.floats(each) for each in column]) for column in columns)


@cache
@np.errstate(all="ignore")
def real_case(name, dtype):
    """The host supplies special values, and mpmath all others."""
    operands = inputs(name, Sampler(name, dtype, COUNT))
    wide = np.array(operands, np.float64)
    host = host_result(name, *wide)
    nearest, residue = host.copy(), np.zeros_like(host)
    is_special = (wide == 0) | ~np.isfinite(wide)
    # Only a moderate argument can be close to the threshold of overflow or underflow.
    is_moderate = (~is_special & (np.abs(wide) < 1100)).all(0) & ~np.isnan(host)
    is_ordinary = np.isfinite(wide).all(0) & wide.any(0) & np.isfinite(host) & (host != 0)
    with mp.workprec(100):
        for i in np.flatnonzero(is_moderate | is_ordinary):
            nearest[i], residue[i] = split(FUNCTIONS[name].true_value(*wide[:, i].tolist()))
    nearest = np.where(nearest == 0, np.copysign(0, host), nearest)
    is_exact = is_special.any(0) & np.isin(np.abs(host), [0, 1, 2])
    scale = nearest
    if name == "logaddexp":
        # Its two terms can cancel.
        scale = np.maximum(np.abs(nearest), np.abs(wide.max(0)))
        is_exact[:] = False
    rows = nearest, residue, ulp(scale, dtype), is_exact, np.ones_like(is_exact)
    return Case(operands, *(row[None] for row in rows))
