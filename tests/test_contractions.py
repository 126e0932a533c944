"""dot, tensordot, einsum and their kin run through matmul."""

import numpy as np
import pytest
from exact_products import small_integers
from support import assert_equal

import xpukern as xk


def check(function, first, second, dtype="int32"):
    a, b = small_integers(dtype, first), small_integers(dtype, second, 1)
    a, b = np.asarray(a), np.asarray(b)
    assert_equal(function(xk.asarray(a), xk.asarray(b)), np.asarray(function(a, b)))


@pytest.mark.parametrize(
    ("function", "first", "second"),
    [
        (np.dot, (5,), (5,)),
        (np.dot, (2, 3, 5), (4, 5, 6)),
        (np.dot, (), (2, 2)),
        (lambda a, b: a.dot(b), (20, 5), (5, 30)),
        (np.inner, (2, 5), (3, 5)),
        (np.outer, (2, 2), (3,)),
        (np.tensordot, (2, 3, 4), (3, 4, 5)),
        (lambda a, b: np.tensordot(a, b, 0), (2,), (3, 2)),
        (lambda a, b: np.tensordot(a, b, axes=([0, -1], [2, 0])), (2, 3, 4), (4, 5, 2)),
        (lambda a, b: np.tensordot(a, b, 1), (2, 0), (0, 3)),
        (np.vecdot, (2, 1, 5), (3, 5)),
        (lambda a, b: np.vecdot(a, b, axis=0), (4, 3), (4, 1)),
    ],
)
def test_functions(xpu_device, function, first, second):
    check(function, first, second)


def test_the_first_operand_is_conjugated(xpu_device):
    check(np.vecdot, (2, 5), (5,), "complex64")
    check(np.vdot, (2, 5), (10,), "complex64")


@pytest.mark.parametrize(
    ("subscripts", "first", "second"),
    [
        ("ij,jk", (2, 3), (3, 4)),
        ("kj, ja", (2, 3), (3, 4)),
        ("bij,bjk->kbi", (2, 3, 4), (2, 4, 5)),
        ("...ij,...j", (2, 1, 3, 4), (5, 4)),
        ("i...,i...->...", (3, 2), (3, 1)),
        ("iij,jkk->i", (3, 3, 2), (2, 4, 4)),
        ("ij,kl->", (2, 3), (4, 5)),
        ("ij,jk->ik", (2, 1), (3, 4)),
        ("ij,ij->ij", (2, 3), (1, 3)),
        (",Aa", (), (2, 3)),
    ],
)
def test_einsum(xpu_device, subscripts, first, second):
    check(lambda a, b: np.einsum(subscripts, a, b), first, second)


@pytest.mark.parametrize(
    "subscripts", ["ij", "i,jk", "ij,jk->ii", "ij,jk->z", "ij,kj", "ii,jk", "i1,1k", "...,jk->k"]
)
def test_bad_subscripts(subscripts):
    for xp in (np, xk):
        with pytest.raises(ValueError, match=r"subscript|einsum|operand"):
            xp.einsum(subscripts, xp.ones((2, 3)), xp.ones((3, 4)))


def test_out_errors_and_the_fallback(xpu_device):
    x, out = xk.ones((2, 2), xk.int32), xk.zeros((2, 2), xk.int32)
    assert np.dot(x, x, out) is np.einsum("ij,jk", x, out, out=out) is out
    assert out.tolist() == [[4, 4], [4, 4]]
    with pytest.raises(ValueError, match="not aligned"):
        xk.dot(x, xk.ones(3))
    with xk.config(fallback="allow"):
        assert np.einsum("ii", x).item() == 2


def test_einsum_computes_in_a_dtype_that_holds_its_result(xpu_device):
    x, out = xk.full(3, 100, xk.int8), xk.zeros((), xk.int64)
    assert np.einsum("i,i", x, x, out=out).item() == 30_000
    large, small = xk.full(256, 512, xk.float16), xk.full(2, 2**-10, xk.float16)
    assert_equal(np.einsum("i,j->j", large, small), np.full(2, 128, np.float16))
    assert np.einsum("i,j->", xk.full(3, np.inf), xk.ones(0)).item() == 0


def test_numpys_keywords(xpu_device):
    x = xk.ones((2, 2), xk.int32)
    assert np.tensordot(a=x, b=x, axes=np.array(1)).tolist() == [[2, 2], [2, 2]]
    with xk.config(fallback="allow"):
        assert np.vecdot(x, x, axes=[(0,), (1,), ()]).tolist() == [2, 2]
    with pytest.raises(ValueError, match="dtype"):
        np.dot(x, x, xk.zeros((2, 2)))
