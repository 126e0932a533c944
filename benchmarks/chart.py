"""Draws the README's chart from the figures of compare.py."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure


def is_headline(row: dict[str, Any]) -> bool:
    return (
        row["group"] in ("fused", "chains")
        or row["name"].endswith("steps, 10000")
        or row["name"].startswith("400 MB")
        or row["name"] == "a + b, 1e8"
    )


def draw(report: dict[str, Any], path: Path) -> None:
    rows = sorted(filter(is_headline, report["results"]), key=lambda row: row["ratio"])
    names = [row["name"] for row in rows]
    figure = Figure(figsize=(8, 1 + 0.32 * len(rows)), layout="constrained")
    axes = figure.subplots()
    bars = axes.barh(names, [row["ratio"] for row in rows], color="#2a6f97")
    axes.bar_label(bars, fmt="%.1f\N{MULTIPLICATION SIGN}", padding=3)
    axes.axvline(1, color="#bc4749", linewidth=1)
    axes.set_xlabel(f"Speed over the faster eager peer\n{report['device']}")
    axes.spines[["top", "right"]].set_visible(False)
    # Text as text keeps the file small.
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": ""}):
        figure.savefig(path, metadata={"Date": None} if path.suffix == ".svg" else None)
