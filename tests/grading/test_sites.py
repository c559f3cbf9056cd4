"""Zips and gradebooks as Canvas and Moodle make them."""

import json

import pytest
from nbformat import v4

from . import tiny
from .tiny import grade, grades, solved, table, written, zipped

# isort: split
from rbflab_teach.grading import intake
from rbflab_teach.grading.sites import Owner, Roster, find_owner

RIGHT, WRONG = (json.dumps(solved(body, why=None)) for body in ("return 2 * x", "return x"))
CANVAS = """\
Student,ID,SIS User ID,SIS Login ID,Section,Quiz (70),Tiny (71),Current Score
,,,,,Manual Posting,,
    Points Possible,,,,,5.00,20.00,(read only)
"Lee, Ann",11,A1,ann,S1,4.00,,80
"Müller, Bo",12,A2,bo,S1,3.00,,60
"Ng, Cy",13,A3,cy,S1,2.00,7.00,40
"Oz, Di",14,A4,di,S1,1.00,,20
"""
WORKSHEET = """\
Identifier,"Full name","Email address",Status,Grade,"Maximum Grade","Last modified (grade)",Feedback
"Participant 21","Ann O'Lee",ann@example.org,Submitted,,10.00,-,
"Participant 22","Bo Li",bo@example.org,"No submission",,10.00,-,
"""
EXPORT = """\
"First name","Last name","ID number",Institution,Department,"Email address","Course total (Real)"
Ann,O'Lee,,,,ann@example.org,-
Bo,Li,,,,bo@example.org,-
Bo,Li,,,,bo2@example.org,-
"""


@pytest.fixture
def out(tmp_path, monkeypatch):
    return tiny.set_up(tmp_path, monkeypatch)[1]


@pytest.mark.parametrize(
    ("student", "owner"),
    [
        ("leeann_11_901_hw1", ("Canvas", "11", "leeann", False)),
        ("müllerbo_LATE_12_902_hw1_3_4_final-1", ("Canvas", "12", "müllerbo", True)),
        ("submissions/leeann_11_901_work.zip/ngcy_13_1_hw1", ("Canvas", "11", "leeann", False)),
        ("leeann_11_901_Bo Li_22_assignsubmission_file_hw1", ("Canvas", "11", "leeann", False)),
        ("शर्माराम_15_903_hw1", ("Canvas", "15", "शर्माराम", False)),  # its vowels are not \w in Python
        ("leeann_11_text.html", ("Canvas", "11", "leeann", False)),
        ("Ann Lee_21_assignsubmission_file/ngcy_13_1_hw1", ("Moodle", "21", "Ann Lee", False)),
        ("Ann Lee_21_assignsubmission_file_/hw1", ("Moodle", "21", "Ann Lee", False)),
        ("김민수_21_assignsubmission_file_hw1_2_3_x", ("Moodle", "21", "김민수", False)),
        ("fall_2026_10_late/ann", None),
        ("Ann Lee_123/hw1", None),
        ("HW1_2026_10_ann", None),
    ],
)
def test_names_and_ids_are_read_from_file_names(student, owner):
    assert find_owner(student) == (owner and Owner(*owner))


def test_a_term_on_canvas(tmp_path, out, capsys):
    roster = written(tmp_path / "roster.csv", CANVAS)
    first = {
        "leeann_11_901_tiny.ipynb.json": RIGHT,
        "leeann_11_902_notes.pdf": "",
        "ngcy_13_903_tiny.pdf": "",
    }
    late = {"müllerbo_LATE_12_904_tiny.zip": zipped({"work/tiny.ipynb": WRONG, "work/data.csv": ""})}
    late |= {"leeann_LATE_11_905_tiny-1.ipynb": WRONG}
    grade("tiny", written(tmp_path / "first.zip", zipped(first)), out, roster=roster)
    assert "Missing (2): Müller, Bo (12); Oz, Di (14)" in capsys.readouterr().out
    assert table(out / "upload.csv") == [
        ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "Tiny (71)"],
        ["    Points Possible", "", "", "", "", "20.00"],
        ["Lee, Ann", "11", "A1", "ann", "S1", "16"],  # 8 of 10
    ]
    assert (out / "upload.csv").read_bytes().startswith(b"Student,")  # with no byte-order mark

    grade("tiny", written(tmp_path / "late.zip", zipped(late)), out, roster=roster)
    rows = grades(out)
    assert {
        student: [row[key] for key in ("total", "name", "id", "late")] for student, row in rows.items()
    } == {
        "leeann_11_901_tiny": ["8", "leeann", "11", ""],
        "leeann_LATE_11_905_tiny-1": ["5", "leeann", "11", "late"],
        "müllerbo_LATE_12_904_tiny.zip/work/tiny": ["5", "müllerbo", "12", "late"],
        "ngcy_13_903_tiny.pdf": ["", "ngcy", "13", ""],
    }
    assert rows["leeann_11_901_tiny"]["status"] == "graded; same student as: leeann_LATE_11_905_tiny-1"
    assert [row[1::4] for row in table(out / "upload.csv")[2:]] == [["12", "10"]]

    written(out / "ignore.txt", "leeann_11_901_tiny\r\n")
    grade("tiny", tmp_path / "first.zip", out, roster=roster)
    assert [row[1::4] for row in table(out / "upload.csv")[2:]] == [["11", "10"], ["12", "10"]]
    assert not (out / "feedback/leeann_11_901_tiny.html").exists()
    grade("tiny", tmp_path / "first.zip", out)
    assert (out / "upload.csv").exists()  # it is still current
    tiny.mark(out, "leeann_LATE_11_905_tiny-1", 1)
    grade("tiny", tmp_path / "first.zip", out)
    assert not (out / "upload.csv").exists() and "add --roster" in capsys.readouterr().out


