"""Run lessons and store their outputs: python tools/refresh.py [NOTEBOOK ...], or all of them by default."""

import ast
import hashlib
import os
import sys
import time
from functools import cache
from pathlib import Path

import nbformat
from IPython.core.inputtransformer2 import TransformerManager
from nbclient import NotebookClient
from nbformat import NotebookNode

from rbflab._course.lab import WIDGET_VIEW, strip_widgets

ROOT = Path(__file__).parents[1]
LESSONS = sorted((ROOT / "notebooks").glob("*.ipynb"))


def fingerprint(notebook: NotebookNode, root: Path) -> str:
    """Of a notebook's code, and of every module of rbflab.explore that it imports, directly or not."""
    code = [cell.source for cell in notebook.cells if cell.cell_type == "code"]
    present = set(root.glob("rbflab/explore/**/*.py"))
    found, waiting = {}, list(code)
    while waiting:
        for file in (explore_files(waiting.pop(), root) & present) - set(found):
            found[file] = file.read_text(encoding="utf-8")
            waiting.append(found[file])
    code += [found[file] for file in sorted(found, key=Path.as_posix)]
    return hashlib.sha256("\0".join(code).encode()).hexdigest()[:12]


def explore_files(source: str, root: Path) -> set[Path]:
    """The files in rbflab/explore that this source's imports may load, the packages above them included."""
    modules = [name.split(".") for name in imported(source) if f"{name}.".startswith("rbflab.explore.")]
    stems = {root.joinpath(*parts[:end]) for parts in modules for end in range(2, len(parts) + 1)}
    return {file for stem in stems for file in (stem.with_suffix(".py"), stem / "__init__.py")}


@cache
def imported(source: str) -> list[str]:
    """The full name of each thing that a cell or a module imports."""
    try:
        tree = ast.parse(TransformerManager().transform_cell(source))
    except SyntaxError:  # as in an exercise with a gap; such a cell imports nothing
        return []
    names = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            names += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            names += [f"{node.module}.{alias.name}" for alias in node.names]
    return names


def stamp(notebook: NotebookNode, root: Path = ROOT) -> None:
    """Note which code the outputs come from, and drop what depends on the machine."""
    notebook.metadata.setdefault("rbflab", {})["ran"] = fingerprint(notebook, root)
    notebook.metadata.language_info = {"name": "python"}


def is_stale(notebook: NotebookNode, root: Path) -> bool:
    """Has its code changed, or was it saved half run or with live widgets?"""
    counts = [
        cell.execution_count for cell in notebook.cells if cell.cell_type == "code" and cell.source.strip()
    ]
    in_order = counts == list(range(1, len(counts) + 1)) and WIDGET_VIEW not in str(notebook)
    return not in_order or notebook.metadata.get("rbflab", {}).get("ran") != fingerprint(notebook, root)


def refresh(path: Path, root: Path = ROOT) -> None:
    notebook = nbformat.read(path, as_version=4)
    NotebookClient(
        notebook,
        timeout=300,
        record_timing=False,
        store_widget_state=False,
        coalesce_streams=True,
        resources={"metadata": {"path": path.parent}},
    ).execute()
    strip_widgets(notebook)
    stamp(notebook, root)
    nbformat.write(notebook, path)


if __name__ == "__main__":
    os.environ["TQDM_DISABLE"] = "1"  # whether a bar appears depends on the machine's speed
    for path in [Path(name) for name in sys.argv[1:]] or LESSONS:
        start = time.perf_counter()
        refresh(path)
        print(f"{path.name}: {time.perf_counter() - start:.0f} s")
