"""Lesson 5: from the naive network to one that beats the Gaussian classifier."""

from collections.abc import Callable, Sequence
from itertools import combinations, cycle, product
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from scipy import special, stats
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC

from rbflab import (
    GaussianClassifier,
    estimate_kernels,
    kmeans,
    kmeans_per_class,
    least_squares,
    principal_axes,
)
from rbflab._numerics.cores import shared_map
from rbflab._numerics.limits import by_rows
from rbflab._types import Array
from rbflab.explore._mechanism.controls import choice, slider
from rbflab.explore._mechanism.explorer import Explorer
from rbflab.explore._mechanism.figures import (
    BLUE,
    GREY,
    HALO,
    ORANGE,
    Picture,
    digit_grid,
    draw_digits,
    figure,
    show,
)
from rbflab.explore._mechanism.question import Question
from rbflab.explore._scores import percent

_KS = [10, 15, 20, 30, 50, 100]
_SHAPES = ["spherical", "diagonal", "full"]
_REG = 0.05

SHAPE_QUESTION = Question(
    "With centres in each class, which is better: 100 spherical kernels, or 10 with full covariances?",
    ["The 100 spheres", "They are about equal", "The 10 full covariances"],
    2,
    "A sphere knows only where a style is. A full covariance also knows how it varies. Ten of them do "
    "as well as the Gaussian classifier, and 100 spheres are over 3 percentage points worse.",
    setting={"k": 10, "per_class": True, "shape": "full"},
)


def show_projection(images: Array, mean: Array, P: Array) -> Picture:
    """Digits, and what is left of them in the principal components P (784, n)."""
    fig, ax = figure(height=135)
    digit_grid(ax, 2, len(images))
    draw_digits(ax, np.vstack([images, mean + (images - mean) @ P @ P.T]), len(images))
    for row, numbers in enumerate(P.shape):
        ax.text(-0.1, row + 0.5, f"{numbers} numbers", ha="right", va="center")
    return show(
        fig, "A row of digits, and under it the same digits rebuilt from PCA: softer, and still legible."
    )


def show_steps(steps: dict[str, Array], rivals: dict[str, Array]) -> Picture:
    """Error rates with 95% intervals. Each array says which validation digits a model got right."""
    rows = steps | rivals
    fig, ax = figure(height=100 + 30 * len(rows))
    ax.axvline(1 - max(right.mean() for right in rivals.values()), color=ORANGE, lw=1, ls="--")
    for row, right in enumerate(rows.values()):
        low, high = stats.binomtest(int(np.sum(~right)), len(right)).proportion_ci(method="wilson")
        color, marker = (BLUE, "o") if row < len(steps) else (ORANGE, "s")
        ax.plot([low, high], [row, row], color=color, lw=2)
        ax.plot(1 - right.mean(), row, marker, color=color)
        ax.text(low / 1.04, row, f"{_error(right.mean()):.1%}", ha="right", va="center", path_effects=HALO)
    ax.set_yticks(range(len(rows)), list(rows))
    ax.set(xscale="log", xlim=(0.006, 1), ylim=(len(rows) - 0.4, -0.6))
    ax.set(xticks=[0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1], xlabel="validation error, log scale (left is better)")
    ax.minorticks_off()
    ax.grid(axis="x", color=GREY, alpha=0.2)
    percent(ax.xaxis)
    return show(
        fig,
        "The error after each step. Wide kernels and centres per class remove most of it, and with PCA and "
        "more kernels it ends well below the Gaussian classifier's.",
    )


def show_seeds(scores: dict[int, Sequence[float]], models: Sequence[str]) -> Picture:
    """A line for each seed, through the validation accuracies that it gave the models."""
    fig, ax = figure(height=320)
    for (seed, accuracies), marker in zip(scores.items(), cycle("os^Dv")):
        ax.plot(accuracies, marker=marker, color=BLUE, mfc="white", ms=8, lw=1.2, label=f"seed {seed}")
    by_model = np.transpose(list(scores.values()))
    names = [f"{name}\n{min(row):.1%} to {max(row):.1%}" for name, row in zip(models, by_model, strict=True)]
    ax.set_xticks(range(len(models)), names)
    ax.set(xlim=(-0.4, len(models) - 0.6), ylabel="validation accuracy")
    ax.locator_params(axis="y", nbins=4, steps=[1, 10], min_n_ticks=1)
    percent(ax.yaxis)
    fig.legend(loc="outside right center")
    return show(fig, "A line for each seed. They lie at different heights, but each ends above its start.")


def show_combinations(pairs: dict[str, tuple[Array, Array]]) -> Picture:
    """For each kind of activation, which digits are right with k-means centres and with centres per class."""
    fig, ax = figure(height=340)
    x = np.arange(len(pairs))
    without, with_labels = np.mean(list(pairs.values()), axis=2).T
    ax.bar(x - 0.2, without, 0.4, color="white", ec=GREY, hatch="//", label="without labels")
    ax.bar(x + 0.2, with_labels, 0.4, color=BLUE, label="with labels")
    for position, score in zip([*x - 0.2, *x + 0.2], [*without, *with_labels], strict=True):
        ax.text(position, score + 0.02, f"{score:.1%}", ha="center")
    gains = [100 * (_error(old) - _error(new)) for old, new in zip(without, with_labels, strict=True)]
    ax.set_xticks(x, [f"{name}\n{gain:+z.1f}" for name, gain in zip(pairs, gains, strict=True)])
    ax.set_xlabel("gain from the labels, in percentage points")
    ax.set(ylim=(0, 1.1), yticks=[0, 0.5, 1], ylabel="validation accuracy")
    ax.legend(loc="upper left")
    percent(ax.yaxis)
    return show(
        fig, "Labels gain nothing with spikes, more with wide kernels, and most with normalised ones."
    )


