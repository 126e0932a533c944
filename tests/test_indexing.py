"""Indexing with arrays and masks, for reading and for writing."""

import numpy as np
import pytest
from support import DTYPES, assert_equal, assert_same_bits, counting, random_values

import xpukern as xk

S = np.s_
MASK = np.array([[1, 0, 1, 1], [0, 0, 0, 1], [1, 1, 0, 0]], bool)
KEYS = [
    [2, 0, -1, 2],
    np.array([[0, 1], [2, 2]], np.uint8),
    np.array(1),
    [],
    S[:, [3, 0, 3]],
    S[..., [4, 4, -5]],
    S[[0, 2], [1, 3]],
    S[[[0], [2]], :, [1, 3, 1]],
    S[1, :, [0, 4]],
    S[:, 1, [0, 4]],
    S[:, [0, 1], ..., [2, 3]],
    S[None, [0, 2], None, ::-2],
    S[::-1, [1, 1], 1:4],
    S[[0, 1, 1], [2, 3, 3], [4, 0, 0]],
    S[[1], 0:0],
    MASK,
    MASK[:, 0],
    S[:, MASK[0], ::2],
    S[MASK, [0, 1, 2, 3, 4, 0]],
    S[MASK[:, 0], :, [[0], [0]]],
    np.arange(60).reshape(3, 4, 5) % 3 == 0,
    np.zeros(3, bool),
    True,
    S[1, False],
    S[True, [0, 0]],
    (range(2), (1, 2)),
]


def on_device(key):
    if isinstance(key, tuple):
        return tuple(map(on_device, key))
    return xk.asarray(key) if isinstance(key, np.ndarray) else key


def test_every_kind_of_key(xpu_device):
    for key in KEYS:
        a = np.arange(120, dtype=np.int32).reshape(5, 8, 3)
        x = xk.asarray(a, copy=True)
        ours, theirs = x.T[:, ::-2], a.T[:, ::-2]
        assert_equal(ours[on_device(key)], theirs[key])
        shape = theirs[key].shape
        for values in (-1, random_values(np.int32, shape), random_values(np.int8, shape[-1:])):
            ours[on_device(key)], theirs[key] = on_device(values), values
            assert_equal(x, a)


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_every_dtype(xpu, dtype):
    a, index = random_values(dtype, 9), np.array([8, 0, 3, 0])
    x = xk.asarray(a)
    assert_same_bits(x[index], a[index])
    assert_same_bits(x[np.arange(9) % 2 == 0], a[::2])
    x[index], a[index] = x[:4], a[:4].copy()
    assert_same_bits(x, a)


@pytest.mark.parametrize("places", [1, 1009, 50_021, 3_000_017])
@pytest.mark.parametrize("row", [(), (4,)])
def test_the_last_write_wins(xpu, places, row):
    rng = np.random.default_rng(places)
    index = rng.integers(-places, places, 1500)[rng.integers(0, 1500, 20_011)]
    a, values = np.zeros((places, *row), np.float32), random_values(np.float32, (20_011, *row))
    x = xk.asarray(a)
    x[index], a[index] = xk.asarray(values), values
    assert_equal(x, a)
    assert_equal(x[xk.asarray(index)], a[index])
    distinct = rng.permutation(min(places, 20_011))
    x[distinct], a[distinct] = xk.asarray(values[: distinct.size]), values[: distinct.size]
    assert_equal(x, a)


def test_a_few_writes_to_a_large_array_take_little_memory(xpu):
    x = xk.zeros(1 << 22, xk.int8)
    xk.synchronize(x)
    xk.empty_cache()
    x[[5, -1, 5]] = [1, 2, 3]
    assert xk.stats(xpu)["memory_cached"] < 1 << 16
    assert x[[5, -1]].tolist() == [3, 2]


@pytest.mark.parametrize("size", [0, 1, 8191, 8192, 70_001])
def test_masks_of_any_size(xpu, size):
    a = random_values(np.float32, size)
    x = xk.asarray(a)
    assert_equal(x[x > 0], a[a > 0])
    assert_equal(xk.nonzero(x > 0)[0], np.nonzero(a > 0)[0])
    x[x > 0], a[a > 0] = -x[x > 0], -a[a > 0]
    assert_equal(x, a)


@pytest.mark.parametrize("bad", [4, -5, 2**62, -(2**63)])
def test_an_index_out_of_range_changes_nothing(xpu_device, bad):
    x = xk.asarray(np.arange(12).reshape(3, 4))
    for index in ([bad], [0, 1, 1, bad] * 3):
        message = f"index {bad} is out of bounds for axis 1 with size 4"
        with pytest.raises(IndexError, match=message):
            x[:, index]
        for values in (7, np.arange(len(index))):
            with pytest.raises(IndexError, match=message):
                x[1:, xk.asarray(index)] = values
    assert_equal(x, np.arange(12).reshape(3, 4))


