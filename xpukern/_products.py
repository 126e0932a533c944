"""Products. A contraction arranges its operands as stacks of matrices and calls `matmul`."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple
from numpy.typing import DTypeLike

from ._assembly import diagonal
from ._assembly import stack as stack_arrays
from ._core import Array, _common_device, _strided, asarray, matmul, multiply
from ._creation import zeros_like
from ._fallback import fall_back
from ._manipulation import deliver, moveaxis

__all__ = ["cross", "dot", "einsum", "inner", "outer", "tensordot", "trace", "vdot", "vecdot"]

_Labels = list[Hashable]


def pair_of_arrays(name: str, a: Any, b: Any, out: Any = None) -> tuple[Array, Array]:
    device = _common_device(name, (a, b), out, ())
    return asarray(a, device=device), asarray(b, device=device)


def _as_matrices(x: Array, stack: list[int], rows: list[int], columns: list[int]) -> Array:
    sizes = [math.prod(x.shape[axis] for axis in axes) for axes in (rows, columns)]
    return x.transpose(stack + rows + columns).reshape([x.shape[axis] for axis in stack] + sizes)


def _contract(a: Array, b: Array, stacks: Sequence[list[int]], sums: Sequence[list[int]]) -> Array:
    """The result has the stacked axes, then the other axes of `a`, then those of `b`."""
    free_a, free_b = (
        [axis for axis in range(x.ndim) if axis not in stack + summed]
        for x, stack, summed in zip((a, b), stacks, sums, strict=True)
    )
    product = matmul(
        _as_matrices(a, stacks[0], free_a, sums[0]), _as_matrices(b, stacks[1], sums[1], free_b)
    ).astype(np.result_type(a.dtype, b.dtype), copy=False)
    free = [a.shape[axis] for axis in free_a] + [b.shape[axis] for axis in free_b]
    return product.reshape([*product.shape[:-2], *free])


def tensordot(a: Any, b: Any, axes: Any = 2) -> Array:
    """Sums products over `axes` last axes of `a` and first of `b`, or over two lists of axes."""
    a, b = pair_of_arrays("tensordot", a, b)
    first, second = (range(-axes, 0), range(axes)) if not np.iterable(axes) else axes
    sums = [list(normalize_axis_tuple(first, a.ndim)), list(normalize_axis_tuple(second, b.ndim))]
    if [a.shape[axis] for axis in sums[0]] != [b.shape[axis] for axis in sums[1]]:
        raise ValueError(
            f"shapes {a.shape} and {b.shape} are not aligned along {sums[0]} and {sums[1]}"
        )
    return _contract(a, b, ([], []), sums)


def dot(a: Any, b: Any, out: Array | None = None) -> Any:
    """Sums products over the last axis of `a` and the last but one, or only, axis of `b`."""
    a, b = pair_of_arrays("dot", a, b, out)
    if a.ndim == 0 or b.ndim == 0:
        return deliver(multiply(a, b), out, "no")
    return deliver(tensordot(a, b, (-1, max(b.ndim - 2, 0))), out, "no")


def inner(a: Any, b: Any, /) -> Array:
    """Sums products over the last axes."""
    a, b = pair_of_arrays("inner", a, b)
    return tensordot(a, b, (-1, -1) if a.ndim and b.ndim else 0)


def vdot(a: Any, b: Any, /) -> Array:
    """The dot product of two flattened arrays, with the first conjugated."""
    a, b = pair_of_arrays("vdot", a, b)
    return tensordot(a.reshape(-1).conj(), b.reshape(-1), 1)


def outer(a: Any, b: Any, out: Array | None = None) -> Array:
    """The product of each element of `a` with each of `b`."""
    a, b = pair_of_arrays("outer", a, b, out)
    return multiply(a.reshape(-1, 1), b.reshape(1, -1), out)


def vecdot(x1: Any, x2: Any, /, *outputs: Any, axis: int | None = None, **more: Any) -> Any:
    """Dot products along `axis`, or the last, with `x1` conjugated; the other axes broadcast."""
    if outputs or more:
        return fall_back(
            np.vecdot, (x1, x2, *outputs), more if axis is None else more | {"axis": axis}
        )
    a, b = (moveaxis(x, -1 if axis is None else axis, -1) for x in pair_of_arrays("vecdot", x1, x2))
    product = matmul(a.conj()[..., None, :], b[..., None])
    return product.reshape(product.shape[:-2])


def cross(
    a: Any, b: Any, axisa: int = -1, axisb: int = -1, axisc: int = -1, axis: int | None = None
) -> Any:
    """Cross products of vectors along `axis`, or along one axis each of `a`, `b` and the result."""
    a, b = pair_of_arrays("cross", a, b)
    if axis is not None:
        axisa = axisb = axisc = axis
    u, v = moveaxis(a, axisa, 0), moveaxis(b, axisb, 0)
    if not {len(u), len(v)} <= {2, 3}:
        raise ValueError(f"a cross product needs vectors of length 3, got {len(u)} and {len(v)}")
    if 2 in (len(u), len(v)):
        return fall_back(np.cross, (a, b, axisa, axisb, axisc), None)
    pairs = ((1, 2), (2, 0), (0, 1))
    return stack_arrays([u[i, ...] * v[j, ...] - u[j, ...] * v[i, ...] for i, j in pairs], axisc)


def trace(
    x: Any,
    /,
    offset: int = 0,
    axis1: int = 0,
    axis2: int = 1,
    dtype: DTypeLike | None = None,
    out: Array | None = None,
) -> Array:
    """The sum of a diagonal."""
    return diagonal(x, offset, axis1, axis2).sum(-1, dtype, out)


def _read_term(term: str, ellipsis_axes: int) -> _Labels:
    """Letters label themselves; an ellipsis's axes are numbered from its end, as they broadcast."""
    before, ellipsis, after = term.partition("...")
    if not all(letter.isascii() and letter.isalpha() for letter in before + after):
        raise ValueError(f"einsum subscripts must be letters and at most one '...', got {term!r}")
    return [*before, *(range(-ellipsis_axes, 0) if ellipsis else ()), *after]


