"""Compiled kernels on disk."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import run_python

import xpukern as xk
from xpukern import _kernel_cache


def compiles(folder, device="xpu:0"):
    code = "print((xk.asarray([1, 2]) * 3).tolist(), xk.stats()['compiles'])"
    result = run_python(code, XPUKERN_CACHE_DIR=folder, XPUKERN_DEVICE=device)
    assert result.stdout.startswith("[3, 6] ")
    assert result.stderr == ""
    return int(result.stdout.split()[-1])


def entries(folder):
    return sorted((folder / "kernels").iterdir())


def test_a_warm_cache_needs_no_compilation_and_is_kept_per_model(tmp_path):
    models = {device.name: device for device in xk.devices()[:-1]}.values()
    assert [compiles(tmp_path, device) for device in models] == [1] * len(models)
    assert [compiles(tmp_path, device) for device in models] == [0] * len(models)
    assert all(
        path.stat().st_mode & 0o077 == 0 for path in [tmp_path / "kernels", *entries(tmp_path)]
    )


def test_concurrent_processes_leave_one_good_entry(tmp_path):
    with ThreadPoolExecutor(3) as pool:
        assert 1 in set(pool.map(compiles, [tmp_path] * 3))
    assert (len(entries(tmp_path)), compiles(tmp_path)) == (1, 0)


@pytest.mark.parametrize("moment", ["os.fdopen", "os.replace"])
def test_a_process_killed_while_it_writes_harms_no_other(tmp_path, moment):
    code = f"""
        import os, signal

        def die(*arguments):
            if isinstance(arguments[0], int):
                os.write(arguments[0], bytes(100))
            os.kill(os.getpid(), signal.SIGKILL)

        {moment} = die
        (xk.asarray([1, 2]) * 3).tolist()
    """
    assert run_python(code, check=False, XPUKERN_CACHE_DIR=tmp_path).returncode == -signal.SIGKILL
    assert len(entries(tmp_path)) == 1
    with ThreadPoolExecutor(4) as pool:
        assert 1 in set(pool.map(compiles, [tmp_path] * 4))
    assert compiles(tmp_path) == 0


def test_a_damaged_entry_is_replaced(tmp_path):
    compiles(tmp_path)
    (entry,) = entries(tmp_path)
    entry.write_bytes(entry.read_bytes()[:-9])
    assert [compiles(tmp_path), compiles(tmp_path)] == [1, 0]


def test_an_unwritable_cache_costs_only_time(tmp_path):
    (tmp_path / "file").touch()
    assert compiles(tmp_path / "file") == 1


@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[:-1] + b"?"])
def test_damage_is_a_miss(tmp_path, damage):
    _kernel_cache.store(str(tmp_path), b"key", b"binary")
    assert _kernel_cache.load(str(tmp_path), b"key") == b"binary"
    (entry,) = entries(tmp_path)
    entry.write_bytes(damage(entry.read_bytes()))
    assert _kernel_cache.load(str(tmp_path), b"key") is None


def test_an_entry_that_others_could_write_is_not_run(tmp_path):
    _kernel_cache.store(str(tmp_path), b"key", b"binary")
    entries(tmp_path)[0].chmod(0o666)
    assert _kernel_cache.load(str(tmp_path), b"key") is None


def test_the_least_recently_used_entries_go_first(tmp_path, monkeypatch):
    monkeypatch.setattr(_kernel_cache, "MAX_BYTES", 3500)
    folder = str(tmp_path)
    for key in (b"a", b"b", b"c"):
        _kernel_cache.store(folder, key, bytes(1000))
    (tmp_path / "kernels" / "notes.txt").write_bytes(bytes(9000))
    for path in entries(tmp_path):
        os.utime(path, (1, 1))
    assert all(_kernel_cache.load(folder, key) for key in (b"a", b"c"))
    _kernel_cache.store(folder, b"d", bytes(1000))
    assert [key for key in b"abcd" if _kernel_cache.load(folder, bytes([key]))] == list(b"acd")
    assert (tmp_path / "kernels" / "notes.txt").exists()
