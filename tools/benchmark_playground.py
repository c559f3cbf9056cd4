"""How long the playground takes to answer each control: python tools/benchmark_playground.py"""

import statistics
import tempfile
from pathlib import Path

from lab_driver import CHROMIUM
from playwright.sync_api import Page, sync_playwright

from rbflab_teach.publish import playground

# Reading a pixel back makes the browser finish its layout and drawing, which it would otherwise put off.
STEPS = """async ([name, values]) => {
    const form = document.querySelector("form"), map = form.querySelector(".pg-map canvas"), times = [];
    const frame = requestAnimationFrame.bind(window);
    let due = () => form.elements.learn.click();
    if (name === "learn") window.requestAnimationFrame = (step) => ((due = step), 0);
    for (const value of values) {
        await new Promise(frame);
        const start = performance.now();
        if (name === "learn") due();
        else if (name === "centre") map.dispatchEvent(new KeyboardEvent("keydown", { key: value }));
        else {
            const control = form.querySelector(`[name=${name}][value="${value}"]`) ?? form.elements[name];
            control[control.type === "range" ? "value" : "checked"] = value;
            control.dispatchEvent(new Event("input", { bubbles: true }));
        }
        map.getBoundingClientRect();
        map.getContext("2d").getImageData(0, 0, 1, 1);
        times.push(performance.now() - start);
    }
    return times;
}"""
CONTROLS = {
    "Kernels K": ("k", [49, 50, 51, 50] * 8),
    "Width": ("sigma", list(range(29))),
    "Ridge": ("ridge", list(range(17)) * 2),
    "Bias": ("bias", [False, True] * 16),
    "Noise": ("noise", [step / 20 for step in range(17)] * 2),
    "Data set": ("data", ["xor", "circles", "moons", "spirals"] * 8),
    "k-means or per class": ("centres", ["per_class", "kmeans"] * 16),
    "Move a centre": ("centre", ["ArrowLeft", "ArrowRight"] * 16),
    "A step of Learn": ("learn", [0] * 32),
}


def table() -> str:
    times = {}
    with tempfile.TemporaryDirectory() as temporary, sync_playwright() as tool:
        playground.write(Path(temporary), "Benchmark")
        browser = tool.chromium.launch(executable_path=CHROMIUM)
        for words, control in CONTROLS.items():
            with browser.new_page(viewport={"width": 1280, "height": 720}) as page:
                times[words] = statistics.median(measure(page, Path(temporary), control))
    slowest = max(times, key=times.__getitem__)
    return (
        f"The median step takes from {min(times.values()):.0f} to {times[slowest]:.0f} ms, depending on the "
        f"control. The slowest is *{slowest}*."
    )


def measure(page: Page, site: Path, control: object) -> list[float]:
    page.goto(f"{(site / 'playground.html').as_uri()}#k=50")
    return page.evaluate(STEPS, control)


if __name__ == "__main__":
    print(table())
