"""Tell whether a student's copy was handed out just as the master would be.

Each cell carries the checksum that it was handed out with, which the student's typing does not change. No
program can tell a rewording from a new question, so two versions ask the same only if the lecturer lists
them in reworded.txt, or if their text can be seen to differ in layout, links or points alone.
"""

import hashlib
import re
from copy import deepcopy
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from nbformat import NotebookNode
from nbgrader.utils import is_grade, is_solution

from rbflab_teach.grading.masters import cell_name, checksum
from rbflab_teach.grading.submissions import SubmittedCell

NOT_PART_OF_A_QUESTION = re.compile(r"\]\([^)\s]*\)|\bsections? \d+( and \d+)?|\([\d.]+ points?\b[^)]*\)")
GONE = "00000000"  # the checksum of a cell that the master does not have


def fingerprint(text: str) -> str:
    """Return a short name for a wording. Lecturers' lists hold these, so it must never change."""
    return hashlib.sha256(" ".join(_words(text)).encode(errors="replace")).hexdigest()[:8]


def _words(text: str) -> list[str]:
    return NOT_PART_OF_A_QUESTION.sub("", text).split()


@dataclass
class Question:
    """The cells that set one question."""

    prompt: NotebookNode | None
    cells: list[NotebookNode]  # all since the question before
    shared: list[NotebookNode]  # all above the first question

    @property
    def text(self) -> str:
        return self.prompt.source if self.prompt else ""


def find_questions(blank: NotebookNode) -> dict[str, Question]:
    """A question's prompt is the cell NAME-prompt, or else the last text above it."""
    named = {cell_name(cell): cell for cell in blank.cells}
    questions: dict[str, Question] = {}
    cells: list[NotebookNode] = []
    shared: list[NotebookNode] = []
    for cell in blank.cells:
        cells.append(cell)
        if is_grade(cell):
            texts = [each for each in cells if each.cell_type == "markdown" and not is_solution(each)]
            prompt = named.get(f"{cell_name(cell)}-prompt", texts[-1] if texts else None)
            while not questions and not (cells[0] is prompt or cells[0] is cell or is_solution(cells[0])):
                shared.append(cells.pop(0))
            questions[str(cell_name(cell))], cells = Question(prompt, cells, shared), []
    for last in list(questions.values())[-1:]:
        last.cells += cells
    return questions


class Change(NamedTuple):
    """A cell that was handed out otherwise, with each version's checksum and fingerprint, if known."""

    name: str
    theirs: tuple[str, ...]
    ours: tuple[str, ...]

    @property
    def line(self) -> str:
        """For reworded.txt, should the two ask the same."""
        return " ".join([self.name, *self.theirs, *self.ours])


@dataclass
class OtherWording:
    """How a student's copy sets a question, where the master sets it otherwise."""

    text: str  # empty if the copy lacks the question
    changes: list[Change]


class Wordings:
    """The lecturer's list. The versions on one line ask the same, and lines that share one are joined."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.alike: dict[str, set[str]] = {}
        text = path.read_text(encoding="utf-8-sig", errors="replace") if path.exists() else ""
        for line in text.splitlines():
            listed = re.findall(r"\b[0-9a-f]{8}\b", line.partition("#")[0])
            group = set(listed).union(*(self.alike.get(each, ()) for each in listed))
            self.alike |= dict.fromkeys(group, group)

    def same(self, one: str, other: str) -> bool:
        return one == other or other in self.alike.get(one, ())

    def compare(self, cells: list[SubmittedCell], questions: dict[str, Question]) -> dict[str, OtherWording]:
        """Return the questions that a student's copy sets otherwise, or lacks."""
        master = {_name(given): given for q in questions.values() for given in q.shared + q.cells}
        changed = [cell for cell in cells if self._differs(cell, master.get(cell.name))]
        names, prints = {cell.name for cell in cells}, {fingerprint(cell.source) for cell in cells}

        def has_prompt(question: Question) -> bool:
            wanted = fingerprint(question.text)
            return bool(question.prompt) and any(self.same(wanted, each) for each in prints)

        # A notebook with no prompt at all holds only answers, and says nothing about its copy.
        is_a_copy = any(has_prompt(q) or (q.prompt and _name(q.prompt) in names) for q in questions.values())
        found = {}
        for name, question in questions.items():
            own, shared = set(map(_name, question.cells)), set(map(_name, question.shared))
            core = {_name(c) for c in question.cells if c is question.prompt or is_solution(c) or is_grade(c)}
            bearing = [cell for cell in changed if cell.name in own | shared or cell.name not in master]
            if question.prompt and is_a_copy and not (core & names or has_prompt(question)):
                found[name] = OtherWording("", [])
            elif bearing:
                changes = [_change(cell, master.get(cell.name)) for cell in bearing]
                found[name] = OtherWording(_as_set(question, bearing, own), changes)
        return found

    def _differs(self, cell: SubmittedCell, given: NotebookNode | None) -> bool:
        if (
            given is None
        ):  # of all cells that the master lacks, only a read-only one is surely not the student's
            return cell.as_given and not any(self.same(code, GONE) for code in _codes(cell))
        if cell.source == given.source or cell.origin == _checksum_with(given, cell.points):
            return False
        change = _change(cell, given)
        if any(ours in self.alike.get(theirs, ()) for theirs in change.theirs for ours in change.ours):
            return False
        if cell.untouched or cell.as_given:
            return cell.kind == "code" or fingerprint(cell.source) != fingerprint(given.source)
        if cell.origin:
            return True
        # An editor has dropped the checksum. A question's text must then be there in full, and in order.
        letters = iter("".join(_words(cell.source)))
        is_text = cell.kind != "code" and not is_solution(given)
        return is_text and not all(letter in letters for letter in "".join(_words(given.source)))


def _name(given: NotebookNode) -> str:
    return cell_name(given) or given.get("id", "")


def _checksum_with(given: NotebookNode, points: float) -> str:
    if is_grade(given):
        given = deepcopy(given)
        given.metadata.nbgrader.points = points
    return checksum(given)[:8]


def _codes(cell: SubmittedCell) -> tuple[str, ...]:
    text_is_known = cell.untouched or not cell.origin
    return tuple(filter(None, [cell.origin, fingerprint(cell.source) if text_is_known else ""]))


def _change(cell: SubmittedCell, given: NotebookNode | None) -> Change:
    ours = (GONE,) if given is None else (checksum(given)[:8], fingerprint(given.source))
    return Change(re.sub(r"[^\w-]", "_", cell.name), _codes(cell), ours)


def _as_set(question: Question, changed: list[SubmittedCell], own: set[str]) -> str:
    """Return a question as the student's copy sets it, with each other cell that differs there."""
    prompt, notes = question.text, []
    for cell in changed:
        if question.prompt and cell.name == _name(question.prompt):
            prompt = cell.source
            continue
        notes.append(f"*In this copy, the cell `{cell.name}` was handed out otherwise.*")
        if cell.name in own and (cell.untouched or cell.as_given):
            notes.append(f"```\n{cell.source}\n```" if cell.kind == "code" else cell.source)
    return "\n\n".join([prompt, *notes])
