"""Instant feedback on an exercise. The site runs this file too, with no library but NumPy."""

import copy
import inspect
import pkgutil
import traceback
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from typing import Any

import numpy as np

from rbflab.explore import _answers

_NOT_GIVEN: Any = object()
_YOUR_TURN = "Your turn: fill in the code above and run this cell again."
CORRECT = "✓ Correct."


@dataclass(frozen=True)
class Exercise:
    """What `check` knows about the exercise that has the solution's name.

    solution  a right answer
    cases     tuples of arguments, small enough to print, that tell right answers from wrong ones
    mistakes  functions that make a common mistake, each under the sentence that names it
    """

    solution: Callable[..., Any]
    cases: Sequence[tuple[Any, ...]]
    mistakes: Mapping[str, Callable[..., Any]] = field(default_factory=dict)

    def verdict(self, function: Callable[..., Any], tolerance: float = 1e-6) -> str:
        """Try a function on every case, and describe the first on which it fails."""
        results = [_attempt(function, case) for case in self.cases]
        for case, got in zip(self.cases, results, strict=True):
            if got is ... or (isinstance(got, tuple) and any(part is ... for part in got)):
                return _YOUR_TURN
            if got is None:
                return "✗ Not yet: your function gives nothing back. Does it end with a `return` line?"
            if isinstance(got, Exception):
                cell = getattr(getattr(function, "__code__", None), "co_filename", None)
                fault = f"your function raised {describe_error(got, cell)}"
            else:
                fault = _difference(got, self.solution(*copy.deepcopy(case)), tolerance)
            if fault:
                lines = [f"✗ Not yet: {fault}", *self._mistakes_behind(results, tolerance)[:1]]
                return "\n".join([*lines, "The input was:", *self._describe_input(case)])
        return CORRECT

    def _mistakes_behind(self, results: list[Any], tolerance: float) -> list[str]:
        """The mistakes that give these very results, on every case."""
        return [
            sentence
            for sentence, mistake in self.mistakes.items()
            if all(
                _alike(got, _attempt(mistake, case), tolerance)
                for got, case in zip(results, self.cases, strict=True)
            )
        ]

    def _describe_input(self, case: tuple[Any, ...]) -> list[str]:
        lines = []
        for name, value in inspect.signature(self.solution).bind(*case).arguments.items():
            start = f"    {name} = "
            if isinstance(value, np.ndarray | np.generic):
                value = np.array2string(np.asarray(value), separator=", ", prefix=start, threshold=100)
            lines.append(f"{start}{value}")
        return lines


@cache
def exercises() -> dict[str, Exercise]:
    """Every exercise in the course, by name."""
    modules = [
        import_module(f"{_answers.__name__}.{m.name}") for m in pkgutil.iter_modules(_answers.__path__)
    ]
    return {exercise.solution.__name__: exercise for module in modules for exercise in module.EXERCISES}


def check(answer: Any, expected: Any = _NOT_GIVEN, tolerance: float = 1e-6) -> None:
    """Say whether an answer is right, and if not, what is wrong with it.

    check(function) tries your function for one of the lessons' exercises on several inputs.
    check(value, expected) compares two numbers or arrays. A value of None or ... means not tried yet.
    """
    print(verdict(answer, expected, tolerance))


def verdict(answer: Any, expected: Any = _NOT_GIVEN, tolerance: float = 1e-6) -> str:
    """What `check` prints."""
    if expected is not _NOT_GIVEN:
        if answer is None or answer is ...:
            return _YOUR_TURN
        fault = _array_difference(answer, expected, tolerance)
        return f"✗ Not yet: {fault}" if fault else CORRECT
    if not callable(answer):
        raise TypeError(
            "Give check the function itself, with no brackets after its name: check(my_function)."
        )
    if (name := getattr(answer, "__name__", repr(answer))) not in exercises():
        raise ValueError(f"No exercise is called {name}. Keep the name that the lesson gave the function.")
    return exercises()[name].verdict(answer, tolerance)


def _attempt(function: Callable[..., Any], case: tuple[Any, ...]) -> Any:
    """The function's result, or the error that it raises. It gets copies, which it is free to change."""
    try:
        with np.errstate(all="ignore"):  # an overflow shows in the result
            return function(*copy.deepcopy(case))
    except Exception as error:
        return error


def describe_error(error: BaseException, cell: str | None) -> str:
    """The error, and the last line that it passed through in the file that holds the student's code."""
    in_cell = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename == cell]
    where = f"\nIt stopped at line {in_cell[-1].lineno}:  {in_cell[-1].line}" if in_cell else ""
    return f"{type(error).__name__}: {str(error).strip()}{where}"


def _alike(one: Any, other: Any, tolerance: float) -> bool:
    if isinstance(one, Exception) or isinstance(other, Exception):
        return repr(one) == repr(other)
    return not _difference(one, other, tolerance)


def _difference(got: Any, want: Any, tolerance: float) -> str:
    """How a result differs from the one wanted, or "" if it does not. A tuple is several results."""
    if not isinstance(want, tuple):
        return _array_difference(got, want, tolerance)
    stacked = isinstance(got, np.ndarray) and got.ndim > 0 and {*map(np.shape, want)} == {got.shape[1:]}
    several = isinstance(got, tuple | list) or stacked
    if not several or len(got) != len(want):
        return (
            f"the function should return {len(want)} results, and yours returns {len(got) if several else 1}."
        )
    for i, (part, wanted) in enumerate(zip(got, want, strict=True), start=1):
        if fault := _difference(part, wanted, tolerance):
            return f"in result {i} of {len(want)}, {fault}"
    return ""


def _shape(array: Any) -> str:
    return f"an array of shape {array.shape}" if array.ndim else "one number"


def _array_difference(answer: Any, expected: Any, tolerance: float) -> str:
    try:
        got, want = np.asarray(answer, dtype=float), np.asarray(expected, dtype=float)
    except (TypeError, ValueError):
        return f"the answer should be a number or one array, and yours is a {type(answer).__name__}."
    if want.ndim == 0 and got.size == 1:
        got = got.reshape(())
    if got.shape != want.shape:
        return f"the answer should be {_shape(want)}, and yours is {_shape(got)}."
    wrong = np.argwhere(~np.isclose(got, want, rtol=tolerance, atol=1e-12, equal_nan=True))
    if len(wrong) == 0:
        return ""
    first = tuple(wrong[0].tolist())
    where = f"entry {list(first)}" if first else "the answer"
    return f"{where} should be {want[first]:.7g}, and yours is {got[first]:.7g}."
