"""The work that is timed. Each case is the same source code for every library."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from libraries import Library

import xpukern as xk

Input = tuple[tuple[int, ...], str] | Callable[[], np.ndarray]


@dataclass
class Case:
    group: str
    name: str
    inputs: list[Input]
    compute: Callable[..., Any]  # Takes a Library and the inputs.
    on_host: bool = False  # Whether the inputs stay NumPy arrays.
    compiled: bool = False  # Whether torch.compile is timed too.
    formula: str | None = None  # For numexpr, over the inputs a, b and c.
    own: Callable[..., Any] | None = None  # xpukern's version, if it differs.
    in_torch: Callable[..., Any] | None = None  # PyTorch's, likewise.
    # For results in which libraries may differ: what must agree, from a sample of them.
    summary: Callable[[np.ndarray], Any] = lambda sample: sample
    # Makes the timed arguments from a Library and the inputs.
    prepare: Callable[..., Any] = lambda _, *arrays: arrays
    settings: dict[str, Any] = field(default_factory=dict)


@functools.cache
def _pool() -> np.ndarray:
    return np.random.default_rng(0).uniform(0.5, 2, 1_000_003)


def make_input(description: Input, position: int) -> np.ndarray:
    """Random values in [0.5, 2), times 50 for integers. A prime period makes them quickly."""
    if callable(description):
        return description()
    shape, dtype = description
    values = np.roll(_pool(), 7919 * position) * (50 if "int" in dtype else 1)
    return np.resize(values.astype(dtype), shape)


def _normal_cdf(xp: Any, d: Any) -> Any:
    """Abramowitz and Stegun's formula 26.2.17."""
    k = 1 / (1 + 0.2316419 * xp.abs(d))
    series = 0.31938153 + k * (
        -0.356563782 + k * (1.781477937 + k * (-1.821255978 + k * 1.330274429))
    )
    tail = 0.3989422804014327 * xp.exp(-0.5 * d * d) * k * series
    return xp.where(d > 0, 1 - tail, tail)


def black_scholes(library: Library, price: Any, strike: Any, years: Any) -> Any:
    xp, rate, volatility = library.xp, 0.02, 0.3
    spread = volatility * xp.sqrt(years)
    d1 = (xp.log(price / strike) + (rate + 0.5 * volatility**2) * years) / spread
    first, second = _normal_cdf(xp, d1), _normal_cdf(xp, d1 - spread)
    discounted = strike * xp.exp(-rate * years)
    return price * first - discounted * second, discounted * (1 - second) - price * (1 - first)


def heat_step(_: Library, u: Any) -> Any:
    u[1:-1, 1:-1] = u[1:-1, 1:-1] + 0.2 * (
        u[2:, 1:-1] + u[:-2, 1:-1] + u[1:-1, 2:] + u[1:-1, :-2] - 4 * u[1:-1, 1:-1]
    )
    return u


def layer_norm(library: Library, x: Any, gain: Any, bias: Any) -> Any:
    centred = x - x.mean(axis=-1, keepdims=True)
    variance = (centred * centred).mean(axis=-1, keepdims=True)
    return centred / library.xp.sqrt(variance + 1e-5) * gain + bias


def distances(library: Library, a: Any, b: Any) -> Any:
    return library.xp.sqrt(((a[:, None, :] - b[None, :, :]) ** 2).sum(axis=-1))


def pendulums(library: Library, angle: Any, speed: Any) -> Any:
    for step in range(200):
        speed = speed - (library.xp.sin(angle) + 0.1 * speed - math.cos(step / 50)) * 0.01
        angle = angle + speed * 0.01
    return angle, speed


def diffusion(_: Library, u: Any) -> Any:
    for _step in range(200):
        u[1:-1] = u[1:-1] + 0.2 * (u[2:] - 2 * u[1:-1] + u[:-2])
    return u


def chain(_: Library, a: Any, b: Any) -> Any:
    return ((a + b) * a - b * 3 + 1) * (a - 2) / (b * b + 1)


def _f32(*shape: int) -> Input:
    return shape, "float32"


def _fused() -> Iterator[Case]:
    case = functools.partial(Case, "fused", compiled=True)
    yield case("Black-Scholes, 3e7", [_f32(30_000_000)] * 3, black_scholes)
    yield case("heat stencil, 6001 x 6001", [_f32(6001, 6001)], heat_step)
    yield case("layer norm, 12000 x 3072", [_f32(12000, 3072), *[_f32(3072)] * 2], layer_norm)
    yield case("pairwise distances, 3000 x 3000 x 24", [_f32(3000, 24)] * 2, distances)


def _loops() -> Iterator[Case]:
    for n in (1000, 10_000):
        yield Case("loops", f"200 pendulum steps, {n}", [_f32(n)] * 2, pendulums)
        yield Case("loops", f"200 diffusion steps, {n}", [_f32(n)], diffusion)


def _interfaces(n: int, label: str) -> Iterator[Case]:
    case = functools.partial(Case, "single", inputs=[_f32(n)] * 2)
    yield case(f"a + b, {label}", compute=lambda _, a, b: a + b, formula="a + b")
    for prefix, module in (("xk", xk), ("np", np)):
        yield case(
            f"{prefix}.add(a, b), {label}",
            compute=lambda library, a, b: library.xp.add(a, b),
            own=lambda _, a, b, add=module.add: add(a, b),
        )
    yield case(f"a.sum(), {label}", compute=lambda _, a, b: a.sum())
    yield case(
        f"np.sum(a), {label}",
        compute=lambda library, a, b: library.xp.sum(a),
        own=lambda _, a, b: np.sum(a),
    )


