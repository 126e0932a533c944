"""Fails each OpenCL call of the workload in turn. It runs under tests/opencl_layer.c."""

import ctypes
import gc
import itertools
import os
import re

import numpy as np
import workload

import xpukern as xk

LAYER = ctypes.CDLL(os.environ["OPENCL_LAYERS"])
FAILED_CALL = ctypes.c_char_p.in_dll(LAYER, "layer_failed_call")
# The operation, the device, and then the call with its code or the sizes.
NAMED = re.compile(r"[\w. ]+ on xpu:\d \(.+\): .*cl[A-Z]\w+ failed with .+ \(-\d+\)")
BUILD_CALLS = ["clCreateProgramWithSource", "clBuildProgram", "clCreateKernel"]
BUILD_CALLS += ["clGetKernelWorkGroupInfo"]

failed_calls = set()


def live_objects():
    gc.collect()
    xk.empty_cache()
    names = ("buffers", "events", "programs", "queues")
    counts = {name: ctypes.c_long.in_dll(LAYER, f"layer_{name}").value for name in names}
    return counts | {"bytes": xk.stats()["memory_in_use"]}


def is_right_or_lost(array, expected):
    try:
        xk.testing.assert_close(array, expected)
    except xk.DeviceError as error:
        assert "lost in an earlier device failure: cl" in str(error), error


class Trial:
    """A step with two sets of inputs, so that what one run leaves behind is wrong for the next."""

    def __init__(self, function, inputs):
        self.function = function
        self.cases = itertools.cycle(
            [(each, workload.expected_results(function, each)) for each in inputs]
        )

    def run(self, plan, meanwhile=lambda: None):
        """Returns whether the plan came into play."""
        inputs, expected = next(self.cases)
        arrays, results = (), []
        FAILED_CALL.value, os.environ["LAYER_FAIL"] = None, plan
        try:
            arrays = workload.upload(inputs)
            results.extend(self.function(arrays))
            for actual, wanted in zip(results, expected, strict=True):
                xk.testing.assert_close(actual, wanted)
            xk.synchronize(*results)
        except (xk.DeviceError, xk.OutOfMemoryError) as error:
            assert FAILED_CALL.value and NAMED.match(str(error)), error
            meanwhile()
        finally:
            del os.environ["LAYER_FAIL"]
        # A call with no plan in force makes the layer forget this one.
        xk.synchronize(xk.asarray([0]))
        for actual, wanted in zip(results, expected, strict=False):
            is_right_or_lost(actual, wanted)
        for array, host in zip(arrays, inputs, strict=False):
            assert np.array_equal(array.numpy(), host)
        failed_calls.add(FAILED_CALL.value)
        return FAILED_CALL.value is not None


def sweep_builds(trial, calls):
    """Each run builds the kernel that the last one failed on, and fails on the next.

    The call that fails changes from kernel to kernel, which spares three builds of each.
    """
    skip = 0
    while trial.run(f"{next(calls)} -6 1 {skip}"):
        skip = 1


def sweep(trial, plan, meanwhile=lambda: None, call="*"):
    for skip in itertools.count():
        xk.empty_cache()
        try:
            if not trial.run(f"{call} {plan} {skip}", meanwhile):
                return
        except BaseException as error:
            error.add_note(
                f"{trial.function.__name__}: {call} {plan} {skip} at {FAILED_CALL.value}"
            )
            raise


def large_transfer(x):
    large = np.resize(np.asarray(x.vector), 1_100_000)
    yield xk.asarray(large, device=x.vector.device)


def profiled(x):
    with xk.profile():
        doubled = x.vector + x.vector
    yield doubled


def long_queue(x):
    with xk.config(fusion=False):
        sums = [x.indices + i for i in range(600)]
    yield from sums[::100]


def main():
    """Sweeps the default device, and prints the calls that have failed."""
    bystander = xk.asarray([1, 2], device="xpu:1")

    def use_another_device():
        assert (bystander + bystander).tolist() == [2, 4]

    use_another_device()
    inputs = [workload.make_inputs(xk.Device(), seed) for seed in range(2)]
    xk.asarray([0])
    before, build_calls = live_objects(), itertools.cycle(BUILD_CALLS)
    with xk.config(fallback="error"):
        for function in [*workload.STEPS.values(), large_transfer, profiled]:
            trial = Trial(function, inputs)
            sweep_builds(trial, build_calls)
            # One failure; a shortage from there on; a lost device.
            sweep(trial, "-9999 1")
            sweep(trial, "-4 0")
            # A profile waits for every device, so there it may be the other one that is lost.
            sweep(trial, "lose 0", (lambda: None) if function is profiled else use_another_device)
            assert live_objects() == before, function.__name__
        for call in ("clEnqueueMarkerWithWaitList", "clFlush", "clWaitForEvents"):
            for plan in ("-9999 1", "lose 0"):
                sweep(Trial(long_queue, inputs), plan, call=call)
    assert live_objects() == before
    print(*(call.decode() for call in failed_calls if call))
