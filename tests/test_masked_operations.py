"""Elementwise functions with `where=` and with two outputs."""

import numpy as np
import pytest
from support import assert_equal, counting, random_values

import xpukern as xk

CASES = [
    lambda xp, a, mask, out: xp.add(a, 1, out=out, where=mask),
    lambda xp, a, mask, out: xp.add(a[0], 1, out, where=mask[:, :1]),
    lambda xp, a, mask, out: xp.add(out, out[::-1], out=out, where=[True, False, True]),
    lambda xp, a, mask, out: xp.add(1, 2, out=out, where=np.array([False, True, True])),
    lambda xp, a, mask, out: xp.add(a, 1, out=out, where=False),
    lambda xp, a, mask, out: xp.less(a, 0, out=out, where=mask),
    lambda xp, a, mask, out: xp.logical_not(mask, out=mask, where=mask[::-1]),
    lambda xp, a, mask, out: xp.clip(a, -1, 0.5, out=out, where=mask),
    lambda xp, a, mask, out: xp.round(a, 0, out),
    lambda xp, a, mask, out: xp.divmod(out, 2, out=(out, a), where=mask)[0],
    lambda xp, a, mask, out: xp.frexp(a, a, out)[1],
]


def test_masks_select_what_is_written(xpu_device):
    originals = [random_values(dtype, (4, 3), seed) for seed, dtype in enumerate("f?f")]
    for case in CASES:
        expected = [a.copy() for a in originals]
        case(np, *expected)
        for namespace in (xk, np):
            arrays = [xk.array(a) for a in originals]
            result = case(namespace, *arrays)
            assert any(result is each for each in arrays)
            for actual, wanted in zip(arrays, expected, strict=True):
                assert_equal(actual, wanted)


def test_a_masked_operation_is_one_kernel(xpu):
    a, out = xk.asarray([4, 0, 2], xk.float32), xk.asarray([7, 7, 7], xk.float32)
    with counting() as growth:
        xk.synchronize(np.divide(1, a, out=out, where=a != 0))
    assert (growth["launches"], out.tolist()) == (1, [0.25, 7, 0.5])
    assert xk.divide(1, a, where=a != 0).tolist() == [0.25, 0, 0.5]


def test_where_with_only_a_condition_finds_positions(xpu_device):
    (positions,) = np.where(xk.asarray([True, False, True]))
    assert_equal(positions, np.array([0, 2]))


def test_only_selected_negative_powers_are_errors(xpu_device):
    exponents, out = xk.asarray([3, -1]), xk.asarray([7, 7])
    assert xk.power(2, exponents, out=out, where=exponents > 0).tolist() == [8, 7]
    with pytest.raises(ValueError, match="negative"):
        xk.power(2, exponents, out=out, where=exponents < 0)
    assert out.tolist() == [8, 7]


def test_mistakes_leave_the_output_unchanged(xpu_device):
    out, mask = xk.asarray([7, 7]), xk.asarray([True, True])
    for error, call in [
        (TypeError, lambda: xk.add(out, 0.5, out=out, where=mask)),
        (TypeError, lambda: xk.add(out, 1, out=out, where=out)),
        (ValueError, lambda: xk.add(out, 1, out=out, where=mask[None])),
        (ValueError, lambda: xk.add(out, 1, out=out, where=[True] * 3)),
        (ValueError, lambda: xk.add(out, 1, out=xk.broadcast_to(out, (1, 2)), where=mask)),
    ]:
        with pytest.raises(error):
            call()
    assert out.tolist() == [7, 7]
