"""Learning from one example at a time: the delta rule, and competitive learning."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from rbflab import least_squares
from rbflab._types import Array
from rbflab.explore import Explorer, Question, choice, figure, slider
from rbflab.explore._bumps import bumps
from rbflab.explore._maps import PALE, draw_points
from rbflab.explore._mechanism.figures import (
    BLUE,
    GREEN,
    GREY,
    PURPLE,
    RED,
)
from rbflab.explore.learning._square import SQUARE

_RATES = [0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 1.5, 2]

RATE_QUESTION = Question(
    "We keep raising the learning rate. What happens to the loss after ten epochs?",
    [
        "It gets lower and lower",
        "It falls below the loss of least squares",
        "It reaches the same value, only sooner",
        "It gets lower, and then it explodes",
    ],
    3,
    "Small steps are slow. Large steps jump past the target, and if they land further away than they began, "
    "the error grows at every step. No rate can beat least squares.",
    setting={"eta": 2},
)

DEAD_QUESTION = Question(
    "There are four clusters, and four centres that start close together, far from the data. "
    "Where are the centres after 1,000 examples?",
    [
        "One in each cluster",
        "All four in the nearest cluster",
        "One is among the data, and three have not moved",
        "All four at the mean of the data",
    ],
    2,
    "The first winner moves towards the data. That makes it the nearest centre for the next example too, "
    "and for all the later ones. The others never win, so they never move.",
    setting={"seen": 1000},
)


def clusters(n: int = 1000) -> Array:
    """Return n points (n, 2) from four round clusters, in random order."""
    rng = np.random.default_rng(0)
    means = np.array([[-2.7, -2.6], [0.2, -2.8], [-2.8, 0.3], [0.0, 0.0]])
    return means[rng.integers(4, size=n)] + rng.normal(0, 0.35, (n, 2))


def delta_explorer(X: Array, y: Array, c: Array, sigma: float) -> Explorer:
    """Ten epochs of the delta rule, with no bias, and a slider for the learning rate."""
    H, H_grid, Y = bumps(X, c, sigma), bumps(SQUARE.grid, c, sigma), np.eye(3)[y]
    best = np.sum((H @ least_squares(H, Y, bias=False)[0] - Y) ** 2) / 2

    @cache
    def run(eta: float) -> tuple[Array, Array]:
        W, rng, losses = np.zeros((len(c), 3)), np.random.default_rng(0), [np.sum(Y**2) / 2]
        for _ in range(10):
            for i in rng.permutation(len(X)):
                W += eta * np.outer(H[i], Y[i] - H[i] @ W)
            losses.append(np.sum((H @ W - Y) ** 2) / 2)
        return W, np.array(losses)

    def compute(eta: float) -> dict[str, Any]:
        W, losses = run(eta)
        return {
            "f": H_grid @ W,
            "losses": losses,
            "smaller": [run(rate)[1] for rate in _RATES if rate < eta],
            "best": best,
            "stride": eta * np.sum(H**2, axis=1).max(),
        }

    def headline(r: dict[str, Any]) -> str:
        return f"Loss {r['losses'][-1]:.1f}" if r["losses"][-1] < 1000 else "Loss over 1,000"

    def caption(r: dict[str, Any]) -> str:
        return f"{headline(r)}; least squares gives {best:.1f}. The largest η‖h‖² is {r['stride']:.2g}."

    controls = {"eta": slider("Learning rate η", _RATES, 0.001)}
    description = "Decision regions on three spirals, and the loss after each epoch of the delta rule."
    return Explorer(controls, compute, *_delta_picture(X, y, best), caption, description, headline=headline)


def _delta_picture(X: Array, y: Array, best: float) -> tuple[Figure, Callable[[dict[str, Any]], None]]:
    fig, (left, right) = figure(1, 2, height=340, width_ratios=[1, 1.4])
    SQUARE.frame(left, "After ten epochs")
    right.set(xlim=(-0.3, 10.3), ylim=(2.5, 1200), yscale="log", xticks=[0, 5, 10], xlabel="epoch")
    right.set_yticks([10, 100, 1000], ["10", "100", "1000"])
    right.set_title("Loss $E$ (grey: smaller rates)")
    right.axhline(best, color=GREY, ls="--")
    right.text(0, best * 0.9, "least squares", color=GREY, va="top")

    def draw(r: dict[str, Any]) -> None:
        SQUARE.regions(left, r["f"])
        draw_points(left, X, y, ms=4)
        for losses in r["smaller"]:
            right.plot(losses.clip(max=1e5), color=PALE, lw=1.5)
        right.plot(r["losses"].clip(max=1e5), "o-", color=RED, lw=2.5)

    return fig, draw


def competition_explorer(X: Array) -> Explorer:
    """Competitive learning with four centres."""
    far = np.array([[2.6, 2.6], [3.4, 2.6], [2.6, 3.4], [3.4, 3.4]])
    starts = {"far": far, "data": X[-4:]}

    @cache
    def run(method: str) -> tuple[Array, Array]:
        path, winners = [starts[method]], []
        for x in X:
            winners.append(np.linalg.norm(x - path[-1], axis=1).argmin())
            rates = np.where(np.arange(4) == winners[-1], 0.1, 0)
            path.append(path[-1] + rates[:, None] * (x - path[-1]))
        return np.array(path), np.array(winners)

    def compute(seen: int, method: str) -> dict[str, Any]:
        path, winners = run(method)
        inertia = np.sum((X[:, None] - path[seen]) ** 2, axis=2).min(axis=1).sum()
        return {
            "path": path[: seen + 1],
            "wins": np.bincount(winners[:seen], minlength=4),
            "inertia": inertia,
        }

    def headline(r: dict[str, Any]) -> str:
        return f"{np.count_nonzero(r['wins'])} of 4 centres have won"

    def caption(r: dict[str, Any]) -> str:
        return f"After {r['wins'].sum():,} examples, the inertia is {r['inertia']:,.0f}."

    controls = {
        "seen": slider("Examples seen", [0, 1, 2, 5, 10, 20, 50, 100, 200, 400, 700, 1000], 0),
        "method": choice("Centres", {"start far away": "far", "start on data points": "data"}, "far"),
    }
    description = "Four centres moving among four clusters, and how many examples each centre has won."
    return Explorer(controls, compute, *_competition_picture(X), caption, description, headline=headline)


def _competition_picture(X: Array) -> tuple[Figure, Callable[[dict[str, Any]], None]]:
    fig, (left, right) = figure(1, 2, height=350, width_ratios=[1, 1.1])
    SQUARE.frame(left, "The centres and their paths")
    left.plot(*X.T, ".", color=PALE, ms=3)
    right.set(xlim=(0.4, 4.6), ylim=(0, 1.12), xticks=[1, 2, 3, 4], xlabel="centre", title="Examples won")
    right.set_yticks([0, 0.5, 1], ["none", "half", "all"])
    colors = [BLUE, RED, GREEN, PURPLE]

    def draw(r: dict[str, Any]) -> None:
        fractions = r["wins"] / max(1, r["wins"].sum())
        right.bar([1, 2, 3, 4], fractions, color=colors)
        for k, color in enumerate(colors):
            left.plot(*r["path"][:, k].T, color=color, lw=1)
            left.plot(*r["path"][-1, k], "o", color=color, mec="white", ms=20, zorder=4)
            left.text(
                *r["path"][-1, k], str(k + 1), color="white", ha="center", va="center_baseline", zorder=5
            )
            right.text(k + 1, fractions[k] + 0.02, f"{r['wins'][k]:,}", ha="center")

    return fig, draw
