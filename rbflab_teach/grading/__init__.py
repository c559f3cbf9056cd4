"""Grade a class's notebooks. docs/homework.md describes what goes in and what comes out."""

from pathlib import Path


def grade(
    assignment: str,
    submissions: Path,
    out: Path,
    jobs: int = 1,
    roster: Path | None = None,
    new_master: bool = False,
    column: str | None = None,
    out_of: float | None = None,
    confined: bool = True,
    take_back: bool = False,
) -> None:
    """Grade the notebooks in a folder or a zip; write grades.csv, feedback and a gradebook to `out`."""
    if jobs < 1:
        raise ValueError(f"--jobs must be 1 or more, not {jobs}.")
    if out_of is not None and not 0 < out_of < float("inf"):
        raise ValueError(f"--out-of must be a number above 0, not {out_of:g}.")
    if roster is None and (column is not None or out_of is not None):
        raise ValueError("--column and --out-of are for upload.csv, which needs --roster.")
    # Imported here because nbgrader is an extra that students do not have.
    try:
        from rbflab_teach.grading.batch import Request, grade_class
    except ModuleNotFoundError as error:
        raise ValueError(
            f"Grading needs the 'teach' extra ({error}). In the checkout, run: "
            ".uv/bin/uv run --extra teach rbflab grade ..."
        ) from error
    source, out, roster = submissions.resolve(), out.resolve(), roster and roster.resolve()
    grade_class(
        Request(assignment, source, out, jobs, roster, new_master, column, out_of, confined, take_back)
    )
