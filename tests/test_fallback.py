"""NumPy computes what has no kernel."""

import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from support import assert_equal, counting, run_python

import xpukern as xk

pytestmark = pytest.mark.usefixtures("allow_fallback")


def test_results_return_to_the_device(xpu_device):
    a = np.array([[2.0, 1], [1, 3]])
    x = xk.asarray(a)
    with xk.config(device="cpu"), counting(xpu_device) as growth:
        decomposition, determinant = np.linalg.eigh(x), np.linalg.det(x)
        made = np.identity(2, like=x)
    assert growth["fallbacks"] == (3 if xpu_device.type == "xpu" else 0)
    assert decomposition.eigenvalues.device is determinant.device is made.device is xpu_device
    assert_equal(decomposition.eigenvectors, np.linalg.eigh(a).eigenvectors)
    assert determinant.shape == ()


def test_other_results_stay_as_they_are(xpu_device):
    x = xk.asarray([1.0, 2])
    assert np.array_equiv(x, x) is True
    assert np.array2string(x) == "[1. 2.]"
    assert type(np.i0(x).numpy()) is np.ndarray


def test_it_warns_once_per_function_at_the_callers_line():
    code = """
        x = xk.asarray([2, 1])
        for _ in range(2):
            np.i0(x), x.choose([1, 2, 3]), np.i0(x.to("cpu")), np.sinc(x.to("cpu"))
    """
    lines = run_python(code, PYTHONWARNINGS="always::UserWarning").stderr.splitlines()
    assert [line.split(" has no kernel for xpu:0")[0] for line in lines] == [
        "<string>:5: FallbackWarning: i0",
        "<string>:5: FallbackWarning: ndarray.choose",
    ]


def test_it_can_be_an_error(xpu):
    x = xk.asarray([2, 1])
    with xk.config(fallback="error"), pytest.raises(xk.FallbackError, match=f"partition .* {xpu}"):
        x.partition(0)
    assert x.tolist() == [2, 1]


def test_numpy_calls_use_kernels_and_metadata_where_they_exist(xpu):
    x = xk.asarray([1.0, 2])
    with xk.config(fallback="error"), counting(xpu) as growth:
        results = [np.add(x, x), np.amax(x), np.zeros_like(x), np.divmod(x, 2)[1], np.reshape(x, 2)]
        np.copyto(x, results[0])
        facts = np.shape(x), np.ndim(x), np.size(x), np.result_type(x, 1), np.iscomplexobj(x)
    assert facts == ((2,), 1, 2, np.float64, False)
    assert growth["bytes_to_host"] == 0
    assert [type(each) for each in results] == [xk.Array] * 5
    assert x.tolist() == [2, 4]


def test_changed_arguments_are_written_back(xpu_device):
    a = np.arange(12.0).reshape(3, 4)[:, ::-1].copy()
    x = xk.asarray(a, copy=True)
    doubled = x * 2
    expected = a * 2
    for each in (a, x):
        each[1].partition(range(4))
        np.fill_diagonal(each[:, 1:], -1)
        np.add.at(each, ([0, 0], [0, 0]), 1)
        row = each[2]
        assert np.add.reduceat(each[0], [0, 2, 1, 3], out=row) is row
    assert_equal(x, a)
    assert_equal(doubled, expected)


def test_nothing_is_written_back_if_numpy_raises(xpu):
    x = xk.asarray([1, 2, 3])
    with pytest.raises(IndexError):
        np.add.at(x, [0, 9], 7)
    assert x.tolist() == [1, 2, 3]


def test_arguments_that_share_a_storage_share_one_copy(xpu):
    x = xk.asarray(np.arange(1000.0))
    with counting(xpu) as growth:
        assert not np.array_equiv(x[:600], x[400:])
    assert (growth["bytes_to_host"], growth["bytes_to_device"]) == (8000, 0)


def test_questions_about_shared_memory_move_no_data(xpu):
    x = xk.asarray(np.arange(1000.0))
    with xk.config(fallback="error"), counting(xpu) as growth:
        assert np.shares_memory(x[:600], x[400:]) and np.may_share_memory(x[::2], x[1::2])
        others = [x[1::2], xk.empty(5), x[:0], np.ones(2), xk.ones(2, device="cpu"), [1]]
        assert not any(np.shares_memory(x[::2], other) for other in others)
    assert growth["bytes_to_host"] == 0


def test_like_creates_on_the_device(xpu):
    x = xk.ones(1)
    with xk.config(fallback="error", device="cpu"):
        made = [np.asarray(np.ones(2), like=x), np.array(1, ndmin=2, like=x), np.tri(2, like=x)]
        made += [np.ascontiguousarray(1, like=x), np.arange(3, like=x), np.full(2, 7, like=x)]
    assert {each.device for each in made} == {xpu}
    expected = [[1, 1], [[1]], [[1, 0], [1, 1]], [1], [0, 1, 2], [7, 7]]
    assert [each.tolist() for each in made] == expected


def test_views_come_back_as_views(xpu_device):
    x = xk.ones((2, 2))
    np.rot90(x)[0] = 0
    assert x.tolist() == [[1, 0], [1, 0]]
    np.split(x[::-1], 2)[0][...] = 5
    assert x.tolist() == [[1, 0], [5, 5]]
    assert not np.diagonal(x).flags.writeable
    assert np.atleast_1d(x) is x


def test_read_only_and_empty_arguments(xpu_device):
    with pytest.raises(ValueError, match="read-only"):
        xk.broadcast_to(xk.ones(1), (3,)).partition(0)
    with warnings.catch_warnings(action="error"):
        assert np.i0(xk.zeros((0, 3))).shape == (0, 3)


def test_another_librarys_array_gets_its_turn():
    class Wrapper:
        def __array_ufunc__(self, *args, **kwargs):
            return "ufunc"

        def __array_function__(self, *args):
            return "function"

        def __radd__(self, other):
            return "operator"

    x, other = xk.ones(1), Wrapper()
    assert (np.add(x, other), np.kron(x, other), x + other) == ("ufunc", "function", "operator")


def test_threads_that_write_to_different_elements_keep_them_all(xpu):
    x = xk.zeros(200, xk.int32)

    def fill(start):
        with xk.config(fallback="allow"):
            for index in range(start, 200, 4):
                np.add.at(x, [index], 1)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(fill, range(4)))
    assert x.numpy().all()


def test_copyto_runs_on_the_device(xpu):
    x = xk.zeros(3, xk.int32)
    with xk.config(fallback="error"):
        np.copyto(x, 4)
        np.copyto(x, xk.asarray([1, 2, 3], xk.int8), where=np.array([True, False, True]))
        with pytest.raises(TypeError):
            np.copyto(x, 0.5)
    assert x.tolist() == [1, 4, 3]


def test_a_masked_array_keeps_its_mask():
    result = xk.ones(2, device="cpu") + np.ma.array([1, 2], mask=[False, True])
    assert result.tolist() == [2, None]
