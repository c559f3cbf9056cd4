"""Lesson 4: the Gaussian classifier."""

import textwrap
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rbflab import Kernels, estimate_kernels
from rbflab._types import Array
from rbflab.explore._mechanism.controls import slider
from rbflab.explore._mechanism.explorer import Explorer
from rbflab.explore._mechanism.figures import (
    BLUE,
    CLASS_COLORS,
    CLASS_MARKERS,
    INK,
    ORANGE,
    Picture,
    digit_grid,
    draw_digits,
    figure,
    show,
)
from rbflab.explore._mechanism.question import Question
from rbflab.explore._scores import confusion, confusion_frame, describe_scores, percent

_REGS = np.array([1e-6, 1e-5, 1e-4, 0.001, 0.003, 0.01, 0.03, 0.05, 0.1, 0.3, 1, 3, 10])
_GRID = np.meshgrid(np.linspace(-6, 6, 161), np.linspace(-3, 3, 81))

PRIOR_QUESTION = Question(
    "We learn that squares are 9 times as common as circles: their prior is 0.9. What changes?",
    [
        "The squares' Gaussian gets wider",
        "The boundary moves towards the squares",
        "The boundary moves towards the circles",
        "Nothing: the densities decide",
    ],
    2,
    "The prior adds log P(j) to a class's output everywhere, so the common class wins more of the plane. The "
    "Gaussians stay as they are. The price is that more points of the rare class are missed.",
    setting={"prior": 0.9},
)
REG_QUESTION = Question(
    "We raise reg from 0.000001 to 10. What does the accuracy on validation digits do?",
    [
        "It stays level: reg only makes the inverse exist",
        "It rises, and then falls",
        "It only falls: reg spoils the measured covariance",
    ],
    1,
    "A tiny reg overfits, and a huge one underfits. The peak is broad, around 0.1. The training score has no "
    "such peak, so it cannot choose reg.",
    setting={"reg": 10},
)


def two_classes() -> tuple[Array, Array]:
    """Return 200 points in the plane and their classes, which overlap and have different shapes."""
    noise = np.random.default_rng(1).standard_normal((2, 100, 2))
    circles = [-1.4, 0.0] + noise[0] @ [[1.4, 0.25], [0.0, 0.4]]
    squares = [1.6, 0.0] + noise[1] @ [[1.35, 0.0], [-0.3, 1.0]]
    return np.vstack([circles, squares]), np.repeat([0, 1], 100)


def _plane(X: Array, y: Array, kernels: Kernels) -> tuple[Figure, Axes, Array]:
    """Draw two classes and their Gaussians. Also return log N_1 - log N_0 on the grid."""
    places = np.column_stack([axis.ravel() for axis in _GRID])
    M = kernels.mahalanobis(places).T.reshape(2, *_GRID[0].shape)
    fig, ax = figure(height=330)
    for j, name in enumerate(["circles", "squares"]):
        ax.plot(*X[y == j].T, CLASS_MARKERS[j], color=CLASS_COLORS[j], ms=5, label=name)
        ax.contour(*_GRID, M[j], [4], colors=CLASS_COLORS[j], linestyles="--", linewidths=2)
    ax.plot([], [], "--", color=INK, lw=2, label="$M = 4$")
    ax.set(xlim=(-6, 6), ylim=(-3, 3), xticks=[], yticks=[], aspect="equal")
    ax.spines[:].set_visible(True)
    ax.legend(loc="center left", bbox_to_anchor=(1, 0.5), markerscale=1.8)
    return fig, ax, np.diff(kernels.log_density(places)).reshape(_GRID[0].shape)


def _with_one_covariance(X: Array, y: Array) -> Kernels:
    """A Gaussian at each class's mean, all with the covariance of the points around their own means."""
    means = np.array([X[y == j].mean(axis=0) for j in (0, 1)])
    offsets = X - means[y]
    return estimate_kernels(np.vstack([mean + offsets for mean in means]), np.repeat([0, 1], len(X)))


def _boundary(ax: Axes, difference: Array) -> None:
    """Shade each class's region, given f_1 - f_0 on the grid."""
    ax.contourf(*_GRID, difference, [-np.inf, 0, np.inf], colors=CLASS_COLORS[:2], alpha=0.15)
    ax.contour(*_GRID, difference, [0], colors=INK, linewidths=3)


