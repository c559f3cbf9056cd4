"""The process that holds the tests, the seed and the score. No student's code ever runs in it.

It runs its own copy of the given cells. Of the student's names it takes only those that the master's answers
define: data as a copy, and anything else as a stand-in. One judge serves many notebooks, one after another.
"""

import ast
import numbers
import os
import sys
import tempfile
import traceback
import tracemalloc
import warnings
from functools import partial, partialmethod
from typing import Any

import numpy as np

from rbflab_teach.grading.peer import Peer
from rbflab_teach.grading.session import NotData
from rbflab_teach.hidden import BORROWED, Marks


class Judge(Peer):
    def __init__(self) -> None:
        super().__init__()
        self.folder = os.getcwd()
        self.mentioned: set[str] = set()
        sys.path.append("")  # for a module that a given cell writes

    def run_cell(
        self, kind: str, statements: list[ast.stmt], file: str, defines: list[str], answers: list[str]
    ) -> dict:
        if kind == "new notebook":
            self.assignment_names, self.lent, self.mentioned = {"__name__": "__main__"}, [], set()
            tracemalloc.stop()
            os.chdir(tempfile.mkdtemp(dir=self.folder))
            return {}
        warnings.simplefilter("ignore")
        np.seterr(all="ignore")
        self.mentioned |= {n.id for each in statements for n in ast.walk(each) if isinstance(n, ast.Name)}
        if wanted := sorted(self.mentioned.intersection(answers)):
            found, _, _ = self.ask("names", tuple(wanted), {})
            self.assignment_names |= {name: found[name] for name in wanted if name in found}
        value, error = self.run_assignment(statements, file)
        reply: dict[str, Any] = {"errors": [] if error is None else [self.describe(error)]}
        if error is not None:  # parts that had passed by then still count
            frames = traceback.walk_tb(error.__traceback__)
            held = (v for frame, _ in frames for v in frame.f_locals.values())
            value = next((v for v in held if isinstance(v, Marks)), None)
        if isinstance(value, Marks):
            reply["notes"] = value.notes
            reply["parts"] = [
                [part.label, part.points, part.earned, part.error and self.describe(part.error)]
                for part in value.parts
            ]
        elif isinstance(value, numbers.Real) and not isinstance(value, bool):
            reply["value"] = float(value)
        return reply

    def lend(self, value: Any) -> list:
        if not callable(value):
            raise NotData(type(value).__name__)
        return super().lend(value)

    def stand_in(self, number: int, name: str) -> "Remote":
        return Remote(self, number, name)

    def perform(self, verb: str, args: tuple, keywords: dict, **checks: bool) -> tuple[Any, Any, dict]:
        """The student's code may call a function that a test has passed to it, and do nothing else here."""
        if verb != "call" or isinstance(args[0], Remote) or not callable(args[0]):
            return None, TypeError("A test's function can only be called."), {}
        return *self.clock.attempt(partial(args[0], *args[1:], **keywords)), {}

    def have_done(self, verb: str, args: tuple, keywords: dict) -> Any:
        """Act on a student's object. A test that watches this process sees what happened in the other."""
        checks = {"borrowing": bool(sys.gettrace() or sys.getprofile()), "memory": tracemalloc.is_tracing()}
        held, peak = tracemalloc.get_traced_memory()
        result, error, facts = self.ask(verb, args, keywords, **checks)
        sys.stdout.write(facts["printed"])
        self.clock.alarms += bool(facts["late"] and not self.clock.alarms)
        for package in filter(BORROWED.__contains__, facts["borrowed"]):
            eval("None", {"__name__": package, "__package__": package})  # a frame of that package
        if checks["memory"]:
            tracemalloc.reset_peak()
            lacking = max(peak, held + facts["peak"]) - tracemalloc.get_traced_memory()[0]
            np.empty(max(lacking, 0), np.uint8)  # counted, though never touched
        if isinstance(error, StopIteration) and verb != "next":  # it would end a test's own loop early
            raise RuntimeError from error
        if error is not None:
            raise error
        return result


class Remote:
    """A student's function, or any other object that is not data. It has no say in a comparison."""

    def __init__(self, judge: Judge, number: int, name: str) -> None:
        self._judge, self._ticket, self.__name__ = judge, number, name

    def _do(self, verb: str, /, *args: Any, **keywords: Any) -> Any:
        return self._judge.have_done(verb, (self, *args), keywords)

    __call__ = partialmethod(_do, "call")
    __getitem__ = partialmethod(_do, "getitem")
    __iter__ = partialmethod(_do, "iter")
    __next__ = partialmethod(_do, "next")
    __len__ = partialmethod(_do, "len")
    __bool__ = partialmethod(_do, "bool")
    __float__ = partialmethod(_do, "float")

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):  # NumPy would take __array_interface__ for an address in this process
            raise AttributeError(name)
        return self._do("getattr", name)

    def __array__(self, dtype: Any = None, copy: Any = None) -> np.ndarray:
        return np.asarray(self._do("as_array"), dtype)

    def __instancecheck__(self, instance: Any) -> bool:
        return self._judge.have_done("isinstance", (instance, self), {})

    def __deepcopy__(self, memo: dict) -> "Remote":
        return self


if __name__ == "__main__":
    Judge().serve()
