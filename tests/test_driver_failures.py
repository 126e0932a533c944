"""Every OpenCL failure is an exception that says what happened, and nothing is lost silently."""

import re
import textwrap

import pytest
from support import ROOT, run_python

pytestmark = pytest.mark.reference_drivers

PRELUDE = """
import contextlib, os, pytest

@contextlib.contextmanager
def failing(plan, error=None, match=None):
    os.environ["LAYER_FAIL"] = plan
    with pytest.raises(error, match=match) if error else contextlib.nullcontext():
        yield
    del os.environ["LAYER_FAIL"]
"""


def run_with_failures(layer, code, **environment):
    return run_python(PRELUDE + textwrap.dedent(code), **layer, **environment)


def test_errors_name_operation_device_call_and_code(layer):
    code = r"""
        where = r" on xpu:0 \(.+\): "
        with failing("clCreateCommandQueue -36", xk.DeviceError,
                     "zeros" + where + r"clCreateCommandQueue .* CL_INVALID_COMMAND_QUEUE"):
            xk.zeros(1)
        with failing("clEnqueueWriteBuffer -38", xk.DeviceError,
                     "asarray" + where + r"clEnqueueWriteBuffer .* CL_INVALID_MEM_OBJECT \(-38\)"):
            xk.asarray([1])
        x = xk.asarray([1, 2])
        y = x + x
        for call, status, name in [("clCreateKernel", -46, "CL_INVALID_KERNEL_NAME"),
                                   ("clSetKernelArg", -51, "CL_INVALID_ARG_SIZE"),
                                   ("clEnqueueNDRangeKernel", -5, "CL_OUT_OF_RESOURCES"),
                                   ("clEnqueueReadBuffer", -9999, "driver-specific")]:
            with failing(f"{call} {status}", xk.DeviceError,
                         f"numpy{where}{call} failed with .*{name}.*{status}"):
                y.numpy()
        with failing("clEnqueueNDRangeKernel -54", xk.DeviceError, "^sum on .*for add.reduce"):
            x.sum()
        print(y.tolist())
    """
    assert run_with_failures(layer, code).stdout == "[2, 4]\n"


def test_a_failed_build_carries_its_log_and_can_be_retried(layer):
    code = r"""
        y = xk.asarray([3]) * 2
        os.environ["LAYER_BREAK_SOURCE"] = "kernel"
        with pytest.raises(xk.DeviceError) as caught:
            xk.synchronize(y)
        del os.environ["LAYER_BREAK_SOURCE"]
        print(caught.value, y.tolist())
    """
    message = run_with_failures(layer, code).stdout
    assert "clBuildProgram failed with CL_BUILD_PROGRAM_FAILURE (-11)" in message
    assert "the kernel for multiply" in message
    assert "no_such_name" in message
    assert message.endswith("[6]\n")


def test_a_late_failure_spoils_what_was_in_flight_and_its_dependants(layer):
    code = """
        x = xk.asarray([1, 2])
        lost = x + x
        cause = "clFinish failed with CL_OUT_OF_RESOURCES"
        with failing("clFinish -5", xk.DeviceError, cause + r".*queued was \\[add -> int64\\]"):
            xk.synchronize(lost)
        for read in (lost.numpy, (lost + lost).numpy, lost.sum):
            with pytest.raises(xk.DeviceError, match=f"lost .*{cause}.* add -> int64"):
                read()
        lost[...] = x
        print((x + x).tolist(), lost.tolist())
    """
    assert run_with_failures(layer, code).stdout == "[2, 4] [1, 2]\n"


@pytest.mark.parametrize("call", ["clCreateBuffer", "clEnqueueNDRangeKernel"])
def test_the_pool_empties_itself_before_reporting_a_shortage(layer, call):
    code = f"""
        x = xk.asarray([1, 2])
        xk.empty(1 << 20)
        assert xk.stats()["memory_cached"] > 0
        with failing("{call} -4 1"):
            kept = x + x
            print(kept.tolist(), xk.stats()["memory_cached"])
        message = "ALLOCATION_FAILURE.* 512 bytes with [0-9]+ in use.* total_memory is [0-9]+"
        with failing("{call} -4", xk.OutOfMemoryError, message):
            xk.synchronize(x + x)
    """
    assert run_with_failures(layer, code).stdout == "[2, 4] 0\n"


