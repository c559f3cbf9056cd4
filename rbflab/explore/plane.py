"""Lessons 0 and 1: an RBF network on three spiral arms."""

from functools import lru_cache
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from rbflab import Kernels, estimate_kernels, kmeans, least_squares
from rbflab._types import Array
from rbflab.explore._bumps import bump
from rbflab.explore._diagrams import show_diagram as show_diagram
from rbflab.explore._diagrams import show_graphical_model as show_graphical_model
from rbflab.explore._maps import PALE, Square, draw_points
from rbflab.explore._mechanism.controls import slider
from rbflab.explore._mechanism.explorer import Explorer
from rbflab.explore._mechanism.figures import GREY, HALO, INK, RED, Picture, figure, show
from rbflab.explore._mechanism.question import Question

SQUARE = Square(edge=3.4, steps=90)
_REG = 0.01
_FIRES = 0.01  # the activation at three standard deviations
_SHADE = "Purples"  # for activations and outputs: no class has this colour

THREE_KERNELS_QUESTION = Question(
    "There are three classes. Will three kernels be enough to separate them?",
    ["Yes: one kernel for each class", "No: each arm needs several", "No number of kernels is enough"],
    1,
    "A kernel covers one compact patch, and an arm is long and curved. Three kernels are right on about half "
    "of the new points. With 12 or more, a chain of kernels follows each arm, and over 90% are right.",
    setting={"k": 12},
)
INERTIA_QUESTION = Question(
    "What happens to the inertia from one iteration to the next?",
    ["It usually falls, but it can rise", "It falls or stays the same", "It falls until it is zero"],
    1,
    "Neither step can raise it, so k-means settles. It settles above zero, because there are more points "
    "than centres.",
    setting={"step": 12},
)
NARROW_QUESTION = Question(
    "We make 15 kernels ten times narrower, and fit the readout again. What does the network answer "
    "along the three arms?",
    ["The same class almost everywhere", "The class of the nearest kernel", "A random mix of the classes"],
    0,
    "Between narrow kernels every activation is almost 0, so each output equals its bias. The class with the "
    "largest bias wins, wherever the point is.",
    setting={"width": 0.1},
)


def spirals(n: int = 300, random_state: int = 0) -> tuple[Array, Array]:
    """Return n points X (n, 2) on three noisy spiral arms, and each point's arm y (n,)."""
    rng = np.random.default_rng(random_state)
    y = np.arange(n) % 3
    radius = rng.uniform(0.3, 3.0, n)
    angle = 2 * np.pi * y / 3 + 1.5 * radius
    X = radius[:, None] * np.column_stack([np.cos(angle), np.sin(angle)])
    return X + rng.normal(0, 0.15, X.shape), y


def show_points(X: Array, y: Array) -> Picture:
    fig, ax = figure(height=340)
    SQUARE.frame(ax, "")
    ax.set(xlabel="$x_1$", ylabel="$x_2$", xticks=[-3, 0, 3], yticks=[-3, 0, 3])
    draw_points(ax, X, y)
    ax.legend(loc="center left", bbox_to_anchor=(1.02, 0.5), markerscale=2)
    return show(
        fig, "Three classes of points, drawn as circles, squares and triangles, on interleaved spiral arms."
    )


def show_shapes(points: Array) -> Picture:
    """Fit one kernel of each shape to the same points."""
    fig, axes = figure(1, 3, height=280)
    origin = points.mean(axis=0)
    for ax, shape in zip(axes, ["spherical", "diagonal", "full"], strict=True):
        kernel = estimate_kernels(3 * (points - origin), np.zeros(len(points)), shape, 9 * _REG)
        SQUARE.frame(ax, shape.capitalize())
        SQUARE.shade(ax, bump(kernel.mahalanobis(SQUARE.grid)), cmap=_SHADE, vmin=0, vmax=1.3)
        ax.plot(*(3 * (points - origin)).T, ".", color=INK, ms=6)
        draw_ellipses(ax, kernel, 1.0)
    return show(
        fig, "One slanted cluster under three kernels: a circle, a level ellipse and a tilted ellipse."
    )


