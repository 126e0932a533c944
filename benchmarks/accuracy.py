"""Prints each function's worst error in ULP, on the inputs and references of the tests."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import xpukern as xk
from xpukern.testing import Target, targets

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

import complex_cases
import real_cases
from ulp_errors import SMALL, worst_errors

REAL = (real_cases.FAMILIES, real_cases.real_case)
COMPLEX = (complex_cases.FAMILIES, complex_cases.complex_case)
DTYPES = {"float32": REAL, "complex64": COMPLEX, "float64": REAL, "complex128": COMPLEX}


def measure(
    dtype: str, families: dict[str, Any], make_case: Callable[..., Any]
) -> dict[str, float]:
    column = {}
    for family in families.values():
        cases = {name: make_case(name, dtype) for name in family}
        column |= {name: worst.ulps for name, worst in worst_errors(cases, SMALL).items()}
    return column


def parse_targets(names: str) -> list[Target]:
    return [Target.parse(name) for name in names.split(",")]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--devices", type=parse_targets, help="such as xpu:0,xpu:0-emulated (default: all)"
    )
    columns = {}
    for target in parser.parse_args().devices or targets():
        print(f"{target}: {target.device.name} ({target.device.platform})")
        with target.activate(), xk.config(fallback="error"):
            for dtype, kind in DTYPES.items():
                # Emulation changes nothing in single precision.
                if not (target.forces_emulation and dtype in ("float32", "complex64")):
                    columns[f"{target} {dtype}"] = measure(dtype, *kind)

    print(f"\n| Function | {' | '.join(columns)} |\n|---|{'--:|' * len(columns)}")
    for name in real_cases.FUNCTIONS | complex_cases.FUNCTIONS:
        cells = [f"{column[name]:.2f}" if name in column else "" for column in columns.values()]
        print(f"| `{name}` | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
