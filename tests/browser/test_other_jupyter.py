"""Our kernel under someone else's server, which has ipywidgets but no anywidget.

To try a real one, name its command in RBFLAB_OTHER_JUPYTER, such as other/bin/jupyter-lab.
"""

import json
import os
import shutil
import sys
from pathlib import Path

import pytest
from lab_driver import Lab, new_picture, serve
from playwright.sync_api import expect

from .test_lecture import SET_UP
from .test_pad import PAD

CELLS = [f"{SET_UP}\nbuild()", PAD, "from rbflab.explore import Playground\nPlayground()"]


@pytest.fixture(scope="module")
def notebook(lab, tmp_path_factory):
    folder = tmp_path_factory.mktemp("other")
    kernel = {"argv": [sys.executable, "-m", "ipykernel", "-f", "{connection_file}"], "display_name": "Ours"}
    (folder / "kernels/python3").mkdir(parents=True)
    (folder / "kernels/python3/kernel.json").write_text(json.dumps(kernel), encoding="utf-8")
    widgets = "labextensions/@jupyter-widgets"
    shutil.copytree(Path(sys.prefix, "share/jupyter", widgets), folder / widgets)
    bare = [sys.executable, "-m", "jupyterlab", f"--LabApp.labextensions_path={folder / 'labextensions'}"]
    real = os.environ.get("RBFLAB_OTHER_JUPYTER")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("JUPYTER_PATH", str(folder))
        with serve(*([real] if real else bare), "--allow-root") as server:
            server.write("other.ipynb", CELLS)
            with Lab(**vars(server), browser=lab.browser).open("other.ipynb") as notebook:
                notebook.run_all()
                assert notebook.errors() == []
                yield notebook


def assert_no_error_shows(output):
    expect(error := output.get_by_text("javascript error").first).to_be_attached()  # so anywidget is missing
    expect(error).to_be_hidden()
    assert "error" not in output.inner_text().lower()


def test_an_explorer_takes_a_prediction_and_its_picture_follows_the_slider(notebook):
    explorer = notebook.output(0)
    explorer.get_by_role("button", name="A. Left").click()
    expect(picture := explorer.locator("img")).to_be_visible()
    expect(picture).to_have_js_property("naturalWidth", 840)
    expect(picture).to_have_accessible_name("A line.")
    with new_picture(explorer):
        explorer.locator(".noUi-base").click()
    expect(explorer.get_by_role("status")).to_have_text("5")
    with new_picture(explorer):
        explorer.get_by_role("button", name="Show the answer").click()
    expect(explorer.get_by_role("alert")).to_contain_text("did not hold")
    assert_no_error_shows(explorer)


@pytest.mark.parametrize("cell", [1, 2], ids=["pad", "playground"])
def test_what_needs_anywidget_shows_its_still_and_the_remedy(notebook, cell):
    output = notebook.output(cell)
    if cell == 1:
        output.get_by_role("button", name="Skip").click()
    expect(output.get_by_text("pip install anywidget")).to_be_visible()
    expect(output.locator("img")).to_be_visible()
    expect(output.locator("img")).not_to_have_js_property("naturalWidth", 0)
    assert_no_error_shows(output)
