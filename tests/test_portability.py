"""Hardware that we cannot run, and drivers with tight limits."""

import re
import subprocess
from pathlib import Path

import pytest
from support import ROOT, run_python

pytestmark = pytest.mark.reference_drivers

WORKLOAD = "import workload; workload.check_all()"

PRODUCTS = """
    rng = np.random.default_rng(0)
    a, b = rng.integers(-3, 4, (2, 200, 200))
    for dtype in {dtypes}:
        product = xk.asarray(a, dtype) @ xk.asarray(b, dtype)
        assert np.array_equal(product.numpy(), (a @ b).astype(dtype))
"""


@pytest.fixture(scope="module")
def sources(layer, tmp_path_factory):
    """The workload's kernels on a GPU with Intel's vendor id and no fp64."""
    folder = tmp_path_factory.mktemp("sources")
    intel = {"LAYER_DEVICE": 0, "LAYER_GPU": 1, "LAYER_VENDOR": 0x8086}
    run_python(WORKLOAD, **layer, **intel, LAYER_SOURCES=folder, OCL_ICD_VENDORS="rusticl.icd")
    return sorted(folder.glob("*.cl"))


def test_the_workload_touches_every_family(sources):
    # These are for NVIDIA's instructions, or for a CPU's vectors.
    others = {"product_copy", "product_simd"}
    others |= {"product_units", "product_warpgroups", "product_warps"}
    built = "".join(path.read_text() for path in sources)
    untouched = set()
    for path in (ROOT / "kernels" / "families").glob("*.cl"):
        lines = [line.partition("//")[0].strip() for line in path.read_text().splitlines()]
        untouched |= {path.stem} if any(line not in built for line in lines) else set()
    assert untouched == others


def test_kernels_build_for_intel_gpus_without_fp64(sources):
    for path in sources:
        command = ["ocloc", "compile", "-file", path, "-device", "adl-n", "-out_dir", path.parent]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
        assert result.returncode == 0, result.stdout


def test_kernels_pass_clang_tidy_with_no_trace_of_double(sources):
    """Drivers accept an unsuffixed literal silently; the compiler under clang-tidy does not."""
    for path in sources:
        # A list of one parameter, or a stream's name, looks like arithmetic to the linter.
        text = re.sub(r"(#define (BUFFERS|FRAME) .*)", r"\1 // NOLINT", path.read_text())
        path.write_text(text)
    command = ["clang-tidy", "--quiet", f"--config-file={ROOT / 'kernels' / '.clang-tidy'}"]
    command += [*sources, "--", "-x", "cl", "-cl-std=CL1.2", "-target", "spir64", "-Werror"]
    command += ["-Xclang", "-cl-ext=-cl_khr_fp64"]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stdout


def test_users_text_reaches_neither_source_nor_shell(layer, tmp_path):
    folder = tmp_path / f"$(touch {tmp_path.name}.ran); planted"
    code = "xk.synchronize(xk.arange(3, device='XPU:01') * 2)"
    run_python(
        code, **layer, LAYER_SOURCES=tmp_path, XPUKERN_CACHE_DIR=folder, LAYER_NAME="planted"
    )
    assert len(list((folder / "kernels").iterdir())) == 1
    assert not re.search("planted|XPU:01", (tmp_path / "000.cl").read_text())
    assert not Path(f"{tmp_path.name}.ran").exists()


def test_kernels_hold_only_what_they_use(layer, tmp_path):
    code = "xk.asarray([.5, 3], xk.float32).to(xk.float16).numpy()"
    run_python(code, **layer, LAYER_SOURCES=tmp_path)
    source = (tmp_path / "000.cl").read_text()
    assert "f16_from_f32" in source
    assert not any(word in source for word in ("double", "fp64", "soft_"))


