"""Lesson 2: what k-means finds among the digits."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from rbflab import kmeans
from rbflab._types import Array
from rbflab.explore._mechanism.controls import slider
from rbflab.explore._mechanism.explorer import Explorer
from rbflab.explore._mechanism.figures import (
    BLUE,
    GREY,
    INK,
    ORANGE,
    RED,
    Picture,
    digit_grid,
    draw_digits,
    figure,
    show,
)
from rbflab.explore._mechanism.question import Question

TEN_CLUSTERS_QUESTION = Question(
    "There are ten classes. With K = 10, will each class be the most common in one cluster?",
    ["Yes, and the clusters will be almost pure", "Yes, but they will be mixed", "No, some classes get none"],
    2,
    "Some classes take two clusters, and others get none. k-means groups digits whose ink is in the same "
    "places, whatever their class.",
)


_ROOM = 3.7  # the height for the centres, when a column is 1 wide


def _summarise(X: Array, y: Array, k: int, random_state: int) -> dict[str, Any]:
    """Run k-means. Each cluster's name is its most common class, and its share is its own purity."""
    clusters = kmeans(X, k, random_state)
    counts = np.eye(k)[clusters.labels].T @ np.eye(10)[y]
    names = counts.argmax(axis=1)
    right = names[clusters.labels] == y
    return {
        "centers": clusters.centers,
        "names": names,
        "shares": counts.max(axis=1) / counts.sum(axis=1),
        "by_digit": np.bincount(y, right) / np.bincount(y),
        "purity": right.mean(),
    }


def _draw_centers(ax: Axes, r: dict[str, Any]) -> None:
    size = min(0.95, _ROOM / np.bincount(r["names"]).max())
    bars: list[tuple[float, float, float]] = []
    for j in range(10):
        named = [k for k in np.argsort(-r["shares"]) if r["names"][k] == j]  # the purest first
        if named:
            draw_digits(ax, r["centers"][named], size=size, at=(j + 0.5 - size / 2, 0))
            bars += [((row + 0.97) * size, j + 0.15, r["shares"][k]) for row, k in enumerate(named)]
        else:
            ax.text(j + 0.5, 0.5, "none", ha="center", va="center", color=RED, weight="bold")
    level, start, purity = np.array(bars).T
    ax.hlines(level, start, start + 0.7, color="#DDDDDD", lw=4)
    ax.hlines(level, start, start + 0.7 * purity, color=BLUE, lw=4)


def centers_explorer(X: Array, y: Array, random_state: int = 0) -> Explorer:
    """The centres as images, each in the column of its cluster's most common class."""
    ks = [2, 5, 10, 15, 20, 25, 30, 35, 40]
    fits = {k: _summarise(X, y, k, random_state) for k in ks}  # ahead of time, so the slider is quick

    fig, ax = figure(height=350)
    digit_grid(ax, 1, 10)
    ax.set_ylim(_ROOM + 0.05, -0.35)
    for j in range(10):
        ax.text(j + 0.5, -0.15, str(j), ha="center", va="center", size=20, weight="bold", color=BLUE)

    def caption(r: dict[str, Any]) -> str:
        if missing := ", ".join(str(j) for j in range(10) if j not in r["names"]):
            worst = f"Classes that are the most common in no cluster: {missing}."
        else:
            j = r["by_digit"].argmin()
            worst = f"All classes have clusters, but only {r['by_digit'][j]:.0%} of the {j}s are in theirs."
        return f"Purity {r['purity']:.0%} on {len(X):,} training digits. {worst}"

    return Explorer(
        {"k": slider("Clusters K", fits, 10)},
        lambda k: fits[k],
        fig,
        lambda r: _draw_centers(ax, r),
        caption,
        "Cluster centres as blurred digits, each in the column of its most common class.",
        headline=lambda r: f"{len(r['names'])} clusters: purity {r['purity']:.0%}",
    )


def show_covariance(center: Array, Sigma: Array) -> Picture:
    """The centre, the diagonal of Sigma, and its row for the pixel that varies most, all as images."""
    fig, axes = figure(1, 3, height=260)
    pixel = Sigma.diagonal().argmax()
    top = Sigma[pixel, pixel]
    panels = [
        ("The centre", center, {"cmap": "gray_r", "vmin": 0, "vmax": 1}),
        ("Variance", Sigma.diagonal(), {"cmap": "Reds", "vmin": 0}),
        ("Covariance with ✚", Sigma[pixel], {"cmap": "RdBu_r", "vmin": -top, "vmax": top}),
    ]
    for ax, (title, values, style) in zip(axes, panels, strict=True):
        ax.set(title=title, xticks=[], yticks=[])
        ax.spines[:].set(visible=True, color="#BBBBBB")
        fig.colorbar(ax.imshow(values.reshape(28, 28), **style), shrink=0.85)
    axes[2].plot(pixel % 28, pixel // 28, "P", color="white", mec=INK, ms=12)
    return show(
        fig,
        "A blurred digit, its variance along the stroke's edges, and one pixel's covariance with the rest.",
    )


def show_directions(center: Array, variances: Array, directions: Array) -> Picture:
    """Walk from the centre along the three columns of `directions` with the largest variances."""
    fig, ax = figure(height=320)
    steps, top = np.array([-2, -1, 0, 1, 2]), np.argsort(-variances)[:3]
    directions = directions * np.sign(directions.sum(axis=0))  # either sign would do: let + add ink
    digit_grid(ax, 3, 5)
    draw_digits(
        ax, np.array([center + t * np.sqrt(variances[i]) * directions[:, i] for i in top for t in steps]), 5
    )
    for column, step in enumerate(steps):
        ax.text(column + 0.5, -0.05, f"{step:+}" if step else "centre", ha="center")
    for row in range(3):
        ax.text(-0.1, row + 0.5, f"direction {row + 1}", ha="right", va="center")
    return show(
        fig,
        "Three rows of digits. Along each, the centre changes smoothly in its slant or its shape.",
    )


def show_spectrum(variances: Array, reg: float) -> Picture:
    fig, ax = figure(height=320)
    floor = 1e-7
    variances = np.sort(variances)[::-1].clip(min=floor)
    rank = np.sum(variances > floor)
    ax.plot(variances, color=BLUE, lw=2, label="$\\Sigma$")
    ax.plot(variances + reg, "--", color=ORANGE, lw=2, label=f"$\\Sigma + {reg:g}\\,I$")
    ax.text(
        (rank + 784) / 2,
        3 * floor,
        f"{784 - rank} directions with no variance",
        ha="center",
        color=RED,
    )
    ax.set(yscale="log", xlim=(-5, 784), xlabel="direction, from most to least variance", ylabel="variance")
    ax.set_yticks([floor, 1e-5, 1e-3, 1e-1, 10], ["0", "0.00001", "0.001", "0.1", "10"], minor=False)
    ax.minorticks_off()
    ax.grid(axis="y", color=GREY, alpha=0.2)
    ax.legend(ncols=2, loc="upper right")
    return show(
        fig,
        "The covariance's eigenvalues drop to zero well before the 784th. Adding reg lifts them to a floor.",
    )
