"""`xk.linalg` and `xk.fft`, and NumPy's functions of the same names."""

import numpy as np
import pytest
from support import assert_equal, counting, random_values, run_python

import xpukern as xk
from xpukern.testing import assert_close

INF = np.inf


def check(cases, *arrays, **tolerances):
    """Each case takes a namespace and arrays. NumPy's functions must reach the same code."""
    uploaded = [xk.asarray(a) for a in arrays]
    for case in cases:
        for namespace in (xk, np):
            result = case(namespace, *uploaded)
            assert result.device is xk.Device()
            assert_close(result, np.asarray(case(np, *arrays)), **tolerances)


def test_norms(xpu_device):
    cases = [
        lambda xp, x, p=p: xp.linalg.vector_norm(x, axis=-1, ord=p)
        for p in (2, 1, 0, INF, -INF, 3, -1.5)
    ]
    cases += [
        lambda xp, x, p=p: xp.linalg.matrix_norm(x, ord=p, keepdims=p == 1)
        for p in ("fro", 1, -1, INF, -INF)
    ]
    cases += [
        lambda xp, x: xp.linalg.norm(x),
        lambda xp, x: xp.linalg.norm(x, keepdims=True),
        lambda xp, x: xp.linalg.norm(x, 1, (2, 1)),
        lambda xp, x: xp.linalg.norm(x[0, 0], INF),
        lambda xp, x: xp.linalg.vector_norm(x, axis=(1, 2), keepdims=True),
    ]
    check(cases, random_values(np.float32, (2, 3, 5)), rtol=1e-5)


@pytest.mark.parametrize("dtype", [np.int8, np.complex64])
def test_norms_are_real_floats(xpu_device, dtype):
    check([lambda xp, x: xp.linalg.norm(x)], random_values(dtype, 30), rtol=1e-6)


def test_half_norms_do_not_overflow_on_the_way(xpu_device):
    assert_equal(xk.linalg.norm(xk.full(4, 300, xk.float16)), np.array(600, np.float16))


def test_norms_of_nothing_are_zero(xpu_device):
    empty = xk.zeros((0, 0), xk.float32)
    assert xk.linalg.vector_norm(empty, ord=INF).item() == 0
    assert xk.linalg.matrix_norm(empty, ord=1).item() == 0


def test_products_and_diagonals(xpu_device):
    a, b = (random_values(np.int32, (2, 3, 3), seed) % 5 for seed in (1, 2))
    cases = [lambda xp, x, y, n=n: xp.linalg.matrix_power(x, n) for n in (0, 1, 2, 11)]
    cases += [
        lambda xp, x, y: xp.linalg.cross(x, y[0, 0]),
        lambda xp, x, y: xp.linalg.cross(x, y, axis=-2),
        lambda xp, x, y: xp.cross(x[0, 0], y[0, 0]),
        lambda xp, x, y: xp.cross(x, y, 1, 2, 0),
        lambda xp, x, y: xp.linalg.diagonal(x, offset=1),
        lambda xp, x, y: xp.linalg.trace(x, offset=-1),
        lambda xp, x, y: xp.trace(x, 7),
        lambda xp, x, y: x.trace(0, 1, 2),
        lambda xp, x, y: xp.linalg.matmul(x, xp.linalg.matrix_transpose(y)),
        lambda xp, x, y: xp.linalg.outer(x[0, 0], y[0, 0]),
        lambda xp, x, y: xp.linalg.tensordot(x, y[0], axes=1),
        lambda xp, x, y: xp.linalg.vecdot(x, y),
        lambda xp, x, y: xp.linalg.multi_dot([x[0, 0], x[1], y[0], y[1]]),
    ]
    check(cases, a, b)


def test_multi_dot_takes_the_cheapest_order():
    # From the left, the first product would not fit in any memory.
    column = xk.ones((2**20, 1), xk.float32)
    assert xk.linalg.multi_dot([column, column.T, column])[-1, 0].item() == 2**20


def test_frequencies_and_shifts(xpu_device):
    for n in (1, 6, 7):
        assert_equal(xk.fft.fftfreq(n, d=0.1), np.fft.fftfreq(n, 0.1))
        assert_equal(xk.fft.rfftfreq(n, dtype=xk.float32), np.fft.rfftfreq(n).astype(np.float32))
    cases = [
        lambda xp, x: xp.fft.fftshift(x),
        lambda xp, x: xp.fft.ifftshift(x),
        lambda xp, x: xp.fft.fftshift(x, axes=-1),
    ]
    check(cases, random_values(np.float32, (4, 5)))


def test_factorisations_and_transforms_use_the_fallback(allow_fallback):
    a = random_values(np.float64, (4, 4))
    a = a @ a.T
    x = xk.asarray(a)
    extra = {"solve": 1, "lstsq": 1, "tensorsolve": 1}
    on_device = {function.__name__ for function in xk.linalg.ON_DEVICE} | {"LinAlgError"}
    calls = [("linalg", name) for name in xk.linalg.__all__ if name not in on_device]
    calls += [("fft", name) for name in xk.fft.__all__ if not name.endswith(("freq", "shift"))]
    for module, name in calls:
        options = {"ind": 1} if name == "tensorinv" else {}
        with counting() as growth:
            actual = getattr(getattr(xk, module), name)(x, *[x[0]] * extra.get(name, 0), **options)
        expected = getattr(getattr(np, module), name)(a, *[a[0]] * extra.get(name, 0), **options)
        assert growth["fallbacks"] == 1, name
        pairs = zip(actual, expected, strict=True) if isinstance(actual, tuple) else None
        for got, wanted in pairs or [(actual, expected)]:
            assert got.device is x.device
            assert_equal(got, np.asarray(wanted, complex if name in ("eig", "eigvals") else None))
    assert np.linalg.eigvals(x).dtype == np.linalg.eigvals(a).dtype
    check([lambda xp, x: xp.linalg.norm(x, "nuc"), lambda xp, x: xp.linalg.matrix_power(x, -1)], a)


@pytest.mark.parametrize(
    "mistake",
    [
        lambda xp, x: xp.linalg.norm(x, 3),
        lambda xp, x: xp.linalg.norm(x[0], "fro"),
        lambda xp, x: xp.linalg.norm(x[None], 1),
        lambda xp, x: xp.linalg.norm(x, axis=(0, 0)),
        lambda xp, x: xp.linalg.matrix_norm(x[0]),
        lambda xp, x: xp.linalg.matrix_power(x, 2),
        lambda xp, x: xp.linalg.matrix_power(x[:, :2], 1.5),
        lambda xp, x: xp.linalg.cross(x, x),
        lambda xp, x: xp.linalg.outer(x, x),
        lambda xp, x: xp.linalg.multi_dot([x]),
        lambda xp, x: xp.trace(x[0]),
        lambda xp, x: xp.fft.fftfreq(2.5),
        lambda xp, x: xp.fft.fftshift(x, 2),
    ],
)
def test_mistakes_raise_what_numpy_does(mistake):
    with pytest.raises((ValueError, TypeError, IndexError)) as expected:
        mistake(np, np.ones((2, 4)))
    with pytest.raises(expected.type):
        mistake(xk, xk.ones((2, 4)))


def test_the_extensions_load_on_first_use():
    run_python("""
        import sys
        assert not {"xpukern.linalg", "xpukern.fft", "numpy.fft"} & set(sys.modules)
        xk.set_config(fallback="error")
        assert np.fft.fftshift(xk.asarray([7])).tolist() == [7]
        from xpukern.linalg import norm
        assert xk.linalg.norm is norm
    """)
