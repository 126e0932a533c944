"""What runs where: the standard's functions need no fallback, and the manual's list is current."""

import runpy

import pytest
from support import DTYPES, ROOT, device_without_fp64

import xpukern as xk

pytestmark = pytest.mark.reference_drivers

TOOL = runpy.run_path(str(ROOT / "tools" / "list_functions.py"))
# The top-level functions of the Array API 2025.12.
STANDARD = """
    abs acos acosh add all any arange argmax argmin argsort asarray asin asinh astype atan atan2
    atanh bitwise_and bitwise_invert bitwise_left_shift bitwise_or bitwise_right_shift bitwise_xor
    broadcast_arrays broadcast_shapes broadcast_to can_cast ceil clip concat conj copysign cos cosh
    count_nonzero cumulative_prod cumulative_sum diff divide empty empty_like equal exp expand_dims
    expm1 eye finfo flip floor floor_divide from_dlpack full full_like greater greater_equal hypot
    iinfo imag isdtype isfinite isin isinf isnan less less_equal linspace log log10 log1p log2
    logaddexp logical_and logical_not logical_or logical_xor matmul matrix_transpose max maximum
    mean meshgrid min minimum moveaxis multiply negative nextafter nonzero not_equal ones ones_like
    permute_dims positive pow prod real reciprocal remainder repeat reshape result_type roll round
    searchsorted sign signbit sin sinh sort sqrt square squeeze stack std subtract sum take
    take_along_axis tan tanh tensordot tile tril triu trunc unique_all unique_counts unique_inverse
    unique_values unstack var vecdot where zeros zeros_like
""".split()  # noqa: SIM905


def outcome(name, dtype, device):
    """The results as a list, or None if the function refuses the dtype."""
    try:
        result = TOOL["call"](name, getattr(xk, name), TOOL["sample"](dtype, device))
    except (TypeError, ValueError):
        return None
    return list(result) if isinstance(result, tuple) else [result]


def describe(result):
    return (result.dtype, result.shape) if isinstance(result, xk.Array) else repr(result)


@pytest.mark.parametrize("name", STANDARD)
def test_standard_functions_need_neither_the_fallback_nor_fp64(name):
    device, accepted = device_without_fp64(), {}
    for dtype in DTYPES:
        expected, actual = (outcome(name, dtype, each) for each in (xk.Device("cpu"), device))
        assert (actual is None) == (expected is None), dtype
        if actual is not None:
            accepted[dtype] = list(zip(actual, expected, strict=True))
    # Other tests compile every pending operation for every dtype. Here the widest real one does.
    widest = next(dtype for dtype in (xk.float64, xk.int64) if dtype in accepted)
    for dtype, pairs in accepted.items():
        for actual, expected in pairs:
            assert describe(actual) == describe(expected), dtype
            if isinstance(actual, xk.Array):
                assert actual.device is device
                if dtype == widest and not name.startswith("empty"):
                    xk.testing.assert_close(actual, expected)


def test_the_list_in_the_manual_is_current():
    assert TOOL["page"](device_without_fp64()) == TOOL["PAGE"].read_text(), (
        "run tools/list_functions.py"
    )
