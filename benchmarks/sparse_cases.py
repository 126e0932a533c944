"""CSR matrices times vectors and narrow matrices, with even and with skewed rows."""

from __future__ import annotations

import functools
import warnings
from typing import Any

import numpy as np
from cases import Case
from libraries import Library

import xpukern as xk


@functools.lru_cache(maxsize=1)
def _pattern(kind: str, entries: int) -> tuple[np.ndarray, np.ndarray]:
    """The `indices` and `indptr` of a square matrix with about so many entries."""
    rng = np.random.default_rng(0)
    mean = {"7 diagonals": 7, "rows of 300": 300}.get(kind, 20)
    rows = entries // mean
    lengths = np.full(rows, mean)
    if kind == "power-law rows":
        weights = rng.pareto(1.1, rows)
        lengths = np.minimum(weights * (entries / weights.sum()) + 0.5, rows).astype(int)
    indptr = np.concatenate([[0], lengths.cumsum()]).astype(np.int32)
    if kind == "7 diagonals":
        offsets = np.array([-10_000, -100, -1, 0, 1, 100, 10_000], np.int32)
        return ((np.arange(rows, dtype=np.int32)[:, None] + offsets) % rows).ravel(), indptr
    return rng.integers(0, rows, indptr[-1], np.int32), indptr


def _build(library: Library, data: Any, indices: Any, indptr: Any, dense: Any) -> tuple[Any, Any]:
    shape, data = (len(indptr) - 1,) * 2, data[: len(indices)]
    dense = dense[: shape[1]]
    if library.name == "PyTorch":
        with warnings.catch_warnings(action="ignore"):
            return library.xp.sparse_csr_tensor(indptr, indices, data, shape), dense
    if library.name == "CuPy":
        from cupyx.scipy.sparse import csr_matrix as csr_array
    elif library.name == "NumPy":
        from scipy.sparse import csr_array
    else:
        csr_array = xk.sparse.csr_array
    return csr_array((data, indices, indptr), shape), dense


def sparse_cases(most_entries: int) -> list[Case]:
    variants = [("float32", (), most_entries), ("float64", (), most_entries)]
    variants += [("float32", (32,), most_entries // 10), ("float32", (), most_entries // 10)]
    return [
        Case(
            "sparse",
            f"{kind} @ {'32 columns' if columns else 'vector'}, {dtype}, 1e{len(str(entries)) - 1}",
            [
                ((entries * 11 // 10,), dtype),
                lambda kind=kind, entries=entries: _pattern(kind, entries)[0],
                lambda kind=kind, entries=entries: _pattern(kind, entries)[1],
                ((entries // 7, *columns), dtype),
            ],
            lambda _, matrix, dense: matrix @ dense,
            prepare=_build,
        )
        for kind in ("7 diagonals", "rows of 20", "rows of 300", "power-law rows")
        for dtype, columns, entries in variants
    ]
