"""The results folder's files: an nbgrader course for one assignment, which the formgrader can open."""

import hashlib
import json
import os
import re
import secrets
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from rbflab_teach.grading.files import write_whole

# What a run may overwrite.
CONTENTS = (
    "grades.csv",
    "summary.html",
    "upload.csv",
    "feedback",
    "autograded",
    "source",
    "received",
    "marked",
)
RELATIVE_DATABASE = 'c.CourseDirectory.db_url = "sqlite:///gradebook.db"\n'
NO_NBGRADER_FEEDBACK = """
def no_feedback(notebook, resources):
    raise RuntimeError("This would show the hidden tests. Run rbflab grade, which writes the feedback.")


c.GenerateFeedback.preprocessors = [no_feedback]
c.CourseDirectory.feedback_directory = ".no-feedback"
"""


def student_id(student: str) -> str:
    """Return a safe folder name for a student. Stored marks hang on it, so it must never change."""
    readable = re.sub(r"\W+", "_", student)[:40]
    return f"{readable}-{hashlib.sha256(os.fsencode(student)).hexdigest()[:8]}"


class Course:
    """The files in a results folder. Nothing is written before `claim`."""

    def __init__(self, root: Path, assignment: str) -> None:
        self.root, self.assignment = root, assignment
        self.database = root / "gradebook.db"
        self.master_path = root / "source" / assignment / f"{assignment}.ipynb"
        taken = [name for name in CONTENTS if (root / name).exists()]
        if taken and not self.database.exists():
            stray = Path(str(root).partition("?")[0])  # where release 1.0.0 put it
            remedy = f"If {stray} is its gradebook, move that to {self.database}. Otherwise give"
            remedy = remedy if stray.is_file() else "Give"
            raise ValueError(f"{root / taken[0]} would be overwritten. {remedy} --out a new folder.")

    @contextmanager
    def claim(self) -> Iterator[None]:
        """Keep other runs out. SQLite's lock works on every system, and ends when its process does."""
        self.root.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(self.root / ".lock", timeout=0)) as lock:
            try:
                lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                    raise
                raise ValueError(
                    f"Another run is grading into {self.root}. Wait until it has ended."
                ) from None
            self._configure_formgrader()
            self.seed = self._read_seed()
            yield

    def _configure_formgrader(self) -> None:
        """Add our settings to those that the lecturer may have made."""
        path = self.root / "nbgrader_config.py"
        config = path.read_text(encoding="utf-8") if path.exists() else ""
        if not config and re.search(r"[?%]", str(self.root)):
            config = RELATIVE_DATABASE
        if "no_feedback" not in config:
            write_whole(path, config + NO_NBGRADER_FEEDBACK)

    def _read_seed(self) -> int:
        path = self.root / "seed.txt"
        if not path.exists():
            write_whole(path, f"{secrets.randbelow(10**9)}\n")
        seed = path.read_text(encoding="utf-8-sig", errors="replace").strip()
        if not seed.isdecimal():
            raise ValueError(f"{path} must hold one whole number, 0 or more, saved as UTF-8.")
        return int(seed)

    def read_ignored(self) -> set[str]:
        path = self.root / "ignore.txt"
        lines = path.read_text(encoding="utf-8-sig", errors="replace").splitlines() if path.exists() else []
        return {line.strip() for line in lines} - {""}

    def notebook_path(self, folder: str) -> Path:
        """`folder` is a student_id."""
        return self.root / "autograded" / folder / self.assignment / f"{self.assignment}.ipynb"

    def read_notebook(self, folder: str) -> NotebookNode | None:
        try:
            return nbformat.v4.to_notebook(json.loads(self.notebook_path(folder).read_bytes()))
        except (FileNotFoundError, ValueError):
            return None

    def write_notebook(self, folder: str, notebook: NotebookNode) -> None:
        write_whole(self.notebook_path(folder), json.dumps(notebook, indent=1))
