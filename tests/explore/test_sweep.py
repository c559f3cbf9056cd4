"""Move every control of every lesson's explorers to both ends and the middle.

nbval sees an explorer only at its starting values. What each result should be is in the lesson's own tests.
"""

import ast
import re
from dataclasses import is_dataclass
from pathlib import Path

import ipywidgets
import nbformat
import numpy as np
import pytest

from rbflab.explore import Explorer

LESSONS = sorted((Path(__file__).parents[2] / "notebooks").glob("*.ipynb"))


def explorers(path):
    """Run a lesson as far as its last explorer, and yield each one that a cell ends with."""
    cells = [cell for cell in nbformat.read(path, as_version=4).cells if cell.cell_type == "code"]
    stills = [
        any("<Explorer" in str(out.get("data", {}).get("text/plain")) for out in c.outputs) for c in cells
    ]
    names = {"__name__": "__main__", "display": lambda *_: None}
    for cell, still in zip(cells[: np.flatnonzero(stills)[-1] + 1], stills, strict=False):
        code = ast.parse(cell.source)
        last = code.body.pop() if still else None
        exec(compile(code, path.name, "exec"), names)
        if still:
            yield eval(ast.unparse(last), names)


def stops(control):
    """The values to try. A menu has no ends, so all of its values."""
    if isinstance(control, ipywidgets.Checkbox):
        return [False, True]
    if isinstance(control, ipywidgets.Dropdown):
        return list(control.options.values())
    return [control.options[i][1] for i in (0, len(control.options) // 2, -1)]


def numbers(result):
    """Yield every float and array of floats in a result, however deep."""
    if isinstance(result, dict):
        yield from numbers(list(result.values()))
    elif isinstance(result, list | tuple):
        for part in result:
            yield from numbers(part)
    elif is_dataclass(result):
        yield from numbers(vars(result))
    elif np.asarray(result).dtype.kind == "f":
        yield np.asarray(result)


def sweep(explorer):
    assert isinstance(explorer, Explorer)
    results, compute = [], explorer._compute  # listen in, since asking for .result would refit
    explorer._compute = lambda **values: results.append(compute(**values)) or results[-1]
    explorer._frame.cache_clear()
    for control in explorer.controls.values():
        if hasattr(control, "_esm"):  # the drawing pad, which the browser tests draw on
            continue
        start, pictures = control.value, []
        for value in stops(control):
            control.value = value
            png, caption = explorer._frame(**explorer._values())
            where = f"{control.description} = {value}: {caption}"
            assert explorer._image.value == png, where
            assert caption.strip() and not re.search(r"\bnan\b", caption, flags=re.I), where
            assert all(np.isfinite(array).all() for array in numbers(results)), where
            results.clear()
            pictures.append(png)
        assert pictures[0] != pictures[-1], f"{control.description} changes nothing between its ends"
        control.value = start


@pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem[:2])
def test_every_control_works_at_both_ends_and_in_the_middle(path, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # a lesson may write files
    for explorer in explorers(path):
        sweep(explorer)
