"""The feedback pages and the class summary. Each stands alone, with no scripts and nothing to fetch."""

import re
from collections import Counter
from contextlib import suppress
from functools import cache
from pathlib import Path
from statistics import mean

from jinja2 import Environment, PackageLoader
from markupsafe import Markup, escape

from rbflab_teach.grading.course import Course, student_id
from rbflab_teach.grading.files import say, write_whole
from rbflab_teach.grading.report import Mark, Row, number
from rbflab_teach.grading.typeset import typeset
from rbflab_teach.hidden import NOT_TESTED

OUR_PAGE = b": feedback for "  # in the title
MAX_NAME = 80  # Windows allows 260 characters in a whole path
NOT_FOR_WINDOWS = re.compile(
    r'[<>:"\\|?*\x00-\x1f\ud800-\udfff]|(^|/)(con|prn|aux|nul|com\d|lpt\d)(\.|/|$)|(^|[. /]|\.html)/|/$',
    re.IGNORECASE,
)
PAGES = Environment(
    loader=PackageLoader("rbflab_teach.grading"), autoescape=True, trim_blocks=True, lstrip_blocks=True
)


def page_names(students: list[str]) -> dict[str, str]:
    """Return the path of each student's page: their own name, if every system can store a file under it."""
    spellings = Counter(student.casefold() for student in students)

    def name(student: str) -> str:
        fits = len(student) <= MAX_NAME and len(student.encode(errors="replace")) < 250
        usable = fits and spellings[student.casefold()] == 1 and not NOT_FOR_WINDOWS.search(student)
        return f"feedback/{student if usable else student_id(student)}.html"

    return {student: name(student) for student in students}


def remove_nbgraders_pages(course: Course) -> None:
    """Delete what nbgrader's Generate Feedback wrote before it was turned off in this folder."""
    name = course.assignment
    for path in course.root.glob(f"feedback/*-????????/{name}/{name}.html"):
        if OUR_PAGE not in path.read_bytes():
            path.unlink()
            say(f"Deleted {path}: nbgrader wrote it, and it showed the hidden tests.")


def remove_other_pages(out: Path, current: set[str]) -> None:
    """Delete the pages that earlier runs wrote for files that are no longer in the results."""
    wanted = {(out / name).resolve() for name in current}
    for path in sorted((out / "feedback").rglob("*"), reverse=True):
        if path.is_dir():
            with suppress(OSError):
                path.rmdir()
        elif path.suffix == ".html" and path.resolve() not in wanted and OUR_PAGE in path.read_bytes():
            path.unlink()


def write_feedback(out: Path, assignment: str, row: Row) -> None:
    tools = {"number": number, "typeset": typeset, "question": _question, "words": _words, "html": Markup}
    write_whole(
        out / row.page, PAGES.get_template("feedback.html").render(assignment=assignment, row=row, **tools)
    )


def write_summary(path: Path, assignment: str, rows: list[Row]) -> None:
    graded = [row for row in rows if not row.problem]
    questions = [_summarise(marks) for marks in zip(*(row.marks for row in graded), strict=True)]
    totals = [row.total or 0 for row in graded if row.final]
    facts = {"files": len(rows), "graded": len(graded), "final": len(totals), "mean": mean(totals or [0])}
    page = PAGES.get_template("summary.html").render(
        assignment=assignment, questions=questions, number=number, words=_words, **facts
    )
    write_whole(path, page)


def _summarise(marks: tuple[Mark, ...]) -> dict:
    scores = [mark.score for mark in marks if mark.score is not None]
    failures: Counter[tuple[str, str]] = Counter()
    for mark in marks:
        if mark.outcome:
            found = [("", why) for why, _ in mark.outcome.failures]
            for label, points, earned, why, _ in mark.outcome.parts:
                if earned < points and not why.startswith(NOT_TESTED):
                    found.append((label, why or "Earned some of the points."))
            failures.update(dict.fromkeys(found, 1))
    return {
        "name": marks[0].question,
        "points": marks[0].points,
        "marked": len(scores),
        "mean": mean(scores) if scores else None,
        "full": scores.count(marks[0].points),
        "failures": failures.most_common(5),
    }


@cache
def _question(prompt: str, trusted: bool = True) -> tuple[Markup, Markup]:
    """Return a question's title, which is its last heading, and the text below that."""
    headings = list(re.finditer(r"^#{1,4} +(Question.*)$", prompt, re.MULTILINE))
    if not headings:
        return Markup(), typeset(prompt, trusted=trusted)
    title = re.sub(r"</?p>", "", typeset(headings[-1][1], trusted=trusted)).strip()
    return Markup(title), typeset(prompt[headings[-1].end() :], trusted=trusted)


def _words(sentence: str) -> Markup:
    """Escape a sentence, and set its `names` as code."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(sentence))))
