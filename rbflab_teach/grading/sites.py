"""Canvas's and Moodle's file names and gradebooks.

The layouts are from the sites' source; docs/homework.md names the files.
"""

import csv
import io
import re
import unicodedata
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from rbflab_teach.grading.files import write_table

FILE_NAMES = {
    "Moodle": re.compile(r"(?P<name>[^_]+)_(?P<id>\d+)_assignsubmission_"),
    "Canvas": re.compile(
        r"(?!(?i:hw|homework)_?\d)(?P<name>[\w\x80-\U0010ffff]*?)"  # \w alone lacks accents and vowel signs
        r"(?P<late>_LATE|_late)?_(?P<id>\d+)_(\d+_|text\.html|link\.html)"
    ),
}
MAX_MEGABYTES = 20
# In a Canvas title, these mark a column that goes with an assignment but is not its grade.
COMPANION = re.compile(
    r"review|correct|resub|revis|redo|retake|late\b|quiz|bonus|extra|optional|draft|survey|feedback|part\b|"
    r"practice|reflect|regrade|make.?up|solution|discussion|peer|self|written|attempt",
    re.IGNORECASE,
)
WORKSHEET_COLUMNS = "Identifier", "Full name", "Grade", "Last modified (grade)"  # any other may be saved too


class Owner(NamedTuple):
    """Whose file it is, according to the name that a course site gave it."""

    site: str
    id: str
    name: str
    late: bool


def find_owner(student: str) -> Owner | None:
    """The outermost name counts: the site chose that one, and the student chose those inside it."""
    parts = student.split("/")
    for i, part in enumerate(parts):
        for site, pattern in FILE_NAMES.items():
            is_file = i == len(parts) - 1 or part.lower().endswith((".zip", ".ipynb"))
            if (site == "Moodle" or is_file) and (found := pattern.match(part)):
                return Owner(site, found["id"], found["name"], bool(found.groupdict().get("late")))
    return None


@dataclass
class Person:
    name: str
    id: str
    row: list[str]
    backwards: str = ""  # the name with the surname first, where a site may write it so

    @property
    def is_test_student(self) -> bool:
        return self.name in ("Student, Test", "Test Student")  # Canvas's own

    @property
    def label(self) -> str:
        return f"{self.name} ({self.id})" if self.id else self.name


class Roster:
    """A gradebook exported from Canvas or Moodle, or a Moodle assignment's grading worksheet."""

    def __init__(
        self, path: Path, assignment: str, column: str | None = None, out_of: float | None = None
    ) -> None:
        header, *rows = _read_table(path)
        rows = [row + [""] * (len(header) - len(row)) for row in rows]
        self.points: float | None = None  # what the site marks it out of
        self.top: list[list[str]] = []
        self.heading: str | None = None  # of the column to fill, unless that is in doubt
        self.columns: list[str] = []
        self.assignment, self.by_name = assignment, False
        if "Section" in header and (
            header[:2] == ["Student", "ID"] or header[:3] == ["LastName", "FirstName", "ID"]
        ):
            self._read_canvas(header, rows, column, out_of)
        elif {"Identifier", "Grade"} <= set(header):
            if "Scale" in header:
                raise ValueError(
                    f"{path} is graded on a scale, so Moodle would skip every number. Set the assignment's "
                    "grade type to Point, and download the worksheet again."
                )
            if column not in (None, "Grade"):
                raise ValueError(f"{path} is a worksheet, whose only column is Grade. Leave --column out.")
            self._read_worksheet(header, rows)
        elif header[0] == "First name" and header[1:2] in (["Last name"], ["Surname"]):
            self._read_moodle_export(header, rows, column or assignment)
        else:
            raise ValueError(
                f"{path} is not a gradebook that Canvas or Moodle exported as CSV, with English headings. "
                "It should start with the columns Student and ID, or Identifier, or First name and Last name."
            )
        if self.points == 0:
            raise ValueError(
                f"In {path}, the column {self.heading} is worth 0 points. Set its points in {self.site}, "
                "and export the roster again."
            )
        if self.points and out_of and self.points != out_of:
            raise ValueError(
                f"In {path}, {self.heading} is out of {self.points:g}, not {out_of:g}. Leave --out-of out, "
                "or change the maximum on the site and export again."
            )
        self.points = self.points or out_of
        self.readings: dict[str, list[Person]] = defaultdict(list)
        for person in self.people:
            for letters in {_letters(person.name), _letters(person.backwards)}:
                self.readings[letters].append(person)

    def _read_canvas(
        self, header: list[str], rows: list[list[str]], column: str | None, out_of: float | None
    ) -> None:
        self.site, self.column = "Canvas", header.index("Section") + 1
        id_column = header.index("ID")
        self.columns = [name for name in header[self.column :] if re.search(r" \(\d+\)$", name)]
        self.heading = _choose_column(self.columns, self.assignment, column)
        # No other assignment's column is kept, so that an old export cannot overwrite newer grades.
        self.top = [[*header[: self.column], self.heading or ""]]
        stated = next((row for row in rows if "Points Possible" in row[0]), None)
        if self.heading in self.columns and stated:
            self.top.append([*stated[: self.column], stated[header.index(self.heading)]])
            self.points = _number(self.top[1][-1])
        elif self.heading not in self.columns and out_of:
            self.top.append(["    Points Possible", *[""] * (self.column - 1), f"{out_of:g}"])
        self.people = [
            Person(", ".join(row[:id_column]), row[id_column], [*row[: self.column], ""])
            for row in rows
            if row[id_column].isdecimal()
        ]

    def _read_worksheet(self, header: list[str], rows: list[list[str]]) -> None:
        kept = [i for i, name in enumerate(header) if name in WORKSHEET_COLUMNS]
        self.site, self.heading, self.top, self.people = "Moodle", "Grade", [[header[i] for i in kept]], []
        self.column = self.top[0].index("Grade")
        for row in rows:
            cells = {name.lower(): cell for name, cell in zip(header, row, strict=False)}
            self.points = _number(cells.get("maximum grade", ""))
            name = cells.get("full name", "Participant")
            self.people.append(Person(name, re.sub(r"\D", "", cells["identifier"]), [row[i] for i in kept]))

    def _read_moodle_export(self, header: list[str], rows: list[list[str]], heading: str) -> None:
        """This export lacks the numbers that are in the file names, so people are found by name."""
        known = "First name", "Last name", "Surname", "ID number", "Username", "Email address"
        kept = [i for i, name in enumerate(header) if name in known]
        self.site, self.column, self.heading, self.by_name = "Moodle", len(kept), heading, True
        self.top = [[*(header[i] for i in kept), heading]]
        self.people = [
            Person(f"{row[0]} {row[1]}", "", [*(row[i] for i in kept), ""], f"{row[1]} {row[0]}")
            for row in rows
        ]

    def find(self, owner: Owner | None) -> Person | None:
        """Return the one person whose file this is, if that is certain."""
        if owner is None or owner.site != self.site:
            return None
        # A Moodle group's number can equal some student's, so there the name must agree too.
        number_is_enough = self.site == "Canvas" or owner.name == "Participant"  # anonymous marking
        fitting = self.people if number_is_enough else self.readings.get(_letters(owner.name), [])
        if number_is_enough or not self.by_name:
            fitting = [person for person in fitting if person.id == owner.id]
        return fitting[0] if len(fitting) == 1 else None

    def write(self, path: Path, totals: list[tuple[Person, float]], out_of: float) -> None:
        """Write the file to upload. It has no row for anyone else, since an empty cell can erase a grade."""
        table = list(self.top)
        for person, total in totals:
            table.append(list(person.row))
            table[-1][self.column] = f"{round(total * (self.points or out_of) / out_of, 2):g}"
        write_table(path, table, "utf-8")  # Canvas's importer does not expect a byte-order mark


