"""Arrays and devices as text and as HTML."""

from __future__ import annotations

import sys
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._core import Array, Device, _strided

__all__ = ["devices"]


def _escape(text: str) -> str:
    from html import escape  # It would add a quarter to the package's import time.

    return escape(text)


def _is_summarized(x: Array) -> bool:
    return x.size > np.get_printoptions()["threshold"]


def _edges(x: Array) -> NDArray[Any]:
    """A host array whose summary reads like that of `x`; all of `x` if it is printed in full."""
    if not _is_summarized(x):
        return np.asarray(x)
    # One item more than is shown keeps an axis long enough for NumPy to put dots in it.
    kept = np.get_printoptions()["edgeitems"] + 1
    steps = []
    for length, stride in zip(x.shape, x.strides, strict=True):
        if length > 2 * kept:
            steps += [(2, (length - kept) * stride), (kept, stride)]
        else:
            steps.append((length, stride))
    steps = [step for step in steps if step[0] != 1]
    corners = _strided(x, [count for count, _ in steps], [stride for _, stride in steps])
    return np.asarray(corners).reshape([min(length, 2 * kept) for length in x.shape])


def _elements(x: Array, **layout: Any) -> str:
    return np.array2string(_edges(x), threshold=0 if _is_summarized(x) else None, **layout)


def _str(self: Array) -> str:
    return _elements(self) if self.ndim else str(np.asarray(self))


def _repr(self: Array) -> str:
    options: dict[str, Any] = dict(np.get_printoptions())
    if override := options.get("override_repr"):
        return str(override(self))
    prefix = "Array("
    start = f"{prefix}{_elements(self, separator=', ', prefix=prefix, suffix=',')},"
    hides_shape = _is_summarized(self) or (not self.size and self.ndim > 1)
    shape = f"shape={self.shape}, " if hides_shape else ""
    end = f"{shape}dtype={self.dtype}, device='{self.device}')"
    fits = len(start.rpartition("\n")[2]) + 1 + len(end) <= options["linewidth"]
    return start + (" " if fits else "\n" + " " * len(prefix)) + end


def _format(self: Array, spec: str) -> str:
    if not self.ndim:
        return format(np.asarray(self), spec)
    if spec:
        raise TypeError(f"the format {spec!r} needs a 0-d array, got the shape {self.shape}")
    return _str(self)


def _size_text(size: float) -> str:
    units = ["bytes", "KiB", "MiB", "GiB", "TiB"]
    while size >= 1024 and len(units) > 1:
        size, units = size / 1024, units[1:]
    return f"{size:.4g} {units[0]}"


def _table(header: Iterable[object], rows: Iterable[Iterable[object]]) -> str:
    """The first cell of each row is its label."""

    def cells(tag: str, values: Iterable[object]) -> str:
        return "".join(f"<{tag}>{_escape(str(value))}</{tag}>" for value in values)

    body = "".join(f"<tr>{cells('th', [label])}{cells('td', rest)}</tr>" for label, *rest in rows)
    return f"<table><thead><tr>{cells('th', header)}</tr></thead><tbody>{body}</tbody></table>"


def _matrix_table(x: Array) -> str:
    edge, summarized = np.get_printoptions()["edgeitems"], _is_summarized(x)

    def shown(length: int) -> list[int | None]:
        """Indices that suit both `x` and its edges. None is the gap."""
        if summarized and length > 2 * edge:
            return [*range(edge), None, *range(-max(edge, 1), 0)]
        return list(range(length))

    def label(index: int | None, length: int) -> object:
        return "..." if index is None else index % length

    height, width = x.shape
    rows, columns = shown(height), shown(width)
    values = _edges(x)[[i for i in rows if i is not None]][:, [j for j in columns if j is not None]]
    # Formatted together, the values get the digits that they have in `str`.
    line = np.array2string(values.ravel(), sys.maxsize, separator="\0", threshold=sys.maxsize)
    texts = (text.strip() for text in line[1:-1].split("\0"))
    return _table(
        ["", *(label(j, width) for j in columns)],
        (
            [label(i, height), *("..." if None in (i, j) else next(texts) for j in columns)]
            for i in rows
        ),
    )


def _repr_html_(self: Array) -> str:
    device = self.device
    facts = f"{self.shape} {self.dtype}, {_size_text(self.nbytes)} on {device} ({device.name})"
    is_matrix = self.ndim == 2 and self.size
    body = _matrix_table(self) if is_matrix else f"<pre>{_escape(_str(self))}</pre>"
    return f"<div><p><b>Array</b> {_escape(facts)}</p>{body}</div>"


def _device_row(device: Device) -> list[object]:
    sizes = [device.total_memory, device.max_allocation]
    described = [device, device.name, device.kind, device.platform]
    fp64 = "native" if device.has_fp64 else "emulated"
    return [*described, fp64, *(_size_text(size) if size else "" for size in sizes)]


class _Devices(tuple[Device, ...]):
    __slots__ = ()

    def _repr_html_(self) -> str:
        header = ["Device", "Name", "Kind", "Platform", "float64", "Memory", "Largest array"]
        return _table(header, map(_device_row, self))

    def __reduce__(self) -> tuple[Any, ...]:
        # Keeps this class's name out of what users store.
        return tuple, (tuple(self),)


def devices() -> tuple[Device, ...]:
    """Every usable OpenCL device, best first, and then `cpu`. A notebook shows them as a table."""
    return _Devices(_core.devices())


METHODS = {"__repr__": _repr, "__str__": _str, "__format__": _format, "_repr_html_": _repr_html_}