def show_classes(X: Array, y: Array, boundary: bool = False) -> Picture:
    """Two classes in the plane with their fitted Gaussians, and if asked, the boundary for equal priors."""
    fig, ax, log_ratio = _plane(X, y, estimate_kernels(X, y))
    if not boundary:
        return show(fig, "A thin cloud of circles meets a broad cloud of squares. An ellipse outlines each.")
    _boundary(ax, log_ratio)
    return show(fig, "The boundary is a curve that bends round the thin cloud of circles.")


def show_lda(X: Array, y: Array) -> Picture:
    """Two classes in the plane that are made to share one covariance, and the boundary for equal priors."""
    fig, ax, log_ratio = _plane(X, y, _with_one_covariance(X, y))
    _boundary(ax, log_ratio)
    return show(
        fig, "The two ellipses have the same shape, and the boundary between them is a straight line."
    )


def show_posterior(x: Array, density_A: Array, density_B: Array, posterior: Array, at: float) -> Picture:
    """Two densities on a line, and the posterior of the second class. Each is marked at one point."""
    fig, (left, right) = figure(1, 2, height=300, sharex=True)
    for ax, curve, style, color, label in [
        (left, density_A, "--", BLUE, "A: {:.3f}"),
        (left, density_B, "-", ORANGE, "B: {:.3f}"),
        (right, posterior, "-", INK, "B: {:.2f}"),
    ]:
        height = np.interp(at, x, curve)
        ax.plot(x, curve, style, color=color, lw=3, label=label.format(height))
        ax.plot(at, height, "o", color=color, ms=9)
        ax.axvline(at, ymax=0.75, color=INK, ls=":", lw=1)
        ax.legend(loc="upper left", ncols=2, handlelength=1.2, columnspacing=1)
    left.set(
        title="The densities", xlabel="$x$", xticks=range(-1, 12, 2), ylim=(0, 0.27), yticks=[0, 0.1, 0.2]
    )
    right.set(title=r"The posterior $P(B\mid x)$", xlabel="$x$", ylim=(0, 1.35), yticks=[0, 0.5, 1])
    return show(fig, "Two overlapping bell curves. Beside them, B's posterior rises from 0 to 1 in an S.")


def prior_explorer(X: Array, y: Array) -> Explorer:
    """The boundary between two classes in the plane, as the prior of the second changes."""
    kernels = estimate_kernels(X, y)
    fig, ax, log_ratio = _plane(X, y, kernels)
    at_points = np.diff(kernels.log_density(X)).ravel()

    def compute(prior: float) -> dict[str, Any]:
        log_odds = np.log(prior / (1 - prior))
        wrong = (at_points + log_odds > 0) != y
        return {"difference": log_ratio + log_odds, "missed": np.bincount(y[wrong], minlength=2)}

    def caption(r: dict[str, Any]) -> str:
        return f"The squares' region covers {np.mean(r['difference'] > 0):.0%} of the picture."

    return Explorer(
        {"prior": slider("Prior of squares", [0.02, 0.05, 0.1, 0.25, 0.5, 0.75, 0.9, 0.95, 0.98], 0.5)},
        compute,
        fig,
        lambda r: _boundary(ax, r["difference"]),
        caption,
        "Circles and squares in the plane, their two Gaussians, and the curved boundary between them.",
        headline=lambda r: "Missed circles: {}, squares: {}".format(*r["missed"]),
    )


def _try_regs(X: Array, y: Array, X_val: Array, y_val: Array) -> tuple[Array, Array, Array]:
    """For each reg: the training and validation accuracy, and a draw from each Gaussian, as (10, D, regs).

    reg leaves the eigenvectors alone and adds to the eigenvalues, so one eigendecomposition serves every reg.
    """
    noise = np.random.default_rng(0).standard_normal((10, X.shape[1]))
    blocks = [*np.array_split(X, 6), *np.array_split(X_val, 2)]  # to save memory
    log_p, samples = [], []
    for j in range(10):
        center = X[y == j].mean(axis=0)
        variances, axes = np.linalg.eigh(np.cov(X[y == j].T, bias=True))
        variances = variances.clip(min=0)[:, None] + _REGS  # (D, regs)
        M = np.vstack([((rows - center) @ axes) ** 2 @ (1 / variances) for rows in blocks])
        log_p.append(-0.5 * (M + np.log(variances).sum(axis=0)))
        samples.append(center[:, None] + axes @ (np.sqrt(variances) * (noise[j] @ axes)[:, None]))
    right = np.argmax(log_p, axis=0) == np.concatenate([y, y_val])[:, None]
    return right[: len(X)].mean(axis=0), right[len(X) :].mean(axis=0), np.array(samples)