@pytest.mark.parametrize(
    "limits",
    [
        {"LAYER_GPU": 1, "POCL_MAX_WORK_GROUP_SIZE": 48, "LAYER_LOCAL_MEMORY": 4096},
        {"LAYER_GPU": 1, "LAYER_KERNEL_GROUP": 1, "LAYER_LOCAL_MEMORY": 2048},
        {"XPUKERN_DEVICE": "xpu:1", "LAYER_KERNEL_GROUP": 3, "LAYER_LOCAL_MEMORY": 2048},
    ],
    ids=["small gpu", "least gpu", "least cpu"],
)
def test_small_work_groups_and_local_memory(layer, limits):
    assert run_python(WORKLOAD, **layer, **limits).stderr == ""


@pytest.mark.parametrize("form", [{}, {"LAYER_GPU": 1}], ids=["cpu", "gpu"])
def test_every_launch_can_be_split(layer, form):
    assert run_python(WORKLOAD, **layer, **form, LAYER_SPLIT=1).stderr == ""


def test_opencl_declarations_match_the_khronos_headers(tmp_path):
    checks = tmp_path / "checks.c"
    checks.write_text("""
        #define CL_TARGET_OPENCL_VERSION 120
        #include <CL/cl.h>
        #include <CL/cl_ext.h>
        #include "runtime/cl_api.h"
        #define SAME_VALUE(name, value) _Static_assert(CL_##name == (value), #name);
        #define SAME_TYPE(result, name, parameters) _Static_assert( \\
            __builtin_types_compatible_p(__typeof__(cl##name), result parameters), #name);
        XK_CL_CONSTANTS(SAME_VALUE) XK_CL_STATUSES(SAME_VALUE) XK_CL_FUNCTIONS(SAME_TYPE)
    """)
    command = ["cc", "-std=c11", "-fsyntax-only", "-I", ROOT / "src", checks]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr


@pytest.mark.parametrize(
    "vendor",
    [0x8086, 0x1002, 0x10DE, 0x13B5, 0x1027F00],
    ids=["Intel", "AMD", "NVIDIA", "Arm", "Apple"],
)
def test_each_vendors_product_tiles(layer, vendor):
    code = PRODUCTS.format(dtypes=("float32", "float64"))
    result = run_python(code, **layer, LAYER_GPU=1, LAYER_VENDOR=vendor, XPUKERN_TRACE=1)
    assert result.stderr.count("launch matmul") == 2


@pytest.mark.parametrize(
    "claim",
    [
        {"LAYER_GENERATION": 90, "LAYER_BREAK_SOURCE": "__asm__"},
        {"LAYER_EXTENSIONS": "cl_khr_integer_dot_product", "LAYER_BREAK_SOURCE": "dot_4x8"},
    ],
)
def test_instructions_that_do_not_build_give_way_to_portable_ones(layer, claim):
    code = PRODUCTS.format(dtypes=("float64", "float16"))
    settings = {"XPUKERN_FP64": "emulated", "XPUKERN_TRACE": 1}
    log = run_python(code, **layer, LAYER_GPU=1, **claim, **settings).stderr
    assert "build failed; using portable instructions" in log
    assert "launch matmul (rebuild float64)" in log


@pytest.mark.parametrize(
    "fault",
    [
        {"LAYER_BREAK_SOURCE": "FOR_EACH_MODULUS"},
        {"LAYER_BREAK_SOURCE": "ITEM_ROWS"},
        {"LAYER_FAIL": "clBuildProgram -5 1 2"},
    ],
    ids=["another kernel", "the portable kernel too", "a shortage"],
)
def test_other_build_failures_do_not_rule_instructions_out(layer, fault):
    code = """
        import os, pytest
        a = xk.asarray(np.ones((64, 64)))
        with pytest.raises(xk.DeviceError, match="clBuildProgram"):
            a @ a
        os.environ.update(LAYER_FAIL="", LAYER_BREAK_SOURCE="dot_4x8")
        with xk.config(trace=True):
            assert (a @ a).numpy()[3, 4] == 64
    """
    claim = {"LAYER_GPU": 1, "LAYER_EXTENSIONS": "cl_khr_integer_dot_product"}
    log = run_python(code, **layer, **claim, **fault, XPUKERN_FP64="emulated").stderr
    assert "build failed; using portable instructions" in log
