"""Round kernels in scaled space, and three ways to carry them into raw space."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from sklearn.base import clone
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from rbflab import RBFNetwork, absorb, check_equivalence
from rbflab._types import Array
from rbflab.explore._mechanism.controls import choice, slider
from rbflab.explore._mechanism.explorer import Explorer
from rbflab.explore._mechanism.figures import CLASS_COLORS, CLASS_MARKERS, figure
from rbflab.explore._mechanism.question import Question
from rbflab.explore._verdicts import LOOKS
from rbflab.explore.plane import draw_ellipses, draw_numbers

SHAPE_QUESTION = Question(
    "The kernels are circles in scaled space. What shape do they have in millimetres?",
    [
        "Larger circles",
        "Ellipses that are longer along the bill's axis",
        "Ellipses that are longer along the flipper's axis",
        "Tilted ellipses, since long flippers go with long bills",
    ],
    2,
    "S stretches each axis by its own σ, and the flipper's is the larger. S is diagonal, "
    "so nothing tilts. Each ellipse holds the same penguins as its circle.",
)

_COUNTS = [3, 4, 6, 9, 12, 15, 20, 30]
_EDGE, _PIXELS = 3.1, 120  # the window reaches this many standard deviations each way
_ROUTES = {
    "move centres and shapes": "absorb",
    "move the centres only": "centers",
    "fit again on raw data": "refit",
}


def kernel_explorer(X: Array, y: Array) -> Explorer:
    """A network of round kernels fitted in scaled space, and three ways to carry it into raw space."""
    ticks = np.linspace(-_EDGE, _EDGE, _PIXELS)
    grid = np.stack(np.meshgrid(ticks, ticks), axis=-1).reshape(-1, 2)
    scaler = StandardScaler().fit(X)
    raw_grid = scaler.inverse_transform(grid)

    network = RBFNetwork(shape="spherical", reg=0.02, width=1, output="normalized", ridge=1e-5, warn=False)
    models = {k: make_pipeline(StandardScaler(), clone(network).set_params(k=k)).fit(X, y) for k in _COUNTS}
    refits = {k: clone(network).set_params(k=k).fit(X, y) for k in _COUNTS}
    regions = {k: models[k].decision_function(raw_grid).argmax(axis=1) for k in _COUNTS}

    def compute(k: int, route: str) -> dict[str, Any]:
        model = models[k]
        raw = refits[k] if route == "refit" else absorb(model)
        if route == "centers":
            raw.layer_.kernels_ = replace(model[-1].layer_.kernels_, centers=raw.layer_.kernels_.centers)
        return {
            "kernels": [model[-1].layer_.kernels_, raw.layer_.kernels_],
            "regions": [regions[k], raw.decision_function(raw_grid).argmax(axis=1)],
            "report": check_equivalence(model, raw, X),
        }

    controls = {
        "k": slider("Kernels K", _COUNTS, 6),
        "route": choice("Into raw space", _ROUTES, "absorb"),
    }
    fig, axes = _two_spaces(scaler, X, y, grid)
    description = "Kernels and decision regions for three species, in scaled space and in raw space."
    draw, caption = partial(_draw, axes), partial(_caption, len(X))
    return Explorer(controls, compute, fig, draw, caption, description, _headline)


def _two_spaces(scaler: StandardScaler, X: Array, y: Array, grid: Array) -> tuple[Figure, list[Axes]]:
    fig, axes = figure(1, 2, height=320, width_ratios=[1, scaler.scale_[0] / scaler.scale_[1]])
    axes[0].set(title="Scaled space", xlabel="flipper", ylabel="bill", xticks=[-2, 0, 2])
    axes[1].set(title="Raw space", xlabel="flipper length (mm)", ylabel="bill (mm)")
    windows = [grid, scaler.inverse_transform(grid)]
    for ax, points, window in zip(axes, [scaler.transform(X), X], windows, strict=True):
        ax.set(xlim=window[[0, -1], 0], ylim=window[[0, -1], 1], aspect="equal")
        for name, color, marker in zip(np.unique(y), CLASS_COLORS, CLASS_MARKERS, strict=True):
            ax.plot(*points[y == name].T, marker, color=color, ms=4, mew=0, label=name)
    fig.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=3, markerscale=2)
    return fig, axes


def _draw(axes: list[Axes], r: dict[str, Any]) -> None:
    tints: dict[str, Any] = {"cmap": ListedColormap(CLASS_COLORS), "vmin": 0, "vmax": 2, "alpha": 0.2}
    for ax, kernels, winners in zip(axes, r["kernels"], r["regions"], strict=True):
        extent = (*ax.get_xlim(), *ax.get_ylim())
        ax.imshow(
            winners.reshape(_PIXELS, -1), origin="lower", extent=extent, interpolation="nearest", **tints
        )
        draw_ellipses(ax, kernels, 1.0)
        if len(kernels.centers) <= 6:  # more numbers would hide the penguins
            draw_numbers(ax, kernels)


def _headline(r: dict[str, Any]) -> str:
    changed = np.mean(r["regions"][0] != r["regions"][1])
    return f"{LOOKS[r['report'].verdict][0]}: {changed:.0%} of the map changes"


def _caption(count: int, r: dict[str, Any]) -> str:
    H, scores, labels = (signal.verdict for signal in r["report"].signals.values())
    return f"Checked on all {count} penguins. Activations: {H}. Outputs: {scores}. Answers: {labels}."