def _read_subscripts(subscripts: str, operands: Sequence[Array]) -> tuple[list[_Labels], _Labels]:
    inputs, arrow, output = subscripts.replace(" ", "").partition("->")
    terms = inputs.split(",")
    if len(terms) != len(operands):
        raise ValueError(f"einsum got {len(operands)} operands for the subscripts {subscripts!r}")
    labels = [
        _read_term(term, x.ndim - len(term.replace("...", "")))
        for term, x in zip(terms, operands, strict=True)
    ]
    for term, own, x in zip(terms, labels, operands, strict=True):
        if len(own) != x.ndim:
            raise ValueError(f"einsum subscripts {term!r} do not fit an operand of shape {x.shape}")
    counts = Counter(label for own in labels for label in own)
    stacked = sum(isinstance(label, int) for label in counts)
    if not arrow:
        output = "..." + "".join(
            sorted(k for k, n in counts.items() if n == 1 and isinstance(k, str))
        )
    result = _read_term(output, stacked)
    if len(set(result)) < len(result) or not counts.keys() >= set(result) >= set(
        range(-stacked, 0)
    ):
        raise ValueError(
            f"einsum output {output!r} must use the inputs' subscripts, each at most once, "
            "and '...' if they broadcast"
        )
    return labels, result


def _take_diagonals(x: Array, labels: _Labels) -> tuple[Array, _Labels]:
    lengths = dict(zip(labels, x.shape, strict=True))
    if [lengths[label] for label in labels] != list(x.shape):
        raise ValueError(f"einsum: a repeated subscript has different lengths in shape {x.shape}")
    strides = dict.fromkeys(labels, 0)
    for label, stride in zip(labels, x.strides, strict=True):
        strides[label] += stride
    return _strided(x, list(lengths.values()), list(strides.values())), list(lengths)


def _sum_private_axes(x: Array, labels: _Labels, needed: set[Hashable]) -> tuple[Array, _Labels]:
    private = [axis for axis, label in enumerate(labels) if label not in needed]
    # A half type could overflow here, before the other operand has scaled it down.
    total = np.promote_types(x.dtype, np.float32) if x.dtype.kind in "fV" else x.dtype
    return x.sum(private, total) if private else x, [each for each in labels if each in needed]


def _einsum_pair(subscripts: str, operands: tuple[Array, Array], dtype: np.dtype[Any]) -> Array:
    terms, output = _read_subscripts(subscripts, operands)
    (a, first), (b, second) = (
        _take_diagonals(x.astype(dtype, copy=False), labels)
        for x, labels in zip(operands, terms, strict=True)
    )
    pairs = {k: {a.shape[first.index(k)], b.shape[second.index(k)]} for k in first if k in second}
    if any(len(lengths - {1}) > 1 for lengths in pairs.values()):
        raise ValueError(f"einsum: shapes {a.shape} and {b.shape} do not fit {subscripts!r}")
    # A summed axis that is broadcast against the other operand can be summed on its own.
    summed = [
        label for label, lengths in pairs.items() if len(lengths) == 1 and label not in output
    ]
    if 0 in (a.size, b.size):
        # There are no terms, so an infinity in the other operand must not show.
        a, b = zeros_like(a), zeros_like(b)
    a, first = _sum_private_axes(a, first, {*output, *summed})
    b, second = _sum_private_axes(b, second, {*output, *summed})
    stacked = [label for label in output if label in pairs]
    stacks, sums = (
        [[labels.index(label) for label in chosen] for labels in (first, second)]
        for chosen in (stacked, summed)
    )
    order = stacked + [label for label in first + second if label not in pairs]
    result = _contract(a, b, stacks, sums).transpose([order.index(label) for label in output])
    return result.astype(dtype, copy=False)


def einsum(*operands: Any, out: Array | None = None, optimize: Any = False, **more: Any) -> Any:
    """Einstein summation. A subscript string with two operands runs on the device."""
    if more.keys() - {"dtype", "casting"} or len(operands) != 3 or not isinstance(operands[0], str):
        return fall_back(np.einsum, operands, more | {"out": out, "optimize": optimize})
    pair = pair_of_arrays("einsum", operands[1], operands[2], out)
    dtype, casting = more.get("dtype"), more.get("casting", "safe")
    if dtype is None:
        typed = [x for x in (*pair, out) if isinstance(x, Array | np.ndarray)]
        dtype = np.result_type(*(x.dtype for x in typed))
    a, b = (x.astype(dtype, casting=casting, copy=False) for x in pair)
    return deliver(_einsum_pair(operands[0], (a, b), a.dtype), out, casting)
