"""The site's size and speed. For one already built: python tools/benchmark_site.py OUT"""

import functools
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from lab_driver import CHROMIUM
from playwright.sync_api import Browser, sync_playwright

# Walk each slider from end to end. A step lasts until its picture is decoded and due on screen.
STEPS = """async () => {
    const times = [];
    document.querySelectorAll(".skip").forEach((button) => button.click());
    for (const slider of document.querySelectorAll(".explorer [type=range]")) {
        const picture = slider.closest(".explorer").querySelector("img");
        picture.scrollIntoView({ behavior: "instant" });
        for (let position = 0; position <= slider.max; position++) {
            await new Promise((done) => setTimeout(done, 100));
            const start = performance.now();
            slider.value = position;
            slider.dispatchEvent(new Event("input", { bubbles: true }));
            await picture.decode();
            await new Promise(requestAnimationFrame);
            times.push(performance.now() - start);
        }
    }
    return times;
}"""


# Give each exercise a wrong answer, which is tried against every known mistake. Do that three times.
VERDICTS = """async () => {
    const times = [], boxes = [...document.querySelectorAll(".exercise")];
    for (const box of [...boxes, ...boxes, ...boxes]) {
        const start = performance.now(), editor = box.querySelector("textarea");
        editor.value = editor.defaultValue.replace("...", "0.5");
        box.querySelector(".check").click();
        const verdict = await python.queue;
        if (!verdict.startsWith("✗")) throw new Error(verdict);
        await new Promise(requestAnimationFrame);
        times.push(performance.now() - start);
    }
    return times;
}"""


def verdict_times(browser: Browser, lesson: Path) -> list[float]:
    """In milliseconds, from a local server, with nothing in the browser's cache."""
    handler = functools.partial(SimpleHTTPRequestHandler, directory=lesson.parent)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server, browser.new_page() as page:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        page.goto(f"http://127.0.0.1:{server.server_port}/{lesson.name}", wait_until="networkidle")
        times = page.evaluate(VERDICTS)
        server.shutdown()
    return times


def table() -> str:
    with tempfile.TemporaryDirectory() as temporary:
        out = Path(temporary).resolve()
        first, second = seconds_to_publish(out), seconds_to_publish(out)
        times = f"{first / 60:.0f} minutes, and then {second:.0f} seconds for as long as only prose changes"
        return f"`rbflab publish` takes {times}. {measure(out)}"


def seconds_to_publish(out: Path) -> float:
    """Every run writes all the pages again, so a change to prose costs what no change does."""
    start = time.perf_counter()
    subprocess.run([Path(sys.executable).with_name("rbflab"), "publish", out], check=True, stdout=sys.stderr)
    return time.perf_counter() - start


def measure(site: Path) -> str:
    sizes = {path.as_uri(): path.stat().st_size for path in site.rglob("*") if path.is_file()}
    views, steps, verdicts = [], [], []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM)
        page = browser.new_page()
        loaded: set[str] = set()
        page.on("request", lambda request: loaded.add(request.url.partition("?")[0]))
        for lesson in sorted(site.glob("[0-9]*.html")):
            loaded.clear()
            page.goto(lesson.as_uri(), wait_until="networkidle")
            views.append(sum(sizes[url] for url in loaded) / 1e6)
            if times := page.evaluate(STEPS):
                steps.append(statistics.median(times))
            if times := verdict_times(browser, lesson):
                verdicts.append((times[0] / 1000, max(times[1:])))
    first, later = zip(*verdicts, strict=True)
    rows = [("First view (MB)", views), ("Median slider step (ms)", steps)]
    rows += [("First verdict on an exercise (s)", first), ("Slowest later verdict (ms)", later)]
    frames = len(list(site.glob("frames/*.webp")))
    head = f"The site is {sum(sizes.values()) / 1e6:.0f} MB, with {frames:,} frames.\n"
    lines = [f"| {name} | {min(values):.1f} | {max(values):.1f} |" for name, values in rows]
    return "\n".join([head, "| | Best lesson | Worst lesson |", "|---|---:|---:|", *lines])


if __name__ == "__main__":
    print(measure(Path(sys.argv[1]).resolve()) if sys.argv[1:] else table())
