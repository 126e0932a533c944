"""Joining, rolling, tiling and diagonals run on the device."""

import numpy as np
import pytest
from support import assert_equal, random_values

import xpukern as xk

CALLS = {
    "concatenate": lambda a: np.concatenate([a, a[:1] * 2, a[:0]]),
    "concatenate last": lambda a: np.concatenate((a[..., ::-1], a.astype(np.int8)), axis=-1),
    "concatenate flat": lambda a: np.concatenate([a[0], a.T], axis=None, dtype=np.int64),
    "concatenate rows": lambda a: np.concatenate(a),
    "concatenate a list": lambda a: np.concatenate([a[0, 0], [1, 2]]),
    "stack": lambda a: np.stack([a, -a], axis=-2),
    "stack scalars": lambda a: np.stack([a[0, 0, 0], a[1, 1, 1]]),
    "vstack": lambda a: np.vstack([a[0], a[1, 0]]),
    "hstack": lambda a: np.hstack([a[0], a[1]]),
    "hstack vectors": lambda a: np.hstack([a[0, 0], a[0, 0, 0]]),
    "roll flat": lambda a: np.roll(a, 7),
    "roll": lambda a: np.roll(a, (-1, 9, 1), axis=(0, 2, 2)),
    "roll empty": lambda a: np.roll(a[:, :0], 1, axis=1),
    "tile": lambda a: np.tile(a[0], (2, 1, 3)),
    "tile last": lambda a: np.tile(a, 2),
    "tile to nothing": lambda a: np.tile(a, (0, 1)),
    "meshgrid": lambda a: np.stack(np.meshgrid(a[0, 0], a[0, :, 0], a[:, 0, 0])),
    "meshgrid sparse": lambda a: np.meshgrid(a[0, 0], a[0], sparse=True, indexing="ij")[1],
    "tril": lambda a: np.tril(a, -1),
    "triu": lambda a: np.triu(a, k=2),
    "triu of nothing": lambda a: np.triu(a, 99),
    "diagonal": lambda a: a.diagonal(1, 2, 1),
    "diagonal outside": lambda a: np.diagonal(a, -9),
    "diag of a matrix": lambda a: np.diag(a[0], -1),
    "diag of a vector": lambda a: np.diag(a[0, 0], 2),
}


@pytest.mark.parametrize("call", CALLS)
def test_results_are_numpys(xpu_device, call):
    a = random_values(np.int32, (3, 4, 5))
    result = CALLS[call](xk.asarray(a))
    assert result.device is xpu_device
    assert_equal(result, CALLS[call](a))


def test_results_are_copies_and_unstack_gives_views(xpu_device):
    x = xk.ones((2, 2), xk.int32)
    copies = [xk.concat([x]), xk.tile(x, 1), xk.roll(x, 0, 0)]
    _, column = xk.unstack(x, axis=1)
    column[...] = 5
    assert x.tolist() == [[1, 5], [1, 5]]
    assert [each.tolist() for each in copies] == [[[1, 1], [1, 1]]] * 3
    assert not x.diagonal().flags.writeable


def test_out_may_overlap_the_inputs(xpu_device):
    x = xk.asarray([1, 2, 3, 4], xk.int32)
    assert np.concatenate([x[2:], x[:2]], out=x) is x
    assert x.tolist() == [3, 4, 1, 2]


@pytest.mark.parametrize(
    ("call", "error"),
    [
        (lambda xp: xp.concatenate([]), ValueError),
        (lambda xp: xp.concatenate([xp.ones(()), xp.ones(())]), ValueError),
        (lambda xp: xp.concatenate([xp.ones((2, 2)), xp.ones((2, 1))]), ValueError),
        (lambda xp: xp.concatenate([xp.ones((2, 2)), xp.ones(2)], axis=1), ValueError),
        (lambda xp: xp.concatenate([xp.ones(2)], axis=1), np.exceptions.AxisError),
        (lambda xp: xp.concatenate([xp.ones(2)], dtype=int), TypeError),
        (lambda xp: xp.stack([xp.ones(2), xp.ones(3)]), ValueError),
        (lambda xp: xp.tile(xp.ones(2), -1), ValueError),
        (lambda xp: xp.diagonal(xp.ones((2, 2)), 0, 1, 1), ValueError),
        (lambda xp: xp.diag(xp.ones(())), ValueError),
    ],
)
def test_errors_are_numpys(call, error):
    for xp in (np, xk):
        with pytest.raises(error):
            call(xp)


def test_triangles_of_vectors_and_tiles_of_many_axes(xpu_device):
    a = np.arange(1, 4, dtype=np.float32)
    assert_equal(xk.triu(xk.asarray(a), 1), np.triu(a, 1))
    deep = a.reshape(3, *[1] * 19)
    assert_equal(xk.tile(xk.asarray(deep), 2), np.tile(deep, 2))


def test_arguments_of_the_wrong_kind(xpu_device):
    x = xk.ones((2, 2))
    for error, mistake in [
        (TypeError, lambda: xk.stack([x, x], out=7)),
        (TypeError, lambda: xk.tril(x, 1.5)),
        (TypeError, lambda: xk.zeros_like(x, order=5)),
        (TypeError, lambda: xk.arange(x[:1, :1])),
        (ValueError, lambda: xk.array(x, ndmin=2**62)),
        (ValueError, lambda: x.__imatmul__(x[0])),
        (ValueError, lambda: x.__imatmul__([1, 2])),
    ]:
        with pytest.raises(error):
            mistake()
