"""The complex functions: their bounds, their hard inputs and their true values."""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

import mpmath as mp
import numpy as np
from hard_inputs import Sampler, all_pairs
from real_cases import LN2
from ulp_errors import Case, parts, split, ulp

COUNT = 50  # Inputs of each kind.


def join(sampler, real, imag):
    values = np.empty(len(real), np.result_type(sampler.dtype, np.complex64))
    values.real, values.imag = real, imag
    return values


def moderate(s):
    return s.signed(s.binades(-30, 6))


def special_values(s):
    return join(
        s, *all_pairs(np.concatenate([[np.nan], *([x, -x] for x in (0.0, 0.5, 1, 2, np.inf))]))
    )


def finite_plane(s):
    """Every scale, both ends of the range, the unit circle, and the axes with their cuts."""
    top = s.signed(s.binades(s.highest - 2, s.highest))
    bottom = s.signed(s.binades(s.lowest, s.info.minexp + s.digits))
    x, angle, zero = s.anywhere(), s.uniform(-np.pi, np.pi), s.among([0.0, -0.0])
    one = s.signed(s.mix(s.around(1), s.among([1])))
    pairs = [
        (s.uniform(-3, 3), s.uniform(-3, 3)),
        (moderate(s), moderate(s)),
        (x, s.anywhere()),
        (x, x * s.uniform(-1, 1)),
        (top, top * s.uniform(-1, 1)),
        (bottom, bottom * s.uniform(-1, 1)),
        (np.cos(angle), np.sin(angle)),
        (s.mix(x, s.uniform(-3, 3)), zero),
        (one, s.signed(s.mix(s.binades(s.lowest, 0), s.binades(-s.digits, 0)))),
    ]
    return np.concatenate([join(s, *pair[::order]) for pair in pairs for order in (1, -1)])


def whole_plane(s):
    return [np.concatenate([special_values(s), finite_plane(s)])]


def exponents(s):
    """Also where e^x overflows and its product with a sine does not."""
    limit = s.highest * LN2
    pairs = [
        (s.uniform(-3, 3), s.uniform(-7, 7)),
        (moderate(s), moderate(s)),
        (s.uniform(-25, 25), s.anywhere()),
        (s.uniform(-1.1, 1.1) * limit, s.uniform(-7, 7)),
        (s.signed(limit + s.uniform(-1, 2)), s.uniform(-7, 7)),
        (s.signed(s.uniform(1, 2.1) * limit), s.signed(s.binades(s.info.minexp, 0))),
        (moderate(s), s.near(s.integers(1, 9) * (np.pi / 2))),
        (s.anywhere(), s.among([0.0, -0.0])),
    ]
    return [np.concatenate([special_values(s), *(join(s, *pair) for pair in pairs)])]


def angles(s):
    (z,) = exponents(s)
    return [join(s, z.imag, z.real)]


def binary_exponents(s):
    real = [s.uniform(-3, 3), s.uniform(s.lowest, s.highest + 2), s.highest + s.uniform(-1, 1)]
    return [np.concatenate([special_values(s), *(join(s, x, s.uniform(-9, 9)) for x in real)])]


def quotients(s):
    a, b = finite_plane(s), finite_plane(s)
    special = all_pairs(special_values(s)[::2])
    return [
        np.concatenate([special[0], a, a]),
        np.concatenate([special[1], b, s.rng.permutation(b)]),
    ]


