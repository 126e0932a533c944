"""Compressed sparse matrices on a device, with the names of `scipy.sparse`."""

from __future__ import annotations

import math
import operator
from collections.abc import Sequence
from importlib import import_module
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import DTypeLike

from . import _sparse_checks as checks
from ._assembly import concat
from ._compressed import Pattern
from ._core import Array, Device, _common_device, asarray, full, ones, zeros
from ._creation import arange
from ._indexing import flatnonzero, nonzero
from ._manipulation import broadcast_to, moveaxis
from ._sets import run_starts
from ._sorting import lexsort

__all__ = ["SparseArray", "bsc_array", "bsr_array", "csc_array", "csr_array"]

_DeviceLike = Device | str | None


def _as_pair(lengths: Sequence[int]) -> tuple[int, ...]:
    return tuple(map(operator.index, lengths))


def _merge_repeats(lines: Array, indices: Array, blocks: Array) -> tuple[Array, Array, Array]:
    """The entries in order, with those at one place added up."""
    order = lexsort((indices, lines))
    lines, indices, blocks = lines[order], indices[order], blocks[order]
    firsts = flatnonzero(run_starts(lines) | run_starts(indices))
    if firsts.size < lines.size:
        device = lines.device
        starts = concat([firsts, full(1, lines.size, device=device)])
        runs = Pattern(starts, zeros(lines.size, np.int8, device=device), 1)
        # A complex one would turn an infinite part's partner into NaN.
        parts = asarray(blocks, None, "C").view(blocks.real.dtype)
        one = ones((1, 1), parts.dtype, device=device)
        sums = runs.multiply(parts.reshape(lines.size, -1, 1), one).reshape(-1, *parts.shape[1:])
        return lines[firsts], indices[firsts], sums.view(blocks.dtype)
    return lines, indices, blocks


