"""Hard and soft membership of two clusters on a line."""

import numpy as np
from scipy.special import softmax

from rbflab._types import Array
from rbflab.explore import figure, show
from rbflab.explore._maps import PALE
from rbflab.explore._mechanism.figures import BLUE, INK, ORANGE, Picture


def show_memberships(X: Array, centers: dict[float, Array]) -> Picture:
    """Points X (N, 1), and their membership of two clusters. centers[sigma] (2, 1) gets a panel.

    The smallest sigma stands for k-means.
    """
    fig, axes = figure(1, len(centers), height=300, sharey=True)
    line = np.linspace(-4, 4, 801)[:, None]
    counts, edges = np.histogram(X, bins=32, range=(-4, 4))
    for ax, (sigma, c) in zip(axes, centers.items(), strict=True):
        left, right = np.sort(c[:, 0])
        h = softmax(-((line - [left, right]) ** 2) / (2 * sigma**2), axis=1)
        ax.stairs(0.4 * counts / counts.max(), edges, fill=True, color=PALE, alpha=0.6, label="the points")
        ax.plot(line, h[:, 0], color=BLUE, lw=2.5, label="left cluster")
        ax.plot(line, h[:, 1], "--", color=ORANGE, lw=2.5, label="right cluster")
        ax.plot([left, right], [0, 0], "P", color=INK, mec="white", ms=13, clip_on=False, label="centres")
        ax.set(xlim=(-4, 4), ylim=(-0.06, 1.06), yticks=[0, 0.5, 1], xticks=[-3, -1, 1, 3], xlabel="$x$")
        method = "k-means" if sigma == min(centers) else "EM"
        ax.set_title(f"{method} (σ = {sigma:g}): ${left:.2f}$ and ${right:.2f}$")
    axes[0].set_ylabel("membership $h$")
    fig.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=4)
    return show(
        fig,
        "With a tiny width, membership jumps from one cluster to the other halfway between the centres. "
        "With a larger width it changes smoothly, and the centres are closer together.",
    )
