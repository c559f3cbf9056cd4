"""An assignment small enough to run in a second, and ways to answer it."""

import csv
import html
import io
import json
import re
import tarfile
from copy import deepcopy
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import pytest
from nbformat import v4

pytest.importorskip("nbgrader", reason="grading needs the 'teach' extra")

from nbgrader.api import Gradebook

from rbflab_teach import grading
from rbflab_teach.grading.course import student_id
from rbflab_teach.grading.masters import student_copy


def cell(name, source, *, text=False, solution=False, points=None):
    meta = {"grade_id": name, "grade": points is not None, "solution": solution, "locked": not solution}
    meta |= {"schema_version": 3} | ({} if points is None else {"points": points})
    return (v4.new_markdown_cell if text else v4.new_code_cell)(source, id=name, metadata={"nbgrader": meta})


def function(name, result):
    return f"def {name}(x):\n    # BEGIN SOLUTION\n    return {result}\n    # END SOLUTION"


def hidden(code):
    return f"# BEGIN HIDDEN TESTS\n{code}\n# END HIDDEN TESTS"


PARTS = """\
def hidden_tests():
    from rbflab_teach.hidden import Marks, call, expect, require

    marks, secret = Marks(), np.array([[7919.0, 2, 3]])

    @marks.part("Positive numbers", 2)
    def main():
        expect(call(double, secret), TWO * secret)

    @marks.part("Negative numbers", 1, needs=main)
    def negative():
        with np.errstate(divide="call", call=lambda *_: require(False, "Do not divide by 0.")):
            expect(call(double, -secret), sum([-secret, -secret]), "The sign was lost.")

    marks.note("Two cases were tried.")
    return marks

hidden_tests()"""
MASTER = v4.new_notebook(
    metadata={"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}},
    cells=[
        cell("setup", "import os\nimport numpy as np\nTWO = 2"),
        cell("double-prompt", "### Question 1: twice\n\nReturn $2x$.", text=True),
        cell("double-answer", function("double", "2 * x"), solution=True),
        cell("double", "# Tests of double\n" + hidden(PARTS), points=3),
        cell("seed-answer", function("echo", "x"), solution=True),
        cell("seed", "# Of echo\n" + hidden("assert echo(os.environ['RBFLAB_SEED']) == '42'"), points=5),
        cell("why-prompt", "Why is it so?\nBEGIN MARK SCHEME\nconfidential\nEND MARK SCHEME", text=True),
        cell("why", "Since it is.", text=True, solution=True, points=2),
    ],
)  # fmt: skip
SETUP, QUESTION, DOUBLE, DOUBLE_TEST, ECHO, ECHO_TEST, PROMPT, WHY = range(8)
BLANK = student_copy(MASTER)


def answer(body="return 2 * x"):
    return "def double(x):\n    " + body.replace("\n", "\n    ")


def solved(body="return TWO * x", why="I think so.", top="", **added):
    """Return a submission. `top` starts the answer's cell; `above`, `below` and `last` are new cells."""
    notebook = deepcopy(BLANK)
    if body is not None:
        notebook.cells[DOUBLE].source = answer(body)
    notebook.cells[DOUBLE].source = f"{top}\n{notebook.cells[DOUBLE].source}".lstrip("\n")
    notebook.cells[ECHO].source = "def echo(x):\n    return x"
    if why is not None:
        notebook.cells[WHY].source = why
    for where, i in ("last", WHY + 1), ("below", DOUBLE_TEST + 1), ("above", DOUBLE):
        if where in added:
            notebook.cells.insert(i, v4.new_code_cell(added[where]))
    return notebook


def save(notebook, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(notebook), encoding="utf-8")


def zipped(files):
    data = io.BytesIO()
    with ZipFile(data, "w", ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


def written(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode("utf-8-sig"))
    return path


def unpack_release(release, folder):
    with tarfile.open(Path(__file__).with_name(f"release_{release}.tar.xz")) as archive:
        for member in filter(tarfile.TarInfo.isfile, archive):
            written(folder / member.name, archive.extractfile(member).read())


def set_master(root, master):
    save(master, root / "instructor/source/tiny/tiny.ipynb")


def set_up(root, patch, out="results [fall] 100%"):
    """Make `root` a checkout, and return the folders for submissions and results."""
    set_master(root, MASTER)
    (root / out).mkdir()
    (root / out / "seed.txt").write_text("42\n", encoding="utf-8")
    patch.chdir(root)
    return root / "in", root / out


def table(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def grades(out):
    header, *rows = table(out / "grades.csv")
    return {row[0]: dict(zip(header, row, strict=True)) for row in rows}


def text(path):
    """Return the words on a page."""
    body = path.read_text(encoding="utf-8").partition("<body>")[2]
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", body.replace("</td>", " "))).split())


def page(out, student):
    return text(out / grades(out)[student]["feedback"])


def mark(out, student, score, comment=None, question="why", assignment="tiny"):
    """Enter a mark as the formgrader does."""
    with Gradebook(f"sqlite:///{out / 'gradebook.db'}") as book:
        where = question, assignment, assignment, student_id(student)
        grade = book.find_grade(*where)
        grade.manual_score, grade.needs_manual_grade = score, False
        if comment:
            book.find_comment(*where).manual_comment = comment
        book.db.commit()


def grade(*args, **options):
    """Grade confined where that is possible, and otherwise all the same."""
    grading.grade(*args, **{"confined": False} | options)
