"""Plain-text tables."""

from __future__ import annotations

from collections.abc import Collection


def format_table(rows: list[dict[str, str]], right_aligned: Collection[str] = ()) -> str:
    """The rows, of which there is at least one, under their keys."""
    names = list(rows[0])
    lines = [names, *(list(row.values()) for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join(
        "  ".join(
            cell.rjust(width) if name in right_aligned else cell.ljust(width)
            for cell, name, width in zip(line, names, widths, strict=True)
        ).rstrip()
        for line in lines
    )
