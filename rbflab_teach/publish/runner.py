"""Run one lesson's code as Jupyter would, and save its explorers' frames. This is a program of its own.

Usage: python -m rbflab_teach.publish.runner JOB
JOB is a JSON file with the cells and the folder for the frames. The result replaces it.
"""

import json
import os
import sys
from pathlib import Path
from typing import Any

import matplotlib.font_manager  # noqa: F401  It reads its list of fonts now, and not as one of the lesson's files.
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from rbflab.explore import Explorer
from rbflab_teach.publish.frames import save_frames


class _Shell(InteractiveShell):
    def enable_gui(self, gui: Any = None) -> None:
        """`%matplotlib inline` asks for this, and there is no window to serve."""


def run(cells: list[dict[str, Any]], folder: Path) -> dict[str, Any]:
    """Return each cell's explorers and the files that were used, or else the cell that failed and why."""
    settings = Config({"HistoryManager": {"enabled": False}})
    shell: Any = _Shell.instance(config=settings, display_page=True, cache_size=0)
    shown: list[Explorer] = []
    shell.display_formatter.ipython_display_formatter.for_type(Explorer, shown.append)
    opened, found = _watch_files(), []
    for i, cell in enumerate(cells):
        shown.clear()
        try:
            result = shell.run_cell(cell["source"])
            if not cell["may_fail"]:
                result.raise_error()
            found.append([save_frames(explorer, folder) for explorer in shown] if cell["explorers"] else [])
        except (Exception, SystemExit) as error:
            return {"failed": i, "error": f"{type(error).__name__}: {error}"}
    modules = [
        vars(module).get("__file__") for module in list(sys.modules.values()) if hasattr(module, "__dict__")
    ]
    return {"explorers": found, "used": sorted(opened | {file for file in modules if isinstance(file, str)})}


def _watch_files() -> set[str]:
    """A set that gains the path of each file that Python opens to read."""
    opened = set()

    def watch(event: str, details: tuple[Any, ...]) -> None:
        if (
            event == "open"
            and not isinstance(details[0], int)
            and not details[2] & (os.O_WRONLY | os.O_TRUNC)
        ):
            opened.add(os.path.abspath(os.fsdecode(details[0])))

    sys.addaudithook(watch)
    return opened


if __name__ == "__main__":
    file = Path(sys.argv[1])
    job = json.loads(file.read_text(encoding="utf-8"))
    file.write_text(json.dumps(run(job["cells"], Path(job["folder"]))), encoding="utf-8")
