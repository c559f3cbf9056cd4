"""A lesson, as the site shows it."""

import copy
import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from nbformat.v4 import new_raw_cell

from rbflab._course.links import first_heading
from rbflab._course.outline import lesson_number

_COMMENT = re.compile(r"\A\s*<!--\s*(.*?)\s*-->\s*\Z", re.DOTALL)


@dataclass
class Lesson:
    stem: str
    notebook: Any
    explorers: dict[int, list[dict[str, Any]]] = field(default_factory=dict)  # frames, by the cell's position
    exercises: dict[int, dict[str, str]] = field(default_factory=dict)  # those that run in the page, likewise

    @cached_property
    def cells(self) -> list[Any]:
        """The site's cells. One that is for the notebook alone is blank, so the rest keep their places."""
        cells = copy.deepcopy(self.notebook.cells)
        for position, cell in enumerate(cells):
            if tagged(cell, "notebook-only"):
                cells[position] = new_raw_cell()
            elif tagged(cell, "site-only"):
                cell.source = _COMMENT.sub(r"\1", cell.source)
        return cells

    @cached_property
    def title(self) -> str:
        prose = (cell.source for cell in self.notebook.cells if cell.cell_type == "markdown")
        return first_heading("\n\n".join(prose)) or self.stem

    @property
    def number(self) -> int | None:
        return lesson_number(self.stem)

    @property
    def summary(self) -> str:
        return self.notebook.metadata.get("rbflab", {}).get("summary") or ""

    @property
    def part(self) -> str:
        return self.notebook.metadata.get("rbflab", {}).get("part") or ""

    @property
    def slides(self) -> list[int]:
        """The positions of the cells that are marked as slides."""
        return [position for position, cell in enumerate(self.cells) if "slide" in cell.metadata]

    def without_title(self, markdown: str) -> str:
        return re.sub(rf"(?m)^# +{re.escape(self.title)} *$", "", markdown)

    def place(self, position: int) -> str:
        """How a message names a cell."""
        return f"Cell {position + 1} of {self.stem}.ipynb"


def tagged(cell: Any, tag: str) -> bool:
    return tag in cell.metadata.get("tags", [])
