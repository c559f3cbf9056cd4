"""Lesson 3: the naive network's failure, and its cause."""

from collections.abc import Callable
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
FIVE_QUESTION = Question(
    "The small entries are 0.001. Which network gets row 2 right?",
    ["Both", "Only the one with a bias", "Only the one with no bias", "Neither"],
    2,
    "With no bias, row 2's outputs are tiny, but A's is the larger. With a bias, all three faint rows get "
    "about (0.33, 0.67), so they are all called B.",
    setting={"bias": False},
)
WIDTH_QUESTION = Question(
    "The network collapses at s = 1, and works at s = 10. What does it do at s = 3?",
    [
        "It gets most digits right, training and new",
        "It gets most training digits right, but not most new ones",
        "It gets most digits wrong, training and new",
    ],
    1,
    "The training digits have the smaller spread, so they get similar activations first. Most new digits "
    "need a wider kernel.",
    setting={"width": 3},
)


def naive_explorer(
    X: Array, y: Array, X_val: Array, y_val: Array, rivals: dict[str, float], random_state: int = 0
) -> Explorer:
    """The naive network in all 784 dimensions, beside the validation accuracies of some rivals."""

    def activations(k: int) -> tuple[Array, Array]:
        kernels = estimate_kernels(X, kmeans(X, k, random_state).labels, "full", recipe("naive").reg)
        return bump(kernels.mahalanobis(X)), bump(kernels.mahalanobis(X_val))

    fitted = {k: activations(k) for k in [10, 20, 30, 60]}  # ahead of time, since each is slow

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
        "The network's confusion matrix, and bars for its training and validation accuracy beside others'.",
        headline=lambda r: f"K = {r['k']}: training {r['train']:.0%}, validation {r['val']:.0%}",
    )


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


def show_spreads(own: Array, new: Array) -> Picture:
    """A kernel's squared distances M to its own digits and to new ones, on one axis."""
    fig, axes = figure(2, 1, height=300, sharex=True)
    bins = np.linspace(0, max(*own, *new), 60)
    for ax, M, name, color in zip(axes, [own, new], ["Its own", "New"], [ORANGE, BLUE], strict=True):
        ax.hist(M, bins, color=color)
        ax.set(title=f"{name} digits: mean {M.mean():.0f}, spread {M.std():.0f}", ylabel="digits")
        ax.locator_params(axis="y", integer=True, nbins=3)
    axes[1].set(xlabel="$M$")
    return show(fig, "Two histograms of M. Own digits form a narrow peak; new ones lie far to its right.")


def five_explorer(outputs: Callable[[float, bool], Array], targets: Array) -> Explorer:
    """The example by hand. outputs(small, bias) gives f (5, 2), for the one-hot targets (5, 2)."""
    rows, classes = np.arange(len(targets)), targets.argmax(axis=1)
    fig, ax = figure(height=300)
    styles: list[dict[str, Any]] = [{"color": BLUE}, {"color": ORANGE, "hatch": "//"}]
    for name, style in zip(["$f_A$", "$f_B$"], styles, strict=True):
        ax.bar(0, 0, label=name, **style)
    ax.set_xticks(rows, [f"row {i + 1}\nclass {'AB'[classes[i]]}" for i in rows])
    ax.set(xlim=(-0.5, 4.5), ylim=(-0.45, 1.75), yticks=[0, 0.5, 1], ylabel="output")
    ax.axhline(0, color=PALE, lw=1)
    fig.legend(loc="outside right center")

    def draw(f: Array) -> None:
        for j, style in enumerate(styles):
            bars = ax.bar(rows + 0.4 * j - 0.2, f[:, j], 0.4, **style)
            ax.bar_label(bars, [f"{value:z.2g}" for value in f[:, j].round(3)])
        for i, answer in enumerate(f.argmax(axis=1)):
            mark = "✓" if answer == classes[i] else "✗"
            ax.text(i, 1.55, f"{mark} says {'AB'[answer]}", ha="center", weight="bold")

    def caption(f: Array) -> str:
        loss = np.sum((f - targets) ** 2) / 2
        return f"Row 2 gets the outputs ({f[1, 0]:z.3f}, {f[1, 1]:z.3f}). The loss E is {loss:.3f}."

    return Explorer(
        {
            "small": slider("Small entries", [0.001, 0.01, 0.1, 0.3, 0.5, 0.9], 0.001),
            "bias": switch("Fit a bias", True),
        },
        outputs,
        fig,
        draw,
        caption,
        "A pair of bars for each of the five rows: its outputs for A and for B, with the answer above them.",
        headline=lambda f: f"{np.sum(f.argmax(axis=1) == classes)} of 5 right",
    )


def width_explorer(M: Array, y: Array, M_val: Array, y_val: Array, own: Array, new: Array) -> Explorer:
    """Stretch fixed kernels, given their squared distances. own and new are those of the kernel to draw."""

    def compute(width: float) -> dict[str, Any]:
        H, H_val = bump(M, width), bump(M_val, width)
        scores = score_readout(least_squares(H, np.eye(10)[y]), H, y, H_val, y_val)
        peaks = H.max(axis=0)
        return {
            "width": width,
            "own": bump(own - own.min(), width),
            "new": bump(new - own.min(), width),
            "faint": [np.all(rows <= peaks / 1000, axis=1).mean() for rows in (H, H_val)],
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
        lambda r: "Faint: {:.0%} of the training digits, and {:.0%} of the new ones.".format(*r["faint"]),
        "One kernel's activations as fractions of its largest, and the network's confusion matrix.",
        headline=lambda r: f"s = {r['width']:g}: training {r['train']:.0%}, validation {r['val']:.0%}",
    )


def compare_losses(H: Array, y: Array, H_val: Array, y_val: Array, bias: bool = True) -> dict[str, Scores]:
    """Fit a readout with no ridge under each loss. Each score has .train and .val."""
    solvers = {"squared error": least_squares, "cross-entropy": newton_logistic}
    Y = np.eye(10)[y]
    return {name: score_readout(solve(H, Y, bias), H, y, H_val, y_val) for name, solve in solvers.items()}
