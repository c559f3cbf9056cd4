"""Grade a whole class: take the files in, run those that need it, and write the results."""

import errno
import json
import logging
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

import nbformat
from nbformat import NotebookNode, from_dict
from nbgrader.api import InvalidEntry
from sqlalchemy.exc import DatabaseError

from rbflab_teach.grading import pages, report
from rbflab_teach.grading.confinement import Box
from rbflab_teach.grading.course import CONTENTS, Course, student_id
from rbflab_teach.grading.edition import Edition, choose_edition
from rbflab_teach.grading.files import check_unlocked, say, write_whole
from rbflab_teach.grading.gradebook import Book, open_book
from rbflab_teach.grading.inbox import Inbox
from rbflab_teach.grading.intake import Submission, read_source
from rbflab_teach.grading.jobs import run_all
from rbflab_teach.grading.marking import find_grounds, for_marker
from rbflab_teach.grading.masters import cell_name, find_master, read_master
from rbflab_teach.grading.report import Row
from rbflab_teach.grading.senders import Entry, gather
from rbflab_teach.grading.sites import Roster
from rbflab_teach.grading.submissions import is_assignment, rebuild
from rbflab_teach.grading.upgrade import upgrade
from rbflab_teach.grading.upload import write_upload
from rbflab_teach.grading.wording import Wordings


@dataclass
class Request:
    """The arguments of `grade`, with absolute paths."""

    assignment: str
    source: Path
    out: Path
    jobs: int
    roster: Path | None
    new_master: bool
    column: str | None
    out_of: float | None
    confined: bool
    take_back: bool


def grade_class(request: Request) -> None:
    """All that can be refused without the results folder is refused before anything is written there."""
    out, master_path = request.out, find_master(request.assignment)
    edition, course = Edition(read_master(master_path)), Course(out, request.assignment)
    wordings = Wordings(master_path.parents[2] / "reworded.txt")
    _check_paths(request, course)
    roster = None
    if request.roster:
        roster = Roster(request.roster, request.assignment, request.column, request.out_of)
    found = [] if request.take_back else read_source(request.source, skip=[out, request.roster])
    notebooks = [each for each in found if each.cells]
    if len(notebooks) > 2 and not any(is_assignment(each.cells, edition.blank) for each in notebooks):
        raise ValueError(f"No notebook in {request.source} is {request.assignment}. Is this the right zip?")

    with _storage_errors(course):
        box = _make_box(request)
        with course.claim(), open_book(course) as book:
            inbox = Inbox(out / "received", request.assignment)
            edition = _open_results(book, inbox, edition, found, request.new_master)
            found = [f if is_assignment(f.cells, edition.blank) else f.without_outputs() for f in found]
            _receive(course, inbox, request, found)
            entries = _choose_entries(course, inbox, edition)
            rows = _grade(book, edition, wordings, entries, box, request.jobs)
            _write_results(out, request.assignment, list(edition.questions), rows, roster)
            report.say_what_to_settle(rows, wordings.path)
    unlisted = book.ids - set(map(student_id, inbox.students))
    if gone := sorted(folder for folder in unlisted if course.notebook_path(folder).exists()):
        say(f"These were graded before, but their files were not kept. Grade them again: {', '.join(gone)}.")
    graded = sum(not row.problem for row in rows)
    say(f"Graded {graded} of {len(rows)}. See {out / 'grades.csv'} and summary.html")


def _write_results(
    out: Path, assignment: str, questions: list[str], rows: list[Row], roster: Roster | None
) -> None:
    before, upload = report.read_totals(out / "grades.csv"), out / "upload.csv"
    report.say_what_moved(before, rows)
    if upload.exists() and not report.same_for_upload(before, rows):
        upload.unlink()
        if roster is None:
            say(f"{upload} was out of date, and is deleted. To make it again, add --roster to this command.")
    pages.write_summary(out / "summary.html", assignment, rows)
    report.write_grades(out / "grades.csv", questions, rows)
    if roster:
        write_upload(out / "upload.csv", roster, rows)


def _check_paths(request: Request, course: Course) -> None:
    source, out = request.source, request.out
    if request.roster in [out / name for name in CONTENTS]:
        raise ValueError(
            f"{request.roster} would be overwritten. Give --roster the file that your site exported."
        )
    if source == out or any(source.is_relative_to(out / name) for name in CONTENTS):
        raise ValueError("The results would be written among the submissions. Give --out another folder.")
    if request.take_back and not course.database.exists():
        raise ValueError(f"{out} holds no results, so there is nothing to take back.")
    for name in "grades.csv", "upload.csv":
        check_unlocked(out / name)


def _make_box(request: Request) -> Box:
    box = Box([request.source, request.out, *filter(None, [request.roster])])
    if box.lacking and request.confined:
        raise ValueError(
            f"Nothing was graded, because students' code cannot be confined: {box.lacking}. Or add "
            "--no-confined, in a spare account: their code can then read, change and send whatever you can."
        )
    if box.lacking:
        say(f"Students' code is not confined, and can read and change whatever you can: {box.lacking}")
    return box


