"""Arrays as the chunks of dask.array, in one process."""

import sys

import numpy as np
import pytest
from support import counting, random_values, run_python

import xpukern as xk
from xpukern import _dask

dask = pytest.importorskip("dask")
da = pytest.importorskip("dask.array")
from dask.base import tokenize  # noqa: E402
from dask.sizeof import sizeof  # noqa: E402

HOST = random_values(np.float64, (12, 10))
# Not the default device, so that a chunk which strays is noticed.
DEVICE = "xpu:1"

EXPRESSIONS = [
    *("da.exp(x) * x + 1", "x.map_blocks(abs)", "x.map_overlap(abs, depth=1, boundary='reflect')"),
    *("x.sum()", "x.mean(0)", "x.var()", "x.std(0)", "x.max()", "x.min(1)", "da.nanmean(x, 0)"),
    *("x @ x.T", "x.dot(x.T)", "da.einsum('ij,kj->ik', x, x)", "x.cumsum(0)"),
    *("x.rechunk((4, 10))", "x[1:9:2, ::-1]", "x[3, 4]", "x.reshape(-1)", "da.stack([x, x])"),
    *("da.tril(x)", "da.pad(x, 1)", "da.ones_like(x)"),
]


def check(expression, device, allowed_download=0, **schedule):
    def evaluate(data):
        return eval(expression, {"da": da, "x": da.from_array(data, (6, 5)), "row": data[0]})

    lazy = evaluate(xk.asarray(HOST, device=device))
    with counting() as counts:
        result = lazy.compute(**schedule)
    assert isinstance(result, xk.Array)
    assert result.device == device
    assert counts["fallbacks"] == 0
    assert counts["bytes_to_host"] <= allowed_download
    xk.testing.assert_close(result, evaluate(HOST).compute(), rtol=1e-12, atol=1e-13)


@pytest.mark.parametrize("expression", EXPRESSIONS)
def test_chunks_stay_on_their_device(expression):
    check(expression, DEVICE)


@pytest.mark.parametrize("expression", ["x + row", "row + x", "x @ row"])
def test_dask_wraps_a_plain_operand(expression):
    # Dask takes a digest of each array in a task.
    check(expression, DEVICE, allowed_download=32)


@pytest.mark.parametrize("expression", ["x.argmax()", "x.argmin(0)", "x[[7, 1, 3]]"])
def test_only_bounds_checks_reach_the_host(expression):
    # Six checks of 64 bytes at most; a chunk has 240 bytes and there are four.
    check(expression, DEVICE, allowed_download=384)


def test_every_device(xpu_device):
    check("(x - x.mean(0)).rechunk(4)[1:] @ x.T", xk.Device(), scheduler="sync")


def test_numpy_chunks_move_in_and_out():
    x = da.from_array(HOST, 6).map_blocks(xk.asarray, device=DEVICE)
    assert "xpukern.Array" in repr(x)
    assert x.sum().compute().device == DEVICE
    back = x.map_blocks(np.asarray).compute()
    assert isinstance(back, np.ndarray)
    assert np.array_equal(back, HOST)


def test_a_small_slice_does_not_hold_its_chunk():
    x = da.from_array(xk.asarray(HOST), 6).persist()
    (piece,) = dask.compute(*x[:1, :1].to_delayed().ravel())
    assert piece.base is None


def test_sizeof_counts_own_elements_and_computes_nothing():
    x = xk.ones((1000, 100), xk.float32)
    views = [x, x[:10], x[:0], xk.broadcast_to(x[0], (10**9, 100))]
    with counting() as counts:
        sizes = [sizeof(view) - sys.getsizeof(x[:0]) for view in views]
    assert sizes == [400_000, 4000, 0, 400]
    assert counts["launches"] == counts["bytes_to_host"] == 0


def test_tokens_follow_the_contents(xpu_device):
    x = xk.asarray(HOST)
    token = tokenize(x, ensure_deterministic=True)
    assert token == tokenize(xk.asarray(HOST)) == tokenize(x.copy())
    swapped = HOST.copy()
    swapped[0, :2] = swapped[0, 1::-1]
    others = [xk.asarray(swapped), x.reshape(10, 12), x.view(xk.int64), x[:0], x[::-1], -x]
    others += [xk.asarray(0.0), xk.asarray(-0.0), x.to(DEVICE), x.view(xk.complex128)]
    assert len({token, *map(tokenize, others)}) == len(others) + 1
    x[7, 3] = np.nextafter(HOST[7, 3], 9)
    assert tokenize(x) != token


def test_a_token_reads_every_slab_and_downloads_none(monkeypatch):
    monkeypatch.setattr(_dask, "_DIGEST_SLAB", 1000)
    ones = [xk.asarray(np.eye(1, 2500, place, np.int8)) for place in (0, 999, 1000, 2000, 2499)]
    with counting() as counts:
        assert len(set(map(tokenize, ones))) == len(ones)
    assert counts["bytes_to_host"] == len(ones) * 3 * 16


@pytest.mark.parametrize("imports", ["xpukern, dask.array", "dask.array, xpukern"])
def test_registration_needs_no_call_and_no_order(imports):
    code = f"""if True:
        import {imports}
        x = dask.array.arange(4.0, chunks=2).map_blocks(xpukern.asarray, device="cpu")
        assert dask.array.chunk_types.is_valid_chunk_type(xpukern.Array)
        assert dask.array.dispatch.numel_lookup(x.compute()).device is xpukern.Device("cpu")
    """
    run_python(None, "-c", code)


def test_dask_is_optional():
    code = """
        import sys
        assert "dask" not in sys.modules
        sys.modules["distributed"] = None
        xk.distributed
    """
    assert "pip install 'xpukern[dask]'" in run_python(code, check=False).stderr
