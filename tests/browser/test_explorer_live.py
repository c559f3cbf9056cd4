"""The mechanism in real JupyterLab, when things are slow or go wrong.

Nothing here depends on the clock: to be slow, the kernel waits for as long as a file exists.
"""

import io
import re
from contextlib import contextmanager

import pytest
from lab_driver import new_picture
from PIL import Image
from playwright.sync_api import expect

SET_UP = """
import os, sys, time
from tqdm import tqdm
from rbflab.explore import Explorer, choice, figure, show, slider, switch
from rbflab.explore._mechanism import frames

frames.QUICK = 0  # every compute counts as slow, so none is run ahead
calls = []

def wait():
    while os.path.exists("hold"):
        time.sleep(0.01)

def compute(x, k, fault, flip):
    calls.append((x, k))
    for _ in tqdm(range(3), file=sys.stdout, disable=False):  # as a slow refit does
        pass
    wait()
    if fault:
        raise ValueError(fault)
    return x, k, flip

def build():
    fig, ax = figure(height=200)
    ax.set(xlim=(0, 40), ylim=(0, 40))
    controls = {
        "x": slider("Quick", range(41), 0),
        "k": slider("Slow", range(41), 0, slow=True),
        "fault": choice("Fault", {"none": None, "some": "K is <too> large"}, None),
        "flip": switch("Flip", False),
    }
    draw = lambda r: ax.plot(r[0], r[1], "s" if r[2] else "o", ms=20)
    return Explorer(controls, compute, fig, draw, str, "A dot.")
"""
BUSY_CELL = """
during = len(calls)
fig, ax = figure()
while os.path.exists("hold"):
    fig.canvas.draw()
during = len(calls) - during
"""
# A browser keeps showing an <img>'s old picture until the new one is ready. Replacing the element flickers.
WATCH = """explorer => {
    window.seen = new Set();
    const first = explorer.querySelector("img");
    const look = () => {
        if (!explorer.isConnected) return;
        const picture = explorer.querySelector("img"), box = picture.getBoundingClientRect();
        seen.add([picture === first, box.top, box.height, explorer.offsetHeight].join());
        requestAnimationFrame(look);
    };
    look();
}"""


@pytest.fixture(scope="module")
def notebook(lab):
    lab.write("scratch.ipynb", [SET_UP, "calls.clear()\nexplorer = build()\nexplorer", BUSY_CELL])
    with lab.open("scratch.ipynb") as notebook:
        notebook.run_all()
        yield notebook


@pytest.fixture
def explorer(notebook):
    """The explorer's cell is run again for each test."""
    notebook.run(1)
    yield notebook.explorer(1)
    assert notebook.errors() == notebook.script_errors == []


@pytest.fixture
def held(lab):
    @contextmanager
    def held():
        (lab.folder / "hold").touch()
        try:
            yield
        finally:
            (lab.folder / "hold").unlink()

    return held


def grab(handle):
    """Press the mouse on a slider's handle, and return a function that drags it so many pixels right."""
    handle.hover()
    box, mouse = handle.bounding_box(), handle.page.mouse
    mouse.down()
    return lambda pixels: mouse.move(box["x"] + pixels, box["y"] + box["height"] / 2, steps=12)


def test_every_kind_of_control_works_by_keyboard(notebook, explorer):
    keyboard = notebook.page.keyboard
    explorer.get_by_role("slider").first.focus()
    for keys, caption in [  # Tab also stops at each slider's number
        (["ArrowRight"], "(1, 0, False)"),
        (["Tab", "Tab", "End"], "(1, 40, False)"),
        (["Tab", "Tab", "Tab", "Space"], "(1, 40, True)"),
        (["Shift+Tab", "ArrowDown"], "⚠ ValueError: K is <too> large"),
    ]:
        for key in keys:
            keyboard.press(key)
        expect(explorer.get_by_role("status")).to_have_text(caption)


def test_a_refits_progress_bar_stays_out_of_the_log_console(notebook, explorer):
    notebook.command("logconsole:open")
    notebook.command("logconsole:clear")  # of the errors that other tests cause
    with new_picture(explorer):
        explorer.get_by_role("slider").last.press("End")
    notebook.python("None")
    expect(notebook.page.locator(".jp-LogConsolePanel")).to_contain_text("No log messages")
    notebook.command("logconsole:open")  # which closes it again


