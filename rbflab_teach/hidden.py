"""What a master's hidden tests use to give points part by part, and to say safely what failed.

    def hidden_tests():
        from rbflab_teach.hidden import Marks, call, expect

        marks = Marks()

        @marks.part("Ordinary numbers", 7)
        def main():
            x = marks.rng.normal(size=5)
            expect(call(halve, x), x / 2)

        @marks.part("Whole numbers", 3, needs=main)
        def whole():
            expect(call(halve, np.array([3])), [1.5], "An odd number was rounded.")

        return marks

    hidden_tests()

Students read the labels, the notes and the sentences given to `expect` and `require`, so put no hidden input
in them. They never see an exception's message or an `assert`'s.

In grading, the tests run apart from the student's code, and can hand it only data and functions.
"""

import os
import sys
from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass
from functools import partial
from types import FrameType
from typing import Any

import numpy as np

BORROWED = {"rbflab": "rbflab", "sklearn": "scikit-learn"}
NO_RETURN = "The function returned None. Is a `return` missing?"
NOT_TESTED = "Not tested"
WRONG_VALUES = "The result has the right shape, but wrong values."


class Failed(AssertionError):
    """A check failed. Its message is safe to show to the student."""


@dataclass
class Part:
    """The outcome of one part of a question."""

    label: str
    points: float
    earned: float = 0
    error: BaseException | None = None


class Marks:
    """The parts of one question. As a test cell's last value, it is the question's score."""

    def __init__(self) -> None:
        self.rng = np.random.default_rng(int(os.environ.get("RBFLAB_SEED", "1")))
        self.parts: list[Part] = []
        self.notes: list[str] = []

    def part(self, label: str, points: float, needs: Part | None = None) -> Callable[[Callable], Part]:
        """Run the decorated test at once. It earns `points`, or the number that it returns.

        The parts share the cell's points in proportion. If the part that it `needs` earned nothing, it is
        not run. Outside grading a failure is raised, so that a master which fails cannot be released.
        """

        def run(test: Callable[[], float | None]) -> Part:
            part = Part(label, points)
            self.parts.append(part)
            grading = os.environ.get("NBGRADER_EXECUTION") == "autograde"
            try:
                if needs is not None:
                    require(needs.earned > 0, f'{NOT_TESTED}, because "{needs.label}" must pass first.')
                earned = test()
                part.earned = points if earned is None else float(earned)
                if not grading:
                    require(part.earned >= points, f'"{label}" earns only {part.earned:g} of {points:g}.')
            except BaseException as error:  # a time-out and exit() cost this part too, and no more
                if not grading:
                    raise
                part.error = error
            return part

        return run

    def note(self, sentence: str) -> None:
        """Add a sentence to the student's feedback, whatever the score."""
        self.notes.append(sentence)

    @property
    def total(self) -> float:
        return sum(part.earned for part in self.parts)

    def __repr__(self) -> str:
        return f"{self.total:g}"  # nbgrader's own commands read a score from this


def require(condition: object, sentence: str) -> None:
    """Fail, with a sentence for the student, unless the condition holds."""
    if not condition:
        raise Failed(sentence)


def call(function: Callable, *args: Any, copy: bool = True) -> Any:
    """Call a student's function on copies of args. Fail if it returns None or uses rbflab or scikit-learn."""
    used: list[str] = []
    result = note_borrowing(partial(function, *(deepcopy(args) if copy else args)), used)
    if used:
        raise Failed(f"The function calls {BORROWED[used[0]]}. The question asks you to write it yourself.")
    require(result is not None, NO_RETURN)
    return result


def note_borrowing(action: Callable[[], Any], used: list[str]) -> Any:
    """Return the action's result, and add to `used` the first package in BORROWED that it calls."""

    def watch(frame: FrameType, *_: object) -> None:
        package = str(frame.f_globals.get("__name__")).partition(".")[0]
        if package in BORROWED and not used and not _importing(frame):
            used.append(package)

    before = sys.gettrace()
    sys.settrace(watch)
    try:
        return action()
    finally:
        sys.settrace(before)


def _importing(frame: FrameType | None) -> bool:
    """Return whether a frame runs as part of an import, which by itself borrows nothing."""
    while frame and frame.f_code is not note_borrowing.__code__:
        if frame.f_code.co_name == "_find_and_load":
            return True
        frame = frame.f_back
    return False


def shaped(got: Any, shape: tuple[int, ...]) -> np.ndarray:
    """Return a result as an array of floats. Fail, without giving sizes away, unless it has this shape."""
    require(got is not None, NO_RETURN)
    try:
        array = np.asarray(got, dtype=float)
    except (TypeError, ValueError):
        raise Failed("The result is not a number or an array of numbers.") from None
    if array.ndim != len(shape):
        raise Failed(f"The result has the wrong shape: it is {array.ndim}-D, and should be {len(shape)}-D.")
    if array.shape != tuple(shape):
        swapped = array.shape[::-1] == tuple(shape)
        raise Failed(f"The result has the wrong shape{': rows and columns are swapped' if swapped else ''}.")
    return array


def expect(
    got: Any,
    want: Any,
    sentence: str = "",
    rtol: float = 1e-5,
    atol: float = 1e-6,
    mistakes: dict[str, Any] | None = None,
) -> None:
    """Fail unless got equals want up to round-off. `sentence` says what is wrong, but never why.

    `mistakes` holds a sentence for each known cause, with the result that it gives.
    """
    array = shaped(got, np.shape(want))
    if not np.allclose(array, np.asarray(want, dtype=float), rtol=rtol, atol=atol):
        for cause, result in (mistakes or {}).items():
            require(not np.allclose(array, result, rtol=1e-3, equal_nan=True), f"{sentence} {cause}".strip())
        if not np.isfinite(array).all():
            raise Failed(f"The result holds NaN or infinity. {sentence}".strip())
        raise Failed(sentence or WRONG_VALUES)


def unpack(result: Any, count: int) -> tuple:
    """Return the things that a function returned together. Fail unless there are `count` of them."""
    items = tuple(result) if np.iterable(result) else ()
    require(len(items) == count, f"The function should return {count} things, in its docstring's order.")
    return items
