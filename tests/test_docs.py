"""The manual's examples run, and its links lead somewhere."""

import re

import pytest
from support import ROOT, run_python

PAGES = {
    path: path.read_text(encoding="utf-8")
    for path in [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
}
EXAMPLE = re.compile(r"^```python\n(.*?)^```", re.MULTILINE | re.DOTALL)
OPTIONAL = ("dask", "distributed", "matplotlib", "pandas", "scipy", "sklearn")


def anchors(text):
    headings = re.findall(r"^#+ (.*)", text, re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.reference_drivers
@pytest.mark.parametrize(
    "page",
    [page for page, text in PAGES.items() if EXAMPLE.search(text)],
    ids=lambda page: page.name,
)
def test_a_pages_examples_run_as_one_script(page, tmp_path, monkeypatch):
    code = "\n".join(EXAMPLE.findall(PAGES[page]))
    for name in OPTIONAL:
        if re.search(rf"\b(import|from) {name}\b", code):
            pytest.importorskip(name)
    script = tmp_path / "example.py"
    script.write_text(f"import numpy as np, xpukern as xk\n{code}", encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    assert "Traceback" not in run_python(None, script, MPLBACKEND="agg").stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", EXAMPLE.sub("", PAGES[page])):
        name, _, anchor = link.partition("#")
        target = (page.parent / name).resolve() if name else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(PAGES[target]), link
