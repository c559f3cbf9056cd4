"""The real course's site, built once and read in Chromium. Its exercises are answered in Firefox too.

Drawing the frames takes minutes, so here each explorer is made from what its notebook stores: the question,
the controls' names, and two frames. To check a whole site instead, name its folder in RBFLAB_SITE.
"""

import base64
import io
import json
import os
import re
import shutil
import zipfile
from pathlib import Path

import nbformat
import pypdf
import pytest
from bs4 import BeautifulSoup
from firefox_driver import FIREFOX, NO_FIREFOX, firefox

from rbflab._course.cli import main
from rbflab._course.outline import read_outline
from rbflab.explore._mechanism.exercises import exercises as registered
from rbflab_teach.publish import exercises, explorers, outputs
from rbflab_teach.publish.course import read_course
from rbflab_teach.publish.frames import save_picture
from rbflab_teach.publish.lessons import tagged

pytestmark = pytest.mark.slow
ROOT = Path(__file__).parents[2]
LESSONS = read_outline(ROOT).lessons
PAGES = ["index", "search", "glossary", "formulas", "downloads", "slides/index"]
DECKS = [stem for stem in LESSONS if '"slide":' in (ROOT / f"notebooks/{stem}.ipynb").read_text("utf-8")]
RELEASE_1_1_0 = [
    "00_start_here",
    "01_a_network_you_can_see",
    "02_kmeans_kernels_on_mnist",
    "03_why_least_squares_fails",
    "04_the_gaussian_classifier",
    "05_beating_the_gaussian_classifier",
    "06_absorbing_the_scaling",
    "07_your_own_model_and_data",
    "08_strokes_and_your_own_digits",
    "09_fitting_curves",
    "10_kernels_that_learn",
]


def stored_explorer(output, site):
    """What `save_frames` gives, as far as a stored output tells. Each control becomes a slider."""
    markup, frames = BeautifulSoup(output.data["text/html"], "html.parser"), {}
    labels = output.data["text/plain"].removeprefix("<Explorer: ").removesuffix(">").split(", ")
    start, told = ",".join("0" * len(labels)), ",".join("1" * len(labels))
    for key, picture in zip((start, told), markup.select("img") * 2, strict=False):
        file, size = save_picture(base64.b64decode(picture["src"].partition(",")[2]), site / "frames")
        frames[key] = file, picture.find_previous("p").text
    asked, listed = markup.select("p")[:2]
    options, (answer, why) = list(listed.stripped_strings), markup.select("details")[-1].select("p")[:2]
    question = {"text": asked.text.removeprefix("Predict. "), "options": [option[3:] for option in options]}
    return {
        "controls": [{"kind": "slider", "label": it, "options": ["1", "100"], "start": 0} for it in labels],
        "frames": frames,
        "still": frames[start],
        "telling": told,
        "size": size,
        "description": picture["alt"],
        "question": question | {"answer": options.index(answer.text), "why": why.text},
    }


def record_from_the_notebooks(course, site, _):
    for lesson in course.lessons:
        for position, cell in enumerate(lesson.cells):
            if shown := list(filter(outputs.is_explorer, cell.get("outputs", []))):
                lesson.explorers[position] = [stored_explorer(output, site) for output in shown]


@pytest.fixture(scope="module")
def site(host):
    out = host[0] / "some" / "path"
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(ROOT)
        if built := os.environ.get("RBFLAB_SITE"):
            shutil.copytree(built, out)  # its frames are kept
        else:
            patch.setattr(explorers, "record", record_from_the_notebooks)
        main(["publish", str(out), "--url", f"{host[1]}some/path/"])
    return out


def packed(site):
    """Every file of the site, and every file in its wheel and its checks."""
    files = {
        path.relative_to(site).as_posix(): path.read_bytes() for path in site.rglob("*") if path.is_file()
    }
    for path in (*site.glob("python/checks.zip"), *site.glob("downloads/*.whl")):
        with zipfile.ZipFile(path) as archive:
            files |= {name: archive.read(name) for name in archive.namelist()}
    return files


