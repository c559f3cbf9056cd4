"""Lesson 1: one kernel, the XOR problem, and what a linear readout can separate."""

from itertools import product

import numpy as np
from matplotlib.axes import Axes
from scipy.optimize import linprog

from rbflab._types import Array
from rbflab.explore._bumps import bump
from rbflab.explore._mechanism.figures import BLUE, GREY, INK, ORANGE, RED, Picture, figure, show


def show_kernel() -> Picture:
    """A Gaussian kernel as a map of the plane, and against the distance for three widths."""
    fig, (left, right) = figure(1, 2, height=310, width_ratios=[1, 1.6])
    x1, x2 = np.meshgrid(*2 * [np.linspace(-3, 3, 120)])
    left.imshow(bump(x1**2 + x2**2), extent=(-3, 3, -3, 3), cmap="Purples", vmin=0, vmax=1.4)
    left.plot([0, 1.6], [0, 1.2], "o-", color=INK)
    for x, y, name in [(-0.55, -0.45, "$c$"), (1.8, 1.3, "$x$"), (0.55, 0.85, "$r$")]:
        left.text(x, y, name)
    left.set(title="$h$ in the plane, $\\sigma = 1$", xticks=[-2, 0, 2], yticks=[-2, 0, 2])

    r = np.linspace(0, 5, 200)
    for sigma, style, color in [(0.5, ":", RED), (1, "-", INK), (2, "--", BLUE)]:
        h = bump(r**2, sigma)
        right.plot(r, h, style, color=color, lw=3, label=f"$\\sigma = {sigma}$")
    right.set(xlabel="distance $r$", ylabel="activation $h$", xlim=(0, 5), yticks=[0, 0.5, 1])
    right.legend()
    return show(fig, "A round bump in the plane, and three bell curves that fall from 1 to 0 with distance.")


def show_hidden_space(X: Array, y: Array, H: Array, W: Array, w0: float) -> Picture:
    """XOR's four points as inputs and as activations. The line is where the output is 1/2."""
    fig, (left, right) = figure(1, 2, height=400)
    _plot_classes(left, X, y)
    left.set(title="Input space", xlabel="$x_1$", ylabel="$x_2$", xlim=(-0.4, 1.4), ylim=(-0.4, 1.4))
    for x in X:
        left.text(x[0], x[1] + 0.13, _name(x), ha="center")

    _plot_classes(right, H, y)
    right.set(title="Hidden space", xlabel="$h_1$", ylabel="$h_2$", xlim=(-0.2, 1.35), ylim=(-0.2, 1.35))
    for h in np.unique(H, axis=0):
        names = "\n".join(f"$x$ = {_name(x)}" for x in X[np.all(h == H, axis=1)])
        if h @ W + w0 > 0.5:  # write away from the line
            right.text(h[0] + 0.1, h[1] - 0.08, names, ha="right", va="top")
        else:
            right.text(h[0] - 0.1, h[1] + 0.07, names, ha="left", va="bottom")
    h1 = np.array([-0.2, 1.35])
    right.plot(h1, (0.5 - w0 - W[0] * h1) / W[1], "--", color=GREY, lw=2, label="output = 1/2")
    fig.legend(*right.get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return show(
        fig,
        "XOR: each class takes opposite corners of a square. In the hidden space, a line separates them.",
    )


def count_separable(H: Array) -> int:
    """Try all 2^N ways to label the rows of H (N, K). Count those that a plane through the origin separates.

    Labels t of +1 and -1 are separable if some w has t_i (h_i . w) >= 1 in every row: a linear program.
    """
    N, K = H.shape
    if N > 12:
        raise ValueError(f"{N} rows have 2^{N} labellings, too many to try. Use 12 rows or fewer.")
    count = 0
    for rest in product([1, -1], repeat=N - 1):
        t = np.array([1, *rest])[:, None]
        found = linprog(np.zeros(K), A_ub=-t * H, b_ub=-np.ones(N), bounds=(None, None))
        count += 2 * found.success  # -w separates the opposite labelling
    return count


def _plot_classes(ax: Axes, points: Array, y: Array) -> None:
    for j, (color, marker) in enumerate([(BLUE, "o"), (ORANGE, "s")]):
        ax.plot(*points[y == j].T, marker, color=color, ms=15, label=f"class {j}")
    ax.set(aspect="equal", xticks=[0, 1], yticks=[0, 1])


def _name(x: Array) -> str:
    return "({:g}, {:g})".format(*x)
