"""The Array API's Fourier transforms.

Frequencies and shifts are computed on the device, and transforms through the fallback.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from typing import Any, Literal

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple
from numpy.typing import DTypeLike

from ._assembly import roll
from ._core import Array, Device, _common_device, where
from ._creation import arange
from ._dtypes import kind_of
from ._fallback import fall_back
from ._manipulation import as_array

__all__ = [
    "fft",
    "fft2",
    "fftfreq",
    "fftn",
    "fftshift",
    "hfft",
    "ifft",
    "ifft2",
    "ifftn",
    "ifftshift",
    "ihfft",
    "irfft",
    "irfft2",
    "irfftn",
    "rfft",
    "rfft2",
    "rfftfreq",
    "rfftn",
]

_Norm = Literal["backward", "ortho", "forward"] | None
_Integers = Sequence[int] | None


def _named(transform: Callable[..., Array], name: str, summary: str) -> Callable[..., Array]:
    transform.__name__ = transform.__qualname__ = name
    transform.__doc__ = f"{summary}, as `numpy.fft.{name}` computes it through the fallback."
    return transform


def _along_axis(name: str, summary: str) -> Callable[..., Array]:
    def transform(
        x: Any,
        /,
        n: int | None = None,
        axis: int = -1,
        norm: _Norm = "backward",
        out: Array | None = None,
    ) -> Any:
        return fall_back(getattr(np.fft, name), (x, n, axis, norm, out), None)

    return _named(transform, name, f"{summary} along one axis")


def _along_axes(name: str, summary: str) -> Callable[..., Array]:
    default, described = ((-2, -1), "two") if name.endswith("2") else (None, "several")

    def transform(
        x: Any,
        /,
        s: _Integers = None,
        axes: _Integers = default,
        norm: _Norm = "backward",
        out: Array | None = None,
    ) -> Any:
        return fall_back(getattr(np.fft, name), (x, s, axes, norm, out), None)

    return _named(transform, name, f"{summary} along {described} axes")


def _family(name: str, summary: str) -> tuple[Callable[..., Array], ...]:
    return _along_axis(name, summary), *(_along_axes(name + end, summary) for end in "2n")


fft, fft2, fftn = _family("fft", "The discrete Fourier transform")
ifft, ifft2, ifftn = _family("ifft", "The inverse discrete Fourier transform")
rfft, rfft2, rfftn = _family("rfft", "Half of the transform of real data")
irfft, irfft2, irfftn = _family("irfft", "The real data that has a given half of a transform")
hfft = _along_axis("hfft", "The real transform of data with Hermitian symmetry")
ihfft = _along_axis("ihfft", "The inverse of `hfft`")


def _counted(name: str, n: int, d: Any, device: Device | str | None) -> tuple[int, Device]:
    try:
        n = operator.index(n)
    except TypeError:
        raise ValueError("n should be an integer") from None
    if n < 0:
        raise ValueError(f"n must not be negative, got {n}")
    return n, Device(device or _common_device(name, d, (), ()))


def _frequencies(cycles: Array, n: int, d: Any, dtype: DTypeLike | None) -> Array:
    frequencies: Array = cycles * (1.0 / (n * d))
    if dtype is not None and kind_of(np.dtype(dtype)) != "f":
        raise ValueError(f"expected a real floating-point dtype, got {np.dtype(dtype)}")
    return frequencies if dtype is None else frequencies.astype(dtype, copy=False)


def fftfreq(
    n: int, d: Any = 1.0, device: Device | str | None = None, *, dtype: DTypeLike | None = None
) -> Array:
    """The frequencies of `fft`'s results, for `n` samples that are `d` apart."""
    n, device = _counted("fftfreq", n, d, device)
    index = arange(n, device=device)
    return _frequencies(where(index < (n + 1) // 2, index, index - n), n, d, dtype)


def rfftfreq(
    n: int, d: Any = 1.0, device: Device | str | None = None, *, dtype: DTypeLike | None = None
) -> Array:
    """The frequencies of `rfft`'s results, for `n` samples that are `d` apart."""
    n, device = _counted("rfftfreq", n, d, device)
    return _frequencies(arange(n // 2 + 1, device=device), n, d, dtype)


def _shift(x: Array, axes: int | _Integers, direction: int) -> Array:
    chosen = range(x.ndim) if axes is None else axes
    chosen = normalize_axis_tuple(chosen, x.ndim, allow_duplicate=True)
    return roll(x, [direction * (x.shape[axis] // 2) for axis in chosen], chosen)


def fftshift(x: Any, /, axes: int | _Integers = None) -> Array:
    """Moves the zero frequency to the middle of the given axes; of all by default."""
    return _shift(as_array(x), axes, 1)


def ifftshift(x: Any, /, axes: int | _Integers = None) -> Array:
    """The inverse of `fftshift`."""
    return _shift(as_array(x), axes, -1)


ON_DEVICE = {np.fft.fftshift: fftshift, np.fft.ifftshift: ifftshift}
