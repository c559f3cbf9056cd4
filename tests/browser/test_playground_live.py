"""The playground in JupyterLab."""

import time

import numpy as np
import pytest
from lab_driver import PATIENCE
from playwright.sync_api import expect

CELL = """
import numpy as np
from rbflab import RBFNetwork
from rbflab.explore import Playground

X = 500 + 40 * np.random.default_rng(0).normal(size=(150, 2))
p = Playground(X, np.where(np.linalg.norm(X - 500, axis=1) < 45, "in", "out"), k=4)
first = p.centers
p
"""
SCORE = "RBFNetwork(centers=p.centers, sigma=p.sigma, ridge=0.001).fit(p.X, p.y).score(p.X_val, p.y_val)"


@pytest.fixture(scope="module")
def notebook(lab):
    lab.write("playground.ipynb", [CELL, "p"])
    with lab.open("playground.ipynb") as notebook:
        notebook.run_all()
        yield notebook
        assert notebook.errors() == notebook.script_errors == []


def settled(notebook, output):
    """The status line is written as Python is told, and the kernel answers in order."""
    score = output.locator(".pg-validation b").inner_text()
    expect(output.get_by_role("status")).to_contain_text(f"Validation {score}")
    assert notebook.python(f"float({SCORE})") == pytest.approx(float(score[:-1]) / 100, abs=0.001)


def test_python_gets_back_what_is_on_screen_and_jupyterlab_keeps_its_other_keys(notebook):
    output = notebook.output(0)
    notebook.js("void app.commands.commandExecuted.connect((_, { id }) => (window.last = id))")
    output.get_by_role("application").press("ArrowDown")
    settled(notebook, output)
    moved = notebook.python("(p.centers - first).tolist()")
    np.testing.assert_allclose(np.sign(np.round(moved, 6)), [[0, -1], [0, 0], [0, 0], [0, 0]])
    notebook.page.keyboard.press("Control+s")
    notebook.page.wait_for_function("window.last === 'docmanager:save'")

    output.get_by_label("Spirals", exact=True).check()
    settled(notebook, output)
    assert notebook.python("(p.X.shape, sorted(set(p.y.tolist())))") == ((300, 2), [0, 1, 2])
    output.get_by_role("button", name="Reset").click()
    settled(notebook, output)
    assert notebook.python("bool(np.allclose(p.centers, first))")
    expect(output.get_by_text("anywidget")).to_be_hidden()


def test_two_views_show_one_network_whichever_is_changed(notebook):
    notebook.output(1).get_by_label("Kernels K").fill("9")
    expect(notebook.output(0).get_by_label("Kernels K")).to_have_value("9")
    notebook.output(0).get_by_label("Show validation").check()
    expect(notebook.output(1).get_by_label("Show validation")).to_be_checked()
    assert notebook.python("len(p.centers)") == 9

    one, left = notebook.output(0), "len(p.X) + len(p.X_val)"
    before = notebook.python(left)
    one.get_by_label("Erase").check()
    one.get_by_role("application").click()
    deadline = time.monotonic() + PATIENCE  # changes are sent only a few times a second
    while (erased := notebook.python(left)) == before:
        assert time.monotonic() < deadline
    notebook.output(1).get_by_label("Show validation").uncheck()
    expect(notebook.output(0).get_by_label("Show validation")).not_to_be_checked()
    assert notebook.python(left) == erased < before
