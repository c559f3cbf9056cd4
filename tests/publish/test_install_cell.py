"""The first cell of a downloaded notebook, with real pip, a small wheel, and a folder in place of PyPI."""

import os
import subprocess
import venv
import zipfile

import pytest

from rbflab_teach.publish.downloads import INSTALL

pytestmark = pytest.mark.slow
ON_COLAB = "import sys; sys.modules['google.colab'] = sys\n"
LIST = "\nprint(sorted(it.name for it in importlib.metadata.distributions() if 'rbflab' in it.name))"


def make_wheel(folder, name, module, needs=""):
    stem = f"{name.replace('-', '_')}-2.0.0"
    metadata = f"Metadata-Version: 2.1\nName: {name}\nVersion: 2.0.0\n"
    with zipfile.ZipFile(folder / f"{stem}-py3-none-any.whl", "w") as wheel:
        wheel.writestr(f"{module}/__init__.py", "")
        wheel.writestr(f"{stem}.dist-info/METADATA", metadata + (needs and f"Requires-Dist: {needs}\n"))
        wheel.writestr(f"{stem}.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        wheel.writestr(f"{stem}.dist-info/RECORD", "")
    return f"{stem}-py3-none-any.whl"


def test_it_installs_what_is_missing_and_on_colab_nothing_else(host, tmp_path):
    wheel = host[1] + make_wheel(host[0], "rbflab-course", "rbflab", needs="rbflab-needs-this")
    make_wheel(tmp_path, "rbflab-needs-this", "needed")
    make_wheel(tmp_path, "rbflab", "rbflab")
    (tmp_path / "rbflab").mkdir()  # a student's folder, which Python can import
    venv.create(tmp_path / "env", with_pip=True)
    python = tmp_path / "env" / ("Scripts" if os.name == "nt" else "bin") / "python"
    offline = os.environ | {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": tmp_path.as_uri(), "PYTHONPATH": ""}

    def run(*words):
        done = subprocess.run([python, *words], capture_output=True, text=True, cwd=tmp_path, env=offline)
        return done.stdout + done.stderr

    def cell(before="", after=LIST, wheel=wheel, version="2.0.0"):
        return run("-c", before + INSTALL.format(wheel=wheel, version=version) + after)

    moved = wheel.replace("/rbflab_course", "/moved/rbflab_course")
    assert "Is the course's site online?" in cell(wheel=moved)
    said = cell(ON_COLAB, f"{LIST}\nimport rbflab; assert rbflab.__file__")
    assert said.endswith("['rbflab-course']\n") and "restart" not in said
    assert cell(wheel=moved, after="") == ""  # once the package is there, the cell asks for nothing
    assert f"%pip install {moved}" in cell(wheel=moved, version="3.0.0")

    run("-m", "pip", "uninstall", "-y", "rbflab-course")
    said = cell()
    assert said.endswith("['rbflab-course', 'rbflab-needs-this']\n") and "restart" in said

    run("-m", "pip", "install", "rbflab==2.0.0")
    assert "RuntimeError: This Python has PyPI's rbflab" in cell()
