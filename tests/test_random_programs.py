"""Random programs with views, aliases, writes and deletions give NumPy's bits, fused or not."""

import os
import random
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from support import assert_equal, flushes_float32

import xpukern as xk

PROGRAMS = int(os.environ.get("XPUKERN_TEST_PROGRAMS", "4"))
DTYPES = ["int32", "int32", "float32", "float64", "uint8", "int64", "float16"]
BINARY = ["add", "subtract", "multiply", "maximum", "minimum"]


class Program:
    """Runs each random statement on NumPy's arrays and on a device's, side by side."""

    def __init__(self, seed, side, dtypes):
        self.random, self.side, self.dtypes = random.Random(seed), side, dtypes
        self.variables, self.log = [], []
        for _ in range(3):
            self.create()

    def pick(self):
        return self.random.randrange(len(self.variables))

    def both(self, description, function, *indices):
        self.log.append((description, indices))
        with np.errstate(all="ignore"):
            return [function(*(self.variables[i][k] for i in indices)) for k in (0, 1)]

    def bind(self, description, function, *indices):
        host, device = self.both(description, function, *indices)
        self.variables.append((np.asarray(host), device))

    def window(self, shape, within):
        """Slices that cut `shape` out of `within`, forwards or backwards."""
        key = []
        for wanted, length in zip(shape, within, strict=True):
            start = self.random.randint(0, length - wanted)
            backwards = slice(start + wanted - 1, start - 1 if start else None, -1)
            key.append(backwards if self.random.random() < 0.15 else slice(start, start + wanted))
        return tuple(key)

    def matching_windows(self, i, j, stretch):
        first, second = (self.variables[k][0].shape for k in (i, j))
        shape = [min(m, n) for m, n in zip(first, second, strict=True)]
        if self.random.random() < 0.3:
            shape = [self.random.randint((n + 1) // 2, n) for n in shape]
        pairs = list(zip(first, second, shape, strict=True))
        left = [m if stretch and n == 1 else common for m, n, common in pairs]
        return self.window(left, first), self.window(shape, second)

    def create(self):
        rng = np.random.default_rng(self.random.randrange(2**32))
        host = rng.integers(1, 9, (self.side, self.side)).astype(self.random.choice(self.dtypes))
        host = np.asfortranarray(host) if self.random.random() < 0.2 else host
        self.variables.append((host, xk.asarray(host)))

    def fill(self):
        value = self.random.randint(1, 5)
        self.bind(f"full_like {value}", lambda a: np.full_like(a, value), self.pick())

    def view(self):
        i = self.pick()
        shape = self.variables[i][0].shape
        key = self.window([self.random.choice([1, n, n, (n + 1) // 2]) for n in shape], shape)
        self.bind(f"view {key}", lambda a: a[key], i)

    def transpose(self):
        self.bind("transpose", lambda a: a.T, self.pick())

    def cast(self):
        dtype = self.random.choice(self.dtypes)
        # NumPy leaves out-of-range conversions undefined.
        self.bind(f"cast {dtype}", lambda a: np.fmin(np.fmax(a, 0), 99).astype(dtype), self.pick())

    def with_scalar(self):
        name, value = self.random.choice(BINARY), self.random.randint(1, 3)
        self.bind(f"{name} {value}", lambda a: getattr(np, name)(a, value), self.pick())

    def combine(self):
        name, i, j = self.random.choice(BINARY), self.pick(), self.pick()
        p, q = self.matching_windows(i, j, stretch=True)
        self.bind(f"{name} {p} {q}", lambda a, b: getattr(np, name)(a[p], b[q]), i, j)

    def reduce(self):
        axis = self.random.choice([0, 1, None])
        self.bind(f"max {axis}", lambda a: a.max(axis, keepdims=True), self.pick())

    def write(self):
        i, j = self.pick(), self.pick()
        p, q = self.matching_windows(i, j, stretch=True)
        style = self.random.choice(["copy", "expression", "in place", "scalar"])
        if not np.can_cast(*(self.variables[k][0].dtype for k in (j, i)), "same_kind"):
            style = "scalar"

        def statement(a, b):
            if style == "in place":
                a[p] += b[q]
            else:
                a[p] = b[q] if style == "copy" else a[p] * 2 - b[q] if style == "expression" else 3

        self.both(f"write {style} {p} {q}", statement, i, j)

    def delete(self):
        if len(self.variables) > 2:
            i = self.pick()
            self.log.append(("delete", i))
            del self.variables[i]

    def compare(self, i=None):
        i = self.pick() if i is None else i
        self.log.append(("compare", i))
        host, device = self.variables[i]
        try:
            assert_equal(device, host)
        except AssertionError as error:
            error.add_note("\n".join(map(str, self.log)))
            raise

    def run(self, steps, settings):
        statements = [self.combine] * 6 + [self.write] * 4 + [self.delete] * 8
        statements += [self.with_scalar, self.view, self.transpose] * 2
        statements += [self.create, self.fill, self.cast, self.reduce, self.compare]
        for _ in range(steps):
            with xk.config(**self.random.choice(settings)):
                self.random.choice(statements)()
        for i in range(len(self.variables)):
            self.compare(i)


@pytest.mark.parametrize("seed", range(PROGRAMS))
def test_fused(xpu, seed):
    # Each new expression is a compilation, which is cheapest where float32 flushes.
    for repeat in range(4 if flushes_float32(xpu) else 1):
        Program(seed * 4 + repeat, 6, DTYPES).run(60, [{}])


@pytest.mark.parametrize("seed", range(max(PROGRAMS // 4, 1)))
def test_large_enough_for_packs_and_tiles(xpu, seed):
    Program(1000 + seed, 200 + seed, ["int32", "float32"]).run(50, [{}])


def test_unfused(xpu):
    Program(0, 6, DTYPES).run(60, [{"fusion": False}])


def test_threads_and_changing_settings(xpu):
    settings = [{"device": xpu}] * 4 + [{"device": xpu, "fusion": False}]
    settings += [{"device": xpu, "fp64": "emulated"}]

    def run(seed):
        with xk.config(device=xpu):
            Program(2000 + seed, 5, ["int32", "float64"]).run(25, settings)

    with ThreadPoolExecutor(4) as pool:
        assert len(list(pool.map(run, range(4)))) == 4
