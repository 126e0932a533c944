"""Statistics, padding and closeness: each expression is evaluated with NumPy and on a device."""

import copy
import warnings

import numpy as np
import pytest
from support import DTYPES, assert_equal, random_values

import xpukern as xk

nan, inf = np.nan, np.inf
CLEAN = random_values(np.float64, (5, 8))
HOLES = np.where(random_values(bool, (5, 8), 1) & random_values(bool, (5, 8), 2), nan, CLEAN)
HOLES[0], HOLES[1], HOLES[2, :2], HOLES[3, 0] = CLEAN[0], nan, (inf, -inf), inf
ARRAYS = {
    "a": CLEAN,
    "h": HOLES,  # Rows with no NaN, only NaNs, and infinities.
    "c": np.where(CLEAN > 1, nan, CLEAN).reshape(5, 2, 4)[::-1].transpose(2, 0, 1),
    "i": random_values(np.int8, (5, 8)) // 2,
    "w": np.arange(1.0, 9.0),
    "e": np.zeros((0, 3)),
    "s": np.array(2.5),
}
METHODS = """inverted_cdf averaged_inverted_cdf closest_observation interpolated_inverted_cdf hazen
    weibull linear median_unbiased normal_unbiased lower higher midpoint nearest""".split()  # noqa: SIM905
NAN_REDUCTIONS = [f"nan{name}" for name in ("sum", "prod", "mean", "var", "std", "min", "max")]
REDUCTIONS = [*NAN_REDUCTIONS, "median", "nanmedian", "ptp", "average", "count_nonzero"]
PAD_MODES = ["constant", "edge", "wrap", "reflect", "symmetric", "linear_ramp"]
PAD_MODES += ["maximum", "minimum", "mean", "median"]


def on_device(array):
    """With the same order of axes in memory."""
    order = np.argsort(np.abs(array.strides))[::-1]
    return xk.array(array.transpose(order).copy()).transpose(np.argsort(order).tolist())


def check(expression, arrays=ARRAYS):
    """NumPy's result or NumPy's kind of error, with no warning and no change to the operands."""
    moved = {name: on_device(arrays[name]) for name in arrays}
    scope = {"np": np, "nan": nan, "inf": inf}
    try:
        with warnings.catch_warnings(action="ignore"):
            expected = eval(expression, scope | {"new": np.empty} | copy.deepcopy(arrays))
    except (ArithmeticError, LookupError, RuntimeError, TypeError, ValueError) as error:
        public = next(kind for kind in type(error).__mro__ if "._" not in kind.__module__)
        with pytest.raises(public):
            eval(expression, scope | {"new": xk.empty} | moved)
        return
    actual = eval(expression, scope | {"new": xk.empty} | moved)
    pairs = zip(actual, expected, strict=True) if type(expected) is tuple else [(actual, expected)]
    for got, wanted in pairs:
        if type(wanted) is bool:
            assert got is wanted, expression
            continue
        assert got.device == xk.Device(), expression
        tolerance = 32 * float(np.finfo(got.dtype).eps) if got.dtype.kind in "fc" else 0
        try:
            xk.testing.assert_close(got, np.asarray(wanted), rtol=tolerance, atol=tolerance)
        except AssertionError as error:
            raise AssertionError(f"{expression}: {error}") from None
    for name, array in arrays.items():
        assert_equal(moved[name], array)


def check_all(expressions, **fields):
    for expression in expressions.format(**fields).replace("\n", ";").split(";"):
        if expression.strip():
            check(expression.strip())


@pytest.fixture(params=["xpu", "cpu"])
def plain_device(request):
    """Compositions are the same code on every xpu, so most need only one."""
    with xk.config(device=request.param):
        yield


