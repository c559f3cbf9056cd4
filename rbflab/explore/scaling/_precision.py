"""A right absorption in two float types, as one column's mean moves far from zero."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rbflab import MLP, absorb, check_equivalence
from rbflab._types import Array
from rbflab.absorption.equivalence import Equivalence
from rbflab.explore._mechanism.controls import slider
from rbflab.explore._mechanism.explorer import Explorer
from rbflab.explore._mechanism.figures import BLUE, GREY, ORANGE, figure
from rbflab.explore._mechanism.question import Question
from rbflab.explore.scaling._live_check import with_flipper_scaling

GAP_QUESTION = Question(
    "The type float32 keeps about 7 significant figures. If the flipper's μ is 10 times its σ, absorbing "
    "in float32 moves the mass by about 0.001 g. How far does it move if μ is a million times σ?",
    [
        "Still about 0.001 g: the formula is exact",
        "About 1 g",
        "Tens of grams, or more",
        "The numbers become too large for float32",
    ],
    2,
    "Each factor of ten in μ / σ makes the gap about ten times larger. "
    "float64 loses figures at the same rate, but it starts with 9 more.",
    setting={"power": 6},
)

_POWERS = range(1, 15)
_STYLES = {"float32": ("s--", ORANGE), "float64": ("o-", BLUE)}


def precision_explorer(net: MLP, X: Array) -> Explorer:
    """The same right absorption in two float types. The curves are drawn only as far as the slider."""
    reports = {dtype: [_check(net, X, power, dtype) for power in _POWERS] for dtype in _STYLES}

    def compute(power: int) -> dict[str, Any]:
        return {"power": power} | {dtype: reports[dtype][power - 1] for dtype in _STYLES}

    fig, ax = _chart()

    def draw(r: dict[str, Any]) -> None:
        ax.axvline(10.0 ** r["power"], color=GREY, lw=1)
        for dtype, (style, color) in _STYLES.items():
            gaps = [report.signals["Y"].error for report in reports[dtype][: r["power"]]]
            ax.plot(10.0 ** np.arange(1, r["power"] + 1), gaps, style, color=color, lw=2.5, ms=8)

    def caption(r: dict[str, Any]) -> str:
        return f"The mean is {10 ** r['power']:,} times the spread. The weights are right in both types."

    def headline(r: dict[str, Any]) -> str:
        """The gap is round-off, so it differs between processors. Its range does not."""
        low = 2 * 10 ** np.floor(np.log10(r["float32"].signals["Y"].error / 2))
        return "Gap in float32: " + ("over 200 g" if low >= 200 else f"{low:g} to {10 * low:g} g")

    controls = {"power": slider("Mean over spread", _POWERS, 1, fmt="1e{}")}
    description = "The largest gap between the two networks, against mean over spread, for two float types."
    return Explorer(controls, compute, fig, draw, caption, description, headline)


def _chart() -> tuple[Figure, Axes]:
    fig, ax = figure(height=320)
    ax.set(xscale="log", xlim=(3, 3e14), xlabel=r"$|\mu| / \sigma$ of the flipper")
    ax.set(yscale="log", ylim=(1e-13, 1e5), ylabel="gap in mass (g)", yticks=[1e-12, 1e-8, 1e-4, 1, 1e4])
    ax.set_xticks([1e2, 1e4, 1e6, 1e8, 1e10, 1e12, 1e14])
    ax.minorticks_off()
    for dtype, (style, color) in _STYLES.items():
        ax.plot([], style, color=color, lw=2.5, ms=8, label=dtype)
    ax.legend(loc="lower right")
    return fig, ax


def _check(net: MLP, X: Array, power: int, dtype: str) -> Equivalence:
    """Add one constant to every flipper and to its mu, so that mu / sigma is 10^power. Absorb, and check."""
    scaling: Any = net.input_scaling
    mu = scaling.sigma[0] * 10.0**power
    trained = with_flipper_scaling(net, mu, scaling.sigma[0])
    return check_equivalence(trained, absorb(trained).astype(dtype), X + [mu - scaling.mu[0], 0, 0])
