"""Indexing, scans, statistics, sorting and random numbers."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from cases import Case, Input
from libraries import Library


@functools.cache
def _made(method: str, *arguments: Any, **keywords: Any) -> np.ndarray:
    return getattr(np.random.default_rng(0), method)(*arguments, **keywords)


def _normal(*shape: int, dtype: str = "float32") -> Input:
    return lambda: _made("standard_normal", int(np.prod(shape)), dtype).reshape(shape)


def _indices(limit: int, count: int, dtype: str = "int64") -> Input:
    return lambda: _made("integers", 0, limit, count, dtype)


def _assign(_: Library, target: Any, key: Any, values: Any = 1.5) -> Any:
    target[key] = values
    return target


def _indexing(n: int) -> Iterator[Case]:
    case, rows = functools.partial(Case, "indexing"), n // 100
    x, small, mask = _normal(n), _normal(n // 1000), lambda: _normal(n)() > 0

    def pick(_: Library, a: Any, key: Any) -> Any:
        return a[key]

    yield case("a[i]", [x, _indices(n, n)], pick)
    yield case("a[i], small a", [small, _indices(n // 1000, n)], pick)
    yield case("a[i], rows of 100", [_normal(rows, 100), _indices(rows, rows)], pick)
    yield case(
        "np.take(a, i)",
        [x, _indices(n, n)],
        lambda library, a, i: library.xp.take(a, i),
        own=lambda _, a, i: np.take(a, i),
    )
    yield case("a[i] = b, distinct i", [x, lambda: _made("permutation", n), x], _assign)
    # The peers let any of the repeated indices win.
    repeated = functools.partial(case, compute=_assign, summary=lambda sample: round(sample.std()))
    yield repeated("a[i] = b, random i", [x, _indices(n, n), x])
    yield repeated("a[i] = b, small a", [small, _indices(n // 1000, n), x])
    order = functools.partial(_made, "permutation", rows)
    yield case("a[i] = b, rows of 100", [_normal(rows, 100), order, _normal(rows, 100)], _assign)
    yield case("a[i] = 1.5", [x, _indices(n, n)], _assign)
    yield case("a[mask]", [x, mask], pick)
    yield case("a[a > 1]", [x], lambda _, a: a[a > 1])
    yield case("a[mask] = 1.5", [x, mask], _assign)
    yield case("a[mask] = b", [x, mask, lambda: x()[mask()] * 2], _assign)
    yield case(
        "nonzero(mask)",
        [mask],
        lambda library, a: library.xp.nonzero(a)[0],
        in_torch=lambda _, a: a.nonzero()[:, 0],
    )


def _statistics(n: int) -> Iterator[Case]:
    case, side = functools.partial(Case, "statistics"), round(n**0.5)
    x, square = _normal(n), _normal(side, side)
    # Sums of positive numbers stay comparable.
    positive, positive_square = ((n,), "float32"), ((side, side), "float32")
    drifting = functools.partial(case, summary=lambda sample: sample[:100])
    yield drifting("a.cumsum()", [positive], lambda _, a: a.cumsum(0))
    yield drifting(
        "np.cumsum(a)", [positive], lambda _, a: a.cumsum(0), own=lambda _, a: np.cumsum(a)
    )
    yield case("a.cumsum(), int64", [_indices(n, n)], lambda _, a: a.cumsum(0))
    for axis in (0, 1):
        yield case(f"a.cumsum({axis}), square", [positive_square], lambda _, a, k=axis: a.cumsum(k))
    yield case("a.argmax()", [x], lambda _, a: a.argmax())
    yield case("a.argmax(), float64", [_normal(n, dtype="float64")], lambda _, a: a.argmax())
    for axis in (0, 1):
        yield case(f"a.argmax({axis}), square", [square], lambda _, a, k=axis: a.argmax(k))
    yield case("a.var()", [x], lambda _, a: a.var(), in_torch=lambda _, a: a.var(correction=0))
    yield case(
        "a.var(1), square", [square], lambda _, a: a.var(1), in_torch=lambda _, a: a.var(1, False)
    )
    # PyTorch rounds its edges otherwise.
    binned = functools.partial(case, summary=np.sum)
    for name, ends in (("histogram(a, 100)", ()), ("histogram(a, 100, range)", (-3, 3))):
        yield binned(
            name,
            [x],
            lambda library, a, ends=ends: library.xp.histogram(a, 100, ends or None)[0],
            in_torch=lambda _, a, ends=ends: a.histc(100, *ends),
        )
    yield case("bincount(i), 1000 bins", [_indices(1000, n)], lambda lib, a: lib.xp.bincount(a))
    halves = [_normal(n // 2)] * 2
    yield case("concatenate", halves, lambda library, a, b: library.xp.concatenate((a, b)))


def _sorting(n: int) -> Iterator[Case]:
    case = functools.partial(Case, "sorting")
    inputs = {
        "float32": _normal(n),
        "int32": _indices(2**31, n, "int32"),
        "float64": _normal(n, dtype="float64"),
        "rows of 100": _normal(n // 100, 100),
        "rows of 1000": _normal(n // 1000, 1000),
        "rows of 10000": _normal(n // 10_000, 10_000),
    }
    for name, x in inputs.items():
        yield case(
            f"sort, {name}",
            [x],
            lambda library, a: library.xp.sort(a),
            in_torch=lambda _, a: a.sort(stable=True).values,
        )
    yield case(
        "argsort, float32",
        [_normal(n)],
        lambda library, a: library.xp.argsort(a, kind="stable"),
        in_torch=lambda _, a: a.argsort(stable=True),
    )
    yield case("unique, int64", [_indices(n // 10, n)], lambda library, a: library.xp.unique(a))
    yield case(
        "searchsorted, 1e5 edges",
        [lambda: np.sort(_normal(100_000)()), _normal(n)],
        lambda library, edges, a: library.xp.searchsorted(edges, a),
    )


@functools.cache
def _generator(xp: Any) -> Any:
    return xp.random.default_rng(0)


def _random(n: int) -> Iterator[Case]:
    def case(
        name: str, draw: Callable[..., Any], in_torch: Callable[..., Any], unit: float
    ) -> Case:
        return Case(
            "random",
            name,
            [],
            lambda library: draw(_generator(library.xp)),
            in_torch=lambda library: in_torch(library.xp),
            summary=lambda sample: round(sample.std() / unit * 5),
        )

    for dtype in ("float32", "float64"):
        for method, function, unit in (
            ("random", "rand", 12**-0.5),
            ("standard_normal", "randn", 1),
        ):
            yield case(
                f"{method}, {dtype}",
                lambda rng, m=method, d=dtype: getattr(rng, m)(n, dtype=d),
                lambda xp, f=function, d=dtype: getattr(xp, f)(
                    n, dtype=getattr(xp, d), device="cuda"
                ),
                unit,
            )
    for dtype, high in (("int32", 1000), ("int64", 1000), ("int64", 10**15)):
        yield case(
            f"integers below {high:.0e}, {dtype}",
            lambda rng, h=high, d=dtype: rng.integers(0, h, n, dtype=getattr(np, d)),
            lambda xp, h=high, d=dtype: xp.randint(h, (n,), dtype=getattr(xp, d), device="cuda"),
            high * 12**-0.5,
        )


def algorithm_cases(*exponents: int) -> list[Case]:
    cases = []
    for exponent in exponents:
        for group in (_indexing, _statistics, _sorting, _random):
            for case in group(10**exponent):
                case.name += f", 1e{exponent}"
                cases.append(case)
    return cases