def test_nothing_from_the_instructors_folder_is_in_it(site):
    def lines(path):
        text = path.read_text(encoding="utf-8")
        if path.suffix == ".ipynb":
            text = "\n".join(cell.source for cell in nbformat.reads(text, 4).cells)
        return {line.strip() for line in text.splitlines() if len(line.strip()) > 50}

    def sources(*folders):
        kinds = (".ipynb", ".md", ".py")
        return [path for folder in folders for path in (ROOT / folder).rglob("*") if path.suffix in kinds]

    def words(text):
        return " ".join(re.findall(r"[a-z0-9]+", text.replace("\\n", " ").lower()))

    def runs(text):
        found = words(text).split()
        return {" ".join(found[i : i + 8]) for i in range(len(found) - 7)}

    public = runs(
        "\n".join(path.read_text(encoding="utf-8") for path in sources("notebooks", "rbflab", "rbflab_teach"))
    )
    secrets = {run for path in sources("instructor") for line in lines(path) for run in runs(line)} - public
    assert len(secrets) > 500
    assert (
        runs((ROOT / "instructor/source/hw1/hw1.ipynb").read_text(encoding="utf-8")) & secrets
    )  # it can fail
    for name, content in packed(site).items():
        assert "instructor" not in name
        if not name.endswith((".webp", ".png", ".woff", ".gz", ".whl", ".zip", ".wasm")):
            text = content.decode(errors="ignore")
            assert not (name.endswith((".ipynb", ".html")) and re.search("BEGIN (SOLUTION|HIDDEN)", text)), (
                name
            )
            assert not runs(text) & secrets, name


def test_every_link_within_the_site_leads_somewhere(dead_links):
    assert dead_links == []


def test_the_addresses_of_release_1_1_0_still_work(site):
    names = [f"{page}.html" for page in (*PAGES, *RELEASE_1_1_0)]
    names += [f"slides/{stem}.html" for stem in RELEASE_1_1_0 if stem[:2] not in ("00", "07", "08")]
    names += [f"downloads/{stem}.ipynb" for stem in RELEASE_1_1_0]
    names += [f"downloads/homework/hw{n}.ipynb" for n in (1, 2, 3, 4)]
    assert [name for name in names if not (site / name).is_file()] == []


def test_the_wheel_holds_both_packages_and_the_outline(site):
    assert {"rbflab/__init__.py", "rbflab_teach/hidden.py", "rbflab/course.toml"} <= set(packed(site))


def test_a_downloaded_notebook_is_the_lesson_after_a_cell_that_installs_the_package(site):
    for path in site.glob("downloads/**/*.ipynb"):
        notebook = nbformat.read(path, 4)
        nbformat.validate(notebook)
        original = nbformat.read(ROOT / "notebooks" / path.relative_to(site / "downloads"), 4)
        code = [cell for cell in original.cells if cell.cell_type == "code"]
        assert notebook.cells[0].id == "install"
        assert [cell for cell in notebook.cells[1:] if cell.cell_type == "code"] == code


@pytest.mark.parametrize("name", [*PAGES, *LESSONS])
def test_a_page_is_light_fits_a_phone_and_is_accessible(visit, violations, site, name):
    page = visit(name, width=390)
    loaded = [site / url.removeprefix(site.as_uri() + "/").partition("?")[0] for url in page.requested]
    assert sum(path.stat().st_size for path in loaded) < 3e6
    assert page.locator("details[open]").count() == 0
    page.evaluate("document.querySelectorAll('.skip, summary').forEach((it) => it.click())")
    page.evaluate("fitToWidth()")
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert page.locator("mjx-merror, mjx-mtext[style*=red]").count() == 0
    assert not re.findall(
        r".*(?:\$|\\\(|\\\[|\*\*\w).*", "\n".join(page.locator("article p").all_inner_texts())
    )
    assert violations(page) == []