def test_a_term_on_moodle(tmp_path, out):
    name, roster = "Ann OLee_21_assignsubmission_file/tiny", written(tmp_path / "sheet.csv", WORKSHEET)
    tiny.save(json.loads(WRONG), (first := tmp_path / "in") / f"{name}.ipynb")
    grade("tiny", first, out)
    assert grades(out)[name]["total"] == "5"
    grade("tiny", written(tmp_path / "again.zip", zipped({f"{name}.ipynb": json.dumps(solved())})), out)
    grade("tiny", first, out, roster=roster)  # an old command does not bring the old file back
    assert grades(out)[name]["total"] == "8"
    header = ["Identifier", "Full name", "Grade", "Last modified (grade)"]
    assert table(out / "upload.csv") == [header]  # it awaits marks
    tiny.mark(out, name, 1.5)
    grade("tiny", first, out, roster=roster)
    assert table(out / "upload.csv") == [header, ["Participant 21", "Ann O'Lee", "9.5", "-"]]


def test_nobody_gets_a_grade_that_may_be_anothers(tmp_path):
    export, sheet = (Roster(written(tmp_path / "r.csv", text), "hw1") for text in (EXPORT, WORKSHEET))
    assert export.find(Owner("Moodle", "22", "Bo Li", False)) is None  # two of that name
    assert sheet.find(Owner("Moodle", "22", "Group A", False)) is None
    assert sheet.find(Owner("Moodle", "22", "Jimbo Lind", False)) is None
    assert sheet.find(Owner("Moodle", "22", "Participant", False)).name == "Bo Li"  # anonymous marking
    assert sheet.find(Owner("Canvas", "22", "boli", False)) is None
    export.write(tmp_path / "up.csv", [(export.find(Owner("Moodle", "21", "Ann OLee", False)), 96.5)], 100)
    assert table(tmp_path / "up.csv") == [
        ["First name", "Last name", "ID number", "Email address", "hw1"],
        ["Ann", "O'Lee", "", "ann@example.org", "96.5"],
    ]


@pytest.mark.parametrize(
    ("columns", "chosen"),
    [
        ("Homework 10 (1),Homework 1: k-means (2),Homework 1 Current Score", "Homework 1: k-means (2)"),
        ("HW 01 (5),HW 1.5 (6)", "HW 01 (5)"),
        ("Homework 2 (1)", "hw1"),
        ("Homework (1)", "hw1"),
        ("Quiz 1 (1),Assignment 12 (2),Area 1 (3)", "hw1"),
        ("hw1 (1),hw1 corrections (2)", "hw1 (1)"),
        ("Homework 1 peer review (1),Homework #1 (2),Assignment 1 (3)", "Homework #1 (2)"),
        ("Week 3: Homework 1 (1)", "Week 3: Homework 1 (1)"),
        ("Homework 1 (RBF networks) (1)", "Homework 1 (RBF networks) (1)"),
        ("Assignment 1 (1),Homework 1 peer review (2)", None),
        ("Assignment 1 (1),Homework 1: RBF networks (2)", None),
        ("Assignment 1 (1)", None),
        ("Homework One (1)", None),
        ("Homework 1 peer review (1)", None),
        ("Homework 1: corrections (1)", None),
        ("hw1a (1),hw1b (2)", None),
        ("hw1 (1),Homework 1 (2)", None),
    ],
)
def test_canvas_column_is_used_only_if_certain(tmp_path, columns, chosen):
    assert Roster(written(tmp_path / "r.csv", f"Student,ID,Section,{columns}"), "hw1").heading == chosen


