"""The process in which one student's code runs. It is never given a test, an expected value or the seed.

The assignment's given cells have their own namespace here, so a student may reuse their names.
"""

import ast
import builtins
import operator
import os
import re
import sys
import tracemalloc
import warnings
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from rbflab_teach.grading.peer import Peer
from rbflab_teach.hidden import note_borrowing

INSTALLS = re.compile(r"\b(pip[\d.]*|conda|mamba|micromamba|uv|apt|apt-get)\b.*\b(install|uninstall|add)\b")
DEFINITIONS = ast.FunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom


def as_array(value: Any) -> np.ndarray:
    array = np.asarray(value)
    return array.astype(float) if array.dtype == object else array


VERBS: dict[str, Callable] = {
    each.__name__: each
    for each in (operator.call, operator.getitem, getattr, isinstance, iter, next, len, bool, float, as_array)
}


class Worker(Peer):
    def __init__(self) -> None:
        super().__init__()
        self.student_names = self.shell.user_ns
        self.reserved = set(vars(builtins))

    def run_cell(
        self, kind: str, statements: list[ast.stmt], file: str, defines: list[str], answers: list[str]
    ) -> dict:
        if kind == "student":
            return self._run_student(statements, file)
        if kind == "test":  # it comes with no code, and starts the clock for the judge's calls
            warnings.simplefilter("ignore")
            return {}
        self.assignment_names |= {
            k: v for k, v in self.student_names.items() if k in answers or k not in self.reserved
        }
        before = dict(self.assignment_names)
        _, error = self.run_assignment(statements, file)
        new = {
            k: v
            for k, v in self.assignment_names.items()
            if k in defines or k not in before or before[k] is not v
        }
        self.reserved |= new.keys()
        self.student_names |= new
        return {"errors": [] if error is None else [self.describe(error)]}

    def _run_student(self, statements: list[ast.stmt], file: str) -> dict:
        """A statement that fails does not stop those after it."""
        errors = []
        for statement in statements:
            if self.clock.alarms < 2 or isinstance(statement, DEFINITIONS):
                value, error = self.execute(statement, file, self.student_names)
                if error is not None:
                    errors.append(self.describe(error))
                elif value is not None and statement is statements[-1]:
                    self.clock.attempt(lambda value=value: print(repr(value)))  # type: ignore[misc]
        return {"errors": errors[:20]}

    def perform(self, verb: str, args: tuple, keywords: dict, **checks: bool) -> tuple[Any, Any, dict]:
        """Memory and borrowed code can only be watched here, beside the student's code."""
        if verb == "names":
            return {name: self.student_names[name] for name in args if name in self.student_names}, None, {}
        action: Callable = partial(VERBS[verb], *args, **keywords)
        borrowed: list[str] = []
        if checks["borrowing"]:
            action = partial(note_borrowing, action, borrowed)
        if checks["memory"]:
            tracemalloc.stop()
            tracemalloc.start()
        output = self.capture()
        result, error = self.clock.attempt(action)
        _, peak = tracemalloc.get_traced_memory()
        if checks["memory"]:
            tracemalloc.stop()
        if error is not None:
            self.describe(error)  # prints the student's own lines, for the marker
        facts = {"borrowed": borrowed, "peak": peak, "printed": output.text, "late": self.clock.alarms > 0}
        return result, error, facts

    def stand_in(self, number: int, name: str) -> Callable:
        """The judge lends only functions."""

        def function(*args: Any, **keywords: Any) -> Any:
            result, error, _ = self.ask("call", (function, *args), keywords)
            if error is not None:
                raise error
            return result

        function.__name__, vars(function)["_ticket"] = name, number
        return function


def refuse_installs(event: str, args: tuple) -> None:
    if event in ("subprocess.Popen", "os.system") and INSTALLS.search(str(args[:2])):
        raise PermissionError("Packages are not installed in grading.")


if __name__ == "__main__":
    worker = Worker()
    sys.addaudithook(refuse_installs)
    sys.path.append(os.getcwd())  # for a module that the notebook writes
    worker.serve()
