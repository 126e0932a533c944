import ctypes
import gc
import weakref

import numpy as np
import pytest
from support import DTYPES, assert_equal, counting, random_values

import xpukern as xk

pytestmark = pytest.mark.skipif(
    np.lib.NumpyVersion(np.__version__) < "2.3.0", reason="NumPy's side needs DLPack 1.0"
)
NUMPY_DTYPES = [dtype for dtype in DTYPES if dtype.name != "bfloat16"]
VIEWS = [np.s_[...], np.s_[1:, ::2], np.s_[::-1, None, 2], np.s_[1, 2, ...], np.s_[:0]]


class Foreign:
    """Another library's array, which may claim to be on another device."""

    def __init__(self, array, device=(1, 0)):
        self.array, self.device = array, device

    def __dlpack_device__(self):
        return self.device

    def __dlpack__(self, **request):
        self.request = request
        return self.array.__dlpack__(**request)


class Legacy(Foreign):
    def __dlpack__(self, stream=None):
        return self.array.__dlpack__()


@pytest.mark.parametrize("dtype", NUMPY_DTYPES, ids=str)
def test_cpu_arrays_share_memory_both_ways(dtype):
    whole = random_values(dtype, (3, 5))
    for key in VIEWS:
        a = whole[key]
        x = xk.from_dlpack(a)
        back = np.from_dlpack(xk.asarray(whole, device="cpu")[key])
        assert x.device == "cpu"
        for each in (x, back):
            assert_equal(each, a)
            assert each.flags.writeable
            assert a.size == 0 or np.shares_memory(np.asarray(each), a)


def test_bfloat16_and_legacy_capsules():
    x = xk.asarray([1.5, -2], xk.bfloat16, device="cpu")
    for producer in (Foreign(x), Legacy(x)):
        y = xk.from_dlpack(producer)
        y[0] += 1
        assert_equal(y, x)
    assert x.tolist() == [3.5, -2]
    assert np.from_dlpack(Legacy(xk.arange(2, device="cpu"))).tolist() == [0, 1]


def test_the_read_only_flag_is_kept():
    a = np.arange(3)
    a.flags.writeable = False
    x = xk.from_dlpack(a)
    with pytest.raises(ValueError, match="read-only"):
        x[0] = 1
    assert not np.from_dlpack(x).flags.writeable
    with pytest.raises(BufferError, match="read-only"):
        x.__dlpack__()
    for copy in (xk.from_dlpack(a, copy=True), np.from_dlpack(x, copy=True)):
        copy[0] = 7
    assert a[0] == 0


@pytest.mark.parametrize("wrap", [Foreign, Legacy])
def test_memory_lives_as_long_as_its_last_user(wrap):
    a = np.arange(4.0)
    alive = weakref.ref(a)
    x = xk.from_dlpack(wrap(a))
    holders = [np.from_dlpack(wrap(x)), x.__dlpack__(), x.__dlpack__(max_version=(1, 0))]
    del a, x
    while holders:
        assert alive() is not None
        holders.pop()
        gc.collect()
    assert alive() is None


def test_a_copy_is_flagged():
    address = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
        ("PyCapsule_GetPointer", ctypes.pythonapi)
    )
    x = xk.ones(2, device="cpu")
    for array, copy, flags in [(x, None, 0), (x, True, 2), (x.to("xpu"), None, 2)]:
        capsule = array.__dlpack__(max_version=(1, 0), dl_device=(1, 0), copy=copy)
        words = (ctypes.c_uint64 * 4).from_address(address(capsule, b"dltensor_versioned"))
        assert words[3] == flags


def test_an_xpu_exchanges_through_copies(xpu):
    a = random_values(np.float64, (3, 4))
    x = xk.from_dlpack(a, device=xpu)
    assert x.device is xpu
    assert x.__dlpack_device__() == (4, x.device.index)
    assert_equal(np.from_dlpack(x.T, device="cpu"), a.T)
    assert_equal(xk.from_dlpack(x, device="cpu"), a)
    with counting() as growth:
        shared, copied = xk.from_dlpack(x, copy=False), xk.from_dlpack(x, copy=True)
        x[...] = 0
    assert growth["bytes_to_host"] == 0
    assert_equal(shared, np.zeros_like(a))
    assert_equal(copied, a)


def test_a_foreign_device_is_asked_for_a_host_copy():
    producer = Foreign(np.arange(3), device=(2, 0))
    assert_equal(xk.from_dlpack(producer, device="xpu"), np.arange(3))
    assert producer.request["dl_device"] == (1, 0)


def test_impossible_exchanges_raise_buffer_error():
    a, x, on_cpu = np.ones(2), xk.ones(2, device="xpu"), xk.ones(2, device="cpu")
    uneven = xk.asarray(np.zeros(3, "i4, i1")["f0"], device="cpu")
    for exchange in [
        lambda: np.from_dlpack(x),
        lambda: np.from_dlpack(x, device="cpu", copy=False),
        lambda: np.from_dlpack(uneven),
        lambda: on_cpu.__dlpack__(dl_device=(2, 0)),
        lambda: xk.from_dlpack(x, device="cpu", copy=False),
        lambda: xk.from_dlpack(a, device="xpu", copy=False),
        lambda: xk.from_dlpack(np.ones((1,) * 33)),
        lambda: xk.from_dlpack(Foreign(a, device=(2, 0))),
    ]:
        with pytest.raises(BufferError):
            exchange()
    with pytest.raises(ValueError, match="stream"):
        on_cpu.__dlpack__(stream=1)
    with pytest.raises(AttributeError):
        xk.from_dlpack([1, 2])


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


@pytest.mark.parametrize("name", ["bool", "int32", "float16", "bfloat16", "float64", "complex64"])
def test_pytorch_shares_cpu_memory(torch, name):
    tensor = torch.zeros((2, 3), dtype=getattr(torch, name))
    x = xk.from_dlpack(tensor.T)
    x[2, 1] = 1
    assert (x.dtype, x.shape, tensor[1, 2].item()) == (getattr(xk, name), (3, 2), 1)
    back = torch.from_dlpack(x[1:])
    back[0, 0] = 1
    assert (back.dtype, tensor[0, 1].item()) == (tensor.dtype, 1)


def test_pytorch_and_an_xpu(torch):
    x = xk.from_dlpack(torch.arange(4.0), device="xpu")
    assert (x.device, x.dtype) == ("xpu:0", xk.float32)
    with pytest.raises(BufferError):
        torch.from_dlpack(x)
    assert torch.from_dlpack(x.to("cpu")).tolist() == [0, 1, 2, 3]


def test_pytorch_on_cuda(torch):
    if not torch.cuda.is_available() or torch.__version__ < "2.9":
        pytest.skip("needs a CUDA device, and a PyTorch that copies to the host when asked")
    tensor = torch.arange(4, device="cuda")
    with pytest.raises(BufferError):
        xk.from_dlpack(tensor)
    assert_equal(xk.from_dlpack(tensor, device="xpu"), np.arange(4))
    assert xk.from_dlpack(tensor.cpu().pin_memory()).device == "cpu"