@pytest.mark.parametrize(("encoding", "separator"), [("cp1252", ";"), ("utf-16", "\t")])
def test_a_roster_saved_by_excel_reads_the_same(tmp_path, encoding, separator):
    clean = written(tmp_path / "clean.csv", CANVAS)
    saved = "\r\n".join(separator.join(row) for row in table(clean)).encode(encoding)
    assert vars(Roster(written(tmp_path / "saved.csv", saved), "tiny")) == vars(Roster(clean, "tiny"))


@pytest.mark.parametrize("content", [b"", b"name,mark\nAnn,3", zipped({"sheet.xml": "x" * 99})])
def test_another_table_is_refused_before_any_grading(tmp_path, out, content):
    with pytest.raises(ValueError, match="not a gradebook that Canvas or Moodle exported"):
        grade("tiny", tmp_path / "in", out, roster=written(tmp_path / "roster", content))


def test_no_name_in_a_zip_leaves_the_folder_or_troubles_windows(tmp_path, out):
    names = ["../up", "../../upper", f"{tmp_path}/absolute", "..\\back", "C:/drive", "aux", "why?", "dot./x"]
    names += ["Ann", "ann", "long " * 80, "a/" * 90 + "deep", "page", "page.html/x"]
    source = written(tmp_path / "odd.zip", zipped({f"{name}.ipynb": "" for name in names}))
    grade("tiny", source, out)
    assert len(grades(out)) == len(list((out / "feedback").iterdir())) == len(names)
    assert {path.name for path in tmp_path.iterdir()} == {"instructor", "odd.zip", out.name}
    paths = [path.relative_to(out).as_posix() for path in out.rglob("*")]
    assert max(map(len, paths)) < 100 and len(set(map(str.lower, paths))) == len(paths)
    assert not set("".join(paths)) & set("?:\\") and "feedback/aux.html" not in paths


def test_a_zip_past_a_limit_is_not_unpacked(tmp_path, monkeypatch):
    monkeypatch.setattr(intake, "MAX_MEGABYTES", 1)
    monkeypatch.setattr(intake, "STUDENT_ZIP", (1, 5))
    files = {
        "big.ipynb": " " * 1_000_001,
        "bomb.zip": zipped({"a.ipynb": " " * 600_000, "b.ipynb": " " * 600_000}),
        "broken.zip": zipped({"a.ipynb": RIGHT})[:99],
        "deep.zip": zipped({"deeper.zip": zipped({"a.ipynb": RIGHT})}),
        "none.zip": zipped({"a.pdf": ""}),
    }
    source = written(tmp_path / "all.zip", zipped(files))
    reasons = "over 1 MB; clear", "unpacks to over 1 MB", "damaged", "zip inside a zip", "holds no notebook"
    for found, reason in zip(intake.read_zip(source), reasons, strict=True):
        assert reason in found.problem
    monkeypatch.setattr(intake, "CLASS_ZIP", (1, 100))
    with pytest.raises(ValueError, match="unpacks to over 1 MB"):
        intake.read_zip(source)
    with pytest.raises(ValueError, match="Download it again"):
        intake.read_zip(written(source, source.read_bytes()[:200]))


def test_a_notebook_is_known_by_its_contents_and_an_ipynb_keeps_its_name(tmp_path):
    for name in "ann.ipynb.json", "ann.ipynb", "bob", "cy.txt", "di.IPYNB.txt":
        written(tmp_path / name, WRONG if name == "ann.ipynb.json" else RIGHT)
    with (tmp_path / "huge.ipynb").open("wb") as file:
        file.truncate(51 * 10**6)
    found = {each.student: each for each in intake.read_folder(tmp_path)}
    assert "over 50 MB" in found.pop("huge").problem
    assert found.pop("ann.ipynb.json").cells != found["ann"].cells
    assert set(found) == {"ann", "bob", "cy.txt", "di"}
    assert all(each.cells == found["ann"].cells for each in found.values())


def test_the_wrong_zip_is_refused_and_claims_no_folder(tmp_path, out):
    other = json.dumps(v4.new_notebook(cells=[v4.new_code_cell("x = 1")]))
    source = written(tmp_path / "hw2.zip", zipped({f"{i}.ipynb": other for i in range(3)}))
    with pytest.raises(ValueError, match="right zip"):
        grade("tiny", source, tmp_path / "new")
    assert not (tmp_path / "new").exists()
