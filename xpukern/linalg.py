"""The Array API's linear algebra, and the rest of `numpy.linalg`.

Norms, products and diagonals are computed on the device, and factorisations through the fallback.
"""

from __future__ import annotations

import operator
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from numpy.lib.array_utils import normalize_axis_index
from numpy.linalg import LinAlgError
from numpy.typing import DTypeLike

from . import _assembly, _products
from ._core import Array, _common_device, asarray, matmul
from ._creation import eye
from ._fallback import fall_back
from ._manipulation import as_array, broadcast_to, deliver, matrix_transpose
from ._norms import matrix_norm, norm, vector_norm
from ._products import pair_of_arrays, tensordot, vecdot

__all__ = [
    "LinAlgError",
    "cholesky",
    "cond",
    "cross",
    "det",
    "diagonal",
    "eig",
    "eigh",
    "eigvals",
    "eigvalsh",
    "inv",
    "lstsq",
    "matmul",
    "matrix_norm",
    "matrix_power",
    "matrix_rank",
    "matrix_transpose",
    "multi_dot",
    "norm",
    "outer",
    "pinv",
    "qr",
    "slogdet",
    "solve",
    "svd",
    "svdvals",
    "tensordot",
    "tensorinv",
    "tensorsolve",
    "trace",
    "vecdot",
    "vector_norm",
]


def cross(x1: Any, x2: Any, /, *, axis: int = -1) -> Array:
    """Cross products of the vectors of length 3 along an axis; the other axes broadcast."""
    a, b = pair_of_arrays("cross", x1, x2)
    if any(x.shape[normalize_axis_index(axis, x.ndim)] != 3 for x in (a, b)):
        raise ValueError(f"expected length 3 along axis {axis}, got {a.shape} and {b.shape}")
    product: Array = _products.cross(a, b, axis=axis)
    return product


def diagonal(x: Any, /, *, offset: int = 0) -> Array:
    """A read-only view of a diagonal of each matrix in the last two axes."""
    return _assembly.diagonal(x, offset, -2, -1)


def trace(x: Any, /, *, offset: int = 0, dtype: DTypeLike | None = None) -> Array:
    """The sum of a diagonal of each matrix in the last two axes."""
    return _products.trace(x, offset, -2, -1, dtype)


def outer(x1: Any, x2: Any, /) -> Array:
    """The product of each element of one vector with each of another."""
    a, b = pair_of_arrays("outer", x1, x2)
    if (a.ndim, b.ndim) != (1, 1):
        raise ValueError(f"expected two vectors, got the shapes {a.shape} and {b.shape}")
    return _products.outer(a, b)


def matrix_power(x: Any, n: int) -> Array:
    """Each square matrix to an integer power. A negative one needs `inv`, and so the fallback."""
    x, n = as_array(x), operator.index(n)
    if x.ndim < 2 or x.shape[-1] != x.shape[-2]:
        raise LinAlgError(f"expected square matrices in the last two axes, got shape {x.shape}")
    if n == 0:
        return broadcast_to(eye(x.shape[-1], dtype=x.dtype, device=x.device), x.shape).copy()
    base: Array = x if n > 0 else inv(x)
    result = base.copy() if n == 1 else base
    for bit in f"{abs(n):b}"[1:]:
        result = (result @ result).astype(base.dtype, copy=False)
        if bit == "1":
            result = (result @ base).astype(base.dtype, copy=False)
    return result


def multi_dot(arrays: Sequence[Any], *, out: Array | None = None) -> Any:
    """The product of a chain of matrices in the cheapest order; its ends may be vectors."""
    device = _common_device("multi_dot", list(arrays), out, ())
    chain = [asarray(each, device=device) for each in arrays]
    if len(chain) < 2:
        raise ValueError("Expecting at least two arrays.")
    if len(chain) == 2:
        return _products.dot(chain[0], chain[1], out)
    if {chain[0].ndim, chain[-1].ndim} - {1, 2} or any(x.ndim != 2 for x in chain[1:-1]):
        raise LinAlgError(f"expected matrices, got the shapes {[x.shape for x in chain]}")
    ends = [len(x) if x.ndim == 2 else 1 for x in (chain[0], chain[-1].T)]
    sides = [ends[0], *map(len, chain[1:]), ends[1]]
    # For each stretch of the chain: the fewest multiplications, and where to cut for them.
    best = {(i, i + 1): (0, i) for i in range(len(chain))}
    for width in range(2, len(chain) + 1):
        for i, k in enumerate(range(width, len(chain) + 1)):
            best[i, k] = min(
                (best[i, j][0] + best[j, k][0] + sides[i] * sides[j] * sides[k], j)
                for j in range(i + 1, k)
            )

    def product(i: int, k: int) -> Any:
        j = best[i, k][1]
        return chain[i] if k == i + 1 else _products.dot(product(i, j), product(j, k))

    return deliver(product(0, len(chain)), out, "no")


