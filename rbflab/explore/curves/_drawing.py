"""Drawing a curve, its points and its bumps."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from rbflab._types import Array
from rbflab.explore._bumps import bumps
from rbflab.explore._mechanism.figures import BLUE, GREY, INK, SKY
from rbflab.explore.curves._data import truth

LINE = np.linspace(0, 10, 400)


def frame(ax: Axes, title: str = "") -> None:
    ax.set(xlim=(0, 10), ylim=(-2.3, 2.3), xticks=[0, 5, 10], yticks=[-2, 0, 2], xlabel="$x$", title=title)


def draw_data(ax: Axes, x: Array, y: Array, size: float = 5) -> None:
    ax.plot(x, y, "o", color=INK, ms=size, zorder=4, label="points")
    ax.plot(LINE, truth(LINE), "--", color=GREY, lw=1.5, label="true curve")


def draw_network(ax: Axes, c: Array, sigma: float, w: Array, parts: bool = True) -> None:
    H = bumps(LINE, c, sigma)
    if parts:
        draw_lines(ax, LINE, H * w)
    ax.plot(LINE, H @ w, color=BLUE, lw=2.5, alpha=0.85, label="network")


def draw_lines(ax: Axes, x: Array, columns: Array, alpha: float = 1.0) -> None:
    lines = [np.column_stack([x, column]) for column in columns.T]
    ax.add_collection(LineCollection(lines, colors=SKY, linewidths=1.2, alpha=alpha))


def add_key(ax: Axes, label: str, **style: Any) -> None:
    """Give the legend an entry for something that is drawn later."""
    ax.plot([], [], label=label, **style)


def add_legend(fig: Figure, ax: Axes, columns: int = 4) -> None:
    fig.legend(*ax.get_legend_handles_labels(), loc="outside lower center", ncols=columns)
