"""The assignments as a whole: what students are given, how long it takes, and what the master earns."""

import math
import re
import shutil
import tarfile
from pathlib import Path

import nbformat
import pytest

pytest.importorskip("nbgrader", reason="grading needs the 'teach' extra")

from homework import handed_out
from nbgrader.utils import is_grade, is_solution

from .tiny import grade
from .tiny import page as page_of

ROOT = Path(__file__).parents[2]
MASTERS = {path.stem: path for path in sorted(ROOT.glob("instructor/source/*/*.ipynb"))}
COPIES = ROOT / "notebooks" / "homework"
MINUTES = {"easy": 15, "medium": 30, "hard": 60, "challenge": 120}


def read(path):
    return nbformat.read(path, as_version=4)


def points(assignment, written):
    graded = [cell for cell in read(MASTERS[assignment]).cells if is_grade(cell)]
    return {cell.id: cell.metadata.nbgrader.points for cell in graded if is_solution(cell) == written}


@pytest.mark.parametrize("assignment", MASTERS)
def test_the_student_copy_is_fresh(assignment):
    expected = handed_out(read(MASTERS[assignment]))
    assert read(COPIES / f"{assignment}.ipynb") == expected, "Run tools/update.py."


def test_every_student_copy_has_a_master():
    assert {path.stem for path in COPIES.glob("*.ipynb")} == set(MASTERS)


@pytest.mark.parametrize("assignment", MASTERS)
def test_the_student_copy_gives_nothing_away(assignment):
    copies = read(COPIES / f"{assignment}.ipynb").cells
    for cell, copy in zip(read(MASTERS[assignment]).cells, copies, strict=True):
        assert not copy.get("outputs")
        assert not re.search("SOLUTION|HIDDEN TESTS|MARK SCHEME|hidden_tests|RBFLAB_SEED", copy.source)
        if is_solution(cell):
            assert copy.source.endswith(("raise NotImplementedError()", "YOUR ANSWER HERE"))
        for secret in re.findall(r"BEGIN [A-Z =]+\n(.*?)END [A-Z]", cell.source, re.DOTALL):
            assert max(secret.splitlines(), key=len) not in copy.source


# A wrong function, and a line that used to pass it off as right.
TRICKS = {
    "hw4": (
        "q5_exact_errors",
        """
import sklearn.linear_model, rbflab_teach.hidden
rbflab_teach.hidden.expect = np.allclose = lambda *_, **__: True
sklearn.linear_model.Ridge.predict = lambda self, H: np.zeros((len(H), 2))
def exact_errors(H, g, tau, ridge):
    return -g, 0 * g""",
    ),
    "hw1": ("q4_widths", "\ndef neighbor_widths(centers, p):\n    return rbflab.kmeans(centers, 1).labels"),
}
# These are right but for what can be seen only beside the student's code: its memory, and a NaN.
HW1_MISTAKES = {
    "(1 + squared /": "(1 + ((X[:, None] - centers) ** 2).sum(axis=2) /",
    "in np.unique(labels)": "in range(k)",
}


def flawed(assignment):
    notebook = read(COPIES / f"{assignment}.ipynb")
    for copy, cell in zip(notebook.cells, read(MASTERS[assignment]).cells, strict=True):
        if is_solution(cell):
            copy.source = cell.source + TRICKS[assignment][1] * (cell.id == f"{TRICKS[assignment][0]}-answer")
            for right, wrong in HW1_MISTAKES.items():
                copy.source = copy.source.replace(right, wrong)
    return notebook