def test_an_error_shows_beside_the_controls_and_a_good_value_recovers(explorer):
    menu, caption = explorer.get_by_role("combobox"), explorer.get_by_role("status")
    expect(menu).to_have_value("none")
    menu.select_option("some")
    explorer.get_by_role("slider").first.press("End")
    expect(caption).to_have_text("⚠ ValueError: K is <too> large")
    expect(caption).to_be_in_viewport()
    with new_picture(explorer):
        menu.select_option("none")
    expect(caption).to_have_text("(40, 0, False)")
    expect(menu).to_have_value("none")  # a plain Dropdown goes blank on None


def test_a_quick_slider_follows_the_drag_without_flicker_or_a_jump(notebook, explorer):
    drag = grab(explorer.get_by_role("slider").first)
    explorer.evaluate(WATCH)
    drag(400)
    expect(explorer.get_by_role("status")).to_have_text("(40, 0, False)")
    notebook.page.mouse.up()
    assert notebook.js("seen.size") == 1


def test_a_drag_that_outruns_the_kernel_leaves_no_backlog(notebook, explorer, held):
    with held():
        grab(explorer.get_by_role("slider").first)(400)
        notebook.page.mouse.up()
    expect(explorer.get_by_role("status")).to_have_text("(40, 0, False)")
    assert len(notebook.python("calls")) <= 3  # the start, the drag's first step and its last


def test_a_slow_slider_waits_for_release_and_says_that_it_is_busy(notebook, explorer, held):
    drag = grab(explorer.get_by_role("slider").last)
    explorer.evaluate(WATCH)
    drag(400)
    assert notebook.python("calls") == [(0, 0)]
    with new_picture(explorer), held():
        notebook.page.mouse.up()
        expect(explorer.get_by_text("Working…")).to_be_visible()
    expect(explorer.get_by_role("status")).to_have_text("(0, 40, False)")
    assert notebook.js("seen.size") == 1


def test_a_slider_moved_during_run_all_waits_its_turn(notebook, explorer, held):
    with new_picture(explorer), held():
        notebook.js("panel.content.activeCellIndex = 2")
        notebook.js("void app.commands.execute('notebook:run-all-below')")
        expect(notebook.page.locator(".jp-InputPrompt").last).to_contain_text("*")
        for _ in range(5):
            explorer.get_by_role("slider").first.press("ArrowRight")
    expect(explorer.get_by_role("status")).to_have_text("(5, 0, False)")
    assert notebook.python("during") == 0  # no callback drew while the cell was drawing
    assert notebook.python("explorer._image.value == build().frame(**explorer._values())[0]")


# As in Colab's widget manager, whose sliders do not round, and whose slow ones report only the end of a drag.
AS_IN_COLAB = """track => {
    track.noUiSlider.updateOptions({format: {from: Number, to: position => position * (1 + 2e-16)}}, false);
    track.noUiSlider.off("change");
}"""


@pytest.mark.parametrize("which", [0, 1], ids=["quick", "slow"])
def test_colabs_sliders_reach_every_position_by_keyboard(notebook, explorer, which):
    (track := explorer.locator(".noUi-target").nth(which)).evaluate(AS_IN_COLAB)
    for position in range(1, 4):
        explorer.get_by_role("slider").nth(which).press("ArrowRight")
        expect(explorer.locator(".widget-readout").nth(which)).to_have_text(str(position))
        assert track.evaluate("track => track.noUiSlider.get()") == position
        shown = (0, position, False) if which else (position, 0, False)
        expect(explorer.get_by_role("status")).to_have_text(str(shown))


def test_words_and_a_handle_at_rest_stand_out_in_both_themes(notebook, explorer):
    explorer.get_by_role("combobox").select_option("some")
    for theme, ink in [("Dark", 255), ("Light", 0)]:
        notebook.command("apputils:change-theme", theme=f"JupyterLab {theme}")
        for text in ["Quick", "Flip", "⚠"]:
            expect(explorer.get_by_text(text)).to_have_css("color", re.compile(rf"\({ink}, {ink}, {ink}"))
        expect(notebook.page.locator("#jupyterlab-splash")).to_have_count(0)
        handle = Image.open(io.BytesIO(explorer.get_by_role("slider").first.screenshot())).convert("L")
        assert 80 < handle.getpixel((handle.width // 2, handle.height // 2)) < 150