@pytest.mark.parametrize(
    "key",
    [
        [0.5],
        np.zeros(0),
        "a",
        1.0,
        [None],
        ([0, 1], [0, 1, 2]),
        [True],
        MASK.T,
        ([0], 0, 0),
        MASK[None],
    ],
    ids=repr,
)
def test_bad_keys(xpu_device, key):
    x = xk.zeros((3, 4))
    with pytest.raises(IndexError):
        x[key]
    with pytest.raises(IndexError):
        x[key] = 1


def test_bad_assignments(xpu_device):
    x = xk.zeros(3)
    for key in ([0, 1], [True, False, True]):
        with pytest.raises(ValueError, match=r"shape mismatch|cannot assign"):
            x[key] = [1, 2, 3]
        with pytest.raises(ValueError, match="read-only"):
            xk.broadcast_to(x, (3,))[key] = 1
    with pytest.raises(IndexError):
        x[:0][[0]]
    with pytest.raises(OverflowError):
        x.view(xk.int8)[...] = np.int64(300)
    assert x.tolist() == [0, 0, 0]


def test_sides_that_overlap_and_pending_readers(xpu):
    for size in (5, 50):
        a = np.random.default_rng(0).permutation(size)
        x = xk.asarray(a)
        doubled, expected = x * 2, a * 2
        x[x[:4]], a[a[:4].copy()] = x[1:5] + 1, a[1:5] + 1
        x[[1, 2, 3]], a[[1, 2, 3]] = x[:3], a[:3].copy()
        x[[0, 0, 1]] += 1
        a[[0, 0, 1]] += 1
        assert_equal(x, a)
        assert_equal(doubled, expected)


def test_a_gather_takes_in_its_index_and_a_masked_fill_fuses(xpu):
    x, index = xk.asarray(np.arange(9.0)), xk.asarray([1, 2])
    with counting(xpu) as growth:
        picked = x[index * 2 + 1]
        x[x > 4] = 0
        xk.synchronize(x, picked)
    assert growth["launches"] == 2
    assert (picked.tolist(), x.sum().item()) == ([3, 5], 10)


CALLS = [
    lambda xp, a: xp.take(a, [5, -1]),
    lambda xp, a: xp.take(a, 2, axis=1),
    lambda xp, a: a.take([[7, -9]], 1, mode="wrap"),
    lambda xp, a: xp.take(a, np.array([7, -9], np.int8), axis=0, mode="clip"),
    lambda xp, a: xp.take_along_axis(a, xp.argsort(a, 0, stable=True), 0),
    lambda xp, a: xp.take_along_axis(a, np.array([[3, -1]]), axis=1),
    lambda xp, a: xp.take_along_axis(a, np.array([11, 0]), None),
    lambda xp, a: xp.put_along_axis(a, np.array([[0, 0], [1, 2], [3, 1]]), [7, 8], 1) or a,
    lambda xp, a: xp.put_along_axis(a, np.array([11, 0]), 9, None) or a,
    lambda xp, a: xp.put(a.T, [0, -1, 5], [7, 8]) or a,
    lambda xp, a: a.put([20], 7, mode="clip") or a,
    lambda xp, a: xp.stack(xp.nonzero(a.T)),
    lambda xp, a: xp.flatnonzero(a[::-1]),
    lambda xp, a: xp.argwhere(a),
    lambda xp, a: xp.argwhere(a[0, 1]),
    lambda xp, a: xp.compress([0, 1, 1], a, 1),
    lambda xp, a: a.compress([True, False, True]),
    lambda xp, a: xp.repeat(a, 2),
    lambda xp, a: xp.repeat(a, 0, axis=1),
    lambda xp, a: a.repeat([2, 0, 3], axis=0),
    lambda xp, a: xp.repeat(a[0], abs(a[1])),
    lambda xp, a: xp.repeat(a[0, 0], 3),
]


def test_functions(xpu_device):
    a = np.arange(12, dtype=np.int32).reshape(3, 4) % 5 - 1
    for call in CALLS:
        for namespace in (xk, np):
            assert_equal(call(namespace, xk.asarray(a, copy=True)), call(np, a.copy()))


@pytest.mark.parametrize(
    ("error", "call"),
    [
        (IndexError, lambda x: x.take([6])),
        (TypeError, lambda x: x.take(np.array([0.5]))),
        (ValueError, lambda x: x.take([0], mode="other")),
        (IndexError, lambda x: x.T.put([0, 6], 1)),
        (IndexError, lambda x: x.T.put([-7], 1)),
        (ValueError, lambda x: np.take_along_axis(x, np.array([0]), 0)),
        (ValueError, lambda x: x.repeat([1, -1], 0)),
        (ValueError, lambda x: x.repeat([1, 1], 1)),
        (ValueError, lambda x: x[0, 0].nonzero()),
    ],
)
def test_bad_arguments(xpu_device, error, call):
    x = xk.zeros((2, 3), xk.int32)
    with pytest.raises(error):
        call(x)
    assert not x.any()


def test_assignment_through_an_index_converts_by_the_contract(xpu_device):
    x = xk.zeros(3, xk.int32)
    x[[0, 1, 2]] = np.array([np.nan, 1e30, -2])
    assert x.tolist() == [0, -1, -2]