def svm_answers(X: Array, y: Array, X_new: Array) -> Array:
    """Return SVC(C=10).fit(X, y).predict(X_new), sooner. Each pair of classes has an SVM, with one vote."""
    classes, gamma = np.unique(y), 1 / (X.shape[1] * X.var())  # the default gamma
    pairs = np.array(list(combinations(classes, 2)))
    W, w0 = np.zeros((len(X), len(pairs))), np.zeros(len(pairs))

    def fit(j: int) -> None:
        rows = np.flatnonzero(np.isin(y, pairs[j]))
        svm = SVC(C=10, gamma=gamma).fit(X[rows], y[rows])
        W[rows[svm.support_], j], w0[j] = svm.dual_coef_[0], svm.intercept_[0]

    with shared_map() as each:
        list(each(fit, range(len(pairs))))
    centers, W = X[W.any(axis=1)], W[W.any(axis=1)]
    f = by_rows(lambda x: rbf_kernel(x, centers, gamma) @ W, X_new, len(W)) + w0
    votes = np.sum(np.where(f < 0, *pairs.T)[:, :, None] == classes, axis=1)
    return classes[votes.argmax(axis=1)]


def workbench(X: Array, y: Array, X_val: Array, y_val: Array, random_state: int | None = 0) -> Explorer:
    """Design a network of normalised kernels. It and the Gaussian classifier get 40 principal components."""
    mean, P = principal_axes(X, 40)
    Z, N = (np.vstack([X, X_val]) - mean) @ P, len(X)
    baseline = GaussianClassifier(_REG, priors=None).fit(Z[:N], y).score(Z[N:], y_val)
    log_densities = _log_densities(Z, y, random_state)

    def compute(k: int, per_class: bool, shape: str, width: float, ridge: float) -> dict[str, Any]:
        H = special.softmax(log_densities[k, per_class, shape].astype(float) / width**2, axis=1)
        W, w0 = least_squares(H[:N], np.eye(10)[y], ridge=ridge)
        predicted = (H @ W + w0).argmax(axis=1)
        return {
            "W": (W + w0)[np.argsort(W.argmax(axis=1), kind="stable")],  # rows of H sum to 1
            "train": np.mean(predicted[:N] == y),
            "val": np.mean(predicted[N:] == y_val),
            "baseline": baseline,
        }

    def caption(r: dict[str, Any]) -> str:
        lead = round((r["val"] - baseline) * len(X_val))
        verdict = f"{abs(lead):,} {'more' if lead > 0 else 'fewer'} than" if lead else "as many as"
        return (
            f"Right on {r['val']:.1%} of {len(X_val):,} validation digits: {verdict} the Gaussian "
            f"classifier. Both were trained on {N:,}, in 40 principal components."
        )

    return Explorer(
        _workbench_controls(),
        compute,
        *_workbench_picture(baseline),
        caption,
        "The readout's weights as a map, and the network's error rates beside the Gaussian classifier's.",
        headline=lambda r: f"Yours {r['val']:.1%}, Gaussian {baseline:.1%}",
        coarse={"k": [10, 30, 50, 100], "width": [1, 4, 12], "ridge": [0.01, 10, 1000]},
    )


def _log_densities(Z: Array, y: Array, random_state: int | None) -> dict[tuple[int, bool, str], Array]:
    """Every set of kernels, ahead of time, so that no control waits for k-means. Z's first rows have y."""
    train, log_densities = Z[: len(y)], {}
    for k in _KS:
        groups = {
            False: kmeans(train, k, random_state).labels,
            True: kmeans_per_class(train, y, k, random_state),
        }
        for per_class, shape in product(groups, _SHAPES):
            kernels = estimate_kernels(train, groups[per_class], shape, _REG)
            log_densities[k, per_class, shape] = kernels.log_density(Z).astype(np.float32)
    return log_densities


def _workbench_controls() -> dict[str, Any]:
    centres = {"k-means on all digits": False, "k-means in each class": True}
    return {
        "k": slider("Kernels K", _KS, 30),
        "per_class": choice("Centres", centres, False),
        "shape": choice("Shape", {name: name for name in _SHAPES}, "spherical"),
        "width": slider("Width", [0.5, 1, 1.5, 2, 3, 4, 6, 8, 12], 1),
        "ridge": slider("Ridge", [0.0001, 0.01, 0.1, 1, 10, 100, 1000], 0.01),
    }


def _workbench_picture(baseline: float) -> tuple[Figure, Callable[[dict[str, Any]], None]]:
    fig, (left, right) = figure(1, 2, height=275, width_ratios=[1, 1.05])
    left.set(xlim=(0, 1), ylim=(9.5, -0.5), xticks=[], yticks=[0, 3, 6, 9], ylabel="class")
    left.set(title="Weights: blue +, red −", xlabel="kernels, sorted by class")
    right.set(xlim=(-0.5, 2.5), ylim=(0.0025, 1.5), yscale="log", title="Error (lower is better)")
    right.set_xticks(range(3), ["training", "validation", "Gaussian"])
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
            right.plot(x, height, marker, color=color, ms=11)
            right.text(x, 1.5 * height, f"{error:.1%}", ha="center", bbox={"color": "white", "pad": 0})

    return fig, draw


def _error(accuracy: float) -> float:
    """The error rate, rounded so that it and the printed accuracy add up to 100%."""
    return 1 - float(f"{100 * accuracy:.1f}") / 100
