"""Tells the C layer which of NumPy's functions have a counterpart on the device."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from importlib import import_module
from inspect import unwrap
from itertools import takewhile
from typing import Any

import numpy as np

from ._assembly import tril
from ._composite import promoting_clip
from ._core import (
    Array,
    Device,
    _assign_where,
    _common_device,
    _implementations,
    asarray,
    empty,
    floor_divide,
    full,
    ones,
    power,
    zeros,
)
from ._creation import arange, array, eye
from ._fallback import fall_back, positional_names
from ._manipulation import broadcast_arrays
from ._mirror import without_contents

# NumPy passes on functions of any other type only for `like=`.
_DISPATCHED = type(np.sum)


def _tri(N: int, M: int | None = None, k: int = 0, dtype: Any = float, *, device: Device) -> Any:
    return tril(ones((N, N if M is None else M), dtype, device=device), k)


_CREATORS: dict[str, Callable[..., Array]] = {
    "asanyarray": asarray,
    "ascontiguousarray": partial(array, copy=None, order="C", ndmin=1),
    "asfortranarray": partial(array, copy=None, order="F", ndmin=1),
    "tri": _tri,
    **{each.__name__: each for each in (arange, array, asarray, empty, eye, full, ones, zeros)},
}
# NumPy's `linspace` takes arrays where this package's takes scalars.
_NOT_COUNTERPARTS = {*_CREATORS, "linspace"}


def _broadcast_arrays(*arrays: Any, subok: bool = False) -> Any:
    """No device holds None or a string, so beside one, as in matplotlib's `bar`, all is NumPy's."""
    if any(each is None or isinstance(each, str) for each in arrays):
        return np.broadcast_arrays(*map(np.asarray, arrays))
    return broadcast_arrays(*arrays)


# The namespace's functions of these names follow the Array API where NumPy differs.
_AS_IN_NUMPY: dict[str, Any] = {
    "broadcast_arrays": _broadcast_arrays,
    "clip": promoting_clip,
    "floor_divide": floor_divide,
    "pow": power,
}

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


def _on_addresses(function: Callable[..., bool]) -> Callable[..., bool]:
    """For a question about shared memory, which arrays on two devices may be asked too."""
    return lambda a, b, /, *args, **kwargs: function(*without_contents(a, b), *args, **kwargs)


def _copyto(dst: Any, src: Any, casting: Any = "same_kind", where: Any = True) -> Any:
    device = _common_device("copyto", src, dst, where)
    if not isinstance(dst, Array) or dst.device.type == "cpu":
        return fall_back(np.copyto, (dst, src, casting, where), None)
    if type(src) in (int, float, complex):
        src = asarray(src, np.result_type(dst.dtype, src), device=device)
    values = asarray(src, device=device).astype(dst.dtype, casting=casting, copy=False)
    while values.ndim > dst.ndim and len(values) == 1:
        values = values[0, ...]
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
            _implementations[theirs] = _with_numpy_names(own, theirs) if in_python else unwrap(own)
    for name in ("shape", "ndim", "size", "iscomplexobj", "isrealobj", "common_type"):
        _implementations[getattr(np, name)] = _on_metadata(getattr(np, name))
    for function in (np.shares_memory, np.may_share_memory):
        _implementations[function] = _on_addresses(function)
    _implementations[np.copyto] = _copyto
    _implementations[np.copy] = lambda a, order="K", subok=False: asarray(a, None, order, copy=True)


def _create_like(
    function: Callable[..., Any], args: Any, kwargs: dict[str, Any], device: Device
) -> Any:
    """`function(..., like=x)`, whose result goes to the device of `x`, even from host data."""
    own = _CREATORS.get(function.__name__)
    kwargs = {name: value for name, value in kwargs.items() if name != "subok"}
    if own and kwargs.keys().isdisjoint(("a", "object", "ndmax")):
        return own(*args, **kwargs | {"device": kwargs.get("device") or device})
    result = fall_back(function, args, kwargs, device)
    is_numeric = isinstance(result, Array | np.ndarray) and result.dtype.kind in "biufc"
    return asarray(result, device=device) if is_numeric else result


def call_unregistered(
    function: Callable[..., Any], args: Any, kwargs: dict[str, Any], device: Device
) -> Any:
    """Runs one of NumPy's functions for which the C layer knows no counterpart."""
    if not isinstance(function, _DISPATCHED):
        return _create_like(function, args, kwargs, device)
    extension = _EXTENSIONS.get(getattr(function, "__module__", ""))
    own = extension and import_module(extension).ON_DEVICE.get(function)
    if not own:
        return fall_back(function, args, kwargs, device)
    _implementations[function] = _with_numpy_names(own, function)
    return _implementations[function](*args, **kwargs)
