"""The README, the docs and the examples run as written, each in an empty folder."""

import re
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from tests import snippets

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def code_of(page):
    return "".join(snippets.python_blocks(page.read_text("utf-8")))


def test_blocks_are_found_and_only_excused_ones_left_out():
    page = "```python\na\n```\n<!-- not run: b -->\n```python\nb\n```\n1.\n  ```python\n  c\n  ```"
    assert snippets.python_blocks(page) == ["\na\n", "\n" * 9 + "c\n"]


@pytest.mark.parametrize("page", list(filter(code_of, PAGES)), ids=lambda page: page.name)
def test_a_pages_snippets_run(page, tmp_path, request):
    if re.search("MovieBooking(DDQ|TCBot)", code_of(page)):
        request.getfixturevalue("shared")
    snippets.output_of(page, tmp_path)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:)([^)#\s]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_quickstart_script_runs(tmp_path):
    output = snippets.output_of(ROOT / "examples" / "quickstart.py", tmp_path)
    assert "agent:" in output
    assert (tmp_path / "agent.zip").is_file()


def test_the_quickstart_notebook_runs(tmp_path, monkeypatch):
    monkeypatch.delenv("MPLBACKEND")
    notebook = nbformat.read(ROOT / "examples" / "quickstart.ipynb", as_version=4)
    notebook.cells.insert(0, nbformat.v4.new_code_cell(snippets.SHORT_DEFAULT_BUDGET))
    NotebookClient(notebook, timeout=300).execute(cwd=tmp_path)
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert any("image/png" in output.get("data", {}) for output in outputs)
    assert any("agent:" in output.get("text", "") for output in outputs)
