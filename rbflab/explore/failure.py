"""Lesson 3: the naive network's failure, and its cause."""

from typing import Any

import numpy as np

from rbflab import estimate_kernels, kmeans, least_squares, recipe
from rbflab._types import Array
from rbflab.explore._bumps import bump
from rbflab.explore._maps import PALE
from rbflab.explore._mechanism.controls import slider, switch
from rbflab.explore._mechanism.explorer import Explorer
from rbflab.explore._mechanism.figures import (
    BLUE,
    ORANGE,
    Picture,
    figure,
    show,
)
from rbflab.explore._mechanism.question import Question
from rbflab.explore._newton import newton_logistic
from rbflab.explore._scores import (
    Scores,
    confusion_frame,
    describe_scores,
    draw_confusion,
    percent,
    score_readout,
)

KERNELS_QUESTION = Question(
    "What happens to the naive network's accuracy if we give it more kernels?",
    [
        "It rises on both training and validation digits",
        "It rises on training digits only",
        "It rises on neither",
    ],
    1,
    "Nearly every new digit gets the same answer: that is the dark column. Smaller clusters only help the "
    "network to remember its own training digits.",
    setting={"k": 60},
)
WIDTH_QUESTION = Question(
    "We keep the centres, the shapes and the bias, and widen the kernels up to 30 times. What happens?",
    [
        "Nothing: the weights undo any width",
        "It works near s = 2, then fails as kernels overlap",
        "It works from about s = 10, and still works at 30",
    ],
    2,
    "The network recovers once a cluster's digits get similar activations. One weight then suits them all, "
    "and the bias no longer decides.",
    setting={"width": 10},
)


def naive_explorer(
    X: Array, y: Array, X_val: Array, y_val: Array, rivals: dict[str, float], random_state: int = 0
) -> Explorer:
    """The naive network in all 784 dimensions, beside the validation accuracies of some rivals."""

    def activations(k: int) -> tuple[Array, Array]:
        kernels = estimate_kernels(X, kmeans(X, k, random_state).labels, "full", recipe("naive").reg)
        return bump(kernels.mahalanobis(X)), bump(kernels.mahalanobis(X_val))

    fitted = {k: activations(k) for k in [5, 10, 20, 30, 40, 60]}  # ahead of time: each takes about a second

    def compute(k: int, bias: bool) -> dict[str, Any]:
        H, H_val = fitted[k]
        return {"k": k, **score_readout(least_squares(H, np.eye(10)[y], bias), H, y, H_val, y_val)._asdict()}

    fig, (left, right) = figure(1, 2, height=310, width_ratios=[1, 1.25])
    confusion_frame(left)
    names = ["Training", "Validation", *rivals]
    bars = right.barh(names, [0, 0, *rivals.values()], color=PALE)
    for bar, score in zip(bars[2:], rivals.values(), strict=True):
        right.text(score + 0.02, bar.get_center()[1], f"{score:.0%}", va="center")
    right.set(xlim=(0, 1.2), ylim=(len(names) - 0.4, -0.6), xticks=[0, 0.5, 1], xlabel="accuracy")
    percent(right.xaxis)

    def draw(r: dict[str, Any]) -> None:
        draw_confusion(left, y_val, r["predicted"])
        right.barh([0, 1], [r["train"], r["val"]], color=[ORANGE, BLUE])
        for row, score in enumerate([r["train"], r["val"]]):
            right.text(score + 0.02, row, f"{score:.0%}", va="center", weight="bold")

    return Explorer(
        {"k": slider("Kernels K", fitted, 30), "bias": switch("Fit a bias", True)},
        compute,
        fig,
        draw,
        lambda r: describe_scores(r["train"], r["val"], len(X), len(X_val)),
        "The network's confusion matrix, and bars for its training and validation accuracy beside rivals'.",
        headline=lambda r: f"K = {r['k']}: training {r['train']:.0%}, validation {r['val']:.0%}",
    )._drawn_ahead("k")


def show_spike(M: Array) -> Picture:
    """A kernel's squared distances M (n,) to its own digits, and the activations that they become."""
    fig, (left, right) = figure(1, 2, height=280, sharex=True)
    left.hist(M, 15, color=PALE)
    left.set(
        title="The spread of $M$ in one cluster", xlabel="$M$", ylabel="digits", xlim=(0, 1.05 * M.max())
    )
    h = bump(M - M.min())
    right.vlines(M, 0, h, color=BLUE)
    right.plot(M, h, "o", color=BLUE, ms=5, clip_on=False)
    right.set(
        title="makes $h$ a spike (a dot is a digit)", xlabel="$M$", ylabel="$h$ / largest $h$", ylim=(0, 1.05)
    )
    return show(
        fig, "A histogram of M for one cluster. Beside it, only a few members have a visible activation."
    )


def width_explorer(M: Array, y: Array, M_val: Array, y_val: Array) -> Explorer:
    """Stretch fixed kernels, given their squared distances to the training and validation digits."""
    k = np.bincount(M[y == 7].argmin(axis=1)).argmax()  # the kernel to draw: the nearest for most 7s
    own, new = M[M.argmin(axis=1) == k, k], M_val[M_val.argmin(axis=1) == k, k]

    def compute(width: float) -> dict[str, Any]:
        H, H_val = bump(M, width), bump(M_val, width)
        scores = score_readout(least_squares(H, np.eye(10)[y]), H, y, H_val, y_val)
        peaks = H.max(axis=0)
        return {
            "width": width,
            "own": bump(own, width) / peaks[k],
            "new": bump(new, width) / peaks[k],
            "typical": np.median((H_val / peaks).max(axis=1)),
            **scores._asdict(),
        }

    fig, (left, right) = figure(1, 2, height=330, width_ratios=[1.6, 1])
    left.plot([], [], "s", color=ORANGE, label="training digits")
    left.plot([], [], "o", color=BLUE, label="validation digits")
    left.set(xlim=(0, 1.05 * max(*own, *new)), ylim=(-0.04, 1.06), yticks=[0, 0.5, 1])
    left.set(xlabel="$M$, for the digits nearest to one kernel", ylabel="$h$ / largest $h$")
    left.legend(loc="lower center", bbox_to_anchor=(0.5, 0.97), ncols=2)
    confusion_frame(right)

    def draw(r: dict[str, Any]) -> None:
        for distances, h, marker, color in [(own, r["own"], "s", ORANGE), (new, r["new"], "o", BLUE)]:
            left.vlines(distances, 0, h, color=color, lw=1, alpha=0.5)
            left.plot(distances, h, marker, color=color, ms=5)
        draw_confusion(right, y_val, r["predicted"])

    return Explorer(
        {"width": slider("Width multiplier s", [1, 1.5, 2, 3, 4, 5, 6, 8, 10, 15, 20, 30], 1)},
        compute,
        fig,
        draw,
        lambda r: f"A typical new digit's strongest h is {r['typical']:.1g} times its column's largest.",
        "One kernel's activations as fractions of its largest, and the network's confusion matrix.",
        headline=lambda r: f"s = {r['width']:g}: {r['val']:.0%} right",
    )


def compare_losses(H: Array, y: Array, H_val: Array, y_val: Array, bias: bool = True) -> dict[str, Scores]:
    """Fit a readout with no ridge under each loss. Each score has .train and .val."""
    solvers = {"squared error": least_squares, "cross-entropy": newton_logistic}
    Y = np.eye(10)[y]
    return {name: score_readout(solve(H, Y, bias), H, y, H_val, y_val) for name, solve in solvers.items()}
