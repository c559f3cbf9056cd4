"""Real terrain, and maps of it. data/NOTICE.md says where the heights come from."""

from importlib.resources import files
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.image import AxesImage

from rbflab._types import Array
from rbflab.explore._mechanism.figures import INK, Picture, figure, show

ROWS, COLUMNS = 69, 81
_EAST, _NORTH = 0.372, 0.463  # km between neighbours: 15 arc seconds each way, at 36.6 degrees north
_EXTENT = (-_EAST / 2, (COLUMNS - 0.5) * _EAST, -_NORTH / 2, (ROWS - 0.5) * _NORTH)
HEIGHTS: dict[str, Any] = {"cmap": "cividis", "vmin": 250, "vmax": 1000}
BARS: dict[str, Any] = {"cmap": "Purples", "vmin": 120, "vmax": 360}


def terrain() -> tuple[Array, Array]:
    """Return 5,589 places (N, 2), in km east and north, and the ground's height (N,) at each, in metres."""
    with files("rbflab.data").joinpath("terrain.csv").open(encoding="utf-8") as file:
        heights = np.loadtxt(file, delimiter=",")[::-1]  # the file begins in the north
    east, north = np.meshgrid(_EAST * np.arange(COLUMNS), _NORTH * np.arange(ROWS))
    return np.column_stack([east.ravel(), north.ravel()]), heights.ravel()


def show_maps(heights: Array, f: Array, bars: Array, X: Array) -> Picture:
    """The ground, the network's map and its error bars, at every place of the terrain. X was measured."""
    fig, axes = figure(1, 3, height=400)
    for ax, title in zip(axes, ["The real ground", "The network's map", "Its error bars"], strict=True):
        frame(ax, title)
    shade(axes[0], heights, HEIGHTS)
    scale = shade(axes[1], f, HEIGHTS)
    fig.colorbar(scale, ax=axes[:2], location="bottom", label="height (m)", shrink=0.45, aspect=15)
    scale = shade(axes[2], bars, BARS | {"vmax": bars.max()})
    fig.colorbar(scale, ax=axes[2], location="bottom", label="± (m)", shrink=0.9, aspect=15)
    for ax in (axes[0], axes[2]):
        mark(ax, X)
    return show(
        fig,
        "Mountains in the south-west and a plain in the south-east; the network's smoother map of them; "
        "and its error bars, which are widest in the gaps between the measurements.",
    )


def frame(ax: Axes, title: str) -> None:
    ax.set(xlim=_EXTENT[:2], ylim=_EXTENT[2:], aspect="equal", title=title)
    ax.set_axis_off()


def shade(ax: Axes, values: Array, style: dict[str, Any]) -> AxesImage:
    image = values.reshape(ROWS, COLUMNS)
    return ax.imshow(image, origin="lower", extent=_EXTENT, interpolation="nearest", **style)


def mark(ax: Axes, X: Array) -> None:
    """Put a dot on each measured place. The fewer they are, the larger."""
    size = np.clip(50 / np.sqrt(len(X)), 3.5, 8)
    ax.plot(*X.T, "o", color="white", mec=INK, mew=0.7, ms=size, clip_on=False)
