"""The stored form of arrays."""

import itertools
import pickle
import pickletools
import tracemalloc

import numpy as np
import pytest
from support import DTYPES, assert_equal, counting, random_bits, random_values, run_python

import xpukern as xk

# Written by version 0.1.0, with protocols 2 and 5. Every release must read them: never edit them.
VERSION_1 = [
    b"\x80\x02cxpukern\n_load_array\n(K\x01X\x05\x00\x00\x00xpu:1X\x05\x00\x00\x00int16K\x02K\x03"
    b"\x86K\x01K\x00\x86c_codecs\nencode\nX\x0c\x00\x00\x00\x00\x00\x01\x00\x02\x00\x03\x00\x04\x00"
    b"\x05\x00X\x06\x00\x00\x00latin1\x86RtR.",
    b"\x80\x05\x95J\x00\x00\x00\x00\x00\x00\x00\x8c\x07xpukern\x8c\x0b_load_array\x93(K\x01\x8c\x05"
    b"xpu:1\x8c\x05int16K\x02K\x03\x86K\x01K\x00\x86\x96\x0c\x00\x00\x00\x00\x00\x00\x00\x00\x00"
    b"\x01\x00\x02\x00\x03\x00\x04\x00\x05\x00tR.",
]
STORED = np.array([[0, 2, 4], [1, 3, 5]], np.int16)
PROTOCOLS = range(pickle.HIGHEST_PROTOCOL + 1)


def round_trip(x, protocol=5):
    return pickle.loads(pickle.dumps(x, protocol))


@pytest.mark.parametrize("stored", VERSION_1, ids=["protocol 2", "protocol 5"])
def test_version_1_still_loads(stored):
    x = pickle.loads(stored)
    assert_equal(x, STORED)
    assert (x.device, x.strides) == ("xpu:1", (2, 4))


def test_a_pickle_names_nothing_but_the_loader():
    stored = pickle.dumps(xk.ones((2, 3), xk.bfloat16, device="cpu"), 3)
    names = [name for code, name, _ in pickletools.genops(stored) if code.name == "GLOBAL"]
    assert names == ["xpukern _load_array"]


def test_dtype_bits_and_device_are_kept(xpu_device):
    for dtype, protocol in itertools.product(DTYPES, PROTOCOLS):
        host = random_values(dtype, 24) if dtype.kind == "b" else random_bits(dtype, 24)
        x = xk.asarray(host.reshape(4, 6))
        with xk.config(device="xpu:1"):
            loaded = round_trip(x, protocol)
        assert (loaded.dtype, loaded.shape, loaded.device) == (dtype, (4, 6), x.device)
        assert loaded.tobytes() == host.tobytes()


@pytest.mark.parametrize("protocol", [4, 5])
@pytest.mark.parametrize("device", ["xpu:1", "cpu"])
def test_layouts(device, protocol):
    x = xk.asarray(random_values(np.float64, (3, 4, 5)), device=device)
    for axes in itertools.permutations(range(3)):
        assert round_trip(x.transpose(axes), protocol).strides == x.transpose(axes).strides
    views = [x.transpose(1, 2, 0), x[::-1, 1:, ::2], x[0, 0, ::2], x[1, 2, 3], x[:, :0], x * 2]
    for view in [*views, xk.broadcast_to(x[0, 0], (2, 5))]:
        loaded = round_trip(view, protocol)
        assert_equal(loaded, view.numpy())
        assert loaded.flags.writeable
        assert loaded.flags.c_contiguous or not view.flags.c_contiguous


def test_a_view_stores_only_its_elements():
    column = xk.ones((1000, 1000))[:, 3]
    with counting() as counts:
        stored = pickle.dumps(column)
    assert counts["bytes_to_host"] == column.nbytes < len(stored) < column.nbytes + 150


@pytest.mark.parametrize("protocol", [4, 5])
def test_a_loaded_array_is_writeable_and_independent(protocol):
    host = np.arange(3.0)
    for host.flags.writeable in (True, False):
        loaded = round_trip(xk.asarray(host, device="cpu"), protocol)
        loaded += 1
        assert (loaded.tolist(), host.tolist()) == ([1, 2, 3], [0, 1, 2])


@pytest.mark.parametrize(("device", "host_copies"), [("cpu", 0), ("xpu:0", 1)])
def test_protocol_5_makes_no_needless_copy(device, host_copies):
    x = xk.asarray(random_values(np.float64, (500, 400)).T, device=device)
    buffers = []
    tracemalloc.start()
    try:
        stored = pickle.dumps(x, 5, buffer_callback=buffers.append)
        loaded = pickle.loads(stored, buffers=buffers)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak // x.nbytes == host_copies
    assert_equal(loaded, x.numpy())
    assert pickle.loads(stored, buffers=[bytes(buffers[0])]).flags.writeable


def test_an_absent_device_gives_cpu_and_a_warning():
    with pytest.warns(UserWarning, match="xpu:9 is loaded on cpu") as caught:
        x = pickle.loads(VERSION_1[0].replace(b"xpu:1", b"xpu:9"))
    assert caught[0].filename == __file__
    assert_equal(x, STORED)
    assert (x.device, x.strides, x.flags.writeable) == ("cpu", (2, 4), True)


def test_a_machine_with_no_driver_can_load(tmp_path):
    code = f"import pickle; x = pickle.loads({VERSION_1[1]!r}); print(x.device, x.tolist())"
    result = run_python(code, OCL_ICD_VENDORS=tmp_path, OCL_ICD_FILENAMES="")
    assert result.stdout == f"cpu {STORED.tolist()}\n"
    assert "xpu:1 is loaded on cpu" in result.stderr


def test_a_generator_goes_on_with_its_stream_on_cpu():
    rng = xk.random.default_rng(5, device="xpu:1")
    rng.random(3)
    with pytest.warns(UserWarning, match="xpu:9 is loaded on cpu"):
        twin = pickle.loads(pickle.dumps(rng).replace(b"xpu:1", b"xpu:9"))
    assert twin.device == "cpu"
    assert_equal(twin.random(3), rng.random(3).numpy())


def test_an_unknown_version_is_named():
    with pytest.raises(ValueError, match="version 1, got version 2; a newer release"):
        xk._load_array(2, "other", "fields")


@pytest.mark.parametrize(
    "fields",
    [
        ("int16", (2, 3), (0, 1), bytes(10)),
        ("int16", (2, 3), (0, 0), bytes(8)),
        ("object", (1,), (0,), bytes(8)),
    ],
)
def test_damaged_fields_are_refused(fields):
    with pytest.raises(ValueError):
        xk._load_array(1, "xpu:0", *fields)