def test_a_discrete_device_is_listed_first_and_transfers_in_stages(layer):
    code = """
        print(*(device.kind for device in xk.devices()))
        rng = np.random.default_rng(0)
        for size in (1 << 21, (1 << 21) + 1, 5_000_003, 41_000_001):
            source = rng.integers(0, 256, size, np.uint8)
            expected = source.copy()
            x = xk.asarray(source)
            source[:] = 0
            assert np.array_equal(x.numpy(), expected)
            assert np.array_equal(x[3:].numpy(), expected[3:])
        for call in ("clEnqueueWriteBuffer", "clEnqueueReadBuffer"):
            with failing(f"{call} -38", xk.DeviceError, call):
                xk.asarray(expected).numpy()
        xk.empty_cache()
        assert np.array_equal(x.numpy(), expected)
    """
    assert run_with_failures(layer, code, LAYER_GPU=1).stdout.startswith("gpu cpu ")


def test_the_queue_is_bounded(layer):
    code = """
        x = xk.asarray([1, 2])
        with xk.config(fusion=False), failing("clWaitForEvents -14", xk.DeviceError, "clWaitFor"):
            for _ in range(1000):
                x + x
        print(xk.stats()["launches"])
    """
    assert int(run_with_failures(layer, code).stdout) <= 512


def test_a_write_that_raised_has_not_happened(layer):
    code = """
        x = xk.asarray([1, 2])
        with xk.config(fusion=False), failing("clEnqueueNDRangeKernel -54", xk.DeviceError):
            x += 1
        print(x.tolist())
    """
    assert run_with_failures(layer, code).stdout == "[1, 2]\n"


@pytest.mark.parametrize(
    ("form", "own_call"),
    [({}, "clSetMemObjectDestructorCallback"), ({"LAYER_GPU": 1}, "clEnqueueMapBuffer")],
    ids=["cpu", "gpu"],
)
def test_each_call_of_the_workload_fails_in_turn(layer, form, own_call):
    result = run_python("import fault_sweep; fault_sweep.main()", **layer, **form)
    assert result.stderr == ""
    # The rest are called before the sweep or only with a kernel cache, or cannot fail.
    elsewhere = {"GetDeviceIDs", "CreateContext", "GetProgramInfo", "CreateProgramWithBinary"}
    elsewhere |= {"SetMemObjectDestructorCallback", "EnqueueMapBuffer", "EnqueueUnmapMemObject"}
    used = re.findall(r"X\([\w *]+, (\w+),", (ROOT / "src/runtime/cl_api.h").read_text())
    queries = re.compile("Release.*|GetPlatform.*|GetDeviceInfo|GetProgramBuildInfo")
    expected = {f"cl{name}" for name in {*used} - elsewhere if not queries.fullmatch(name)}
    assert set(result.stdout.split()) == expected | {own_call}


def test_failures_in_opening_a_device_and_in_using_binaries(layer, tmp_path):
    code = """
        with failing("clCreateContext -2", xk.DeviceError, "CL_DEVICE_NOT_AVAILABLE"):
            xk.zeros(1)
        with failing("clGetProgramInfo -5"):
            print((xk.asarray([1]) * 2).tolist())
        print((xk.asarray([1]) + 2).tolist())
        with failing("clCreateProgramWithBinary -42"):
            print((xk.asarray([2], device="xpu:1") + 2).tolist(), xk.stats()["compiles"])
    """
    output = run_with_failures(layer, code, XPUKERN_CACHE_DIR=tmp_path).stdout
    assert output == "[2]\n[3]\n[4] 3\n"


def test_a_write_that_a_failure_stops_half_way_is_never_read(layer):
    code = """
        x = xk.asarray(np.zeros(1 << 22))
        with xk.config(fp64="emulated"), failing("clEnqueueNDRangeKernel -54 1 1", xk.DeviceError):
            x[1:] = xk.tanh(xk.tanh(x[1:])) + 1
        with pytest.raises(xk.DeviceError, match="lost .*CL_INVALID_WORK_GROUP_SIZE.* for tanh"):
            x.numpy()
    """
    run_with_failures(layer, code, POCL_MAX_PTHREAD_COUNT=1)