def reg_explorer(X: Array, y: Array, X_val: Array, y_val: Array) -> Explorer:
    """Accuracy against reg, and a digit drawn from each class's Gaussian."""
    train, val, samples = _try_regs(X, y, X_val, y_val)

    def compute(reg: float) -> dict[str, Any]:
        i = _REGS.searchsorted(reg)
        return {"reg": reg, "train": train[i], "val": val[i], "samples": samples[:, :, i]}

    fig, (left, grid) = figure(1, 2, height=320, width_ratios=[1.15, 1])
    fig.set_layout_engine("constrained")  # let the curves be taller than the digits
    curves = {"training": (train, "s--", ORANGE), "validation": (val, "o-", BLUE)}
    for name, (_, style, color) in curves.items():
        left.plot([], [], style, color=color, lw=2, label=name)
    left.set(xscale="log", xlim=(4e-7, 25), ylim=(min(*train, *val) - 0.03, 1.015))
    left.set(xlabel="reg (log scale)", ylabel="accuracy")
    left.set_xticks([1e-6, 1e-4, 0.01, 1])
    left.minorticks_off()
    left.legend(loc="lower center", bbox_to_anchor=(0.5, 0.97), ncols=2)
    percent(left.yaxis)
    digit_grid(grid, 2, 5, "A draw from each Gaussian")

    def draw(r: dict[str, Any]) -> None:
        so_far = r["reg"] >= _REGS  # the rest is for the student to find
        for scores, style, color in curves.values():
            left.plot(_REGS[so_far], scores[so_far], style, color=color, lw=2)
        left.plot([r["reg"]] * 2, [r["train"], r["val"]], "o", ms=13, mfc="none", mec=INK, mew=2)
        draw_digits(grid, r["samples"], 5, interpolation="nearest")

    return Explorer(
        {"reg": slider("reg", _REGS.tolist(), 1e-6)},
        compute,
        fig,
        draw,
        lambda r: describe_scores(r["train"], r["val"], len(X), len(X_val)),
        "Training and validation accuracy up to the chosen reg, and a random draw from each Gaussian.",
        headline=lambda r: f"reg = {r['reg']:g}: {r['val']:.1%} right on validation",
    )


def show_mistakes(X: Array, y: Array, predicted: Array) -> Picture:
    """The confusion matrix without its diagonal, and the first digits that were missed."""
    fig, (left, right) = figure(1, 2, height=380, width_ratios=[1, 1.4])
    counts = confusion(y, predicted) * (1 - np.eye(10, dtype=int))
    confusion_frame(left, "Mistakes, counted")
    left.imshow(counts, cmap="Oranges", vmin=0, vmax=1.6 * counts.max())
    for true, answer in np.argwhere(counts):
        left.text(answer, true, counts[true, answer], ha="center", va="center")

    missed, pitch = np.flatnonzero(predicted != y)[:18], 1 + 12 / 28
    digit_grid(right, 3, 6, "The first ones (true class → answer)")
    right.set_ylim(3 * pitch, 0)
    draw_digits(right, X[missed], 6, gap=12)
    for n, i in enumerate(missed):
        right.text(n % 6 + 0.5, n // 6 * pitch + 1, f"{y[i]}→{predicted[i]}", ha="center", va="top")
    return show(fig, "A table counts each kind of mistake. Beside it are missed digits, most easy to read.")


def show_weights(weights: dict[str, Array]) -> Picture:
    """Readout matrices (K, 10), side by side on one colour scale."""
    fig, axes = figure(1, len(weights), height=340, sharey=True)
    for ax, (title, W) in zip(axes, weights.items(), strict=True):
        image = ax.imshow(W, cmap="Blues", vmin=0, vmax=1)
        ax.set(title=textwrap.fill(title, 20), xlabel="class", xticks=range(10), yticks=range(len(W)))
    axes[0].set_ylabel("kernel")
    fig.colorbar(image, label="weight", ticks=[0, 0.5, 1])
    return show(
        fig, "With one kernel per class, W is almost the identity. With k-means kernels it is scattered."
    )
