"""Figures, and pictures that carry a description."""

import base64
import html
import io
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg, RendererAgg
from matplotlib.figure import Figure
from matplotlib.patheffects import withStroke
from PIL import Image

from rbflab._types import Array
from rbflab.explore._mechanism.style import PALETTE, StyledFigure

BLUE, ORANGE, GREEN, RED, PURPLE, SKY = PALETTE.values()
GREY, INK = "#767676", "#222222"
CLASS_COLORS, CLASS_MARKERS = (BLUE, ORANGE, GREEN), ("o", "s", "^")
HALO = [withStroke(linewidth=3, foreground="white")]  # path_effects for text that lies over other things
WIDTH = 840  # pixels: what JupyterLab leaves for an output at 1280 x 720 with the file browser open
SHARP = 2  # a laptop's screen has this many dots to a pixel, each way


def figure(rows: int = 1, columns: int = 1, height: int = 310, **options: Any) -> tuple[Figure, Any]:
    """Return a page-wide figure, `height` pixels tall, and its axes, as matplotlib's subplots would."""
    fig = StyledFigure(figsize=(WIDTH / 100, height / 100), dpi=100, layout="compressed", facecolor="white")
    FigureCanvasAgg(fig)
    return fig, fig.subplots(rows, columns, **options)


@dataclass(frozen=True, repr=False)
class Picture:
    """A picture to store in a notebook. It has SHARP dots to a pixel."""

    png: bytes
    description: str

    @classmethod
    def of(cls, dots: Image.Image, description: str) -> "Picture":
        """With 256 colours, the file is about as small as a blurred one in full colour."""
        colors = np.asarray(dots.convert("RGBA")).view(np.uint32).ravel()
        # A run of one colour is looked up only once.
        starts = np.flatnonzero(np.r_[True, colors[1:] != colors[:-1]])
        runs = Image.frombytes("RGBA", (len(starts), 1), colors[starts].tobytes()).convert("RGB")
        runs = runs.quantize(256, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)
        lengths = np.diff(starts, append=len(colors))
        few = Image.frombytes("P", dots.size, np.asarray(runs).repeat(lengths).tobytes())
        few.putpalette(runs.getpalette() or [])
        return cls(to_png(few, compress_level=7), description)

    def __repr__(self) -> str:
        return f"<Picture: {self.description}>"

    def _repr_html_(self) -> str:
        source = "data:image/png;base64," + base64.b64encode(self.png).decode()
        width = Image.open(io.BytesIO(self.png)).width // SHARP
        return f'<img alt="{html.escape(self.description)}" src="{source}" width="{width}">'


def show(fig: Figure, description: str) -> Picture:
    """End a cell with this to display fig. The description is for readers who cannot see it."""
    canvas, dpi, sharp = fig.canvas, fig.dpi, FigureCanvasAgg(fig)
    try:
        fig.dpi = SHARP * dpi
        sharp.draw()  # savefig would draw it twice
    finally:
        fig.dpi, fig.canvas = dpi, canvas
    return Picture.of(dots_of(sharp.renderer), description)


def dots_of(renderer: RendererAgg) -> Image.Image:
    return Image.fromarray(np.asarray(renderer.buffer_rgba())).convert("RGB")


def to_png(dots: Image.Image, compress_level: int) -> bytes:
    png = io.BytesIO()
    dots.save(png, "png", compress_level=compress_level)
    return png.getvalue()


def digit_grid(ax: Axes, rows: int, columns: int, title: str = "") -> None:
    """Prepare ax to hold a grid of digits, one unit square each, with (0, 0) at the top left."""
    ax.set(xlim=(0, columns), ylim=(rows, 0), aspect="equal", title=title)
    ax.set_axis_off()


def draw_digits(
    ax: Axes,
    images: Array,
    columns: int = 1,
    size: float = 1.0,
    at: tuple[float, float] = (0, 0),
    gap: int = 0,
    **style: Any,
) -> Any:
    """Draw one 28 x 28 image, or many row by row, on a digit_grid. Return matplotlib's image.

    Each is `size` units wide, and the first has its top left corner `at` that point. Under each row are
    `gap` blank pixels, of which 28 make `size` units. An image of NaN leaves its place empty.
    """
    images = np.reshape(images, (-1, 28, 28))
    rows = -(-len(images) // columns)
    tiles = np.full((rows * columns, 28 + gap, 28), np.nan)
    tiles[: len(images), :28] = images
    mosaic = tiles.reshape(rows, columns, 28 + gap, 28).swapaxes(1, 2).reshape(-1, columns * 28)
    left, top = at
    extent = (left, left + columns * size, top + len(mosaic) / 28 * size, top)
    style = {"cmap": "gray_r", "vmin": 0, "vmax": 1, "interpolation": "bilinear", **style}
    return ax.imshow(mosaic, extent=extent, **style)


def show_digits(images: Array, description: str, labels: Any = (), columns: int = 10) -> Picture:
    """Display flat 28 x 28 images in rows, with a label under each if labels are given."""
    rows = -(-len(images) // columns)
    gap = 12 if len(labels) else 0
    pitch = 1 + gap / 28
    fig, ax = figure(height=int(rows * pitch * min(WIDTH / columns, 72)) + 10)
    digit_grid(ax, rows, columns)
    ax.set_ylim(rows * pitch, 0)
    draw_digits(ax, images, columns, gap=gap, interpolation="nearest")
    for i, label in enumerate(labels[: len(images)]):
        ax.text(i % columns + 0.5, i // columns * pitch + 1, label, ha="center", va="top")
    return show(fig, description)
