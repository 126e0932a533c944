"""Compressed sparse arrays."""

import itertools
import pickle

import numpy as np
import pytest
from support import DTYPES, assert_equal, assert_same_bits, counting

import xpukern as xk
from xpukern.sparse import bsc_array, bsr_array, csc_array, csr_array

FORMATS = [(csr_array, None), (csc_array, None), (bsr_array, (2, 3)), (bsc_array, (4, 1))]


def matrix(shape, density=0.3, seed=0):
    """Small integers, so that products are exact."""
    rng = np.random.default_rng(seed)
    return (rng.integers(1, 4, shape) * (rng.random(shape) < density)).astype(np.float64)


@pytest.mark.parametrize(("kind", "blocksize"), FORMATS)
@pytest.mark.parametrize("shape", [(12, 18), (0, 3), (4, 0)], ids=str)
def test_conversions_and_products(xpu_device, kind, blocksize, shape):
    a = matrix(shape)
    a[4:8] = 0
    x = kind(a, blocksize=blocksize)
    assert (x.shape, x.device, x.dtype) == (shape, xpu_device, np.float64)
    assert_equal(x.toarray(), a)
    assert_equal(x.T.toarray(), a.T)
    assert_equal(kind((x.data, x.indices, x.indptr), shape).toarray(), a)
    for other, size in FORMATS:
        assert_equal(other(x, blocksize=size).toarray(), a)
    for extra in ((), (1,), (11,), (0,)):
        right, left = matrix((shape[1], *extra), 1), matrix((*extra, shape[0]), 1)
        assert_equal(x @ xk.asarray(right), a @ right)
        assert_equal(xk.asarray(left) @ x, left @ a)
    stack = matrix((2, shape[1], 3), 1)
    assert_equal(x @ xk.asarray(stack), a @ stack)


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_every_dtype(xpu_device, dtype):
    a, v = matrix((5, 7)).astype(dtype), matrix(7, 0.8).astype(dtype)
    assert_equal(csr_array(a) @ xk.asarray(v), (a @ v).astype(dtype))


@pytest.mark.parametrize("columns", [(), (9,)], ids=str)
def test_skewed_rows(xpu_device, columns):
    rng = np.random.default_rng(0)
    lengths = np.concatenate(
        [[0, 70_001, 2048, 1], np.zeros(5000, int), rng.zipf(1.7, 3000) % 999, [0]]
    )
    indptr = np.concatenate([[0], lengths.cumsum()])
    indices, data = rng.integers(0, 500, indptr[-1]), matrix(indptr[-1], 1)
    dense, expected = matrix((500, *columns), 1), np.zeros((lengths.size, *columns))
    np.add.at(expected, np.arange(lengths.size).repeat(lengths), (dense[indices].T * data).T)
    x = csr_array((data, indices, indptr), device=xpu_device)
    assert_equal(x @ xk.asarray(dense), expected)
    inexact = xk.asarray(dense / 7)
    assert_same_bits(x @ inexact, (x @ inexact).numpy())


def test_entries_in_any_order_and_repeated(xpu_device):
    x = csr_array(([1.0, 2, 4, 8], [2, 0, 2, 1], [0, 3, 4]))
    assert x.toarray().tolist() == [[2, 0, 5], [0, 8, 0]]
    assert bsr_array(x, blocksize=(2, 1)).toarray().tolist() == [[2, 0, 5], [0, 8, 0]]
    assert (x @ [1, np.inf, 10]).tolist() == [52, np.inf]


def test_values_are_shared_and_indices_are_not(xpu_device):
    data, indices = xk.asarray([1.0, 2]), xk.asarray([0, 1], xk.int32)
    x = csc_array((data, indices, [0, 1, 2]))
    assert (x @ [1, 1]).tolist() == [1, 2]
    data *= 2
    x.data += 1
    indices[0] = 99
    assert (x @ [1, 1]).tolist() == [3, 5]
    with pytest.raises(ValueError, match="read-only"):
        x.indices[0] = 99


