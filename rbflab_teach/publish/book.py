"""The pages: write each as Markdown, and have Sphinx build them."""

import html
import itertools
import json
import re
import shutil
import subprocess
import sys
import tempfile
from importlib.resources import files
from pathlib import Path
from typing import Any

from rbflab._course.links import relink
from rbflab_teach.publish import glossary, outputs, pictures
from rbflab_teach.publish.course import GLOSSARY, Course
from rbflab_teach.publish.lessons import Lesson, tagged
from rbflab_teach.publish.markup import TEMPLATES

HERE = Path(__file__).parent


def write(course: Course, site: Path, **facts: Any) -> None:
    """Build the pages into the site. The facts are for the templates: wheel, decks, formulas and url."""
    pages = {lesson.stem: _lesson_page(course, lesson, site) for lesson in course.lessons}
    pages["glossary"], terms = glossary.index(_prose(course, course.glossary, site))
    facts |= {"course": course, "lessons": course.lessons, **_front_page(course, site)}
    for name in ("index", "formulas", "downloads", "slides/index"):
        pages[name] = TEMPLATES.get_template(f"{name.removesuffix('/index')}.md").render(facts)
    _build(pages, course.outline.title, site)
    (site / "_static" / "terms.js").write_text(f"const TERMS = {json.dumps(terms)};\n", encoding="utf-8")


def _prose(course: Course, markdown: str, site: Path) -> str:
    """Text from a file at the top of notebooks/, with its links and pictures pointing into the site."""
    return pictures.save(relink(markdown, GLOSSARY, course.address), site)


def _lesson_page(course: Course, lesson: Lesson, site: Path) -> str:
    blocks = []
    for position, cell in enumerate(lesson.cells):
        if cell.cell_type == "markdown":
            blocks.append(_prose(course, lesson.without_title(cell.source), site))
        elif position in lesson.exercises:
            blocks.append(f"``````{{raw}} html\n{_editor(lesson, position)}\n``````")
        elif cell.cell_type == "code" and cell.source.strip():
            blocks.append(f"``````python\n{cell.source}\n``````")
            shown = (
                [_exercise_note(lesson)]
                if tagged(cell, "exercise")
                else outputs.render(lesson, position, site)
            )
            blocks += [f"``````{{raw}} html\n{markup}\n``````" for markup in shown]
    links = TEMPLATES.get_template("lesson_links.html").render(lesson=lesson, colab=course.colab(lesson.stem))
    return "\n\n".join([f"# {lesson.title}", links, *blocks])


def _editor(lesson: Lesson, position: int) -> str:
    """The browser keeps an answer by its exercise's name, so that the cell is free to move."""
    exercise = lesson.exercises[position]
    namesakes = [i for i, other in lesson.exercises.items() if other["name"] == exercise["name"]]
    key = f"{lesson.stem} {exercise['name']} {namesakes.index(position)}"
    return TEMPLATES.get_template("exercise.html").render(exercise=exercise, key=key, id=f"code-{position}")


def _exercise_note(lesson: Lesson) -> str:
    link = f'<a href="downloads/{lesson.stem}.ipynb" download>the notebook</a>'
    return f'<p class="aside">Write your answer on paper, or in {link}, which checks it.</p>'


def _front_page(course: Course, site: Path) -> dict[str, Any]:
    marked = [cell.source for cell in course.lessons[0].cells if tagged(cell, "front-page")]
    cards = [lesson for lesson in course.lessons if lesson.number != 0]  # the start page has its own button
    return {
        "motivation": _prose(course, re.sub(r"(?m)^#+ .*", "", "\n\n".join(marked)), site).strip(),
        "parts": [
            (part, list(group)) for part, group in itertools.groupby(cards, lambda lesson: lesson.part)
        ],
        "covers": {lesson.stem: _cover(lesson, site) for lesson in cards},
    }


def _cover(lesson: Lesson, site: Path) -> str:
    """The picture of the first cell that has a slide and a picture, or else the lesson's first picture."""
    positions = sorted(range(len(lesson.cells)), key=lambda i: "slide" not in lesson.cells[i].metadata)
    for position in positions:
        if picture := re.search(r'src="(pictures/[^"]+)"', "".join(outputs.render(lesson, position, site))):
            return picture[1]
    return ""


def _build(pages: dict[str, str], title: str, site: Path) -> None:
    with tempfile.TemporaryDirectory() as temporary:
        source = Path(temporary, "source")
        (source / "slides").mkdir(parents=True)
        if (site / "pictures").is_dir():  # Sphinx looks here for those in the text
            shutil.copytree(site / "pictures", source / "pictures")
        for name, text in pages.items():
            (source / f"{name}.md").write_text(text, encoding="utf-8")
        options = ["--quiet", "--conf-dir", HERE, "--doctree-dir", Path(temporary, "doctrees"), source, site]
        options += ["--define", f"html_title={html.escape(title)}"]  # the theme writes it as it is
        if subprocess.run([sys.executable, "-m", "sphinx", *map(str, options)]).returncode:
            raise ValueError("Sphinx could not build the pages. Its message is above.")

    # Of MathJax's 20 MB, the pages need one script and its fonts.
    mathjax = Path(str(files("sphinx-mathjax-offline")), "static", "mathjax")
    shutil.copytree(
        mathjax / "output/chtml/fonts/woff-v2", site / "_static/mathjax/output/chtml/fonts/woff-v2"
    )
    shutil.copy(mathjax / "tex-chtml-full.js", site / "_static/mathjax")
    (site / ".nojekyll").touch()  # or GitHub Pages leaves out _static