@pytest.mark.parametrize("name", REDUCTIONS)
def test_reductions(plain_device, name):
    cases = """
        np.{f}(h, 1); np.{f}(a); np.{f}(a=h, axis=-1, keepdims=True); np.{f}(c, (2, 0)); np.{f}(s)
        np.{f}(e, 0); np.{f}(e); np.{f}(i, 1); np.{f}(a, 2); np.{f}(a, (1, 1)); np.{f}(a, 0.5)
        np.{f}(h, 1, out=new(5, 'f4')); np.{f}(h, 1, out=new(4))
    """
    check_all(cases, f=name)


@pytest.mark.parametrize("name", NAN_REDUCTIONS)
def test_keywords_of_nan_reductions(plain_device, name):
    cases = """
        np.{f}(h, 1, initial=2); np.{f}(h, 1, initial=2, where=w > 2); np.{f}(h, 1, where=w > 2)
        np.{f}(e, 0, initial=2); np.{f}(h, 1, dtype='f4'); np.{f}(a, out=new((), int)).shape == ()
    """
    check_all(cases, f=name)


def test_more_nan_functions(plain_device):
    check_all("""
        np.nanvar(h, 1, ddof=6); np.nanstd(h, 1, correction=1.5); np.nanvar(h, ddof=1, correction=1)
        np.nanvar(h, 1, mean=a[:, :1]); np.nanmean(h, dtype=int); np.nanvar(i, 1, ddof=8)
        np.nansum(np.full_like(w, 6e4, 'f2'), out=new(())); np.nanmedian(np.full_like(w, 1e308)[1:])
        np.nancumsum(h, 1); np.nancumprod(h, 1); np.nancumsum(c); np.nancumsum(e, 0)
        np.nancumsum(s)
        np.nancumprod(h, 1, out=new((5, 8))); np.nancumsum(h, 2)
        np.nanargmin(h, 0); np.nanargmax(h, 0, keepdims=True); np.nanargmax(h, 1); np.nanargmin(h)
        np.nanargmin(e, 0); np.nanargmin(e, 1); np.nanargmax(s); np.nanargmax(h, 0, new(8, int))
    """)


@pytest.mark.parametrize("method", METHODS)
def test_quantile_methods(plain_device, method):
    cases = """
        np.quantile(a, np.arange(81) / 80, 1, method='{m}')
        np.quantile(h, [0, .3, 1], 1, method='{m}')
        np.nanpercentile(h, np.arange(101), 1, method='{m}'); np.quantile(s, .5, method='{m}')
        np.percentile(i, 37, 1, method='{m}')
    """
    check_all(cases, m=method)


@pytest.mark.parametrize("name", ["quantile", "nanquantile"])
def test_quantile_arguments(plain_device, name):
    cases = """
        np.{f}(c, [.1, .9, 1], (0, 2), keepdims=True); np.{f}(a=a, q=w / 8, axis=0)
        np.{f}(h, [.2, .7], 1, new((2, 5))); np.{f}(i, 1, 1); np.{f}(e, .5); np.{f}(a, 1.5)
        np.{f}(a, nan); np.{f}(a, .5, 2); np.{f}(a, .5, method='best'); np.{f}(a * 1j, .5)
        np.{f}(a, 'x'); np.{f}(a, [[[.5]]]); np.{f}(a, [.5], 1, new(4)); np.{f}(h, [[.1], [1]], 1)
        np.{f}(a.astype('f4'), .3, 1); np.{f}(a.astype('f4'), [.3], 1)
        np.{f}(a[:1, :6], np.float32(.6), 1, method='higher')
    """
    check_all(cases, f=name)


def test_quantiles_where_numpy_does_worse():
    assert xk.quantile(xk.asarray([-128, 127], xk.int8), 0.25).item() == -64.25
    assert xk.quantile(xk.asarray([False, True]), 0.25).item() == 0.25
    assert_equal(xk.nanquantile(xk.zeros((0, 3)), [0.1, 0.2], 0), np.full((2, 3), nan))
    assert xk.quantile(xk.zeros((0, 3)), [0.1, 0.2], 1).shape == (2, 0)
    assert xk.median(xk.zeros((0, 3)), 1).shape == (0,)


