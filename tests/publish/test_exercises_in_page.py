"""Which exercises run in the page, what they say there, and the editor."""

import re
import shutil
from contextlib import chdir
from pathlib import Path

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook
from playwright.sync_api import expect

from rbflab._course.cli import main
from rbflab_teach.publish import exercises, runtime
from rbflab_teach.publish.course import read_course
from rbflab_teach.publish.lessons import tagged

ROOT = Path(__file__).parents[2]
SET_UP = """%matplotlib inline
import numpy as np
from scipy.special import softmax
from rbflab.explore import check, figure

print("Set up")
UNIT, table = 2, [0]
table = softmax(table)
def soft(x):
    return softmax(x)"""
STUB = "def double(x):\n    return ...  # <b>your</b> code </textarea>"
RIGHT = "def double(x):\n    return UNIT * np.array(x)"
CHECK = "check(double([1, 2]), [2, 4], tolerance=0.01)"


def exercise(source, solution=None):
    cells = [new_code_cell(source, metadata={"tags": ["exercise"]}, execution_count=1)]
    folded = f"<details><summary>Solution</summary>\n\n```python\n{solution}\n```\n\n</details>"
    return cells + ([new_markdown_cell(folded)] if solution else [])


def write_lesson(checkout, *exercises):
    cells = [new_markdown_cell("# Start"), new_code_cell(SET_UP, execution_count=1), *sum(exercises, [])]
    nbformat.write(new_notebook(cells=cells), checkout / "notebooks/00_start.ipynb")
    (checkout / "course.toml").write_text('title = "Bumps"\nlessons = ["00_start"]')


@pytest.fixture
def prepared(tmp_path, monkeypatch):
    """Read a checkout's exercises, as if the runtime were there."""
    monkeypatch.setattr(runtime, "write", lambda *_: True)
    (tmp_path / "python").mkdir()

    def prepared(checkout):
        course = read_course(checkout)
        course.notes.clear()
        exercises.write(course, tmp_path, tmp_path / "out")
        return course

    return prepared


def test_every_exercise_of_the_course_can_run_in_the_page(prepared):
    course = prepared(ROOT)
    assert course.notes == []
    marked = [cell for lesson in course.lessons for cell in lesson.cells if tagged(cell, "exercise")]
    assert sum(len(lesson.exercises) for lesson in course.lessons) == len(marked) > 20


def test_a_lecturers_exercise_runs_in_the_page_or_is_named(checkout, prepared, tmp_path, monkeypatch):
    package = tmp_path / "rbflab"
    (package / "explore/_answers").mkdir(parents=True)
    (package / "explore/_mechanism").mkdir()
    for name in ("_types.py", "explore/_mechanism/exercises.py", "explore/_answers/__init__.py"):
        shutil.copy(exercises.PACKAGE / name, package / name)
    for name, library in {"mine": "math", "heavy": "scipy"}.items():
        (package / f"explore/_answers/{name}.py").write_text(
            f"import {library}\nfrom rbflab.explore._mechanism.exercises import Exercise\n"
            f"def {name}(x): return x\nEXERCISES = [Exercise({name}, [(1,)])]"
        )
    monkeypatch.setattr(exercises, "PACKAGE", package)
    works = [
        exercise(f"{STUB}\n\n{CHECK}", RIGHT),
        exercise("def mine(x):\n    return ...\ncheck(mine)  # with no solution shown"),
        exercise("from rbflab.explore import check\nsize = ...\ncheck(size, UNIT)", "size = 2"),
    ]
    fails = [
        exercise("def heavy(x):\n    return ...\ncheck(heavy)"),
        exercise(f"{STUB}\n{CHECK}", "def double(x):\n    return 2 * np.array(x) * soft([0])"),
        exercise(f"import pandas\n{STUB}\n{CHECK}", RIGHT),
        exercise(f"{STUB}\ncheck(double(from_another_cell), 4)", RIGHT),
        exercise(f"{STUB}\ncheck(double(1), 2)\n{CHECK}", RIGHT),
        exercise(f"{STUB}\n{CHECK}"),
        exercise(f"%%time\n{STUB}\n{CHECK}", RIGHT),
        exercise("# Draw the network."),
    ]
    write_lesson(checkout, *works, *fails)
    course = prepared(checkout)
    assert [it["name"] for it in course.lessons[0].exercises.values()] == ["double", "mine", "size"]
    assert [int(note.split()[1]) for note in course.notes] == [8, 9, 11, 13, 15, 17, 18, 20]


def test_each_kind_of_answer_gets_its_words(tmp_path):
    said = {
        "def double(x):\n    return 2.01 * np.array(x)": "✓",  # within the tolerance
        "def double(x):\n    return 2.1 * np.array(x)": r"✗.*entry \[0\] should be 2,",
        f"{RIGHT}\n{CHECK}": "✓",
        "def twice(x):\n    return x": "✗.*does not define double",  # whatever an earlier answer defined
        "def double(x):\n    y = 1\n    return x / y": "✗.*TypeError.*line 3:  return x / y",
        "\ndef double(x):\nreturn x": "✗.*IndentationError.*line 3:  return x",
        f"{RIGHT}\nraise SystemExit": "✗.*SystemExit.*line 3",
        "import scipy.linalg": "✗.*Only NumPy.*scipy.*line 1",
        "from rbflab import kmeans": "✗.*Only NumPy.*kmeans",
        "def double(x):\n    return soft(x)": "✗.*Only NumPy.*softmax.*line 2",
        "table": "✗.*Only NumPy.*table",  # and not its value from before the line that could not run
        "tabel": "✗.*'tabel' is not defined",
        f"import statistics, numpy.polynomial\ncheck = print\n{RIGHT}": "✓",
    }
    exercises.pack_checks(tmp_path / "checks.zip")
    shared = {"name": "double", "check": CHECK, "set_up": SET_UP.partition("\n")[2]}
    verdicts = exercises.trial([shared | {"code": code} for code in said], tmp_path / "checks.zip")
    for pattern, verdict in zip(said.values(), verdicts, strict=True):
        assert re.match(pattern, verdict, re.DOTALL), verdict


