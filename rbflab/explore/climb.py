"""Lesson 5: from the textbook network to one that beats the Gaussian classifier."""

from functools import lru_cache
from typing import Any

import numpy as np
from scipy import special, stats

from rbflab import (
    GaussianClassifier,
    estimate_kernels,
    kmeans,
    kmeans_per_class,
    least_squares,
    principal_axes,
)
from rbflab._types import Array
from rbflab.explore._explorer import Explorer, choice, slider
from rbflab.explore._figures import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    _Picture,
    digit_grid,
    draw_digits,
    figure,
    show,
)
from rbflab.explore._scores import percent

_LECUN_ERROR = 0.036  # LeCun, Bottou, Bengio and Haffner (1998), section C.4


def show_projection(images: Array, mean: Array, P: Array) -> _Picture:
    """Digits, and what is left of them in the principal components P (784, n)."""
    fig, ax = figure(height=140)
    digit_grid(ax, 2, len(images))
    draw_digits(ax, np.vstack([images, mean + (images - mean) @ P @ P.T]), len(images))
    for row, numbers in enumerate(P.shape):
        ax.text(-0.1, row + 0.5, f"{numbers} numbers", ha="right", va="center")
    return show(
        fig, "A row of digits, and under it the same digits rebuilt from PCA: softer, and still legible."
    )


def show_climb(rungs: dict[str, Array], baseline: Array) -> _Picture:
    """Error rates with 95% intervals. Each array says which validation digits a model got right."""
    rows = rungs | {"Gaussian classifier": baseline}
    fig, ax = figure(height=90 + 26 * len(rows))
    ax.axvline(1 - baseline.mean(), color=ORANGE, lw=1, ls="--")
    for row, right in enumerate(rows.values()):
        low, high = stats.binomtest(int(np.sum(~right)), len(right)).proportion_ci(method="wilson")
        color, marker = (BLUE, "o") if row < len(rungs) else (ORANGE, "s")
        ax.plot([low, high], [row, row], color=color, lw=2)
        ax.plot(1 - right.mean(), row, marker, color=color)
        ax.text(low / 1.04, row, f"{_error(right.mean()):.1%}", ha="right", va="center")
    ax.plot(_LECUN_ERROR, len(rows), "D", color=GREEN)
    note = f"{_LECUN_ERROR:.1%} (published test error, trained on 60,000)"
    ax.text(_LECUN_ERROR * 1.08, len(rows), note, va="center")
    ax.set_yticks(range(len(rows) + 1), [*rows, "LeCun's 1,000-unit RBF network"])
    ax.set(xscale="log", xlim=(0.008, 1), ylim=(len(rows) + 0.6, -0.6))
    ax.set(xticks=[0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1], xlabel="validation error, log scale (left is better)")
    ax.minorticks_off()
    ax.grid(axis="x", color=GREY, alpha=0.2)
    percent(ax.xaxis)
    return show(
        fig,
        "The error after each change. It passes the Gaussian classifier's and LeCun's network's once the "
        "centres are placed per class, and the last few changes hardly move it.",
    )


def workbench(X: Array, y: Array, X_val: Array, y_val: Array) -> Explorer:
    """Design a network of normalised kernels in 40 principal components, against the Gaussian classifier."""
    baseline = GaussianClassifier().fit(X, y).score(X_val, y_val)
    mean, P = principal_axes(X, 40)
    Z, N = (np.vstack([X, X_val]) - mean) @ P, len(X)
    reg = 0.3 * np.median(Z[:N].var(axis=0))

    @lru_cache(maxsize=16)
    def groups(k: int, per_class: bool) -> Array:
        return kmeans_per_class(Z[:N], y, k) if per_class else kmeans(Z[:N], k).labels

    @lru_cache(maxsize=8)
    def log_densities(k: int, per_class: bool, shape: str) -> Array:
        return estimate_kernels(Z[:N], groups(k, per_class), shape, reg).log_density(Z)

    def compute(k: int, per_class: bool, shape: str, width: float, ridge: float) -> dict[str, Any]:
        H = special.softmax(log_densities(k, per_class, shape) / width**2, axis=1)
        W, w0 = least_squares(H[:N], np.eye(10)[y], ridge=ridge)
        predicted = (H @ W + w0).argmax(axis=1)
        return {
            "W": (W + w0)[np.argsort(W.argmax(axis=1), kind="stable")],  # rows of H sum to 1
            "train": np.mean(predicted[:N] == y),
            "val": np.mean(predicted[N:] == y_val),
            "baseline": baseline,
        }

    fig, (left, right) = figure(1, 2, height=250, width_ratios=[1.5, 1])
    left.set(xlim=(0, 1), ylim=(9.5, -0.5), xticks=[], yticks=range(10), ylabel="class")
    left.set(
        title="Each kernel's vote (blue for, red against)", xlabel="kernels, sorted by their favourite class"
    )
    right.set(xlim=(-0.6, 2.6), ylim=(0.0025, 1), yscale="log", title="Error (lower is better)")
    right.set_xticks(range(3), ["yours,\ntraining", "yours,\nvalidation", "Gaussian,\nvalidation"])
    right.set_yticks([0.01, 0.03, 0.1, 0.3])
    right.minorticks_off()
    right.axhline(1 - baseline, color=ORANGE, lw=1, ls="--")
    percent(right.yaxis)

    def draw(r: dict[str, Any]) -> None:
        top = 1.2 * np.abs(r["W"]).max()
        style: dict[str, Any] = {"cmap": "RdBu", "vmin": -top, "vmax": top, "interpolation": "nearest"}
        left.imshow(r["W"].T, extent=(0, 1, 9.5, -0.5), aspect="auto", **style)
        errors = [_error(r[name]) for name in ["train", "val", "baseline"]]
        for x, (error, marker, color) in enumerate(zip(errors, "oos", [GREY, BLUE, ORANGE], strict=True)):
            height = np.clip(error, 0.003, 0.5)
            right.plot(x, height, marker, color=color, ms=9)
            right.text(x, 1.45 * height, f"{error:.1%}", ha="center", bbox={"color": "white", "pad": 0})

    def caption(r: dict[str, Any]) -> str:
        lead = round((r["val"] - baseline) * len(X_val))
        verdict = f"{abs(lead):,} {'more' if lead > 0 else 'fewer'} than" if lead else "as many as"
        return (
            f"Right on {r['val']:.1%} of {len(X_val):,} validation digits: {verdict} the Gaussian "
            f"classifier. Both were trained on {N:,}."
        )

    controls = {
        "k": slider("Kernels K", [10, 15, 20, 30, 40, 60, 80, 100], 30, slow=True),
        "per_class": choice(
            "Centres", {"k-means on all digits": False, "k-means in each class": True}, False
        ),
        "shape": choice("Shape", {name: name for name in ["spherical", "diagonal", "full"]}, "spherical"),
        "width": slider("Width", [0.5, 1, 1.5, 2, 3, 4, 6, 8, 12], 1),
        "ridge": slider("Ridge", [0.0001, 0.01, 0.1, 1, 10, 100, 1000], 0.01),
    }
    description = (
        "The readout's weights as a map, and the network's error rates beside the Gaussian classifier's."
    )
    return Explorer(controls, compute, fig, draw, caption, description)


def _error(accuracy: float) -> float:
    """The error rate, rounded so that it and the printed accuracy add up to 100%."""
    return 1 - float(f"{100 * accuracy:.1f}") / 100