class SparseArray:
    """What the four formats share. Entries may be in any order, and repeated ones add up."""

    format: ClassVar[str]
    ndim = 2
    # NumPy's operators give way to this class's.
    __array_ufunc__ = None

    _pattern: Pattern
    _blocks: Array  # Entries by rows by columns, in every format.

    def __init__(
        self,
        source: Any,
        /,
        shape: Sequence[int] | None = None,
        dtype: DTypeLike | None = None,
        *,
        blocksize: Sequence[int] | None = None,
        device: _DeviceLike = None,
    ) -> None:
        """From `(data, indices, indptr)`, a dense matrix, or any sparse one, SciPy's included."""
        if type(self) is SparseArray:
            raise TypeError("choose a format: csr_array, csc_array, bsr_array or bsc_array")
        blocksize = None if blocksize is None else _as_pair(blocksize)
        if not self._has_blocks and blocksize not in (None, (1, 1)):
            raise ValueError(f"the format {self.format} has no blocks, got blocksize {blocksize}")
        if isinstance(source, tuple):
            self._take_vectors(source, shape, dtype, device)
        elif isinstance(source, SparseArray) or hasattr(source, "tocsr"):
            self._convert(_adopt(source, dtype, device), blocksize)
        else:
            self._compress(asarray(source, dtype, device=device), blocksize or (1, 1))
        if shape is not None and _as_pair(shape) != self.shape:
            raise ValueError(f"shape is {tuple(shape)}, but the matrix has shape {self.shape}")
        if blocksize not in (None, self.blocksize):
            raise ValueError(f"blocksize is {blocksize}, but data has blocks of {self.blocksize}")

    @property
    def _has_blocks(self) -> bool:
        return self.format[0] == "b"

    def _line_first(self, rows: Any, columns: Any) -> tuple[Any, Any]:
        """Puts first what is compressed. It is its own inverse."""
        return (rows, columns) if self.format[2] == "r" else (columns, rows)

    def _take_vectors(self, vectors: tuple[Any, ...], shape: Any, dtype: Any, device: Any) -> None:
        if len(vectors) != 3:
            raise TypeError(f"expected (data, indices, indptr), got a tuple of {len(vectors)}")
        name = type(self).__name__
        device = Device(device or _common_device(name, vectors[::-1], (), ()))
        data = asarray(vectors[0], dtype, device=device)
        indices, indptr = (asarray(vector, device=device) for vector in vectors[1:])
        checks.check_vectors(data, indices, indptr, self._has_blocks)
        self._blocks = data if self._has_blocks else data[:, None, None]
        height, width = self.blocksize
        if shape is None:
            places = max(int(indices.max()) + 1, 0) if indices.size else 0
            shape = map(operator.mul, self._line_first(indptr.size - 1, places), (height, width))
        shape = _as_pair(shape)
        checks.check_blocks(shape, self.blocksize)
        count, places = self._line_first(shape[0] // height, shape[1] // width)
        line = "block " * self._has_blocks + self._line_first("row", "column")[0]
        checks.check_pattern(indices, indptr, count, places, line)
        self._pattern = Pattern(indptr, indices, places)

    def _grid(self, dense: Array, blocksize: tuple[int, ...]) -> Array:
        """A dense matrix as lines by places by a block's rows by its columns."""
        (height, width), (rows, columns) = blocksize, dense.shape
        split = dense.reshape(rows // height, height, columns // width, width)
        return split.transpose(*self._line_first(0, 2), 1, 3)

    def _compress(self, dense: Array, blocksize: tuple[int, ...]) -> None:
        checks.check_blocks(dense.shape, blocksize)
        grid = self._grid(dense, blocksize)
        lines, indices = nonzero(grid.any((2, 3)) if self._has_blocks else grid[:, :, 0, 0])
        self._pattern = Pattern.from_lines(lines, indices, *grid.shape[:2])
        self._blocks = grid[lines, indices]

    def _convert(self, other: SparseArray, blocksize: tuple[int, ...] | None) -> None:
        blocksize = blocksize or (other.blocksize if self._has_blocks else (1, 1))
        checks.check_blocks(other.shape, blocksize)
        if blocksize != other.blocksize:
            self._regroup(other, blocksize)
        elif self.format[2] == other.format[2]:
            self._pattern, self._blocks = other._pattern, other._blocks
        else:
            self._pattern, order = other._pattern.crosswise
            self._blocks = other._blocks[order]

    def _regroup(self, other: SparseArray, blocksize: tuple[int, ...]) -> None:
        """Puts each stored element of `other` into a block of another size."""
        lines, indices, blocks = other._distinct_entries()
        corners = other._line_first(lines, indices)
        rows, columns = (
            broadcast_to(
                corner.astype(np.int64)[:, None, None] * side
                + arange(side, device=other.device).reshape(inside),
                blocks.shape,
            ).reshape(-1)
            for corner, side, inside in zip(corners, other.blocksize, ((-1, 1), (-1,)), strict=True)
        )
        (height, width), (all_rows, all_columns) = blocksize, other.shape
        lines, indices = self._line_first(rows // height, columns // width)
        order = lexsort((indices, lines))
        lines, indices = lines[order], indices[order]
        starts = run_starts(lines) | run_starts(indices)
        counts = self._line_first(all_rows // height, all_columns // width)
        self._pattern = Pattern.from_lines(lines[starts], indices[starts], *counts)
        self._blocks = zeros(
            (self._pattern.indices.size, *blocksize), other.dtype, device=other.device
        )
        place = starts.cumsum() - 1, rows[order] % height, columns[order] % width
        self._blocks[place] = blocks.reshape(-1)[order]

    def _distinct_entries(self) -> tuple[Array, Array, Array]:
        lines, indices = self._pattern.lines(), self._pattern.indices
        if ((lines[1:] > lines[:-1]) | (indices[1:] > indices[:-1])).all():
            return lines, indices, self._blocks
        return _merge_repeats(lines, indices, self._blocks)

    @classmethod
    def _of(cls, pattern: Pattern, blocks: Array) -> Self:
        made = object.__new__(cls)
        made._pattern, made._blocks = pattern, blocks
        return made

    @property
    def data(self) -> Array:
        """The stored values, or blocks. Writes to them change the matrix."""
        return self._blocks if self._has_blocks else self._blocks[:, 0, 0]

    @data.setter
    def data(self, values: Any) -> None:
        self.data[...] = values

    @property
    def indices(self) -> Array:
        """Each entry's column, or its row if columns are compressed; read-only."""
        return self._pattern.indices

    @property
    def indptr(self) -> Array:
        """Where the entries of each compressed row or column start, and their end; read-only."""
        return self._pattern.starts

    @property
    def blocksize(self) -> tuple[int, ...]:
        """The shape of an entry."""
        return self._blocks.shape[1:]

    @property
    def shape(self) -> tuple[int, ...]:
        """The numbers of rows and columns."""
        counts = self._line_first(self._pattern.count, self._pattern.width)
        return tuple(map(operator.mul, counts, self.blocksize))

    @property
    def nnz(self) -> int:
        """The number of stored elements, zeros included."""
        return self._blocks.size

    @property
    def dtype(self) -> np.dtype[Any]:
        """The elements' dtype."""
        return self._blocks.dtype

    @property
    def device(self) -> Device:
        """Where the three vectors are."""
        return self._blocks.device

    @property
    def T(self) -> SparseArray:
        """The transpose, which shares the vectors: rows for columns, CSR for CSC, BSR for BSC."""
        opposite = _FORMATS[self.format[:2] + self._line_first("c", "r")[0]]
        return opposite._of(self._pattern, self._blocks.mT)

    def to(self, *targets: Any, dtype: DTypeLike | None = None, device: _DeviceLike = None) -> Self:
        """The matrix with another dtype, on another device, or both."""
        blocks, pattern = self._blocks.to(*targets, dtype=dtype, device=device), self._pattern
        if blocks.device is not self.device:
            pattern = Pattern(
                self.indptr.to(blocks.device), self.indices.to(blocks.device), pattern.width
            )
        return self._of(pattern, blocks)

    def astype(self, dtype: DTypeLike) -> Self:
        """A copy with another dtype."""
        return self._of(self._pattern, self._blocks.astype(dtype))

    def copy(self) -> Self:
        """A copy whose values are its own."""
        return self.astype(self.dtype)

    def toarray(self) -> Array:
        """The dense matrix, on the same device."""
        lines, indices, blocks = self._distinct_entries()
        dense = zeros(self.shape, self.dtype, device=self.device)
        self._grid(dense, self.blocksize)[lines, indices] = blocks
        return dense

    todense = toarray

    def to_scipy(self) -> Any:
        """A copy in `scipy.sparse`, which has no BSC and so gets that as BSR."""
        source = bsr_array(self) if self.format == "bsc" else self
        vectors = tuple(each.numpy() for each in (source.data, source.indices, source.indptr))
        return getattr(import_module("scipy.sparse"), f"{source.format}_array")(
            vectors, shape=self.shape
        )

    def _admit(self, other: Any, is_left: bool) -> Array:
        if isinstance(other, SparseArray) or hasattr(other, "tocsr"):
            raise TypeError("two sparse arrays cannot be multiplied; make one dense with toarray()")
        operands = (other, self._blocks) if is_left else (self._blocks, other)
        dense = asarray(other, device=_common_device("matmul", operands, (), ()))
        inner = dense.shape[-1 if is_left or dense.ndim == 1 else -2] if dense.ndim else None
        if inner != self.shape[not is_left]:
            shapes = (dense.shape, self.shape) if is_left else (self.shape, dense.shape)
            raise ValueError("matmul: shapes {} and {} are not aligned".format(*shapes))
        return dense

    def _apply(self, dense: Array, axis: int) -> Array:
        """The matrix times each vector along an axis of `dense`."""
        pattern, blocks = self._pattern, self._blocks
        if self.format[2] == "c":
            pattern, order = pattern.crosswise
            blocks = blocks[order]
        if dense.ndim == 1:
            return pattern.multiply(blocks, dense[:, None])[:, 0]
        columns = moveaxis(dense, axis, 0)
        others = columns.shape[1:]
        product = pattern.multiply(blocks, columns.reshape(len(columns), math.prod(others)))
        return moveaxis(product.reshape(len(product), *others), 0, axis)

    def __matmul__(self, other: Any) -> Array:
        return self._apply(self._admit(other, is_left=False), -2)

    def __rmatmul__(self, other: Any) -> Array:
        return self.T._apply(self._admit(other, is_left=True), -1)

    def __eq__(self, other: object) -> bool:
        raise TypeError("sparse arrays cannot be compared; make them dense with toarray()")

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        raise TypeError("a sparse array does not turn dense by itself; call toarray()")

    def __reduce__(self) -> tuple[Any, ...]:
        """Stores the constructor's arguments, so the arrays' format is the only one."""
        return type(self), ((self.data, self.indices, self.indptr), self.shape)

    def __repr__(self) -> str:
        blocks = f" in blocks of {self.blocksize}" if self._has_blocks else ""
        return (
            f"<{type(self).__name__} of shape {self.shape} and dtype {self.dtype} "
            f"on {self.device}, with {self.nnz} stored elements{blocks}>"
        )


class csr_array(SparseArray):
    """Compressed sparse rows."""

    format = "csr"


class csc_array(SparseArray):
    """Compressed sparse columns."""

    format = "csc"


class bsr_array(SparseArray):
    """Compressed sparse rows of dense blocks."""

    format = "bsr"


class bsc_array(SparseArray):
    """Compressed sparse columns of dense blocks."""

    format = "bsc"


_FORMATS: dict[str, type[SparseArray]] = {
    each.format: each for each in (csr_array, csc_array, bsr_array, bsc_array)
}


def _adopt(source: Any, dtype: DTypeLike | None, device: _DeviceLike) -> SparseArray:
    """One of this module's arrays, or a copy of one of SciPy's."""
    if isinstance(source, SparseArray):
        return source.to(dtype=dtype, device=device)
    source = source if source.format in _FORMATS else source.tocsr()
    used = source.indptr[-1]
    vectors = source.data[:used].copy(), source.indices[:used], source.indptr
    return _FORMATS[source.format](vectors, source.shape, dtype, device=Device(device))
