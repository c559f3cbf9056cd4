"""The RBF network beside an MLP and an SVM."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from matplotlib.colors import LinearSegmentedColormap
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC

from rbflab import RBFNetwork, RBFRegressor
from rbflab._types import Array
from rbflab.explore import Explorer, Question, figure, show, slider
from rbflab.explore._bumps import bump
from rbflab.explore._maps import PALE, draw_points
from rbflab.explore._mechanism.figures import (
    BLUE,
    GREEN,
    GREY,
    INK,
    ORANGE,
    Picture,
)
from rbflab.explore.learning._square import SQUARE

_SIGNED = LinearSegmentedColormap.from_list("signed", ["#6FAED3", "white", "#F2C35B"])

FAR_QUESTION = Question(
    "Very far from the data, which models give the same output in every direction?",
    ["Only the RBF network", "The RBF network and the MLP", "The RBF network and the SVM", "All three"],
    2,
    "Far away, every Gaussian is 0, so only the bias is left. A tanh unit is +1 or −1 there, "
    "depending on the side of its line, so the MLP's output depends on the direction.",
    setting={"reach": 10},
)


def show_units() -> Picture:
    fig, axes = figure(1, 2, height=330, subplot_kw={"projection": "3d"})
    x1, x2 = np.meshgrid(*2 * [np.linspace(-4, 4, 41)])
    units = {
        "An RBF unit is local": bump(x1**2 + x2**2),
        "An MLP unit is global": np.tanh(x1 + 0.4 * x2),
    }
    for ax, (title, h) in zip(axes, units.items(), strict=True):
        low = h.min() - 0.3 * np.ptp(h)
        ax.plot_surface(x1, x2, h, cmap="Blues", vmin=low, edgecolor="white", lw=0.2, rstride=1, cstride=1)
        ax.set(xticks=[], yticks=[], zticks=[round(h.min()), 1])
        ax.set_title(title, size=14)
        ax.set_xlabel("$x_1$", labelpad=-10)
        ax.set_ylabel("$x_2$", labelpad=-10)
        ax.set_box_aspect((1, 1, 0.5), zoom=1.1)
        ax.view_init(25, -110)
    return show(
        fig, "A Gaussian unit is one round hill on a flat plane. A tanh unit is a smooth, endless step."
    )


def far_explorer(X: Array, y: Array, outputs: dict[str, Callable[[Array], Array]]) -> Explorer:
    """Each model's output for two classes with targets -1 and 1, seen from further and further away."""
    angles = np.linspace(0, 2 * np.pi, 360)
    ring = SQUARE.edge * np.column_stack([np.cos(angles), np.sin(angles)])

    @cache
    def compute(reach: float) -> dict[str, Any]:
        zoom = reach / SQUARE.edge
        return {
            "reach": reach,
            "maps": [output(zoom * SQUARE.grid) for output in outputs.values()],
            "spreads": [np.ptp(output(zoom * ring)) for output in outputs.values()],
        }

    fig, axes = figure(1, len(outputs), height=350)
    for ax, name in zip(axes, outputs, strict=True):
        SQUARE.frame(ax, name)
    scale = SQUARE.shade(axes[0], np.zeros(len(SQUARE.grid)), cmap=_SIGNED, vmin=-1.5, vmax=1.5)
    bar = fig.colorbar(scale, ax=axes, location="bottom", shrink=0.45, aspect=25, ticks=[-1, 0, 1])
    bar.set_ticklabels(["−1: class ●", "output 0", "+1: class ■"])

    def draw(r: dict[str, Any]) -> None:
        for ax, f in zip(axes, r["maps"], strict=True):
            SQUARE.shade(ax, f, cmap=_SIGNED, vmin=-1.5, vmax=1.5, interpolation="bilinear")
            draw_points(ax, X * SQUARE.edge / r["reach"], (y > 0).astype(int), ms=4, mec=INK, mew=0.4)

    def caption(r: dict[str, Any]) -> str:
        sizes = [f"{x:.1f}" if x < 3 else "over 3" for x in r["spreads"]]  # the MLP's varies by processor
        spreads = ", ".join(f"{name} {size}" for name, size in zip(outputs, sizes, strict=True))
        return f"The largest output minus the smallest, at a distance of {r['reach']:g}: {spreads}."

    def headline(r: dict[str, Any]) -> str:
        constant = [name for name, spread in zip(outputs, r["spreads"], strict=True) if spread < 0.05]
        return f"Constant at the edge: {', '.join(constant) or 'none'}"

    description = "Maps of three models' outputs around two curved classes, as the view gets wider."
    controls = {"reach": slider("Zoom out", [2, 3, 4, 6, 10, 20], 2)}
    return Explorer(controls, compute, fig, draw, caption, description, headline=headline)


def show_centers(X: Array, y: Array, rbf: RBFRegressor, svm: SVC) -> Picture:
    """Draw each model's centres, and the boundary where its output is 0."""
    models = {
        "k-means centres": (rbf.layer_.kernels_.centers, rbf.predict),
        "support vectors": (svm.support_vectors_, svm.decision_function),
    }
    fig, axes = figure(1, 2, height=310)
    for ax, (name, (centers, output)) in zip(axes, models.items(), strict=True):
        SQUARE.frame(ax, f"{len(centers)} {name}")
        ax.set_ylim(-2.6, 2.6)
        f = output(SQUARE.grid / 2).reshape(len(SQUARE.ticks), -1)
        ax.contour(SQUARE.ticks, SQUARE.ticks, f, [0], colors=GREY, linestyles="--")
        draw_points(ax, 2 * X, (y > 0).astype(int), ms=4)
        ax.plot(*2 * centers.T, "o", mfc="none", color=INK, ms=12, mew=2)
    return show(
        fig, "k-means centres lie in the middle of the classes. Support vectors lie near the boundary."
    )


def count_stored(model: RBFNetwork | MLPClassifier | SVC) -> int:
    """How many numbers a fitted model needs in order to predict. An RBF network must be spherical."""
    if isinstance(model, RBFNetwork):
        arrays = [model.layer_.kernels_.centers, model.layer_.sigma_, model.W_, model.w0_]
    elif isinstance(model, MLPClassifier):
        arrays = [*model.coefs_, *model.intercepts_]
    else:
        arrays = [model.support_vectors_, model.dual_coef_, model.intercept_]
    return sum(array.size for array in arrays)


def show_comparison(errors: dict[str, float], numbers: dict[str, int]) -> Picture:
    """Draw each model's error beside how many numbers it stores."""
    fig, (left, right) = figure(1, 2, height=290, sharey=True)
    colors = [PALE, PALE, BLUE, ORANGE, GREEN]
    left.barh(list(errors), [100 * error for error in errors.values()], color=colors, zorder=2)
    left.grid(axis="x")  # these bars have no labels, since training magnifies round-off
    right.bar_label(right.barh(list(numbers), list(numbers.values()), color=colors), fmt="{:,.0f}", padding=4)
    left.set(title="Validation error (%)", xticks=range(0, 13, 2))
    right.set(title="Numbers stored", xticks=[], xlim=(0, 1.45 * max(numbers.values())))
    left.invert_yaxis()
    right.spines["bottom"].set_visible(False)
    return show(fig, "The SVM makes the fewest errors, and stores many times more numbers than the networks.")