def show_activations(X: Array, y: Array, kernels: Kernels) -> Picture:
    """The centres on the spirals, beside H. Rows and kernels are both in order along the arms."""
    rows = np.lexsort([np.linalg.norm(X, axis=1), y])
    H = bump(kernels.mahalanobis(X[rows]))
    columns = np.argsort(H.argmax(axis=0))

    fig, (left, right) = figure(1, 2, height=430, width_ratios=[1.35, 1])
    SQUARE.frame(left, "The centres")
    draw_points(left, X, y, ms=6)
    draw_numbers(left, kernels, columns)
    add_legend(fig, left)

    extent = (0.5, len(columns) + 0.5, len(X), 0)
    image = right.imshow(
        H[:, columns], cmap=_SHADE, aspect="auto", vmin=0, vmax=1, interpolation="nearest", extent=extent
    )
    ends = np.cumsum(np.bincount(y))
    right.hlines(ends[:-1], *extent[:2], color=INK, lw=0.8)
    right.set_yticks(ends - np.bincount(y) / 2, [f"class {j}" for j in range(len(ends))])
    right.set(title="$H$: a row for each point", xlabel="kernel", xticks=range(1, len(columns) + 1, 3))
    fig.colorbar(image, label="activation", ticks=[0, 0.5, 1])
    return show(
        fig,
        "Numbered centres lie along all three arms. Beside them, each row of H has a few dark cells.",
    )


def show_outputs(kernels: Kernels, W: Array, w0: Array) -> Picture:
    fig, axes = figure(1, 4, height=300)
    f = bump(kernels.mahalanobis(SQUARE.grid)) @ W + w0
    for j, ax in enumerate(axes[:3]):
        SQUARE.frame(ax, f"Output $f_{j}$")
        image = SQUARE.shade(ax, f[:, j], cmap=_SHADE, vmin=0, vmax=1.2)
    fig.colorbar(image, ax=axes[:3], location="bottom", ticks=[0, 0.5, 1], shrink=0.4, aspect=25)
    SQUARE.frame(axes[3], "Which is largest")
    SQUARE.regions(axes[3], f)
    axes[3].plot(*kernels.centers.T, "P", color=INK, mec="white", ms=10)
    return show(
        fig, "Three maps, each dark along one spiral arm, and the decision regions that they make together."
    )


def kmeans_explorer(X: Array) -> Explorer:
    """Lloyd's algorithm, one iteration at a time."""
    runs = {k: np.array(kmeans(X, k).history) for k in [2, 3, 4, 6, 9, 12, 15, 20]}
    total, steps = np.sum((X - X.mean(axis=0)) ** 2), max(map(len, runs.values())) - 1

    def compute(k: int, step: int) -> dict[str, Any]:
        path = runs[k][: step + 1]  # (iterations, K, 2)
        distances = np.sum((X[None, :, None] - path[:, None]) ** 2, axis=-1)
        return {
            "path": path,
            "labels": distances[-1].argmin(axis=1),
            "inertia": distances.min(axis=2).sum(axis=1),
            "last": len(runs[k]) - 1,
        }

    fig, (left, right) = figure(1, 2, height=340, width_ratios=[1, 1.3])
    SQUARE.frame(left, "Points and centres (✚)")
    right.set(xlim=(-0.5, steps + 0.5), ylim=(total / 50, total * 1.3), yscale="log")
    right.set(xlabel="iteration", xticks=range(0, steps + 1, 5), title="Inertia (log scale)")
    right.set_yticks([30, 100, 300, 1000], ["30", "100", "300", "1000"])

    def draw(r: dict[str, Any]) -> None:
        centers = r["path"][-1]
        spokes = np.stack([X, centers[r["labels"]], np.full_like(X, np.nan)], axis=1)  # NaN lifts the pen
        left.plot(*spokes.reshape(-1, 2).T, color=PALE, lw=0.6)
        left.plot(*X.T, ".", color=GREY, ms=5)
        left.add_collection(LineCollection(list(r["path"].swapaxes(0, 1)), colors=RED, zorder=3))
        left.plot(*centers.T, "P", color=RED, mec="white", ms=13, zorder=4)
        right.plot(r["inertia"], "o-", color=RED)

    def caption(r: dict[str, Any]) -> str:
        step = len(r["path"]) - 1
        state = "k-means has stopped here" if step == r["last"] else "k-means has not stopped yet"
        return f"Iteration {step}: inertia {r['inertia'][-1]:.1f}, {state}."

    def headline(r: dict[str, Any]) -> str:
        return f"Inertia {r['inertia'][-1]:.1f}" + (", settled" if len(r["path"]) > r["last"] else "")

    controls = {"step": slider("Iteration", range(steps + 1), 0), "k": slider("Clusters K", runs, 6)}
    description = "Points joined to their nearest centres, each centre's path, and a chart of the inertia."
    return Explorer(controls, compute, fig, draw, caption, description, headline=headline)


