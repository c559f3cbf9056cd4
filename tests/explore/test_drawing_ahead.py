"""An idle kernel draws the settings that may come next. To be slow, a compute waits for an event."""

import ast
import itertools
import time
from contextlib import suppress
from queue import Empty

import pytest
from jupyter_client.manager import start_new_kernel

from rbflab.explore import Explorer, choice, figure, slider, switch
from rbflab.explore._mechanism import frames
from rbflab.explore._mechanism.controls import likely_moves
from rbflab.explore._mechanism.pad import Pad


def build(compute=lambda x: x, values=range(5), start=2):
    fig, ax = figure(height=100)
    ax.set(xlim=(0, 5), ylim=(0, 5), title="Fixed")

    def draw(x):
        ax.plot([0, x], [0, 5])
        ax.bar(x, 1)
        ax.set_title(f"At {x}")

    return Explorer({"x": slider("X", values, start)}, compute, fig, draw, str, "A line.", headline=str)


@pytest.fixture(autouse=True)
def patient(monkeypatch):
    monkeypatch.setattr(frames, "QUICK", 60)


def test_the_control_in_hand_comes_first_and_the_others_go_one_step():
    controls = {
        "a": slider("A", range(5), 2),
        "b": slider("B", range(4), 1),
        "menu": choice("Menu", {"x": "x", "y": "y", "z": None}, "x"),
        "box": switch("Box", True),
        "pad": Pad(),
    }
    moves = likely_moves(controls, controls["b"])
    assert moves[:4] == [("b", 1), ("b", 0), ("b", 2), ("b", 3)]
    assert set(moves[4:]) == {
        ("a", 1),
        ("a", 3),
        ("menu", "x"),
        ("menu", "y"),
        ("menu", None),
        ("box", False),
    }
    assert {("a", 0), ("a", 4), ("b", 3)} < set(likely_moves(controls, None))


def test_a_frame_is_the_same_whether_drawn_ahead_or_after_a_drawing_was_dropped_at_any_point():
    expected = [build().frame(x=x) for x in range(5)]
    explorer = build()
    for steps in range(1, 9):  # the last ends the first frame
        job = explorer._draw_ahead()
        assert len(list(itertools.islice(job, steps))) == steps
        job.close()
    list(explorer._draw_ahead())
    explorer._frames._compute = None  # from here on, nothing may be computed
    assert [explorer.frame(x=x) for x in range(5)] == expected


def test_a_long_slider_is_drawn_only_nearby(monkeypatch):
    monkeypatch.setattr(frames, "AHEAD", 5)
    computed = []
    list(build(lambda x: computed.append(x) or x, range(1000), 500)._draw_ahead())
    assert computed == [500, 499, 501, 498, 502]


def test_a_slow_explorer_is_not_drawn_ahead(monkeypatch):
    monkeypatch.setattr(frames, "QUICK", 0)
    computed = []
    list(build(lambda x: computed.append(x) or x)._draw_ahead())
    assert computed == [2]


def test_a_fault_stays_unseen_until_the_control_goes_there():
    explorer = build(lambda x: 1 / (x - 1))
    list(explorer._draw_ahead())
    assert "⚠" not in explorer._status.value
    with pytest.raises(ZeroDivisionError):
        explorer.controls["x"].value = 1


SET_UP = """
import threading, time, warnings
from rbflab.explore import Explorer, figure, slider
from rbflab.explore._mechanism import frames

def build(compute):
    fig, ax = figure(height=100)
    return Explorer({"x": slider("X", range(4), 0)}, compute, fig, ax.axhline, str, "A line.")
"""


class Kernel:
    def __init__(self, client):
        self.client = client

    def run(self, code, result="None"):
        reply = self.client.execute(code, user_expressions={"it": result}, reply=True, timeout=60)["content"]
        assert reply["status"] == "ok", reply
        return ast.literal_eval(reply["user_expressions"]["it"]["data"]["text/plain"])

    def rest_until(self, condition):
        for _ in range(200):
            time.sleep(0.3)
            if self.run("", condition):
                return
        pytest.fail(f"Still false: {condition}")

    def printed(self):
        messages = []
        with suppress(Empty):
            while True:
                messages.append(self.client.get_iopub_msg(timeout=1))
        return [message["content"] for message in messages if message["msg_type"] in ("stream", "error")]


@pytest.fixture(scope="module")
def kernel():
    manager, client = start_new_kernel()
    try:
        (kernel := Kernel(client)).run(SET_UP)
        yield kernel
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)


def test_a_kernel_draws_ahead_in_silence_and_only_when_no_cell_runs(kernel):
    kernel.run("""
import asyncio
frames.QUICK, computed = 60, []

def noisy(x):
    if x:
        print("fitting")
        warnings.warn("poor fit")
    return computed.append(x) or x

explorer = build(noisy)
await asyncio.sleep(0.2)  # the event loop is free, but the cell has not ended
assert computed == [0]
""")
    kernel.rest_until("{'x': 3} in explorer._frames")
    before = kernel.run("", "computed")
    assert kernel.run("for x in 1, 2, 3: explorer.controls['x'].value = x", "computed") == before
    assert kernel.printed() == []


def test_a_compute_that_overruns_holds_up_no_cell_and_is_not_tried_again(kernel):
    kernel.run("""
frames.QUICK, computed, go_on = 0.1, [], threading.Event()
explorer = build(lambda x: computed.append(x) or (x == 1 and go_on.wait()) or x)
explorer._frames._was_quick = True  # however busy this computer is
""")
    kernel.rest_until("computed == [0, 1]")  # a cell has run, while that compute still waits
    kernel.run("go_on.set(); explorer.controls['x'].value = 2")
    time.sleep(0.3)
    assert kernel.run("", "computed") == [0, 1, 2]
