"""scikit-learn's own Array API check, for every estimator that declares support."""

import warnings

import numpy as np
import pytest
from support import device_without_fp64

import xpukern as xk

sklearn = pytest.importorskip("sklearn", minversion="1.9")

from sklearn.decomposition import PCA  # noqa: E402
from sklearn.linear_model import LogisticRegression, Ridge  # noqa: E402
from sklearn.pipeline import make_pipeline  # noqa: E402
from sklearn.preprocessing import LabelEncoder, StandardScaler  # noqa: E402
from sklearn.utils import get_tags  # noqa: E402
from sklearn.utils._test_common import instance_generator  # noqa: E402
from sklearn.utils.estimator_checks import check_array_api_input  # noqa: E402

pytestmark = [
    pytest.mark.reference_drivers,
    pytest.mark.usefixtures("allow_fallback"),
    # scikit-learn remarks on its check's own tiny data and few iterations.
    pytest.mark.filterwarnings("ignore::UserWarning", "ignore::scipy.linalg.LinAlgWarning"),
]


def supported_estimators():
    """As scikit-learn sets them up for this check. It applies only to those that take a matrix."""
    # Some of the others are deprecated, or cannot be built without arguments.
    with warnings.catch_warnings(action="ignore"):
        instances = [
            each
            for default in instance_generator._tested_estimators()
            for each in instance_generator._yield_instances_for_check(
                check_array_api_input, default
            )
        ]
    tagged = zip(instances, map(get_tags, instances), strict=True)
    return [each for each, tags in tagged if tags.array_api_support and tags.input_tags.two_d_array]


@pytest.fixture(params=["Rusticl", "second PoCL"])
def device(request):
    return device_without_fp64() if request.param == "Rusticl" else xk.Device("xpu:1")


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("estimator", supported_estimators(), ids=lambda each: type(each).__name__)
def test_estimator_passes_the_array_api_check(estimator, dtype, device):
    check_array_api_input(type(estimator).__name__, estimator, "xpukern", str(device), dtype)


def test_label_encoder(device):
    labels = xk.asarray([7, 3, 7, 5], device=device)
    with sklearn.config_context(array_api_dispatch=True):
        encoder = LabelEncoder().fit(labels)
        codes = encoder.transform(labels)
        restored = encoder.inverse_transform(codes)
    assert codes.device is restored.device is device
    assert (codes.tolist(), restored.tolist()) == ([2, 0, 2, 1], [7, 3, 7, 5])


@pytest.mark.parametrize("model", [Ridge(solver="svd"), LogisticRegression()], ids=repr)
def test_a_pipeline_predicts_as_with_numpy(model):
    """The check compares only shapes, dtypes and devices."""
    device = device_without_fp64()
    data = np.random.default_rng(0).standard_normal((30, 10))
    labels = (data[:, 0] > data[:, 1]).astype(int)
    pipeline = make_pipeline(StandardScaler(), PCA(4, svd_solver="full"), model)
    expected = sklearn.clone(pipeline).fit(data, labels)
    x, y = xk.asarray(data, device=device), xk.asarray(labels, device=device)
    with sklearn.config_context(array_api_dispatch=True):
        fitted = sklearn.clone(pipeline).fit(x, y)
        predictions = fitted.predict(x)
    assert predictions.device is device
    xk.testing.assert_close(fitted[-1].coef_, expected[-1].coef_, rtol=1e-9)
    xk.testing.assert_close(predictions, expected.predict(data), rtol=1e-9)
