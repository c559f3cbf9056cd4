"""What the command reads from a checkout, and what it refuses."""

import sys

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from rbflab._course.cli import main
from rbflab_teach.publish import downloads, formulas, plans
from rbflab_teach.publish.course import read_course
from rbflab_teach.publish.lessons import Lesson


def save(path, *cells):
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(new_notebook(cells=list(cells)), path)


@pytest.fixture
def refusal(capsys):
    def refusal(*words):
        with pytest.raises(SystemExit, match="2"):
            main(["publish", *map(str, words)])
        return capsys.readouterr().err

    return refusal


def test_a_missing_extra_gets_the_command_that_installs_it(checkout, refusal, monkeypatch):
    monkeypatch.setitem(sys.modules, "sphinx", None)
    assert "uv run --extra site rbflab publish" in refusal("out")


@pytest.mark.parametrize(
    "url", ["", "example.org/rbf", "https://", "https://example.org/a b", "file:///site"]
)
def test_an_address_must_be_whole(checkout, refusal, url):
    assert "full address" in refusal("out", "--url", url)


def test_a_folder_that_cannot_take_the_site_is_refused_before_any_work(checkout, refusal):
    assert "holds the checkout" in refusal(".")
    assert "holds the checkout" in refusal("..")
    assert "is a file" in refusal("README.md")
    (checkout / "out").mkdir()
    (checkout / "out/index.html").write_text("my home page")
    assert "index.html. Nothing was changed" in refusal("out")
    assert [path.read_text() for path in (checkout / "out").iterdir()] == ["my home page"]


def test_homework_that_was_done_in_the_checkout_is_not_published(checkout, refusal):
    save(checkout / "notebooks/homework/hw1.ipynb", new_code_cell("answer = 42", execution_count=1))
    assert "hw1.ipynb has been run" in refusal("out")


def test_a_broken_lesson_is_named(checkout, refusal):
    lesson = checkout / "notebooks/00_start.ipynb"
    lesson.write_text("<<<<<<< HEAD")
    assert "00_start.ipynb is not a readable notebook" in refusal("out")
    explorer = new_output("display_data", {"text/plain": "<Explorer: K>"})
    save(
        lesson, new_markdown_cell("# Start"), new_code_cell("1 / 0"), new_code_cell("it", outputs=[explorer])
    )
    assert "Cell 2 of 00_start.ipynb failed with ZeroDivisionError" in refusal("out")
    assert not list((checkout / "out").iterdir())


PLOTLY = new_output("display_data", {"application/vnd.plotly.v1+json": {}, "text/plain": "Figure"})


@pytest.mark.parametrize(
    ("cell", "said"),
    [
        (new_markdown_cell("![a](none.png)"), "none.png, but there is no such file"),
        (new_markdown_cell("![a][b]\n\n[b]: none.png"), "none.png, but there is no such file"),
        (new_markdown_cell("![a](attachment:lost.png)"), "lost.png, but holds no such picture"),
        (new_markdown_cell("<img src='scale.csv'>"), "scale.csv, which a page cannot"),
        (new_markdown_cell("![a](../instructor/answer.png)"), "answer.png, whose folder is never published"),
        (new_markdown_cell("[a](none.csv)"), "none.csv. Correct the link"),
        (new_markdown_cell("## A heading", metadata={"slide": "Claim"}), "nothing to show"),
        (new_markdown_cell("$$x$$", metadata={"slide": True}), "no heading"),
        (new_markdown_cell("$$x$$", metadata={"slide": "Claim", "points": "One"}), "not a list"),
        (new_code_cell("1", metadata={"slide": "Claim"}), "has not been run"),
        (new_code_cell("fig", outputs=[PLOTLY]), "cannot show: application/vnd.plotly"),
    ],
)
def test_material_that_cannot_be_published_is_refused_by_name(checkout, refusal, cell, said):
    save(checkout / "notebooks/00_start.ipynb", new_markdown_cell("# Start"), cell)
    message = refusal("out")
    assert "Cell 2 of 00_start.ipynb" in message and said in message


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("2, 3", "2, 9", "section 9, which 01_my-bars"),
        ("2, 3", "all", "Write numbers"),
        ("Sections", "", "columns"),
    ],
)
def test_a_mistake_in_a_plan_is_named(checkout, refusal, old, new, said):
    guide = checkout / "docs/teaching.md"
    guide.write_text(guide.read_text().replace(old, new))
    message = refusal("out")
    assert "50-minute plan" in message and said in message


def test_the_lecturer_is_told_what_the_site_goes_without(checkout):
    (checkout / "answers.txt").write_text("42")
    save(checkout / "notebooks/00_start.ipynb", new_markdown_cell("[a](../answers.txt)"), new_code_cell("1"))
    course = read_course(checkout)
    plans.read_plans(checkout / "docs/teaching.md", course)
    notes = "\n".join(course.notes)
    for said in ("02_dropped", "hw1.ipynb needs lesson 2", "plan in docs/teaching.md has lesson 2"):
        assert said in notes
    assert "answers.txt, which is not published" in notes and "00_start.ipynb has no results" in notes
    assert course.files == set()


def test_with_a_repository_and_no_address_colab_installs_from_the_repository(checkout, tmp_path):
    wheel = downloads.write(checkout, read_course(checkout), tmp_path / "downloads", None)
    first = nbformat.read(tmp_path / "downloads/03_last.ipynb", 4).cells[0].source
    assert f"https://github.com/owner/name/raw/main/downloads/{wheel}" in first


def test_a_checkout_with_no_guide_has_no_plans(checkout):
    assert plans.read_plans(checkout / "docs/none.md", read_course(checkout)) == []


def marked(source, marks):
    return Lesson("01_a", new_notebook(cells=[new_markdown_cell(source, metadata={"formulas": marks})]))


@pytest.mark.parametrize(
    ("written", "printed"),
    [
        ("a = b.", "a = b"),
        (r"a = \left\{ b \right.", r"a = \left\{ b \right."),
        (r"\begin{aligned} a &= b \\[4pt] &= c && \text{why} \\ &= d. \end{aligned}", "a = d"),
        (
            r"\begin{aligned} a &= b \\ c &= d, \end{aligned}",
            r"\begin{aligned} a &= b \\ c &= d\end{aligned}",
        ),
        (
            r"\begin{aligned} a &\le b \\ &= c \end{aligned}",
            r"\begin{aligned} a &\le b \\ &= c \end{aligned}",
        ),
    ],
)
def test_the_formula_sheet_shortens_only_a_chain_of_equalities(written, printed):
    assert formulas.collect(marked(f"$$x$$ and $${written}$$", {"Rule": 2})) == [("Rule", printed)]


def test_a_formula_that_the_lesson_gives_in_words_can_be_written_in_its_mark():
    lesson = marked("$$x$$ and $$y$$", {"A": "a = 1", "B": 2, "C": 1})
    assert formulas.collect(lesson) == [("C", "x"), ("B", "y"), ("A", "a = 1")]


def test_a_mark_for_an_equation_that_is_not_there_is_named():
    with pytest.raises(ValueError, match='Cell 1 of 01_a.ipynb has no equation 2 for "Rule"'):
        formulas.collect(marked("$$x$$", {"Rule": 2}))
