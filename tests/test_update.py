"""tools/update.py does all the bookkeeping, and no more than an edit calls for."""

import shutil
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

pytest.importorskip("nbgrader", reason="the students' copies need the 'teach' extra")

import homework
import refresh
from update import update

ROOT = Path(__file__).parents[1]
TABLE = "| Lesson | What happens | Minutes |\n|--|--|--|\n"
GUIDE = """### 10 minutes: short

| Minutes | Lesson | Sections |
|--|--|--|
| 0 | 1 | 1 |
| 0 | | questions |

### The whole course

| Class | Lessons | Minutes | Left | Then assign |
|--|--|--|--|--|
| | | | | |
"""


def add_lesson(root, stem, words, **about):
    cells = [
        new_markdown_cell(f"# Lesson {stem}\n\n**Time:** 0 minutes."),
        new_markdown_cell("## 1. One\n" + "word " * words),
        new_code_cell("print(1)\nif False:\n    from rbflab.explore import dots"),
    ]
    nbformat.write(new_notebook(cells=cells, metadata={"rbflab": about}), root / f"notebooks/{stem}.ipynb")


def set_list(root, *stems):
    (root / "course.toml").write_text(f"title = 'A'\nlessons = {list(stems)}", encoding="utf-8")


def edit(path, cell, more):
    notebook = nbformat.read(path, 4)
    notebook.cells[cell].source += more
    nbformat.write(notebook, path)


def text(root, name):
    return (root / name).read_text(encoding="utf-8")


def runs(root):
    return [step.rpartition("/")[2] for step in update(root) if step.startswith("run")]


@pytest.fixture(scope="module")
def updated(tmp_path_factory):
    root = tmp_path_factory.mktemp("course")
    files = {"README.md": TABLE, "docs/teaching.md": GUIDE}
    for name, content in (files | {"rbflab/_course/released.txt": "", "rbflab/explore/dots.py": ""}).items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(content, encoding="utf-8")
    for folder in "notebooks/homework", "instructor/source/hw1":
        (root / folder).mkdir(parents=True)
    master = new_notebook(cells=[new_markdown_cell("**After lesson 1. About 2 hours.**"), new_code_cell("1")])
    nbformat.write(master, root / "instructor/source/hw1/hw1.ipynb")
    add_lesson(root, "00_start", 0)
    edit(root / "notebooks/00_start.ipynb", 0, f"\n\n{TABLE}")
    add_lesson(root, "01_a", 597, summary="first | last", part="Digits")
    set_list(root, "00_start", "01_a")
    assert runs(root) == ["00_start.ipynb", "01_a.ipynb", "hw1.ipynb"]
    return root


@pytest.fixture
def root(updated, tmp_path):
    return shutil.copytree(updated, tmp_path / "course")


def test_this_checkout_is_up_to_date():
    assert list(update(ROOT, check=True)) == [], "run python tools/update.py, and commit the result"


def test_minutes_tables_and_plans_by_hand(root):
    assert "**Time:** 10 minutes" in text(root, "notebooks/01_a.ipynb")
    assert "| **Digits** | | |\n| [Lesson 01_a](notebooks/01_a.ipynb) | first \\| last | 10 |" in text(
        root, "README.md"
    )
    assert "| 7 | 1 | 1 |\n| 3 | | questions |\n" in text(root, "docs/teaching.md")
    assert text(root, "docs/teaching.md").endswith("| 1 | 0, 1 | 10 | 80 | homework 1 |\n")
    assert list(update(root)) == []


def test_a_change_to_prose_runs_no_cell(root, monkeypatch, capsys):
    for module in refresh, homework:
        monkeypatch.delattr(module, "NotebookClient")
    edit(root / "notebooks/01_a.ipynb", 1, "word " * 1000)
    edit(root / "instructor/source/hw1/hw1.ipynb", 0, " Mended.")
    before = text(root, "rbflab/_course/released.txt")
    assert list(update(root, check=True)) and text(root, "rbflab/_course/released.txt") == before

    assert runs(root) == [] and list(update(root)) == []
    assert "Mended." in text(root, "notebooks/homework/hw1.ipynb") and "| 20 |" in text(root, "README.md")
    assert text(root, "rbflab/_course/released.txt").removeprefix(before).count("\n") == 3
    assert "takes 17 minutes" in capsys.readouterr().out


def test_a_change_to_code_runs_that_lesson_alone(root):
    edit(root / "notebooks/01_a.ipynb", 2, "\nprint(6 * 7)")
    assert runs(root) == ["01_a.ipynb"]
    assert nbformat.read(root / "notebooks/01_a.ipynb", 4).cells[2].outputs[0].text == "1\n42\n"


def test_a_half_run_copy_is_noticed(root):
    notebook = nbformat.read(root / "notebooks/01_a.ipynb", 4)
    assert not refresh.is_stale(notebook, root)
    notebook.cells[2].execution_count = 5
    assert refresh.is_stale(notebook, root)


@pytest.mark.parametrize(
    ("module", "stale"),
    [
        ("_diagrams", {"00", "01", "07", "10"}),
        ("_newton", {"03"}),
        ("scaling/_neuron", {"06", "07"}),
        ("_mechanism/style", {path.stem[:2] for path in refresh.LESSONS}),
    ],
)
def test_a_module_that_draws_for_a_lesson_makes_it_stale(module, stale, tmp_path):
    shutil.copytree(ROOT / "rbflab/explore", tmp_path / "rbflab/explore")
    with (tmp_path / f"rbflab/explore/{module}.py").open("a", encoding="utf-8") as file:
        file.write("CHANGED = True\n")
    lessons = {path.stem[:2]: nbformat.read(path, 4) for path in refresh.LESSONS}
    fingerprints = {
        k: {refresh.fingerprint(it, top) for top in (ROOT, tmp_path)} for k, it in lessons.items()
    }
    assert {lesson for lesson, found in fingerprints.items() if len(found) == 2} == stale


def test_a_lesson_is_added_and_dropped_by_the_list_alone(root):
    add_lesson(root, "02_b-c", 10)
    set_list(root, "00_start", "01_a", "02_b-c")
    assert runs(root) == ["02_b-c.ipynb"]
    pages = ["README.md", "notebooks/00_start.ipynb", "notebooks/01_a.ipynb"]
    assert all("02_b-c.ipynb)" in text(root, name) for name in pages)
    set_list(root, "00_start", "02_b-c")
    assert runs(root) == []
    assert not any("01_a.ipynb" in text(root, name) for name in pages[:2])
    assert "homework 1" not in text(root, "docs/teaching.md")
