import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from rbflab._course import cli, lab


def refusal(capsys, *words):
    with pytest.raises(SystemExit) as stop:
        cli.main(list(words))
    assert stop.value.code == 2
    return capsys.readouterr().err


@pytest.mark.parametrize(
    ("words", "folder", "options"),
    [
        ("--port 8890 --no-browser", None, ["--port=8890", "--no-browser"]),
        ("--no-browser work", Path("work"), ["--no-browser"]),
        ("--IdentityProvider.token abc ~/work", Path.home() / "work", ["--IdentityProvider.token=abc"]),
    ],
)
def test_lab_tells_its_folder_from_jupyters_options(monkeypatch, words, folder, options):
    calls = []
    monkeypatch.setattr(lab, "prepare", lambda folder: folder)
    monkeypatch.setattr(lab, "launch", lambda *args, hub: calls.append(args))
    cli.main(["lab", *words.split()])
    assert calls == [(folder, options)]


def test_lab_takes_one_folder(capsys):
    assert "unrecognized arguments: course" in refusal(capsys, "lab", "my", "course")


def test_grade_shows_the_graders_message_without_a_traceback(monkeypatch, capsys):
    def grade(assignment, submissions, out, *options):
        raise FileNotFoundError(f"{assignment} {submissions.name} {out.name}")

    monkeypatch.setattr(cli, "find_spec", lambda name: True)
    monkeypatch.setitem(sys.modules, "rbflab_teach.grading", SimpleNamespace(grade=grade))
    assert refusal(capsys, "grade", "hw1", "in", "--out", "marks") == "rbflab grade: hw1 in marks\n"


def test_grade_without_nbgrader_names_the_extra(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "nbgrader", None)
    assert "--extra teach" in refusal(capsys, "grade", "hw1", "in", "--out", "marks")


@pytest.mark.parametrize(
    ("words", "confined"), [([], True), (["--confined"], True), (["--no-confined"], False)]
)
def test_grade_confines_unless_told_otherwise(monkeypatch, words, confined):
    calls = []
    monkeypatch.setattr(cli, "find_spec", lambda name: True)
    monkeypatch.setitem(
        sys.modules, "rbflab_teach.grading", SimpleNamespace(grade=lambda *a: calls.append(a[-2]))
    )
    cli.main(["grade", "hw1", "in", "--out", "marks", *words])
    assert calls == [confined]
