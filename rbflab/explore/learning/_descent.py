"""Gradient descent on the centres and the widths."""

from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.patches import Circle

from rbflab import RBFNetwork
from rbflab._types import Array
from rbflab.explore import Explorer, Question, choice, figure, show, slider
from rbflab.explore._bumps import bumps
from rbflab.explore._maps import PALE, draw_points
from rbflab.explore._mechanism.figures import (
    BLUE,
    GREY,
    INK,
    RED,
    Picture,
    digit_grid,
    draw_digits,
)
from rbflab.explore.learning._square import SQUARE
from rbflab.training import gradients

DESCENT_QUESTION = Question(
    "k-means placed six kernels, and least squares found W. Can gradient descent still lower the loss?",
    [
        "Yes, but only if the kernels may change",
        "Yes, even if only W may change",
        "No: both steps were already optimal",
    ],
    0,
    "Least squares gave the best W for these kernels, so the gradient for W is 0. "
    "But k-means lowered the inertia, not this loss. It never saw the classes.",
    setting={"step": 2000},
)

GAIN_QUESTION = Question(
    "Networks of 10, 20 and 50 kernels learn. Which removes the largest fraction of its errors?",
    [
        "The largest, by far: it has the most numbers to adjust",
        "The smallest, by far: it has the most to fix",
        "All remove a similar fraction",
    ],
    2,
    "Each removes between a third and about half of its errors. "
    "The smallest network's bar drops furthest only because it starts highest.",
    setting={"k": 50},
)


def show_pull() -> Picture:
    """One example above a kernel, and the kernel after a step on its weight, its centre or its width."""
    fig, axes = figure(1, 3, height=290, sharey=True)
    line, x, y = np.linspace(-3.5, 3.5, 200)[:, None], np.array([[1.2]]), np.array([[1.2]])
    start = [np.zeros((1, 1)), np.ones(1), np.ones((1, 1))]
    _, *slopes = gradients(x, y, start[0], start[1], start[2], np.zeros(1))
    for ax, moved, title in zip(axes, [2, 0, 1], ["The weight", "The centre", "The width"], strict=True):
        c, sigma, W = (value - (i == moved) * slopes[i] for i, value in enumerate(start))
        ax.set(xlim=(-3.5, 3.5), ylim=(0, 1.5), xticks=[], yticks=[], title=f"{title} learns", xlabel="$x$")
        ax.plot(line, bumps(line, start[0], 1.0), "--", color=GREY, lw=2, label="before")
        ax.plot(line, bumps(line, c, sigma) @ W, color=BLUE, lw=3, label="after one step")
        ax.plot(x, y, "o", color=RED, ms=10, label="the example")
    axes[0].set_ylabel("output $f$")
    fig.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return show(fig, "To reach an example above it, a bump grows taller, slides towards it, or grows wider.")