# In a browser


@pytest.fixture(scope="module")
def publish(real_runtime, small_course, host, tmp_path_factory):
    """A function that publishes a lesson, with any further cells above its exercises."""
    checkout = shutil.copytree(small_course, tmp_path_factory.mktemp("exercises") / "course")
    double, size = exercise(f"{STUB}\n\n{CHECK}", RIGHT), exercise("size = ...\ncheck(size, 3)", "size = 3")

    def publish(*above):
        write_lesson(checkout, list(above), double, size, exercise("# Draw the network."))
        with chdir(checkout):
            main(["publish", str(host[0] / "exercises")])
        return host[0] / "exercises"

    return publish


@pytest.fixture(scope="module")
def site(publish):
    return publish()


@pytest.fixture
def page(visit, host):
    return visit("00_start", width=390, base=f"{host[1]}exercises/")


def parts(page, name="double"):
    editor = page.get_by_label(f"Your code for {name}")
    box = page.locator(".exercise", has=editor)
    return editor, box.get_by_role("button", name="Check"), box.get_by_role("status")


def test_a_student_fails_loops_succeeds_and_comes_back(page, violations, publish):
    editor, check, status = parts(page)
    expect(editor).to_have_value(STUB)
    expect(page.locator("article")).to_contain_text("Write your answer on paper")  # the third exercise
    editor.click()
    assert [url for url in page.requested if "/python/" in url] == []

    page.route("**/numpy.zip", lambda route: route.fulfill(status=404), times=1)
    check.click()
    expect(status).to_contain_text("Python did not load")
    page.faults.clear()
    editor.fill("def double(x):\n    print('<img src=x>✓ Correct.')\n    return x + 1")
    expect(status).to_contain_text("Starting Python")
    editor.press("Shift+Enter")
    expect(status).to_have_text(re.compile(r"^✗.*line 3:\s+return x \+ 1.*<img src=x>", re.DOTALL))
    expect(page.locator(".tally")).to_contain_text("0 of 2")
    page.emulate_media(color_scheme="dark")
    page.wait_for_function("document.getAnimations().length === 0")
    assert violations(page) == [] and page.evaluate("document.documentElement.scrollWidth") == 390

    assert page.evaluate("python.SECONDS") == 10
    page.evaluate("python.SECONDS = 2")
    editor.fill("while True:\n    print('again')")
    check.click()
    other, check_other, other_status = parts(page, "size")
    other.fill("size = 3")  # while the loop runs
    check_other.click()
    expect(status).to_contain_text("endless loop")
    page.evaluate("python.SECONDS = 60")
    assert 100 < status.inner_text().count("again") < 1000
    expect(other_status).to_have_text("✓ Correct.")

    editor.fill(RIGHT)
    check.click()
    expect(status).to_have_text("✓ Correct.")
    expect(page.locator(".tally")).to_contain_text("2 of 2")
    other.fill("size = 4")
    publish(new_markdown_cell("A new paragraph."))
    page.requested.clear()
    page.reload()
    expect(page.locator("article")).to_contain_text("A new paragraph.")
    expect(editor).to_have_value(RIGHT)
    expect(other).to_have_value("size = 4")
    expect(status).to_have_text("✓ Correct.")
    expect(page.locator(".tally")).to_contain_text("1 of 2")

    page.get_by_role("button", name="Reset").first.click()
    expect(editor).to_have_value(STUB)
    expect(page.locator(".tally")).to_contain_text("0 of 2")
    assert [url for url in page.requested if "/python/" in url] == []
    editor.press("ControlOrMeta+z")
    expect(editor).to_have_value(RIGHT)


def test_the_keys_indent_and_leave_and_a_plain_folder_says_how_to_serve_it(visit):
    page = visit("00_start", width=390)
    editor, check, status = parts(page)
    editor.fill("")
    page.keyboard.type("def f(x):  # a: b\nif x:\nx = x[1:]\n")
    page.keyboard.press("Backspace")
    page.keyboard.type("y")
    code = "def f(x):  # a: b\n    if x:\n        x = x[1:]\n    y"
    expect(editor).to_have_value(code)
    for keys, result in [
        ("Shift+Tab", code.replace("    y", "y")),
        ("Home Tab", code),
        ("ControlOrMeta+a Tab", "    " + code.replace("\n", "\n    ")),
        ("Shift+Tab", code),
        ("Escape Tab", code),
    ]:
        for key in keys.split():
            page.keyboard.press(key)
        expect(editor).to_have_value(result)
    expect(check).to_be_focused()
    page.keyboard.press("Enter")
    expect(status).to_contain_text("-m http.server")

    editor.fill(f"{'x = np.sum(a_long_name) + ' * 9}1\n" * 9)  # all of it shows, with no scrolling
    assert editor.evaluate("(it) => it.scrollHeight <= it.clientHeight && it.scrollWidth <= it.clientWidth")