def _complex(x: Array) -> Array:
    return x.astype(np.promote_types(x.dtype, np.complex64), copy=False)


def _in_numpy(name: str, *args: Any, **kwargs: Any) -> Any:
    return fall_back(getattr(np.linalg, name), args, kwargs)


def cholesky(x: Any, /, *, upper: bool = False) -> Any:
    """The lower, or upper, Cholesky factor of each Hermitian positive-definite matrix."""
    return _in_numpy("cholesky", x, upper=upper)


def cond(x: Any, /, p: Any = None) -> Any:
    """The condition number of each matrix in the norm `p`."""
    return _in_numpy("cond", x, p)


def det(x: Any, /) -> Any:
    """The determinant of each matrix."""
    return _in_numpy("det", x)


def eig(x: Any, /) -> Any:
    """The `eigenvalues` and right `eigenvectors` of each matrix; always of a complex dtype."""
    result = _in_numpy("eig", x)
    return result._make(map(_complex, result))


def eigh(x: Any, /, UPLO: Literal["L", "U"] = "L") -> Any:
    """The ascending `eigenvalues` and the `eigenvectors` of each Hermitian matrix."""
    return _in_numpy("eigh", x, UPLO)


def eigvals(x: Any, /) -> Array:
    """The eigenvalues of each matrix; always of a complex dtype."""
    return _complex(_in_numpy("eigvals", x))


def eigvalsh(x: Any, /, UPLO: Literal["L", "U"] = "L") -> Any:
    """The ascending eigenvalues of each Hermitian matrix."""
    return _in_numpy("eigvalsh", x, UPLO)


def inv(x: Any, /) -> Any:
    """The inverse of each matrix."""
    return _in_numpy("inv", x)


def lstsq(a: Any, b: Any, rcond: float | None = None) -> Any:
    """The least-squares solution of `a @ x = b`, with the residuals, rank and singular values."""
    return _in_numpy("lstsq", a, b, rcond)


def matrix_rank(x: Any, /, tol: Any = None, hermitian: bool = False, *, rtol: Any = None) -> Array:
    """How many singular values of each matrix exceed `tol`, or `rtol` times the largest."""
    x = as_array(x)
    return asarray(_in_numpy("matrix_rank", x, tol, hermitian, rtol=rtol), device=x.device)


def pinv(x: Any, /, rcond: Any = None, hermitian: bool = False, *, rtol: Any = None) -> Any:
    """The pseudo-inverse of each matrix, without singular values under `rtol` times the largest.

    `rtol` defaults to the longer side times the dtype's epsilon. `rcond` is NumPy's name for it.
    """
    if rcond is not None and rtol is not None:
        raise ValueError("`rtol` and `rcond` can't be both set.")
    return _in_numpy("pinv", x, hermitian=hermitian, rtol=rtol if rcond is None else rcond)


def qr(x: Any, /, mode: str = "reduced") -> Any:
    """The orthonormal `Q` and upper-triangular `R` whose product is each matrix."""
    return _in_numpy("qr", x, mode)


def slogdet(x: Any, /) -> Any:
    """The `sign` of each determinant and `logabsdet`, the logarithm of its magnitude."""
    return _in_numpy("slogdet", x)


def solve(x1: Any, x2: Any, /) -> Any:
    """The solution of `x1 @ x = x2`, where `x2` is one vector or a stack of matrices."""
    return _in_numpy("solve", x1, x2)


def svd(
    x: Any, /, full_matrices: bool = True, compute_uv: bool = True, hermitian: bool = False
) -> Any:
    """The singular value decomposition `U`, `S`, `Vh` of each matrix."""
    return _in_numpy("svd", x, full_matrices, compute_uv, hermitian)


def svdvals(x: Any, /) -> Any:
    """The descending singular values of each matrix."""
    return _in_numpy("svdvals", x)


def tensorinv(a: Any, ind: int = 2) -> Any:
    """The inverse of `a` under `tensordot` over `ind` axes."""
    return _in_numpy("tensorinv", a, ind)


def tensorsolve(a: Any, b: Any, axes: Sequence[int] | None = None) -> Any:
    """The solution of `tensordot(a, x, x.ndim) = b`."""
    return _in_numpy("tensorsolve", a, b, axes)


ON_DEVICE = {
    getattr(np.linalg, function.__name__): function
    for function in (
        *(cross, diagonal, matrix_norm, matrix_power, matrix_transpose, multi_dot),
        *(norm, outer, tensordot, trace, vecdot, vector_norm),
    )
} | {np.linalg.matmul: lambda x1, x2, /: matmul(x1, x2)}