@pytest.mark.parametrize("mode", PAD_MODES)
def test_pad_modes(plain_device, mode):
    cases = """
        np.pad(h, ((2, 1), (3, 4)), '{m}'); np.pad(i, ((2, 1), (3, 4)), '{m}'); np.pad(s, 2, '{m}')
        np.pad(w[:3], (17, 30), '{m}'); np.pad(w[:1], 3, '{m}'); np.pad(a, 0, '{m}')
        np.pad(e, ((0, 0), (1, 2)), '{m}'); np.pad(e, 1, '{m}'); np.pad(w, 1, '{m}', other=1)
    """
    check_all(cases, m=mode)


def test_pad_arguments(plain_device):
    check_all("""
        np.pad(c, [[1], [0], [2]], constant_values=((1, 2), (3, 4), (5, nan)))
        np.pad(array=w, pad_width=(1, 2), constant_values=s); np.pad(i, 1, constant_values=2.7)
        np.pad(w[:3] ** 2, (9, 14), 'reflect', reflect_type='odd')
        np.pad(w[:3] ** 2, (9, 14), 'symmetric', reflect_type='odd')
        np.pad(i, ((2, 1), (3, 4)), 'linear_ramp', end_values=(7, -9))
        np.pad(a, 2, 'mean', stat_length=((1, 2), (3, 99))); np.pad(w, 1, 'mean', stat_length=0)
        np.pad(w, 1, 'maximum', stat_length=0); np.pad(w, 1, 'median', stat_length=-1)
        np.pad(w, 2, 'empty')[2:-2]; np.pad(a.T, 1).flags.f_contiguous
        np.pad(i, 1, constant_values=nan); np.pad(i, 1, constant_values=300)
        np.pad(w, -1); np.pad(w, 1.0); np.pad(a, (1, 2, 3)); np.pad(w, 1, 'other')
    """)
    assert_equal(xk.pad(xk.ones((1, 1)), {-1: (1, 2)}), np.array([[0.0, 1, 0, 0]]))


def test_closeness(plain_device):
    check_all("""
        np.isclose(h, h * (1 + a * 1e-5)); np.isclose(h, -h, equal_nan=True); np.isclose(h, inf)
        np.isclose(1, a, w.tolist(), 0); np.isclose(i, 3, atol=9); np.isclose(s, s)
        np.isclose(e, 0)
        np.isclose(i, i[0], .5); np.isclose(w, [1, 2]); np.isclose(a * 1j, a, 1.5)
        np.isclose(np.full_like(s, .1, 'f4'), .1, 0, 0); np.isclose(nan, h, equal_nan=True)
        np.allclose(h, h); np.allclose(h, h, equal_nan=True); np.allclose(e, 1)
        np.allclose(a, a + 1)
        np.array_equal(h, h); np.array_equal(h, h + 0, True); np.array_equal(h, a, True)
        np.array_equal(w, w[None]); np.array_equal(w, list(range(1, 9))); np.array_equal(e, e)
        np.array_equal(s, 2.5); np.array_equal(s, None); np.array_equal(w, [[1], [2, 3]])
    """)


def test_averages_and_covariances(plain_device):
    check_all("""
        np.average(a, 1, w, True); np.average(i, 1, w, keepdims=True); np.average(a, None, a * a)
        np.average(c, (2, 0), w.reshape(2, 4), True); np.average(a, 1, None, True)
        np.average(a, None, w); np.average(a, 0, w); np.average(w[:2], 0, [1, -1])
        np.cov(a); np.cov(a, rowvar=False, bias=True); np.cov(w); np.cov(w, a, ddof=3); np.cov(h)
        np.cov(a.T, w, False); np.cov(a, fweights=w); np.cov(a, aweights=w / 3); np.cov(s)
        np.cov(e)
        np.cov(a, None, True, False, 2, w, w / 3); np.cov(a, ddof=9)
        np.cov(a + 1j * a[::-1], aweights=w)
        np.cov(i, dtype='f4'); np.cov(e.T); np.cov(c); np.cov(a, ddof=.5); np.cov(a, w[1:])
        np.cov(a, fweights=w / 3); np.cov(a, fweights=-w); np.cov(a, aweights=w[1:])
        np.cov(a, aweights=a)
        np.cov(a, aweights=w * 0); np.cov(a, dtype=int)
        np.corrcoef(a); np.corrcoef(w, -w); np.corrcoef(w); np.corrcoef(h); np.corrcoef(a, w * 0)
        np.corrcoef(a + 1j * a[::-1]); np.corrcoef(e); bool(abs(np.corrcoef(a, a * 3)).max() <= 1)
    """)


