"""Lesson 4: the Gaussian classifier."""

from typing import Any

import numpy as np

from rbflab._types import Array
from rbflab.explore._explorer import Explorer, slider
from rbflab.explore._figures import (
    BLUE,
    GREY,
    INK,
    ORANGE,
    _Picture,
    digit_grid,
    draw_digits,
    figure,
    show,
)
from rbflab.explore._scores import confusion, confusion_frame, percent

_REGS = np.array([1e-6, 1e-5, 1e-4, 0.001, 0.003, 0.01, 0.03, 0.05, 0.1, 0.3, 1, 3, 10])


def reg_explorer(X: Array, y: Array, X_val: Array, y_val: Array) -> Explorer:
    """Accuracy against reg, and a digit drawn from each class's Gaussian.

    reg leaves the eigenvectors alone and adds to the eigenvalues, so one eigendecomposition serves every reg.
    """
    both, noise = np.vstack([X, X_val]), np.random.default_rng(0).standard_normal((10, X.shape[1]))
    log_p, samples = [], []
    for j in range(10):
        center = X[y == j].mean(axis=0)
        variances, axes = np.linalg.eigh(np.cov(X[y == j].T, bias=True))
        variances = variances.clip(min=0)[:, None] + _REGS  # (D, regs)
        M = (both @ axes - center @ axes) ** 2 @ (1 / variances)
        log_p.append(-0.5 * (M + np.log(variances).sum(axis=0)))
        samples.append(center[:, None] + axes @ (np.sqrt(variances) * (noise[j] @ axes)[:, None]))
    right = np.argmax(log_p, axis=0) == np.concatenate([y, y_val])[:, None]
    train, val = right[: len(X)].mean(axis=0), right[len(X) :].mean(axis=0)

    def compute(reg: float) -> dict[str, Any]:
        i = _REGS.searchsorted(reg)
        return {"reg": reg, "train": train[i], "val": val[i], "samples": np.array(samples)[:, :, i]}

    fig, (left, grid) = figure(1, 2, height=310, width_ratios=[1.15, 1])
    fig.set_layout_engine("constrained")  # let the curves be taller than the digits
    left.plot(_REGS, train, "s--", color=ORANGE, ms=4, label="training digits")
    left.plot(_REGS, val, "o-", color=BLUE, ms=4, label="validation digits")
    left.set(xscale="log", xlabel="reg", ylabel="accuracy", ylim=(min(*train, *val) - 0.03, 1.01))
    left.set_xticks(ticks := [1e-6, 1e-4, 0.01, 0.1, 1, 10], [f"{tick:g}" for tick in ticks])
    left.minorticks_off()
    left.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2)
    percent(left.yaxis)
    digit_grid(grid, 2, 5, "A random draw from each Gaussian")

    def draw(r: dict[str, Any]) -> None:
        left.plot([r["reg"]] * 2, left.get_ylim(), color=GREY, lw=1)
        left.plot([r["reg"]] * 2, [r["train"], r["val"]], "o", ms=11, mfc="none", mec=INK, mew=1.5)
        draw_digits(grid, r["samples"], 5, interpolation="nearest")

    def caption(r: dict[str, Any]) -> str:
        return (
            f"Right on {r['train']:.1%} of the {len(X):,} training digits "
            f"and {r['val']:.1%} of the {len(X_val):,} validation digits."
        )

    description = (
        "Training accuracy falls as reg grows, while validation accuracy peaks in the middle. "
        "Beside the curves, digits sampled from the model get noisier."
    )
    controls = {"reg": slider("reg", _REGS.tolist(), 1e-6)}
    return Explorer(controls, compute, fig, draw, caption, description)


def show_mistakes(X: Array, y: Array, predicted: Array) -> _Picture:
    """The confusion matrix without its diagonal, and the first digits that were missed."""
    fig, (left, right) = figure(1, 2, height=340, width_ratios=[1, 1.5])
    counts = confusion(y, predicted) * (1 - np.eye(10, dtype=int))
    confusion_frame(left, "Mistakes, counted")
    left.imshow(counts, cmap="Oranges", vmin=0, vmax=1.6 * counts.max())
    for true, answer in np.argwhere(counts):
        left.text(answer, true, counts[true, answer], ha="center", va="center")

    digit_grid(right, 3, 6, "The first mistakes (true digit → answer)")
    right.set_ylim(3.9, 0)
    for n, i in enumerate(np.flatnonzero(predicted != y)[:18]):
        top, side = 1.3 * (n // 6), n % 6
        right.imshow(X[i].reshape(28, 28), cmap="gray_r", extent=(side, side + 1, top + 1, top))
        right.text(side + 0.5, top + 0.98, f"{y[i]} → {predicted[i]}", ha="center", va="top")
    return show(fig, "A table counts each kind of mistake. Beside it are missed digits, most easy to read.")


def show_weights(weights: dict[str, Array]) -> _Picture:
    """Readout matrices (K, 10), side by side on one colour scale."""
    fig, axes = figure(1, len(weights), height=290)
    for ax, (title, W) in zip(axes, weights.items(), strict=True):
        image = ax.imshow(W, cmap="Blues", vmin=0, vmax=1)
        ax.set(title=title, xlabel="class", ylabel="kernel", xticks=range(10), yticks=range(len(W)))
    fig.colorbar(image, label="weight")
    return show(
        fig, "The identity matrix, a fitted W almost equal to it, and a scattered W for k-means kernels."
    )
