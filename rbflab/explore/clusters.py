"""Lesson 2: what k-means finds among the digits."""

from typing import Any

import numpy as np

from rbflab import kmeans
from rbflab._types import Array
from rbflab.explore._explorer import Explorer, slider
from rbflab.explore._figures import (
    BLUE,
    GREY,
    INK,
    ORANGE,
    RED,
    _Picture,
    digit_grid,
    draw_digits,
    figure,
    show,
)
from rbflab.explore._scores import percent


def centers_explorer(X: Array, y: Array) -> Explorer:
    """The centres as images, filed under the commonest digit of each cluster."""
    rows, pitch = 6, 1.15

    def compute(k: int) -> dict[str, Any]:
        clusters = kmeans(X, k)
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

    fig, (left, right) = figure(1, 2, height=430, width_ratios=[2.3, 1])
    fig.set_layout_engine("constrained")  # let the centres fill their panel
    digit_grid(left, rows, 10, "Centres, filed under their commonest digit (bar: its share)")
    left.set_ylim(rows * pitch, -0.6)
    for digit in range(10):
        left.text(
            digit + 0.5, -0.25, str(digit), ha="center", va="center", size=12, weight="bold", color=BLUE
        )
    right.set(
        xlim=(-0.6, 9.6), ylim=(0, 1), xticks=range(10), xlabel="digit", title="Filed under the right digit"
    )
    percent(right.yaxis)

    def draw(r: dict[str, Any]) -> None:
        depth = max(rows, np.bincount(r["names"]).max())
        tiles = np.zeros((depth, 10, 32, 28))  # four pixels under each centre hold its bar
        bars = []
        for digit in range(10):
            members = np.flatnonzero(r["names"] == digit)
            for row, k in enumerate(members[np.argsort(-r["shares"][members])]):
                tiles[row, digit, :28] = r["centers"][k].reshape(28, 28)
                bars.append(((row + 0.88) * pitch * rows / depth, digit + 0.1, r["shares"][k]))
        mosaic = tiles.swapaxes(1, 2).reshape(depth * 32, -1)
        left.imshow(mosaic, cmap="gray_r", vmin=0, vmax=1, extent=(0, 10, rows * pitch, 0))
        level, start, share = np.array(bars).T
        left.hlines(level, start, start + 0.8, color="#DDDDDD", lw=3)
        left.hlines(level, start, start + 0.8 * share, color=BLUE, lw=3)
        right.bar(range(10), r["by_digit"], color=BLUE)

    def caption(r: dict[str, Any]) -> str:
        missing = ", ".join(str(digit) for digit in range(10) if digit not in r["names"])
        cover = (
            f"Digits with no cluster of their own: {missing}." if missing else "Every digit has a cluster."
        )
        return f"Purity {r['purity']:.0%} on {len(X):,} training digits. {cover}"

    controls = {"k": slider("Clusters K", [2, 5, 10, 15, 20, 25, 30, 35, 40], 10, slow=True)}
    description = "Cluster centres as blurred digits, in a column per digit, and the share filed rightly."
    return Explorer(controls, compute, fig, draw, caption, description)


def show_covariance(center: Array, Sigma: Array) -> _Picture:
    """The centre, the diagonal of Sigma, and its row for the pixel that varies most, all as images."""
    fig, axes = figure(1, 3, height=260)
    pixel = Sigma.diagonal().argmax()
    top = Sigma[pixel, pixel]
    panels = [
        ("The centre", center, {"cmap": "gray_r", "vmin": 0, "vmax": 1}),
        ("Variance of each pixel", Sigma.diagonal(), {"cmap": "Reds", "vmin": 0}),
        ("Covariance with the pixel ✚", Sigma[pixel], {"cmap": "RdBu_r", "vmin": -top, "vmax": top}),
    ]
    for ax, (title, values, style) in zip(axes, panels, strict=True):
        ax.set(title=title, xticks=[], yticks=[])
        ax.spines[:].set(visible=True, color="#BBBBBB")
        fig.colorbar(ax.imshow(values.reshape(28, 28), **style), shrink=0.85)
    axes[2].plot(pixel % 28, pixel // 28, "P", color="white", mec=INK, ms=10)
    return show(
        fig,
        "A blurred digit, its variance along the stroke's edges, and one pixel's covariance with the rest.",
    )


def show_directions(center: Array, variances: Array, directions: Array) -> _Picture:
    """Walk from the centre along the three columns of `directions` with the largest variances."""
    fig, ax = figure(height=250)
    steps, top = np.array([-2, -1, 0, 1, 2]), np.argsort(-variances)[:3]
    digit_grid(ax, 3, 5)
    draw_digits(
        ax, np.array([center + t * np.sqrt(variances[i]) * directions[:, i] for i in top for t in steps]), 5
    )
    for column, step in enumerate(steps):
        ax.text(column + 0.5, -0.05, f"{step:+} s.d." if step else "centre", ha="center")
    for row in range(3):
        ax.text(-0.1, row + 0.5, f"direction {row + 1}", ha="right", va="center")
    return show(
        fig,
        "Three rows of digits. Along the first a 7 turns into a 9. Along the others its shape changes.",
    )


def show_spectrum(variances: Array, reg: float) -> _Picture:
    fig, ax = figure(height=280)
    floor = 1e-7
    variances = np.sort(variances)[::-1].clip(min=floor)
    rank = np.sum(variances > floor)
    ax.plot(variances, color=BLUE, lw=2, label="$\\Sigma$")
    ax.plot(variances + reg, "--", color=ORANGE, lw=2, label=f"$\\Sigma + {reg:g}\\,I$")
    ax.text(
        (rank + 784) / 2,
        3 * floor,
        f"{784 - rank} directions with no variance at all",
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
