"""A results folder of release 1.2.0 opens whole.

The archive was made with that release. It holds each blank homework, a right submission made from each, a
roster, and a results folder for hw4. Ann is fully marked. Bo's Question 7 is wrong, and was given 12 by hand.
Cy has one of three marks. Di's Question 1 is a photograph in a code cell's output, and awaits its mark. Flo
sent the blank copy.
"""

import tarfile
from pathlib import Path

from rbflab_teach.grading import grade

from .tiny import grades, page


def test_its_results_open_with_every_mark_and_comment(tmp_path):
    with tarfile.open(Path(__file__).with_name("release_1_2_0.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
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
