"""Whether arrays are equal, or nearly so."""

from __future__ import annotations

from typing import Any

import numpy as np

from ._core import Array, Device, _common_device, asarray

__all__ = ["allclose", "array_equal", "isclose"]


def _keeping_numbers(value: Any, device: Device | None) -> Any:
    """Python's numbers stay as they are, so that they take an array's precision."""
    return value if isinstance(value, int | float | complex) else asarray(value, device=device)


@np.errstate(all="ignore")
def isclose(a: Any, b: Any, rtol: Any = 1e-05, atol: Any = 1e-08, equal_nan: bool = False) -> Array:
    """Where `abs(a - b) <= atol + rtol * abs(b)`; an infinity is close only to itself."""
    device = _common_device("isclose", (a, b), (), (rtol, atol))
    a, b, rtol, atol = (_keeping_numbers(each, device) for each in (a, b, rtol, atol))
    if not isinstance(b, Array):
        a, b = asarray(a, device=device), b * 1.0 if isinstance(b, int) else b
    elif b.dtype.kind in "biu":
        b = b.astype(np.float64)
    close: Array = (abs(a - b) <= atol + rtol * abs(b)) & np.isfinite(b) | (a == b)
    return close | (a != a) & (b != b) if equal_nan else close


def allclose(a: Any, b: Any, rtol: Any = 1e-05, atol: Any = 1e-08, equal_nan: bool = False) -> bool:
    """Whether `isclose` holds everywhere."""
    _common_device("allclose", (a, b), (), (rtol, atol))
    return bool(isclose(a, b, rtol, atol, equal_nan).all())


@np.errstate(all="ignore")
def array_equal(a1: Any, a2: Any, equal_nan: bool = False) -> bool:
    """Whether two arrays have the same shape and elements."""
    device = _common_device("array_equal", (a1, a2), (), ())
    try:
        a1, a2 = asarray(a1, device=device), asarray(a2, device=device)
    except (TypeError, ValueError):
        return False  # What cannot be an array equals none.
    if a1.shape != a2.shape:
        return False
    return bool(((a1 == a2) | (a1 != a1) & (a2 != a2) if equal_nan else a1 == a2).all())
