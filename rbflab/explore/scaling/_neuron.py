"""One unit, before and after it absorbs the scaling of its one input."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from rbflab._types import Array
from rbflab.absorption import absorb_input
from rbflab.explore._mechanism.controls import slider
from rbflab.explore._mechanism.explorer import Explorer
from rbflab.explore._mechanism.figures import BLUE, GREY, INK, RED, figure
from rbflab.explore._mechanism.question import Question
from rbflab.explore.scaling._writing import number

NEURON_QUESTION = Question(
    "A unit was trained with w = 2 and b = 1. With μ = 10 and σ = 4, its new bias B is −4. "
    "What is B if you halve σ, to 2?",
    ["Still −4: only μ moves the bias", "−2: it halves", "−8: it doubles", "−9"],
    3,
    "B = b − Wμ. Halving σ doubles W, so Wμ doubles from 5 to 10, but b stays at 1. "
    "The line turns about its middle dot, and so crosses X = 0 lower down.",
    setting={"sigma": 2},
)

_w, _b, _x = np.array([[2.0]]), np.array([1.0]), np.array([-1, 0, 1])


def neuron_explorer() -> Explorer:
    """One unit, u = 2 x + 1, seen against its scaled input and against its raw one."""

    def compute(mu: float, sigma: float) -> dict[str, Any]:
        W, B = absorb_input(_w, _b, mu, sigma)
        return {"W": W.item(), "B": B.item(), "X": mu + sigma * _x}

    fig, (left, right) = figure(1, 2, height=320, width_ratios=[1, 2], sharey=True)
    left.set(title="As trained: $u = 2x + 1$", xlabel="scaled input $x$", ylabel="$u$", xlim=(-3, 3))
    right.set(title="Absorbed: $u = WX + B$", xlabel="raw input $X$", xlim=(-9, 21))
    right.set(ylim=(-12, 8), yticks=range(-10, 6, 5))
    for ax in (left, right):
        ax.axvline(0, color=GREY, lw=1)
        for u in 2 * _x + 1:
            ax.axhline(u, color=GREY, lw=1, ls=":")
    _line(left, 2, 1, _x, "b")

    def numbers(r: dict[str, Any]) -> str:
        return f"W = {number(r['W'], 2)} and B = {number(r['B'], 2)}"

    return Explorer(
        {"mu": slider("Mean μ", range(-4, 13), 10), "sigma": slider("Spread σ", np.arange(2, 8.5, 0.5), 4)},
        compute,
        fig,
        lambda r: _line(right, r["W"], r["B"], r["X"], "B"),
        lambda r: f"{numbers(r)}. The dots mark the same three inputs in both panels.",
        "One unit's straight line against the scaled and the raw input. Three dots keep their heights.",
        headline=numbers,
    )


def _line(ax: Axes, slope: float, bias: float, inputs: Array, name: str) -> None:
    ax.axline((0, bias), slope=slope, color=BLUE, lw=3)
    ax.plot(inputs, slope * inputs + bias, "o", color=INK, ms=9)
    ax.plot(0, bias, "D", color=RED, mfc="none", mew=2.5, ms=13)
    ax.annotate(name, (0, bias), (-20, 7), textcoords="offset points", color=RED, size=18, style="italic")
