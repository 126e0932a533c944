"""The example notebook runs, and shows what it says it does."""

import ast

import pytest
from support import CHILD_PATH, ROOT, device_without_fp64

nbclient = pytest.importorskip("nbclient")
nbformat = pytest.importorskip("nbformat")
for needed in ("ipykernel", "matplotlib", "sklearn"):
    pytest.importorskip(needed)


@pytest.mark.reference_drivers
def test_float64_anywhere(monkeypatch, tmp_path):
    monkeypatch.setenv("XPUKERN_DEVICE", str(device_without_fp64()))
    monkeypatch.setenv("PYTHONPATH", CHILD_PATH)
    monkeypatch.delenv("MPLBACKEND", raising=False)
    for variable in ("IPYTHONDIR", "JUPYTER_DATA_DIR"):
        monkeypatch.setenv(variable, str(tmp_path))
    notebook = nbformat.read(ROOT / "examples" / "float64_anywhere.ipynb", as_version=4)
    summary = "float(pca_error), [*map(float, fit_errors.values())], xk.stats(xk.Device())"
    notebook.cells.append(nbformat.v4.new_code_cell(summary))

    nbclient.execute(notebook, cwd=tmp_path, timeout=300, startup_timeout=200)

    shown = [each.get("data", {}) for cell in notebook.cells for each in cell.get("outputs", [])]
    assert [sum(kind in each for each in shown) for kind in ("text/html", "image/png")] == [2, 2]
    pca_error, (float32_error, float64_error), counts = ast.literal_eval(shown[-1]["text/plain"])
    assert pca_error < 1e-13
    assert float32_error > 10
    assert float64_error < 1e-3
    assert counts["fallbacks"] == 0
    assert counts["launches"] > 200
    assert counts["bytes_to_host"] < counts["bytes_to_device"] / 10
