"""Tells the C layer which of NumPy's functions have a counterpart on the device."""

from __future__ import annotations

from collections.abc import Callable
from importlib import import_module
from itertools import takewhile
from typing import Any

import numpy as np

from ._composite import promoting_clip
from ._core import (
    Array,
    Device,
    _assign_where,
    _common_device,
    _implementations,
    asarray,
    floor_divide,
    power,
)
from ._fallback import fall_back, positional_names

# These take no array, or in NumPy take arrays where this package's take scalars.
_NOT_COUNTERPARTS = {
    "array",
    "asarray",
    "arange",
    "linspace",
    "eye",
    "empty",
    "zeros",
    "ones",
    "full",
}

# The namespace's functions of these names follow the Array API where NumPy differs.
_AS_IN_NUMPY: dict[str, Any] = {"clip": promoting_clip, "floor_divide": floor_divide, "pow": power}

# Modules that load on first use. Each lists in `ON_DEVICE` what stands in for NumPy's functions.
_EXTENSIONS = {"numpy.linalg": "xpukern.linalg", "numpy.fft": "xpukern.fft"}


def _with_numpy_names(function: Callable[..., Any], theirs: Any) -> Callable[..., Any]:
    """NumPy lets the leading arguments be named, and names them differently."""
    leading = max(function.__code__.co_posonlyargcount, 1)

    def call(*args: Any, **kwargs: Any) -> Any:
        if kwargs and len(args) < leading:
            names = positional_names(theirs)[len(args) : leading]
            args += tuple(kwargs.pop(name) for name in takewhile(kwargs.__contains__, names))
        if "newshape" in kwargs:
            kwargs["shape"] = kwargs.pop("newshape")
        return function(*args, **kwargs)

    return call


def _on_metadata(function: Callable[..., Any]) -> Callable[..., Any]:
    """For a function that looks only at shapes and dtypes: it gets arrays with no memory."""

    def hollow(value: Any) -> Any:
        if not isinstance(value, Array):
            return value
        return np.broadcast_to(np.zeros((), value.dtype), value.shape)

    return lambda *args, **kwargs: function(
        *map(hollow, args), **{name: hollow(value) for name, value in kwargs.items()}
    )


def _copyto(dst: Any, src: Any, casting: Any = "same_kind", where: Any = True) -> Any:
    device = _common_device("copyto", src, dst, where)
    if not isinstance(dst, Array) or dst.device.type == "cpu":
        return fall_back(np.copyto, (dst, src, casting, where), None)
    if type(src) in (int, float, complex):
        src = asarray(src, np.result_type(dst.dtype, src), device=device)
    values = asarray(src, device=device).astype(dst.dtype, casting=casting, copy=False)
    if where is True:
        dst[...] = values
    else:
        _assign_where(dst, where, values)
    return None


def register(namespace: dict[str, Any], names: list[str]) -> None:
    for name in set(names) - _NOT_COUNTERPARTS:
        own, theirs = _AS_IN_NUMPY.get(name, namespace[name]), np.__dict__.get(name)
        if callable(theirs) and not isinstance(theirs, type):
            in_python = hasattr(own, "__code__")
            _implementations[theirs] = _with_numpy_names(own, theirs) if in_python else own
    for name in ("shape", "ndim", "size", "iscomplexobj", "isrealobj"):
        _implementations[getattr(np, name)] = _on_metadata(getattr(np, name))
    _implementations[np.copyto] = _copyto
    _implementations[np.copy] = lambda a, order="K", subok=False: asarray(a, None, order, copy=True)


def call_unregistered(
    function: Callable[..., Any], args: Any, kwargs: dict[str, Any], device: Device
) -> Any:
    """Runs one of NumPy's functions for which the C layer knows no counterpart."""
    extension = _EXTENSIONS.get(getattr(function, "__module__", ""))
    own = extension and import_module(extension).ON_DEVICE.get(function)
    if not own:
        return fall_back(function, args, kwargs, device)
    _implementations[function] = _with_numpy_names(own, function)
    return _implementations[function](*args, **kwargs)
