"""Lesson 3: the textbook network's failure, and its causes."""

from functools import lru_cache
from typing import Any

import numpy as np

from rbflab import estimate_kernels, kmeans, least_squares, recipe
from rbflab._types import Array
from rbflab.explore._explorer import Explorer, slider, switch
from rbflab.explore._figures import BLUE, GREEN, GREY, INK, ORANGE, RED, _Picture, figure, show
from rbflab.explore._scores import confusion_frame, draw_confusion, percent


def textbook_explorer(X: Array, y: Array, X_val: Array, y_val: Array, rivals: dict[str, float]) -> Explorer:
    """The textbook network in all 784 dimensions, beside the validation accuracies of some rivals."""

    @lru_cache(maxsize=8)
    def activations(k: int) -> list[Array]:
        kernels = estimate_kernels(X, kmeans(X, k).labels, "full", recipe("textbook").reg)
        return np.split(np.exp(-kernels.mahalanobis(np.vstack([X, X_val])) / 2), [len(X)])

    def compute(k: int, bias: bool) -> dict[str, Any]:
        H, H_val = activations(k)
        W, w0 = least_squares(H, np.eye(10)[y], bias)
        predicted = (H_val @ W + w0).argmax(axis=1)
        train = np.mean((H @ W + w0).argmax(axis=1) == y)
        return {"predicted": predicted, "train": train, "val": np.mean(predicted == y_val)}

    fig, (left, right) = figure(1, 2, height=320, width_ratios=[1, 1.2])
    confusion_frame(left, "Answers (right ones lie on the diagonal)")
    names = ["This network", *rivals]
    right.bar_label(
        right.barh(names, [0, *rivals.values()], color="#BBBBBB"),
        ["", *map("{:.0%}".format, rivals.values())],
        padding=3,
    )
    right.set(xlim=(0, 1.12), ylim=(len(names) - 0.4, -0.6), title="Accuracy on validation digits")
    percent(right.xaxis)

    def draw(r: dict[str, Any]) -> None:
        draw_confusion(left, y_val, r["predicted"])
        right.barh(0, r["val"], color=BLUE)
        right.text(r["val"] + 0.015, 0, f"{r['val']:.0%}", va="center", weight="bold")

    def caption(r: dict[str, Any]) -> str:
        return (
            f"Right on {r['train']:.0%} of the {len(X):,} training digits "
            f"and {r['val']:.0%} of the {len(X_val):,} validation digits."
        )

    controls = {
        "k": slider("Kernels K", [5, 10, 15, 20, 30, 40, 60], 30, slow=True),
        "bias": switch("Fit a bias", True),
    }
    description = (
        "The network's confusion matrix, one dark column if it has a bias, and its score beside rivals."
    )
    return Explorer(controls, compute, fig, draw, caption, description)


def show_singular_values(matrices: dict[str, Array]) -> _Picture:
    fig, ax = figure(height=260)
    for (name, A), style, color in zip(matrices.items(), ["o-", "s-"], [RED, BLUE], strict=True):
        values = np.linalg.svd(A, compute_uv=False)
        ax.semilogy(np.arange(1, len(values) + 1), values / values[0], style, color=color, ms=4, label=name)
    ax.set(xlabel="singular value, largest first", ylabel="relative to the largest")
    ax.legend(loc="lower left")
    return show(
        fig,
        "The singular values of H fall by many powers of ten. With rescaled columns they are nearly level.",
    )


def show_columns(H: Array) -> _Picture:
    """Each column of H, sorted, as a fraction of its largest entry."""
    fig, ax = figure(height=250)
    columns = np.sort(H, axis=0)[::-1] / H.max(axis=0)
    ax.semilogx(np.arange(1, len(H) + 1), columns, color=BLUE, lw=0.8, alpha=0.6)
    ax.set(xlim=(1, len(H)), title="The columns of $H$, one line each", ylabel="share of the top entry")
    ax.set_xlabel(f"the {len(H):,} training digits, strongest activation first (log scale)")
    ax.xaxis.set_major_formatter("{x:,.0f}")
    percent(ax.yaxis)
    return show(fig, "Each column of H falls from its top entry to almost nothing within a few dozen digits.")


