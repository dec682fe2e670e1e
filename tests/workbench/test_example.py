"""examples/workbench.ipynb, on its real model."""

import re
from pathlib import Path

import nbformat
from nbclient import NotebookClient

import latentgraph

NOTEBOOK = Path(__file__).parents[2] / "examples/workbench.ipynb"


def test_the_notebook_shows_what_it_says(tmp_path):
    notebook = nbformat.read(NOTEBOOK, as_version=4)
    assert not [cell for cell in notebook.cells if cell.get("outputs")]
    code = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "code")
    assert set(re.findall(r"latentgraph\.(\w+)", code)) <= set(latentgraph.__all__)

    NotebookClient(notebook, timeout=600, resources={"metadata": {"path": tmp_path}}).execute()

    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    results = [output.data for output in outputs if output.output_type == "execute_result"]
    direction, location, contrast, evidence, edit = results
    assert re.search(r"0 +Japan.*\n1 +Italy", direction["text/plain"])
    assert "image/png" in location and "image/png" in evidence
    assert "<td>Japan</td>" in contrast["text/html"] and "<td>Germany</td>" in contrast["text/html"]
    assert "<td>Japan</td>" in edit["text/html"] and "<td>Italy</td>" in edit["text/html"]
    assert "<td>Munich</td>" not in edit["text/html"]
    printed = "".join(output.get("text", "") for output in outputs)
    assert "Japan is read best from 'Kyoto'" in printed
    assert re.search(r"under 1[89] of 19 other claims' and 19 of 19 random", printed)
