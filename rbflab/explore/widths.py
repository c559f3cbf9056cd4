"""Lesson 3: how wide a spherical kernel should be."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from scipy.spatial.distance import pdist
from sklearn.metrics import euclidean_distances

from rbflab import least_squares
from rbflab._types import Array
from rbflab.clustering import Clustering
from rbflab.explore._bumps import bump
from rbflab.explore._mechanism.controls import slider
from rbflab.explore._mechanism.explorer import Explorer
from rbflab.explore._mechanism.figures import BLUE, INK, RED, Picture, figure, show
from rbflab.explore._mechanism.question import Question
from rbflab.explore._scores import percent, score_readout

_LABELS = {
    "radius": "$R$",
    "mean": r"$r_\mathrm{mean}$",
    "max": r"$r_\mathrm{max}$",
    "shrinking": r"$r_\mathrm{max}\,/\,\sqrt{2K}$",
    "naive": r"naive, $R\,/\,\sqrt{D}$",
}

RULES_QUESTION = Question(
    "We go from 30 kernels to 300. Which classical rule, if any, gets much worse?",
    [
        "Largest distance / √(2K): it gets too narrow",
        "Largest distance: it is too wide",
        "None: more kernels always help",
    ],
    0,
    "More centres hardly shorten the distances between digits and centres, but this rule's σ shrinks. So the "
    "spread of M grows, and the kernels are spikes again. The three wide rules pass 90%.",
    setting={"k": 300},
)


def show_widths(scores: dict[float, float], logistic: float, no_bumps: float) -> Picture:
    """A network's accuracy for each sigma / R, beside logistic regression and least squares on r^2."""
    fig, ax = figure(height=320)
    ax.semilogx(list(scores), list(scores.values()), "o-", color=BLUE, lw=2, label="RBF network")
    ax.axhline(logistic, color=INK, ls="--", label=f"logistic regression: {logistic:.0%}")
    ax.axhline(no_bumps, color=RED, ls=":", lw=2, label=f"least squares on $r^2$: {no_bumps:.0%}")
    first, *_, last = scores
    for factor, words, side in [
        (first, "spikes", "left"),
        (1, "σ = R", "center"),
        (last, "very wide", "right"),
    ]:
        height = scores[factor] + (0.07 if factor == 1 else -0.1)
        ax.text(factor, height, f"{words}: {scores[factor]:.0%}", ha=side, color=BLUE, weight="bold")
    ax.set(
        ylim=(-0.02, 1.1),
        yticks=[0, 0.5, 1],
        xlabel=r"$\sigma\,/\,R$ (log scale)",
        ylabel="validation accuracy",
    )
    ax.xaxis.set_major_formatter("{x:g}")
    ax.legend(loc="lower right")
    percent(ax.yaxis)
    return show(fig, "Accuracy rises from guessing to a peak near σ = R, then falls to that of no bumps.")


def _sigmas(centers: Array, radius: float) -> dict[str, float]:
    """The width that each rule gives."""
    K, D = centers.shape
    between = pdist(centers)
    return {
        "radius": radius,
        "mean": between.mean(),
        "max": between.max(),
        "shrinking": between.max() / np.sqrt(2 * K),
        "naive": radius / np.sqrt(D),
    }


def _try_rules(X: Array, y: Array, X_val: Array, y_val: Array, clustering: Clustering) -> dict[str, Any]:
    """Each rule's width and scores on these centres, and the range of most distances to the nearest."""
    r2, r2_val = (euclidean_distances(rows, clustering.centers, squared=True) for rows in (X, X_val))
    sigmas, scores = _sigmas(clustering.centers, np.sqrt(clustering.inertia / len(X))), {}
    for rule, sigma in sigmas.items():
        H, H_val = bump(r2, sigma), bump(r2_val, sigma)
        scores[rule] = score_readout(least_squares(H, np.eye(10)[y]), H, y, H_val, y_val)
    band = np.quantile(np.sqrt(r2_val.min(axis=1)), [0.05, 0.95])
    return {"k": len(clustering.centers), "sigmas": sigmas, "scores": scores, "band": band}


def _rules_figure() -> tuple[Figure, Axes, Axes]:
    """Two panels with a row for each rule: its width, and its accuracy."""
    fig, (left, right) = figure(1, 2, height=330, sharey=True, width_ratios=[1, 1.15])
    rows = np.arange(len(_LABELS))
    left.set(xscale="log", xlim=(0.1, 30), ylim=(rows[-1] + 0.6, -0.6), xlabel=r"width $\sigma$ (log scale)")
    left.set_yticks(rows, _LABELS.values())
    left.set_xticks([0.1, 1, 10], ["0.1", "1", "10"])
    left.minorticks_off()
    left.axvspan(0, 0, color="#CCCCCC", label="distance to nearest centre")
    right.set(xlim=(0, 1.2), xticks=[0, 0.5, 1], xlabel="validation accuracy")
    percent(right.xaxis)
    left.legend(loc="lower center", bbox_to_anchor=(0.5, 0.96))
    return fig, left, right


def rules_explorer(X: Array, y: Array, X_val: Array, y_val: Array, clusterings: list[Clustering]) -> Explorer:
    """Spherical kernels on k-means centres, and least squares with a bias, under five rules for sigma."""
    fitted = {len(found.centers): _try_rules(X, y, X_val, y_val, found) for found in clusterings}
    fig, left, right = _rules_figure()
    rows = np.arange(len(_LABELS))

    def draw(r: dict[str, Any]) -> None:
        left.axvspan(*r["band"], color="#CCCCCC")
        left.plot(list(r["sigmas"].values()), rows, "o", color=INK, ms=11)
        val = [score.val for score in r["scores"].values()]
        right.barh(rows, val, color=BLUE)
        for row in range(len(_LABELS)):
            right.text(val[row] + 0.04, row, f"{val[row]:.0%}", va="center", color=BLUE)

    def caption(r: dict[str, Any]) -> str:
        low, high = r["band"]
        return f"Grey band: 9 in 10 new digits are {low:.1f} to {high:.1f} from their nearest centre."

    def headline(r: dict[str, Any]) -> str:
        radius, shrinking = r["scores"]["radius"].val, r["scores"]["shrinking"].val
        return f"{r['k']} kernels: {radius:.0%} right with σ = R, {shrinking:.0%} with the √(2K) rule"

    return Explorer(
        {"k": slider("Kernels K", fitted, 30)},
        lambda k: fitted[k],
        fig,
        draw,
        caption,
        "Five rules' widths beside the digits' distances to their nearest centre, and each rule's accuracy.",
        headline=headline,
    )