def width_explorer(M: Array, y: Array, M_val: Array, y_val: Array) -> Explorer:
    """Stretch fixed kernels, given their squared distances to the training and validation digits."""
    widths = [1, 1.5, 2, 3, 4, 5, 6, 8, 10, 15, 20, 30]
    nearest = M_val.min(axis=1)
    reach = np.linspace(0, np.quantile(nearest, 0.995), 400)

    def compute(width: float) -> dict[str, Any]:
        H, H_val = np.exp(-M / (2 * width**2)), np.exp(-M_val / (2 * width**2))
        W, w0 = least_squares(H, np.eye(10)[y])
        predicted = (H_val @ W + w0).argmax(axis=1)
        typical = np.median(H_val.max(axis=1))
        return {
            "width": width,
            "predicted": predicted,
            "typical": typical,
            "val": np.mean(predicted == y_val),
        }

    fig, (left, right) = figure(1, 2, height=320, width_ratios=[1.7, 1])
    counts, edges = np.histogram(nearest, 40, range=(0, reach[-1]))
    left.stairs(
        0.6 * counts / counts.max(),
        edges,
        fill=True,
        color="#CCCCCC",
        label="where the validation digits lie",
    )
    left.plot([], [], color=RED, lw=2.5, label="the kernel $h$")
    left.set(
        xlim=(-4, reach[-1]),
        ylim=(-0.01, 1.03),
        xlabel="$M$, the squared distance to the nearest kernel",
        ylabel="$h$",
    )
    left.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2)
    confusion_frame(right, "Answers")

    def draw(r: dict[str, Any]) -> None:
        left.plot(reach, np.exp(-reach / (2 * r["width"] ** 2)), color=RED, lw=2.5)
        draw_confusion(right, y_val, r["predicted"])

    def caption(r: dict[str, Any]) -> str:
        return (
            f"A typical digit's strongest activation is {r['typical']:.1g}. "
            f"Validation accuracy, with the bias: {r['val']:.0%}."
        )

    description = (
        "The kernel's curve over a histogram of the digits' distances, and the network's confusion matrix."
    )
    return Explorer({"width": slider("Width", widths, 1)}, compute, fig, draw, caption, description)


def show_outputs(image: Array, label: int, outputs: dict[str, Array]) -> _Picture:
    """One digit, and the ten outputs that each of two readouts gives it."""
    fig, axes = figure(1, 3, height=260, width_ratios=[1, 2.2, 2.2])
    axes[0].imshow(image.reshape(28, 28), cmap="gray_r")
    axes[0].set_title(f"A {label}")
    axes[0].set_axis_off()
    for ax, (name, f) in zip(axes[1:], outputs.items(), strict=True):
        unit = 1 if f.max() > 0.01 else 10 ** np.floor(np.log10(f.max()))
        ax.bar(range(10), f / unit, color=[BLUE if j == f.argmax() else "#BBBBBB" for j in range(10)])
        error = np.sum((f - np.eye(10)[label]) ** 2)
        ax.set(
            xticks=range(10),
            xlabel="class $j$",
            title=f"{name}\nanswer {f.argmax()}, squared error {error:.2f}",
        )
        ax.set_ylabel("$f_j$" if unit == 1 else f"$f_j$, in units of $10^{{{np.log10(unit):.0f}}}$")
    return show(
        fig,
        "Without a bias one tiny output stands out at the right class. With it, all ten are near a tenth.",
    )


def show_ceiling(ks: list[int], network: list[float], vote: list[float], per_class: float) -> _Picture:
    fig, ax = figure(height=290)
    ax.plot(ks, network, "o-", color=BLUE, label="k-means kernels, no bias")
    ax.plot(ks, vote, "s--", color=ORANGE, label="commonest digit of the nearest cluster")
    ax.plot(10, per_class, "*", color=GREEN, mec=INK, ms=17)
    ax.text(10.5, per_class, "one kernel per class, no bias", va="center")
    ax.set(xscale="log", ylim=(0.5, 1), xlabel="kernels $K$", ylabel="validation accuracy")
    ax.set_xticks(ks, map(str, ks))
    ax.minorticks_off()
    ax.grid(axis="y", color=GREY, alpha=0.2)
    percent(ax.yaxis)
    ax.legend(loc="lower right")
    return show(
        fig,
        "The network and the nearest cluster's vote rise together with K. Ten per-class kernels beat both.",
    )
