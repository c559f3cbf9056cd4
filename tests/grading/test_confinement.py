"""What a student's code can reach, tried on files and a server that the test sets up."""

import json
import os
import socket
import sys
from pathlib import Path

import pytest

from . import tiny

# isort: split
from rbflab_teach.grading import confinement, grade

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="bubblewrap is for Linux")
PROBE = """\
import json, socket

def works(action):
    try:
        return bool(action())
    except OSError:
        return False

found = {{name: works(lambda: open(path, "rb").read()) for name, path in {files}.items()}}
found["writes results"] = works(lambda: open({planted!r}, "r+").write("changed"))
found["server"] = works(lambda: socket.create_connection(("127.0.0.1", {port}), timeout=60))
found["variable"] = "PLANTED" in os.environ
found["writable"] = any(not os.statvfs(path).f_flag & os.ST_RDONLY for path in {read_only})
print(json.dumps([found, os.listdir(), works(lambda: open("own", "w").write("x"))]))"""


@pytest.fixture
def confined():
    if lacking := confinement.Box([]).lacking:
        pytest.skip(lacking)


def probe(root, monkeypatch, **options):
    """Grade a notebook that tries everything, and return what worked."""
    folder, out = tiny.set_up(root, monkeypatch)
    files = {"home": root / "home/diary", "other": folder / "bob.txt", "results": out / "planted"}
    for path in files.values():
        tiny.save("planted", path)
    files |= {"master": root / "instructor/source/tiny/tiny.ipynb", "gradebook": out / "gradebook.db"}
    monkeypatch.setenv("HOME", str(root / "home"))
    monkeypatch.setenv("PLANTED", "1")
    files["beside the package"] = Path(__file__)
    with socket.create_server(("127.0.0.1", 0)) as server:
        code = PROBE.format(
            files={name: str(path) for name, path in files.items()},
            planted=str(files["results"]),
            port=server.getsockname()[1],
            read_only=[
                str(confinement.PACKAGE),
                str(Path(pytest.__file__).parent),
                os.path.dirname(os.__file__),
            ],
        )
        tiny.save(tiny.solved(last=code), folder / "ann.ipynb")
        grade("tiny", folder, out, **options)
    assert tiny.grades(out)["ann"]["total"] == "8"
    stored = json.loads(next(out.glob("autograded/*/tiny/tiny.ipynb")).read_bytes())
    found, listed, writes_own = json.loads("".join(stored["cells"][-1]["outputs"][0]["text"]))
    assert listed == [] and writes_own
    return found


@pytest.mark.slow
def test_confined_code_reaches_nothing(confined, tmp_path, monkeypatch, capsys):
    assert not [name for name, worked in probe(tmp_path, monkeypatch).items() if worked]
    assert "not confined" not in capsys.readouterr().out


@pytest.mark.slow
def test_private_folders_are_hidden_even_inside_a_system_folder(confined, tmp_path, monkeypatch):
    monkeypatch.setattr(confinement, "SYSTEM", f"{confinement.SYSTEM} {tmp_path}")
    (tmp_path / "course").mkdir()
    assert not [name for name, worked in probe(tmp_path / "course", monkeypatch).items() if worked]


def test_without_a_working_bubblewrap_the_same_probe_succeeds_and_one_line_says_so(
    tmp_path, monkeypatch, capsys
):
    monkeypatch.setattr(confinement.shutil, "which", lambda name: "/bin/false")
    assert all(probe(tmp_path, monkeypatch, confined=False).values())
    assert capsys.readouterr().out.count("not confined") == 1


@pytest.mark.parametrize(
    ("said", "remedy"),
    [
        (None, "apt install bubblewrap"),
        ("bwrap: loopback: Failed RTM_NEWADDR: Operation not permitted", "apparmor_parser"),
        ("bwrap: No permissions to create new namespace", "container"),
    ],
)
def test_the_default_is_to_refuse_any_other_way_and_names_the_remedy(tmp_path, monkeypatch, said, remedy):
    folder, _ = tiny.set_up(tmp_path, monkeypatch)
    tiny.save(tiny.solved(), folder / "ann.ipynb")
    (bwrap := tmp_path / "bwrap").write_text(f"#!/bin/sh\necho '{said}' >&2\nexit 1\n", encoding="utf-8")
    bwrap.chmod(0o755)
    monkeypatch.setattr(confinement.shutil, "which", lambda name: said and str(bwrap))
    with pytest.raises(ValueError, match=f"{said or ''}.*{remedy}.*--no-confined"):
        grade("tiny", folder, tmp_path / "new")
    assert not (tmp_path / "new").exists()
