"""What happens in front of a class, on a laptop whose screen has two dots to a pixel."""

import re

import nbformat
import pytest
from lab_driver import new_picture
from playwright.sync_api import expect

SET_UP = """
from rbflab.explore import Explorer, Question, figure, slider

def build():
    fig, ax = figure(height=350)
    ax.set(xlim=(0, 10), ylim=(0, 1))
    options = ["Left", "<b>Right</b>"]
    question = Question("Where will the line go?", options, 1, "It follows the slider.", {"x": 7})
    controls = {"x": slider("Position", range(11), 0)}
    return Explorer(controls, lambda x: x, fig, ax.axvline, str, "A line.").ask(question)
"""
EXPLORER, FAR_BELOW = 2, 13
LAPTOP = {"device_scale_factor": 2, "has_touch": True}


@pytest.fixture(scope="module")
def notebook(lab):
    text = nbformat.v4.new_markdown_cell
    prose = [text("Words.\n\n" * 20) for _ in range(10)]
    lab.write("lecture.ipynb", [text("# A lecture"), SET_UP, "build()", *prose, "build()"])
    with lab.open("lecture.ipynb", **LAPTOP) as notebook:
        notebook.run_all()
        yield notebook


@pytest.fixture
def asking(notebook):
    notebook.run(EXPLORER)
    return notebook.explorer(EXPLORER, press=None)


@pytest.fixture
def explorer(notebook, asking):
    return notebook.explorer(EXPLORER)


def test_no_news_prompt_covers_the_first_launch(notebook):
    notebook.command("apputils:display-notifications")
    expect(notebook.page.locator(".jp-Notification-Center")).to_contain_text("No notifications")
    notebook.command("apputils:display-notifications")  # which closes the list again


def test_predict_try_and_explain_by_keyboard(notebook, asking):
    keyboard = notebook.page.keyboard
    expect(asking.locator("img")).to_be_hidden()
    expect(asking.get_by_role("slider")).to_have_count(0)
    expect(asking.get_by_role("button")).to_have_text(["A. Left", "B. <b>Right</b>", "Skip"])
    asking.get_by_role("button").first.press("Enter")
    expect(asking.get_by_role("slider")).to_be_focused()
    expect(asking.locator("img")).to_be_in_viewport(ratio=0.99)
    keyboard.press("ArrowRight")
    expect(asking.get_by_role("button")).to_have_text(["Show the answer"])
    expect(asking).not_to_contain_text("It follows")

    asking.get_by_role("button").press("Space")
    expect(asking.get_by_role("alert")).to_contain_text(
        "did not hold. The answer is B. <b>Right</b>. It follows"
    )
    expect(asking.get_by_role("status")).to_have_text("7")
    keyboard.press("ArrowRight")
    expect(asking.get_by_role("status")).to_have_text("8")
    expect(asking.get_by_text("You chose A. Left")).to_be_in_viewport()
    expect(asking.get_by_role("alert")).to_be_in_viewport()


def test_after_a_click_on_the_track_or_the_picture_the_arrow_keys_move_the_slider(notebook, explorer):
    explorer.get_by_role("status").click()  # the focus leaves the slider
    explorer.locator(".noUi-base").click()
    expect(explorer.get_by_role("status")).to_have_text("5")
    for key in ["ArrowLeft"] * 8 + ["ArrowRight"]:
        notebook.page.keyboard.press(key)
    expect(explorer.get_by_role("status")).to_have_text("1")
    assert notebook.js("panel.content.widgets[0].headingCollapsed") is False
    explorer.locator("img").click()
    notebook.page.keyboard.press("ArrowRight")
    expect(explorer.get_by_role("status")).to_have_text("2")


def test_the_number_beside_a_slider_always_agrees_with_the_picture(notebook, explorer):
    number = explorer.locator(".widget-readout")
    for typed, key, value in [
        ("6", "Enter", "6"),
        ("six", "Enter", "6"),
        ("2", "Escape", "6"),
        ("99", "Tab", "10"),
    ]:
        number.click(click_count=3)
        notebook.page.keyboard.type(typed)
        notebook.page.keyboard.press(key)
        notebook.python("None")
        expect(explorer.get_by_role("status")).to_have_text(value)
        expect(number).to_have_text(value)
    assert len(notebook.cells()) == FAR_BELOW + 1


def test_a_prediction_made_while_cells_run_is_acknowledged_and_then_taken(lab, notebook, asking):
    (hold := lab.folder / "lecture.hold").touch()
    code = f"import os, time\\nwhile os.path.exists('{hold.name}'): time.sleep(0.01)"
    notebook.js(f'void kernel.requestExecute({{code: "{code}"}})')
    try:
        (option := asking.get_by_role("button").first).click()
        expect(option).to_have_accessible_name(re.compile("Waiting"))
    finally:
        hold.unlink()
    expect(asking.get_by_text("You chose A. Left")).to_be_visible()
    expect(asking.get_by_role("button")).to_have_accessible_name("Show the answer")


def test_a_step_is_quick_and_then_sharp_in_the_same_place(notebook, explorer):
    picture = explorer.locator("img")
    expect(picture).to_have_js_property("naturalWidth", 1680)
    picture.evaluate("p => { window.loads = []; p.onload = () => loads.push([p.naturalWidth, p.height]) }")
    height = picture.evaluate("p => p.height")
    with new_picture(explorer):
        explorer.get_by_role("slider").press("ArrowRight")
    notebook.page.wait_for_function("loads.length > 1")
    assert notebook.js("loads") == [[840, height], [1680, height]]


def assert_ended(notebook):
    explorer = notebook.output(EXPLORER).locator(".rbflab-explorer")
    expect(explorer.locator(".rbflab-notice")).to_be_in_viewport()
    assert explorer.locator(".noUi-handle").evaluate("handle => Boolean(handle.closest('[inert]'))")
    for cell in (EXPLORER, FAR_BELOW):
        expect(notebook.output(cell)).to_contain_text("run this cell again")


def assert_live(notebook):
    assert [notebook.cells()[cell]["execution_count"] for cell in (EXPLORER, FAR_BELOW)] == [2, 3]
    with new_picture(explorer := notebook.explorer(EXPLORER)):
        explorer.get_by_role("slider").press("End")
    expect(explorer).not_to_contain_text("run this cell again")


def test_after_a_crash_every_explorer_says_so_and_make_live_revives_them_from_the_top(notebook, explorer):
    notebook.js("void kernel.requestExecute({code: 'import os; os._exit(1)'})")
    notebook.page.locator(".jp-Dialog .jp-mod-accept").click()  # JupyterLab says that it restarts
    assert_ended(notebook)
    notebook.click_title()
    notebook.make_live()
    expect(notebook.page.get_by_role("heading", name="A lecture")).to_be_in_viewport()
    assert_live(notebook)


def test_after_a_shut_down_every_explorer_says_so_and_run_all_revives_them(notebook, explorer):
    notebook.js("void await panel.sessionContext.shutdown()")
    assert_ended(notebook)
    notebook.command("runmenu:run-all")
    assert_live(notebook)
