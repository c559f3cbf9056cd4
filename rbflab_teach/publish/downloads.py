"""The wheel, the lessons and the blank homework, to download."""

import copy
import json
import shutil
import tempfile
from pathlib import Path
from typing import Any

import nbformat
from hatchling.builders.wheel import WheelBuilder

from rbflab._course.links import relink
from rbflab._course.outline import Outline
from rbflab_teach.publish.course import GLOSSARY, Course
from rbflab_teach.publish.lessons import tagged

INSTALL = """\
# Installs the course's package, if it is missing.
import importlib.metadata
import subprocess
import sys

wheel = "{wheel}"
installed = {{package.name: package.version for package in importlib.metadata.distributions()}}
if "rbflab" in installed:
    raise RuntimeError(
        "This Python has PyPI's rbflab, an unrelated package whose name clashes with the course's. If you "
        "do not need it, run %pip uninstall -y rbflab rbflab-course and restart the kernel."
    )
if "rbflab-course" not in installed:
    on_colab = "google.colab" in sys.modules  # it has all the rest, in versions that must not change
    options = ["--no-deps", "--no-index"] if on_colab else []
    print("Installing the course...", flush=True)
    pip = subprocess.run([sys.executable, "-m", "pip", "install", *options, wheel], capture_output=True)
    if pip.returncode != 0:
        raise RuntimeError(
            f"Could not install {{wheel}}. Is the course's site online? Its page 'Notebooks and homework' "
            f"has another way to install. pip said:\\n{{pip.stderr.decode(errors='replace')}}"
        )
    importlib.invalidate_caches()
    print("Done." if on_colab else "Done. Now save, reload this page, restart the kernel and run all cells.")
elif installed["rbflab-course"] != "{version}":
    print("This notebook is for release {version} of the course, and another is installed.")
    print(f"If a cell fails, run %pip install {{wheel}} and restart the kernel.")"""


def write(checkout: Path, course: Course, folder: Path, url: str | None) -> str:
    """Fill the folder, and return the wheel's name."""
    wheel = _build_wheel(checkout, course, folder)
    repository = course.outline.repository
    source = url or (repository and f"https://github.com/{repository}/raw/main")
    notebooks = copy.deepcopy(course.notebooks)
    for name, notebook in notebooks.items():
        notebook.cells = [cell for cell in notebook.cells if not tagged(cell, "site-only")]
        _point_links(notebook, name, course, url)
        if source:
            address = f"{source.rstrip('/')}/{folder.name}/{wheel}"
            install = INSTALL.format(wheel=address, version=wheel.split("-")[1])
            notebook.cells.insert(0, nbformat.v4.new_code_cell(install, id="install"))
    _save(notebooks, course, folder)
    return wheel


def _point_links(notebook: Any, name: str, course: Course, url: str | None) -> None:
    """A downloaded notebook stands alone, so its links lead to the site, if the site's address is known."""

    def address(target: str, anchor: str) -> str | None:
        if not (path := course.address(target, anchor)):
            return ""
        return f"{url.rstrip('/')}/{path}" if url else None

    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            cell.source = relink(cell.source, name, address)


def _build_wheel(checkout: Path, course: Course, folder: Path) -> str:
    """Build from a copy, so that no dropped or stray notebook in the checkout gets into the wheel."""
    with tempfile.TemporaryDirectory() as temporary:
        root = Path(temporary)
        for name in ("rbflab", "rbflab_teach"):
            if (checkout / name).is_dir():  # a checkout of 1.0 or 1.1 has only the first
                shutil.copytree(checkout / name, root / name, ignore=shutil.ignore_patterns("__pycache__"))
        for name in ("pyproject.toml", "README.md", "LICENSE"):
            shutil.copyfile(checkout / name, root / name)
        (root / "course.toml").write_text(_as_toml(course.outline), encoding="utf-8")
        _save(course.notebooks, course, root / "notebooks")
        (wheel,) = WheelBuilder(temporary).build(directory=str(folder), versions=["standard"])
    return Path(wheel).name


def _as_toml(outline: Outline) -> str:
    """Without the lecturer's comments. JSON's text and lists are also TOML's."""
    keys = ("title", "lecturer", "lessons", "repository")
    return "".join(f"{key} = {json.dumps(getattr(outline, key), ensure_ascii=False)}\n" for key in keys)


def _save(notebooks: dict[str, Any], course: Course, folder: Path) -> None:
    """Lay out the notebooks, and the files that they link to, as in the checkout."""
    for name in (*notebooks, *course.files):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
    for name, notebook in notebooks.items():
        nbformat.write(notebook, folder / name)
    for name in course.files:
        shutil.copyfile(course.outline.notebooks / name, folder / name)
    (folder / GLOSSARY).write_text(course.glossary, encoding="utf-8")
