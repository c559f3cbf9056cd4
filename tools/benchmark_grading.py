"""Time `rbflab grade` on classes of complete, correct submissions, and check every grade.

One row alone: python tools/benchmark_grading.py ASSIGNMENT STUDENTS JOBS
"""

import csv
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import psutil

ROOT = Path(__file__).parents[1]
RUNS = [("hw1", 30, 1), ("hw1", 30, 2), ("hw3", 300, 2)]


def write_class(assignment: str, path: Path, students: int) -> None:
    """Write a zip as Canvas does, with a copy of the master for each student."""
    with ZipFile(path, "w", ZIP_DEFLATED) as archive:
        for i in range(students):
            master = ROOT / "instructor" / "source" / assignment / f"{assignment}.ipynb"
            archive.write(master, f"student_{i}_{i}_{assignment}.ipynb")


def measure(*arguments: object) -> tuple[float, float]:
    """Return the command's seconds, and the most megabytes that it and its workers held at once."""
    command = [sys.executable, "-m", "rbflab", "grade", *map(str, arguments)]
    start, peak = time.perf_counter(), 0
    with psutil.Popen(command, cwd=ROOT, stdout=sys.stderr) as process:
        while process.poll() is None:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_info().rss for member in family))
            time.sleep(0.2)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return time.perf_counter() - start, peak / 1e6


def row(assignment: str, students: int, jobs: int) -> tuple[str, float]:
    with tempfile.TemporaryDirectory() as temporary:
        source, out = Path(temporary, "class.zip"), Path(temporary, "out")
        write_class(assignment, source, students)
        first, peak = measure(assignment, source, "--out", out, "--jobs", jobs)
        again, _ = measure(assignment, source, "--out", out, "--jobs", jobs)
        with (out / "grades.csv").open(encoding="utf-8-sig", newline="") as file:
            full = sum(each["total"] == "70" for each in csv.DictReader(file))
    cells = assignment, f"{full} of {students}", jobs, f"{first:.0f} s", f"{again:.0f} s", f"{peak:.0f} MB"
    return f"| {' | '.join(map(str, cells))} |", first


def table() -> str:
    lines, seconds = zip(*(row(*run) for run in RUNS), strict=True)
    head = "| Assignment | Full points | Jobs | First run | Run again | Peak memory |", "|---" * 6 + "|"
    return "\n".join([*head, *lines, "", f"Two jobs are {seconds[0] / seconds[1]:.2f} times as fast as one."])


if __name__ == "__main__":
    print(row(sys.argv[1], int(sys.argv[2]), int(sys.argv[3]))[0] if sys.argv[1:] else table())
