"""Every lesson in real JupyterLab: as it opens, and after Run All."""

import re

import nbformat
import numpy as np
import pytest
from lab_driver import CONTROLS, LESSONS, new_picture
from playwright.sync_api import expect

from rbflab._course.links import resolve

from .test_lecture import SET_UP

DESCRIPTION = re.compile(".{40,}")
CLIPPED = """explorer => [...explorer.querySelectorAll('.widget-label, .widget-label-basic, .widget-readout')]
    .filter(label => label.scrollWidth > label.clientWidth).map(label => label.textContent)"""


def assert_stills(notebook):
    cells = notebook.explorer_cells()
    assert cells
    for cell in cells:
        output = notebook.output(cell)
        expect(output).to_contain_text("Predict.")
        expect(output.get_by_text("Run the notebook")).to_be_visible()
        picture = output.locator("img").first
        expect(picture).to_be_hidden()
        output.locator("summary").first.click()
        expect(output).not_to_contain_text("model not found")
        expect(picture).to_have_attribute("alt", DESCRIPTION)
        expect(picture).to_have_js_property("naturalWidth", 1680)
        assert picture.bounding_box()["width"] <= 840


def is_trusted(notebook):
    return notebook.js(f"panel.model.cells.get({notebook.explorer_cells()[0]}).trusted")


def move_a_control(notebook, explorer):
    """Take one step, or go to the ends if neighbouring values look the same."""
    control, picture = explorer.locator(CONTROLS).first, explorer.locator("img")
    before = picture.get_attribute("src")
    with new_picture(explorer):
        for key in ["Space"] if control.get_attribute("type") == "checkbox" else ["ArrowUp", "Home", "End"]:
            control.press(key)
            notebook.python("None")  # returns when the kernel has answered the key
            if picture.get_attribute("src") != before:
                break


def draw_a_seven_and_a_nought(explorer):
    turn = np.linspace(0, 2 * np.pi, 20)
    strokes = {
        7: [(0.25, 0.25), (0.75, 0.25), (0.45, 0.85)],
        0: np.column_stack([0.5 - 0.2 * np.sin(turn), 0.5 - 0.3 * np.cos(turn)]).tolist(),
    }
    mouse, caption = explorer.page.mouse, explorer.get_by_role("status")
    for digit, stroke in strokes.items():
        explorer.get_by_role("button", name="Clear").click()
        expect(caption).not_to_contain_text(re.compile(r"Strokes: \d"))
        box = explorer.locator("canvas").bounding_box()
        points = [(box["x"] + x * box["width"], box["y"] + y * box["height"]) for x, y in stroke]
        with new_picture(explorer):
            mouse.move(*points[0])
            mouse.down()
            for point in points[1:]:
                mouse.move(*point, steps=2)
            mouse.up()
        expect(caption).to_contain_text(f"Strokes: {digit}")


@pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem[:2])
def test_a_lesson_goes_live_and_each_explorer_works_and_fits_the_screen(lab, path):
    with lab.open(path.name) as notebook:
        stills = notebook.explorer_cells()
        if path == LESSONS[0]:
            assert not is_trusted(notebook)  # so the stills have been through the sanitiser
            assert_stills(notebook)
        notebook.run_all()
        assert notebook.errors() == []
        assert notebook.explorer_cells() == stills != []
        pads = 0
        for cell in stills:
            explorer = notebook.explorer(cell, press="A.")
            expect(explorer.locator("img")).to_have_accessible_name(DESCRIPTION)
            if explorer.locator(".rbflab-pad").count():
                expect(explorer.get_by_role("button", name="Show the answer")).to_be_in_viewport(ratio=0.99)
                draw_a_seven_and_a_nought(explorer)
                pads += 1
            else:
                move_a_control(notebook, explorer)
            expect(explorer).not_to_contain_text(re.compile("⚠|Working…"), use_inner_text=True)
            explorer.get_by_role("button", name="Show the answer").click()
            expect(explorer.get_by_role("alert")).to_contain_text("Your prediction")
            expect(explorer).to_be_in_viewport(ratio=0.99)
            assert explorer.evaluate(CLIPPED) == []
        assert pads == path.name.startswith("08")
        assert notebook.errors() == notebook.script_errors == []


def test_a_trusted_notebook_reopens_on_its_stills_and_a_syntax_error_in_an_exercise_stops_nothing(lab):
    cells = nbformat.read(LESSONS[1], as_version=4).cells
    exercise = next(cell for cell in cells if "exercise" in cell.metadata.get("tags", []))
    exercise.source = "def broken(:"
    explorer = SET_UP.replace("A line.", "A line, which stands where the slider has put it.") + "build()"
    lab.write("saved.ipynb", [exercise, explorer, "from rbflab.explore import Playground\nPlayground()"])
    with lab.open("saved.ipynb") as notebook:
        notebook.run_all()
        assert [error["ename"] for error in notebook.errors()] == ["SyntaxError"]
        notebook.output(2).get_by_label("Kernels K").fill("5")
        notebook.command("docmanager:save")
    with lab.open("saved.ipynb") as notebook:
        assert is_trusted(notebook)
        assert_stills(notebook)
        expect(notebook.output(2)).to_contain_text("started with")
        expect(notebook.output(2).locator("img")).to_be_visible()


def test_every_link_to_a_place_in_a_file_leads_there(lab):
    files = [
        *lab.folder.glob("[0-9]*.ipynb"),
        *lab.folder.glob("homework/*.ipynb"),
        lab.folder / "glossary.md",
    ]
    links = set()
    for file in files:
        name = file.relative_to(lab.folder).as_posix()
        for path, anchor in re.findall(r"\]\(([\w./-]*)(#[^()\s]+)\)", file.read_text(encoding="utf-8")):
            links.add((resolve(name, path) if path else name, anchor))
    assert ("glossary.md", "#reading-list") in links
    lab.write("links.ipynb", [nbformat.v4.new_markdown_cell(f"[{a}]({p}{a})") for p, a in sorted(links)])
    with lab.open("links.ipynb") as notebook:
        for _, anchor in sorted(links):
            notebook.page.get_by_role("link", name=anchor, exact=True).click()
            heading = re.compile("^" + re.sub(r"\W+", r"\\W+", anchor[1:]), re.IGNORECASE)
            expect(notebook.page.get_by_role("heading", name=heading)).to_be_in_viewport()
            notebook.page.evaluate("jupyterapp.shell.currentWidget.dispose()")
            notebook.page.wait_for_function("jupyterapp.shell.currentWidget?.context.path === 'links.ipynb'")
