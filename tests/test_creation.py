"""New arrays, and data on its way to and from a device."""

import numpy as np
import pytest
from support import DTYPES, assert_equal, assert_same_bits, counting, random_values

import xpukern as xk


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_round_trip(xpu_device, dtype):
    a = random_values(dtype, (3, 5))
    x = xk.asarray(a)
    assert (x.device, x.dtype, x.shape, x.nbytes) == (xpu_device, dtype, a.shape, a.nbytes)
    assert_same_bits(x.numpy(), a)


def unaligned(a):
    raw = np.zeros(a.nbytes + 1, np.uint8)[1:].view(a.dtype).reshape(a.shape)
    raw[...] = a
    return raw


def in_records(a):
    records = np.zeros(a.shape, [("flag", "u1"), ("value", a.dtype)])
    records["value"] = a
    return records["value"]


@pytest.mark.parametrize(
    "prepare",
    [
        np.asfortranarray,
        lambda a: a.transpose(1, 2, 0),
        lambda a: a[::-1, ::2, 1:],
        lambda a: np.broadcast_to(a[:1], a.shape),
        lambda a: a.astype(">f4"),
        lambda a: a.astype(">c8").T,
        lambda a: a.astype(np.longlong),
        lambda a: a[:, :0],
        lambda a: a[0, 0, 0],
        lambda a: a.tolist(),
        memoryview,
        unaligned,
        in_records,
    ],
)
def test_host_data_as_users_bring_it(xpu_device, prepare):
    given = prepare(random_values(np.float32, (3, 4, 5)))
    expected = np.array(given)
    x = xk.asarray(given)
    assert x.dtype.isnative
    assert_equal(x, expected)


@pytest.mark.parametrize(
    ("data", "name"),
    [
        (["a"], "<U1"),
        ([None], "object"),
        ([2**70], "object"),
        (np.zeros(1, "M8[s]"), "datetime64"),
        (np.zeros(1, [("a", "i4")]), "i4"),
        (np.zeros(1, np.longdouble), np.dtype(np.longdouble).name),
    ],
)
def test_an_unsupported_dtype_is_named(xpu_device, data, name):
    with pytest.raises(TypeError, match=name):
        xk.asarray(data)


def test_asarray_with_a_dtype(xpu_device):
    assert xk.asarray([2**70], float).tolist() == [2.0**70]
    assert xk.asarray(np.array([1.5], object), xk.float32).tolist() == [1.5]
    assert xk.asarray([xk.asarray(1), xk.asarray(2.5)]).tolist() == [1, 2.5]
    with pytest.raises(OverflowError):
        xk.asarray([300], xk.uint8)


def test_only_asarray_on_cpu_shares_memory():
    a = np.zeros(3)
    shared, copied = xk.asarray(a, device="cpu"), xk.asarray(a, device="cpu", copy=True)
    shared += 1
    assert (a.tolist(), copied.tolist()) == ([1, 1, 1], [0, 0, 0])
    assert np.shares_memory(np.asarray(shared), a)
    assert not np.shares_memory(shared.numpy(), a)
    assert not np.shares_memory(np.array(shared), a)
    a.flags.writeable = False
    with pytest.raises(ValueError, match="read-only"):
        xk.asarray(a, device="cpu")[0] = 1


def test_an_xpu_always_copies(xpu):
    a = np.zeros(1 << 20, np.float32)
    x = xk.asarray(a)
    a += 1
    np.asarray(x)[0] = 5
    assert not x.numpy().any()
    assert xk.asarray(x, copy=False) is x
    for impossible in (
        lambda: np.asarray(x, copy=False),
        lambda: xk.asarray(a, copy=False),
        lambda: xk.asarray(x, xk.int8, copy=False),
    ):
        with pytest.raises(ValueError, match="copy"):
            impossible()


