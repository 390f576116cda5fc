import re
import runpy
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from aftercart import Agent

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


def test_the_diagrams_are_those_of_the_graphs():
    page = runpy.run_path(str(ROOT / "docs/draw_graphs.py"))["page"]()
    assert (ROOT / "docs/graphs.md").read_text(encoding="utf-8") == page


def test_the_notebook_runs():
    notebook = NotebookClient(
        nbformat.read(ROOT / "notebooks/pause_and_resume.ipynb", as_version=4), timeout=600
    ).execute()
    assert "refunded $329.00" in nbformat.writes(notebook)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name)
def test_python_examples_run(page, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exec("\n".join(blocks(page, "python")), {})
    assert "$329.00" in capsys.readouterr().out


def test_the_example_snapshot_imports(tmp_path):
    (tmp_path / "s.json").write_text(blocks(ROOT / "docs/orders.md", "json")[0], encoding="utf-8")
    with Agent.open(tmp_path / "home") as agent:
        assert agent.import_orders(tmp_path / "s.json") == 1


def test_links_lead_somewhere():
    links = [
        (page, link) for page in PAGES for link in re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8"))
    ]
    assert links and [link for page, link in links if not (page.parent / link).exists()] == []


def test_ci_runs_the_readmes_test_command():
    [command] = [line for block in blocks(ROOT / "README.md", "sh") for line in block.splitlines() if "pytest" in line]
    assert command in (ROOT / ".ci/run").read_text(encoding="utf-8").splitlines()
