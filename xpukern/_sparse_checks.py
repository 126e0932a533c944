"""The invariants of compressed sparse arrays. Only a verdict leaves the device."""

from __future__ import annotations

from ._core import Array

_MAX_BLOCK_SIDE = 1 << 14  # One work-item takes a block's row, within every driver's loop limit.


def check_blocks(shape: tuple[int, ...], blocksize: tuple[int, ...]) -> None:
    if len(shape) != 2 or min(shape) < 0:
        raise ValueError(f"a sparse array has two axes of no negative length, got shape {shape}")
    if len(blocksize) != 2 or not all(1 <= side <= _MAX_BLOCK_SIDE for side in blocksize):
        raise ValueError(
            f"blocksize must be two lengths from 1 to {_MAX_BLOCK_SIDE}, got {blocksize}"
        )
    if shape[0] % blocksize[0] or shape[1] % blocksize[1]:
        raise ValueError(f"shape {shape} must be a multiple of blocksize {blocksize}")


def check_vectors(data: Array, indices: Array, indptr: Array, has_blocks: bool) -> None:
    for name, vector in (("indices", indices), ("indptr", indptr)):
        if vector.ndim != 1:
            raise ValueError(f"{name} must have one axis, got shape {vector.shape}")
        if vector.dtype.kind not in "iu" and vector.size:
            raise TypeError(f"{name} must hold integers, got {vector.dtype}")
    if data.ndim != (3 if has_blocks else 1):
        axes = "three axes, for the blocks and their rows and columns" if has_blocks else "one axis"
        raise ValueError(f"data must have {axes}, got shape {data.shape}")
    if len(data) != indices.size:
        raise ValueError(f"data has {len(data)} entries, but indices has {indices.size}")
    if indptr.size == 0:
        raise ValueError("indptr must not be empty")


def check_pattern(indices: Array, indptr: Array, count: int, width: int, line: str) -> None:
    """`line` says what the `count` compressed lines are."""
    if indptr.size != count + 1:
        raise ValueError(
            f"indptr must have {count + 1} elements for {count} {line}s, got {indptr.size}"
        )
    if indptr[0]:
        raise ValueError(f"indptr must start at 0, got {indptr[0]}")
    if int(indptr[-1]) != indices.size:
        raise ValueError(
            f"indptr must end at the number of entries, {indices.size}, got {indptr[-1]}"
        )
    if (falls := indptr[1:] < indptr[:-1]).any():
        at = int(falls.argmax())
        raise ValueError(
            f"indptr must not decrease, but {line} {at} runs from {indptr[at]} to {indptr[at + 1]}"
        )
    if (strays := (indices < 0) | (indices >= width)).any():
        at = int(strays.argmax())
        raise ValueError(
            f"indices must be at least 0 and below {width}, but indices[{at}] is {indices[at]}"
        )
