"""SciPy's Array API code gives the same results for these arrays as for NumPy's."""

import numpy as np
import pytest
from support import device_without_fp64

import xpukern as xk

scipy = pytest.importorskip("scipy", minversion="1.17")

from scipy import cluster, fft, signal, special, stats  # noqa: E402

pytestmark = [pytest.mark.reference_drivers, pytest.mark.usefixtures("allow_fallback")]

# `x` and `y` are vectors, `p` has values in (0, 1), and `m` is a matrix.
SAMPLES = """
    stats.describe(x); stats.zscore(m); stats.gmean(p); stats.entropy(p); stats.rankdata(x)
    stats.ttest_ind(x, y); stats.pearsonr(x, y); stats.iqr(x); stats.mode(x // 1); stats.sem(m)
    special.logsumexp(m, axis=1); special.softmax(x); special.erf(x); special.expit(x)
    special.gammaln(p); special.xlogy(x, p); special.ndtri(p); special.rel_entr(p, p[::-1])
    fft.fft(x); fft.irfft(fft.rfft(x)); fft.fftn(m); fft.dct(x); fft.fftshift(m)
    cluster.vq.whiten(m); cluster.vq.vq(m, m[:3]); cluster.vq.kmeans2(m, m[:2], minit="matrix")
    cluster.hierarchy.linkage(m, "ward"); cluster.hierarchy.fclusterdata(m, 1)
    signal.convolve(x, y[:5]); signal.fftconvolve(x, y); signal.correlate(x, y); signal.detrend(x)
    signal.lfilter(p[:3], p[:1], x); signal.hilbert(x); signal.resample(x, 10); signal.medfilt(x)
"""


def leaves(result):
    return [result] if hasattr(result, "dtype") else [y for x in result for y in leaves(x)]


def evaluate(sample, convert):
    rng = np.random.default_rng(0)
    data = {"x": rng.normal(size=24), "y": rng.normal(size=24), "p": rng.random(24)}
    data["m"] = rng.normal(size=(8, 3))
    modules = {"cluster": cluster, "fft": fft, "signal": signal, "special": special, "stats": stats}
    return leaves(eval(sample, modules | {name: convert(each) for name, each in data.items()}))


@pytest.mark.parametrize(
    "sample", [each.strip() for each in SAMPLES.strip().replace("\n", ";").split(";")]
)
def test_sample_matches_numpy_input(sample):
    device = device_without_fp64()
    # SciPy makes many of its arrays without naming a device.
    with xk.config(device=device):
        results = evaluate(sample, xk.asarray)
    for actual, expected in zip(results, evaluate(sample, np.asarray), strict=True):
        assert actual.device is device
        xk.testing.assert_close(actual, np.asarray(expected), rtol=1e-11, atol=1e-13)
