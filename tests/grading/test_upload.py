"""The file to upload, for a total of 43 out of 100 and each roster in rosters/."""

from pathlib import Path
from types import SimpleNamespace

import pytest

from . import tiny

# isort: split
from rbflab._course import cli
from rbflab_teach.grading.sites import Roster, find_owner
from rbflab_teach.grading.upload import write_upload

ROSTERS = Path(__file__).with_name("rosters")
ANN = "leeann_11_901_hw1"


@pytest.fixture
def upload(tmp_path, capsys):
    def run(roster, student, **options):
        """Return the table, if one was written, and what was printed."""
        marks, path = [SimpleNamespace(points=100)], tmp_path / "upload.csv"
        row = SimpleNamespace(student=student, owner=find_owner(student), final=True, total=43, marks=marks)
        write_upload(path, Roster(ROSTERS / roster, "hw1", **options), [row])
        return path.exists() and tiny.table(path), capsys.readouterr().out

    return run


def last_column(table):
    return [row[-1] for row in table]


def test_canvas_fills_the_exact_title_and_misses_no_test_student(upload):
    table, said = upload("canvas_two.csv", ANN)
    assert last_column(table) == ["hw1 (1)", "10.00", "4.3"] and "Missing" not in said


def test_canvas_lists_the_columns_when_in_doubt(upload):
    table, said = upload("canvas_other.csv", ANN)
    assert not table and "Assignment 1: RBF networks (1); Homework 1 peer review (2)" in said


@pytest.mark.parametrize(
    ("options", "column"),
    [
        ({"column": "Assignment 1: RBF networks"}, ["Assignment 1: RBF networks (1)", "10.00", "4.3"]),
        (
            {"column": "homework 1 peer review (2)", "out_of": 5},
            ["Homework 1 peer review (2)", "5.00", "2.15"],
        ),
        ({"column": "hw1"}, ["hw1", "43"]),
        ({"column": "hw1", "out_of": 20}, ["hw1", "20", "8.6"]),
    ],
)
def test_canvas_fills_the_column_that_is_named(upload, options, column):
    assert last_column(upload("canvas_other.csv", ANN, **options)[0]) == column


@pytest.mark.parametrize(
    ("roster", "options", "words"),
    [
        ("canvas_other.csv", {"column": "Assignment 1"}, "RBF networks"),
        ("canvas_two.csv", {"out_of": 20}, "out of 10, not 20"),
        ("moodle_sheet.csv", {"column": "Feedback comments"}, "worksheet"),
        ("moodle_scale.csv", {}, "scale"),
    ],
)
def test_what_would_put_a_wrong_number_in_the_site_is_refused(upload, roster, options, words):
    with pytest.raises(ValueError, match=words):
        upload(roster, ANN, **options)


def test_a_column_worth_nothing_is_refused_whatever_the_options(tmp_path):
    roster = tiny.written(
        tmp_path / "r.csv", (ROSTERS / "canvas_two.csv").read_text().replace("10.00", "0.00")
    )
    for out_of in None, 10:
        with pytest.raises(ValueError, match="worth 0 points. Set its points in Canvas"):
            Roster(roster, "hw1", out_of=out_of)


def test_moodles_worksheet_has_no_column_of_comments(upload):
    assert upload("moodle_sheet.csv", "Bo Li_22_assignsubmission_file/hw1")[0] == [
        ["Identifier", "Full name", "Grade", "Last modified (grade)"],
        ["Participant 22", "Bo Li", "4.3", "-"],
    ]


@pytest.mark.parametrize("name", ["Li, Yang", "Li Yang", "Yang Li"])
def test_moodles_gradebook_matches_no_name_with_two_readings(upload, name):
    table, said = upload("moodle_surname_first.csv", f"{name}_22_assignsubmission_file/hw1")
    assert len(table) == 1 and "worksheet" in said


@pytest.mark.parametrize("name", ["Ann Lee", "Lee, Ann"])
def test_moodles_gradebook_is_out_of_100_unless_told(upload, name):
    student = f"{name}_21_assignsubmission_file/hw1"
    table, said = upload("moodle_surname_first.csv", student)
    assert (
        table[1] == ["Ann", "Lee", "", "a@example.org", "43"] and "out of 100" in said and "--out-of" in said
    )
    assert last_column(upload("moodle_surname_first.csv", student, out_of=10)[0]) == ["hw1", "4.3"]


def test_the_command_takes_the_column_and_its_maximum(tmp_path, monkeypatch):
    folder, out = tiny.set_up(tmp_path, monkeypatch)
    tiny.save(tiny.solved(why=None), folder / "Ann Lee_21_assignsubmission_file/tiny.ipynb")
    command = ["grade", "tiny", str(folder), "--out", str(out), "--column", "Week 1", "--out-of", "5"]
    command.append("--no-confined")
    with pytest.raises(SystemExit):
        cli.main(command)  # with no roster
    cli.main([*command, "--roster", str(ROSTERS / "moodle_surname_first.csv")])
    assert last_column(tiny.table(out / "upload.csv")) == ["Week 1", "4"]
