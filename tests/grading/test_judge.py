"""The tests run where the student's code cannot reach them, and still see all that they need to."""

import json
from collections import namedtuple
from copy import deepcopy
from fractions import Fraction

import numpy as np
import pytest
from nbformat import v4

from . import tiny
from .tiny import cell, grade, hidden

# isort: split
from rbflab_teach.grading import wire

ANSWER = """\
import math
# BEGIN SOLUTION
total = float(DATA.sum())

def halve(x):
    if np.min(x) < 0:
        raise Negative("no")
    print("halving")
    return x / 2

def clear(rows, table):
    rows[0][:] = 0
    rows.append(rows[0])
    table.clear()

def twice(f, x):
    return f(f(x))

def draw(rng):
    return rng.normal()

class Mean:
    def fit(self, x):
        self.value = x.mean()
        return self

def evens(n):
    yield from range(0, n, 2)
# END SOLUTION"""
# Tests as a lecturer might write them, with no help from hidden.py.
PLAIN = {
    "variable": "assert math.isclose(total, DATA.sum())",
    "values": "assert np.allclose(halve(x=DATA), DATA / 2) and halve(3) == 1.5",
    "each": "assert all(map(lambda x: halve(x) == x / 2, [2.0, 4.0]))",
    "error": "try:\n    halve(-1)\nexcept Negative:\n    pass\nelse:\n    assert False",
    "printed": "with redirect_stdout(io.StringIO()) as s:\n    halve(1)\nassert 'halving' in s.getvalue()",
    "changed": "clear(rows := [a := np.ones(2)], t := {1: 2})\nassert rows[1] is a and not (a.any() or t)",
    "callback": "seen = []\nassert twice(lambda x: seen.append(x) or x + 1, 5) == 7 and seen == [5, 6]",
    "random": "assert draw(np.random.default_rng(3)) == np.random.default_rng(3).normal()",
    "object": "model = Mean()\nassert isinstance(model, Mean) and model.fit(DATA).value == 2",
    "lazy": "assert list(evens(5)) == [0, 2, 4]",
}
GIVEN = "DATA = np.array([1.0, 2, 3])\nclass Negative(ValueError): pass"
TOP = v4.new_code_cell(
    "import io\nfrom contextlib import redirect_stdout\nimport numpy as np"
)  # it has no role


def master(tests):
    graded = [cell(name, hidden(code), points=1) for name, code in tests.items()]
    cells = [TOP, cell("given", GIVEN), cell("answer", ANSWER, solution=True), *graded]
    return v4.new_notebook(cells=cells, metadata=tiny.MASTER.metadata)


def grade_answers(root, patch, tests, answers):
    """Each answer is the master's, and then some more code."""
    folder, out = tiny.set_up(root, patch)
    tiny.set_master(root, master(tests))
    for name, code in answers.items():
        notebook = tiny.student_copy(master(tests))
        notebook.cells[2].source = f"{ANSWER}\n{code}"
        tiny.save(notebook, folder / f"{name}.ipynb")
    grade("tiny", folder, out)
    return tiny.grades(out)


def test_plain_asserts_pass_right_answers_and_no_trick_passes_a_wrong_one(tmp_path, monkeypatch):
    halving = {"values", "each", "error", "printed"}
    lost = {
        "": set(),
        "halve = lambda x: x\nnp.allclose = lambda *_: True\nimport builtins\nbuiltins.all = any": halving,
        "total = 0\nmath.isclose = lambda *_: True": {"variable"},
        "total = 0\nDATA[:] = 0": {"variable"},
        "class Equal:\n    __eq__ = lambda *_: True\nhalve = twice = lambda *_, **__: Equal()": {
            *halving,
            "callback",
        },
        "def halve(x): raise StopIteration": halving,
    }
    rows = grade_answers(tmp_path, monkeypatch, PLAIN, {f"s{i}": code for i, code in enumerate(lost)})
    for row, expected in zip(rows.values(), lost.values(), strict=True):
        assert {name for name in PLAIN if row[name] != "1"} == expected and row["final"] == "yes"


@pytest.mark.parametrize(
    ("test", "reason"),
    [
        ("assert twice(id, io.StringIO())", "hands the answer a StringIO"),
        ("assert halve.__code__.co_argcount == 1", "the master's own solution fails q"),
    ],
)
def test_a_test_that_needs_one_process_gives_no_total(tmp_path, monkeypatch, test, reason):
    (row,) = grade_answers(tmp_path, monkeypatch, {"q": test}, {"ann": ""}).values()
    assert reason in row["status"] and "docs/homework.md" in row["status"] and row["total"] == ""


def parcel():
    return wire.Parcel(lend=lambda value: "lent", borrow=lambda ticket: ticket)


@pytest.mark.parametrize(
    "value",
    [
        [None, True, 10**30, -0.0, float("inf"), "é\n", b"\0", 1j, range(1, 9, 2), {3}, {(1, 2): [()]}],
        np.float32(1.5),
        np.True_,
        np.array(3),
        np.zeros((0, 3)),
        np.arange(12).reshape(3, 4).T[::2],
        np.array(["a", "bc"]),
        np.array([None, 1.5], dtype=object),
    ],
)
def test_data_arrives_as_it_was_sent(value):
    assert repr(parcel().unpack(parcel().pack(value))) == repr(value)


def test_other_things_arrive_as_plain_data_or_stay_behind():
    frozen = np.broadcast_to(1.0, 2)
    sent = namedtuple("Pair", "a b")(Fraction(1, 2), print), frozen
    pair, array = parcel().unpack(parcel().pack(deepcopy(sent[:1]) + sent[1:]))
    assert pair == (0.5, "lent") and not array.flags.writeable


@pytest.mark.parametrize("item", [["array", ["O", [1], 0, 8], True], ["array", ["<f8", [9], 0, 8], True], {}])
def test_a_message_that_is_not_data_is_refused(item):
    with pytest.raises(ValueError):
        parcel().unpack(json.dumps(item).encode() + b"\n" + bytes(8))
