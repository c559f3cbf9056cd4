"""Three plans for where to measure the terrain, and the Gaussian process's map from each."""

from functools import cache
from math import isqrt
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rbflab._types import Array
from rbflab.explore import Explorer, Question, choice, figure, slider
from rbflab.explore._bumps import bumps
from rbflab.explore._mechanism.figures import BLUE, GREY, RED
from rbflab.explore.modern._terrain import BARS, COLUMNS, HEIGHTS, ROWS, frame, mark, shade, terrain

_SIZES = [9, 16, 25, 49, 100, 196, 289]  # squares, for the grid's sake
_PLANS = {"widest bar": (RED, "o-"), "grid": (BLUE, "s--"), "random": (GREY, "^:")}

SURVEY_QUESTION = Question(
    "We measure one place at a time, always where the error bar is widest. Where do the measurements go?",
    [
        "Mostly into the mountains, where the map is most wrong",
        "Evenly over mountains and plain",
        "Close to the earlier ones, to check them",
    ],
    1,
    "Which bar is widest depends on where we have measured, and not on the heights that we found. "
    "So this plan fills the largest gap each time.",
    setting={"n": 289},
)


def survey_explorer(sigma: float, lam: float, random_state: int = 0) -> Explorer:
    """The terrain, mapped from N heights. The seed draws the random places, and the bars' first."""
    places, heights = terrain()
    shuffled = np.random.default_rng(random_state).permutation(len(places))
    widest = _follow_the_bars(places, shuffled[0], max(_SIZES), sigma, lam)

    @cache
    def survey(plan: str, n: int) -> dict[str, Any]:
        measured = {"widest bar": widest[:n], "grid": _grid(isqrt(n)), "random": shuffled[:n]}[plan]
        f, bars = _gaussian_process(places[measured], heights[measured], places, sigma, lam)
        error = np.sqrt(np.mean(np.delete(f - heights, measured) ** 2))
        return {"X": places[measured], "f": f, "bars": bars, "error": error}

    def compute(n: int, plan: str) -> dict[str, Any]:
        sizes = [size for size in _SIZES if size <= n]
        errors = {name: [survey(name, size)["error"] for size in sizes] for name in _PLANS}
        return survey(plan, n) | {"sizes": sizes, "errors": errors}

    fig, (left, middle, right) = _figure()

    def draw(r: dict[str, Any]) -> None:
        shade(left, r["f"], HEIGHTS)
        shade(middle, r["bars"], BARS)
        mark(left, r["X"])
        for name, (color, style) in _PLANS.items():
            right.plot(r["sizes"], r["errors"][name], style, color=color, lw=2)

    def caption(r: dict[str, Any]) -> str:
        errors = ", ".join(f"{name} {errors[-1]:.0f} m" for name, errors in r["errors"].items())
        return f"RMS error with {len(r['X'])} measurements: {errors}."

    def headline(r: dict[str, Any]) -> str:
        return f"{len(r['X'])} measurements: RMS error {r['error']:.0f} m"

    controls = {
        "n": slider("Measurements N", _SIZES, _SIZES[0]),
        "plan": choice("Plan", {name: name for name in _PLANS}, "widest bar"),
    }
    description = "A map with its measured places, its error bars, and the error of three plans as N grows."
    return Explorer(controls, compute, fig, draw, caption, description, headline)


def _gaussian_process(X: Array, y: Array, X_new: Array, sigma: float, lam: float) -> tuple[Array, Array]:
    """Return the predicted height at each new place, and its error bar of two standard deviations."""
    inverse = np.linalg.inv(bumps(X, X, sigma) + lam * np.eye(len(X)))
    h, centered = bumps(X_new, X, sigma), y - y.mean()
    w = inverse @ centered
    a = centered @ w / len(X)
    variance = a * (1 + lam - np.sum(h @ inverse * h, axis=1))
    return h @ w + y.mean(), 2 * np.sqrt(variance)


def _follow_the_bars(places: Array, first: int, n: int, sigma: float, lam: float) -> Array:
    """Choose n places, each where the bar is then widest. This needs no heights.

    With L L' = H + lam I, the bar is widest where |inv(L) h|^2 is least. Each place adds a row to inv(L) h.
    """
    chosen, rows, known = [first], np.zeros((n, len(places))), np.zeros(len(places))
    for j in range(n - 1):
        last = chosen[-1]
        h = bumps(places[[last]], places, sigma)[0]
        rows[j] = (h - rows[:j, last] @ rows[:j]) / np.sqrt(1 + lam - known[last])
        known += rows[j] ** 2
        tied = known <= known.min() * (1 + 1e-9)  # so that round-off does not choose between equals
        chosen.append(int(np.argmax(tied)))
    return np.array(chosen)


def _grid(side: int) -> Array:
    """Cut the terrain into side x side cells, and choose the place in the middle of each."""
    middles = (np.arange(side) + 0.5) / side
    rows, columns = (ROWS * middles).astype(int), (COLUMNS * middles).astype(int)
    return (COLUMNS * rows[:, None] + columns).ravel()


def _figure() -> tuple[Figure, list[Axes]]:
    fig, axes = figure(1, 3, height=345, width_ratios=[1, 1, 0.9])
    left, middle, right = axes
    frame(left, "The network's map")
    frame(middle, "Bars (dark is wide)")
    right.set(xscale="log", xlim=(7, 370), ylim=(60, 210), xlabel="$N$", title="RMS error (m)")
    right.set_xticks([10, 30, 100, 300], ["10", "30", "100", "300"])
    right.minorticks_off()
    for name, (color, style) in _PLANS.items():
        right.plot([], [], style, color=color, lw=2, label=name)
    fig.legend(loc="outside lower right", ncols=3)
    return fig, axes
