"""What release 1.1.0 handed out and stored still grades and opens.

The archive was made with that release. It holds each blank homework, a right submission made from each, and
a results folder for hw4 with marks and a comment entered by hand. That folder received a zip, and then a
folder with the corrected copy of Cy's damaged file. Bo's Question 7 is wrong and was given 12 by hand. Flo
sent the blank copy. Two totals are wrong: Di answered Question 1 at the top of the notebook, and Ed's
Question 2 is right but starts with `from __future__ import annotations`.
"""

import shutil
from zipfile import ZipFile

import pytest

from .tiny import grade, grades, mark, page, unpack_release, written, zipped

ANN, BO, CY = "leeann_11_901_hw4", "libo_12_902_hw4", "ngcy_13_903_hw4"
DI, ED, FLO = "ozdi_14_904_hw4", "poed_15_905_hw4", "rayflo_16_906_hw4"


@pytest.fixture
def old(tmp_path):
    unpack_release("1_1_0", tmp_path)
    return tmp_path


def right_rows(out):
    return [grades(out)[student] | {"final": ""} for student in (ANN, BO, CY, FLO)]


def test_its_results_open_whole_and_the_wrong_totals_are_corrected_and_listed(old, capsys):
    out = old / "results"
    before = right_rows(out)
    assert [row["total"] for row in before] == ["97.5", "89.5", "97.5", "0"]
    grade("hw4", old / "submissions.zip", out)
    moved = [line for line in capsys.readouterr().out.splitlines() if "has changed: " in line]
    assert len(moved) == 2 and DI in moved[0] and ED in moved[1]
    assert (grades(out)[ED]["total"], grades(out)[ED]["status"]) == ("97.5", "graded")
    assert grades(out)[DI]["status"] == "awaiting marks: q1_by_hand" and "w0 = 17" in page(out, DI)
    assert right_rows(out) == before and "Part 2 needs its working." in page(out, ANN)

    mark(out, DI, 10, question="q1_by_hand", assignment="hw4")
    with ZipFile(old / "submissions.zip") as archive:
        download = zipped({name: archive.read(name) for name in archive.namelist()})
    for source in written(old / "later.zip", download), old / "corrections":
        grade("hw4", source, out)
        assert right_rows(out) == before
    assert (grades(out)[DI]["total"], grades(out)[DI]["status"]) == ("97.5", "graded")


@pytest.mark.slow
def test_its_marks_stand_when_all_is_run_afresh_with_todays_master(old):
    out = old / "results"
    before = right_rows(out)
    shutil.rmtree(out / "autograded")
    grade("hw4", old / "corrections", out, new_master=True)
    assert right_rows(out) == before


def test_its_master_still_runs_with_the_old_name_of_the_hidden_helpers(old):
    out = old / "results"
    assert b"rbflab._course.grading.hidden" in (out / "source/hw4/hw4.ipynb").read_bytes()
    (out / "ignore.txt").write_text(ED, encoding="utf-8")
    (old / "late").mkdir()
    shutil.copy(old / "right/hw4.ipynb", old / "late/gus.ipynb")
    grade("hw4", old / "late", out)
    assert grades(out)["gus"]["total"] == "70"
    assert grades(out)[CY]["total"] == "97.5"  # a second folder does not drop the first one's student
