"""Prints each emulated function's size on Iris Xe beside Intel's own emulation, and build times.

Needs a C compiler, the OpenCL headers, PoCL and Intel's offline compiler, `ocloc`; but no GPU.
"""

from __future__ import annotations

import argparse
import os
import re
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

import xpukern as xk

LAYER_SOURCE = Path(__file__).parent.parent / "tests" / "opencl_layer.c"
UNARY = """sqrt floor trunc rint exp exp2 expm1 log log2 log10 log1p cbrt sin cos tan arcsin arccos
    arctan sinh cosh tanh arcsinh arccosh arctanh erf erfc""".split()  # noqa: SIM905
# Each function as OpenCL C spells it for hardware float64.
EXPRESSIONS = {
    "positive": "+a",
    "add": "a + b",
    "multiply": "a * b",
    "divide": "a / b",
    "fma": "fma(a, b, c)",
    "fmod": "fmod(a, b)",
    "power": "pow(a, b)",
    "hypot": "hypot(a, b)",
    "arctan2": "atan2(a, b)",
} | {name: f"{name.replace('arc', 'a')}(a)" for name in UNARY}
PROBE = """
__attribute__((intel_reqd_sub_group_size(8)))
__kernel void probe(__global f64 *out, __global f64 *x, __global f64 *y, __global f64 *z) {
    size_t i = get_global_id(0);
    f64 a = x[i], b = y[i], c = z[i];
    out[i] = EXPRESSION;
}
"""
HARDWARE_TYPE = "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\ntypedef double f64;\n"
INTEL_EMULATION = {"IGC_EnableDPEmulation": "1", "OverrideDefaultFP64Settings": "1"}
INTEL_OPTIONS = ["-options", "-cl-std=CL1.2", "-internal_options", "-cl-ext=+cl_khr_fp64"]


def prepare_environment(folder: Path) -> None:
    """Makes the loader save each kernel's source, and every build start cold."""
    layer = folder / "layer.so"
    subprocess.run(["cc", "-std=c11", "-shared", "-fPIC", "-o", layer, LAYER_SOURCE], check=True)
    # The disassembler opens this library by a name that only development packages supply.
    library = next(Path("/usr").glob("lib/**/libiga64.so.1"))
    (folder / "libiga64.so").symlink_to(library)
    os.environ["OPENCL_LAYERS"] = str(layer)
    os.environ |= dict.fromkeys(["LAYER_SOURCES", "XDG_CACHE_HOME", "LD_LIBRARY_PATH"], str(folder))


def build(function: Callable[..., xk.Array], *operands: xk.Array) -> tuple[str, float]:
    """The source of the function's kernel, and the seconds that its first use takes."""
    start = time.perf_counter()
    xk.synchronize(function(*operands))
    seconds = time.perf_counter() - start
    return max(Path(os.environ["LAYER_SOURCES"]).glob("*.cl")).read_text(), seconds


def ocloc(folder: str, *arguments: str | Path, **environment: str) -> None:
    command = ["ocloc", *arguments]
    subprocess.run(
        command, cwd=folder, env=os.environ | environment, capture_output=True, check=True
    )


def compile_for(device: str, source: str, folder: str, *options: str, **environment: str) -> None:
    Path(folder, "kernel.cl").write_text(source)
    ocloc(folder, "compile", "-file", "kernel.cl", "-device", device, *options, **environment)


def count_instructions(prelude: str, expression: str, *options: str, **environment: str) -> int:
    source = prelude + PROBE.replace("EXPRESSION", expression)
    with tempfile.TemporaryDirectory() as folder:
        compile_for("tgllp", source, folder, *options, **environment)
        binary = next(Path(folder).glob("*.bin"))
        ocloc(folder, "disasm", "-file", binary, "-device", "tgllp", "-dump", "dump")
        listing = next(Path(folder, "dump").glob("*KernelHeap.asm")).read_text()
    return sum(not re.match(r"L\d+:|\s*(illegal|//|$)", line) for line in listing.splitlines())


def print_counts(names: list[str]) -> None:
    print("| Function | xpukern | Intel | Ratio |\n|---|--:|--:|--:|")
    for name in names:
        operands = re.findall(r"\b[abc]\b", EXPRESSIONS[name])
        source, _ = build(getattr(xk, name), *(xk.asarray(np.ones(2)) for _ in operands))
        library = source.partition("__kernel")[0]
        own = count_instructions(library, f"f64_{name}({', '.join(operands)})")
        intel = count_instructions(
            HARDWARE_TYPE, EXPRESSIONS[name], *INTEL_OPTIONS, **INTEL_EMULATION
        )
        print(f"| `{name}` | {own:,} | {intel:,} | {own / intel:.2f} |", flush=True)


def ten_functions(a: xk.Array, b: xk.Array) -> xk.Array:
    for name in ("exp", "log", "sin", "cos", "tanh", "arctan", "erf", "cbrt"):
        a = getattr(xk, name)(a)
    return xk.hypot(a**b, b)


def print_build_times() -> None:
    print("\n| Kernel | PoCL | adl-n |\n|---|--:|--:|")
    kernels = [
        ("Ten float64 functions", ten_functions, float),
        ("complex128 `power`", pow, complex),
    ]
    for label, function, dtype in kernels:
        source, seconds = build(function, *(xk.asarray(np.ones(2, dtype)) for _ in range(2)))
        with tempfile.TemporaryDirectory() as folder:
            start = time.perf_counter()
            compile_for("adl-n", source, folder)
            print(f"| {label} | {seconds:.1f} s | {time.perf_counter() - start:.1f} s |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("functions", nargs="*", default=list(EXPRESSIONS))
    names = parser.parse_args().functions
    with tempfile.TemporaryDirectory() as folder:
        prepare_environment(Path(folder))
        pocl = next(each for each in xk.devices() if "Portable" in each.platform)
        with xk.config(device=pocl, fp64="emulated", fallback="error", cache_dir=None):
            print_counts(names)
            print_build_times()


if __name__ == "__main__":
    main()