def _choose_column(columns: list[str], assignment: str, wanted: str | None) -> str | None:
    """Return the heading of a Canvas column, or the assignment's name for a new one, or None if in doubt."""
    titles = {name: name.rpartition(" (")[0].strip() for name in columns}
    if wanted is not None:
        named = [n for n in columns if wanted.strip().casefold() in (n.casefold(), titles[n].casefold())]
        if len(named) == 1 or (not named and wanted == assignment):
            return named[0] if named else assignment
        raise ValueError(
            f"--column must name just one of the roster's columns: {'; '.join(columns) or assignment}."
        )

    own = similar = re.escape(assignment)
    if numbered := re.fullmatch(r"hw(\d+)", assignment):
        n = int(numbered[1])
        own = rf"(hw|home ?work)[\W_]*0*{n}"
        kinds = r"h\.?w|home ?work|assign\w*|problem ?set|p?set|ps|exercises?|sheet|coursework|task|a"
        words = ["one|i", "two|ii", "three|iii", "four|iv", "five|v"][n - 1 : n]
        similar = rf"({kinds})[\W_]*(no\W*)?(0*{n}(?![.,]?\d)|({'|'.join([str(n), *words])})\b)"
    exact = [name for name in columns if re.fullmatch(own, titles[name], re.IGNORECASE)]
    alike = [name for name in columns if re.search(rf"(?<![^\W_]){similar}", titles[name], re.IGNORECASE)]
    if len(exact) == 1:
        return exact[0]
    if len(alike) == 1 and not COMPANION.search(title := titles[alike[0]]):
        with_subject = rf"(.*[:–—-] *)?{own}( *[:(–—]| +-|\. ).*|.*[:–—-] *{own}"
        return alike[0] if re.fullmatch(with_subject, title, re.IGNORECASE) else None
    return None if alike else assignment


def _read_table(path: Path) -> list[list[str]]:
    if not path.is_file():
        raise FileNotFoundError(
            f"There is no file {path}. Give --roster the gradebook that your site exports."
        )
    if path.stat().st_size > MAX_MEGABYTES * 1e6:
        raise ValueError(f"{path} is over {MAX_MEGABYTES} MB. Give --roster the gradebook, exported as CSV.")
    data = path.read_bytes()
    try:
        text = data.decode("utf-16" if data.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig")
    except UnicodeError:
        text = data.decode("cp1252", errors="replace")  # saved again by Excel
    separator = re.search(r"[,;\t]|$", text)[0] or ","  # type: ignore[index]
    try:
        rows = [row for row in csv.reader(io.StringIO(text, newline=""), delimiter=separator) if any(row)]
    except csv.Error:
        rows = []
    return rows or [[""]]


def _letters(name: str) -> str:
    """Return a name without the punctuation that a site drops from file names."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", name).casefold())


def _number(text: str) -> float | None:
    try:
        return float(text.replace(",", "."))
    except ValueError:
        return None
