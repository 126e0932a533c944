"""Writes docs/functions.md: calls each public function on an xpu, and notes what happened.

python tools/list_functions.py
"""

from __future__ import annotations

import inspect
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

import xpukern as xk

PAGE = Path(__file__).parent.parent / "docs" / "functions.md"

INTRODUCTION = """\
# What runs where

Each name is listed by what a plain call does on an xpu without float64 hardware. NumPy's function
of the same name runs in the same place, and NumPy's other functions use the
[fallback](devices.md#the-fallback), as do [some arguments](arrays.md#what-runs-on-the-device).
[Random numbers](random.md) are drawn by kernels. `python tools/list_functions.py` writes this page
from such calls, with integers, floats and complex numbers.
"""

KERNEL, VIEW, FALLBACK, HOST = "Kernels", "A view", "The fallback", "Host code"

# Elementwise functions get every dtype, because nothing is compiled until a result is read.
SAMPLE_DTYPES = ("int32", "float32", "complex64")
ALL_DTYPES = (*xk.__array_namespace_info__().dtypes(), "float16")

# These manage devices and settings, and take no data.
MANAGING = {
    "config",
    "devices",
    "empty_cache",
    "get_config",
    "profile",
    "set_config",
    "stats",
    "synchronize",
}
# These methods write a file, set a flag or only raise, so they are listed without a call.
NOT_CALLED = {"dump", "resize", "setflags", "tofile"}

Arguments = Callable[[xk.Array], tuple[Any, ...]]


def indices(x: xk.Array, ndim: int = 1) -> xk.Array:
    return xk.asarray(np.array([2, 0, 1], ndmin=ndim), device=x.device)


# Arguments made from a 3 x 3 matrix. Other functions get the matrix for each required parameter.
ARGUMENTS: dict[str, Arguments] = {
    name: arguments
    for names, arguments in {
        "arange eye empty ones zeros fftfreq rfftfreq": lambda x: (2,),
        "argpartition fill full_like matrix_power partition repeat roll tile": lambda x: (x, 1),
        "astype can_cast result_type to": lambda x: (x, xk.complex128),
        "bincount cumulative_sum cumulative_prod": lambda x: (x[0],),
        "broadcast_arrays meshgrid outer searchsorted": lambda x: (x[0], x[1]),
        "broadcast_shapes": lambda x: (x.shape,),
        "broadcast_to": lambda x: (x, (2, 3, 3)),
        "choose": lambda x: (indices(x), x),
        "compress": lambda x: (x[0], x[1]),
        "concat concatenate hstack multi_dot stack vstack": lambda x: ([x, x],),
        "einsum": lambda x: ("ij,jk", x, x),
        "full": lambda x: (3, 1),
        "isdtype": lambda x: (x.dtype, "integral"),
        "getfield": lambda x: (x, xk.uint8),
        "setfield": lambda x: (x, 0, xk.uint8),
        "as_integer_ratio is_integer": lambda x: (x.real[0, 0],),
        "item": lambda x: (x, 0),
        "ldexp take": lambda x: (x, indices(x)),
        "linspace": lambda x: (0, 1, 3),
        "moveaxis swapaxes": lambda x: (x, 0, 1),
        "pad quantile percentile nanquantile nanpercentile": lambda x: (x, 1),
        "put": lambda x: (x, indices(x), x[0]),
        "put_along_axis": lambda x: (x, indices(x, 2), 1, 0),
        "reshape": lambda x: (x, -1),
        "take_along_axis": lambda x: (x, indices(x, 2), 0),
        "tensorinv": lambda x: (x, 1),
        "tensorsolve": lambda x: (x, x[0]),
        "ravel_multi_index": lambda x: ((indices(x), indices(x)), x.shape),
        "unravel_index": lambda x: (indices(x), x.shape),
        "to_device": lambda x: (x, x.device),
    }.items()
    for name in names.split()
}


def sample(dtype: Any, device: xk.Device) -> xk.Array:
    """A positive-definite matrix; as booleans, an invertible one."""
    return xk.asarray(np.array([[4, 1, 0], [1, 3, 1], [0, 1, 2]]).astype(dtype), device=device)


def call(name: str, function: Callable[..., Any], x: xk.Array) -> Any:
    """Calls `function` on `x`, or with its dtype if it creates an array from nothing."""
    parameters = inspect.signature(function).parameters.values()
    required = [p for p in parameters if p.default is p.empty and p.kind <= p.VAR_POSITIONAL]
    count = sum(p.kind != p.VAR_POSITIONAL for p in required) or 1
    arguments = ARGUMENTS[name](x) if name in ARGUMENTS else (x,) * count
    creates = np.isscalar(arguments[0]) and any(p.name == "dtype" for p in parameters)
    with xk.config(device=x.device), warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore", RuntimeWarning)
        return function(*arguments, **({"dtype": x.dtype} if creates else {}))


def observe(name: str, function: Callable[..., Any], x: xk.Array) -> str:
    before = xk.stats(x.device)
    try:
        result = call(name, function, x)
    except xk.FallbackError:
        return FALLBACK
    first = result[0] if isinstance(result, tuple) and result else result
    if isinstance(first, xk.Array):
        return VIEW if first is x or first.base is x else KERNEL
    launched = xk.stats(x.device)["launches"] > before["launches"]
    return KERNEL if launched or result is None else HOST


def classify(name: str, function: Callable[..., Any], device: xk.Device) -> str:
    if name in NOT_CALLED:
        return HOST
    is_elementwise = isinstance(getattr(np, name, None), np.ufunc) and name != "matmul"
    seen, refusal = {}, None
    for dtype in ALL_DTYPES if is_elementwise else SAMPLE_DTYPES:
        try:
            seen[dtype] = observe(name, function, sample(dtype, device))
        except (TypeError, ValueError) as error:
            refusal = error
    if not seen:
        raise RuntimeError(f"{name} needs an entry in ARGUMENTS") from refusal
    places = [place for place in (KERNEL, VIEW, HOST, FALLBACK) if place in seen.values()]
    slow = [dtype for dtype, place in seen.items() if place == FALLBACK]
    if slow and len(places) > 1:
        return f"{places[0]}; the fallback for {', '.join(slow)}"
    return places[0]


def is_function(member: Any) -> bool:
    return inspect.isroutine(inspect.unwrap(member))


def sections() -> Iterator[tuple[str, dict[str, Callable[..., Any]]]]:
    titles = {"`xk`": xk, "`xk.linalg`": xk.linalg, "`xk.fft`": xk.fft, "Methods": xk.Array}
    for title, owner in titles.items():
        names = sorted({*getattr(owner, "__all__", dir(owner))} - MANAGING)
        members = {name: getattr(owner, name) for name in names if not name.startswith("_")}
        yield title, {name: each for name, each in members.items() if is_function(each)}


def page(device: xk.Device) -> str:
    managing = ", ".join(f"`{name}`" for name in sorted(MANAGING))
    lines = [INTRODUCTION, f"These manage [devices and settings](devices.md):\n{managing}.\n"]
    for title, functions in sections():
        rows: dict[str, list[str]] = {KERNEL: [], VIEW: [], HOST: [], FALLBACK: []}
        with xk.config(fallback="error", fp64="emulated"):
            for name, function in functions.items():
                rows.setdefault(classify(name, function, device), []).append(f"`{name}`")
        lines += [f"## {title}\n", "| Runs as | Names |", "|---|---|"]
        lines += [f"| {place} | {', '.join(names)} |" for place, names in rows.items() if names]
        lines.append("")
    return "\n".join(lines)


if __name__ == "__main__":
    PAGE.write_text(page(xk.Device("xpu")))
