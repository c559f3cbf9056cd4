"""Time every control in Chromium: python tools/benchmark_explorers.py [01 ...]"""

import sys
from collections.abc import Iterator, Sequence
from math import inf
from statistics import median

import nbformat
import psutil
from lab_driver import CONTROLS, LESSONS, Notebook, jupyterlab
from playwright.sync_api import Locator

TYPICAL, SLOWEST = 1.25, 2.5  # the targets for new values, as multiples of a visited value's median
READING, PAUSE = 5000, 300  # milliseconds before the first key press, and before each later one
REACH = 3  # steps each way

Walk = tuple[list[float], list[float]]  # the times at new values, and at visited ones

# Lesson 01's network explorer as it is usually written: the same cached fit, picture and caption.
INTERACT = """
import matplotlib.pyplot as plt
from ipywidgets import interact

ours = plane.network_explorer(X, y, X_val, y_val, k=15)

@interact(width=ours.controls["width"].__class__(options=ours.controls["width"].options, value=1))
def plain(width):
    r = ours._compute(ours.controls["k"].value, width)
    fig, axes = plt.subplots(1, 3, figsize=(8.4, 3.45), dpi=100, layout="compressed")
    for ax, title in zip(axes, ["Kernels", "Largest activation", "Decision regions"]):
        plane.SQUARE.frame(ax, title)
    plane.draw_points(axes[0], X, y)
    plane.add_legend(fig, axes[0])
    plane.draw_ellipses(axes[0], r["kernels"], width)
    plane.SQUARE.shade(axes[1], r["strongest"], cmap="Purples", vmin=0, vmax=1)
    plane.SQUARE.regions(axes[2], r["f"])
    plane.draw_points(axes[2], X, y)
    print(ours._caption(r))
    plt.show()
"""

# Gives the milliseconds from the next key press until a new picture has loaded, or null if the
# kernel has answered and the picture is the same.
STOPWATCH = """output => {
    const kernel = jupyterapp.shell.currentWidget.sessionContext.session.kernel;
    const before = output.querySelector("img").src;
    window.lap = new Promise(stop => window.addEventListener("keydown", key => {
        let lastBusy = performance.now();
        const look = () => {
            const picture = output.querySelector("img"), now = performance.now();
            if (kernel.status !== "idle") lastBusy = now;
            if (picture && picture.src !== before && picture.complete) stop(now - key.timeStamp);
            else if (now - lastBusy > 1000) stop(null);
            else setTimeout(look, 1);
        };
        look();
    }, {once: true, capture: true}));
}"""
# For each control but the pads: its label, its stop, and how many stops it has.
DESCRIBE = """[
    (c.description, getattr(c, "index", c.value), len(getattr(c, "options", "01")))
    for c in Out[{}].controls.values() if not hasattr(c, "_esm")
]"""


def table(numbers: Sequence[str] = ()) -> str:
    """Measure the lessons with these numbers, or all of them, and return Markdown."""
    rows = [
        "| Lesson | Controls | Visited (ms) | New (ms) | Slowest new (ms) | Slowest visited (ms) |",
        "|---|" + "---:|" * 5,
    ]
    notes = []
    with jupyterlab() as lab:
        for path in LESSONS:
            number = path.name[:2]
            if numbers and number not in numbers:
                continue
            lesson = nbformat.read(path, as_version=4)
            last = max(i for i, cell in enumerate(lesson.cells) if "<Explorer" in str(cell.get("outputs")))
            lesson.cells[last + 1 :] = [nbformat.v4.new_code_cell(INTERACT)] * (number == "01")
            nbformat.write(lesson, lab.folder / path.name)
            with lab.open(path.name) as notebook:
                notebook.run_all()
                if notebook.errors():
                    raise RuntimeError(f"{path.name} does not run: {notebook.errors()}")
                notebook.page.wait_for_timeout(READING)
                walks = list(_measure(notebook))
                rows.append(f"| {number} | {len(walks)} | {_times(walks)} |")
                if number == "01":
                    notes.append(_against_interact(notebook, last + 1))
                if number == "06":
                    notes.append(_memory(notebook))
    return "\n\n".join(["\n".join(rows), *notes])


