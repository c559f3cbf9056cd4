"""Work on another copy of the assignment than the master's."""

import json
import tarfile
from copy import deepcopy
from pathlib import Path

import nbformat
import pytest

from . import tiny
from .tiny import (
    BLANK,
    DOUBLE,
    DOUBLE_TEST,
    MASTER,
    PROMPT,
    QUESTION,
    SETUP,
    WHY,
    grade,
    grades,
    page,
    save,
    solved,
)

# isort: split
from rbflab_teach.grading.submissions import read_cells
from rbflab_teach.grading.wording import Wordings, find_questions

ROOT = Path(__file__).parents[2]
# The questions that ask something else than they did in a release.
CHANGED = {"hw2": {"q7_challenge"}, "hw3": {"q5_rounding"}}


def edited(notebook, place, old, new):
    notebook = deepcopy(notebook)
    assert old in notebook.cells[place].source
    notebook.cells[place].source = notebook.cells[place].source.replace(old, new)
    return notebook


def differing(copy, blank=BLANK, listed=Path("no such file")):
    return Wordings(listed).compare(read_cells(json.dumps(copy).encode()), find_questions(blank))


@pytest.mark.parametrize(
    ("place", "old", "new", "changed"),
    [
        (QUESTION, "$2x$", "$3x$", ["double"]),
        (QUESTION, "Return", "Do not return", ["double"]),
        (DOUBLE_TEST, "# Tests of double", "assert double(1) == 3", ["double"]),
        (PROMPT, "so?", "not so?", ["why"]),
        (QUESTION, "Return ", "Return\n", []),
        (QUESTION, "twice", "twice (6 points, easy)", []),
        (PROMPT, "confidential", "another scheme", []),
        (DOUBLE_TEST, "7919", "7907", []),
        (DOUBLE, "2 * x", "x + x", []),
        (DOUBLE, "(x):", "(x):\n    'x may be a list.'", ["double"]),
        (SETUP, "TWO = 2", "TWO = 2.5", ["double", "seed", "why"]),
    ],
)
def test_what_counts_as_changed_in_both_directions(place, old, new, changed):
    other = tiny.student_copy(edited(MASTER, place, old, new))
    assert list(differing(other)) == list(differing(BLANK, other)) == changed


def typed_in(notebook):
    notebook = deepcopy(notebook)
    for cell in notebook.cells:
        cell.source = "# Mine"
    return notebook


def test_the_checksum_tells_a_copy_whatever_was_typed_in_it():
    other = deepcopy(MASTER)
    other.cells[WHY].metadata.nbgrader.points = 9
    assert not differing(typed_in(tiny.student_copy(other)))
    other.cells[DOUBLE].source = other.cells[DOUBLE].source.replace("(x)", "(x, y=0)")
    assert list(differing(typed_in(tiny.student_copy(other)))) == ["double"]


def test_so_does_that_of_a_cell_with_no_role_or_one_that_has_gone():
    masters = [deepcopy(MASTER), deepcopy(MASTER)]
    for master, data in zip(masters, ("x = 1", "x = 2"), strict=True):
        master.cells.insert(PROMPT, nbformat.v4.new_code_cell(data, id="data"))
    old, new = map(tiny.student_copy, masters)
    assert list(differing(typed_in(old), new)) == ["why"] and not differing(typed_in(new), new)
    assert differing(BLANK, tiny.student_copy(nbformat.v4.new_notebook(cells=MASTER.cells[1:])))


def test_a_students_own_edits_are_not_another_copy():
    assert not differing({"cells": BLANK.cells[DOUBLE:PROMPT] + BLANK.cells[WHY:]})
    assert not differing({"cells": BLANK.cells[:QUESTION] + BLANK.cells[DOUBLE:]})
    assert not differing({"cells": [{"cell_type": c.cell_type, "source": c.source} for c in BLANK.cells]})
    assert not differing({"cells": [solved().cells[DOUBLE]]})


def test_no_total_is_final_on_another_copy_whatever_it_scored(tmp_path, monkeypatch, capsys):
    folder, out = tiny.set_up(tmp_path, monkeypatch)
    older = tiny.student_copy(edited(MASTER, QUESTION, "$2x$", "thrice $x$"))
    for name, body in {"ann": "return 3 * x", "bob": "return 2 * x", "cy": None, "di": None}.items():
        notebook = solved(body, why=None)
        notebook.cells[QUESTION] = older.cells[QUESTION]
        if name == "cy":
            notebook.cells[QUESTION] = edited(older, QUESTION, "\n\nReturn thrice $x$.", "").cells[QUESTION]
        if name == "di":  # from before the question was added
            del notebook.cells[QUESTION : DOUBLE_TEST + 1]
        save(notebook, folder / f"{name}.ipynb")

    def statuses():
        grade("tiny", folder, out)
        return [row["status"] for row in grades(out).values()]

    flagged = "copy asks something else: double"
    assert statuses() == [flagged] * 4
    assert "thrice" in page(out, "ann") and "Return 2x" not in page(out, "ann") + page(out, "di")
    assert "thrice" in (out / "autograded" / tiny.student_id("ann") / "tiny/tiny.ipynb").read_text("utf-8")

    (line,) = (line for line in capsys.readouterr().out.splitlines() if line.startswith("    double-prompt"))
    listed = tiny.written(tmp_path / "instructor/reworded.txt", line)
    assert statuses() == ["graded", "graded", "graded", flagged]
    listed.unlink()
    assert statuses()[0] == flagged
    for name in "ann", "bob", "cy", "di":
        tiny.mark(out, name, 3, question="double")
    assert statuses() == statuses() == ["graded"] * 4


def test_a_mark_is_flagged_when_its_question_changes(tmp_path, monkeypatch):
    folder, out = tiny.set_up(tmp_path, monkeypatch)
    save({"cells": solved().cells[DOUBLE:PROMPT] + [solved().cells[WHY]]}, folder / "ann.ipynb")
    grade("tiny", folder, out)
    tiny.mark(out, "ann", 2)
    tiny.set_master(tmp_path, edited(MASTER, PROMPT, "so?", "not so?"))
    grade("tiny", folder, out, new_master=True)
    assert grades(out)["ann"]["status"] == "graded again since marked: why"


@pytest.mark.slow  # for a release: between releases, a correction to a prompt must not fail a quick test
@pytest.mark.parametrize("release", ["1_0_0", "1_1_0", "1_2_0"])
def test_the_copies_of_earlier_releases_ask_the_same_as_todays(release):
    unlisted = []
    with tarfile.open(Path(__file__).with_name(f"release_{release}.tar.xz")) as archive:
        for name in (name for name in archive.getnames() if name.startswith("blank/")):
            assignment = Path(name).stem
            master = nbformat.read(ROOT / f"instructor/source/{assignment}/{assignment}.ipynb", as_version=4)
            copy = nbformat.read(archive.extractfile(name), as_version=4)
            changed = CHANGED.get(assignment, set()) if (assignment, release) != ("hw3", "1_2_0") else set()
            for each in copy, typed_in(copy):
                found = differing(each, tiny.student_copy(master), ROOT / "instructor/reworded.txt")
                assert changed <= found.keys()
                unlisted += [change.line for q in found.keys() - changed for change in found[q].changes]
    assert not unlisted, "\n".join(["If these ask the same, add them to instructor/reworded.txt:", *unlisted])
