"""Run a notebook's cells in this process, so that a test can reach its names and its explorers."""

import ast
import io
import re
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from unittest.mock import patch

import matplotlib.pyplot as plt
import nbformat
import numpy as np
import pytest
from IPython.core.formatters import DisplayFormatter

import rbflab
from rbflab.explore import Explorer

ROOT = Path(__file__).parents[1]
LESSONS = sorted(ROOT.glob("notebooks/*.ipynb"))
MASTERS = sorted(ROOT.glob("instructor/source/*/*.ipynb"))
plt.switch_backend("agg")  # opens no window

COMPARED = "text/plain", "text/html", "text/markdown", "text/latex"


def short(path):
    return path.stem.partition("_")[0]


def code_cells(path):
    cells = nbformat.read(path, as_version=4).cells
    return [cell for cell in cells if cell.cell_type == "code" and cell.source.strip()]


def sources(path):
    return [cell.source for cell in code_cells(path)]


def as_text(data):
    return "".join(f"{data[kind]}\n" for kind in COMPARED if kind in data)


class Run:
    """Cells after Run All, with all that each of them showed, as text."""

    def __init__(self, cells):
        self.cells, self.explorers, self.formatter = cells, {}, DisplayFormatter()
        self.names = {"__name__": "__main__", "display": self.display}
        self.outputs = [self.output(cell) for cell in cells]

    def display(self, *values):
        for value in values:
            print(as_text(self.formatter.format(value)[0]), end="")

    def show_figures(self):
        """The masters draw with pyplot."""
        self.display(*map(plt.figure, plt.get_fignums()))
        plt.close("all")

    def output(self, cell):
        code, value = ast.parse(cell), None
        last = code.body.pop() if code.body and isinstance(code.body[-1], ast.Expr) else None
        with redirect_stdout(io.StringIO()) as printed, patch.object(plt, "show", self.show_figures):
            exec(compile(code, "<cell>", "exec"), self.names)
            if last:
                value = eval(compile(ast.Expression(last.value), "<cell>", "eval"), self.names)
            if value is not None:
                self.display(value)
        if isinstance(value, Explorer):
            self.explorers[cell] = value
        return printed.getvalue()

    def assert_shows_what_is_stored(self, path):
        """Like nbval, this passes over the bytes of pictures, and nothing else."""
        stored = [
            "".join(out.get("text") or as_text(out.data) for out in cell.outputs) for cell in code_cells(path)
        ]
        old, new = (
            [re.sub("base64,[A-Za-z0-9+/=]+", "", text) for text in texts] for texts in (stored, self.outputs)
        )
        moved = [f"{a}\nbecame\n{b}" for a, b in zip(old, new, strict=True) if a != b]
        assert not moved, "\n\n".join(moved)

    def close(self):
        self.names.clear()
        self.explorers.clear()


@contextmanager
def nudged_data(seed):
    """Change the last bits of every loaded value but 0 and 1, as another processor's round-off would."""

    def nudge(value):
        if not isinstance(value, np.ndarray) or value.dtype.kind != "f":
            return value
        steps = np.random.default_rng(seed).integers(-2, 3, value.shape, dtype=np.int8)
        return np.where(value == 1, value, value * (1 + 4e-16 * steps))

    def nudging(start):
        return lambda self, *parts, **named: start(
            self, *map(nudge, parts), **{name: nudge(part) for name, part in named.items()}
        )

    kinds = type(rbflab.load_mnist(1, 0, 1)), type(rbflab.load_penguins("sex"))
    with pytest.MonkeyPatch.context() as changes:
        for kind in kinds:
            changes.setattr(kind, "__init__", nudging(kind.__init__))
        yield
