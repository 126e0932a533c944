"""Libraries that work on the host take the arrays as they take NumPy's."""

import numpy as np
import pytest

import xpukern as xk

DATA = np.random.default_rng(0).random((12, 3))


def test_pandas(xpu_device):
    pd = pytest.importorskip("pandas")

    def frames(m):
        columns = pd.DataFrame({"a": m[:, 0], "b": m[:, 1] > 0.5}, index=m[:, 2])
        columns["c"] = m[:, 1]
        return pd.DataFrame(m), pd.Series(m[:, 0]).to_frame(), columns

    for actual, expected in zip(frames(xk.asarray(DATA)), frames(DATA), strict=True):
        pd.testing.assert_frame_equal(actual, expected)
    assert xk.asarray(pd.DataFrame(DATA)).tolist() == DATA.tolist()


PLOTS = {
    "plot": lambda axes, m: axes.plot(m[:, 0], m[:, 1:]),
    "scatter": lambda axes, m: axes.scatter(m[:, 0], m[:, 1], s=m[:, 2] * 50, c=m[:, 2]),
    "imshow": lambda axes, m: axes.imshow(m, vmin=m.min(), vmax=m.max()),
    "hist": lambda axes, m: axes.hist(m[:, 0], weights=m[:, 1]),
    "bar": lambda axes, m: axes.bar(m[:, 0], m[:, 1], yerr=m[:, 2]),
    "errorbar": lambda axes, m: axes.errorbar(m[:, 0], m[:, 1], m[:, 2]),
    "fill_between": lambda axes, m: axes.fill_between(m[:, 0], m[:, 1], m[:, 2]),
    "contourf": lambda axes, m: axes.contourf(m),
    "pcolormesh": lambda axes, m: axes.pcolormesh(m),
    "boxplot": lambda axes, m: axes.boxplot(m),
    "axhline": lambda axes, m: (axes.axhline(m.mean()), axes.set_ylim(m.min(), m.max())),
}


@pytest.mark.parametrize("name", PLOTS)
def test_matplotlib_draws_the_same_pixels(name):
    pytest.importorskip("matplotlib")
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure

    def pixels(m):
        canvas = FigureCanvasAgg(Figure((2, 2), 50))
        PLOTS[name](canvas.figure.subplots(), m)
        canvas.draw()
        return np.array(canvas.buffer_rgba())

    np.testing.assert_array_equal(pixels(xk.asarray(DATA)), pixels(DATA))
