"""Getting Python for the page. Small programs and files stand in for npm, pip and their packages."""

import hashlib
import io
import shutil
import sys
import tarfile
import zipfile

import pytest

from rbflab_teach.publish import folder, runtime
from rbflab_teach.publish.runtime import NUMPY, PYODIDE


@pytest.fixture
def registry(tmp_path, monkeypatch):
    """The folder from which the two programs copy."""
    registry = tmp_path / "registry"
    registry.mkdir()
    with tarfile.open(registry / PYODIDE, "w:gz") as package:
        for name in runtime.UNPACKED_AS:
            package.addfile(tarfile.TarInfo(f"package/{name}"), io.BytesIO())
    with zipfile.ZipFile(registry / NUMPY, "w") as wheel:
        wheel.writestr("numpy-2.dist-info/licenses/LICENSE.txt", "NumPy's terms")
    for path in registry.iterdir():
        monkeypatch.setitem(runtime.SHA256, path.name, hashlib.sha256(path.read_bytes()).hexdigest())
        copy = f"import shutil; shutil.copy({str(path)!r}, '.')"
        monkeypatch.setitem(runtime.COMMANDS, path.name, [sys.executable, "-S", "-c", copy])
    (tmp_path / "cache").mkdir()
    monkeypatch.setattr(runtime, "user_cache_path", lambda *_, **__: tmp_path / "cache")
    return registry


@pytest.fixture
def publish(registry, tmp_path):
    """Return the notes, and whether the site has the runtime."""

    def publish():
        site, notes = tmp_path / "site", []
        site.mkdir()
        done = runtime.write(site, tmp_path / "out", notes)
        folder.update(tmp_path / "out", site)
        shutil.rmtree(site)
        assert {(tmp_path / "out" / name).exists() for name in runtime.FILES} == {done}
        return " ".join(notes), done

    return publish


def test_it_is_downloaded_once_and_again_only_if_the_cache_is_damaged(publish, registry, tmp_path):
    assert publish() == ("", True)
    licences = (tmp_path / "out/python/LICENSES.txt").read_text()
    assert "Mozilla Public License" in licences and "NumPy's terms" in licences
    (registry / PYODIDE).unlink()
    (tmp_path / "cache" / NUMPY).write_text("cut short")
    assert publish() == ("", True)
    assert (tmp_path / "out/python/numpy.zip").read_bytes() == (registry / NUMPY).read_bytes()


@pytest.mark.parametrize("had_it", [False, True])
@pytest.mark.parametrize("fault", ["Install Node.js", "No such file", "wrong checksum"])
def test_a_failure_is_told_and_costs_nothing_that_the_site_has(
    publish, registry, tmp_path, monkeypatch, fault, had_it
):
    if had_it:
        publish()
        (tmp_path / "cache" / PYODIDE).unlink()
    if fault == "Install Node.js":
        monkeypatch.setitem(runtime.COMMANDS, PYODIDE, ["npm"])
        monkeypatch.setenv("PATH", str(registry))
    elif fault == "No such file":
        (registry / PYODIDE).unlink()
    else:
        (registry / PYODIDE).write_text("something else")
    notes, done = publish()
    assert done == had_it and fault in notes and "publish again" in notes
    assert not (tmp_path / "cache" / PYODIDE).exists()
