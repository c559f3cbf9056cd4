import re
import shutil
import subprocess
from hashlib import sha256
from pathlib import Path

import nbformat
import pytest
import record_versions
from nbformat.v4 import new_code_cell, new_notebook, new_output

from rbflab._course import handout

ROOT = Path(__file__).parents[2]
FIRST, SECOND, THIRD = ["a = 1", "wrong", "c"], ["a = 1", "right", "c"], ["a = 1", "right", "c", "d"]


def write(path, sources):
    path.parent.mkdir(parents=True, exist_ok=True)
    nbformat.write(new_notebook(cells=[new_code_cell(source) for source in sources]), path)


def read(folder):
    return {path.name: [c.source for c in nbformat.read(path, 4).cells] for path in folder.glob("*.ipynb")}


@pytest.fixture
def release(tmp_path, monkeypatch):
    """Release a new version of one lesson, and hand it out to the folder `work`."""
    monkeypatch.setattr(handout, "RELEASED", tmp_path / "released.txt")
    handout.RELEASED.touch()

    def release(sources):
        write(tmp_path / "source/01.ipynb", sources)
        lines = record_versions.unrecorded(tmp_path / "source")
        with handout.RELEASED.open("a", encoding="utf-8") as file:
            file.writelines(f"{line}\n" for line in lines)
        return handout.hand_out(tmp_path / "source", tmp_path / "work")

    release(FIRST)
    return release


@pytest.fixture
def work(tmp_path):
    return tmp_path / "work"


def run_and_save(path):
    notebook = nbformat.read(path, 4)
    notebook.cells[0].update(outputs=[new_output("stream", text="✓")], execution_count=7, id="other")
    notebook.cells.append(new_code_cell())  # Shift+Enter in the last cell
    notebook.metadata.language_info = {"name": "python", "version": "3.13"}
    path.write_bytes(nbformat.writes(notebook).replace("\n", "\r\n").encode("utf-8-sig"))


def test_a_copy_that_was_only_run_is_kept_until_there_is_a_new_version(release, work):
    run_and_save(work / "01.ipynb")
    saved = (work / "01.ipynb").read_bytes()
    assert release(FIRST) == "Copied: 0. Updated: 0. Already up to date: 1."
    assert (work / "01.ipynb").read_bytes() == saved
    assert release(SECOND) == "Copied: 0. Updated: 1. Already up to date: 0."
    assert read(work) == {"01.ipynb": SECOND}


@pytest.mark.parametrize(
    "mine",
    [["a = 2", "wrong", "c"], ["a = 1", "mine", "c"], [*FIRST, "mine"], FIRST[1:], FIRST[::-1], ["mine"]],
    ids=["edited", "edited where we did", "added", "deleted", "moved", "replaced"],
)
def test_an_edited_copy_gets_the_new_version_beside_it_once(release, work, mine):
    write(work / "01.ipynb", mine)
    for _ in range(2):
        assert release(SECOND).endswith(
            "changed 01.ipynb, so it is as you left it. The new version is 01_new.ipynb."
        )
        assert read(work) == {"01.ipynb": mine, "01_new.ipynb": SECOND}
    release(THIRD)
    assert read(work) == {"01.ipynb": mine, "01_new.ipynb": THIRD}


def test_work_on_the_newest_version_gets_no_twin(release, work):
    release(SECOND)
    write(work / "01.ipynb", mine := ["a = 2", "right", "c", "mine"])
    assert "changed" not in release(SECOND)
    assert read(work) == {"01.ipynb": mine}


def test_work_in_the_one_cell_that_is_new_gets_no_twin(release, work):
    release(SECOND)
    write(work / "01.ipynb", mine := ["a = 1", "mine", "c"])
    release(SECOND)
    assert read(work) == {"01.ipynb": mine}
    release(THIRD)
    write(work / "01_new.ipynb", twin := [*SECOND, "mine"])
    release(THIRD)
    assert read(work) == {"01.ipynb": mine, "01_new.ipynb": twin}


def test_two_starts_at_once_both_succeed(release, tmp_path, monkeypatch):
    replace, source, fresh = Path.replace, tmp_path / "source", tmp_path / "fresh"

    def overtaken(draft, path):
        monkeypatch.setattr(Path, "replace", replace)
        assert "Could not" not in handout.hand_out(source, fresh)
        replace(draft, path)

    monkeypatch.setattr(Path, "replace", overtaken)
    assert "Could not" not in handout.hand_out(source, fresh)
    assert read(fresh) == {"01.ipynb": FIRST} and not [*fresh.glob("*.part")]


