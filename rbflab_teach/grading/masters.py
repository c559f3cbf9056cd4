"""Find an assignment's master and make the students' copy of it."""

import hashlib
import re
from copy import deepcopy
from pathlib import Path
from urllib.parse import unquote

import nbformat
from nbformat import NotebookNode
from nbgrader import preprocessors as steps
from nbgrader.nbgraderformat import MetadataValidator, ValidationError
from nbgrader.utils import compute_checksum

from rbflab._course.checkout import find_checkout

PLAIN_CHECKSUM = "rbflab_checksum"  # for a cell with no role, which gets none from nbgrader


def find_master(assignment: str) -> Path:
    """Return the path of an assignment's master in the checkout."""
    checkout = find_checkout()
    masters = {path.stem: path for path in checkout.glob("instructor/source/*/*.ipynb")} if checkout else {}
    if not masters:
        raise FileNotFoundError(
            "There is no instructor/source folder here. The masters are not in the wheel: "
            "run this from your checkout of the course."
        )
    if assignment not in masters:
        raise ValueError(f"There is no assignment {assignment!r}. Choose from: {', '.join(sorted(masters))}.")
    return masters[assignment]


def read_master(path: Path) -> NotebookNode:
    return nbformat.read(path, as_version=4)


def migrated(code: str) -> str:
    """Return a cell's code as it must read today.

    Older masters know hidden.py by its former place, and homework 2's counts on equal priors by default.
    """
    code = code.replace("(reg=0.01).fit(X_train, y_train)", "(reg=0.01, priors=None).fit(X_train, y_train)")
    return code.replace("rbflab._course.grading", "rbflab_teach")


def student_copy(master: NotebookNode, resources: dict | None = None) -> NotebookNode:
    """Return the master without solutions, hidden tests, mark schemes or outputs.

    Given nbgrader's `resources`, also record the tests and their points in that gradebook.
    """
    _check_roles(master)
    notebook = deepcopy(master)
    for step in (
        steps.LockCells(),
        steps.ClearSolutions(),
        steps.ClearOutput(),
        steps.ComputeChecksums(),
        steps.SaveCells(enabled=resources is not None),
        steps.ClearHiddenTests(),
        steps.ClearMarkScheme(enforce_metadata=False, check_attachment_leakage=False),
    ):
        try:
            notebook, _ = step(notebook, resources or {})
        except RuntimeError as error:
            raise ValueError(
                f"The master's markers are wrong ({error}). Run tools/update.py to find the cell."
            ) from error
    for cell in notebook.cells:
        cell.source = cell.source.rstrip()
        if not cell_name(cell):
            cell.metadata[PLAIN_CHECKSUM] = checksum(cell)
        # A picture that was pasted into an answer or a mark scheme outlives its text.
        shown = unquote(cell.source)
        for name, picture in cell.pop("attachments", {}).items():
            if re.search(rf"attachment:{re.escape(name)}(?![\w.-])", shown):
                cell.setdefault("attachments", NotebookNode())[name] = picture
    notebook, _ = steps.ComputeChecksums()(notebook, {})
    return notebook


def _check_roles(master: NotebookNode) -> None:
    names, validator = [cell_name(cell) for cell in master.cells], MetadataValidator()
    for cell, name in zip(master.cells, names, strict=True):
        try:
            if name and names.count(name) > 1:
                raise ValidationError("another cell has the same ID")
            validator.validate_cell(cell)
        except ValidationError as error:
            raise ValueError(
                f"The master's cell {name or cell.source[:40]!r} cannot be used ({error.message}). "
                "In Create Assignment, give each cell its own ID, of letters, digits, - and _."
            ) from error


def checksum(cell: NotebookNode) -> str:
    """Return the checksum that a cell would be handed out with. Typing in the cell does not change it."""
    return compute_checksum(cell) if cell_name(cell) else hashlib.sha256(cell.source.encode()).hexdigest()


def cell_name(cell: NotebookNode) -> str | None:
    """Return the name by which nbgrader knows a cell."""
    return cell.metadata.get("nbgrader", {}).get("grade_id")
