"""Work leaves behind no reference, Python object or device memory."""

import gc
import pickle
import sys

import numpy as np
import pytest
import workload

import xpukern as xk

REPEATS = 30
# The cache of attributes keeps their names alive.
clear_caches = getattr(sys, "_clear_internal_caches", None) or sys._clear_type_cache


def refuse(error, action):
    with pytest.raises(error):
        action()


def crossings(x):
    """Between devices, to and from NumPy, and into errors."""
    vector = x.vector[:5]
    yield from (vector.to("cpu") + 1, vector.to("xpu:1"), xk.asarray([vector, vector]))
    yield from (np.from_dlpack(vector.to("cpu")), np.poly(vector), pickle.dumps(vector.device))
    yield from (vector.tolist(), repr(vector), list(vector), xk.stats(), xk.devices())
    yield xk._core._survey()
    with xk.profile():
        yield vector + vector
    refuse(xk.DeviceMismatchError, lambda: vector + np.asarray(vector))
    refuse(xk.OutOfMemoryError, lambda: xk.zeros(2**50))
    refuse(xk.DeviceError, lambda: vector.to("xpu:99"))
    refuse(IndexError, lambda: vector[x.indices])
    refuse(ValueError, lambda: vector @ x.matrix)


@pytest.mark.parametrize("step", [*workload.STEPS.values(), crossings], ids=lambda f: f.__name__)
def test_repeating_a_step(step, allow_fallback):
    host = workload.make_inputs(xk.Device())
    watched = [*host, xk.Array, xk.Device(), xk.Device("cpu"), xk.float32, xk.float64, xk.int64]

    def measure(repeats):
        for _ in range(repeats):
            results = list(step(workload.upload(host)))
            xk.synchronize(*(each for each in results if isinstance(each, xk.Array)))
        del results
        gc.collect()
        clear_caches()
        counts = [xk.stats()["memory_in_use"], *map(sys.getrefcount, watched)]
        return counts, sys.getallocatedblocks()

    # The first runs fill the interpreter's caches.
    counts, blocks = measure(REPEATS)
    later_counts, later_blocks = measure(REPEATS)
    assert later_counts == counts
    assert later_blocks - blocks < REPEATS
