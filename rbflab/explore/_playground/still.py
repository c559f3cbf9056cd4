"""The playground's picture for readers who have no kernel."""

import numpy as np
from matplotlib.colors import ListedColormap

from rbflab._types import Array
from rbflab.explore._bumps import bumps
from rbflab.explore._mechanism.figures import INK, PALETTE, Picture, figure, show
from rbflab.explore._playground.points import EDGE, PLAIN, Frame, from_points
from rbflab.network import GaussianClassifier
from rbflab.readout import least_squares

_COLORS = [PALETTE[name] for name in ("blue", "orange", "green", "purple", "red", "sky")]
_MARKERS = "os^Dv*"


def still(points: list[list[float]], kernels: Array, bias: bool, ridge: float) -> Picture:
    """kernels (K, 3) holds each centre and its width."""
    numbered = Frame(PLAIN.origin, 1.0, np.arange(len(_COLORS)))
    (X, y), (X_val, y_val) = from_points(points, numbered, False), from_points(points, numbered, True)
    classes, c, sigma = np.unique(y), kernels[:, :2], kernels[:, 2]

    def H(X: Array) -> Array:
        return bumps(X, c, sigma)

    W, w0 = least_squares(H(X), (y[:, None] == classes).astype(float), bias, ridge)

    def predict(X: Array) -> Array:
        return classes[(H(X) @ W + w0).argmax(axis=1)]

    scores = {"Kernels K": f"{len(c)}", "Training": f"{np.mean(predict(X) == y):.0%}"}
    if len(X_val) and len(classes) > 1:
        scores["Validation"] = f"{np.mean(predict(X_val) == y_val):.0%}"
        gaussian = GaussianClassifier(reg="rule", priors=None).fit(X, y)  # as in maths.js
        scores["Gaussian classifier"] = f"{gaussian.score(X_val, y_val):.0%}"

    fig, (ax, side) = figure(1, 2, height=340)
    ticks = np.linspace(-EDGE, EDGE, 300)
    regions = predict(np.stack(np.meshgrid(ticks, ticks), axis=-1).reshape(-1, 2)).reshape(300, 300)
    extent = (-EDGE, EDGE, -EDGE, EDGE)
    ax.imshow(regions, ListedColormap(_COLORS), vmin=0, vmax=5, alpha=0.25, origin="lower", extent=extent)
    for j in classes:
        ax.plot(*X[y == j].T, _MARKERS[j], color=_COLORS[j], mec="white", mew=0.4, ms=5)
    ax.plot(*c.T, "P", color=INK, mec="white", ms=12)
    for row, (name, score) in enumerate(scores.items()):
        side.text(0.05, 0.75 - 0.17 * row, name)
        side.text(0.9, 0.75 - 0.17 * row, score, ha="right", weight="bold")
    ax.set_axis_off()
    side.set_axis_off()
    return show(fig, "The playground's map: points of each class, the centres, and the decision regions.")
