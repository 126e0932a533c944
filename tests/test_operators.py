"""Elementwise operations whose results are exact, and how their operands are read."""

import itertools
import operator

import numpy as np
import pytest
from support import (
    DTYPES,
    assert_equal,
    assert_same_bits,
    edge_values,
    flushes_float32,
    random_values,
)

import xpukern as xk

# An exact operation is one name here.
UNARY = """negative positive sign conjugate invert logical_not isnan isinf isfinite signbit floor
    ceil trunc rint absolute square reciprocal sqrt""".split()  # noqa: SIM905
BINARY = """add subtract multiply divide floor_divide remainder fmod equal not_equal less less_equal
    greater greater_equal bitwise_and bitwise_or bitwise_xor left_shift right_shift logical_and
    logical_or logical_xor copysign nextafter minimum maximum fmin fmax""".split()  # noqa: SIM905
ROUNDED_IF_COMPLEX = {"multiply", "divide", "square", "reciprocal", "sqrt", "absolute", "sign"}
EITHER_ZERO = {"minimum", "maximum", "fmin", "fmax"}
COMPARISONS = [operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge]


def operand_pairs(dtype):
    edges = edge_values(dtype)
    small = random_values(np.int8, 300, 2) // 4
    left = [np.repeat(edges, edges.size), random_values(dtype, 600)]
    right = [np.tile(edges, edges.size), random_values(dtype, 300, 1), small.astype(dtype)]
    return np.concatenate(left), np.concatenate(right)


def is_subnormal32(values):
    if values.dtype.name not in ("float32", "bfloat16", "complex64"):
        return np.zeros(values.shape, bool)
    return (values != 0) & (np.abs(values) < np.finfo(np.float32).tiny)


def numpy_results(names, *operands):
    """NumPy's result for each name that it accepts with a loop for the operands' own dtype."""
    dtype = operands[0].dtype
    for name in names:
        try:
            with np.errstate(all="ignore"):
                result = getattr(np, name)(*operands)
        except TypeError:
            with pytest.raises(TypeError):
                getattr(xk, name)(*map(xk.asarray, operands))
            continue
        if result.dtype in (dtype, bool) and not (dtype.kind == "c" and name in ROUNDED_IF_COMPLEX):
            yield name, result


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_exact_operations(xpu, dtype):
    a, b = operand_pairs(dtype)
    x, y = xk.asarray(a), xk.asarray(b)
    expected = dict([*numpy_results(UNARY, a), *numpy_results(BINARY, a, b)])
    actual = {name: getattr(np, name)(*((x,) if name in UNARY else (x, y))) for name in expected}
    xk.synchronize(*actual.values())
    failures = []
    for name, wanted in expected.items():
        judged = np.ones(a.size, bool)
        if flushes_float32(xpu) and wanted.dtype != bool:
            with np.errstate(all="ignore"):
                judged = ~(is_subnormal32(a) | is_subnormal32(b) | is_subnormal32(wanted))
        if name == "reciprocal" and dtype.kind in "iu":
            wanted = np.where(a == 0, 0, wanted)
        check = assert_equal if name in (*EITHER_ZERO, "nextafter", "sign") else assert_same_bits
        try:
            check(actual[name].numpy()[judged], wanted[judged])
        except AssertionError as error:
            failures.append(f"{name}: {error}")
    assert not failures, "\n".join(failures)


@pytest.mark.parametrize("dtype", ["bool", "int32"])
def test_integer_reciprocals_agree_everywhere(xpu_device, dtype):
    assert xk.reciprocal(xk.asarray([0, 1, 1, 1], dtype)).tolist() == [0, 1, 1, 1]


@pytest.mark.parametrize("dtype", ["bool", "int8", "int64", "float16", "float32", "float64"])
def test_large_arrays_compute_in_packs(xpu, dtype):
    a, b = random_values(dtype, 40_003), random_values(dtype, 40_003, 1)

    def compute(x, y):
        return x + y, x * y, x < y, np.where(x == y, x, y), abs(x), np.maximum(x, y)

    with np.errstate(all="ignore"):
        expected = compute(a, b)
    actual = compute(xk.asarray(a), xk.asarray(b))
    xk.synchronize(*actual)
    for got, wanted in zip(actual, expected, strict=True):
        assert_equal(got, wanted)


