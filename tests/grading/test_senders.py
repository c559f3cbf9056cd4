"""One row for each student, and no student's work in place of another's."""

import json

import pytest
from nbformat import v4

from .tiny import BLANK, solved, written, zipped

# isort: split
from rbflab_teach.grading.inbox import Inbox
from rbflab_teach.grading.intake import read_source
from rbflab_teach.grading.senders import gather

WORK, OTHER = json.dumps(solved()), json.dumps(solved("return x + x"))
LESSON = json.dumps(v4.new_notebook(cells=[v4.new_code_cell("x = 1")]))


def deliver(root, folder, files):
    for name, content in files.items():
        written(root / folder / name, content)
    inbox = Inbox(root / "received", "tiny")
    inbox.add(root / folder, read_source(root / folder))
    return {entry.file.student: entry for entry in gather(inbox.entries(set()), "tiny", BLANK)[0]}


@pytest.mark.parametrize(
    ("name", "second", "flagged"),
    [
        *[(name, "other", True) for name in ("tiny", "hw4 (1)", "Homework4_final", "late/Untitled2")],
        *[(name, "other", False) for name in ("ann", "tiny_20261234", "ann/tiny", "민수", "a_1_2_tiny")],
        ("tiny", "first", False),
    ],
)
def test_a_name_that_identifies_nobody_replaces_no_other_folders_work(tmp_path, name, second, flagged):
    deliver(tmp_path, "first", {f"{name}.ipynb": WORK})
    (entry,) = deliver(tmp_path, second, {f"{name}.ipynb": OTHER}).values()
    assert "x + x" in str(entry.file.cells) and ("another student" in entry.dispute) == flagged


def repository(folder, **more):
    files = {"README.md": "The course", "uv.lock": "", "notebooks/01_lesson.ipynb": LESSON}
    files |= {"notebooks/homework/hw9.ipynb": LESSON, "notebooks/homework/tiny.ipynb": WORK}
    return {f"{folder}/{name}": content for name, content in (files | more).items()}


@pytest.mark.parametrize("top", ["", "class-of-2026/"])
def test_a_repository_gets_one_row_unless_it_lacks_the_assignment(tmp_path, top):
    files = repository(f"{top}tiny-ann", **{"q1.pdf": "My answer"}) | {f"{top}di/hw9.ipynb": LESSON}
    moved = {"notebooks/homework/tiny.ipynb": json.dumps(BLANK), "tiny_bob.ipynb": OTHER}
    rows = deliver(tmp_path, "in", files | repository(f"{top}tiny-bob", **moved))
    di, ann, bob = rows.values()
    assert (di.file.student, bob.file.student) == (f"{top}di/hw9", f"{top}tiny-bob/tiny_bob")
    assert [file.student for file in ann.beside + bob.beside] == [f"{top}tiny-ann/q1.pdf"]


def test_a_folder_of_many_students_hides_nobody(tmp_path):
    files = {"monday/ann.ipynb": WORK, "monday/bob.ipynb": LESSON, "monday/cy.pdf": "x"}
    assert len(deliver(tmp_path, "in", files)) == 3
    assert len(deliver(tmp_path, "in", {"monday/tiny.ipynb": OTHER})) == 4


def test_two_worked_copies_in_one_folder_both_stay(tmp_path):
    rows = deliver(tmp_path, "in", {"ann/tiny.ipynb": WORK, "ann/tiny-Copy1.ipynb": OTHER})
    assert [entry.twins for entry in rows.values()] == [["ann/tiny-Copy1"], ["ann/tiny"]]


def test_nor_does_a_classs_zip_in_a_folder_and_a_loose_photograph_finds_its_notebook(tmp_path):
    archive = zipped({"ann.ipynb": WORK, "bob.ipynb": json.dumps(BLANK), "cy.ipynb": LESSON})
    rows = deliver(tmp_path, "in", {"class.zip": archive, "di.ipynb": WORK, "Di q1.jpg": "x"})
    assert len(rows) == 4 and not any(entry.twins for entry in rows.values())
    assert [file.student for file in rows["di"].beside] == ["Di q1.jpg"]