def test_the_formula_sheet_prints_on_two_pages(visit):
    page = visit("formulas")
    for paper in ("A4", "Letter"):
        sides = pypdf.PdfReader(io.BytesIO(page.pdf(format=paper))).pages
        assert len(sides) == 2
        assert "Skip to content" not in sides[0].extract_text()  # the theme would print it over a formula


@pytest.mark.parametrize("deck", DECKS)
def test_a_deck_fits_prints_has_notes_and_is_accessible(printed, violations, deck):
    page, _ = printed(deck)
    assert page.locator(".body > .output > pre").all_inner_texts() == []  # no slide is only printed lines
    assert all(notes.strip() for notes in page.locator(".notes").all_text_contents())
    assert violations(page) == []


def test_a_plans_deck_has_no_slide_but_its_own_opening_and_those_of_the_lessons(site):
    def slides(path):
        return [str(it) for it in BeautifulSoup(path.read_bytes(), "html.parser").select(".sheet:has(.room)")]

    checked = {slide for deck in DECKS for slide in slides(site / f"slides/{deck}.html")}
    planned = [slides(path) for path in site.glob("slides/plan-*.html")]
    assert planned and all(plan and set(plan) <= checked for plan in planned)


# Type each answer into its exercise's editor, press Check, and keep the verdict.
ANSWER = """(async (answers) => {
    const verdicts = [], labels = [...document.querySelectorAll("label")];
    for (const [name, code] of answers) {
        const label = labels.find((it) => it.textContent === `Your code for ${name}`);
        const status = label.parentElement.querySelector("[role=status]");
        label.control.value = code;
        label.parentElement.querySelector("button").click();
        await python.queue;
        await new Promise((done) => setTimeout(done));
        verdicts.push(status.textContent);
    }
    return (window.verdicts = verdicts);
})"""


@pytest.fixture(scope="module")
def answers(real_runtime, site):
    """(name, code, part of the verdict). They are for one page with every editor, so Python starts once."""
    editors, answers = [], []
    for lesson in read_course(ROOT).lessons:
        page = BeautifulSoup((site / f"{lesson.stem}.html").read_bytes(), "html.parser")
        editors += [str(it).replace("code-", f"{lesson.stem}-") for it in page.select(".exercise")]
        for position in [i for i, cell in enumerate(lesson.cells) if tagged(cell, "exercise")]:
            exercise = exercises.read(lesson, position)
            name, right = exercise["name"], exercises.solution(lesson, position, exercise)
            answers += [(name, exercise["stub"], "Your turn"), (name, right, "✓ Correct.")]
            answers.append((name, f"def {name}(*inputs):\n    return 0.5", "✗ Not yet"))
            for sentence in registered()[name].mistakes:
                mistake = f"exercises()[{name!r}].mistakes[{sentence!r}]"
                code = f"from {registered.__module__} import exercises\ndef {name}(*x): return {mistake}(*x)"
                answers.append((name, code, sentence))
    assert len(editors) == len({name for name, *_ in answers}) > 20
    head = (
        '<!doctype html><meta charset="utf-8"><link rel="icon" href="_static/icon.svg"><p class="tally"></p>'
    )
    scripts = '<script src="_static/python.js"></script><script src="_static/exercise.js"></script>'
    (site / "all.html").write_text(head + scripts + "".join(editors), encoding="utf-8")
    yield answers
    (site / "all.html").unlink()


@pytest.mark.parametrize("program", ["Chromium", "Firefox"])
def test_every_exercise_accepts_its_solution_and_names_each_mistake(answers, program, visit, host, lacking):
    script = f"{ANSWER}({json.dumps(answers)})"
    if program == "Chromium":
        verdicts = visit("all", base=f"{host[1]}some/path/").evaluate(script)
    else:
        if FIREFOX is None:
            lacking(NO_FIREFOX)
        with firefox() as tab:
            tab.open(f"{host[1]}some/path/all.html")
            tab.until(f"Boolean({script})")
            verdicts = tab.until("window.verdicts")
    pairs = zip(answers, verdicts, strict=True)
    assert [(name, part, verdict) for (name, _, part), verdict in pairs if part not in verdict] == []