def test_operators_reach_their_functions(xpu_device):
    a, b = np.array([7, -7, 5, 0], np.int32), np.array([2, 2, 3, 4], np.int32)
    names = "add sub mul truediv floordiv mod pow and or xor lshift rshift".split()  # noqa: SIM905
    x, y = xk.asarray(a), xk.asarray(b)
    cases = [(getattr(operator, f"__{name}__"), 2) for name in names]
    cases += [(compare, 2) for compare in COMPARISONS]
    cases += [(unary, 1) for unary in (operator.neg, operator.pos, abs, operator.invert)]
    actual = [function(*(x, y)[:count]) for function, count in cases] + list(divmod(x, y))
    expected = [function(*(a, b)[:count]) for function, count in cases] + list(divmod(a, b))
    for name in set(names) - {"truediv"}:
        function = getattr(operator, f"__i{name}__")
        actual.append(function(x.copy(), y))
        expected.append(function(a.copy(), b))
    xk.synchronize(*actual)
    for got, wanted in zip(actual, expected, strict=True):
        assert_equal(got, wanted)


def test_promotion_is_numpys(xpu_device):
    hosts = [np.ones(2, dtype) for dtype in DTYPES]
    scalars = [True, 2, 2.5, 2j, np.int16(2), np.float32(2), np.array(2.0)]
    for a, b in itertools.product(hosts, hosts + scalars):
        x, y = xk.asarray(a), xk.asarray(b) if np.ndim(b) else b
        for function in (operator.add, operator.truediv, operator.lt):
            assert function(x, y).dtype == function(a, b).dtype
            assert function(y, x).dtype == function(b, a).dtype


def test_mixed_dtypes_convert_before_computing(xpu_device):
    pairs = [("int8", "uint8"), ("int64", "uint64"), ("int32", "float32"), ("float16", "int8")]
    for first, second in pairs:
        a, b = random_values(first, 50), random_values(second, 50, 1)
        assert_same_bits(xk.asarray(a) - xk.asarray(b), a - b)


def test_int64_compares_exactly_with_uint64(xpu_device):
    a = np.array([-1, 2**63 - 1, 2**62 + 1, 5, -(2**63)])[:, None]
    b = np.array([2**64 - 1, 2**63, 2**62, 5, 0], np.uint64)
    x, y = xk.asarray(a), xk.asarray(b)
    actual = [(compare(x, y), compare(y, x)) for compare in COMPARISONS]
    xk.synchronize()
    for compare, (forward, backward) in zip(COMPARISONS, actual, strict=True):
        assert_equal(forward, compare(a, b))
        assert_equal(backward, compare(b, a))


def test_python_scalars(xpu_device):
    small = xk.asarray([5], xk.int8)
    assert (xk.ones(1) * 0.3 == 0.3).tolist() == [True]
    assert (
        (small < 200).tolist() == (small > -(2**80)).tolist() == (small != 261).tolist() == [True]
    )
    assert (xk.asarray([2**64 - 1], xk.uint64) == -1).tolist() == [False]
    assert (3 - small).tolist() == [-2]
    assert xk.add(1, 2.5).item() == 3.5
    assert (small + [1, 2]).tolist() == [6, 7]  # noqa: RUF005
    with pytest.raises(OverflowError):
        small + 200
    with pytest.raises(TypeError):
        small + "a"


