"""Enter scores in nbgrader's gradebook, and flag each one that a person must look at."""

import json
import sqlite3
import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path

from alembic.script import ScriptDirectory
from nbformat import NotebookNode
from nbgrader.api import Grade, Gradebook, SubmittedNotebook
from nbgrader.dbutil import ALEMBIC_DIR
from nbgrader.utils import is_locked, is_solution
from sqlalchemy import URL
from sqlalchemy.exc import SAWarning

from rbflab_teach.grading.course import Course
from rbflab_teach.grading.files import write_whole
from rbflab_teach.grading.masters import cell_name, student_copy
from rbflab_teach.grading.wording import Wordings


@dataclass
class Grounds:
    """All that the marker has before them for one question."""

    work: str  # the digest of the submission
    score: float | None  # the automatic one
    points: float
    prompt: str  # the fingerprint of the master's
    answer: str = ""  # the digest of a written answer, as it is shown; empty stands for any
    other_wording: bool = False  # the student's copy was handed out otherwise
    # For a written answer that was left blank, the digests of all that may hold it.
    elsewhere: list[str] | None = None
    outputs: list[str] = field(default_factory=list)

    def still_hold(self, now: "Grounds", mark: float, wordings: Wordings) -> bool:
        if now.elsewhere is None:
            same_answer = self.score == now.score and self.answer in ("", now.answer)
        else:
            same_answer = self.showed_all_of(now, outputs_too=mark == 0)
        return (
            same_answer
            and (self.work, self.points) == (now.work, now.points)
            and wordings.same(self.prompt, now.prompt)
            and (self.other_wording or not now.other_wording)
        )

    def showed_all_of(self, now: "Grounds", outputs_too: bool = True) -> bool:
        wanted = [*(now.elsewhere or []), *(now.outputs if outputs_too else [])]
        return self.work == now.work and set(wanted) <= {*(self.elsewhere or []), *self.outputs}


class Book:
    """The gradebook, and beside it in `marked/` the grounds on which each mark was given."""

    def __init__(self, course: Course, book: Gradebook, url: URL) -> None:
        self.course, self.book, self.url, self.assignment = course, book, url, course.assignment
        for other in book.assignments:
            if other.name != self.assignment:
                raise ValueError(
                    f"{course.root} holds the grades of {other.name}. Give {self.assignment} its own --out."
                )
        submissions = book.update_or_create_assignment(self.assignment).submissions
        self.ids = {each.student_id for each in submissions}

    def list_cells(self, master: NotebookNode) -> None:
        """Give the gradebook the master's cells and points."""
        if self.ids:  # then nbgrader will not add or remove even a read-only cell
            cells = {cell_name(cell): cell for cell in master.cells if is_locked(cell) or is_solution(cell)}
            for listed in self.book.find_notebook(self.assignment, self.assignment).source_cells:
                if cells.pop(listed.name, None) is None:
                    self.book.db.delete(listed)
            self.book.db.commit()
            for name, cell in cells.items():
                self.book.add_source_cell(name, self.assignment, self.assignment, cell_type=cell.cell_type)
        where = {"assignment": self.assignment, "notebook": self.assignment, "db_url": self.url}
        student_copy(master, {"nbgrader": where})
        self.book.db.expire_all()

    def entry(self, folder: str) -> SubmittedNotebook:
        """Return the grades and comments under a student_id."""
        if folder not in self.ids:
            self.book.update_or_create_student(folder)
            self.book.update_or_create_submission(self.assignment, folder)
            self.ids.add(folder)
        return self.book.find_submission_notebook(self.assignment, self.assignment, folder)

    def enter(self, folder: str, grounds: dict[str, Grounds], wordings: Wordings) -> SubmittedNotebook:
        """Enter the automatic scores. A mark by hand stays, but is flagged while its grounds differ."""
        entry, before, after = self.entry(folder), self.read_record(folder), {}
        for grade in entry.grades:
            now, record = grounds[grade.name], before.get(grade.name, {})
            marked = _marked_on(grade, record)
            was_zero = now.elsewhere is not None and record and record["shown"]["score"] == 0
            if was_zero and Grounds(**record["shown"]).showed_all_of(now):
                now.score = 0  # a stored 0 is reopened only by what the marker has not been shown
            if grade.manual_score is None:
                flagged = now.score is None or now.other_wording
            else:
                flagged = marked is None or not marked.still_hold(now, grade.manual_score, wordings)
            grade.auto_score, grade.needs_manual_grade = now.score, flagged
            after[grade.name] = {"shown": asdict(now), "marked": marked and asdict(marked)}
        for comment in entry.comments:
            if comment.name in grounds:
                comment.auto_comment = "No response." if grounds[comment.name].score == 0 else None
        if any(map(self.book.db.is_modified, self.book.db.dirty)) or after != before:
            self.book.db.commit()
            self.write_record(folder, after)
        return entry

    def read_record(self, folder: str) -> dict[str, dict]:
        path = self._record_path(folder)
        return json.loads(path.read_bytes()) if path.exists() else {}

    def write_record(self, folder: str, record: dict[str, dict]) -> None:
        write_whole(self._record_path(folder), json.dumps(record))

    def _record_path(self, folder: str) -> Path:
        return self.course.root / "marked" / f"{folder}.json"


def _marked_on(grade: Grade, record: dict) -> Grounds | None:
    """Return the grounds that the marker last accepted, by entering a mark or by pressing Resolve."""
    acted = grade.manual_score is not None and not grade.needs_manual_grade
    grounds = record.get("shown" if acted else "marked")
    return Grounds(**grounds) if grounds else None


@contextmanager
def open_book(course: Course) -> Iterator[Book]:
    if not course.database.exists():
        partial = course.database.with_suffix(".part")
        partial.unlink(missing_ok=True)
        # Left to itself, nbgrader gets this version from an `alembic` command that may not be on PATH.
        with closing(sqlite3.connect(partial)) as database, database:
            database.execute("CREATE TABLE alembic_version (version_num VARCHAR(32) NOT NULL)")
            database.execute(
                "INSERT INTO alembic_version VALUES (?)", ScriptDirectory(ALEMBIC_DIR).get_heads()
            )
        partial.replace(course.database)
    url = URL.create("sqlite", database=str(course.database))  # as text, ? and % would be syntax
    with warnings.catch_warnings(action="ignore", category=SAWarning), Gradebook(url) as book:
        yield Book(course, book, url)
