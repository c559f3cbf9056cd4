"""Lesson 7: kernels move from scaled space into raw space."""

from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np
from matplotlib.colors import ListedColormap
from sklearn.base import clone
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

from rbflab import RBFNetwork, absorb, check_equivalence, load_penguins
from rbflab._types import Array
from rbflab.explore._explorer import Explorer, choice, slider
from rbflab.explore._figures import BLUE, CLASS_COLORS, CLASS_MARKERS, ORANGE, _Picture, figure, show
from rbflab.explore._verdicts import draw_verdict
from rbflab.explore.plane import _ellipses, _numbers

_EDGE, _PIXELS = 3.1, 120  # the window reaches this many standard deviations each way
_ROUTES = {
    "rewrite centres and covariances": "absorb",
    "move the centres only": "centers",
    "fit again on raw data": "refit",
}


def penguins() -> tuple[Array, Array]:
    """Return X (333, 2), flipper length and bill length in millimetres, and the species y (333,)."""
    table = load_penguins("species")
    columns = map(table.feature_names.index, ["flipper_length_mm", "bill_length_mm"])
    return table.X[:, list(columns)], table.y


def kernel_explorer(X: Array, y: Array) -> Explorer:
    """A network of round kernels fitted in scaled space, and three ways to carry it into raw space."""
    ticks = np.linspace(-_EDGE, _EDGE, _PIXELS)
    grid = np.stack(np.meshgrid(ticks, ticks), axis=-1).reshape(-1, 2)
    scaler, classes = StandardScaler().fit(X), np.unique(y)
    raw_grid = scaler.inverse_transform(grid)

    @lru_cache(maxsize=16)
    def fit(k: int) -> Pipeline:
        network = RBFNetwork(k, shape="spherical", reg=0.02, width=1, output="normalized")
        return make_pipeline(StandardScaler(), network).fit(X, y)

    def compute(k: int, route: str) -> dict[str, Any]:
        model = fit(k)
        raw = clone(model[-1]).fit(X, y) if route == "refit" else absorb(model)
        if route == "centers":
            raw.layer_.kernels_ = replace(model[-1].layer_.kernels_, centers=raw.layer_.kernels_.centers)
        return {
            "kernels": [model[-1].layer_.kernels_, raw.layer_.kernels_],
            "regions": [network.decision_function(raw_grid).argmax(axis=1) for network in (model, raw)],
            "report": check_equivalence(model, raw, X),
        }

    fig, axes = figure(1, 2, height=320, width_ratios=[1, scaler.scale_[0] / scaler.scale_[1]])
    axes[0].set(title="Scaled space", xlabel="flipper length, scaled", ylabel="bill length, scaled")
    axes[1].set(title="Raw space", xlabel="flipper length (mm)", ylabel="bill length (mm)")
    for ax, points, window in zip(axes, [scaler.transform(X), X], [grid, raw_grid], strict=True):
        ax.set(xlim=window[[0, -1], 0], ylim=window[[0, -1], 1], aspect="equal")
        for name, color, marker in zip(classes, CLASS_COLORS, CLASS_MARKERS, strict=True):
            ax.plot(*points[y == name].T, marker, color=color, ms=3.5, mew=0, label=name)
    fig.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=3, markerscale=2)
    tints = {"cmap": ListedColormap(CLASS_COLORS), "vmin": 0, "vmax": 2, "alpha": 0.2}

    def draw(r: dict[str, Any]) -> None:
        for ax, kernels, regions in zip(axes, r["kernels"], r["regions"], strict=True):
            extent = (*ax.get_xlim(), *ax.get_ylim())
            ax.imshow(
                regions.reshape(_PIXELS, -1), origin="lower", extent=extent, interpolation="nearest", **tints
            )
            _ellipses(ax, kernels, 1.0)
            if len(kernels.centers) <= 6:  # more numbers would hide the penguins
                _numbers(ax, kernels)
        corner = scaler.inverse_transform([[_EDGE - 0.2, 0.6 - _EDGE]])[0]
        draw_verdict(axes[1], corner[0], corner[1], r["report"].verdict, ha="right")

    def caption(r: dict[str, Any]) -> str:
        H, scores, labels = (signal.verdict for signal in r["report"].signals.values())
        return f"Checked on all {len(X)} penguins. Activations: {H}. Scores: {scores}. Labels: {labels}."

    controls = {
        "k": slider("Kernels K", [3, 4, 6, 9, 12, 15, 20, 30], 6, slow=True),
        "route": choice("Into raw space", _ROUTES, "absorb"),
    }
    description = (
        "Kernels and decision regions for three species: circles in scaled space, ellipses in raw space."
    )
    return Explorer(controls, compute, fig, draw, caption, description)


def show_accuracies(scores: dict[str, tuple[float, float]], n_train: int, n_val: int) -> _Picture:
    """Chart each named model's accuracy when trained on raw columns, and when trained on scaled ones."""
    fig, ax = figure(height=100 + 55 * len(scores))
    rows = np.arange(len(scores))
    styles = [("trained on raw columns", ORANGE, "//"), ("trained on scaled columns", BLUE, "")]
    for i, (label, color, hatch) in enumerate(styles):
        values = [100 * pair[i] for pair in scores.values()]
        bars = ax.barh(
            rows + 0.38 * i, values, 0.36, color=color, hatch=hatch, edgecolor="white", label=label
        )
        ax.bar_label(bars, fmt="{:.0f}%", padding=3)
    ax.set_yticks(rows + 0.19, list(scores), parse_math=False)
    ax.invert_yaxis()
    ax.set(xlim=(0, 106), xlabel=f"accuracy (%) on {n_val:,} held-out rows, after training on {n_train:,}")
    fig.legend(loc="outside upper center", ncols=2)
    return show(fig, "Two bars for each model: its accuracy when trained on raw columns, and on scaled ones.")
