import hashlib
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml

from rbflab_teach.publish import folder


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)


def read(root):
    files = [path for path in root.rglob("*") if path.is_file() and path.name != folder.RECORD]
    return {path.relative_to(root).as_posix(): path.read_text() for path in files}


@pytest.fixture
def out(tmp_path):
    return tmp_path / "my site"


@pytest.fixture
def publish(tmp_path, out):
    def publish(files):
        shutil.rmtree(tmp_path / "built", ignore_errors=True)
        write(tmp_path / "built", files)
        folder.update(out, tmp_path / "built")

    return publish


def test_publishing_again_replaces_and_deletes_only_our_own_files(out, publish):
    mine = {"CNAME": "example.org", ".git/HEAD": "main", "slides/mine.pdf": "talk", ".nojekyll": ""}
    write(out, mine)
    publish({"index.html": "1", "slides/a.html": "1", "old/b.html": "1", "c.html": "1", ".nojekyll": ""})
    write(out, {"c.html": "edited"})
    publish({"index.html": "2", ".nojekyll": ""})
    assert read(out) == mine | {"index.html": "2", "c.html": "edited"}
    assert not (out / "old").exists()


@pytest.mark.parametrize("mine", ["index.html", "new.html", "slides", "new.html/notes.txt"])
def test_a_file_in_the_way_stops_it_with_nothing_changed(out, publish, mine):
    publish({"index.html": "1", "a.html": "1", "old.html": "1"})
    write(out, {mine: "mine"})
    before = read(out)
    with pytest.raises(ValueError, match=f"{mine.split('/')[0]}. Nothing was changed"):
        publish({"a.html": "2", "index.html": "2", "new.html": "2", "slides/a.html": "2"})
    assert read(out) == before


def test_an_interrupted_run_can_be_repeated(out, publish, monkeypatch):
    publish({"a.html": "1", "b.html": "1"})
    copy, done = shutil.copyfile, []

    def copy_one(source, target):
        if done:
            raise KeyboardInterrupt
        done.append(copy(source, target))

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(shutil, "copyfile", copy_one)
        publish({"a.html": "2", "b.html": "2"})
    publish({"a.html": "3", "b.html": "3"})
    assert read(out) == {"a.html": "3", "b.html": "3"}


def git(where, *words):
    settings = ["-c", "user.name=A", "-c", "user.email=a@example.org", "-c", "commit.gpgsign=false"]
    command = ["git", *settings, *map(str, words)]
    return subprocess.run(command, cwd=where, check=True, capture_output=True, text=True).stdout


needs_git = pytest.mark.skipif(not (shutil.which("git") and shutil.which("sh")), reason="needs git and sh")


@needs_git
@pytest.mark.parametrize("autocrlf", ["true", "false"])
@pytest.mark.parametrize("end", [b"\n", b"\r\n"])
@pytest.mark.parametrize("release", ["1.2.0", "this"])
def test_a_clone_takes_the_next_site_whatever_git_did_to_the_line_ends(tmp_path, out, release, end, autocrlf):
    first, names = tmp_path / "first", ["index.html", "same.html", "old.html", "edited.html"]
    page = b"one" + end + b"two" + end
    for root in (first, tmp_path / "next"):
        root.mkdir()
        for name in names:
            (root / name).write_bytes(page)
    if release == "this":
        folder.update(first, tmp_path / "next")
    else:
        (first / folder.RECORD).write_text(
            "".join(f"{hashlib.sha256(page).hexdigest()}  {n}\n" for n in names)
        )
    git(first, "init")
    git(first, "-c", "core.autocrlf=true", "add", "--all")
    git(first, "commit", "--message", "Publish")
    git(tmp_path, "clone", "--config", f"core.autocrlf={autocrlf}", first, out)
    assert (b"\r" in (out / "same.html").read_bytes()) == (autocrlf == "true")

    write(out, {"edited.html": "one\ntwo\n\n"})
    assert [name for name in names if not folder.untouched(out, [name])] == ["edited.html"]
    write(tmp_path / "new", {"index.html": "three\n", "same.html": "one\ntwo\n"})
    folder.update(out, tmp_path / "new")
    assert [path.name for path in sorted(out.glob("*.html"))] == ["edited.html", "index.html", "same.html"]
    assert (out / "index.html").read_text() == "three\n" and folder.untouched(out, ["same.html"])


@needs_git
def test_the_workflow_pushes_the_whole_site_whatever_its_repository_ignores(tmp_path, out):
    workflow = yaml.safe_load((Path(__file__).parents[2] / ".github/workflows/site.yml").read_bytes())
    git(tmp_path, "init", "--bare", "remote")
    git(tmp_path, "clone", "remote", out)
    files = {".gitignore": "downloads/\n*.zip\n", "downloads/a.whl": "", "python/b.zip": "", "index.html": ""}
    write(out, files)
    subprocess.run(["sh", "-ec", workflow["jobs"]["publish"]["steps"][-1]["run"]], cwd=out, check=True)
    assert set(git(tmp_path / "remote", "ls-tree", "-r", "--name-only", "HEAD").split()) == set(files)