@contextmanager
def _storage_errors(course: Course) -> Iterator[None]:
    """End a failure of the disk or the gradebook in one line."""
    log = logging.getLogger("tornado.application")  # where nbgrader prints a traceback first
    was_disabled, log.disabled = log.disabled, True
    try:
        yield
    except (OSError, sqlite3.Error, DatabaseError, InvalidEntry) as error:
        wrapped = error.__context__ if isinstance(error, InvalidEntry) else error
        cause = getattr(wrapped, "orig", error)
        no_room = getattr(cause, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
        if no_room or getattr(cause, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL:
            raise OSError("The disk is full. Make room and run this again: nothing is lost.") from error
        if isinstance(error, OSError):
            raise
        raise ValueError(
            f"{course.database} cannot be opened or written ({cause}). If the disk has room and the file is "
            "damaged, restore it, or give --out a new folder."
        ) from error
    finally:
        log.disabled = was_disabled


def _open_results(book: Book, inbox: Inbox, current: Edition, found: list[Submission], new: bool) -> Edition:
    """Return the edition to grade with, which is then the folder's own."""
    path = book.course.master_path
    kept = read_master(path) if book.ids and path.exists() else current.master
    edition = choose_edition(kept, path, current, new)
    upgrade(book, inbox, kept, found)
    book.list_cells(edition.master)
    if edition is current:
        write_whole(path, nbformat.v4.writes(edition.master))
    return edition


def _receive(course: Course, inbox: Inbox, request: Request, found: list[Submission]) -> None:
    if request.take_back:
        before = inbox.students
        inbox.take_back(request.source)
        for student in before - inbox.students:  # so that the formgrader does not offer them
            shutil.rmtree(course.notebook_path(student_id(student)).parents[1], ignore_errors=True)
    else:
        inbox.add(request.source, found)
        earlier = {
            name for each in inbox.deliveries if each.key == str(request.source) for name in each.files
        }
        if gone := sorted(earlier - {each.student for each in found} - course.read_ignored()):
            say(f"Gone from the folder, but kept unless you list them in ignore.txt: {', '.join(gone)}.")


def _choose_entries(course: Course, inbox: Inbox, edition: Edition) -> list[Entry]:
    ignored = course.read_ignored()
    for name in sorted(inbox.unknown(ignored)):
        say(f"ignore.txt lists {name!r}, which is not in the student column.")
    entries, skipped = gather(inbox.entries(ignored), course.assignment, edition.blank)
    if skipped:
        names = ", ".join(map(repr, skipped[:5])) + ", ..." * (len(skipped) > 5)
        say(f"Skipped, since their students sent a notebook as well ({len(skipped)}): {names}")
    return entries


def _grade(
    book: Book, edition: Edition, wordings: Wordings, entries: list[Entry], box: Box, jobs: int
) -> list[Row]:
    course, stamp = book.course, edition.stamp(book.course.seed)
    names = pages.page_names([entry.file.student for entry in entries])
    pages.remove_nbgraders_pages(course)
    pages.remove_other_pages(course.root, set(names.values()))
    rows = {entry.file.student: Row(entry, names[entry.file.student]) for entry in entries}

    def stored_result(file: Submission) -> NotebookNode | None:
        stored = course.read_notebook(student_id(file.student))
        current = stored and stored.metadata.get("graded") == {"work": file.digest, "with": stamp}
        return stored if current else None

    files = [entry.file for entry in entries]
    with closing(run_all(files, stored_result, edition, box, course.seed, jobs)) as finished:
        for i, (file, result) in enumerate(finished, start=1):
            row = rows[file.student]
            (course.root / row.page).unlink(missing_ok=True)  # before its grade changes
            if isinstance(result, str):
                row.problem = result
            else:
                before = json.dumps(result)
                result.metadata.graded = from_dict({"work": file.digest, "with": stamp})
                _mark(row, result, book, edition, wordings)
                if json.dumps(result) != before:
                    course.write_notebook(student_id(file.student), result)
            pages.write_feedback(course.root, course.assignment, row)
            points = "" if row.problem else f"{row.total:g} points, "
            say(f"[{i}/{len(rows)}] {row.student!r}: {points}{row.status}")
    return list(rows.values())


def _mark(row: Row, notebook: NotebookNode, book: Book, edition: Edition, wordings: Wordings) -> None:
    """Make a notebook that has been run ready for the marker, and give its row the marks as they stand."""
    entry, cells = row.entry, row.entry.file.cells
    rebuilt, wording = (
        rebuild(cells, edition.blank, entry.pictures),
        wordings.compare(cells, edition.questions),
    )
    for_marker(notebook, rebuilt, edition, wording, entry)
    grounds = find_grounds(notebook, rebuilt, edition, wording, entry)
    entered = book.enter(student_id(row.student), grounds, wordings)
    row.marks = report.read_marks(notebook, entered, edition.questions, wording, grounds)
    added = [cell for cell in notebook.cells if cell.metadata.get("typeset") and not cell_name(cell)]
    row.other_text = [cell.source for cell in added]
