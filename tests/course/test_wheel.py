import os
import shutil
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import pytest
from hatchling.builders.sdist import SdistBuilder
from hatchling.builders.wheel import WheelBuilder

ROOT = Path(__file__).parents[2]
EXTENSION = "rbflab/_course/labextensions/rbflab/static/start_kernel.js"
PRIVATE = [
    "instructor/source/hw1/hw1.ipynb",
    "notebooks/.ipynb_checkpoints/00_start_here-checkpoint.ipynb",
    "notebooks/homework/.ipynb_checkpoints/hw1-checkpoint.ipynb",
]


def notebooks(folder):
    found = [*folder.glob("*.ipynb"), *folder.glob("homework/*.ipynb")]
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in found}


@pytest.mark.slow
def test_the_wheel_alone_hands_out_the_course_and_holds_no_master(tmp_path):
    source, site, home = tmp_path / "source", tmp_path / "site", tmp_path / "home"
    for name in ("rbflab", "rbflab_teach", "notebooks"):
        shutil.copytree(ROOT / name, source / name)
    for name in ("pyproject.toml", "README.md", "LICENSE", "course.toml"):
        shutil.copy(ROOT / name, source)
    for name in PRIVATE:
        (source / name).parent.mkdir(parents=True, exist_ok=True)
        (source / name).write_bytes(b"solution")

    with ZipFile(
        next(WheelBuilder(str(source)).build(directory=str(tmp_path), versions=["standard"]))
    ) as wheel:
        assert not [name for name in wheel.namelist() if wheel.read(name) == b"solution"]
        assert {"rbflab_teach/hidden.py", "rbflab/course.toml", EXTENSION} <= set(wheel.namelist())
        wheel.extractall(site)
    in_sdist = {Path(file.path) for file in SdistBuilder(str(source)).recurse_included_files()}
    assert source / "notebooks/00_start_here.ipynb" in in_sdist
    assert not in_sdist & {source / name for name in PRIVATE}

    script = (
        "from rbflab import data; from rbflab._course import cli; cli.main(['lab', '--copy-only']);"
        "print(data.load_mnist(1, 0, 0).y_train, len(data.load_penguins('sex').y))"
    )
    env = os.environ | {"HOME": str(home), "USERPROFILE": str(home)}
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=site, env=env, encoding="utf-8")
    assert printed.endswith("[5] 333\n")
    assert notebooks(home / "rbflab-lessons") == notebooks(source / "notebooks")
