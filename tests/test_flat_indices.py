"""unravel_index and ravel_multi_index."""

import numpy as np
import pytest
from support import assert_equal

import xpukern as xk

SHAPE = (3, 1, 2**40, 5)


@pytest.mark.parametrize("order", "CF")
def test_there_and_back(xpu_device, order):
    host = np.random.default_rng(0).integers(0, np.prod(SHAPE), (4, 5))
    coordinates = np.unravel_index(xk.asarray(host), SHAPE, order)
    for actual, expected in zip(coordinates, np.unravel_index(host, SHAPE, order), strict=True):
        assert_equal(actual, expected)
    assert_equal(np.ravel_multi_index(coordinates, SHAPE, order=order), host)


@pytest.mark.parametrize("mode", ["wrap", "clip", ("clip", "wrap")])
def test_modes_and_broadcasting(mode):
    rows, columns = np.arange(-5, 5)[:, None], [-9, 0, 3, 4]
    actual = np.ravel_multi_index((xk.asarray(rows, device="xpu:1"), columns), (3, 4), mode)
    assert actual.device == "xpu:1"
    assert_equal(actual, np.ravel_multi_index((rows, columns), (3, 4), mode))


@pytest.mark.parametrize(
    ("error", "call"),
    [
        (ValueError, lambda x: np.unravel_index(x, (2, 3))),
        (ValueError, lambda x: np.unravel_index(-x, (7, 3))),
        (ValueError, lambda x: np.unravel_index(x, (7, 3), "K")),
        (ValueError, lambda x: np.unravel_index(x, (2**40, 2**40))),
        (TypeError, lambda x: np.unravel_index(x / 2, 9)),
        (ValueError, lambda x: np.ravel_multi_index((x, x), (7, 6))),
        (ValueError, lambda x: np.ravel_multi_index((x, x), (7, 0), "wrap")),
        (ValueError, lambda x: np.ravel_multi_index((x, x), (7, 7), "skip")),
        (ValueError, lambda x: np.ravel_multi_index((x,), (7, 7))),
    ],
)
def test_errors_are_numpys(error, call):
    for x in np.array([0, 6]), xk.asarray([0, 6]):
        with pytest.raises(error):
            call(x)
