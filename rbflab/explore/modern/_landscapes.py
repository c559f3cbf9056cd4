"""Random functions from a Gaussian process, before and after one measurement."""

import numpy as np

from rbflab._types import Array
from rbflab.explore._mechanism.figures import BLUE, HALO, INK, RED, Picture, figure, show


def show_landscapes(
    line: Array, landscapes: Array, kept: Array, measured: tuple[float, float], new: float
) -> Picture:
    """Draw the first few of all the landscapes, and of those kept. `measured` is a place and its height."""
    fig, (left, right) = figure(1, 2, height=320, sharey=True)
    left.set(title="Random landscapes", ylabel="height (m)", ylim=(-29, 36))
    right.set(title="Those that agree with $y$")
    for ax, curves in [(left, landscapes), (right, kept)]:
        ax.plot(line, curves[:12].T, color=BLUE, lw=1.5, alpha=0.6)
        ax.set(xlabel="place (km)", xlim=(np.min(line), np.max(line)))
    right.plot(*measured, "o", color=RED, mec="white", ms=13)
    right.axvline(new, color=INK, ls="--")
    right.text(measured[0] - 0.3, 30, f"$y$ = {measured[1]}", color=RED, ha="center", path_effects=HALO)
    right.text(new + 0.2, -26, "new place: $t$ = ?", path_effects=HALO)
    return show(fig, "Smooth random curves. Those that agree with a measurement are alike only near it.")
