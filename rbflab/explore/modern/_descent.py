"""Double descent: the errors and the size of the weights, as K passes N."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rbflab._types import Array
from rbflab.explore import Explorer, Question, figure, slider
from rbflab.explore._mechanism.figures import BLUE, GREEN, GREY, ORANGE

_MULTIPLES = [1 / 30, 1 / 10, 1 / 3, 2 / 3, 0.9, 1, 1.1, 4 / 3, 2, 10 / 3, 10]  # K / N
_RIDGES = [0, 1e-4, 0.01, 0.1]

DESCENT_QUESTION = Question(
    "With K = N = 300 of these kernels, the network overfits badly. "
    "What does its validation error do when we take ten times as many?",
    ["It rises further", "It stays about the same", "It falls a long way"],
    2,
    "The error has a peak at K = N. Beyond it, many sets of weights fit the training digits exactly, "
    "and we take the smallest.",
    setting={"k": 3000},
)


def descent_explorer(H: Array, y: Array, H_val: Array, y_val: Array) -> Explorer:
    """Least squares with no bias on the first K columns of H (N, 10 N), with the smallest weights."""
    sizes = [round(multiple * len(H)) for multiple in _MULTIPLES]
    fits = {k: _fit(H[:, :k], y, H_val[:, :k], y_val) for k in sizes}

    def compute(k: int, ridge: float) -> dict[str, Any]:
        so_far = [size for size in sizes if size <= k]
        paths = {name: [fits[size][ridge][name] for size in so_far] for name in ("train", "val", "size")}
        return paths | {"k": so_far}

    fig, (left, right) = _figure(len(H))

    def draw(r: dict[str, Any]) -> None:
        left.plot(r["k"], r["train"], "s--", color=ORANGE)
        left.plot(r["k"], r["val"], "o-", color=GREEN, lw=2.5)
        right.plot(r["k"], r["size"], "o-", color=BLUE, lw=2.5)

    def caption(r: dict[str, Any]) -> str:
        return (
            f"Wrong on {r['train'][-1]:.0%} of the training digits, and {r['val'][-1]:.0%} of the validation "
            f"digits. The weights have size {r['size'][-1]:,.0f}."
        )

    def headline(r: dict[str, Any]) -> str:
        return f"K = {r['k'][-1]:,}: validation error {r['val'][-1]:.0%}"

    controls = {"k": slider("Kernels K", sizes, sizes[0]), "ridge": slider("Ridge λ", _RIDGES, 0)}
    description = "The training error, the validation error and the size of the weights, for each K so far."
    return Explorer(controls, compute, fig, draw, caption, description, headline)


def _fit(H: Array, y: Array, H_val: Array, y_val: Array) -> dict[float, dict[str, float]]:
    """The two errors and the size of W, for each ridge. One singular value decomposition serves them all."""
    U, s, Vt = np.linalg.svd(H, full_matrices=False)
    fits = {}
    for ridge in _RIDGES:
        W = Vt.T @ ((U * s / (s**2 + ridge)).T @ np.eye(10)[y])
        fits[ridge] = {
            "train": np.mean((H @ W).argmax(axis=1) != y),
            "val": np.mean((H_val @ W).argmax(axis=1) != y_val),
            "size": np.linalg.norm(W),
        }
    return fits


def _figure(n: int) -> tuple[Figure, list[Axes]]:
    fig, axes = figure(1, 2, height=350, width_ratios=[1.5, 1])
    left, right = axes
    left.set(title="Digits wrong", ylim=(-0.04, 1))
    left.set_yticks([0, 0.3, 0.6, 0.9], ["0%", "30%", "60%", "90%"])
    right.set(title="Size of the weights", yscale="log", ylim=(2, 1e5))
    right.set_yticks([10, 100, 1000, 10_000], ["10", "100", "1,000", "10,000"])
    for ax in axes:
        ax.set(xscale="log", xlim=(n / 40, 13 * n), xlabel="kernels $K$")
        ax.set_xticks([n / 10, n, 10 * n], [f"{n // 10}", f"$N$ = {n}", f"{10 * n:,}"])
        ax.axvline(n, color=GREY, lw=1)
        ax.minorticks_off()
    left.plot([], [], "s--", color=ORANGE, label="training")
    left.plot([], [], "o-", color=GREEN, lw=2.5, label="validation")
    left.axhline(0.9, color=GREY, ls=":", lw=2, label="guessing")
    fig.legend(loc="outside lower left", ncols=3)
    return fig, axes