@pytest.mark.parametrize("fusion", [True, False])
def test_filled(xpu_device, fusion):
    with xk.config(fusion=fusion):
        assert_equal(xk.zeros((2, 3)), np.zeros((2, 3)))
        assert_equal(xk.ones((), xk.complex64), np.ones((), np.complex64))
        assert_equal(xk.full(3, 7), np.full(3, 7))
        assert_equal(xk.full((2, 2), [1.5, 2], xk.float32), np.full((2, 2), [1.5, 2], np.float32))
        assert_same_bits(xk.full(2, -0.0), np.full(2, -0.0))
        assert xk.full(2, False).tolist() == [False, False]
    assert xk.empty((2, 3), xk.int8, "F").strides == (1, 2)


def test_like(xpu_device):
    a = np.ones((2, 3, 4), np.int32).transpose(1, 2, 0)
    x = xk.asarray(a)
    with xk.config(device="cpu"):
        for name in ("zeros_like", "ones_like"):
            made, expected = getattr(np, name)(x), getattr(np, name)(a)
            assert (made.device, made.strides) == (xpu_device, expected.strides)
            assert_equal(made, expected)
        assert_equal(xk.full_like(x, 2.7), np.full_like(a, 2.7))
        assert np.empty_like(x, float, shape=(2,)).nbytes == 16


@pytest.mark.parametrize(
    ("args", "dtype"),
    [
        ((5,), None),
        ((0,), None),
        ((10, -50, -7), None),
        ((2**62, 2**62 + 5), None),
        ((0.1, 7.3, 0.3), None),
        ((0.1, 700, 0.03), "float32"),
        ((-3.3, 9, 0.7), "float16"),
        ((0.5, 6, 1.5), "int32"),
        ((250, 1, -3), "uint8"),
        ((1, 2, 5), None),
    ],
)
def test_arange(xpu_device, args, dtype):
    assert_same_bits(xk.arange(*args, dtype=dtype), np.arange(*args, dtype=dtype))


@pytest.mark.parametrize(
    ("args", "options"),
    [
        ((0, 1), {}),
        ((0.1, -7, 13), {"endpoint": False}),
        ((2, 3, 1), {}),
        ((2, 3, 0), {}),
        ((1, 1, 4), {}),
        ((-5, 5, 8), {"dtype": "int32"}),
        ((0, 1j, 5), {}),
    ],
)
def test_linspace(xpu_device, args, options):
    assert_equal(xk.linspace(*args, **options), np.linspace(*args, **options))


def test_eye(xpu_device):
    for shape, k in [((3,), 0), ((3, 5), 2), ((4, 2), -1), ((2, 2), 2**70), ((150, 130), 1)]:
        expected = np.eye(*shape, k=min(k, 9), dtype=np.float32)
        assert_equal(xk.eye(*shape, k=k, dtype=xk.float32), expected)


@pytest.mark.parametrize("shape", [-1, (2, -3), (2**62, 2**62), (2**31,) * 3, (1,) * 33])
def test_impossible_shapes(xpu_device, shape):
    with pytest.raises(ValueError, match="negative|too big|dimensions"):  # noqa: RUF043
        xk.zeros(shape)


def test_a_list_of_arrays_stays_on_its_device(xpu):
    x = xk.asarray([1, 2], xk.int32)
    with counting(xpu) as growth:
        stacked = xk.asarray([[x, x + x], [[5, 6], x]])
    assert growth["bytes_to_host"] == 0
    assert_equal(stacked, np.array([[[1, 2], [2, 4]], [[5, 6], [1, 2]]]))
    with pytest.raises(ValueError, match="shapes differ"):
        xk.asarray([x, x[:1]])


def test_numpys_keywords(xpu_device):
    for call in (
        lambda xp: xp.eye(2, M=3, order="F"),
        lambda xp: xp.array([1], ndmin=3),
        lambda xp: xp.arange(stop=3),
        lambda xp: xp.linspace(start=0, stop=1, num=2, axis=0),
    ):
        assert_equal(call(xk), call(np))
