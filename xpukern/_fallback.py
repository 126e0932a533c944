"""Operations with no kernel: NumPy computes them, under the same device rule."""

from __future__ import annotations

import functools
import inspect
import sys
import warnings
from collections.abc import Callable, Sequence
from typing import Any

from ._core import Array, Device, _common_device, _count_fallback
from ._mirror import Mirror
from ._settings import get_config

__all__ = ["FallbackError", "FallbackWarning"]


class FallbackWarning(UserWarning):
    """An operation had no kernel, so NumPy computed it on the host."""

    __module__ = "xpukern"


class FallbackError(RuntimeError):
    """An operation has no kernel, and the setting `fallback` is "error"."""

    __module__ = "xpukern"


# Arguments of these names select or configure, so a NumPy array is welcome there on any device.
_PARAMETER_NAMES = frozenset(
    "axes axis bins condition condlist constant_values destination dims end_values "  # noqa: SIM905
    "ind index indices indices_or_sections kth mask new_shape newshape obj pad_width q range "
    "repeats reps s shape shift sorter source stat_length where".split()
)

# The leading parameters of C functions and methods that older NumPy gives no signature.
_C_PARAMETERS = {
    "at": ("a", "indices"),
    "reduceat": ("a", "indices"),
    "choose": ("indices",),
    "putmask": ("a", "mask"),
    "copyto": ("dst", "src", "casting", "where"),
    "ndarray.partition": ("self", "kth"),
    "ndarray.argpartition": ("self", "kth"),
}

_warned: set[str] = set()


def _name(function: Any) -> str:
    owner = getattr(function, "__self__", None) or getattr(function, "__objclass__", None)
    if hasattr(owner, "__name__") and not inspect.ismodule(owner):
        return f"{_name(owner)}.{function.__name__}"
    module = getattr(function, "__module__", None) or ""
    return f"{module.removeprefix('numpy').lstrip('.')}.{function.__name__}".lstrip(".")


def _read_names(function: Callable[..., Any]) -> tuple[str, ...]:
    if known := _C_PARAMETERS.get(_name(function)) or _C_PARAMETERS.get(function.__name__):
        return known
    try:
        parameters = inspect.signature(function).parameters.values()
    except ValueError:
        return ()
    return tuple(each.name for each in parameters if each.kind <= each.POSITIONAL_OR_KEYWORD)


positional_names = functools.lru_cache(maxsize=1024)(_read_names)


def _levels_to_user() -> int:
    frame, level = sys._getframe(1), 1
    while frame.f_back and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    return level


def _announce(name: str, device: Device) -> None:
    settings = get_config()
    policy = settings["fallback"]
    if policy == "error":
        raise FallbackError(
            f"{name} has no kernel for {device}, and the setting is fallback='error'"
        )
    if policy == "warn" and name not in _warned:
        message = f"{name} has no kernel for {device}, so NumPy computes it on the host"
        warnings.warn(message, FallbackWarning, stacklevel=_levels_to_user())
        _warned.add(name)
    if settings["trace"]:
        print(f"xpukern: {device} fallback {name}", file=sys.stderr)
    _count_fallback(device)


def _run(
    name: str, device: Device, function: Callable[..., Any], args: Any, kwargs: dict[str, Any]
) -> Any:
    if device.type != "cpu":
        _announce(name, device)
    mirror = Mirror(device, (args, kwargs))
    host_args, host_kwargs = mirror.arguments
    result = function(*host_args, **host_kwargs)
    mirror.write_back()
    return mirror.to_device(result)


def _plain(argument: Any) -> Any:
    """Makes a list of a deque or another sequence that may hold arrays."""
    is_other = isinstance(argument, Sequence) and not isinstance(argument, list | tuple | str)
    holds_arrays = is_other and any(isinstance(item, Array) for item in argument)
    return list(argument) if holds_arrays else argument


def fall_back(
    function: Callable[..., Any],
    args: Sequence[Any],
    kwargs: dict[str, Any] | None,
    default_device: Device | None = None,
) -> Any:
    args = [_plain(argument) for argument in args]
    kwargs = {key: _plain(value) for key, value in (kwargs or {}).items()}
    names = positional_names(function)
    named = [*zip(names, args, strict=False), *kwargs.items()]
    operands = [value for key, value in named if key not in _PARAMETER_NAMES and key != "out"]
    name = _name(function)
    device = _common_device(
        name,
        [*operands, *args[len(names) :]],
        [value for key, value in named if key == "out"],
        [value for key, value in named if key in _PARAMETER_NAMES],
    )
    return _run(name, device or default_device or Device(), function, args, kwargs)