def test_diff(plain_device):
    check_all("""
        np.diff(h); np.diff(a, 2, 0); np.diff(a, 0); np.diff(a, 99); np.diff(a > 0); np.diff(e)
        np.diff(i, prepend=0); np.diff(a, 1, 0, a[:2], s); np.diff(w, append=[1, 2]); np.diff(s)
        np.diff(a, -1); np.diff(a, 1, 2); np.diff(a, prepend=w)
    """)


EVERY_FAMILY = """np.nansum(x, 1); np.nanvar(x, 1); np.nanmax(x, 1); np.nanmedian(x, 1); np.diff(x)
    np.nanquantile(x, .3, 1, method='lower'); np.pad(x[0], 2, 'mean'); np.isclose(x, x[0])"""


@pytest.mark.parametrize("dtype", [each for each in DTYPES if each.kind != "V"], ids=str)
def test_every_dtype(dtype):
    """On cpu, since the kernels underneath have tests for every dtype."""
    x = ARRAYS["c"][..., 0] if dtype.kind in "fc" else np.abs(ARRAYS["i"])
    more = "np.median(x); np.nanmean(x); np.nanprod(x); np.cov(x); np.average(x[1], 0, x[1] * x[1])"
    with xk.config(device="cpu"):
        for expression in f"{EVERY_FAMILY}; {more}".replace("\n", ";").split(";"):
            check(expression.strip(), {"x": x.astype(dtype)})


def test_every_device(xpu):
    for expression in f"{EVERY_FAMILY}; np.nanquantile(x, .3, 1)".replace("\n", ";").split(";"):
        check(expression.strip(), {"x": HOLES})


@pytest.mark.parametrize("dtype", [np.float16, xk.bfloat16], ids=["float16", "bfloat16"])
def test_half_types_keep_their_dtype_and_accumulate_wider(plain_device, dtype):
    x = xk.asarray(np.tile([512, nan, 1536], 500), dtype)
    results = [xk.nanmean(x), xk.nanmedian(x), xk.nanquantile(x, 0.5), xk.nanstd(x)]
    results.append(xk.average(x[::3], weights=x[2::3]))
    assert [(each.dtype, each.item()) for each in results] == [(dtype, 1024)] * 3 + [
        (dtype, 512)
    ] * 2


@pytest.mark.parametrize(
    "expression",
    """np.nansum(x, 0, out=y); np.nanvar(x, mean=y); np.nanmean(x, where=y); np.median(x, out=y);
    np.quantile(x, y); np.pad(x, 1, constant_values=y); np.isclose(x, 1, y); np.allclose(x, y);
    np.array_equal(x, y); np.cov(x, y); np.cov(x, aweights=y); np.corrcoef(x, y);
    np.diff(x, append=y); np.ptp(x, out=y); np.nanargmax(x, out=y)""".split(";"),  # noqa: SIM905
    ids=str.strip,
)
def test_the_device_rule(expression):
    with pytest.raises(xk.DeviceMismatchError):
        eval(expression.strip(), {"np": np, "x": xk.ones(2), "y": xk.ones(2, device="cpu")})


def test_weighted_quantiles_and_callable_modes_fall_back(allow_fallback):
    check("np.quantile(a, .3, 1, method='inverted_cdf', weights=w)")
    check("np.pad(w, 2, lambda vector, widths, axis, options: vector.__imul__(options['k']), k=2)")
