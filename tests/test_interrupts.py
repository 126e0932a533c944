"""Ctrl-C ends a wait, leaves no write half done, and leaves the library usable."""

import textwrap

import pytest
from support import run_python

pytestmark = pytest.mark.reference_drivers

PRELUDE = """
import ctypes, os, pytest, signal, threading, time
signal.signal(signal.SIGINT, signal.default_int_handler)

def has_stalled():
    layer = ctypes.CDLL(os.environ["OPENCL_LAYERS"])
    return ctypes.c_char_p.in_dll(layer, "layer_failed_call").value

def launches():
    return xk.stats()["launches"]

def press_ctrl_c(is_due):
    def watch():
        while not is_due():
            time.sleep(0.001)
        os.kill(os.getpid(), signal.SIGINT)
    threading.Thread(target=watch, daemon=True).start()

def interrupt(action):
    "Presses Ctrl-C once the action has launched something."
    before = launches()
    with pytest.raises(KeyboardInterrupt):
        press_ctrl_c(lambda: launches() > before)
        action()
        time.sleep(100)

def costly(x):
    "Its estimated cost, if not its real one, splits it into many launches."
    with xk.config(fp64="emulated"):
        return x + (xk.tanh(xk.tanh(xk.zeros(x.shape))) == 0)
"""


def run(code, **environment):
    result = run_python(PRELUDE + textwrap.dedent(code), **environment)
    assert result.stderr == ""
    return result.stdout


@pytest.mark.parametrize("wait", ["xk.synchronize(y)", "y.numpy()", "y.to('xpu:1')"])
def test_a_wait_that_would_never_end(layer, wait):
    code = f"""
        y = xk.asarray([1, 2]) * 3
        os.environ["LAYER_FAIL"] = "clWaitForEvents stall 1"
        with pytest.raises(KeyboardInterrupt):
            press_ctrl_c(has_stalled)
            {wait}
        print(y.tolist(), flush=True)
        os._exit(0)
    """
    assert run(code, **layer, LAYER_STALL_SECONDS=1000) == "[3, 6]\n"


@pytest.mark.parametrize("call", ["clBuildProgram", "clGetProgramInfo"])
def test_a_build_that_would_never_end(layer, call, tmp_path):
    code = """
        y = xk.asarray([1, 2]) * 3
        with pytest.raises(KeyboardInterrupt):
            press_ctrl_c(has_stalled)
            y.numpy()
        print(y.tolist(), flush=True)
        os._exit(0)
    """
    stall = {"LAYER_FAIL": f"{call} stall 1", "LAYER_STALL_SECONDS": 1000}
    assert run(code, **layer, **stall, XPUKERN_CACHE_DIR=tmp_path) == "[3, 6]\n"


def test_a_wait_for_a_device_that_another_thread_has(layer):
    code = """
        y = xk.asarray([1, 2]) * 3
        threading.Thread(target=y.numpy, daemon=True).start()
        while not xk.stats()["compiles"]:
            time.sleep(0.001)
        with pytest.raises(KeyboardInterrupt):
            press_ctrl_c(lambda start=time.monotonic(): time.monotonic() > start + 0.2)
            y + 1
        os._exit(0)
    """
    run(code, **layer, LAYER_FAIL="clBuildProgram stall", LAYER_STALL_SECONDS=1000)


def test_long_work_stops_but_a_write_that_has_begun_completes():
    code = """
        size = 1 << 24
        x = xk.asarray(np.zeros(size, np.int8))
        start = launches()
        xk.synchronize(costly(x))
        parts = launches() - start
        assert parts >= 6

        y, start = costly(x), launches()
        interrupt(lambda: xk.synchronize(y))
        assert launches() - start < parts
        assert (y.numpy() == 1).all()

        x[...] = costly(x)
        interrupt(lambda: xk.synchronize(x))
        assert (x.numpy() == 1).all()

        interrupt(lambda: x.__setitem__(slice(1, None), costly(x[1:])))
        assert x[0] == 1 and (x.numpy()[1:] == 2).all()
    """
    run(code, POCL_MAX_PTHREAD_COUNT=1)


def test_the_users_own_handler_runs_after_the_call_and_may_use_arrays(layer):
    code = """
        y = xk.asarray([1, 2]) * 3
        signal.signal(signal.SIGINT, lambda *_: print(y.tolist()))
        press_ctrl_c(has_stalled)
        print(y.tolist())
    """
    stall = {"LAYER_FAIL": "clWaitForEvents stall 1", "LAYER_STALL_SECONDS": 1}
    assert run(code, **layer, **stall) == "[3, 6]\n" * 2
