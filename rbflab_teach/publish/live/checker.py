"""Check a student's code in the page. The build runs this file too, to learn which exercises work there."""

import ast
import io
import json
import linecache
import pkgutil
import sys
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from functools import cache
from importlib import import_module
from typing import Any

from rbflab import explore
from rbflab.explore import _answers
from rbflab.explore._mechanism.exercises import describe_error, exercises, verdict

FILE = "your code"
ONLY_NUMPY = "Only NumPy is here, with Python's standard library. To use {}, do the exercise in the notebook."
MOST_PRINTED = 5000  # characters


class OnlyNumPy:
    """Refuses an import of anything else, as a finder at the head of sys.meta_path."""

    def __init__(self) -> None:
        self.allowed = {*sys.stdlib_module_names, "numpy", "rbflab"}

    def find_spec(self, name: str, *_: Any) -> None:
        if name.partition(".")[0] not in self.allowed and not name.startswith("_"):
            raise ImportError(ONLY_NUMPY.format(name))


class Names(dict[str, Any]):
    """A cell's global names. `lacking` are those that the set-up cell defines only in the notebook."""

    lacking: frozenset[str] = frozenset()

    def __missing__(self, name: str) -> None:
        raise NameError(ONLY_NUMPY.format(name)) if name in self.lacking else KeyError(name)


class Printed(io.StringIO):
    """Hands text on at once, so that it shows even if the code never ends."""

    def __init__(self, show: Callable[[str], Any]) -> None:
        super().__init__()
        self.show, self.room = show, MOST_PRINTED

    def write(self, text: str) -> int:
        if text and self.room > 0:
            self.show(text if len(text) < self.room else f"{text[: self.room]}\n(The rest is not shown.)")
            self.room -= len(text)
        return len(text)


def start() -> None:
    """Load the checks. A module of them that needs another library is left out, so that the rest work."""
    finder = OnlyNumPy()
    sys.meta_path.insert(0, finder)
    for module in pkgutil.iter_modules(_answers.__path__, f"{_answers.__name__}."):
        try:
            import_module(module.name)
        except Exception:
            sys.modules[module.name] = type("LeftOut", (), {"EXERCISES": []})  # type: ignore[assignment]
    exercises()
    finder.allowed.remove("rbflab")
    vars(explore)["check"] = verdict


@cache
def _set_up(cell: str) -> Names:
    """The names from those statements of the lesson's set-up cell that can run here."""
    names = Names(__name__="__main__")
    for statement in ast.parse(cell).body:
        code = compile(ast.Module([statement], []), "set-up", "exec")
        try:
            with redirect_stdout(io.StringIO()):
                exec(code, names)
        except Exception:
            nodes = list(ast.walk(statement))
            lost = {it.id for it in nodes if isinstance(it, ast.Name) and isinstance(it.ctx, ast.Store)}
            lost |= {it.asname or it.name.partition(".")[0] for it in nodes if isinstance(it, ast.alias)}
            names.lacking |= lost
            for name in lost:
                names.pop(name, None)
    return names


def run(name: str, code: str, check: str, set_up: str, show: Callable[[str], Any]) -> str:
    """Run the code and then the check, and return the verdict. `show` gets what is printed."""
    linecache.cache[FILE] = len(code), None, [f"{line}\n" for line in code.split("\n")], FILE
    try:
        names = Names(_set_up(set_up), check=verdict)
        names.lacking = _set_up(set_up).lacking
        with redirect_stdout(Printed(show)) as printed, redirect_stderr(printed):
            exec(compile(code, FILE, "exec"), names)
            if name not in names:
                return f"✗ Not yet: your code does not define {name}. Keep the name that the lesson gave."
            return eval(check, names, {"check": verdict})
    except SyntaxError as error:
        where = f"\nIt stopped at line {error.lineno}:  {(error.text or '').strip()}" if error.lineno else ""
        return f"✗ Not yet: Python cannot read your code. {type(error).__name__}: {error.msg}{where}"
    except BaseException as error:  # exit() too
        return f"✗ Not yet: your code raised {describe_error(error, FILE)}"


def trial() -> None:
    """For the build: read a JSON list of answers, and print the list of their verdicts."""
    answers = json.load(sys.stdin)
    start()
    print(json.dumps([run(it["name"], it["code"], it["check"], it["set_up"], len) for it in answers]))
