"""The real course's site, built once and read in Chromium.

Drawing the frames takes minutes, so here each explorer shows the still that its notebook stores. To check a
whole site instead, name its folder in RBFLAB_SITE.
"""

import io
import os
import re
import shutil
import zipfile
from pathlib import Path

import nbformat
import pypdf
import pytest

from rbflab._course.cli import main
from rbflab._course.outline import read_outline
from rbflab_teach.publish import explorers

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


def slow(names):
    return [pytest.param(name, marks=pytest.mark.slow) for name in names]


@pytest.fixture(scope="module")
def site(host):
    out = host[0] / "some" / "path"
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(ROOT)
        if built := os.environ.get("RBFLAB_SITE"):
            shutil.copytree(built, out)  # its frames are kept
        else:
            patch.setattr(explorers, "record", lambda *_: None)
        main(["publish", str(out), "--url", f"{host[1]}some/path/"])
    return out


def packed(site):
    """Every file of the site, and every file in its wheel."""
    files = {
        path.relative_to(site).as_posix(): path.read_bytes() for path in site.rglob("*") if path.is_file()
    }
    (wheel,) = site.glob("downloads/*.whl")
    with zipfile.ZipFile(wheel) as archive:
        return files | {name: archive.read(name) for name in archive.namelist()}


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
        if not name.endswith((".webp", ".png", ".woff", ".gz", ".whl")):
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


@pytest.mark.parametrize("name", [*PAGES, LESSONS[1], *slow([LESSONS[0], *LESSONS[2:]])])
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


@pytest.mark.parametrize("paper", ["A4", "Letter"])
def test_the_formula_sheet_prints_on_two_pages(visit, paper):
    page = visit("formulas")
    sides = pypdf.PdfReader(io.BytesIO(page.pdf(format=paper))).pages
    assert len(sides) == 2
    assert "Skip to content" not in sides[0].extract_text()  # the theme would print it over a formula


@pytest.mark.parametrize("deck", ["plan-90", *slow(["plan-50", *DECKS])])
def test_every_slide_shows_something_that_fits_and_prints_as_a_page(printed, deck):
    page, _ = printed(deck)
    assert page.locator(".body > .output > pre").all_inner_texts() == []  # no slide is only printed lines


@pytest.mark.parametrize("deck", slow(DECKS))
def test_a_deck_has_notes_and_is_accessible(visit, violations, deck):
    page = visit(f"slides/{deck}")
    assert all(notes.strip() for notes in page.locator(".notes").all_text_contents())
    assert violations(page) == []
