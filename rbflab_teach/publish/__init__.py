"""Build the course as a static site: pages, slides, frames for the sliders, and downloads."""

import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import urlsplit

from rbflab._course.checkout import find_checkout
from rbflab_teach.publish import folder

EXTRA = ("furo", "hatchling", "myst_parser", "sphinx", "sphinx-mathjax-offline", "sphinx_revealjs")


def publish(out: Path, url: str | None = None) -> None:
    """Build the site and put it in `out`. With its address, the notebooks to download can run on Colab."""
    if not all(map(find_spec, EXTRA)):
        raise ValueError(
            "Publishing needs Sphinx, which comes with the extra `site`. In the checkout, run\n"
            "  .uv/bin/uv run --extra site rbflab publish ...\n"
            'or, in an environment of your own, first run: python -m pip install -e ".[site]"'
        )
    from rbflab_teach.publish import (
        book,
        downloads,
        exercises,
        explorers,
        formulas,
        outputs,
        plans,
        playground,
        slides,
    )
    from rbflab_teach.publish.course import PAGES, read_course

    if url is not None:
        _check_address(url)
    checkout = find_checkout()
    if checkout is None or not (checkout / "notebooks").is_dir():
        raise ValueError(
            "The site is built from a checkout of the course. Clone it, and run this in the clone."
        )
    if checkout.is_relative_to(out.resolve()):
        raise ValueError(f"{out} holds the checkout, and so the homework's answers. Name another folder.")

    # Whatever can be refused is refused before the frames, which take minutes.
    course = read_course(checkout)
    sheet = {lesson.stem: formulas.collect(lesson) for lesson in course.lessons}
    classes = plans.read_plans(checkout / "docs" / "teaching.md", course)
    for lesson in course.lessons:
        outputs.check(lesson)
        slides.check(lesson)
    folder.check(out, [f"{name}.html" for name in (*PAGES, "slides/index", *course.outline.lessons)])

    with tempfile.TemporaryDirectory() as temporary:
        site = Path(temporary)
        wheel = downloads.write(checkout, course, site / "downloads", url)
        exercises.write(course, site, out)
        explorers.record(course, site, out)
        decks = slides.write(course, classes, site)
        playground.write(site, course.outline.title)
        book.write(course, site, wheel=wheel, decks=decks, formulas=sheet, url=url)
        folder.update(out, site)
    print(*course.notes, f"The site is ready. Open {out / 'index.html'}", sep="\n")
    if any(lesson.exercises for lesson in course.lessons):
        python = "py" if sys.platform == "win32" else "python3"
        print("To try the exercises, run this in that folder, and open http://127.0.0.1:8000")
        print(f"  {python} -m http.server --bind 127.0.0.1")


def _check_address(url: str) -> None:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or set(url) & set(' \t\n"\\?#()<>'):
        raise ValueError(
            f"--url must be the site's full address, such as https://example.org/rbf, not {url!r}."
        )
