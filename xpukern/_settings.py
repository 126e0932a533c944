"""Settings for the process and for a block. The C layer reads the two stores directly."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from ._core import Device, _block_settings, _process_settings

__all__ = ["config", "get_config", "set_config"]

_TRUTH = {"1": True, "true": True, "on": True, "yes": True}
_TRUTH |= {"0": False, "false": False, "off": False, "no": False}


def _choice(*choices: str) -> Callable[[Any], str]:
    def check(value: Any) -> str:
        if isinstance(value, str) and value.lower() in choices:
            return value.lower()
        raise ValueError(f"expected one of {', '.join(map(repr, choices))}")

    return check


def _switch(value: Any) -> bool:
    if str(value).lower() not in _TRUTH:
        raise ValueError("expected true or false")
    return _TRUTH[str(value).lower()]


def _device(value: Any) -> Device | None:
    return None if value is None else Device(value)


def _folder(value: Any) -> str | None:
    return None if value in (None, "") else os.path.abspath(os.path.expanduser(os.fsdecode(value)))


_USER_CACHE = os.environ.get("XDG_CACHE_HOME") or "~/.cache"

# For each setting, the function that checks a value, and the default.
_SETTINGS: dict[str, tuple[Callable[[Any], Any], Any]] = {
    "device": (_device, None),
    "fp64": (_choice("auto", "emulated"), "auto"),
    "fallback": (_choice("warn", "allow", "error"), "warn"),
    "fusion": (_switch, True),
    "matrix_units": (_switch, True),
    "trace": (_switch, False),
    "cache_dir": (_folder, os.path.join(_USER_CACHE, "xpukern")),
}


def _check(name: str, value: Any, source: str) -> Any:
    if name not in _SETTINGS:
        raise TypeError(f"there is no setting {name!r}; the settings are {', '.join(_SETTINGS)}")
    try:
        return _SETTINGS[name][0](value)
    except ValueError as error:
        raise ValueError(f"{source}={value!r}: {error}") from None


def _check_all(settings: dict[str, Any]) -> dict[str, Any]:
    return {name: _check(name, value, name) for name, value in settings.items()}


def get_config() -> dict[str, Any]:
    """The settings in force for this thread or task."""
    return _process_settings | _block_settings.get({})


def set_config(**settings: Any) -> None:
    """Changes settings for the whole process."""
    _process_settings.update(_check_all(settings))


@contextmanager
def config(**settings: Any) -> Iterator[None]:
    """Changes settings inside a `with` block, for this thread or task only."""
    token = _block_settings.set(_block_settings.get({}) | _check_all(settings))
    try:
        yield
    finally:
        _block_settings.reset(token)


def _start_value(name: str, default: Any) -> Any:
    variable = f"XPUKERN_{name.upper()}"
    value = os.environ.get(variable, "").strip()
    if name == "device":
        # Looking the name up would load the drivers, which importing must not.
        return value or None
    given = value or (name == "cache_dir" and variable in os.environ)
    return _check(name, value if given else default, variable)


_process_settings.update({name: _start_value(name, row[1]) for name, row in _SETTINGS.items()})
