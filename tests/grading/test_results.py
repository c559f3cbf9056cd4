"""The results folder over several runs: marks, masters, interruptions and bad requests."""

import errno
import io
import os
import shutil
import signal
import sqlite3
import subprocess
import sys
from copy import deepcopy
from pathlib import Path

import psutil
import pytest
from nbformat import v4

from . import tiny
from .tiny import BLANK, DOUBLE_TEST, ECHO_TEST, MASTER, cell, grade, grades, page, save, solved


@pytest.fixture
def folders(tmp_path, monkeypatch):
    return tiny.set_up(tmp_path, monkeypatch)


def test_stored_marks_keep_their_owner():
    assert tiny.student_id("Ann Lee/hw1 (2)") == "Ann_Lee_hw1_2_-746f75ad"
    assert tiny.student_id("a b") != tiny.student_id("a_b")


def test_marks_outlive_later_runs(folders):
    folder, _ = folders
    out = folder / "results"  # its own notebooks must not be taken for submissions
    save(solved("return 0"), folder / "ann.ipynb")
    folders[1].rename(out)

    def run():
        grade("tiny", folder, out)
        (row,) = grades(out).values()
        return row["total"], row["status"]

    assert run() == ("5", "awaiting marks: why")
    tiny.mark(out, "ann", 1.5, "Say more.")
    assert run() == ("6.5", "graded")
    assert "Total: 6.5 / 10" in page(out, "ann") and "Say more." in page(out, "ann")
    shutil.rmtree(out / "autograded")
    assert run() == ("6.5", "graded")
    (out / "seed.txt").write_text("43", encoding="utf-8")
    assert "own solution fails seed" in run()[1]  # so it was run again
    (out / "seed.txt").write_text("42", encoding="utf-8")
    save(solved(), folder / "ann.ipynb")
    assert run() == ("9.5", "graded again since marked: why")
    assert grades(out)["ann"]["final"] == "no"


def test_a_folder_keeps_its_master_until_asked(folders, capsys):
    folder, out = folders
    save(solved(), folder / "ann.ipynb")
    grade("tiny", folder, out)
    tiny.mark(out, "ann", 2)
    new = deepcopy(MASTER)
    new.cells[ECHO_TEST].source = "# Of echo\n" + tiny.hidden("assert echo(1) == 1")
    new.cells[DOUBLE_TEST].metadata.nbgrader.points = 6
    new.cells.insert(0, cell("welcome", "Good luck.", text=True))
    tiny.set_master(folder.parent, new)

    def run(**options):
        capsys.readouterr()
        grade("tiny", folder, out, **options)
        return list(grades(out)["ann"].values())[1:6], "--new-master" in capsys.readouterr().out

    assert run() == (["10", "graded", "3", "5", "2"], True)
    assert run(new_master=True) == run() == (["13", "graded", "6", "5", "2"], False)
    assert "Positive numbers 4 / 4" in page(out, "ann")

    new.cells.append(cell("more", "assert False", points=1))
    tiny.set_master(folder.parent, new)
    assert run()[0][0] == "13"
    with pytest.raises(ValueError, match="gained or lost questions"):
        run(new_master=True)


def test_no_page_outlives_its_file(folders):
    folder, out = folders
    (out / "seed.txt").unlink()
    for name in "ann/tiny", "bob":
        save([], folder / f"{name}.ipynb")
    grade("tiny", folder, out)
    tiny.written(out / "feedback/bob-81b637d8/tiny/tiny.html", "nbgrader's page, with the hidden tests")
    assert (out / "seed.txt").read_text(encoding="utf-8").strip().isdecimal()
    (out / "feedback/mine.html").write_text("My notes", encoding="utf-8")
    (folder / "ann/tiny.ipynb").rename(folder / "ann.ipynb")
    (out / "ignore.txt").write_text("ann/tiny", encoding="utf-8")
    grade("tiny", folder, out)
    assert {path.name for path in (out / "feedback").rglob("*")} == {"ann.html", "bob.html", "mine.html"}


@pytest.mark.parametrize("name", ["100%25 done" + "?" * (os.name != "nt")])
def test_any_out_path_and_any_console_will_do(tmp_path, monkeypatch, name):
    folder, out = tiny.set_up(tmp_path, monkeypatch, name)
    save(solved(), folder / "과제.ipynb")
    console = io.TextIOWrapper(io.BytesIO(), encoding="cp1252")
    monkeypatch.setattr(sys, "stdout", console)
    grade("tiny", folder, out)
    assert grades(out)["과제"]["total"] == "8"
    assert rb"\uacfc\uc81c" in console.buffer.getvalue()
    assert (out / "gradebook.db").is_file()
    assert {path.name for path in tmp_path.iterdir()} == {"instructor", "in", name}


@pytest.mark.parametrize("step", ["open", "replace"])
def test_a_locked_table_is_named_and_left_whole(folders, monkeypatch, step):
    folder, out = folders
    save([], folder / "ann.ipynb")
    grade("tiny", folder, out)
    before, original = (out / "grades.csv").read_bytes(), getattr(Path, step)

    def locked(*args, **options):  # as on Windows, while Excel has the file open
        if out / "grades.csv" in args:
            raise PermissionError(13, "Permission denied")
        return original(*args, **options)

    with monkeypatch.context() as patch, pytest.raises(PermissionError, match="grades.csv is locked.*Excel"):
        patch.setattr(Path, step, locked)
        grade("tiny", folder, out)
    assert (out / "grades.csv").read_bytes() == before


