"""What release 1.0.0 handed out and stored still grades and opens.

The archive was made with that release. It holds each blank homework, a right submission made from each, and
a results folder for two hw1 submissions, with marks and a comment entered by hand. Bo's Question 3 is wrong
and was given 4 by hand; Bo's Question 4 is right, but scored 0 for a failing import at the top of its cell.
"""

from zipfile import ZipFile

import pytest

from .tiny import grade, grades, page, unpack_release

BO = "Bo Li/hw1 (2)"


@pytest.fixture
def old(tmp_path):
    unpack_release("1_0_0", tmp_path)
    return tmp_path


def as_before(rows, before):
    return {student: {key: rows[student][key] for key in row} for student, row in before.items()} == before


def test_its_results_keep_every_mark_and_their_master_until_asked(old, capsys):
    folder, out = old / "submissions", old / "results"
    before, master = grades(out), (out / "source/hw1/hw1.ipynb").read_bytes()
    assert (before["ann"]["total"], before[BO]["total"]) == ("96.5", "60")
    for _ in range(2):
        grade("hw1", folder, out)
        assert as_before(grades(out), before)
        assert "keeps its own" in capsys.readouterr().out
    assert (out / "source/hw1/hw1.ipynb").read_bytes() == master
    assert "Part 3 needs its working." in page(out, "ann")


@pytest.mark.slow
def test_its_marks_stand_with_todays_master(old, capsys):
    out = old / "results"
    before = grades(out)
    grade("hw1", old / "submissions", out, new_master=True)
    rows = grades(out)
    assert "keeps its own" not in capsys.readouterr().out
    assert as_before(rows, {"ann": before["ann"]})
    assert [rows[BO][key] for key in ("q2_strays", "q3_merge", "q4_widths")] == ["6", "4", "10"]


@pytest.mark.slow
def test_late_work_joins_its_results_and_a_changed_file_is_noticed(old):
    folder, out = old / "submissions", old / "results"
    before = grades(out)
    with ZipFile(old / "late.zip", "w") as archive:
        archive.write(old / "right/hw1.ipynb", "cy.ipynb")
    grade("hw1", old / "late.zip", out)
    assert as_before(grades(out), before) and grades(out)["cy"]["total"] == "70"

    ann = folder / "ann.ipynb"
    ann.write_bytes(ann.read_bytes().replace(b" + between", b""))
    grade("hw1", folder, out)
    assert as_before(grades(out), {BO: before[BO]}) and "cy" in grades(out)
    assert grades(out)["ann"]["total"] == "86.5"
