"""Builds the extension with AddressSanitizer and UBSan in a temporary folder, and tests it.

Arguments go to pytest, in place of the usual selection.
"""

import os
import re
import runpy
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy

ROOT = Path(__file__).resolve().parent.parent
COMPILE = ["gcc", "-std=c11", "-O1", "-g", "-fPIC", "-fno-omit-frame-pointer"]
COMPILE += ["-fsanitize=address,undefined,float-cast-overflow", "-fno-sanitize-recover=all"]
# Those that spend their time in the extension's own code, and on its error paths.
MODULES = "bad_arguments dlpack driver_failures indexing interrupts leaks memory process profile"
SELECTION = [f"tests/test_{name}.py" for name in MODULES.split()]
SELECTION += ["--xpu-devices", "xpu:0,cpu", "-n", "auto", "--dist", "worksteal"]
# AddressSanitizer's allocator can deadlock in a forked child.
SELECTION += ["-k", "not fork"]


def build(folder: Path) -> None:
    package = folder / "xpukern"
    shutil.copytree(ROOT / "xpukern", package, ignore=shutil.ignore_patterns("*.so", "__pycache__"))
    embedded = folder / "embedded_kernels.c"
    embed = runpy.run_path(str(ROOT / "tools/embed_kernels.py"))["embed"]
    embedded.write_text(embed(ROOT / "kernels"))
    headers = [ROOT / "src", numpy.get_include(), sysconfig.get_paths()["include"]]

    def compile_one(source: Path) -> Path:
        target = folder / f"{source.parent.name}_{source.stem}.o"
        includes = [f"-I{each}" for each in headers]
        subprocess.run([*COMPILE, *includes, "-c", source, "-o", target], check=True)
        return target

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        objects = list(pool.map(compile_one, [*ROOT.glob("src/*/*.c"), embedded]))
    subprocess.run([*COMPILE, "-shared", *objects, "-lm", "-o", package / "_core.so"], check=True)


def environment(folder: Path) -> dict[str, str]:
    # Intel's driver loads libraries with RTLD_DEEPBIND, which AddressSanitizer refuses.
    (folder / "vendors").mkdir()
    for name in ("pocl.icd", "rusticl.icd"):
        shutil.copy(Path("/etc/OpenCL/vendors", name), folder / "vendors")
    runtime = subprocess.check_output(["gcc", "-print-file-name=libasan.so"], text=True).strip()
    return os.environ | {
        # Without libstdc++ beside it, the runtime cannot pass on the drivers' exceptions.
        "LD_PRELOAD": f"{runtime} libstdc++.so.6",
        # LLVM replaces the signal stack of a thread that compiles.
        "ASAN_OPTIONS": f"log_path={folder}/report:allocator_may_return_null=1:use_sigaltstack=0",
        "LSAN_OPTIONS": "exitcode=0",
        "UBSAN_OPTIONS": "print_stacktrace=1",
        "OCL_ICD_VENDORS": str(folder / "vendors"),
        "PYTHONMALLOC": "malloc",
        "PYTHONPATH": str(folder),
        "PYTHONSAFEPATH": "1",
    }


def own_findings(folder: Path) -> list[str]:
    """Python and the drivers leak at exit, so a leak counts only if the extension allocated it."""
    paragraphs = [
        paragraph
        for report in folder.glob("report.*")
        for paragraph in report.read_text(errors="replace").split("\n\n")
    ]
    own_leak = re.compile(rf"^Direct leak.*\n.*\n.* {re.escape(str(ROOT / 'src'))}/", re.MULTILINE)
    return [each for each in paragraphs if "ERROR: Address" in each or own_leak.search(each)]


def main() -> int:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        build(folder)
        command = [sys.executable, "-m", "pytest", "-q", *(sys.argv[1:] or SELECTION)]
        status = subprocess.run(command, cwd=ROOT, env=environment(folder), check=False).returncode
        findings = own_findings(folder)
    print(*findings, f"{len(findings)} sanitizer reports", sep="\n\n")
    return status or bool(findings)


if __name__ == "__main__":
    sys.exit(main())
