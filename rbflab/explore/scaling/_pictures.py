"""Lesson 6's still pictures."""

from itertools import pairwise

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.patches import FancyBboxPatch, Rectangle

from rbflab import MLP
from rbflab._types import Array
from rbflab.explore._mechanism.figures import BLUE, GREY, INK, ORANGE, Picture, figure, show
from rbflab.explore.scaling._writing import blank, number
from rbflab.mlp import Layer


def show_tanh() -> Picture:
    u = np.linspace(-6, 6, 200)
    fig, ax = figure(height=240)
    ax.hlines([-1, 0, 1], -6, 6, color=GREY, lw=0.8, ls=":")
    ax.plot(u, np.tanh(u), color=BLUE, lw=3)
    for side in (-1, 1):
        ax.axvspan(3 * side, 6 * side, color=ORANGE, alpha=0.15, lw=0)
        ax.text(4.5 * side, 0.5 * side, "flat:\nsaturated", ha="center", va="center")
    ax.set(xlim=(-6, 6), yticks=[-1, 0, 1], xlabel="weighted sum $u$", ylabel=r"$z = \tanh u$")
    return show(fig, "tanh rises from -1 to 1, passes through 0 at u = 0, and is flat beyond -3 and 3.")


def show_masses(mass: Array, scaled: Array, forgotten: Array) -> Picture:
    """Plot the masses predicted with and without the input scaling against the true ones."""
    fig, axes = figure(1, 2, height=300, sharey=True)
    titles, ticks = ["Inputs scaled", "Scaling forgotten"], [3000, 4000, 5000, 6000]
    for ax, guess, title in zip(axes, [scaled, forgotten], titles, strict=True):
        ax.axline((4000, 4000), slope=1, color=GREY, lw=1.5, ls=":", label="no error")
        ax.plot(mass, guess, "o", color=BLUE, ms=5, mew=0, alpha=0.7)
        ax.set(title=title, xlabel="true mass (g)", xlim=(2500, 6500), ylim=(2500, 6500))
        ax.set(xticks=ticks, yticks=ticks)
    axes[0].set_ylabel("predicted mass (g)")
    axes[0].legend(loc="lower right")
    return show(
        fig, "With scaling, predicted mass follows true mass. Without, every penguin gets the same mass."
    )


def show_folding() -> Picture:
    fig, axes = figure(2, height=420)
    for ax, title in zip(axes, ["As trained", "Absorbed"], strict=True):
        blank(ax, 12.4, 1.75, -1.9)
        ax.text(0, -1.55, title, weight="bold", va="center")
        for y, name in zip([-0.8, 0, 0.8], ["flipper, mm", "bill, mm", "Gentoo, 0/1"], strict=True):
            ax.text(1.75, y, name, ha="right", va="center")
        for y, name in zip([-0.4, 0.4], ["mass, g", "male, 0/1"], strict=True):
            ax.text(10.75, y, name, va="center")
        ax.text(6.22, -1.45, "tanh", ha="center", va="center")
        for left, color in [(2.6, BLUE), (6.65, ORANGE)]:
            box = FancyBboxPatch((left, -1.8), 3.2, 3.05, "round,pad=0.04", color=color, alpha=0.13, lw=0)
            ax.add_patch(box)
    X, x, z, y_, Y = (2.2, "X", 3), (4.2, "x", 3), (6.22, "z", 3), (8.25, "y", 2), (10.3, "Y", 2)
    _network(axes[0], [X, x, z, y_, Y], ["scale", "$w, b$", "$w, b$", "unscale"])
    _network(axes[1], [X, z, Y], ["$W, B$", "$W, B$"])
    for ax, position, name in [(axes[0], y_[0], "tanh"), (axes[1], Y[0], "step")]:
        ax.text(position, 0.98, name, ha="center", va="center")
    for middle, color in [(x[0], BLUE), (y_[0], ORANGE)]:
        arrow = {"color": color, "width": 3}
        axes[0].annotate("", (middle, 2.1), (middle, 1.35), arrowprops=arrow, annotation_clip=False)
        axes[0].text(middle + 0.2, 1.7, "two become one", va="center")
    return show(
        fig, "Above, a network between scaling and unscaling layers. Below, each has joined its neighbour."
    )


def show_weights(net: MLP, absorbed: MLP) -> Picture:
    """Tabulate the weights of a 3-3-2 network before and after, shading those that changed."""
    fig, axes = figure(2, 2, height=320, height_ratios=[4, 3], width_ratios=[5.6, 4.9])
    inputs, hidden, outputs = ["flipper", "bill", "Gentoo"], ["$z_1$", "$z_2$", "$z_3$"], ["mass", "male"]
    for i, (columns, rows, color) in enumerate([(inputs, hidden, BLUE), (hidden, outputs, ORANGE)]):
        before, after = net.layers[i], absorbed.layers[i]
        _table(axes[i, 0], before, rows, [*columns, "$b$"])
        _table(axes[i, 1], after, [], [*columns, "$B$"])
        for row, column in np.argwhere(_values(before) != _values(after)):
            shade = Rectangle((column + 0.75, row + 0.55), 0.97, 0.9, color=color, alpha=0.17, lw=0)
            axes[i, 1].add_patch(shade)
    axes[0, 0].set_title("As trained: $w$ and $b$", weight="bold")
    axes[0, 1].set_title("Absorbed (shaded if changed)", weight="bold")
    return show(
        fig, "Two tables of weights. Absorbing changes all of them except the row of the 0/1 output, male."
    )


def _values(layer: Layer) -> Array:
    return np.column_stack([layer.w, layer.b])


def _table(ax: Axes, layer: Layer, rows: list[str], columns: list[str]) -> None:
    blank(ax, 5.6, len(layer.w) + 0.5, -0.5)
    ax.set_xlim(left=0 if rows else 0.7)
    for j, name in enumerate(columns):
        ax.text(j + 1.27, 0, name, ha="center", va="center", color=GREY)
    for i, name in enumerate(rows, start=1):
        ax.text(0.65, i, name, ha="right", va="center", color=GREY)
    for i, kind in enumerate(layer.activation, start=1):
        ax.text(4.82, i, "linear" if kind == "identity" else kind, va="center", color=GREY)
    for (i, j), value in np.ndenumerate(_values(layer)):
        ax.text(j + 1.67, i + 1, number(value, 2 if abs(value) < 100 else 0), ha="right", va="center")


def _network(ax: Axes, columns: list[tuple[float, str, int]], labels: list[str]) -> None:
    """Draw columns of units, given as (position, letter, count). A scaling joins each unit to one other."""
    nodes = [[(x, 0.8 * (i - (n - 1) / 2)) for i in range(n)] for x, _, n in columns]
    for (left, right), label in zip(pairwise(nodes), labels, strict=True):
        lines = [[a, b] for a in left for b in right if "scale" not in label or a[1] == b[1]]
        ax.add_collection(LineCollection(lines, colors=GREY, linewidths=1))
        ax.text((left[0][0] + right[0][0]) / 2, -1.45, label, ha="center", va="center")
    box = {"boxstyle": "circle,pad=0.15", "facecolor": "white", "edgecolor": INK}
    for points, (_, letter, _) in zip(nodes, columns, strict=True):
        for i, point in enumerate(points, start=1):
            ax.text(*point, f"${letter}_{i}$", ha="center", va="center", bbox=box)
