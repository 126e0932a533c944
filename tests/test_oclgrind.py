"""Every kernel family under Oclgrind, which finds bad accesses, races and divergent barriers."""

from pathlib import Path

import pytest
from support import run_python

pytestmark = pytest.mark.reference_drivers

LIBRARY = Path("/usr/lib/oclgrind/liboclgrind-rt-icd.so")

# LLVM turns some shifts into intrinsics that Oclgrind lacks, such as the funnel shift in emulated
# fma. A step with such a kernel runs again without optimisation, which is several times slower.
SCRIPT = """
    import os, workload
    assert xk.Device().name == "Oclgrind Simulator"
    inputs = workload.make_inputs(xk.Device())
    for function in workload.STEPS.values():
        try:
            workload.check(function, inputs)
        except xk.DeviceError as error:
            assert "clCreateKernel" in str(error)
            os.environ["OCLGRIND_BUILD_OPTIONS"] = "-O0 -Dalways_inline="
            workload.check(function, inputs)
            del os.environ["OCLGRIND_BUILD_OPTIONS"]
"""


@pytest.fixture
def findings(layer, tmp_path):
    """Runs a script on the simulator, and returns its log."""
    (tmp_path / "oclgrind.icd").write_text(str(LIBRARY))
    log = tmp_path / "log"

    def run(script, **form):
        checks = {"OCLGRIND_DATA_RACES": 1, "OCLGRIND_MAX_ERRORS": 5, "OCLGRIND_LOG": log}
        run_python(script, **layer, OCL_ICD_VENDORS=tmp_path, LAYER_DEVICE=0, **checks, **form)
        return log.read_text()

    return run


@pytest.mark.parametrize("form", [{"LAYER_VECTOR_WIDTH": 8}, {"LAYER_GPU": 1}], ids=["cpu", "gpu"])
def test_the_workload_is_clean(findings, form):
    assert findings(SCRIPT, **form) == ""


def test_an_overrun_of_one_element_is_found(findings):
    code = "xk.empty(9, xk.int32); xk.synchronize(xk.ones(5, xk.int32))"
    assert "Invalid write of size 4" in findings(code, LAYER_SHORTFALL=4)
