"""Check and run the homework masters, store their outputs, and write the students' copies.

Usage, from the checkout: .uv/bin/uv run --extra teach python tools/homework.py [hw1 ...]

A faulty master stops the run with the name of its cell, and nothing is written.
"""

import re
import sys
from difflib import get_close_matches
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from nbformat import NotebookNode
from nbgrader.utils import is_grade, is_solution
from refresh import stamp

from rbflab_teach.grading.masters import cell_name, migrated, student_copy

ROOT = Path(__file__).parents[1]
SECRETS = "SOLUTION", "HIDDEN TESTS", "MARK SCHEME"
MARKERS = [f"{end} {secret}" for secret in SECRETS for end in ("BEGIN", "END")]
COMPLAINTS = "Not yet.", "Waiting for your code"  # how a master's self_check reports a failure


class MasterError(Exception):
    """A cell of a master must be corrected before students get their copy."""

    def __init__(self, cell: NotebookNode, problem: str) -> None:
        super().__init__(f"cell {cell_name(cell) or cell.source[:40]!r}: {problem}")


def secret_of(cell: NotebookNode, following: NotebookNode | None) -> str | None:
    """Return what a cell must hide, going by its nbgrader role."""
    if cell.cell_type == "code":
        return "SOLUTION" if is_solution(cell) else "HIDDEN TESTS" if is_grade(cell) else None
    if following and following.cell_type == "markdown" and is_grade(following) and not is_solution(cell):
        return "MARK SCHEME"
    return None


def markers_in(cell: NotebookNode) -> list[str]:
    """Return a cell's markers in order. Refuse a line that is nearly one: nbgrader takes it for text."""
    found = []
    for line in cell.source.splitlines():
        text = line.partition("#")[2] if cell.cell_type == "code" else line
        words = " ".join(re.findall("[A-Za-z]+", text))
        if words in MARKERS and words in line:
            found.append(words)
        elif meant := [m for m in MARKERS if m in line] or get_close_matches(words.upper(), MARKERS, 1, 0.8):
            raise MasterError(
                cell, f"{line.strip()!r} is nearly a marker. Write exactly {meant[0]}, or reword it."
            )
    return found


def check_markers(master: NotebookNode) -> None:
    """Refuse a master in which any cell lacks the markers that its role needs, or has others."""
    for cell, following in zip(master.cells, [*master.cells[1:], None], strict=True):
        found, secret = markers_in(cell), secret_of(cell, following)
        if secret is None and found and cell.cell_type == "markdown" and is_solution(cell):
            secret = "SOLUTION"  # optional here: with no markers, the whole cell is hidden
        if secret is None and found:
            raise MasterError(
                cell, f"{found[0]} does not belong here. Check the cell's role in Create Assignment."
            )
        pair = [f"BEGIN {secret}", f"END {secret}"]
        if secret and found != pair * max(1, len(found) // 2):
            raise MasterError(
                cell, f"it needs {' and then '.join(pair)}, but has {', '.join(found) or 'neither'}."
            )


def check_outputs(master: NotebookNode) -> None:
    """Refuse an executed master that fails one of its own self-checks or hidden tests."""
    for cell in master.cells:
        for output in cell.get("outputs", []):
            if output.output_type == "error":
                raise MasterError(cell, f"it raised {output.ename}: {output.evalue}")
            if output.output_type == "execute_result" and is_grade(cell) and "Marks" not in cell.source:
                # Marks raises an error by itself, and its parts are scaled to the cell's points.
                score, points = output.data["text/plain"], cell.metadata.nbgrader.points
                if re.fullmatch(r"[\d.]+", score) and float(score) != points:
                    raise MasterError(cell, f"the master earns {score} of its {points:g} points.")
            for line in output.get("text", "").splitlines():
                if line.startswith(COMPLAINTS):
                    raise MasterError(cell, f"the master fails its own self-check: {line}")


def checked(path: Path, run: bool = True) -> NotebookNode:
    """Return the master at `path`, run or as stored, or exit with what is wrong in it."""
    master = nbformat.read(path, as_version=4)
    try:
        check_markers(master)
        student_copy(master)  # refuses a duplicate or invalid ID
        if run:
            for test in filter(is_grade, master.cells):
                test.source = migrated(test.source)
            NotebookClient(
                master, timeout=600, record_timing=False, coalesce_streams=True, allow_errors=True
            ).execute()
            stamp(master, path.parents[3])
        check_outputs(master)
    except (MasterError, ValueError) as fault:
        sys.exit(f"{path.name}, {fault}\nThe students' copy is as it was.")
    return master


def handed_out(master: NotebookNode) -> NotebookNode:
    copy = student_copy(master)
    copy.metadata.pop("rbflab", None)  # or a change to a solution would change the students' file
    return copy


def find_masters(root: Path) -> dict[str, Path]:
    return {path.stem: path for path in sorted(root.glob("instructor/source/*/*.ipynb"))}


def main(names: list[str], root: Path = ROOT) -> None:
    paths = find_masters(root)
    if unknown := set(names) - set(paths):
        sys.exit(f"There is no assignment {min(unknown)!r}. Choose from: {', '.join(paths)}.")
    masters = {paths[name]: checked(paths[name]) for name in names or paths}
    copies = {path: handed_out(master) for path, master in masters.items()}
    for path, master in masters.items():
        nbformat.write(master, path)
        copy = Path("notebooks", "homework", path.name)
        nbformat.write(copies[path], root / copy)
        print(f"Wrote {copy}")


if __name__ == "__main__":
    main(sys.argv[1:])
