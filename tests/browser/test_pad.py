"""The drawing pad with a finger, over a slow link, and in Firefox."""

import pytest
from lab_driver import Finger
from playwright.sync_api import expect

from .test_lecture import LAPTOP

PAD = """
import numpy as np
from rbflab.explore import Explorer, Question, figure
from rbflab.explore._mechanism.pad import Pad

fig, ax = figure(height=100)
ax.set(xlim=(0, 100), ylim=(100, 0))
draw = lambda drawing: [ax.plot(*np.transpose(stroke)) for stroke in drawing]
ends = lambda stroke: np.round([*stroke[0], *stroke[-1]], -1).astype(int).tolist()
caption = lambda drawing: str([ends(stroke) for stroke in drawing])
pad = Pad(value=(((10, 10), (90, 90)),))
question = Question("Which?", ["This", "That"], 0, "So.")
Explorer({"drawing": pad}, lambda drawing: drawing, fig, draw, caption, "Lines.").ask(question)
"""
STROKES = [[20, 20, 80, 20], [80, 20, 40, 90], [50, 90, 50, 30]]  # from x, y to x, y; the last is a swipe up


def on_page(explorer, stroke):
    return along(explorer.locator("canvas").bounding_box(), stroke)


def along(box, stroke):
    x0, y0, x1, y1 = stroke
    points = [(x0 + (x1 - x0) * i / 4, y0 + (y1 - y0) * i / 4) for i in range(5)]
    return [
        {"x": box["x"] + x * box["width"] / 100, "y": box["y"] + y * box["height"] / 100} for x, y in points
    ]


def draw_by_mouse(explorer):
    mouse = explorer.page.mouse
    for stroke in STROKES:
        first, *rest = on_page(explorer, stroke)
        mouse.move(**first)
        mouse.down()
        for point in rest:
            mouse.move(**point)
        mouse.up()


@pytest.fixture(scope="module")
def notebook(lab):
    lab.write("pad.ipynb", [PAD, "print('more\\n' * 80)"])
    with lab.open("pad.ipynb", **LAPTOP) as notebook:
        notebook.run_all()
        yield notebook


@pytest.fixture
def explorer(notebook):
    notebook.run(0)
    return notebook.explorer(0)


def test_a_finger_draws_without_scrolling_and_a_resting_palm_is_ignored(notebook, explorer):
    screen = Finger(notebook.page).screen
    before, palm = explorer.bounding_box(), on_page(explorer, [95] * 4)[0] | {"id": 1}
    for stroke in STROKES:
        first, *rest = (point | {"id": 0} for point in on_page(explorer, stroke))
        screen.send("Input.dispatchTouchEvent", {"type": "touchStart", "touchPoints": [first]})
        for point in rest:
            screen.send("Input.dispatchTouchEvent", {"type": "touchMove", "touchPoints": [point, palm]})
        screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    expect(explorer.get_by_role("status")).to_have_text(str(STROKES))
    assert explorer.bounding_box()["y"] == before["y"]
    expect(explorer.get_by_text("anywidget")).to_be_hidden()


def test_a_tap_straight_after_a_quick_stroke_counts(notebook, explorer):
    finger = Finger(notebook.page)
    finger.flick(*on_page(explorer, STROKES[2]))
    finger.tap(explorer.get_by_role("button", name="Clear"))
    expect(explorer.get_by_role("status")).to_have_text("[]")


def test_strokes_that_outrun_a_slow_link_all_arrive(notebook, explorer):
    notebook.page.evaluate("""() => {
        const send = WebSocket.prototype.send, held = [];
        WebSocket.prototype.send = function (data) { held.push(() => send.call(this, data)) };
        window.pass = () => held.splice(0).forEach((go) => go());
        window.mend = () => { WebSocket.prototype.send = send; pass() };
    }""")
    try:
        draw_by_mouse(explorer)
        notebook.page.evaluate("pass()")
        expect(explorer.get_by_role("status")).to_contain_text(str(STROKES[0]))
        draw_by_mouse(explorer)  # while the other strokes are still on their way
    finally:
        notebook.page.evaluate("mend()")
    expect(explorer.get_by_role("status")).to_have_text(str(STROKES * 2))


def test_firefox_draws_by_mouse_and_by_keyboard(firefox, server):
    server.write("firefox.ipynb", [PAD])
    firefox.open(server.address("firefox.ipynb"))
    firefox.until("jupyterapp.shell.currentWidget.sessionContext.session.kernel.status === 'idle'")
    firefox.until("!document.querySelector('#jupyterlab-splash')")
    firefox.until("Boolean(jupyterapp.commands.execute('notebook:run-all-cells'))")
    firefox.click(".rbflab-options button")
    firefox.until("document.activeElement.matches('.rbflab-pad')")  # so the page has stopped scrolling
    pad = firefox.box(".rbflab-pad")
    for stroke in STROKES:
        firefox.drag(along(pad, stroke))
    caption = "document.querySelector('.rbflab-caption').textContent"
    firefox.until(f"{caption} === '{STROKES}'")
    delete, down = "\ue017", "\ue015"  # WebDriver's codes
    firefox.press(f"{delete} {down * 5} ")
    firefox.until(f"{caption} === '[[50, 30, 50, 50]]'")
    firefox.until("document.querySelector('.rbflab-explorer img').naturalWidth === 840")
    firefox.until("!document.querySelector('.rbflab-reveal').click()")
    firefox.until("document.querySelector('.rbflab-verdict').textContent.includes('held')")
