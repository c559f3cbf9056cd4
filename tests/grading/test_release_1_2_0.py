"""A results folder of release 1.2.0 opens whole.

The archive was made with that release. It holds each blank homework, a right submission made from each, a
roster, and a results folder for hw4. Ann is fully marked. Bo's Question 7 is wrong, and was given 12 by hand.
Cy has one of three marks. Di's Question 1 is a photograph in a code cell's output, and awaits its mark. Flo
sent the blank copy.
"""

import json

import numpy as np
import pytest

from .tiny import grade, grades, mark, page, unpack_release

# isort: split
from rbflab_teach.grading.masters import migrated

DI = "ozdi_14_904_hw4"


@pytest.fixture(autouse=True)
def unpack(tmp_path):
    unpack_release("1_2_0", tmp_path)


def test_its_results_open_with_every_mark_and_comment(tmp_path):
    out = tmp_path / "results"
    before, upload = grades(out), (out / "upload.csv").read_bytes()
    assert [row["total"] for row in before.values()] == ["97.5", "89.5", "74", "90", "0"]
    grade("hw4", tmp_path / "submissions.zip", out, roster=tmp_path / "roster.csv")
    after = grades(out)
    assert list(after) == list(before)
    for student, row in before.items():
        assert {column: after[student][column] for column in row} == row
    assert "Part 2 needs its working." in page(out, "leeann_11_901_hw4")
    assert (out / "upload.csv").read_bytes() == upload
    assert [row["final"] for row in after.values()] == ["yes", "yes", "no", "no", "yes"]
    assert "base64," in (out / after[DI]["feedback"]).read_text(encoding="utf-8")


@pytest.mark.parametrize(("score", "final"), [(0, "no"), (7, "yes")])
def test_the_same_zip_reopens_only_a_0_that_was_given_without_the_photograph(tmp_path, score, final):
    out = tmp_path / "results"
    mark(out, DI, score, question="q1_by_hand", assignment="hw4")
    for expected in final, "yes":
        grade("hw4", tmp_path / "submissions.zip", out)
        assert grades(out)[DI]["final"] == expected
        mark(out, DI, score, question="q1_by_hand", assignment="hw4")


def test_the_opponent_in_its_homework_2_still_has_equal_priors(tmp_path):
    cells = {
        c["id"]: "".join(c["source"])
        for c in json.loads((tmp_path / "blank/hw2.ipynb").read_bytes())["cells"]
    }
    names = {"__name__": "old"}
    exec(migrated(cells["hw2-setup"] + "\n" + cells["hw2-scanner"].partition("@self_check")[0]), names)
    # The classes have the same spread, around 0 and 2. Only with equal priors is 1.1 in the rare one.
    X, y = np.array([[-1.0], [1.0]] * 9 + [[1.0], [3.0]]), np.array([0] * 18 + [1] * 2)
    assert names["contest"](lambda *_: np.array([1]), X, y, np.array([[1.1]]), np.array([0]))[0] == 1
