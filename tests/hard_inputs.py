"""Seeded floats that crowd around the places where arithmetic and functions go wrong."""

import zlib

import numpy as np


class Sampler:
    """Each method returns `count` new values. The same name gives the same sequence."""

    def __init__(self, name, dtype, count):
        self.rng = np.random.default_rng(zlib.crc32(name.encode()))
        self.dtype, self.count, self.info = np.dtype(dtype), count, np.finfo(dtype)
        self.digits = self.info.nmant + 1
        # Numbers from 2**lowest up to, but not including, 2**highest are finite and not zero.
        self.lowest, self.highest = self.info.minexp - self.info.nmant, self.info.maxexp

    def floats(self, values):
        return np.asarray(values).astype(self.dtype)

    def integers(self, low, high):
        return self.rng.integers(low, high, self.count)

    def among(self, values):
        return self.rng.choice(self.floats(values), self.count)

    def mix(self, *samples):
        return np.choose(self.integers(0, len(samples)), samples)

    def uniform(self, low, high):
        return self.floats(self.rng.uniform(low, high, self.count))

    def signed(self, values):
        return self.floats(values) * self.among([-1, 1])

    def binades(self, low, high):
        """From 2**low to 2**high, with every exponent equally likely."""
        return np.ldexp(self.uniform(1, 2), self.integers(low, high).astype(np.int32))

    def anywhere(self):
        return self.signed(self.binades(self.lowest, self.highest))

    def near(self, values, steps=3):
        """Within a few ULP of the values, which are repeated as needed."""
        bits = np.resize(self.floats(values), self.count).view(f"i{self.dtype.itemsize}")
        return (bits + self.integers(-steps, steps + 1).astype(bits.dtype)).view(self.dtype)

    def around(self, *centres):
        """At every scale of distance from the centres."""
        return self.among(centres) * (1 + self.signed(self.binades(-self.digits - 1, -1)))

    def specials(self):
        info = self.info
        ends = [0, np.inf, info.max, info.tiny, info.smallest_subnormal]
        last_odd = 2.0**self.digits - 1
        sizes = self.floats([*ends, 0.5, 1 - info.epsneg, 1, 1 + info.eps, 2, 3, last_odd])
        return np.concatenate([sizes, -sizes, self.floats([np.nan])])

    def bit_patterns(self):
        """uint64 with long runs of zeros and ones, which make ties and long carries."""

        def random():
            return self.rng.integers(0, 2**64, self.count, np.uint64)

        def place():
            return self.integers(0, 64).astype(np.uint64)

        one, ones = np.uint64(1), ~np.uint64(0)
        runs = self.mix(
            random(),
            random() << place(),
            random() >> place(),
            ones << place() ^ ones << place(),
            one << place() | one << place(),
            self.integers(0, 4).astype(np.uint64),
        )
        return self.mix(runs, ~runs)

    def patterned(self, exponents):
        """Floats with such mantissas and these exponents, and a few special values."""
        bias, unsigned = self.highest - 1, f"u{self.dtype.itemsize}"
        field = np.clip(exponents + bias, 0, 2 * bias + 1).astype(np.uint64)
        top = field | self.integers(0, 2).astype(np.uint64) << self.info.nexp
        bits = top << self.info.nmant | self.bit_patterns() & (2**self.info.nmant - 1)
        values = bits.astype(unsigned).view(self.dtype)
        return np.where(self.integers(0, 25) == 0, self.among(self.specials()), values)


def all_pairs(values):
    return np.repeat(values, len(values)), np.tile(values, len(values))