def test_work_in_the_twin_is_kept_too(release, work):
    write(work / "01.ipynb", [*FIRST, "one"])
    release(SECOND)
    write(work / "01_new.ipynb", [*SECOND, "two"])
    assert release(THIRD).endswith("01_new2.ipynb.")
    assert read(work) == {
        "01.ipynb": [*FIRST, "one"],
        "01_new.ipynb": [*SECOND, "two"],
        "01_new2.ipynb": THIRD,
    }


@pytest.mark.parametrize("damaged", [b"", b'{"cells": [', b"\xff\xfe", b"[]", b'{"cells": [{"source": 3}]}'])
def test_a_damaged_copy_is_kept_and_a_sound_one_put_beside_it(release, work, damaged):
    (work / "01.ipynb").write_bytes(damaged)
    assert release(FIRST).endswith("01_new.ipynb.")
    assert (work / "01.ipynb").read_bytes() == damaged


def test_a_fingerprint_is_made_as_it_was_for_1_0_0_and_its_twelve_notebooks_stay_recorded(tmp_path):
    write(tmp_path / "a.ipynb", [" a = 1\n", ""])
    assert handout.version((tmp_path / "a.ipynb").read_bytes()) == (sha256(b"codea = 1").hexdigest()[:12],)
    first = handout.RELEASED.read_bytes().splitlines(keepends=True)[:12]
    assert sha256(b"".join(first)).hexdigest().startswith("e68e19f217eed4c5")


@pytest.mark.skipif(not all(map(shutil.which, ["git", "sh"])), reason="needs git and sh")
def test_the_manuals_way_to_update_a_clone_keeps_a_students_work(release, tmp_path):
    def shell(commands, folder):
        git = 'git() { command git -c user.name=A -c user.email=a@example.org "$@"; }'
        subprocess.run(["sh", "-ec", f"{git}\n{commands}"], cwd=tmp_path / folder, check=True)

    write(tmp_path / "course/notebooks/01.ipynb", FIRST)
    write(tmp_path / "course/notebooks/02.ipynb", ["unchanged"])
    shell("git init -q; git add .; git commit -qm first; git clone -q . ../clone", "course")
    write(tmp_path / "clone/notebooks/01.ipynb", [*FIRST, "mine"])
    write(tmp_path / "course/notebooks/01.ipynb", SECOND)
    shell("git commit -qam second", "course")

    manual = (ROOT / "docs/install.md").read_text(encoding="utf-8")
    once, always = re.findall(r"```sh\n(.*?)```", manual.partition("## Taking an update")[2], flags=re.S)[:2]
    pull, launch = always.splitlines()
    shell(once + pull, "clone")
    handout.hand_out(tmp_path / "clone/notebooks", mine := tmp_path / "clone" / launch.split()[-1])
    assert read(mine) == {"01.ipynb": [*FIRST, "mine"], "01_new.ipynb": SECOND, "02.ipynb": ["unchanged"]}
    assert read(tmp_path / "clone/notebooks") == {"01.ipynb": SECOND, "02.ipynb": ["unchanged"]}


@pytest.mark.parametrize("commit", ["1836bf2", "ace90aa", "6bc30d4"], ids=["1.0.0", "1.1.0", "1.2.0"])
def test_work_in_a_lesson_of_an_earlier_release_stays_and_gets_todays_beside_it(tmp_path, commit):
    name = "03_why_least_squares_fails.ipynb"
    command = ["git", "show", f"{commit}:notebooks/{name}"]
    if not shutil.which("git") or (old := subprocess.run(command, cwd=ROOT, capture_output=True)).returncode:
        pytest.skip("this copy of the course has no history")
    notebook = nbformat.reads(old.stdout.decode(), 4)
    notebook.cells.append(new_code_cell("mine = 1"))
    nbformat.write(notebook, mine := tmp_path / name)
    saved = mine.read_bytes()
    handout.hand_out(ROOT / "notebooks", tmp_path)
    assert mine.read_bytes() == saved
    assert mine.with_stem(f"{mine.stem}_new").read_bytes() == (ROOT / "notebooks" / name).read_bytes()
