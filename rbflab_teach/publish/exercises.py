"""Give an editor to each exercise that can be checked in the page: one whose solution passes a trial."""

import ast
import json
import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

from IPython.core.inputtransformer2 import TransformerManager

from rbflab._course.checkout import PACKAGE
from rbflab.explore._mechanism.exercises import CORRECT
from rbflab_teach.publish import runtime
from rbflab_teach.publish.course import Course
from rbflab_teach.publish.lessons import Lesson, tagged
from rbflab_teach.publish.playground import LIVE

_SOLUTION = re.compile(r"<summary>Solution</summary>.*?```python\n(.*?)```", re.DOTALL)
_REGISTERED = "from rbflab.explore._mechanism.exercises import exercises\n{0} = exercises()['{0}'].solution"
_TRIAL = "import sys; sys.path.insert(0, sys.argv[1]); import checker; checker.trial()"
_NOT_IN_PAGE = (
    "is an exercise that only the notebook checks. In the page, it needs a solution that passes with NumPy "
    "and the set-up cell alone, and its module in _answers may import no other library."
)


def write(course: Course, site: Path, out: Path) -> None:
    """Give each lesson its exercises, and put what runs them in the site. `out` may hold an earlier one."""
    cells = [
        (lesson, position)
        for lesson in course.lessons
        for position, cell in enumerate(lesson.cells)
        if cell.cell_type == "code" and tagged(cell, "exercise")
    ]
    if not cells or not runtime.write(site, out, course.notes):
        return
    shutil.copyfile(LIVE / "worker.js", site / "python" / "worker.js")
    pack_checks(site / "python" / "checks.zip")
    found = [read(lesson, position) for lesson, position in cells]
    answers = [it | {"code": solution(*cell, it)} for cell, it in zip(cells, found, strict=True) if it]
    verdicts = iter(trial(answers, site / "python" / "checks.zip"))
    for (lesson, position), exercise in zip(cells, found, strict=True):
        verdict = next(verdicts) if exercise else "The cell does not end with its one check(name)."
        if verdict == CORRECT:
            lesson.exercises[position] = exercise
        else:
            course.notes.append(f"{lesson.place(position)} {_NOT_IN_PAGE}\n  {verdict.splitlines()[0]}")


def read(lesson: Lesson, position: int) -> dict[str, str]:
    """The name, stub, check and set-up, or nothing unless the cell ends with its one check of a name."""
    source = lesson.cells[position].source
    try:
        last = ast.parse(source).body[-1]
    except (SyntaxError, IndexError):
        return {}
    stub, check = "\n".join(source.split("\n")[: last.lineno - 1]).strip(), ast.unparse(last)
    if not (name := re.match(r"check\((\w+)", check)) or re.search(r"(?m)^\s*check\(", stub):
        return {}
    if not re.search(rf"(?m)^(def {name[1]}\(|{name[1]} *=)", stub):
        return {}
    set_up = next(cell.source for cell in lesson.notebook.cells if cell.cell_type == "code")
    set_up = TransformerManager().transform_cell(set_up)  # a %magic becomes Python
    return {"name": name[1], "stub": stub, "check": check, "set_up": set_up}


def solution(lesson: Lesson, position: int, exercise: dict[str, str]) -> str:
    """The stub, and then the solution that is folded below it, or else the one that `check` knows."""
    shown = ""
    for cell in lesson.notebook.cells[position + 1 :]:
        if cell.cell_type == "code":
            break
        shown += cell.source
    folded = _SOLUTION.search(shown)
    return f"{exercise['stub']}\n{folded[1] if folded else _REGISTERED.format(exercise['name'])}"


def pack_checks(path: Path) -> None:
    """The notebooks' own checks, in a package that imports nothing else."""
    files = [PACKAGE / "_types.py", PACKAGE / "explore/_mechanism/exercises.py"]
    files += sorted(PACKAGE.glob("explore/_answers/*.py"))
    contents = {f"rbflab/{it.relative_to(PACKAGE).as_posix()}": it.read_bytes() for it in files}
    contents |= {f"rbflab/{package}__init__.py": b"" for package in ("", "explore/", "explore/_mechanism/")}
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in (contents | {"checker.py": (LIVE / "checker.py").read_bytes()}).items():
            archive.writestr(zipfile.ZipInfo(name), content)  # with no date, so each build gives the same


def trial(answers: list[dict[str, str]], checks: Path) -> list[str]:
    """The page's verdict on each answer, from a Python of its own that can import only what the page can."""
    with tempfile.TemporaryDirectory() as empty:
        command = [sys.executable, "-c", _TRIAL, str(checks)]
        run = subprocess.run(command, cwd=empty, input=json.dumps(answers).encode(), capture_output=True)
    if run.returncode:
        raise ValueError(f"Python stopped in an exercise:\n{run.stderr.decode(errors='replace')[-2000:]}")
    return json.loads(run.stdout.splitlines()[-1])