@pytest.mark.slow
@pytest.mark.skipif(os.name == "nt", reason="sends a POSIX signal")
def test_a_second_run_is_refused_and_ctrl_c_ends_in_one_line_and_the_next_run_resumes(folders):
    folder, out = folders
    save(solved(), folder / "ann.ipynb")
    save(solved("import time\ntime.sleep(500)"), folder / "bob.ipynb")
    with subprocess.Popen(
        [sys.executable, "-m", "rbflab", "grade", "tiny", folder, "--out", out, "--jobs=2", "--no-confined"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job ignores it
    ) as command:
        next(line for line in command.stdout if "'ann'" in line)
        workers = psutil.Process(command.pid).children(recursive=True)
        with pytest.raises(ValueError, match="Another run"):
            grade("tiny", folder, out)
        os.killpg(command.pid, signal.SIGINT)
        (line,) = command.communicate(timeout=120)[1].splitlines()
    assert command.returncode == 130 and "Nothing is lost" in line
    alive = psutil.wait_procs(workers, timeout=5)[1]
    assert workers and all(worker.status() == psutil.STATUS_ZOMBIE for worker in alive)

    (done,) = out.glob("autograded/*/tiny/tiny.ipynb")
    written = done.stat().st_mtime_ns
    save(solved(), folder / "bob.ipynb")
    grade("tiny", folder, out)
    assert [row["total"] for row in grades(out).values()] == ["8", "8"]
    assert done.stat().st_mtime_ns == written


def test_bad_requests_name_the_remedy(folders):
    folder, out = folders
    with pytest.raises(ValueError, match="Choose from: tiny"):
        grade("hw9", folder, out)
    with pytest.raises(ValueError, match="--jobs must be 1 or more"):
        grade("tiny", folder, out, jobs=0)
    with pytest.raises(FileNotFoundError, match="not a folder or a zip"):
        grade("tiny", folder, out)
    folder.mkdir()
    with pytest.raises(FileNotFoundError, match="no submitted .ipynb"):
        grade("tiny", folder, out)
    (folder / "ann.ipynb").touch()
    with pytest.raises(ValueError, match="among the submissions"):
        grade("tiny", folder, folder)
    grade("tiny", folder, out)
    save(MASTER, folder.parent / "instructor/source/next/next.ipynb")
    with pytest.raises(ValueError, match="holds the grades of tiny"):
        grade("next", folder, out)
    (out / "gradebook.db").write_bytes(b"not a database" * 100)
    with pytest.raises(ValueError, match="cannot be opened"):
        grade("tiny", folder, out)
    (out / "seed.txt").write_text("lucky", encoding="utf-8")
    with pytest.raises(ValueError, match="one whole number"):
        grade("tiny", folder, out)


@pytest.mark.parametrize("full", ["file", "new database", "database"])
def test_a_full_disk_gets_one_line_and_loses_nothing(folders, monkeypatch, caplog, full):
    folder, out = folders
    save([], folder / "ann.ipynb")
    if full == "database":
        grade("tiny", folder, out)
        tiny.set_master(folder.parent, v4.new_notebook(cells=[cell("long", "#" * 99_999), *MASTER.cells]))
    connect = sqlite3.dbapi2.connect

    def no_room(*args, **options):
        raise OSError(errno.ENOSPC, "No space left on device")

    def small(*args, **options):
        database = connect(*args, **options)
        database.execute("PRAGMA max_page_count = 3")
        return database

    with monkeypatch.context() as patch, pytest.raises(OSError, match="disk is full"):
        patch.setattr(
            *((Path, "write_text", no_room) if full == "file" else (sqlite3.dbapi2, "connect", small))
        )
        grade("tiny", folder, out)
    grade("tiny", folder, out)
    assert list(grades(out)) == ["ann"] and not [each for each in caplog.records if each.exc_info]


def test_a_master_with_a_duplicate_id_gets_one_line(folders, capfd):
    folder, out = folders
    broken = deepcopy(MASTER)
    broken.cells[ECHO_TEST].metadata.nbgrader.grade_id = "double"
    tiny.set_master(folder.parent, broken)
    with pytest.raises(ValueError, match="'double'.*same ID"):
        grade("tiny", folder, out)
    assert not capfd.readouterr().err


def test_someone_elses_grades_are_not_overwritten(folders):
    folder, out = folders
    save(BLANK, folder / "ann.ipynb")
    (out / "grades.csv").write_text("mine", encoding="utf-8")
    with pytest.raises(ValueError, match="would be overwritten"):
        grade("tiny", folder, out)
    assert (out / "grades.csv").read_text(encoding="utf-8") == "mine"


def test_without_the_extra_the_error_names_it(folders, monkeypatch):
    monkeypatch.setitem(sys.modules, "rbflab_teach.grading.batch", None)
    with pytest.raises(ValueError, match="--extra teach"):
        grade("tiny", *folders)
