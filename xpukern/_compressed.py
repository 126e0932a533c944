"""Where the entries of a compressed sparse matrix are, and the product that follows them."""

from __future__ import annotations

import functools
from typing import Any

import numpy as np

from ._assembly import concat
from ._core import Array, _sparse_product, _sparse_tile, asarray, zeros
from ._creation import arange
from ._manipulation import broadcast_to
from ._sorting import searchsorted, sort_lines

_HOST_PRODUCTS = 1 << 22  # At a time, which bounds the memory that cpu takes.
_CARRIES = 1 << 26  # Sums that tiles may carry over at a time, unless the operands are larger.


def _private(indices: Array, dtype: Any) -> Array:
    """A copy that nobody can change, since kernels trust it."""
    copy = indices.astype(dtype, "C")
    copy.flags.writeable = False
    return broadcast_to(copy, indices.shape)


class Pattern:
    """Lines of entries, each at one of `width` places. Lines are rows or columns of blocks."""

    def __init__(self, starts: Array, indices: Array, width: int) -> None:
        self.count, self.width = starts.size - 1, width
        dtype = np.int32 if max(indices.size + self.count, width) < 2**31 else np.int64
        self.starts, self.indices = _private(starts, dtype), _private(indices, dtype)
        self._first_lines: dict[int, Array] = {}

    @classmethod
    def from_lines(cls, lines: Array, indices: Array, count: int, width: int) -> Pattern:
        """From each entry's line, in rising order."""
        bounds = arange(count + 1, dtype=lines.dtype, device=lines.device)
        return cls(searchsorted(lines, bounds), indices, width)

    def lines(self) -> Array:
        """The line of each entry."""
        entries = arange(self.indices.size, dtype=self.starts.dtype, device=self.starts.device)
        found: Array = searchsorted(self.starts[1:], entries, "right")
        return found

    @functools.cached_property
    def crosswise(self) -> tuple[Pattern, Array]:
        """The same entries in lines that run the other way, and where each came from."""
        lines, order = sort_lines(self.indices)
        return Pattern.from_lines(lines, self.lines()[order], self.width, self.count), order

    @functools.cached_property
    def _longest(self) -> int:
        return int((self.starts[1:] - self.starts[:-1]).max())

    def _tiles(self, tile: int) -> Array:
        """How many lines end before each tile; see src/sparse/product.h."""
        if tile not in self._first_lines:
            device = self.starts.device
            ends = self.starts[1:] + arange(self.count, device=device)
            bounds = arange(0, self.indices.size + self.count + tile, tile, device=device)
            self._first_lines[tile] = searchsorted(ends, bounds).astype(self.starts.dtype)
        return self._first_lines[tile]

    def _multiply_on_cpu(self, blocks: Array, dense: Array) -> Array:
        starts, indices, values = map(np.asarray, (self.starts, self.indices, blocks))
        stacked = np.asarray(dense).reshape(self.width, blocks.shape[2], -1)
        result = np.zeros((self.count, blocks.shape[1], dense.shape[1]), dense.dtype)
        filled, step = starts[:-1] < starts[1:], max(_HOST_PRODUCTS // blocks.size, 1)
        for first in range(0, dense.shape[1], step):
            with np.errstate(all="ignore"):
                products = values @ stacked[indices, :, first : first + step]
                sums = np.add.reduceat(products, starts[:-1][filled], dtype=dense.dtype)
            result[filled, :, first : first + step] = sums
        return asarray(result.reshape(-1, dense.shape[1]), device=dense.device)

    def multiply(self, blocks: Array, dense: Array) -> Array:
        """With the lines as rows and these blocks as the entries, times a dense matrix."""
        dtype = np.result_type(blocks.dtype, dense.dtype)
        if blocks.size == 0 or dense.size == 0:
            return zeros((self.count * blocks.shape[1], dense.shape[1]), dtype, device=dense.device)
        working = np.float32 if dtype.itemsize == 2 and dtype.kind not in "iu" else dtype
        blocks, dense = asarray(blocks, working), asarray(dense, working, "C")
        if dense.device.type == "cpu":
            return asarray(self._multiply_on_cpu(blocks, dense), dtype)
        tile = _sparse_tile(blocks, dense.shape[1])
        first_lines, height, columns = self._tiles(tile), blocks.shape[1], dense.shape[1]
        per_column = (first_lines.size - 1) * height
        operands = blocks.size + dense.size + self.count * height * columns
        if per_column * columns > max(_CARRIES, operands):
            step = max(_CARRIES // per_column, 1)
            parts = [dense[:, first : first + step] for first in range(0, columns, step)]
            product = concat([self.multiply(blocks, part) for part in parts], 1)
        else:
            product = _sparse_product(
                self.starts, self.indices, blocks, first_lines, tile, self._longest, dense
            )
        return asarray(product, dtype)
