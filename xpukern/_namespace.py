"""How code that is written for the Array API finds this package, and asks what it offers."""

from __future__ import annotations

import sys
from types import ModuleType
from typing import Any

import numpy as np

from ._core import Array, Device, devices
from ._dtypes import isdtype
from ._manipulation import MOST_AXES

__all__ = ["__array_api_version__", "__array_namespace_info__"]

_VERSIONS = ("2021.12", "2022.12", "2023.12", "2024.12", "2025.12")
__array_api_version__ = _VERSIONS[-1]

_STANDARD_DTYPES = (
    *("bool", "int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"),
    *("float32", "float64", "complex64", "complex128"),
)
_DEFAULT_DTYPES = {
    "real floating": "float64",
    "complex floating": "complex128",
    "integral": "int64",
    "indexing": "int64",
}


class NamespaceInfo:
    """The Array API's inspection functions. Every device has the same dtypes."""

    def capabilities(self) -> dict[str, bool | int]:
        """The optional parts of the standard that are supported, and the most axes."""
        return {
            "boolean indexing": True,
            "data-dependent shapes": True,
            "max dimensions": MOST_AXES,
        }

    def default_device(self) -> Device:
        """Where new arrays go under the settings in force."""
        return Device()

    def devices(self) -> tuple[Device, ...]:
        """Every device, `cpu` last."""
        return devices()

    def default_dtypes(self, *, device: Device | str | None = None) -> dict[str, np.dtype[Any]]:
        """The dtype that each kind of data gets when none is given."""
        dtypes = self.dtypes(device=device)
        return {kind: dtypes[name] for kind, name in _DEFAULT_DTYPES.items()}

    def dtypes(
        self, *, device: Device | str | None = None, kind: str | tuple[str, ...] | None = None
    ) -> dict[str, np.dtype[Any]]:
        """The standard's dtypes by name: all, or those of a kind as in `isdtype`."""
        if device is not None:
            Device(device)  # Raises if there is none of that name.
        dtypes = map(np.dtype, _STANDARD_DTYPES)
        return {dtype.name: dtype for dtype in dtypes if kind is None or isdtype(dtype, kind)}


def __array_namespace_info__() -> NamespaceInfo:
    """An object that tells the package's capabilities, devices and dtypes."""
    return NamespaceInfo()


def __array_namespace__(self: Array, /, *, api_version: str | None = None) -> ModuleType:
    """The `xpukern` module, which implements the Array API."""
    if api_version is not None and api_version not in _VERSIONS:
        raise ValueError(f"expected an api_version among {_VERSIONS}, got {api_version!r}")
    return sys.modules["xpukern"]


METHODS = {"__array_namespace__": __array_namespace__}