def _single(n: int, label: str) -> Iterator[Case]:
    yield from _interfaces(1000, "1000")
    yield from _interfaces(n, label)
    case = functools.partial(Case, "single")
    for dtype in ("int8", "float16", "float64"):
        yield case(f"a + b, {dtype}, {label}", [((n,), dtype)] * 2, lambda _, a, b: a + b)
    yield case(f"a / b, {label}", [_f32(n)] * 2, lambda _, a, b: a / b)
    yield case(f"a < b, {label}", [_f32(n)] * 2, lambda _, a, b: a < b)
    yield case(f"exp(a), {label}", [_f32(n)], lambda library, a: library.xp.exp(a))
    conversions = [("float32", each) for each in ("float16", "float64", "int32")]
    conversions += [("float16", "float32"), ("float64", "float32"), ("float64", "float16")]
    conversions += [("int32", "float64"), ("int64", "float32"), ("uint8", "float32")]
    for source, target in conversions:
        yield case(
            f"{source} to {target}, {label}",
            [((n,), source)],
            lambda library, a, target=target: library.cast(a, target),
        )


def _layouts(n: int) -> Iterator[Case]:
    case = functools.partial(Case, "layouts")
    side, third = round(n**0.5), round(n ** (1 / 3))
    square, odd = _f32(side, side), _f32(side - 1, side + 1)
    yield case("a + b.T", [square] * 2, lambda _, a, b: a + b.T)
    yield case("a + b.T, odd sides", [odd, _f32(side + 1, side - 1)], lambda _, a, b: a + b.T)
    yield case("a[::2] + a[1::2]", [_f32(n)], lambda _, a: a[::2] + a[1::2])
    yield case("a[1:] - a[:-1]", [_f32(n)], lambda _, a: a[1:] - a[:-1])
    yield case("matrix + row", [odd, _f32(side + 1)], lambda _, a, b: a + b)
    yield case("matrix * column", [square, _f32(side, 1)], lambda _, a, b: a * b)
    yield case("(n, 3) - (3,)", [_f32(n // 3, 3), _f32(3)], lambda _, a, b: a - b)
    shapes = [(square[0], 0), (square[0], 1), (odd[0], 0), (odd[0], 1), ((third,) * 3, 1)]
    shapes += [((n // 3, 3), 0), ((n // 3, 3), 1), ((4, n // 4), 0), ((4, n // 4), 1)]
    shapes += [((n // 100, 100), 0), ((n // 100, 100), 1)]
    for shape, axis in shapes:
        yield case(
            f"sum of {shape}, axis {axis}", [_f32(*shape)], lambda _, a, k=axis: a.sum(axis=k)
        )
    yield case("concatenate", [_f32(n // 2)] * 2, lambda lib, a, b: lib.xp.concatenate((a, b)))
    yield case("roll", [square], lambda lib, a: lib.xp.roll(a, 3, 1))
    yield case("max", [_f32(n)], lambda _, a: a.max())
    yield case("mean, float64", [((n,), "float64")], lambda _, a: a.mean())


def _transfers() -> Iterator[Case]:
    for n, label in ((100_000_000, "400 MB"), (2_000_000, "8 MB"), (1000, "4 kB")):
        case = functools.partial(Case, "transfers", inputs=[_f32(n)])
        yield case(f"{label} to the device", compute=lambda lib, a: lib.upload(a), on_host=True)
        yield case(f"{label} to a new NumPy array", compute=lambda lib, a: lib.download(a))


def _emulated() -> Iterator[Case]:
    one, two = [((100_000_000,), "float64")], [((100_000_000,), "float64")] * 2
    case = functools.partial(Case, "emulated", settings={"fp64": "emulated"})
    yield case("add", two, lambda _, a, b: a + b)
    yield case("subtract", two, lambda _, a, b: a - b)
    yield case("multiply", two, lambda _, a, b: a * b)
    yield case("compare", two, lambda _, a, b: a < b)
    yield case("to float32", one, lambda library, a: library.cast(a, "float32"))
    yield case("from float32", [_f32(100_000_000)], lambda library, a: library.cast(a, "float64"))
    yield case("sum", one, lambda _, a: a.sum())
    yield case("divide", two, lambda _, a, b: a / b)
    for name in ("sqrt", "exp", "log", "sin", "cos"):
        yield case(name, one, lambda library, a, name=name: getattr(library.xp, name)(a))
    yield case("Black-Scholes", one * 3, black_scholes)


def gpu_cases() -> list[Case]:
    n = 100_000_000
    groups = (
        _fused(),
        _loops(),
        _single(n, "1e8"),
        _layouts(n),
        _transfers(),
        _emulated(),
    )
    return [case for group in groups for case in group]


def cpu_cases() -> list[Case]:
    n = 10_000_000
    chains = [
        Case("chains", f"{name}, {dtype}, 1e7", [((n,), dtype)] * 2, compute, formula=formula)
        for name, compute, formula in (
            ("10 operators", chain, "((a + b) * a - b * 3 + 1) * (a - 2) / (b * b + 1)"),
            ("2 * a + 3 * b", lambda _, a, b: 2 * a + 3 * b, "2 * a + 3 * b"),
        )
        for dtype in ("float32", "float64")
    ]
    chains.append(Case("chains", "Black-Scholes, 1e7", [_f32(n)] * 3, black_scholes))
    return [*chains, *_single(n, "1e7"), *_layouts(n)]
