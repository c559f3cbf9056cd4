"""Draw an explorer at every setting of its controls, for pages that have no Python behind them."""

import hashlib
import io
import itertools
import math
from pathlib import Path
from typing import Any

import ipywidgets
from PIL import Image

from rbflab.explore._mechanism.controls import nearest
from rbflab.explore._mechanism.explorer import Explorer
from rbflab.explore._mechanism.figures import SHARP
from rbflab.explore._mechanism.question import Question

Grid = dict[str, list[tuple[str, Any]]]

MOST_FRAMES = 1000
_KINDS = {ipywidgets.SelectionSlider: "slider", ipywidgets.Dropdown: "menu", ipywidgets.Checkbox: "switch"}


def save_frames(explorer: Explorer, folder: Path) -> dict[str, Any]:
    """Save the frames in the folder, and return all that a page needs to show them.

    "frames" maps the controls' positions, written as "2,0,1", to a file name and a caption. "telling" is the
    key of the frame that the question's answer describes.
    An explorer with any other kind of control, such as a drawing pad, gets stills and no controls.
    """
    start, grid = explorer._values(), site_grid(explorer)
    settings = _settings(explorer, grid)
    telling = _key(grid, explorer._telling)
    if not grid and explorer.question and explorer.question.setting:
        telling = "answer"
        settings[telling] = explorer._telling
    frames = {}
    for key, values in settings.items():
        png, caption = explorer.frame(SHARP, **values)
        file, size = save_picture(png, folder)
        frames[key] = file, caption

    controls = [
        {
            "kind": _kind(explorer.controls[name]),
            "label": explorer.controls[name].description,
            "options": [label for label, _ in options],
            "start": _position(options, start[name]),
        }
        for name, options in grid.items()
    ]
    return {
        "controls": controls,
        "frames": frames,
        "still": frames[_key(grid, start)],
        "telling": telling,
        "size": size,
        "coarse": bool(explorer.coarse),
        "description": explorer.description,
        "question": explorer.question and _in_words(explorer.question),
    }


def _settings(explorer: Explorer, grid: Grid) -> dict[str, dict[str, Any]]:
    """Every frame's values, by key. The slow controls change least often, so each model is fitted once."""
    slow_first = sorted(grid, key=lambda name: getattr(explorer.controls[name], "continuous_update", False))
    settings = {}
    for positions in itertools.product(*(range(len(grid[name])) for name in slow_first)):
        at = dict(zip(slow_first, positions, strict=True))
        key = ",".join(str(at[name]) for name in grid)
        settings[key] = explorer._values() | {name: grid[name][at[name]][1] for name in grid}
    return settings


def _key(grid: Grid, values: dict[str, Any]) -> str:
    return ",".join(str(_position(options, values[name])) for name, options in grid.items())


def _position(options: list[tuple[str, Any]], value: Any) -> int:
    return [offered for _, offered in options].index(value)


def _in_words(question: Question) -> dict[str, Any]:
    options = list(question.options)
    return {"text": question.text, "options": options, "answer": int(question.answer), "why": question.why}


def site_grid(explorer: Explorer) -> Grid:
    """The (label, value) pairs that the site offers, for each control."""
    movable = all(map(_kind, explorer.controls.values()))
    grid = {name: _options(explorer, name) for name in explorer.controls} if movable else {}
    if (count := math.prod(map(len, grid.values()))) > MOST_FRAMES:
        raise ValueError(
            f"The explorer has {count:,} settings, and the site takes {MOST_FRAMES:,} at most. "
            "Give it fewer with coarse={name: values}."
        )
    return grid


def save_picture(png: bytes, folder: Path, lossless: bool = False) -> tuple[str, tuple[int, int]]:
    """Save a picture as WebP, named after its content. Return the name, and the size in pixels."""
    path = folder / f"{hashlib.sha256(png).hexdigest()[:16]}.webp"
    with Image.open(io.BytesIO(png)) as picture:
        if not path.exists():
            folder.mkdir(parents=True, exist_ok=True)
            picture.save(path, lossless=lossless, quality=80, method=2)
        return path.name, picture.size


def _kind(control: Any) -> str | None:
    return next((kind for widget, kind in _KINDS.items() if isinstance(control, widget)), None)


def _options(explorer: Explorer, name: str) -> list[tuple[str, Any]]:
    """A control's coarse values if it has any, and always its start and the answer's setting."""
    control = explorer.controls[name]
    if _kind(control) == "switch":
        return [("off", False), ("on", True)]
    values = list(control._options_values)
    wanted = [control.value, explorer._telling[name], *explorer.coarse.get(name, values)]
    kept = [nearest(control.description, values, value) for value in wanted]
    return [
        (label, value) for label, value in zip(control._options_labels, values, strict=True) if value in kept
    ]
