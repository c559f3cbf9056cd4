"""The course's look, and pictures that carry a description."""

import base64
import html
import io
from dataclasses import dataclass
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.patheffects import withStroke
from matplotlib.rcsetup import cycler
from PIL import Image

from rbflab._types import Array

# Okabe and Ito's colour-blind-safe palette. Pair a colour with a marker, a line style or a label.
BLUE, ORANGE, GREEN, RED, PURPLE, SKY = "#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9"
GREY, INK = "#767676", "#222222"
CLASS_COLORS, CLASS_MARKERS = (BLUE, ORANGE, GREEN), ("o", "s", "^")
HALO = [withStroke(linewidth=3, foreground="white")]  # path_effects for text that lies over other things
WIDTH = 840  # pixels: what JupyterLab leaves for an output at 1280 x 720 with the file browser open

matplotlib.rcParams.update(
    {
        "font.size": 10,
        "axes.titlesize": 10.5,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.prop_cycle": cycler(color=[BLUE, ORANGE, GREEN, RED, PURPLE, SKY]),
        "legend.frameon": False,
        "legend.fontsize": 9.5,
    }
)


def figure(rows: int = 1, columns: int = 1, height: int = 310, **options: Any) -> tuple[Figure, Any]:
    """Return a page-wide figure, `height` pixels tall, and its axes, as matplotlib's subplots would."""
    fig = Figure(figsize=(WIDTH / 100, height / 100), dpi=100, layout="compressed", facecolor="white")
    FigureCanvasAgg(fig)
    return fig, fig.subplots(rows, columns, **options)


@dataclass(frozen=True, repr=False)
class _Picture:
    png: bytes
    description: str

    def __repr__(self) -> str:
        return f"<Picture: {self.description}>"

    def _repr_html_(self) -> str:
        source = "data:image/png;base64," + base64.b64encode(self.png).decode()
        return f'<img alt="{html.escape(self.description)}" src="{source}">'


def show(fig: Figure, description: str) -> _Picture:
    """End a cell with this to display fig. The description is for readers who cannot see it."""
    fig.canvas.draw()
    return _Picture(to_png(fig, compress_level=9), description)


def to_png(fig: Any, compress_level: int) -> bytes:
    """Encode what is on the figure's canvas now."""
    png = io.BytesIO()
    pixels = Image.fromarray(np.asarray(fig.canvas.buffer_rgba())).convert("RGB")
    pixels.save(png, "png", compress_level=compress_level)
    return png.getvalue()


def digit_grid(ax: Axes, rows: int, columns: int, title: str = "") -> None:
    """Prepare ax to hold a grid of digits, one unit square each, with (0, 0) at the top left."""
    ax.set(xlim=(0, columns), ylim=(rows, 0), aspect="equal", title=title)
    ax.set_axis_off()


def draw_digits(ax: Axes, images: Array, columns: int, size: float = 1.0, **style: Any) -> None:
    """Draw flat 28 x 28 images row by row on a digit_grid, each `size` units wide."""
    rows = -(-len(images) // columns)
    tiles = np.full((rows * columns, 28, 28), np.nan)
    tiles[: len(images)] = np.reshape(images, (-1, 28, 28))
    mosaic = tiles.reshape(rows, columns, 28, 28).swapaxes(1, 2).reshape(rows * 28, columns * 28)
    style = {"cmap": "gray_r", "vmin": 0, "vmax": 1, "interpolation": "bilinear", **style}
    ax.imshow(mosaic, extent=(0, columns * size, rows * size, 0), **style)


def show_digits(images: Array, description: str, labels: Any = (), columns: int = 10) -> _Picture:
    """Display flat 28 x 28 images in rows, with a label under each if labels are given."""
    rows = -(-len(images) // columns)
    pitch = 1.3 if len(labels) else 1.0
    fig, ax = figure(height=int(rows * pitch * min(WIDTH / columns, 64)) + 10)
    digit_grid(ax, rows, columns)
    ax.set_ylim(rows * pitch, 0)
    for i, image in enumerate(images):
        top, left = i // columns * pitch, i % columns
        ax.imshow(image.reshape(28, 28), cmap="gray_r", vmin=0, vmax=1, extent=(left, left + 1, top + 1, top))
        if len(labels):
            ax.text(left + 0.5, top + 1, labels[i], ha="center", va="top", size=9.5)
    return show(fig, description)
