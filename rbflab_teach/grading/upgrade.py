"""Bring a results folder from an earlier release into today's form. Each step can resume."""

import csv
import json
import re
from copy import deepcopy
from dataclasses import asdict

from nbformat import NotebookNode, from_dict
from nbgrader.api import Grade
from nbgrader.utils import is_grade, is_locked, is_solution

from rbflab_teach.grading.attempts import Outcome
from rbflab_teach.grading.course import Course, student_id
from rbflab_teach.grading.edition import Edition
from rbflab_teach.grading.explain import BY_KIND, NOT_ATTEMPTED, ErrorReport, sentence
from rbflab_teach.grading.gradebook import Book, Grounds
from rbflab_teach.grading.inbox import ANY_FOLDER, Delivery, Inbox
from rbflab_teach.grading.intake import Submission
from rbflab_teach.grading.marking import answer_digest, digests, make_inert
from rbflab_teach.grading.masters import cell_name
from rbflab_teach.grading.senders import Entry, gather
from rbflab_teach.grading.submissions import SubmittedCell, own_words, read_cells
from rbflab_teach.grading.wording import fingerprint

OLD_ERRORS = {
    "NotImplementedError": NOT_ATTEMPTED,
    "KeyboardInterrupt": BY_KIND["OutOfTime"],
    "CellTimeoutError": BY_KIND["OutOfTime"],
    "StdinNotImplementedError": BY_KIND["EOFError"],
}


def upgrade(book: Book, inbox: Inbox, master: NotebookNode, found: list[Submission]) -> None:
    """`master` is the folder's own, and `found` is what this run was given."""
    course = book.course
    records = {folder: book.read_record(folder) for folder in sorted(book.ids)}
    outdated = [
        folder
        for folder, record in records.items()
        if not any("elsewhere" in each["shown"] for each in record.values())
    ]
    if inbox.log.exists() and not outdated:
        return
    edition = Edition(master)
    if not inbox.log.exists():
        if inbox.folder.exists():
            _list_received(inbox)
        elif (course.root / "grades.csv").exists():
            _recover_received(inbox, course, edition.blank, found)
    held = {student_id(s): (s, digest) for each in inbox.deliveries for s, digest in each.files.items()}
    counted = inbox.entries(course.read_ignored() - inbox.students)
    entries = {student_id(e.file.student): e for e in gather(counted, course.assignment, edition.blank)[0]}
    for folder in outdated:
        file = inbox.load(*held[folder]) if folder in held else Submission("")
        record = records[folder] or _upgrade_student(book, folder, file, edition)
        _add_what_was_shown(book, record, entries.get(folder, Entry(file)), folder, edition)
        book.write_record(folder, record)


def _add_what_was_shown(book: Book, record: dict, entry: Entry, folder: str, edition: Edition) -> None:
    """Record what the marker has seen of all that a blank answer now shows them.

    If they have marked on the student's page, that is all but the saved outputs, and any files that were not
    listed there. Before release 1.2.0 nothing drew their eye to text outside the answer cells, so there it
    counts only where they gave points.
    """
    early, grades = not book.read_record(folder), book.entry(folder).grades
    opened = any(grade.manual_score is not None for grade in grades)
    page = book.course.read_notebook(folder)
    had_files = page and any("beside" in cell.metadata for cell in page.cells)
    answer_cells = {cell_name(cell) for cell in edition.blank.cells if is_solution(cell)}
    words = own_words(entry.file.cells, edition.blank)
    noticed = [piece for piece in words if opened and (not early or piece.name in answer_cells)]
    for grade in grades:
        seen = digests(words, entry) if grade.manual_score else digests(noticed, entry if had_files else None)
        for grounds in filter(None, record[grade.name].values()):
            grounds["elsewhere"] = seen
            if not early and (had_files or entry.beside):  # which files go with a notebook has changed
                grounds["answer"] = ""


def _list_received(inbox: Inbox) -> None:
    """Release 1.1.0 kept one version of each file, and a receipt for each zip."""
    receipts, files = sorted(inbox.folder.glob("*.txt")), sorted(inbox.folder.glob("*.json"))
    from_folder, from_zips = Delivery(ANY_FOLDER), Delivery("zips")
    for path in files:
        old = json.loads(path.read_bytes())
        file = Submission(
            old["student"],
            [SubmittedCell(*c) for c in old["cells"]],
            old["problem"],
            old["notebook"],
            whole=False,
        )
        (from_zips if old["zipped"] else from_folder).files[file.student] = inbox.keep(file)
        if old["replaces"]:
            from_folder.files[file.student] = old["replaces"]
    inbox.deliveries = [*(Delivery(path.stem) for path in receipts), from_folder, from_zips]
    inbox.save()
    for path in receipts + files:
        path.unlink()


