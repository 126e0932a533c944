"""The Array API's namespace, and where its functions differ from NumPy's."""

import ml_dtypes
import numpy as np
import pytest
from support import COMPLEXES, DTYPES, FLOATS, INTEGERS, assert_equal, assert_same_bits

import xpukern as xk


def test_arrays_name_their_namespace():
    x = xk.zeros(1)
    assert x.__array_namespace__() is x.__array_namespace__(api_version="2023.12") is xk
    assert xk.__array_api_version__ == "2025.12"
    with pytest.raises(ValueError, match="api_version"):
        x.__array_namespace__(api_version="2020.01")


def test_inspection(xpu_device):
    info = xk.__array_namespace_info__()
    assert (info.default_device(), info.devices()) == (xpu_device, xk.devices())
    theirs = np.__array_namespace_info__() if hasattr(np, "__array_namespace_info__") else info
    assert info.default_dtypes() == theirs.default_dtypes()
    assert info.dtypes(device="cpu") == theirs.dtypes()
    assert list(info.dtypes(kind=("bool", "real floating"))) == ["bool", "float32", "float64"]
    most = info.capabilities()["max dimensions"]
    assert xk.empty((1,) * most).ndim == most
    with pytest.raises(ValueError, match="dimensions"):
        xk.empty((1,) * (most + 1))
    with pytest.raises(xk.DeviceError):
        info.dtypes(device="xpu:99")


def test_limits_are_python_numbers():
    for dtype in FLOATS + COMPLEXES:
        own, theirs = xk.finfo(xk.empty(1, dtype)), ml_dtypes.finfo(dtype)
        assert (own.dtype, own.bits) == (theirs.dtype, theirs.bits)
        for name in ("eps", "max", "min", "smallest_normal"):
            assert type(getattr(own, name)) is float
            assert getattr(own, name) == float(getattr(theirs, name))
    assert xk.iinfo(xk.empty(1, xk.uint64)).max == 2**64 - 1
    for function, dtype in [(xk.finfo, xk.int8), (xk.iinfo, xk.float32)]:
        with pytest.raises(ValueError, match=r"(?i)data type"):
            function(dtype)


def test_kinds():
    for kind, members in [
        ("integral", INTEGERS),
        ("real floating", FLOATS),
        ("numeric", DTYPES[1:]),
        (("bool", xk.int8, np.complex64), [xk.bool, xk.int8, xk.complex64]),
    ]:
        assert [dtype for dtype in DTYPES if xk.isdtype(dtype, kind)] == members
    with pytest.raises(ValueError, match="kinds"):
        xk.isdtype(xk.int8, "integer")
    with pytest.raises(TypeError):
        xk.isdtype(xk.empty(1), "bool")


@pytest.mark.parametrize("xp", [xk, np])
def test_promotion(xp):
    x = xk.empty(2, xk.int8)
    assert xp.result_type(x, xk.uint8, 1) == xk.int16
    assert xp.result_type(x, 1.0) == xk.float64
    assert (xp.can_cast(x, xk.int16), xp.can_cast(x, xk.uint8)) == (True, False)
    assert xp.can_cast(x, to=xk.uint8, casting="unsafe")
    assert xp.broadcast_shapes((3, 1), x.shape) == (3, 2)


def test_pow_follows_ieee_where_numpy_takes_a_root(xpu_device):
    a = np.array([-np.inf, -0.0, -4, 4], np.float32)
    x, expected = xk.asarray(a), np.array([np.inf, 0, np.nan, 2], np.float32)
    with np.errstate(invalid="ignore"):
        for half in (0.5, np.float32(0.5), np.array(0.5, np.float32), xk.asarray(0.5, xk.float32)):
            assert_same_bits(xk.pow(x, half), expected)
        assert_same_bits(xk.pow(-np.inf, xk.asarray(0.5, xk.float32)), expected[0, ...])
        for result in (x**0.5, np.power(x, 0.5), np.pow(x, 0.5), xk.power(x, 0.5)):
            assert_same_bits(result, a**0.5)


def test_floor_divide_takes_limits_where_numpy_pairs_with_the_remainder(xpu_device):
    a, b = np.array([[np.inf, -np.inf, 1, -1, 1, 7], [2, 2, -np.inf, np.inf, 0.1, -2]], np.float32)
    x, y = xk.asarray(a), xk.asarray(b)
    with np.errstate(invalid="ignore"):
        expected = np.array([np.inf, -np.inf, -0.0, -0.0, 9, -4], np.float32)
        assert_same_bits(xk.floor_divide(x, y), expected)
        assert_same_bits(xk.floor_divide(x[:2], 2.0), expected[:2])
        for result in (x // y, np.floor_divide(x, y), xk.divmod(x, y)[0]):
            assert_same_bits(result, a // b)
        assert xk.floor_divide(x, y, out=y, where=x == 7) is y
    assert_equal(y, np.array([*b[:-1], -4], np.float32))


def test_clip_keeps_the_dtype_where_numpy_promotes(xpu_device):
    a, low = np.array([-100, 5, 100], np.int8), np.array([-300, 7, 0], np.int16)
    x, bound = xk.asarray(a), xk.asarray(low)
    assert_equal(xk.clip(x, bound, np.uint64(2**63)), np.array([-100, 7, 100], np.int8))
    assert xk.clip(x.astype(xk.float32), np.float64(0)).dtype == xk.float32
    assert_equal(xk.clip(x, 0.5, None), np.clip(a, 0.5, None))
    for result in (np.clip(x, bound, None), np.clip(a=x, a_min=bound, a_max=None), x.clip(bound)):
        assert_equal(result, np.clip(a, low, None))


def test_complex_expm1_of_negative_zero_is_positive(xpu):
    result = xk.expm1(xk.asarray([complex(-0.0, 0)], xk.complex64))
    assert_same_bits(result, np.zeros(1, np.complex64))
