"""course.toml, and text that follows it."""

import json

import nbformat
import pytest
from nbformat.v4 import new_markdown_cell, new_notebook

from rbflab._course import links, outline
from rbflab._course.outline import read_outline

GOOD = 'title = "Bumps"\nlessons = ["01_a", "03_c-d"]\n'


def save(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(new_notebook(cells=[new_markdown_cell(text)]), path)


@pytest.fixture
def read(tmp_path):
    for stem in ("01_a", "02_b", "03_c-d", "04 e"):
        save(tmp_path / f"notebooks/{stem}.ipynb", f"# {int(stem[:2])}. About `{stem[3]}`")

    def read(text=GOOD, encoding="utf-8"):
        (tmp_path / "course.toml").write_text(text, encoding=encoding)
        return read_outline(tmp_path)

    return read


@pytest.mark.parametrize("written", ["me/rbf.site", "https://github.com/me/rbf.site.git"])
def test_it_is_read_as_an_editor_on_windows_saves_it(read, written):
    course = read(f'{GOOD}lecturer = " Zoë "\r\nrepository = "{written}"', encoding="utf-8-sig")
    assert (course.title, course.lecturer, course.repository) == ("Bumps", "Zoë", "me/rbf.site")
    assert course.lessons == ("01_a", "03_c-d")
    assert course.unlisted == ["02_b", "04 e"]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (GOOD.replace("title", "titel"), '`titel` is not a key. Did you mean "title"'),
        (f"[course]\n{GOOD}", "`course` is not a key"),
        ('lessons = ["01_a"]', '`title` is missing.*title = "'),
        (GOOD.replace("Bumps", " "), "`title` is missing or empty"),
        (GOOD.replace('"Bumps"', "2026"), "`title` must be one line of text"),
        (GOOD.replace('"Bumps"', '"a\\nb"'), "`title` must be one line of text"),
        (GOOD.replace('"Bumps"', "“Bumps”"), "`title` cannot be read.*straight quotes"),
        (GOOD.replace(",", "\n"), "`lessons` cannot be read.*commas"),
        (f"{GOOD}lecturer = Ann", "`lecturer` cannot be read"),
        (f'{GOOD}lecturer = ["Ann"]', "`lecturer` must be one line"),
        ('title = "Bumps"\nlessons = []', "`lessons` is missing or empty"),
        ('title = "Bumps"\nlessons = [1, 2]', "`lessons` must be a list of names"),
        ('title = "Bumps"\nlessons = "01_a"', "`lessons` must be a list of names"),
        (GOOD.replace("03_c-d", "03_c-d.ipynb"), '`lessons` has "03_c-d.ipynb".*Did you mean "03_c-d"'),
        (GOOD.replace("01_a", "../notebooks/01_a"), "`lessons` has .* no such notebook"),
        (GOOD.replace("03_c-d", "01_a"), '`lessons` has "01_a" twice'),
        (GOOD.replace("01_a", "04 e"), '`lessons` has "04 e".*Rename'),
        (f'{GOOD}repository = "https://me.github.io/rbf"', '`repository` must .* = "owner/name"'),
    ],
)
def test_a_mistake_gets_its_key_and_the_remedy(read, text, said):
    with pytest.raises(ValueError, match=f"course.toml: {said}"):
        read(text)


def test_another_encoding_is_named(read):
    with pytest.raises(ValueError, match="not in UTF-8"):
        read(f'{GOOD}lecturer = "Zoë"', encoding="cp1252")


def test_a_wheel_has_its_own(read, tmp_path, monkeypatch):
    read()
    (tmp_path / "notebooks").rename(tmp_path / "_notebooks")
    monkeypatch.setattr(outline, "PACKAGE", tmp_path)
    assert read_outline().path("01_a") == tmp_path / "_notebooks/01_a.ipynb"


def test_a_missing_file_is_refused_with_the_remedy(tmp_path):
    with pytest.raises(ValueError, match="git restore course.toml"):
        read_outline(tmp_path)


@pytest.mark.parametrize(
    ("name", "written", "followed"),
    [
        (
            "01_a.ipynb",
            "See [lesson\n2](02_b.ipynb#Top) and [3](03_c-d.ipynb).",
            "See lesson\n2 and [3](03_c-d.ipynb).",
        ),
        ("01_a.ipynb", 'See <a href="./02_b.ipynb">it</a>, [`b`](09_deleted.ipynb).', "See it, `b`."),
        ("01_a.ipynb", "`[x](02_b.ipynb)` [hw](homework/hw1.ipynb) [y](https://x.org/02_b.ipynb)", None),
        ("homework/hw1.ipynb", "[2](../02_b.ipynb) [hw](hw2.ipynb)", "2 [hw](hw2.ipynb)"),
        ("01_a.ipynb", "| [2](02_b.ipynb) | b |\n| c | [2](02_b.ipynb) |", "| c | 2 |"),
        (
            "01_a.ipynb",
            "**Next:** [2](02_b.ipynb) Or\nstop.\n\nEnd",
            "**Next:** [3. About `c`](03_c-d.ipynb)\n\nEnd",
        ),
        ("01_a.ipynb", "**Next:** [three](03_c-d.ipynb), which is short.", None),
        (
            "01_a.ipynb",
            "**Next:** [3](03_c-d.ipynb) or [2](02_b.ipynb)",
            "**Next:** [3. About `c`](03_c-d.ipynb)",
        ),
        ("03_c-d.ipynb", "End.\n\n**Next:** [2](02_b.ipynb)", "End.\n\n"),
        ("glossary.md", "- **A**: a.\n  Lesson [2](02_b.ipynb).\n- **B**", "- **A**: a.\n- **B**"),
        (
            "glossary.md",
            "a.\n  Lessons [2](02_b.ipynb) and [1](01_a.ipynb).",
            "a.\n  Lesson [1](01_a.ipynb).",
        ),
    ],
)
def test_text_follows_the_list(read, name, written, followed):
    assert links.follow(written, name, read()) == (written if followed is None else followed)


def test_a_file_changes_only_if_it_must(read):
    course = read()
    assert links.tailored(course.path("01_a"), course) == course.path("01_a").read_text()
    save(course.path("01_a"), "[two](02_b.ipynb)")
    assert json.loads(links.tailored(course.path("01_a"), course))["cells"][0]["source"] == ["two"]


def test_the_lecturer_hears_what_needed_a_dropped_lesson(read):
    course = read()
    save(course.notebooks / "homework/hw1.ipynb", "After lessons 1, 2 and [9](../09_deleted.ipynb). 4 hours.")
    save(course.notebooks / "homework/hw2.ipynb", "After lesson 1. See [this](../03_c-d.ipynb), section 2.")
    save(course.path("01_a"), "**Next:** [Lesson 2](02_b.ipynb)")
    save(course.path("03_c-d"), "As in [lesson 2](02_b.ipynb).")
    save(course.notebooks / "homework/hw3.ipynb", "After lesson 1.\n\n[Lesson 2](../02_b.ipynb) says more.")
    left_out, homework, aside, lesson = links.what_is_missed(course)
    assert "02_b" in left_out
    assert "hw1.ipynb needs lessons 2 and 9" in homework
    assert "hw3.ipynb only mentions lesson 2" in aside
    assert "03_c-d" in lesson and "lesson 2" in lesson