def _recover_received(inbox: Inbox, course: Course, blank: NotebookNode, found: list[Submission]) -> None:
    """Release 1.0.0 kept the submissions only as it ran them."""
    with (course.root / "grades.csv").open(encoding="utf-8-sig", errors="replace", newline="") as table:
        rows = [row for row in csv.DictReader(table) if row.get("student")]
    given, originals = {cell_name(cell): cell for cell in blank.cells}, {each.student: each for each in found}
    files = []
    for row in rows:
        student = re.sub(r"^'(?=\s*[=+@-])", "", row["student"])
        if (status := row.get("status") or "").startswith("not graded: "):
            files.append(Submission(student, problem=status.removeprefix("not graded: ")))
        elif notebook := course.read_notebook(student_id(student)):
            if student in originals and _holds_the_same_work(notebook, originals[student].cells, blank):
                files.append(originals[student])
            else:
                cells = [given.get(cell_name(cell)) if is_locked(cell) else cell for cell in notebook.cells]
                recovered = json.dumps({"cells": [cell for cell in cells if cell]})
                files.append(Submission(student, read_cells(recovered.encode())))
    inbox.deliveries = [Delivery(ANY_FOLDER, files={file.student: inbox.keep(file) for file in files})]
    inbox.save()


def _holds_the_same_work(stored: NotebookNode, cells: list[SubmittedCell], blank: NotebookNode) -> bool:
    """Compare a submission with a notebook that release 1.0.0 rebuilt and ran."""
    given = {cell.source for cell in blank.cells} | {""}
    tests = {cell_name(cell) for cell in blank.cells if is_grade(cell) and not is_solution(cell)}
    now = {cell.source for cell in cells}
    written = {cell.source for cell in cells if cell.name not in tests and not cell.as_given} - given
    then = {cell.source for cell in stored.cells if not is_locked(cell)} - given
    # It filled an empty answer cell with the cells near it, or with a note.
    lost = [old for old in then - now if "This answer cell was deleted" not in old]
    return written <= then and all(any(old.startswith(f"{new}\n\n") for new in now) for old in lost)


def _upgrade_student(book: Book, folder: str, file: Submission, edition: Edition) -> dict:
    """Return the grounds of a student's marks. Their stored result stands, unless it is known to be wrong."""
    grades = {grade.name: grade for grade in book.entry(folder).grades}
    stored = book.course.read_notebook(folder)
    notebook = stored or deepcopy(edition.blank)
    if stored and "graded" not in stored.metadata:
        same_master = _own_cells(stored) == _own_cells(edition.master)
        stamp = edition.stamp(book.course.seed) if same_master else ""
        work = file.digest if _holds_the_same_work(stored, file.cells, edition.blank) else ""
        stored.metadata.graded = from_dict({"work": work, "with": stamp})
    elif stored and any("from __future__" in cell.source for cell in stored.cells):
        stored.metadata.graded["with"] = ""  # release 1.1.0 ignored that line

    record, answers = {}, []
    for cell in notebook.cells:
        answers += [cell] if is_solution(cell) else []
        if is_grade(cell):
            grade = grades[cell_name(cell)]
            if not is_solution(cell) and "outcome" not in cell.metadata:
                cell.metadata.outcome = from_dict(asdict(_read_outcome(notebook, answers, cell, grade)))
            work = stored.metadata.graded.work if stored else file.digest
            prompt = fingerprint(edition.questions[grade.name].text)
            answer = answer_digest(cell) if stored and _may_have_missed(cell, grade) else ""
            shown = asdict(Grounds(work, grade.auto_score, grade.max_score, prompt, answer))
            record[grade.name], answers = {"shown": shown, "marked": None}, []
    if stored:
        make_inert(stored)
        book.course.write_notebook(folder, stored)
    return record


def _may_have_missed(cell: NotebookNode, grade: Grade) -> bool:
    """Return whether points were withheld from a written answer that was shown blank, or had pictures."""
    unseen = (grade.auto_score == 0 and not grade.manual_score) or bool(cell.get("attachments"))
    return is_solution(cell) and unseen and grade.manual_score != grade.max_score


def _own_cells(notebook: NotebookNode) -> list:
    return [(cell_name(c), c.source.rstrip()) for c in notebook.cells if cell_name(c) and not is_solution(c)]


def _read_outcome(notebook: NotebookNode, answers: list, test: NotebookNode, grade: Grade) -> Outcome:
    """Read a test's outcome from the outputs, which are all that release 1.0.0 stored."""
    outcome = Outcome(grade.auto_score or 0, cells=[notebook.cells.index(cell) for cell in answers])
    errors = [
        out for cell in [*answers, test] for out in cell.get("outputs", []) if out.output_type == "error"
    ]
    if errors and not outcome.score:
        kind, message = errors[0].ename, errors[0].evalue
        error = ErrorReport(kind, message, place=None if kind == "AssertionError" else (0, 0))
        why = OLD_ERRORS.get(kind) or sentence(error, "")
        outcome.failures, outcome.timed_out = [(why, "")], why == BY_KIND["OutOfTime"]
    return outcome