def factors(s):
    """Their products are in range."""
    size = s.binades(s.info.minexp // 2 + 8, s.highest // 2 - 8)
    return [
        np.concatenate(
            [join(s, s.uniform(-1, 1) * size, y * size) for y in (s.uniform(-1, 1), moderate(s))]
        )
        for _ in range(2)
    ]


def powers(s):
    def disc():
        return join(s, s.uniform(-3, 3), s.uniform(-3, 3))

    def real(values):
        return join(s, values, s.among([0.0, -0.0]))

    whole = s.signed(s.integers(2, 9))
    at_the_ends = disc() * s.floats(2 ** (s.signed(s.uniform(0.8, 1.2)) * s.highest / abs(whole)))
    zeros = np.array([0, 0, 0, 0, 0, np.nan, np.inf]), np.array([0, 2, 1 + 1j, -1, 1j, 0, 0])
    pairs = [
        (disc(), disc()),
        (disc(), real(s.uniform(-9, 9))),
        (disc(), real(s.integers(-120, 120))),
        (real(s.uniform(-9, 0)), disc()),
        (at_the_ends, real(whole)),
        (join(s, s.anywhere(), s.anywhere()), real(s.uniform(-0.9, 0.9))),
        zeros,
    ]
    return [np.concatenate(column).astype(at_the_ends.dtype) for column in zip(*pairs, strict=True)]


def true_tanh(z):
    x, y = 2 * z.real, 2 * z.imag
    return mp.mpc(mp.sinh(x), mp.sin(y)) / (mp.cosh(x) + mp.cos(y))


class Function(NamedTuple):
    bound: int
    true_value: Callable
    inputs: Callable
    # Whether each part is accurate in ULP of its own, or only in ULP of the result's magnitude.
    by_part: bool = True
    # The rounding of an exponent is magnified by its size, in any implementation at this precision.
    exponent: Callable = lambda *operands: 0


# Each family is computed by one kernel.
FAMILIES = {
    "algebraic": {
        "multiply": Function(4, lambda a, b: a * b, factors, False),
        "square": Function(4, lambda z: z * z, lambda s: factors(s)[:1], False),
        "divide": Function(4, lambda a, b: a / b, quotients, False),
        "reciprocal": Function(4, lambda z: 1 / z, whole_plane, False),
        "absolute": Function(4, abs, whole_plane),
        "sign": Function(6, mp.sign, whole_plane, False),
        "sqrt": Function(6, mp.sqrt, whole_plane),
    },
    "exponential": {
        "exp": Function(8, mp.exp, exponents),
        "exp2": Function(8, lambda z: mp.exp(z * mp.ln2), binary_exponents, False, np.imag),
        "expm1": Function(8, mp.expm1, exponents, False),
        "power": Function(8, mp.power, powers, False, lambda a, b: abs(b) * (1 + abs(np.log(a)))),
    },
    "trigonometric": {
        "sinh": Function(12, mp.sinh, exponents),
        "cosh": Function(12, mp.cosh, exponents),
        "tanh": Function(12, true_tanh, exponents),
        "sin": Function(12, mp.sin, angles),
        "cos": Function(12, mp.cos, angles),
        "tan": Function(12, lambda z: -1j * true_tanh(1j * z), angles),
    },
    "logarithmic": {
        "log": Function(8, mp.log, whole_plane),
        "log2": Function(8, lambda z: mp.log(z) / mp.ln2, whole_plane),
        "log10": Function(8, lambda z: mp.log(z) / mp.ln10, whole_plane),
        "log1p": Function(8, lambda z: mp.log(1 + z), whole_plane, False),
    },
    "inverse": {
        "arcsin": Function(8, mp.asin, whole_plane),
        "arccos": Function(8, mp.acos, whole_plane),
        "arctan": Function(8, mp.atan, whole_plane),
        "arcsinh": Function(8, mp.asinh, whole_plane),
        "arccosh": Function(8, mp.acosh, whole_plane),
        "arctanh": Function(8, mp.atanh, whole_plane),
    },
}
FUNCTIONS = {name: each for family in FAMILIES.values() for name, each in family.items()}


def numpy_result(name, *operands):
    """NumPy's own expm1, log1p and reciprocal lack the standard's special values."""
    z = operands[0].copy()
    if name == "log1p":
        z.real += 1
        return np.log(z)
    if name == "expm1":
        return np.exp(z) - 1
    return 1 / z if name == "reciprocal" else getattr(np, name)(*operands)


def true_parts(function, *operands):
    """Works with enough bits for the smallest part to show beside the square of the largest."""
    exponents = np.frexp([part for z in operands for part in (z.real, z.imag)])[1]
    # mpmath has no negative zero, and takes the upper side of a cut along the real axis.
    side = np.copysign(1, operands[0].imag)
    with mp.workprec(160 + 2 * int(max(exponents.max(), 0) - min(exponents.min(), 0))):
        value = mp.mpc(function.true_value(*(mp.mpc(z.real, side * z.imag) for z in operands)))
        return split(value.real), split(float(side) * value.imag)


@cache
@np.errstate(all="ignore")
def complex_case(name, dtype):
    """NumPy supplies special values, and mpmath all others."""
    function = FUNCTIONS[name]
    operands = tuple(function.inputs(Sampler(name, np.finfo(dtype).dtype, COUNT)))
    wide = np.array(operands, np.complex128)
    host = parts(numpy_result(name, *wide))
    nearest, residue = host.copy(), np.zeros_like(host)
    is_ordinary = (np.isfinite(wide) & (wide != 0)).all(0)
    if function.inputs in (exponents, angles):
        is_ordinary &= np.abs(wide[0].real if function.inputs is exponents else wide[0].imag) < 2000
    for i in np.flatnonzero(is_ordinary):
        nearest[:, i], residue[:, i] = np.transpose(true_parts(function, *wide[:, i]))[
            :, : len(host)
        ]
    if function.by_part:
        # The signs of zeros, and the sides of cuts, are NumPy's.
        flipped = np.signbit(nearest) != np.signbit(host)
        nearest, residue = (
            np.where(flipped, -nearest, nearest),
            np.where(flipped, -residue, residue),
        )
        scale = nearest
    else:
        scale = np.broadcast_to(np.hypot(*nearest), nearest.shape)
    magnification = np.nan_to_num(np.abs(function.exponent(*wide)), nan=0, posinf=0)
    # The standard leaves signs open where there is no direction to take them from.
    has_signs = ~np.isnan(wide).any(0) & ~np.isnan(host).any(0)
    if function.inputs in (exponents, angles):
        has_signs &= ~np.isinf(parts(wide[0])).all(0)
    is_exact = (host == 0) & (nearest == 0) & function.by_part
    return Case(
        operands,
        nearest,
        residue,
        ulp(scale, dtype) * (1 + magnification),
        is_exact,
        has_signs[None],
    )
