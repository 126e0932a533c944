"""`reduce` and `accumulate` for the ufuncs whose operands may be taken in any order."""

from __future__ import annotations

import functools
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from . import _core
from ._core import Array, _common_device, _implementations, _reduce, asarray, full
from ._fallback import fall_back
from ._manipulation import broadcast_to, deliver, expand_dims
from ._scans import accumulate, total_dtype

__all__ = [
    "add",
    "bitwise_and",
    "bitwise_or",
    "bitwise_xor",
    "fmax",
    "fmin",
    "hypot",
    "logaddexp",
    "logical_and",
    "logical_or",
    "logical_xor",
    "maximum",
    "minimum",
    "multiply",
]

# On booleans, which the logical ufuncs convert to, the kernels know them by other names.
_KERNEL_NAMES = {
    **{name: name for name in ("add", "multiply", "minimum", "maximum", "fmin", "fmax")},
    **{name: name for name in ("bitwise_and", "bitwise_or", "bitwise_xor", "logaddexp", "hypot")},
    **{f"logical_{name}": f"bitwise_{name}" for name in ("and", "or", "xor")},
}
_OWN_FUNCTIONS = {"add": "sum", "multiply": "prod"}


def check_initial(initial: Any) -> None:
    if np.ndim(initial):
        raise ValueError(f"initial must be a scalar, got shape {np.shape(initial)}")


def _sole(out: Any) -> Any:
    return out[0] if isinstance(out, tuple) else out


def _reduce_with(
    ufunc: np.ufunc,
    array: Any,
    axis: Any = 0,
    dtype: Any = None,
    out: Any = None,
    keepdims: bool = False,
    initial: Any = None,
    where: Any = True,
) -> Any:
    """Combines the elements along axes, as NumPy's method does."""
    name, out = ufunc.__name__, _sole(out)
    x: Array = asarray(array, device=_common_device(f"{name}.reduce", (array, initial), out, where))
    if name in _OWN_FUNCTIONS:
        return getattr(_core, _OWN_FUNCTIONS[name])(x, axis, dtype, out, keepdims, initial, where)
    if x.device.type == "cpu":
        more = {"where": where} | ({} if initial is None else {"initial": initial})
        return fall_back(ufunc.reduce, (x, axis, dtype, out, keepdims), more)
    x = x.astype(total_dtype(ufunc, x, dtype, out), copy=False)
    everything = axis is None or (x.ndim == 0 and axis in (0, -1))
    axes = normalize_axis_tuple(range(x.ndim) if everything else axis, x.ndim)
    check_initial(initial)
    start = None if initial is None else asarray(initial, x.dtype, device=x.device)
    if where is not True:
        if start is None and ufunc.identity is None:
            raise ValueError(f"{name} has no identity, so a where mask needs 'initial'")
        identity = start if ufunc.identity is None else np.array(ufunc.identity).astype(x.dtype)
        mask = broadcast_to(asarray(where, np.bool_, device=x.device), x.shape)
        x = _core.where(mask, x, identity)
    if start is not None and x.size == 0:
        shape = [length for each, length in enumerate(x.shape) if each not in axes]
        result = full(shape, start)
    else:
        result = _reduce(_KERNEL_NAMES[name], x, sum(1 << each for each in axes))
        result = result if start is None else getattr(_core, name)(start, result)
    return deliver(expand_dims(result, axes) if keepdims else result, out, "unsafe")


def _accumulate_with(
    ufunc: np.ufunc, array: Any, axis: Any = 0, dtype: Any = None, out: Any = None
) -> Any:
    """The running results along an axis, as NumPy's method gives them."""
    name, out = ufunc.__name__, _sole(out)
    x = asarray(array, device=_common_device(f"{name}.accumulate", array, out, ()))
    # hypot's first result keeps its sign, and NumPy words the complaints about axes.
    if name == "hypot" or x.ndim == 0 or not isinstance(axis, int | np.integer):
        return fall_back(ufunc.accumulate, (x, axis, dtype, out), None)
    return deliver(accumulate(ufunc, _KERNEL_NAMES[name], x, int(axis), dtype, out), out, "unsafe")


def _with_methods(name: str) -> Any:
    """The C layer's function with `reduce` and `accumulate`, which NumPy's come to as well.

    A builtin takes no attributes. A bare `partial` does, and passes its calls on in C.
    """
    builtin, ufunc = getattr(_core, name), getattr(np, name)
    function = functools.update_wrapper(functools.partial(builtin), builtin)
    for attribute, method in (("reduce", _reduce_with), ("accumulate", _accumulate_with)):
        bound = functools.partial(method, ufunc)
        bound.__doc__ = method.__doc__
        setattr(function, attribute, bound)
        _implementations[getattr(ufunc, attribute)] = bound
    return function


add, multiply, logaddexp, hypot = map(_with_methods, ("add", "multiply", "logaddexp", "hypot"))
minimum, maximum, fmin, fmax = map(_with_methods, ("minimum", "maximum", "fmin", "fmax"))
bitwise_and, bitwise_or, bitwise_xor, logical_and, logical_or, logical_xor = (
    _with_methods(f"{kind}_{name}")
    for kind in ("bitwise", "logical")
    for name in ("and", "or", "xor")
)
