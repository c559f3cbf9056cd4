"""Say what failed, in words that give no hidden test away.

An error's message can quote a hidden input, so it only chooses among fixed sentences. Names and lines are
shown only if they are in the student's own code.
"""

import builtins
import re
from dataclasses import dataclass

from rbflab_teach.hidden import NO_RETURN

NOT_ATTEMPTED = "Not attempted."
SEE_THE_JUDGE = 'see "What a test can do" in docs/homework.md'
BY_KIND = {
    "OutOfTime": "The code ran out of time. Look for an endless or very slow loop.",
    "EOFError": "The code asked for input(), and nobody is there to type.",
    "SystemExit": "The code called exit(), so it returned no result.",
    "NotImplementedError": "The code still reaches `raise NotImplementedError()`. Delete that line.",
    "SyntaxError": "The code has a syntax error, so Python could not read it.",
    "RecursionError": "The function calls itself without end.",
    "FileNotFoundError": "The code opens a file that is not there. Only the notebook is graded.",
}
HINTS = {
    r"broadcast|core dimension|not aligned|shape.mismatch": "The shapes of two arrays do not fit.",
    r"out of bounds|out of range": "An index is past the end.",
    r"[Ss]ingular matrix|not positive definite": "A matrix cannot be inverted or factored.",
    r"zero-size array|empty sequence": "An array was empty.",
    r"NoneType": "A value was None.",
}
# The messages of the checks in an assignment's set-up cell, which tests written without hidden.py use.
BY_MESSAGE = {
    "The function returned None": NO_RETURN,
    "Expected shape": "The result has the wrong shape.",
    "Write this yourself": "The function calls rbflab or scikit-learn. You were asked to write it yourself.",
}
WRONG = "The result was wrong in at least one test, or the code broke a rule of the question."


@dataclass
class ErrorReport:
    """An error, as the student's process or the judge reports it."""

    kind: str
    message: str = ""
    safe: bool = False  # the message was written for students
    name: str = ""  # the missing variable or module
    place: tuple[int, int] | None = None  # the innermost cell and line that are the student's


def sentence(error: ErrorReport, code: str) -> str:
    """Return what went wrong. `code` is all the code that the student can see."""
    if error.safe:
        return error.message
    name = f" `{error.name}`" if own_name(error, code) else ""
    if error.kind == "ModuleNotFoundError":
        return f"The module{name} is not there. Only the notebook is graded, with the course's packages."
    if error.kind == "NameError":
        return f"The name{name} is not defined. Restart the kernel and run all cells to find out why."
    if error.kind in BY_KIND:
        return BY_KIND[error.kind]
    if error.place is None and error.kind == "AssertionError":
        return next((said for start, said in BY_MESSAGE.items() if error.message.startswith(start)), WRONG)
    if error.place is None and "NoneType" in error.message:
        return NO_RETURN
    if error.place is None and re.search(r"positional argument|is not callable", error.message):
        return "The function cannot be called as the question asks. Keep its name and its arguments."
    if error.place is None:
        return "The result does not have the form that the question asks for. Check its type and its shape."
    kind = (
        error.kind
        if hasattr(builtins, error.kind) or error.kind in ("LinAlgError", "AxisError")
        else "an error"
    )
    hint = next((hint for pattern, hint in HINTS.items() if re.search(pattern, error.message)), "")
    return f"The code raised {kind}. {hint}".strip()


def own_name(error: ErrorReport, code: str) -> bool:
    return bool(error.name) and re.search(rf"\b{re.escape(error.name)}\b", code) is not None