def network_explorer(X: Array, y: Array, X_val: Array, y_val: Array, k: int = 6) -> Explorer:
    """The whole network, with sliders for the number of kernels, which starts at k, and their width."""

    @lru_cache(maxsize=16)
    def fit(k: int) -> tuple[Kernels, list[Array]]:
        kernels = estimate_kernels(X, kmeans(X, k).labels, "full", _REG)
        return kernels, [kernels.mahalanobis(points) for points in (X, X_val, SQUARE.grid)]

    def compute(k: int, width: float) -> dict[str, Any]:
        kernels, distances = fit(k)
        H, H_val, H_grid = (bump(M, width) for M in distances)
        W, w0 = least_squares(H, np.eye(3)[y])
        return {
            "kernels": kernels,
            "width": width,
            "strongest": H_grid.max(axis=1),
            "f": H_grid @ W + w0,
            "train": np.mean((H @ W + w0).argmax(axis=1) == y),
            "val": np.mean((H_val @ W + w0).argmax(axis=1) == y_val),
        }

    fig, axes = figure(1, 3, height=345)
    for ax, title in zip(axes, ["Kernels", "Largest activation", "Decision regions"], strict=True):
        SQUARE.frame(ax, title)
    draw_points(axes[0], X, y)
    add_legend(fig, axes[0])

    def draw(r: dict[str, Any]) -> None:
        draw_ellipses(axes[0], r["kernels"], r["width"])
        SQUARE.shade(axes[1], r["strongest"], cmap=_SHADE, vmin=0, vmax=1)
        SQUARE.regions(axes[2], r["f"], faint=r["strongest"] < _FIRES)
        draw_points(axes[2], X, y)

    def caption(r: dict[str, Any]) -> str:
        return (
            f"Right on {r['train']:.0%} of the {len(X)} training points "
            f"and {r['val']:.0%} of {len(X_val)} new ones."
        )

    def headline(r: dict[str, Any]) -> str:
        return f"{r['val']:.0%} right on new points"

    controls = {
        "k": slider("Kernels K", sorted({1, 2, 3, 4, 6, 9, 12, 15, 20, 30, 45, 60, k}), k),
        "width": slider("Width s", [0.1, 0.15, 0.2, 0.3, 0.5, 0.7, 1, 1.5, 2, 3, 5], 1),
    }
    description = "Kernels as ellipses on three spirals, a map of their activation, and the decision regions."
    return Explorer(controls, compute, fig, draw, caption, description, headline)


def add_legend(fig: Figure, ax: Axes) -> None:
    fig.legend(*ax.get_legend_handles_labels(), loc="outside lower center", ncols=3, markerscale=1.8)


def draw_ellipses(ax: Axes, kernels: Kernels, width: float) -> None:
    """Outline each kernel at two standard deviations."""
    turn = np.linspace(0, 2 * np.pi, 50)
    circle = 2 * width * np.column_stack([np.cos(turn), np.sin(turn)])
    outlines = [
        c + circle @ np.linalg.cholesky(kernels.covariance(k)).T for k, c in enumerate(kernels.centers)
    ]
    ax.add_collection(LineCollection(outlines, colors=INK, linewidths=1.3, zorder=3))


def draw_numbers(ax: Axes, kernels: Kernels, order: Array | slice = slice(None)) -> None:
    for k, (x, y) in enumerate(kernels.centers[order], start=1):
        ax.text(x, y, str(k), ha="center", va="center", weight="bold", path_effects=HALO)
