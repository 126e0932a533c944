"""Indexing, assignment and other views."""

import copy
import itertools
import random
import weakref

import numpy as np
import pytest
from support import assert_equal, counting

import xpukern as xk


def pair(*shape, dtype=np.int32):
    host = np.arange(np.prod(shape, dtype=int)).reshape(shape).astype(dtype)
    return host, xk.asarray(host, copy=True)


def random_key(rng, shape):
    def bound(n):
        return rng.choice([None, rng.randint(-n - 2, n + 2)])

    key = [
        rng.randrange(-n, n)
        if rng.random() < 0.3
        else slice(bound(n), bound(n), rng.choice([None, 1, 2, -1, -3, 50]))
        for n in shape
    ]
    cut = rng.randint(0, len(key))
    key[cut : cut + rng.randint(0, 2)] = [...]
    key.insert(rng.randint(0, len(key)), None)
    return tuple(key)


def test_random_basic_indices_read_and_write(xpu_device):
    rng = random.Random(0)
    a, x = pair(4, 5, 6)
    for value in range(60):
        key = random_key(rng, a.shape)
        assert_equal(x[key], a[key])
        a[key] = x[key] = -value
    assert_equal(x, a)


@pytest.mark.parametrize("key", [3, -4, (0, 0, 0), (..., ...), 2**70, (None,) * 40], ids=repr)
def test_bad_indices(xpu_device, key):
    x = xk.ones((3, 3))
    with pytest.raises(IndexError):
        x[key]
    with pytest.raises(IndexError):
        x[key] = 0


def test_elements_are_independent_0d_arrays(xpu_device):
    x = xk.arange(2)
    x[0], x[1] = x[1], x[0]
    assert x.tolist() == [1, 0]
    elements, view = list(x), x[0, ...]
    x += 5
    assert [(each.shape, each.device, each.item()) for each in elements] == [
        ((), xpu_device, 1),
        ((), xpu_device, 0),
    ]
    assert view.item() == 6
    assert x[elements[0]].item() == 5


def test_reading_an_element_needs_no_kernel(xpu):
    _, x = pair(1000)
    with counting(xpu) as growth:
        assert int(x[-2]) == 998
    assert (growth["launches"], growth["bytes_to_host"]) == (0, 4)


@pytest.mark.parametrize("n", [2, 512])
def test_in_place_with_overlap(xpu_device, n):
    a, x = pair(n, n)
    for each in (a, x):
        each += each.T
        each[1:] += each[:-1]
        each[:, ::-1] = each
    assert_equal(x, a)


def test_assignment_takes_host_data_and_broadcasts(xpu_device):
    a, x = pair(3, 4)
    for key, value in [
        (0, [1, 2, 3, 4]),
        ((slice(None), 1), np.array([[7.9, 8, 9]], ">f8")),
        ((1, 2), np.float32(2.5)),
        ((2, 2), np.array([5])[0]),
        ((..., 3), True),
    ]:
        a[key] = x[key] = value
    assert_equal(x, a)
    for bad, error in [([1, 2], ValueError), (2**40, OverflowError), (np.nan, ValueError)]:
        with pytest.raises(error):
            x[0] = bad
    assert_equal(x, a)


def test_a_broadcast_is_read_only(xpu_device):
    view = xk.broadcast_to(xk.zeros(1), (4,))
    with pytest.raises(ValueError, match="read-only"):
        view += 2
    with pytest.raises(ValueError, match="read-only"):
        view[1:][0] = 2
    with pytest.raises(ValueError, match="broadcast"):
        xk.broadcast_to(xk.zeros(3), (3, 1))
    assert xk.broadcast_to(xk.arange(2), (2, 2)).ravel("K").tolist() == [0, 1, 0, 1]


