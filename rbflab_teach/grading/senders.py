"""Whose each file is, so that what one student sent makes one row."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from urllib.parse import quote

from nbformat import NotebookNode

from rbflab_teach.grading.intake import Submission
from rbflab_teach.grading.sites import find_owner
from rbflab_teach.grading.submissions import is_assignment, own_cells

# What any student might call a file or a folder.
ANYBODYS = re.compile(
    r"(hw|home|work|assignment|problem|set|ps|exercise|sheet|answer|solution|solved|submission|submitted|"
    r"notebook|lesson|course|rbf|lab|ipynb|zip|untitled|copy|of|my|new|late|final|fixed|corrected|updated|"
    r"done|completed?|version|v|s)+|\d{1,2}"
)


@dataclass
class Entry:
    """A file that has a row in the results."""

    file: Submission
    dispute: str = ""  # why another version may be the one to count
    beside: list[Submission] = field(default_factory=list)  # what the student sent with a notebook
    twins: list[str] = field(default_factory=list)  # other notebooks from the same student

    @property
    def pictures(self) -> dict[str, dict]:
        """Each file that was sent beside the notebook, with its picture if it is one."""
        return {file.student: file.picture for file in self.beside}


def telling_words(name: str, assignment: str) -> set[str]:
    """Return the words of a path that may say whose it is."""
    words = re.findall(r"\d+|[^\W\d_]+", name.casefold().replace(assignment.casefold(), " "))
    return {word for word in words if not ANYBODYS.fullmatch(word)}


def gather(entries: list[Entry], assignment: str, blank: NotebookNode) -> tuple[list[Entry], list[str]]:
    """Return the entries that get a row, with their senders' other files, and the names that were skipped."""
    copies = {entry.file.student for entry in entries if is_assignment(entry.file.cells, blank)}
    owned = {name: _own_folder(name, assignment) for name in copies}
    # A folder that holds somebody else's copy is the class's.
    folders = {
        folder
        for folder in set(owned.values()) - {""}
        if all(own == folder for name, own in owned.items() if name.startswith(folder))
    }
    groups = defaultdict(list)
    for entry in entries:
        groups[_sender(entry.file.student, folders)].append(entry)
    shipped = _in_most_folders([groups[folder] for folder in folders if folder in groups])

    rows: list[Entry] = []
    for sender, group in groups.items():
        notebooks = [entry for entry in group if entry.file.notebook]
        own = [entry for entry in group if entry.file.student in copies]
        is_zip = isinstance(sender, str) and sender not in folders
        one_student = sender and not (is_zip and len(own) > 1)  # or a whole class's zip, put in a folder
        if one_student and own:  # lessons, other assignments and a spare blank copy need no row
            worked = [entry for entry in own if own_cells(entry.file.cells, blank)] or own[:1]
            notebooks = [entry for entry in notebooks if entry in worked or entry.file.problem]
        rows += notebooks
        for entry in group:
            file = entry.file
            if file.notebook:
                entry.twins = [
                    other.file.student for other in notebooks if one_student and other is not entry
                ]
            elif not (takers := [n for n in notebooks if sender or _goes_with(n.file, file, assignment)]):
                rows.append(entry)
            elif file.may_hold_an_answer and file.checksum not in shipped:
                for taker in takers:
                    taker.beside.append(file)
    kept = {file.student for entry in rows for file in (entry.file, *entry.beside)}
    skipped = [entry.file.student for entry in entries if entry.file.student not in kept]
    return sorted(rows, key=lambda entry: entry.file.student), skipped


def _own_folder(name: str, assignment: str) -> str:
    """Return the innermost folder that says whose a notebook is, unless its own name says more."""
    *parts, file = name.split("/")
    if not telling_words(file, assignment) <= telling_words("/".join(parts), assignment):
        return ""
    while parts and not telling_words(parts[-1], assignment):
        parts.pop()
    return "".join(f"{part}/" for part in parts)


def _sender(student: str, folders: set[str]) -> object:
    """Return something that one student's files have in common, if their names tell."""
    if owner := find_owner(student):
        return owner.site, owner.id, owner.name
    archive, inside, _ = student.lower().partition(".zip/")
    return next((folder for folder in folders if student.startswith(folder)), archive if inside else None)


def _in_most_folders(groups: list[list[Entry]]) -> set[str]:
    """Return the checksums of the documents that came with the repository, such as its README."""
    held = Counter(
        each for group in groups for each in {e.file.checksum for e in group if not e.file.picture}
    )
    return {checksum for checksum, count in held.items() if count > max(1, len(groups) / 2)}


def _goes_with(notebook: Submission, file: Submission, assignment: str) -> bool:
    """Return whether a file bears the same student's name as a notebook, or is linked from it."""
    words = telling_words(notebook.student.rpartition("/")[2], assignment)
    named = bool(words) and telling_words(notebook.student, assignment) <= telling_words(
        file.student, assignment
    )
    return (named and file.may_hold_an_answer) or _points_to(notebook, file.student)


def _points_to(notebook: Submission, name: str) -> bool:
    """Return whether a notebook's text shows or links this file."""
    folder = notebook.student[: notebook.student.rfind("/") + 1]
    path = name.removeprefix(folder)
    links = [
        f"{start}{spelling}"
        for start in ("(", '"', "./")
        for spelling in (path, quote(path, errors="replace"))
    ]
    texts = [cell.source for cell in notebook.cells if cell.kind != "code"]
    return name.startswith(folder) and any(link in text for text in texts for link in links)
