"""Time `rbflab grade` on a class of submissions for each assignment.

Every submission is a complete, correct notebook, except that every tenth has an endless loop in one answer.
"""

import csv
import subprocess
import sys
import sysconfig
import tempfile
import time
from pathlib import Path

import nbformat

ROOT = Path(__file__).parents[1]


def write_class(master: Path, folder: Path, students: int) -> None:
    folder.mkdir()
    for i in range(1, students + 1):
        notebook = nbformat.read(master, as_version=4)
        if i % 10 == 0:
            answer = next(cell for cell in notebook.cells if "# BEGIN SOLUTION" in cell.source)
            answer.source = answer.source.replace("# BEGIN SOLUTION", "while True: pass")
        nbformat.write(notebook, folder / f"student {i}.ipynb")


def time_grading(assignment: str, folder: Path, out: Path) -> float:
    command = [Path(sysconfig.get_path("scripts"), "rbflab"), "grade", assignment, folder, "--out", out]
    start = time.perf_counter()
    subprocess.run(command, cwd=ROOT, stdout=sys.stderr, check=True)
    return time.perf_counter() - start


def table(students: int = 30) -> str:
    lines = [
        "| Assignment | Graded | With an endless loop | First run | Run again |",
        "|---|---|---|---|---|",
    ]
    for name in ["hw1", "hw2", "hw3"]:
        with tempfile.TemporaryDirectory() as temporary:
            folder, out = Path(temporary, "in"), Path(temporary, "out")
            write_class(ROOT / "instructor" / "source" / name / f"{name}.ipynb", folder, students)
            first, again = (time_grading(name, folder, out) for _ in range(2))
            with (out / "grades.csv").open(encoding="utf-8-sig", newline="") as file:
                graded = sum(row["total"] != "" for row in csv.DictReader(file))
        loops = students // 10
        lines.append(f"| {name} | {graded} of {students} | {loops} | {first:.0f} s | {again:.0f} s |")
    return "\n".join(lines)