def _measure(notebook: Notebook) -> Iterator[Walk]:
    for cell in notebook.explorer_cells():
        explorer = notebook.explorer(cell)
        for i, (label, start, count) in enumerate(_controls(notebook, cell)):
            new, visited = _walk(notebook, explorer, explorer.locator(CONTROLS).nth(i), start, count)
            print(label, *map(round, new), "|", *map(round, visited), file=sys.stderr)
            yield new, visited


def _controls(notebook: Notebook, cell: int) -> list[tuple[str, int, int]]:
    return notebook.python(DESCRIBE.format(notebook.cells()[cell]["execution_count"]))


def _walk(notebook: Notebook, output: Locator, control: Locator, start: int, count: int) -> Walk:
    """Step one way, the other way, and home."""
    kind = control.evaluate("control => control.type")
    back, forth = {"checkbox": ["Space"] * 2, "select-one": ["ArrowUp", "ArrowDown"]}.get(
        kind, ["ArrowLeft", "ArrowRight"]
    )
    new: list[float] = []
    visited: list[float] = []
    here, seen = start, {start}
    control.focus()
    up, down = min(REACH, count - 1 - start), min(REACH, start)
    for step in [1] * up + [-1] * (up + down) + [1] * down:
        here += step
        notebook.page.wait_for_timeout(PAUSE)
        output.evaluate(STOPWATCH)
        notebook.page.keyboard.press(forth if step > 0 else back)
        if (milliseconds := notebook.js("window.lap")) is not None:
            (visited if here in seen else new).append(milliseconds)
        seen.add(here)
    return new, visited


def _times(walks: list[Walk]) -> str:
    new, visited = (sum(times, []) for times in zip(*walks, strict=True))
    usual = median(visited)
    figures = [(usual, 1), (median(new), TYPICAL), (max(new), SLOWEST), (max(visited), inf)]
    return " | ".join(f"{ms:.0f}" if ms <= target * usual else f"**{ms:.0f}**" for ms, target in figures)


def _against_interact(notebook: Notebook, cell: int) -> str:
    output = notebook.output(cell)
    output.locator("img").scroll_into_view_if_needed()
    start, count = notebook.python("(ours.controls['width'].index, len(ours.controls['width'].options))")
    new, visited = _walk(notebook, output, output.locator(CONTROLS), start, count)
    plain = median(new + visited)
    return f"With `interact` and pyplot, a step of lesson 01's Width takes {plain:.0f} ms."


def _memory(notebook: Notebook) -> str:
    """Move the explorer with the most controls through 300 new positions. The first 100 fill its cache."""
    cell = max(notebook.explorer_cells(), key=lambda cell: len(_controls(notebook, cell)))
    explorer, count = notebook.explorer(cell), _controls(notebook, cell)[0][2]
    across, down = explorer.get_by_role("slider").all()[:2]
    kernel = psutil.Process(notebook.python("__import__('os').getpid()"))
    across.press("Home")
    down.press("Home")
    megabytes = []
    for move in range(301):
        row, column = divmod(move, count)
        if column:
            across.press("ArrowLeft" if row % 2 else "ArrowRight")
        else:
            down.press("ArrowRight")
        notebook.python("None")
        megabytes.append(kernel.memory_info().rss / 1e6)
    return (
        "In lesson 06's largest explorer, the kernel's memory changes by "
        f"{megabytes[100] - megabytes[0]:+.1f} MB over 100 moves that fill the cache, "
        f"and by {megabytes[300] - megabytes[100]:+.1f} MB over 200 more."
    )


if __name__ == "__main__":
    print(table([number.zfill(2) for number in sys.argv[1:]]))
