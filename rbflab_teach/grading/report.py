"""Turn the gradebook's marks into rows, and the rows into grades.csv."""

import csv
from dataclasses import dataclass, field
from pathlib import Path

from nbformat import NotebookNode
from nbgrader.api import SubmittedNotebook
from nbgrader.utils import is_grade, is_solution

from rbflab_teach.grading.attempts import Outcome
from rbflab_teach.grading.files import as_text, say, write_table
from rbflab_teach.grading.gradebook import Grounds
from rbflab_teach.grading.masters import cell_name
from rbflab_teach.grading.senders import Entry
from rbflab_teach.grading.sites import Owner, find_owner
from rbflab_teach.grading.wording import Change, OtherWording, Question


@dataclass
class Mark:
    """One student's result for one question. A score of None awaits marking."""

    question: str
    score: float | None
    points: float
    recheck: bool  # graded again since it was marked by hand
    in_doubt: bool  # the student's copy was handed out otherwise, and nobody has looked
    prompt: str
    wording: OtherWording | None
    answers: list[NotebookNode]
    outcome: Outcome | None  # of the hidden tests, if the question has them
    comment: str


@dataclass
class Row:
    """One submitted file: its marks, or the problem that kept it from being graded."""

    entry: Entry
    page: str  # its feedback, from the results folder
    marks: list[Mark] = field(default_factory=list)
    problem: str = ""
    other_text: list[str] = field(default_factory=list)  # typeset: what the student added outside the answers

    @property
    def student(self) -> str:
        return self.entry.file.student

    @property
    def owner(self) -> Owner | None:
        return find_owner(self.student)

    @property
    def total(self) -> float | None:
        return None if self.problem else sum(mark.score or 0 for mark in self.marks)

    @property
    def final(self) -> bool:
        unsettled = any(mark.score is None or mark.recheck or mark.in_doubt for mark in self.marks)
        return not (self.problem or self.entry.dispute or unsettled)

    @property
    def status(self) -> str:
        tested = {mark.question: mark.outcome for mark in self.marks if mark.outcome}
        notes = {
            "awaiting marks": [mark.question for mark in self.marks if mark.score is None],
            "graded again since marked": [mark.question for mark in self.marks if mark.recheck],
            "copy asks something else": [mark.question for mark in self.marks if mark.in_doubt],
            "two versions": [self.entry.dispute] if self.entry.dispute else [],
            "timed out": [question for question, outcome in tested.items() if outcome.timed_out],
            "missing module": sorted({name for outcome in tested.values() for name in outcome.missing}),
            "same student as": self.entry.twins,
            "sent beside it": [file.student for file in self.entry.beside],
        }
        start = [f"not graded: {self.problem}"] if self.problem else ["graded"] if self.final else []
        return "; ".join(start + [f"{why}: {', '.join(names)}" for why, names in notes.items() if names])


def read_marks(
    notebook: NotebookNode,
    submission: SubmittedNotebook,
    questions: dict[str, Question],
    wording: dict[str, OtherWording],
    grounds: dict[str, Grounds],
) -> list[Mark]:
    """Pair each graded cell with its score, its question and the cells that were graded."""
    grades = {grade.name: grade for grade in submission.grades}
    comments = {comment.name: comment.comment for comment in submission.comments}
    marks, slots = [], []
    for cell in notebook.cells:
        if is_solution(cell):
            slots.append(cell)
        if is_grade(cell):
            grade = grades[cell_name(cell)]
            outcome = None if is_solution(cell) else Outcome(**cell.metadata.outcome)
            by_hand = grade.manual_score is not None
            marks.append(
                Mark(
                    question=grade.name,
                    score=grade.score if by_hand or grade.auto_score is not None else None,
                    points=grade.max_score,
                    recheck=by_hand and grade.needs_manual_grade,
                    in_doubt=grounds[grade.name].other_wording and grade.needs_manual_grade,
                    prompt=questions[grade.name].text,
                    wording=wording.get(grade.name),
                    answers=[notebook.cells[i] for i in outcome.cells] if outcome else slots,
                    outcome=outcome,
                    comment="\n\n".join(filter(None, (comments[cell_name(slot)] for slot in slots))),
                )
            )
            slots = []
    return marks


def read_totals(path: Path) -> dict[str, str | None]:
    """Return each student of an earlier grades.csv, with their total if it was final."""
    if not path.exists():
        return {}
    with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
        return {
            row.get("student", ""): row.get("total")
            if (row.get("status") or "").split(";")[0] == "graded"
            else None
            for row in csv.DictReader(file)
        }


def same_for_upload(totals: dict[str, str | None], rows: list[Row]) -> bool:
    """Return whether an upload.csv that was made from those totals would be made from these rows."""
    now = {as_text(row.student): number(row.total) for row in rows if row.final}
    new_twins = any(row.entry.twins and as_text(row.student) not in totals for row in rows)
    return now == {student: total for student, total in totals.items() if total is not None} and not new_twins


def say_what_moved(totals: dict[str, str | None], rows: list[Row]) -> None:
    """List the totals that were final, and have changed or come into doubt."""
    for row in rows:
        was = totals.get(as_text(row.student))
        if was is not None and not (row.final and number(row.total) == was):
            now = "" if row.problem else f"{number(row.total)}, "
            say(f"A final total has changed: {row.student!r} had {was}, and now has {now}{row.status}")


def say_what_to_settle(rows: list[Row], reworded: Path) -> None:
    if twins := sum(bool(row.entry.twins) for row in rows):
        say(f"{twins} notebooks share a student. List those to drop in ignore.txt.")
    if disputes := sum(bool(row.entry.dispute) for row in rows):
        say(f"Files with two versions: {disputes}. List the version to drop, as NAME@CODE, in ignore.txt.")
        say("If they are two students' work, also give that file its student's name, and grade it again.")
    doubts = [mark.wording for row in rows for mark in row.marks if mark.in_doubt and mark.wording]
    versions: list[Change] = []  # a cell that one student has typed in is the same version as another's
    changes = {change for wording in doubts for change in wording.changes}
    for change in sorted(changes, key=lambda change: (change.name, -len(change.theirs), change)):
        if not any(change.name == each.name and set(change.theirs) <= set(each.theirs) for each in versions):
            versions.append(change)
    if versions:
        say(f"Some copies differ in these cells. Where both ask the same, add the line to {reworded}:")
    for change in versions:
        say(f"    {change.line}")


def write_grades(path: Path, questions: list[str], rows: list[Row]) -> None:
    table = [["student", "total", "status", *questions, "name", "id", "late", "feedback", "final"]]
    for row in rows:
        scores = {mark.question: mark.score for mark in row.marks}
        owner = [row.owner.name, row.owner.id, "late" * row.owner.late] if row.owner else ["", "", ""]
        numbers = [number(scores.get(question)) for question in questions]
        final = "yes" if row.final else "no"
        table.append([row.student, number(row.total), row.status, *numbers, *owner, row.page, final])
    write_table(path, table)


def number(score: float | None) -> str:
    return "" if score is None else f"{score:g}"