def test_float16_needs_no_extension(xpu_device):
    x = xk.asarray([0.25, 6], xk.float16)
    assert_equal(x * x, np.array([0.0625, 36], np.float16))


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_integer_division(xpu_device):
    assert (xk.asarray([8, -8, 0]) // xk.zeros(3, int)).tolist() == [0, 0, 0]
    assert (xk.asarray([7, -7]) // xk.asarray([-2, 2])).tolist() == [-4, -4]


def test_powers(xpu_device):
    a, exponents = random_values(np.int64, 40), np.arange(40) ** 3
    assert_equal(xk.asarray(a) ** xk.asarray(exponents), a**exponents)
    b = np.abs(random_values(np.float32, 40))
    x = xk.asarray(b)
    for exponent in (2, 2.0, 0.5, -1, 1):
        assert_same_bits(x**exponent, b**exponent)
    xk.testing.assert_close(x**1.7, b**1.7)
    xk.testing.assert_close(2 ** x.astype(float), 2 ** b.astype(float))
    for negative in (-1, xk.asarray([1, -1])):
        with pytest.raises(ValueError, match="negative integer powers"):
            xk.asarray([2, 3]) ** negative


def test_where(xpu_device):
    mask, a, b = np.array([[True], [False]]), np.array([1, 2, 3], np.int8), np.float32(0.5)
    x = xk.asarray(a)
    assert_equal(xk.where(xk.asarray(mask), x, b), np.where(mask, a, b))
    assert_equal(np.where(mask, x, 0), np.where(mask, a, 0))
    assert_equal(xk.where(x - 1, 1, 2.5), np.where(a - 1, 1, 2.5))


def test_clip_and_round(xpu_device):
    a = np.array([-126.5, -0.5, 0.125, 2.5, 99.99, np.nan])
    x, integers = xk.asarray(a), np.array([-125, 15, 25, 127], np.int8)
    assert_equal(np.clip(x, -1, a_max=3), a.clip(-1, 3))
    assert_equal(xk.clip(xk.asarray(integers), max=1000, min=0), integers.clip(0))
    assert np.clip(xk.asarray(integers), 0.1, xk.ones(4, xk.float32)).dtype == np.float32
    for decimals in (0, 2, -1):
        assert_same_bits(np.round(x, decimals), a.round(decimals))
    assert_equal(xk.asarray(integers[1:3]).round(-1), integers[1:3].round(-1))
    assert_equal(xk.round(xk.asarray([1.25 + 2.75j]), 1), np.round([1.25 + 2.75j], 1))


def test_out_and_dtype(xpu_device):
    x, out = xk.asarray([1.5, 2.5], xk.float32), xk.zeros((2, 2))
    assert xk.add(x, 1, out=out) is out
    assert_equal(out, np.array([[2.5, 3.5]] * 2))
    assert np.multiply(x, x, dtype=np.float64).dtype == np.float64
    integers = xk.ones(2, int)
    with pytest.raises(TypeError, match="same_kind"):
        integers += 0.5
    with pytest.raises(ValueError, match="broadcast"):
        x += out
    assert_equal(x, np.array([1.5, 2.5], np.float32))


def test_shapes_that_do_not_broadcast(xpu_device):
    with pytest.raises(ValueError, match=r"broadcast together with shapes \(2,3\) \(4,\)"):
        xk.ones((2, 3)) + xk.ones(4)


LAYOUTS = {
    "contiguous": lambda a: a[:200],
    "fortran": lambda a: a.T[:200],
    "shifted": lambda a: a[1:201, 1:],
    "stepped": lambda a: a[::-1, ::2][:200],
    "row": lambda a: a[3],
    "column": lambda a: a[:200, 5:6],
    "short rows": lambda a: a.reshape(-1, 4)[:6000, :3],
    "three axes": lambda a: a.reshape(26, 40, 65).transpose(2, 0, 1),
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("dtype", ["float32", "uint8"])
def test_layouts(xpu, layout, dtype):
    a = random_values(dtype, (260, 260))
    view = LAYOUTS[layout](a)
    b = random_values(
        dtype, np.broadcast_shapes(view.shape, (200, 1) if layout == "row" else ()), 1
    )
    b = np.tile(b, (1, 100)) if layout == "column" else b
    result = LAYOUTS[layout](xk.asarray(a)) - xk.asarray(b)
    assert_equal(result, view - b)
    assert result.strides == (view - b).strides


def test_mixed_memory_order(xpu_device):
    for shape in ((3, 5), (131, 257), (3, 9001), (9001, 3)):
        a = random_values(np.float32, shape)
        assert not (xk.asarray(a) - xk.asarray(np.asfortranarray(a))).numpy().any()


def test_many_axes(xpu):
    a = random_values(np.int16, (2,) * 16)
    assert_equal(xk.asarray(a).T + xk.asarray(a), a.T + a)