def test_reshape_is_a_view_exactly_when_numpys_is(xpu_device):
    shapes = [(24,), (2, 12), (4, 1, 6), (2, 3, 4), (6, 2, 2), (-1, 3), (1, 8, 3, 1)]
    sources = [lambda a: a[:2], lambda a: a[::2], lambda a: a[:2].T, lambda a: a[:, :, 1:3]]
    a, x = pair(4, 3, 4)
    for source, shape, order in itertools.product(sources, shapes, "CFA"):
        expected, actual = (source(each).reshape(shape, order=order) for each in (a, x))
        assert_equal(actual, expected)
        if np.shares_memory(a, expected):
            assert source(x).reshape(shape, order=order, copy=False).shape == expected.shape
        else:
            with pytest.raises(ValueError, match="copy"):
                source(x).reshape(shape, order=order, copy=False)


@pytest.mark.parametrize("shape", [(5,), (-1, -1), (0, -1), (2**40, 2**40), (1,) * 33])
def test_impossible_reshapes(xpu_device, shape):
    with pytest.raises(ValueError, match="reshape|dimension"):  # noqa: RUF043
        xk.ones(6).reshape(shape)


@pytest.mark.parametrize(
    "view",
    [
        lambda a: np.transpose(a, (2, 0, -2)),
        lambda a: a.transpose(1, 0, 2).mT,
        lambda a: np.moveaxis(a, (0, 1), (-1, 0)),
        lambda a: np.swapaxes(a, 0, 2),
        lambda a: np.expand_dims(a, (0, -1)),
        lambda a: np.squeeze(a),
        lambda a: np.flip(a, (0, 2)),
        lambda a: np.ravel(a),
        lambda a: a.T.ravel("K"),
        lambda a: np.reshape(a, (3, 4)),
        lambda a: a.view(np.uint8)[..., 4:12].view(np.uint32),
    ],
)
def test_views_write_through(xpu_device, view):
    a, x = pair(3, 1, 4)
    assert_equal(view(x), view(a))
    view(a)[..., 0] = view(x)[..., 0] = 99
    assert_equal(x, a)


def test_real_imag_and_flat_write_through(xpu_device):
    a, x = pair(2, 3, dtype=np.complex64)
    for each in (a, x):
        each.imag = each.real * 2
        each.real[0] = 9
        each.T.flat[1] = 1j
        each.T.flat[2:5] = [5, 6]
    assert_equal(x, a)
    assert_equal(x.T.flat[1:4], a.T.flat[1:4])
    assert_equal(x.flat == 9, a.flat == 9)
    assert_equal(x.real.imag, a.real.imag)
    assert x.item(4) == x.item(1, 1) == a.item(4)


def test_a_view_outlives_its_array(xpu_device):
    x = xk.arange(5) * 2
    view, reference = x[1:][::2], weakref.ref(x)
    del x
    assert view.tolist() == [2, 6]
    del view
    assert reference() is None


def test_copies_are_independent(xpu_device):
    a, x = pair(2, 3)
    copies = [x.copy(), copy.copy(x), copy.deepcopy(x), np.copy(x), xk.array(x)]
    copies.append(x.flatten().reshape(2, 3))
    x[0] = -1
    for each in copies:
        assert_equal(each, a)


def test_python_protocols(xpu_device):
    x = xk.asarray(2.5)
    assert (float(x), int(x), complex(x), bool(x), round(x), f"{x:.2f}") == (
        2.5,
        2,
        2.5,
        1,
        2,
        "2.50",
    )
    assert [0, 1, 2][xk.asarray(2)] == 2
    assert 3 in xk.arange(5)
    for bad, error in [(bool, ValueError), (float, TypeError), (hash, TypeError)]:
        with pytest.raises(error):
            bad(xk.ones(2))
    for bad in (len, iter):
        with pytest.raises(TypeError):
            bad(x)


def test_repr_names_the_device(xpu_device):
    tail = f"device='{xpu_device}')"
    x = xk.asarray([[1, 2], [3, 4]], xk.int8)
    assert repr(x) == f"Array([[1, 2],\n       [3, 4]], dtype=int8, {tail}"
    assert repr(xk.zeros((0, 2))) == f"Array([], shape=(0, 2), dtype=float64, {tail}"
    assert str(x) == "[[1 2]\n [3 4]]"
