"""Assertions for code that should give the same answers on every device."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ._core import Array, Device, asarray, devices
from ._mirror import map_leaves
from ._settings import config

__all__ = ["TOLERANCES", "Target", "assert_close", "assert_consistent", "targets", "ulp_distance"]

# The default (rtol, atol) of each dtype. Booleans and integers must be equal.
TOLERANCES = {
    "float16": (2e-3, 1e-5),
    "bfloat16": (1.6e-2, 1e-5),
    "float32": (1e-5, 1e-6),
    "complex64": (1e-5, 1e-6),
    "float64": (1e-12, 1e-14),
    "complex128": (1e-12, 1e-14),
}


class Target(NamedTuple):
    """A device, and whether float64 is emulated there although the hardware has it."""

    device: Device
    forces_emulation: bool = False

    @classmethod
    def parse(cls, name: str) -> Target:
        """Reads a name such as `xpu:0` or `xpu:0-emulated`."""
        name = name.strip().lower()
        return cls(Device(name.removesuffix("-emulated")), name.endswith("-emulated"))

    def __str__(self) -> str:
        return f"{self.device}-emulated" if self.forces_emulation else str(self.device)

    def activate(self) -> AbstractContextManager[None]:
        """Makes it the default device for a `with` block."""
        return config(device=self.device, fp64="emulated" if self.forces_emulation else "auto")


def targets() -> list[Target]:
    """Every xpu; those with hardware float64 a second time, emulated."""
    return [
        Target(device, forced)
        for device in devices()
        for forced in (False, True)
        if device.type == "xpu" and (device.has_fp64 or not forced)
    ]


def ulp_distance(actual: Any, expected: Any) -> NDArray[np.float64]:
    """How many values of their dtype lie between each pair; infinite if just one is NaN."""
    a, b = np.broadcast_arrays(np.asarray(actual), np.asarray(expected))
    if a.dtype.kind == "c":
        return np.maximum(ulp_distance(a.real, b.real), ulp_distance(a.imag, b.imag))
    b = b.astype(a.dtype)
    low, high = np.minimum(_rank(a), _rank(b)), np.maximum(_rank(a), _rank(b))
    with np.errstate(all="ignore"):
        distance = np.where(np.isnan(a) != np.isnan(b), np.inf, high - low)
        return np.where(np.isnan(a) & np.isnan(b), 0.0, distance)


def _rank(values: NDArray[Any]) -> NDArray[np.uint64]:
    """Unsigned integers that rise by one from each value of the dtype to the next."""
    middle = np.uint64(1 << 63)
    if values.dtype.kind in "bu":
        return values.astype(np.uint64)
    if values.dtype.kind == "i":
        return values.astype(np.int64).view(np.uint64) ^ middle
    bits = values.view(f"u{values.itemsize}").astype(np.uint64)
    sign = np.uint64(1 << (8 * values.itemsize - 1))
    return np.where(bits & sign, middle - (bits & ~sign), middle + (bits & ~sign))


def _matches(a: NDArray[Any], b: NDArray[Any], rtol: float, atol: float) -> NDArray[np.bool_]:
    with np.errstate(all="ignore"):
        same = (a == b) | (np.isnan(a) & np.isnan(b))
        if rtol == atol == 0:
            return np.asarray(same)
        wide = np.complex128 if "c" in (a.dtype.kind, b.dtype.kind) else np.float64
        return np.asarray(same | np.isclose(a.astype(wide), b.astype(wide), rtol, atol))


def _disagreement(actual: Any, expected: Any, rtol: float | None, atol: float | None) -> str | None:
    a, b = np.asarray(actual), np.asarray(expected)
    if a.shape != b.shape:
        return f"expected the shape {b.shape}, got {a.shape}"
    typed = all(hasattr(value, "dtype") for value in (actual, expected))
    if typed and a.dtype.name != b.dtype.name:
        return f"expected the dtype {b.dtype}, got {a.dtype}"
    if a.dtype.kind in "OSU" or b.dtype.kind in "OSU":
        return None if np.array_equal(a, b) else f"expected {expected!r}, got {actual!r}"
    default_rtol, default_atol = TOLERANCES.get(a.dtype.name, (0.0, 0.0))
    rtol, atol = default_rtol if rtol is None else rtol, default_atol if atol is None else atol
    wrong = ~_matches(a, b, rtol, atol)
    if not wrong.any():
        return None
    with np.errstate(all="ignore"):
        distances = np.where(wrong, ulp_distance(a, b), -1)
    index = tuple(map(int, np.unravel_index(distances.argmax(), a.shape)))
    return (
        f"{wrong.sum()} of {wrong.size} elements differ by more than rtol={rtol}, atol={atol}; "
        f"the worst is at index {index}: expected {b[index]!r}, got {a[index]!r}, "
        f"{distances[index]:.0f} ULP apart"
    )


def assert_close(
    actual: Any, expected: Any, *, rtol: float | None = None, atol: float | None = None
) -> None:
    """Asserts equal shapes and dtypes, and `|actual - expected| <= atol + rtol * |expected|`.

    NaNs equal each other. The arguments may be on any devices, or be host data; Python numbers
    and lists have no dtype to compare. `TOLERANCES` has the defaults.
    """
    __tracebackhide__ = True
    if problem := _disagreement(actual, expected, rtol, atol):
        raise AssertionError(
            f"on {actual.device}: {problem}" if isinstance(actual, Array) else problem
        )


def _leaves(value: Any, path: str) -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict | list | tuple):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _leaves(item, f"{path}[{key!r}]")
    else:
        yield path, value.numpy() if isinstance(value, Array) else value


def _observe(target: Target, fn: Callable[..., Any], args: tuple[Any, ...]) -> dict[str, Any]:
    copies: dict[int, Array] = {}

    def fresh(value: Any) -> Any:
        if isinstance(value, Array | np.ndarray) and id(value) not in copies:
            copies[id(value)] = asarray(value, device=target.device, copy=True)
        return copies.get(id(value), value)

    with target.activate():
        arguments = map_leaves(fresh, args)
        return dict([*_leaves(fn(*arguments), "result"), *_leaves(arguments, "argument")])


def assert_consistent(
    fn: Callable[..., Any], *args: Any, rtol: float | None = None, atol: float | None = None
) -> None:
    """Asserts that `fn(*args)` does on every xpu, native and emulated, what it does on cpu.

    Each run has that device as its default and gets fresh copies of the arrays in `args`, NumPy's
    included. Results and arguments are compared afterwards, as by `assert_close`.
    """
    __tracebackhide__ = True
    if not targets():
        raise AssertionError("there is no xpu to compare with cpu; see `python -m xpukern doctor`")
    expected = _observe(Target(Device("cpu")), fn, args)
    for target in targets():
        place = f"{target} ({target.device.name})"
        try:
            actual = _observe(target, fn, args)
        except Exception as error:
            error.add_note(f"raised on {place}, but not on cpu")
            raise
        if actual.keys() != expected.keys():
            raise AssertionError(f"on {place}: expected {list(expected)}, got {list(actual)}")
        for path, value in actual.items():
            if problem := _disagreement(value, expected[path], rtol, atol):
                raise AssertionError(f"{path} on {place} differs from cpu: {problem}")