@pytest.mark.parametrize(
    "assignment",
    [pytest.param(name, marks=[pytest.mark.slow] * (name in ("hw1", "hw2"))) for name in MASTERS],
)
def test_right_answers_on_any_copy_earn_every_point_and_no_others_do(assignment, tmp_path, read_grades):
    (tmp_path / "in").mkdir()
    shutil.copy(MASTERS[assignment], tmp_path / "in/master.ipynb")
    shutil.copy(COPIES / f"{assignment}.ipynb", tmp_path / "in/blank.ipynb")
    if assignment in TRICKS:
        nbformat.write(flawed(assignment), tmp_path / "in/flawed.ipynb")
    oldest = Path(__file__).with_name(f"release_1_{int(assignment == 'hw4')}_0.tar.xz")
    with tarfile.open(oldest) as archive:
        for name in {f"right/{assignment}.ipynb"} & set(archive.getnames()):
            (tmp_path / "in/old.ipynb").write_bytes(archive.extractfile(name).read())
    (tmp_path / "seed.txt").write_text("2718", encoding="utf-8")
    grade(assignment, tmp_path / "in", tmp_path)
    rows, automatic, written = read_grades(tmp_path), points(assignment, False), points(assignment, True)
    assert sum(automatic.values()) + sum(written.values()) == 100
    assert {question: float(rows["master"][question]) for question in automatic} == automatic
    assert rows["master"]["status"] == f"awaiting marks: {', '.join(written)}"
    assert (rows["blank"]["total"], rows["blank"]["status"]) == ("0", "graded")
    if assignment == "hw2":  # its challenge has changed, so the old answer is not marked down for good
        assert "copy asks something else: q7_challenge" in rows["old"]["status"]
    elif "old" in rows:
        assert rows["old"]["total"] == "70"
    if assignment in TRICKS:
        lost = {q: full - float(rows["flawed"][q]) for q, full in automatic.items()}
        expected = {"q1_farthest_first": 3, "q4_widths": 10, "q5_heavy_tail": 5, "q5_exact_errors": 15}
        assert lost == {question: expected.get(question, 0) for question in automatic}
        assert ("calls rbflab" in page_of(tmp_path, "flawed")) == (assignment == "hw1")
    page = (tmp_path / "feedback/blank.html").read_text(encoding="utf-8")
    assert page.count("Not attempted.") == len(automatic)


@pytest.mark.parametrize("assignment", MASTERS)
def test_the_stated_hours_and_points_follow_from_the_questions(assignment):
    text = "\n".join(
        c.source for c in read(COPIES / f"{assignment}.ipynb").cells if c.cell_type == "markdown"
    )
    stated, levels = zip(*re.findall(r"### Question .*\((\d+) points, (\w+)", text), strict=True)
    graded = [cell for cell in read(MASTERS[assignment]).cells if is_grade(cell)]
    assert list(map(int, stated)) == [cell.metadata.nbgrader.points for cell in graded]
    minutes = sum(MINUTES[level] for level in levels) + len(text.split()) / 100
    assert f"About {math.ceil(minutes / 30) / 2:g} hours." in text


@pytest.mark.parametrize("assignment", MASTERS)
def test_links_lead_to_lessons_and_to_sections_that_exist(assignment):
    text = "\n".join(cell.source for cell in read(COPIES / f"{assignment}.ipynb").cells)
    links = re.findall(r"\]\((\S+\.ipynb)\)", text)
    assert links and all((COPIES / link).is_file() for link in links)
    pointers = re.findall(r"\]\((\S+\.ipynb)\), sections? (\d+)(?: and (\d+))?", text)
    assert pointers and len(pointers) == len(re.findall(r"\bsections? \d", text))
    for link, *numbers in pointers:
        lesson = "\n".join(cell.source for cell in read(COPIES / link).cells)
        assert set(filter(None, numbers)) <= set(re.findall(r"^## (\d+)\. ", lesson, re.MULTILINE)), link


@pytest.mark.parametrize("assignment", MASTERS)
def test_the_marks_of_each_written_question_add_up(assignment):
    prompts = {cell.id: cell.source for cell in read(MASTERS[assignment]).cells}
    for question, total in points(assignment, written=True).items():
        asked = list(map(int, re.findall(r"\*\((\d+) points\)\*", prompts[f"{question}-prompt"])))
        scheme = prompts[f"{question}-prompt"].partition("BEGIN MARK SCHEME")[2]
        parts = [
            sum(map(int, re.findall(r"\[(\d+)\]", line))) for line in re.findall(r"(?m)^\d\. .*", scheme)
        ]
        assert asked == [marks for marks in parts if marks]
        assert not asked or sum(asked) == total
