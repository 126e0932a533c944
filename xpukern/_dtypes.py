"""Questions about dtypes and shapes. None of them touches a device."""

from __future__ import annotations

from collections.abc import Sequence
from importlib import import_module
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from ._core import Array

__all__ = ["broadcast_shapes", "can_cast", "finfo", "iinfo", "isdtype", "result_type"]

# The standard's names for groups of dtypes, and NumPy's letters for their members.
_KINDS = {
    "bool": "b",
    "signed integer": "i",
    "unsigned integer": "u",
    "integral": "iu",
    "real floating": "f",
    "complex floating": "c",
    "numeric": "iufc",
}


class FloatInfo(NamedTuple):
    """The limits of a floating-point dtype, as Python numbers. The names are `numpy.finfo`'s."""

    dtype: np.dtype[Any]
    bits: int
    eps: float
    epsneg: float
    max: float
    min: float
    smallest_normal: float
    smallest_subnormal: float
    tiny: float
    resolution: float
    precision: int
    nmant: int
    nexp: int
    minexp: int
    maxexp: int


def kind_of(dtype: np.dtype[Any]) -> str:
    """NumPy's letter for the kind, with bfloat16 among the floats."""
    return "f" if dtype.kind == "V" and dtype.name == "bfloat16" else dtype.kind


def bfloat16(error: type[Exception]) -> np.dtype[Any]:
    """Loads the optional dtype, or raises `error`."""
    try:
        scalar_type: type[Any] = import_module("ml_dtypes").bfloat16
    except ImportError:
        raise error("bfloat16 needs the package ml_dtypes: pip install ml_dtypes") from None
    return np.dtype(scalar_type)


def _dtype_of(value: Any) -> Any:
    return value.dtype if isinstance(value, Array | np.ndarray) else value


def finfo(type: DTypeLike | Array, /) -> FloatInfo:
    """The limits of a floating-point dtype or array; of its components if it is complex."""
    dtype = np.dtype(_dtype_of(type))
    limits = (import_module("ml_dtypes") if dtype.name == "bfloat16" else np).finfo(dtype)
    numbers = [np.asarray(getattr(limits, name)).item() for name in FloatInfo._fields[1:]]
    return FloatInfo(limits.dtype, *numbers)


def iinfo(type: DTypeLike | Array, /) -> np.iinfo[Any]:
    """The limits of an integer dtype or array."""
    return np.iinfo(np.dtype(_dtype_of(type)))


def isdtype(dtype: DTypeLike, kind: Any) -> bool:
    """Whether `dtype` is a given dtype, of a kind such as "integral", or any in a tuple of them."""
    if isinstance(kind, tuple):
        return True in [isdtype(dtype, each) for each in kind]
    for value in (dtype,) if isinstance(kind, str) else (dtype, kind):
        if not isinstance(value, np.dtype | type):
            raise TypeError(f"expected a dtype, got {type(value).__name__}")
    if not isinstance(kind, str):
        return bool(np.dtype(dtype) == kind)
    if kind not in _KINDS:
        raise ValueError(f"expected one of the kinds {', '.join(map(repr, _KINDS))}, got {kind!r}")
    return kind_of(np.dtype(dtype)) in _KINDS[kind]


def can_cast(from_: DTypeLike | Array, to: DTypeLike, casting: Any = "safe") -> bool:
    """Whether a dtype, or an array's, converts to another under one of NumPy's casting rules."""
    return np.can_cast(_dtype_of(from_), to, casting)


def result_type(*arrays_and_dtypes: Any) -> np.dtype[Any]:
    """The dtype to which arrays, dtypes and Python numbers promote."""
    return np.result_type(*map(_dtype_of, arrays_and_dtypes))


def broadcast_shapes(*shapes: int | Sequence[int]) -> tuple[int, ...]:
    """The shape to which arrays of these shapes broadcast."""
    return np.broadcast_shapes(*shapes)
