"""Starting without drivers, threads, fork and exit."""

import sys
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context

import numpy as np
import pytest
from support import run_python

import xpukern as xk


def test_import_touches_no_driver():
    code = """
        (xk.ones(2, device="cpu") * 2).sum(), xk.stats(), xk.synchronize()
        print("libOpenCL" in open("/proc/self/maps").read())
    """
    if sys.platform != "linux":
        pytest.skip("reads /proc")
    assert run_python(code, XPUKERN_DEVICE="xpu").stdout == "False\n"


WITHOUT_XPU = """
    print(xk.devices(), (xk.arange(3.0) @ xk.ones(3)).device)
    try:
        xk.Device("xpu")
    except xk.DeviceError as error:
        print(error)
"""


@pytest.mark.reference_drivers
def test_with_no_driver_everything_runs_on_cpu(tmp_path):
    output = run_python(WITHOUT_XPU, OCL_ICD_VENDORS=tmp_path).stdout
    assert output.startswith("(Device('cpu'),) cpu\n")
    assert "found no driver" in output


@pytest.mark.reference_drivers
def test_with_no_loader_everything_runs_on_cpu(tmp_path):
    (tmp_path / "libOpenCL.so.1").write_text("not a library")
    output = run_python(WITHOUT_XPU, LD_LIBRARY_PATH=tmp_path).stdout
    assert output.startswith("(Device('cpu'),) cpu\n")
    assert "no OpenCL loader" in output


@pytest.mark.parametrize("device", xk.devices()[::2], ids=str)
def test_threads_on_a_cold_cache_and_exit_with_work_in_flight(device):
    code = """
        from concurrent.futures import ThreadPoolExecutor
        with ThreadPoolExecutor(8) as pool:
            print(*pool.map(lambda i: int((xk.ones(100) * i).sum()), range(8)))
        a = xk.ones((200, 200), xk.float32)
        y = a @ a
    """
    result = run_python(code, XPUKERN_DEVICE=device)
    assert (result.stdout, result.stderr) == ("0 100 200 300 400 500 600 700\n", "")


def test_a_forked_child_is_told_to_spawn():
    code = """
        import multiprocessing
        x = xk.ones(3)
        x.sum().item()

        def work(_):
            return x.sum().item()

        with multiprocessing.get_context("fork").Pool(1) as pool:
            try:
                pool.map(work, [0])
            except xk.DeviceError as error:
                print(error)
        print(work(0))
    """
    output = run_python(code).stdout
    assert "'spawn'" in output
    assert output.endswith("3.0\n")


def test_a_child_forked_before_first_use_computes():
    code = """
        import multiprocessing

        def work(i):
            return (xk.asarray([1, 2]) * i).tolist()

        with multiprocessing.get_context("fork").Pool(2) as pool:
            print(pool.map(work, [1, 2]), work(3))
    """
    assert run_python(code).stdout == "[[1, 2], [2, 4]] [3, 6]\n"


def test_a_child_forked_while_a_thread_has_the_device_uses_cpu_and_exits():
    code = """
        import os, sys, threading, warnings
        warnings.simplefilter("ignore", DeprecationWarning)
        x = xk.asarray([1, 2]) * 3
        worker = threading.Thread(target=x.numpy)
        worker.start()
        while not xk.stats()["compiles"]:
            pass
        if os.fork() == 0:
            del x
            sys.exit(xk.ones(7, device="cpu").sum().item() != 7)
        print(os.wait()[1], x.tolist())
    """
    assert run_python(code).stdout == "0 [3, 6]\n"


def test_threads_share_arrays(xpu):
    """No update is lost, and no reader sees one half done."""
    x = xk.asarray(np.zeros(1001, np.int32))

    def work(_):
        for _ in range(50):
            xk.add(x[1:], 1, out=x[1:])
            seen = x[1:].numpy()
            assert seen.min() == seen.max()

    with ThreadPoolExecutor(4) as pool:
        for each in [pool.submit(copy_context().run, work, i) for i in range(4)]:
            each.result()
    assert x.tolist() == [0] + [200] * 1000


@pytest.mark.parametrize("device", xk.devices()[:-1:2], ids=str)
def test_exit_while_a_daemon_thread_compiles_and_launches(device):
    code = """
        import atexit, itertools, threading, time

        def work():
            for function in itertools.cycle([xk.sin, xk.cos, xk.tan, xk.exp, xk.log, xk.tanh]):
                xk.synchronize(function(x))

        x = xk.asarray(np.ones(1 << 16, np.float32))
        atexit.register(lambda: print(x[0].item()))
        threading.Thread(target=work, daemon=True).start()
        while xk.stats()["compiles"] < 2:
            time.sleep(0.001)
    """
    # Python ends the thread wherever it is, so what it has allocated stays.
    result = run_python(code, XPUKERN_DEVICE=device, LSAN_OPTIONS="detect_leaks=0")
    assert (result.stdout, result.stderr) == ("1.0\n", "")


def test_a_thread_with_a_small_stack():
    code = """
        import threading

        def work():
            y = xk.asarray(np.ones(9, np.int32))
            for _ in range(300):
                y = y + 1
            y[1:-1] = y[2:] + y[:-2]
            print(y.sum().item())

        # Drivers need more than this to create a kernel, so the kernels exist beforehand.
        work()
        threading.stack_size(192 << 10)
        threading.Thread(target=work).start()
    """
    assert run_python(code).stdout == "4816\n4816\n"