def descent_explorer(X: Array, y: Array, X_val: Array, y_val: Array, runs: dict[str, list[Any]]) -> Explorer:
    """Replay runs of gradient descent. Each lists (c, sigma, W, w0) for steps 0 to 2,000."""
    Y, steps = np.eye(3)[y], [0, 10, 30, 60, 100, 200, 300, 500, 700, 1000, 1500, 2000]
    losses = {
        name: np.array([np.sum((bumps(X, c, sigma) @ W + w0 - Y) ** 2) / 2 for c, sigma, W, w0 in run[::10]])
        for name, run in runs.items()
    }
    first = next(iter(runs))

    def compute(step: int, learns: str) -> dict[str, Any]:
        states = runs[learns]
        centers, widths, W, w0 = states[step]
        return {
            "path": np.array([state[0] for state in states[: step + 1 : 10]]),
            "learns": learns,
            "sigma": widths,
            "f": bumps(SQUARE.grid, centers, widths) @ W + w0,
            "steps": np.arange(0, step + 1, 10),
            "losses": losses[learns][: step // 10 + 1],
            "val": np.mean((bumps(X_val, centers, widths) @ W + w0).argmax(axis=1) == y_val),
        }

    def caption(r: dict[str, Any]) -> str:
        return f"Step {r['steps'][-1]:,}: the loss on the training points is {r['losses'][-1]:.1f}."

    controls = {
        "step": slider("Step", steps, 0),
        "learns": choice("What learns", {name: name for name in runs}, first),
    }
    description = (
        "Six kernels moving over three spirals, with the decision regions, and the loss at each step."
    )
    return Explorer(
        controls,
        compute,
        *_descent_picture(X, y, losses[first][0]),
        caption,
        description,
        headline=lambda r: f"{r['val']:.0%} right on new points",
    )


def _descent_picture(
    X: Array, y: Array, first_loss: float
) -> tuple[Figure, Callable[[dict[str, Any]], None]]:
    fig, (left, right) = figure(1, 2, height=350, width_ratios=[1, 1.15])
    SQUARE.frame(left, "Circles have radius $\\sigma_k$")
    right.set(xlim=(-60, 2060), ylim=(0, 1.1 * first_loss), xticks=[0, 1000, 2000])
    right.set(xlabel="step", title="Loss $E$")
    right.locator_params(axis="y", nbins=4)

    def draw(r: dict[str, Any]) -> None:
        SQUARE.regions(left, r["f"])
        draw_points(left, X, y, ms=4, alpha=0.6)
        left.add_collection(
            LineCollection(list(r["path"].swapaxes(0, 1)), colors=INK, linewidths=2, zorder=3)
        )
        for center, width in zip(r["path"][-1], r["sigma"], strict=True):
            left.add_patch(Circle(center, width, fill=False, color=INK, lw=0.9, ls="--", zorder=3))
        left.plot(*r["path"][-1].T, "P", color=INK, mec="white", ms=12, zorder=4)
        right.plot(r["steps"], r["losses"], "-o", color=RED, lw=2.5, ms=8, markevery=[-1])
        right.text(2040, 0.02 * right.get_ylim()[1], r["learns"], ha="right", va="bottom", color=RED)

    return fig, draw


def show_valleys(X: Array, Y: Array, loss: Callable[[float], float], ends: dict[float, float]) -> Picture:
    """Draw a curve with two hills, and the loss of one kernel against its centre, with each start and end."""
    fig, (top, bottom) = figure(2, 1, height=420, sharex=True, height_ratios=[1, 2])
    top.plot(X, Y, color=INK, lw=2.5)
    top.fill_between(X[:, 0], Y[:, 0], color=PALE, alpha=0.4, lw=0)
    top.set(ylabel="target $y$", yticks=[0, 1])
    centers = np.linspace(X.min() + 3, X.max() - 3, 200)  # so that the whole kernel is over the data
    bottom.plot(centers, [loss(c) for c in centers], color=BLUE, lw=2.5)
    bottom.plot(list(ends), [loss(c) for c in ends], "o", mfc="white", color=RED, ms=15, mew=2, label="start")
    bottom.plot(list(ends.values()), [loss(c) for c in ends.values()], "o", color=RED, ms=8, label="end")
    for start, end in ends.items():
        path = np.linspace(start, end, 30)
        bottom.plot(path, [loss(c) for c in path], color=RED, lw=4, zorder=2)
    bottom.set(
        xlabel="the kernel's centre $c$",
        ylabel="loss $E$",
        xlim=centers[[0, -1]],
        yticks=[0, 5, 10],
        ylim=(0, 14),
    )
    bottom.legend(loc="lower right")
    return show(
        fig, "The loss has a deep valley, a shallow valley and a flat part. Each start stays in its own."
    )


def gain_explorer(
    placed: list[RBFNetwork], trained: list[RBFNetwork], Z: Array, y: Array, mean: Array, P: Array
) -> Explorer:
    """Networks before and after their kernels learn, scored on Z = (X - mean) P, with a slider for K."""
    sizes = [len(network.W_) for network in placed]
    errors = np.array([[100 * (1 - network.score(Z, y)) for network in row] for row in (placed, trained)])

    def compute(k: int) -> dict[str, Any]:
        i = sizes.index(k)
        shown = np.linspace(0, k, 10, endpoint=False).astype(int)[[2, 3, 4, 7, 9]] + k // 20
        images = [row[i].layer_.kernels_.centers[shown] @ P.T + mean for row in (placed, trained)]
        return {"k": k, "errors": errors[:, : i + 1], "images": np.array(images)}

    fig, (left, right) = figure(1, 2, height=330, width_ratios=[1.15, 1])
    digit_grid(left, 3, 5)
    left.text(0, 0.35, "Five centres, as placed")
    left.text(0, 1.85, "The same five, after learning")
    right.set(xlim=(-0.6, len(sizes) - 0.4), ylim=(0, 1.25 * errors.max()), xlabel="kernels $K$")
    right.locator_params(axis="y", nbins=5, steps=[5, 10])
    right.grid(axis="y")  # the bars have no labels, since training magnifies round-off
    right.set_ylabel("validation error (%)")
    right.set_xticks(range(len(sizes)), sizes)
    styles = [{"color": PALE, "label": "as placed"}, {"color": BLUE, "label": "after learning"}]
    for style in styles:
        right.bar(-5, 1, **style)
    right.legend(loc="upper right", borderaxespad=0, handlelength=1, frameon=True, framealpha=1)

    def draw(r: dict[str, Any]) -> None:
        for images, top, row, shift, style in zip(
            r["images"], [0.45, 1.95], r["errors"], [-0.22, 0.22], styles, strict=True
        ):
            draw_digits(left, images, 5, at=(0, top))
            right.bar(np.arange(len(row)) + shift, row, 0.44, color=style["color"], zorder=2)

    def headline(r: dict[str, Any]) -> str:
        before, after = r["errors"][:, -1]
        fraction = "over a third" if after < 2 / 3 * before else "at most a third"
        return f"K = {r['k']}: learning removes {fraction} of the errors"

    def caption(r: dict[str, Any]) -> str:
        return f"As placed, {r['k']} kernels miss {r['errors'][0, -1]:.0f}% of {len(Z):,} validation digits."

    description = (
        "Centres drawn as digits before and after learning, and bars for the error at each K so far."
    )
    controls = {"k": slider("Kernels K", sizes, sizes[0])}
    return Explorer(controls, compute, fig, draw, caption, description, headline=headline)
