"""Each kernel family past 2**31 elements, and launches past 2**32 work-items."""

import numpy as np
import pytest
from support import assert_equal

import xpukern as xk

pytestmark = pytest.mark.large

# A prime period, so that a position which has wrapped finds another value.
PERIOD = 251
ROWS = 2**31 // PERIOD + 9
SIZE = ROWS * PERIOD
PLACES = np.array([0, 7, 2**31 - 1, 2**31, 2**31 + 1, SIZE - 2, SIZE - 1])
PATTERN = np.arange(PERIOD, dtype=np.uint8)


def require(device, largest, in_all):
    if largest > device.max_allocation or in_all > device.total_memory * 7 // 8:
        pytest.skip(f"needs {in_all >> 30} GiB, {largest >> 30} of them in one array")


def at(array, places):
    """Reads without a kernel."""
    return np.array([array[int(place)].item() for place in places], array.dtype)


@pytest.fixture
def x(xpu):
    """Element i is i % PERIOD."""
    require(xpu, SIZE, 3 * SIZE)
    array = xk.broadcast_to(xk.asarray(PATTERN), (ROWS, PERIOD)).flatten()
    xk.synchronize(array)
    yield array
    xk.empty_cache()


def test_elementwise_and_writes(x):
    assert_equal(at(x[::-1] + x, PLACES), np.full(len(PLACES), PERIOD - 1, np.uint8))
    transposed = x.reshape(ROWS, PERIOD).T.flatten()
    assert_equal(at(transposed, PLACES), (PLACES // ROWS).astype(np.uint8))
    del transposed
    x[1:] = x[:-1]
    assert_equal(at(x, PLACES[1:]), ((PLACES[1:] - 1) % PERIOD).astype(np.uint8))


def test_transfers(x):
    host = x.numpy()
    assert_equal(host[PLACES], (PLACES % PERIOD).astype(np.uint8))
    assert (xk.asarray(host) == x).all().item()


def test_reductions(x):
    assert x.sum().item() == ROWS * int(PATTERN.sum())
    assert_equal(x.reshape(ROWS, PERIOD).sum(0), PATTERN * np.uint64(ROWS))
    assert x.reshape(ROWS, PERIOD).max(1).min().item() == PERIOD - 1
    x[SIZE - 2] = 255
    assert x.argmax().item() == SIZE - 2


def test_gather_scatter_and_masks(x):
    assert_equal(x[PLACES], (PLACES % PERIOD).astype(np.uint8))
    values = np.array([255, 254, 253, 252, 251, 252, 253], np.uint8)
    x[np.tile(PLACES, 2)] = np.concatenate([0 * values, values])
    assert_equal(at(x, PLACES), values)
    assert_equal(x[x >= PERIOD], values)
    assert_equal(xk.nonzero(x >= PERIOD)[0], PLACES)
    kept = x[x != 255]
    assert (kept.size, kept[-1].item()) == (SIZE - 1, values[-1])


def test_scans(x):
    periods, rest = np.divmod(PLACES, PERIOD)
    expected = periods * int(PATTERN.sum()) + rest * (rest + 1) // 2
    assert_equal(at(xk.cumsum(x, dtype=xk.uint8), PLACES), expected.astype(np.uint8))
    down = xk.cumsum(x.reshape(ROWS, PERIOD), 0, dtype=xk.uint8)
    assert_equal(down[-1], PATTERN * np.uint8(ROWS % 256))


def test_sort_and_search(x):
    ordered = xk.sort(x)
    assert_equal(at(ordered, PLACES), (PLACES // ROWS).astype(np.uint8))
    found = xk.searchsorted(ordered, xk.asarray(PATTERN), side="right")
    assert_equal(found, np.arange(1, PERIOD + 1) * ROWS)


def test_argsort(x):
    require(x.device, 8 * SIZE, 12 * SIZE)
    assert_equal(at(xk.argsort(x, stable=True), PLACES), PLACES % ROWS * PERIOD + PLACES // ROWS)


def test_counts(x):
    assert_equal(xk.bincount(x), np.full(PERIOD, ROWS))
    assert_equal(xk.histogram(x, np.array([0, 1, 255], np.uint8))[0], np.array([ROWS, SIZE - ROWS]))


def test_random_numbers(xpu):
    require(xpu, SIZE, 2 * SIZE)
    values = xk.random.default_rng(0).integers(0, 256, SIZE, xk.uint8)
    head, tail = values[: SIZE - 2**31].numpy(), values[2**31 :].numpy()
    assert_equal(head, xk.random.default_rng(0, device="cpu").integers(0, 256, head.size, xk.uint8))
    assert (head == tail).mean() < 0.02
    assert abs(tail.mean() - 127.5) < 10


@pytest.mark.parametrize("dtype", ["int8", "float32"])
def test_products(xpu, dtype):
    side, itemsize = 46_500, np.dtype(dtype).itemsize
    require(xpu, side**2 * itemsize, 2 * side**2 * itemsize)
    a, b = np.random.default_rng(0).integers(-1, 2, (2, side, 40)).astype(dtype)
    product = xk.asarray(a) @ xk.asarray(b).T
    for row in (0, side // 2, side - 1):
        assert_equal(product[row], b @ a[row])


def test_2_to_the_32_work_items(xpu):
    """A broadcast has the elements without the memory."""
    if xpu.kind == "cpu":
        pytest.skip("takes many minutes on a CPU")
    row = np.arange(2**20, dtype=np.int32) % PERIOD
    with xk.profile() as profile:
        total = xk.broadcast_to(xk.asarray(row), (2**20, 2**20)).sum().item()
    assert total == 2**20 * int(row.sum())
    assert sum(event.groups * event.group_size for event in profile.events) >= 2**32
