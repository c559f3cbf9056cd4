"""Film lesson 01's K slider in real JupyterLab, for the README: python tools/animate.py"""

import io
from pathlib import Path

from lab_driver import LESSONS, jupyterlab, new_picture
from PIL import Image, ImageOps
from playwright.sync_api import expect

GIF = Path(__file__).parents[1] / "docs" / "k-slider.gif"


def film() -> list[Image.Image]:
    """One screenshot for each value of K."""
    lesson = next(path for path in LESSONS if path.name.startswith("01"))
    with jupyterlab() as lab, lab.open(lesson.name) as notebook:
        notebook.run_all()
        cells = notebook.cells()
        explorer = notebook.explorer(
            next(i for i, c in enumerate(cells) if "network_explorer" in c["source"])
        )
        handle, frames = explorer.get_by_role("slider").first, []
        steps = int(float(handle.get_attribute("aria-valuemax") or 0))
        for key in ["Home"] + ["ArrowRight"] * steps:
            with new_picture(explorer):
                handle.press(key)
            expect(explorer).not_to_contain_text("Working…")
            shot = Image.open(io.BytesIO(explorer.screenshot(animations="disabled"))).convert("RGB")
            frames.append(ImageOps.expand(shot, 6, "white"))
    return frames


def save(frames: list[Image.Image]) -> None:
    """Give all the frames one palette, so that what stands still is stored once and does not shimmer."""
    width, height = frames[0].size
    strip = Image.new("RGB", (width, height * len(frames)))
    for i, frame in enumerate(frames):
        strip.paste(frame, (0, height * i))
    strip = strip.quantize(255, Image.Quantize.MAXCOVERAGE)
    first, *rest = (strip.crop((0, height * i, width, height * (i + 1))) for i in range(len(frames)))
    durations = [600] * (len(frames) - 1) + [1800]
    first.save(GIF, save_all=True, append_images=rest, duration=durations, loop=0)


if __name__ == "__main__":
    save(film())
    print(f"{GIF.name}: {GIF.stat().st_size / 1000:.0f} kB")
