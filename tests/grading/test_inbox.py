"""Which file counts, over many zips and folders."""

import json
import random
from functools import partial

import pytest

from . import tiny
from .tiny import grade, grades, solved, written, zipped

# isort: split
from rbflab_teach.grading.inbox import Inbox
from rbflab_teach.grading.intake import read_source

STUDENTS = "ann", "bob", "cy"


def version(name):
    """Versions whose names start with x are damaged."""
    return name if name.startswith("x") else json.dumps({"cells": [{"cell_type": "code", "source": name}]})


def deliver(root, name, files):
    contents = {f"{student}.ipynb": version(each) for student, each in files.items()}
    if name.endswith(".zip"):
        return written(root / name, zipped(contents | {".DS_Store": name}))  # no two downloads are alike
    for file, content in contents.items():
        written(root / name / file, content)
    return root / name


def run(root, source, ignored=(), take_back=False):
    """Return each student's version that counts, with ? if it is in doubt."""
    inbox = Inbox(root / "received", "tiny")
    inbox.take_back(source) if take_back else inbox.add(source, read_source(source))
    return {
        entry.file.student: (entry.file.cells[0].source if entry.file.cells else "x")
        + "?" * bool(entry.dispute)
        for entry in Inbox(root / "received", "tiny").entries(set(ignored))
    }


@pytest.mark.parametrize(
    ("runs", "counts"),
    [
        ("1.zip=x fix=a 2.zip=x", "a"),
        ("1.zip=x fix=a 2.zip=x fix=a", "a"),
        ("1.zip=x fix=a 2.zip=b fix=a 1.zip=x", "b"),
        ("1.zip=a 2.zip=b 1.zip=a", "b"),
        ("1.zip=a 2.zip=b 3.zip=a", "b?"),
        ("1.zip=a 2.zip=b 3.zip=a 4.zip=b", "b"),
        ("1.zip=a 2.zip=b 3.zip=a 4.zip=c", "c"),
        ("in=a in=b in=a", "b?"),
        ("1.zip=a 2.zip=x", "a?"),
        ("1.zip=x fix=a 2.zip=x2", "a?"),
    ],
)
def test_the_version_that_counts(tmp_path, runs, counts):
    for name, _, each in (word.partition("=") for word in runs.split()):
        known = tmp_path / name
        result = run(tmp_path, known if known.is_file() else deliver(tmp_path, name, {"ann": each}))
    assert result == {"ann": counts}


@pytest.mark.parametrize("seed", range(12))
def test_any_sequence_of_runs_keeps_the_rules(tmp_path, seed):
    rng, state, sources, seen = random.Random(seed), {}, [], {student: [] for student in STUDENTS}
    for step in range(10):
        files = {s: rng.choice(["a", "b", "c", "x", "x2"]) for s in rng.sample(STUDENTS, rng.randint(1, 3))}
        source = deliver(tmp_path, rng.choice([f"{step}.zip", f"{step}", "in"]), files)
        before, state = state, run(tmp_path, source)
        assert state.keys() == before.keys() | files.keys()
        sources.append(source)
        assert run(tmp_path, source) == run(tmp_path, rng.choice(sources)) == state
        if source.name != "in" and rng.random() < 0.25:
            assert run(tmp_path, sources.pop(), take_back=True) == before
            state = before
            continue
        for student, each in files.items():
            seen[student] += [each] * (each not in seen[student])
            latest = [name for name in seen[student] if not name.startswith("x")][-1:] or ["x"]
            assert state[student].rstrip("?") == latest[0]
            if source.suffix and not each.startswith("x"):
                assert state[student].endswith("?") == (each != latest[0])
        assert all(state[student] == before[student] for student in state.keys() - files.keys())


def test_taking_back_twice_spares_an_earlier_zip_of_the_same_name(tmp_path):
    for each in "ab":
        run(tmp_path, source := deliver(tmp_path, "submissions.zip", {"ann": each}))
    elsewhere = source.rename(tmp_path / "moved.zip")
    with pytest.raises(ValueError, match="Several zips"):
        run(tmp_path, source, take_back=True)
    elsewhere.rename(source)
    assert run(tmp_path, source, take_back=True) == run(tmp_path, source, take_back=True) == {"ann": "a"}


def test_a_mistake_is_taken_back_and_two_versions_are_settled(tmp_path, monkeypatch):
    _, out = tiny.set_up(tmp_path, monkeypatch)
    first, second = (json.dumps(solved(body)) for body in ("return x", "return 2 * x"))

    def send(name, **files):
        return written(tmp_path / name, zipped({f"{student}.ipynb": text for student, text in files.items()}))

    def result(source, **options):
        grade("tiny", source, out, **options)
        return {student: (row["total"], row["status"]) for student, row in grades(out).items()}

    again = partial(result, send("first.zip", ann=first))
    again()
    tiny.mark(out, "ann", 2)
    mistake = send("other class.zip", ann=second, zed="")
    assert result(mistake)["ann"] == ("10", "graded again since marked: why")
    mistake.unlink()
    assert result(mistake, take_back=True) == {"ann": ("7", "graded")}

    result(send("second.zip", ann=second))
    tiny.mark(out, "ann", 2)
    total, status = result(send("third.zip", ann=first, bob=""))["ann"]
    later, earlier = (word for word in status.split() if "@" in word)
    assert total == "10" and status.startswith("two versions")
    written(out / "ignore.txt", earlier)
    assert again()["ann"] == ("10", "graded")
    written(out / "ignore.txt", later)
    assert again()["ann"] == ("7", "graded again since marked: why")
