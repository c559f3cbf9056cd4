import errno
import json
import os
from pathlib import Path
from types import SimpleNamespace
from urllib.request import ProxyHandler, Request, build_opener

import nbformat
import pytest
from lab_driver import serve
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from rbflab._course import lab

OURS = nbformat.writes(new_notebook(cells=[new_code_cell("ours")])).encode()
VIEW = {lab.WIDGET_VIEW: {"model_id": "abc"}}


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    root = tmp_path / "checkout"
    for name in [
        "rbflab/_course/lab.py",
        "notebooks/01_a.ipynb",
        "notebooks/homework/hw1.ipynb",
        "notebooks/x.csv",
    ]:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(OURS)
    (root / "course.toml").write_text('title = "A"\nlessons = ["01_a"]', encoding="utf-8")
    for module in "checkout", "outline":
        monkeypatch.setattr(f"rbflab._course.{module}.PACKAGE", root / "rbflab")
    monkeypatch.chdir(tmp_path)
    return root


def test_a_checkout_opens_in_place(checkout):
    assert lab.prepare(None) == checkout / "notebooks"


def test_copying_fills_gaps_and_never_overwrites(checkout, tmp_path):
    work = lab.prepare(tmp_path / "my work" / "과제")
    (work / "homework/hw1.ipynb").write_bytes(b"mine")
    (work / "01_a.ipynb").unlink()
    lab.prepare(work)
    assert {f.name: f.read_bytes() for f in work.rglob("*.ipynb")} == {
        "01_a.ipynb": OURS,
        "hw1.ipynb": b"mine",
        "hw1_new.ipynb": OURS,
    }


def test_the_hand_out_follows_the_list_of_lessons(checkout, tmp_path):
    cells = [new_markdown_cell("See [lesson 2](02_b.ipynb).")]
    for name in "01_a", "02_b":
        nbformat.write(new_notebook(cells=cells), checkout / f"notebooks/{name}.ipynb")
    (checkout / "course.toml").write_text('title = "A"\nlessons = ["01_a"]', encoding="utf-8")
    work = lab.prepare(tmp_path / "work")
    assert [path.name for path in work.glob("*.ipynb")] == ["01_a.ipynb"]
    assert nbformat.read(work / "01_a.ipynb", 4).cells[0].source == "See lesson 2."

    (checkout / "course.toml").write_text('title = "A"\nlessons = ["01_a", "02_b"]', encoding="utf-8")
    assert sorted(path.name for path in lab.prepare(work).glob("*.ipynb")) == ["01_a.ipynb", "02_b.ipynb"]
    assert nbformat.read(work / "01_a.ipynb", 4).cells[0].source == cells[0].source


@pytest.mark.parametrize("code", [errno.ENOSPC, errno.EROFS, errno.EACCES])
def test_an_update_that_cannot_be_written_says_so_cleans_up_and_opens_the_work(
    checkout, tmp_path, monkeypatch, capsys, code
):
    work = lab.prepare(tmp_path / "work")
    (work / "01_a.ipynb").write_bytes(b"mine")
    before = {path: path.read_bytes() for path in work.rglob("*.*")}

    def fail(path, _):
        path.touch()
        raise OSError(code, os.strerror(code))

    monkeypatch.setattr(Path, "write_bytes", fail)
    assert lab.prepare(work) == work
    assert f"01_a.ipynb ({os.strerror(code)})" in capsys.readouterr().out
    assert {path: path.read_bytes() for path in work.rglob("*.*")} == before


def test_a_file_is_not_a_folder(checkout):
    with pytest.raises(OSError, match="Name a folder"):
        lab.prepare(checkout / "notebooks/x.csv")


def test_a_users_own_settings_for_the_kernel_win(tmp_path, monkeypatch):
    monkeypatch.setattr("os.environ", {"MALLOC_ARENA_MAX": "8"})
    monkeypatch.setattr("sys.argv", ["rbflab"])
    seen = {}
    labapp = SimpleNamespace(main=lambda: seen.update(lab.os.environ))
    monkeypatch.setitem(lab.sys.modules, "jupyterlab.labapp", labapp)
    lab.launch(tmp_path, [])
    assert (seen["MALLOC_ARENA_MAX"], seen["OPENBLAS_THREAD_TIMEOUT"]) == ("8", "18")


@pytest.fixture
def server(tmp_path, monkeypatch):
    """Start `rbflab lab` for a user who has another Python registered as the kernel python3."""
    other = tmp_path / "other/kernels/python3"
    other.mkdir(parents=True)
    (other / "kernel.json").write_text('{"argv": ["elsewhere"], "display_name": "Other"}', encoding="utf-8")
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path / "other"))
    with serve() as server:
        yield server


def request(server, path, body=None):
    headers = {"Authorization": f"token {server.details['token']}"}
    data, method = (json.dumps(body).encode(), "PUT") if body else (None, "GET")
    asked = Request(server.details["url"] + path, data, headers, method=method)
    return build_opener(ProxyHandler({})).open(asked)


@pytest.mark.slow
def test_a_real_server_opens_the_start_page_on_our_kernel_and_saves_stills(server):
    with request(server, "") as page:
        assert page.url.partition("?")[0].endswith("/lab/tree/00_start_here.ipynb")
    with request(server, "api/kernelspecs") as reply:
        assert "ipykernel_launcher" in json.load(reply)["kernelspecs"]["python3"]["spec"]["argv"]

    outputs = [
        new_output("display_data", VIEW | {"text/html": "<img>"}),
        new_output("display_data", VIEW),
        new_output("stream", text="hello"),
    ]
    cells = [new_markdown_cell("Hello"), new_code_cell(outputs=outputs)]
    notebook = new_notebook(cells=cells, metadata={"widgets": {}})
    request(server, "api/contents/mine.ipynb", {"type": "notebook", "content": notebook}).close()
    saved = nbformat.read(server.folder / "mine.ipynb", 4)
    assert [output.get("data") for output in saved.cells[1].outputs] == [{"text/html": "<img>"}, VIEW, None]
    assert "widgets" not in saved.metadata