@pytest.mark.parametrize(
    ("message", "change"),
    [
        ("indptr must have 3 elements for 2 rows, got 2", {"indptr": [0, 3]}),
        ("indptr must start at 0, got 1", {"indptr": [1, 2, 3]}),
        ("indptr must end at the number of entries, 3, got 2", {"indptr": [0, 1, 2]}),
        ("row 1 runs from 4 to 3", {"indptr": [0, 4, 3]}),
        ("indptr must not be empty", {"indptr": []}),
        (r"below 3, but indices\[1\] is 3", {"indices": [0, 3, 1]}),
        (r"indices\[2\] is -1", {"indices": [0, 1, -1]}),
        (r"indices\[0\] is 4294967296", {"indices": [2**32, 1, 1]}),
        ("indices must have one axis", {"indices": [[0, 1, 1]]}),
        ("indices must hold integers", {"indices": [0.0, 1, 1]}),
        ("data has 2 entries, but indices has 3", {"data": [1, 2]}),
        ("data must have one axis", {"data": [[1], [2], [3]]}),
        ("two axes", {"shape": (2, -3)}),
    ],
)
def test_each_broken_invariant_has_its_message(xpu_device, message, change):
    parts = {"data": [1, 2, 3], "indices": [0, 2, 1], "indptr": [0, 2, 3], "shape": (2, 3)} | change
    *vectors, shape = parts.values()
    with pytest.raises((ValueError, TypeError), match=message):
        csr_array(tuple(vectors), shape)


def test_other_mistakes():
    x = csr_array(np.eye(4))
    with pytest.raises(ValueError, match=r"multiple of blocksize \(3, 1\)"):
        bsr_array(x, blocksize=(3, 1))
    with pytest.raises(ValueError, match=r"\(4, 4\) and \(3,\) are not aligned"):
        x @ xk.ones(3)
    with pytest.raises(TypeError, match="toarray"):
        x @ x
    with pytest.raises(TypeError, match="toarray"):
        np.asarray(x)
    with pytest.raises(TypeError, match="toarray"):
        _ = x == 0


def test_checks_stay_on_the_device(xpu):
    vectors = xk.ones(9000), xk.arange(9000), xk.arange(9001)
    with counting(xpu) as growth:
        csr_array(vectors, (9000, 9000))
    assert growth["bytes_to_host"] < 100


def test_the_device_rule():
    for first, second in itertools.permutations(["xpu:0", "xpu:1", "cpu"], 2):
        data, indptr = xk.ones(1, device=first), xk.asarray([0, 1], device=first)
        with pytest.raises(xk.DeviceMismatchError, match=f"{first} and {second}!"):
            csr_array((data, xk.asarray([0], device=second), indptr))
        x = csr_array((data, [0], indptr))
        with pytest.raises(xk.DeviceMismatchError, match=f"{first} and {second}!"):
            x @ xk.ones(1, device=second)
        assert (x.to(second) @ xk.ones(1, device=second)).device == second
    with pytest.raises(xk.DeviceMismatchError, match="cpu and xpu:1!"):
        np.ones(1) @ x.to("xpu:1")


def test_pickling(xpu_device):
    x = bsc_array(matrix((4, 6)), blocksize=(2, 3))
    loaded = pickle.loads(pickle.dumps(x))
    assert repr(loaded) == repr(x)
    assert_equal(loaded.toarray(), matrix((4, 6)))


@pytest.mark.parametrize(("kind", "blocksize"), FORMATS)
def test_scipy_both_ways(kind, blocksize):
    scipy = pytest.importorskip("scipy.sparse")
    a = matrix((12, 18))
    for theirs in (scipy.coo_array(a), scipy.csc_matrix(a), scipy.bsr_array(a, blocksize=(3, 3))):
        x = kind(theirs, blocksize=blocksize)
        assert_equal(x.toarray(), a)
        assert_equal(x.to_scipy().toarray(), a)


def test_indices_cannot_be_made_writeable(xpu):
    with pytest.raises(ValueError, match="WRITEABLE"):
        csr_array(xk.eye(2)).indices.flags.writeable = True


def test_repeats_beside_a_complex_infinity(xpu_device):
    x = csr_array((xk.asarray([np.inf, 1j, 2], np.complex64), [0, 1, 1], [0, 3]))
    assert x.toarray().tolist() == [[np.inf, 2 + 1j]]


def test_a_wide_product_bounds_its_carries(xpu, monkeypatch):
    monkeypatch.setattr("xpukern._compressed._CARRIES", 20_000)
    data, dense = matrix(40_000, 1), matrix((1, 2000), 1)
    x = csr_array((data, np.zeros(data.size, int), [0, data.size]), device=xpu)
    with counting(xpu) as growth:
        assert_equal(x @ xk.asarray(dense), data.sum() * dense)
    assert growth["launches"] > 12
