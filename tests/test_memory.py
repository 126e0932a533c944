"""The pool, the device's limits, and arrays near them."""

import numpy as np
import pytest
from support import counting, run_python

import xpukern as xk


def test_freed_memory_is_reused_and_can_be_returned(xpu):
    xk.empty_cache()
    xk.empty(100_000)
    cached = xk.stats(xpu)["memory_cached"]
    assert 800_000 <= cached <= 900_000
    with counting(xpu) as growth:
        kept = xk.empty(99_000)
    assert (growth["memory_cached"], growth["memory_in_use"]) == (-cached, cached)
    del kept
    xk.empty_cache()
    assert xk.stats(xpu)["memory_cached"] == 0


def test_the_pool_is_bounded(xpu):
    size = min(xpu.total_memory // 20, xpu.max_allocation)
    arrays = [xk.empty(size, xk.uint8) for _ in range(8)]
    del arrays
    assert 0 < xk.stats(xpu)["memory_cached"] <= xpu.total_memory / 4
    xk.empty_cache()


def test_a_result_past_the_buffer_limit_is_refused_at_the_call(xpu):
    limit = xpu.max_allocation
    row = xk.broadcast_to(xk.ones(1, xk.uint8), (limit + 1,))
    host = np.broadcast_to(np.uint8(1), (limit + 1,))
    creators = (lambda: xk.zeros(limit + 1, xk.uint8), lambda: row + 1, row.copy)
    for create in (*creators, lambda: xk.asarray(host)):
        with pytest.raises(xk.OutOfMemoryError, match=f"{limit + 1} bytes .* is {limit} bytes"):
            create()


@pytest.mark.parametrize("shape", [-1, (2, -3), (2**62, 4), (2**31,) * 3, 2**63, (0, 2**62, 2**62)])
@pytest.mark.parametrize("create", [xk.empty, xk.zeros, xk.ones], ids=lambda f: f.__name__)
def test_negative_and_overflowing_shapes(xpu_device, create, shape):
    with pytest.raises(ValueError, match=r"negative|too big|[Mm]aximum allowed"):
        create(shape)


def test_a_hundred_thousand_queued_operations():
    x = xk.asarray(np.zeros(8, np.int32))
    with counting() as growth, xk.config(fusion=False):
        for _ in range(100_000):
            x = x + 1
    assert x.tolist() == [100_000] * 8
    assert growth["launches"] == 100_000
    assert growth["memory_in_use"] + growth["memory_cached"] <= 1024


@pytest.mark.reference_drivers
def test_a_full_device_keeps_its_arrays_and_works_in_place():
    code = """
        import pytest
        size = xk.Device().max_allocation
        arrays = [xk.empty(size, xk.uint8) for _ in range(xk.Device().total_memory // size)]
        total = xk.Device().total_memory
        message = f"{size} bytes with {total} in use: .* total_memory is {total} bytes"
        with pytest.raises(xk.OutOfMemoryError, match=message):
            xk.empty(size, xk.uint8)
        x = arrays[0]
        x[...] = 2
        xk.synchronize(x)
        x += 1
        x *= x
        print(x[-3:].tolist())
    """
    assert run_python(code, POCL_MEMORY_LIMIT=1).stdout == "[9, 9, 9]\n"


def test_positions_past_32_bits(xpu):
    """A counter needs 64-bit positions without needing memory."""
    big = xk._core._counter((3, 20_000), (2**40, -1), 5, xk.int64, xpu)
    expected = np.arange(3)[:, None] * 2**40 - np.arange(20_000) + 5
    assert big.sum(1).tolist() == expected.sum(1).tolist()
    assert np.array_equal(big.numpy(), expected)


def fits_or_is_refused(device, nbytes, create):
    if nbytes <= device.max_allocation:
        return create()
    with pytest.raises(xk.OutOfMemoryError, match="max_allocation"):
        create()
    return None


@pytest.mark.large
def test_past_2_to_the_31_elements(xpu):
    blocks = [xk.full((3, 2**29), 5, xk.int8), xk.full((3, 2**28), 6, xk.int8)]
    x = fits_or_is_refused(xpu, 9 * 2**28, lambda: np.concatenate(blocks, axis=1))
    if x is not None:
        assert (x[2, -1].item(), x[2, 2**29 - 1].item()) == (6, 5)
        assert x.sum().item() == 3 * (5 * 2**29 + 6 * 2**28)


@pytest.mark.large
def test_past_4_gib(xpu):
    x = fits_or_is_refused(xpu, 2**32 + 8, lambda: xk.zeros(2**32 + 8, xk.uint8))
    if x is not None:
        x[-1] = 9
        assert (x[7].item(), x[-1].item(), x.max().item()) == (0, 9, 9)
