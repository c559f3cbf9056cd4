"""Lesson 1: the network drawn as layers, and as a graphical model."""

from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.patches import Circle, FancyBboxPatch

from rbflab.explore._mechanism.figures import BLUE, GREY, INK, RED, Picture, figure, show


def show_diagram() -> Picture:
    fig, ax = figure(height=320)
    ax.set(xlim=(0, 12), ylim=(-2.1, 2.1))
    ax.set_axis_off()
    layers = [
        (1.2, ["$x_1$", "$x_2$"]),
        (5.0, ["$h_1$", "$h_2$", "⋮", "$h_K$"]),
        (8.8, ["$f_0$", "$f_1$", "$f_2$"]),
    ]
    nodes = [
        [(x, 0.8 * ((len(names) - 1) / 2 - i) + 0.45, name) for i, name in enumerate(names)]
        for x, names in layers
    ]
    for left, right, color in [(nodes[0], nodes[1], GREY), (nodes[1], nodes[2], BLUE)]:
        lines = [[a[:2], b[:2]] for a in left for b in right if "⋮" not in (a[2], b[2])]
        ax.add_collection(LineCollection(lines, colors=color, linewidths=0.9))
    for x, y, name in sum(nodes, []):
        box = {"boxstyle": "circle", "facecolor": "white", "edgecolor": "white" if name == "⋮" else INK}
        ax.text(x, y, name, ha="center", va="center", bbox=box)
    ax.annotate(
        "largest\noutput wins", (9.3, 0.45), (10.3, 0.45), va="center", arrowprops={"arrowstyle": "<-"}
    )
    for x, words in [
        (1.2, "Input\na point"),
        (5.0, "Hidden layer\n$K$ kernels"),
        (8.8, "Readout\na weighted sum per class"),
    ]:
        ax.text(x, -1.35, words, ha="center", va="top")
    ax.text(6.9, 1.75, "weights $W$", color=BLUE, ha="center")
    return show(
        fig, "A diagram: two inputs feed K kernels, and weights W join the kernels to three class outputs."
    )


def show_graphical_model() -> Picture:
    fig, ax = figure(height=340)
    ax.set(xlim=(0, 12), ylim=(-1.55, 3.2), aspect="equal")
    ax.set_axis_off()
    chain = [
        (1.6, "$x_i$", "input", True),
        (4.5, "$h_i$", "activations", False),
        (7.4, "$f_i$", "outputs", False),
        (10.3, "$Y_i$", "target", True),
    ]
    for x, symbol, name, observed in chain:
        ax.add_patch(Circle((x, 0), 0.48, facecolor="#CCCCCC" if observed else "white", edgecolor=INK))
        ax.text(x, 0, symbol, ha="center", va="center")
        ax.text(x, -0.58, name, ha="center", va="top")
    for x, *_ in chain[:-1]:
        _arrow(ax, (x + 0.5, 0), (x + 2.4, 0))
    _plate(ax, (0.6, -1.4), (10.9, 2.2), "$N$")

    for x, symbols, color in [(4.5, r"$c_k,\ \Sigma_k$", RED), (7.4, r"$W,\ w_0$", BLUE)]:
        ax.text(x, 2.15, symbols, color=color, ha="center", va="bottom")
        ax.plot(x, 1.95, "o", color=color, ms=8)
        _arrow(ax, (x, 1.9), (x, 0.5))
    _plate(ax, (3.5, 1.4), (2, 1.5), "$K$")
    ax.text(3.2, 2.15, "from k-means", color=RED, ha="right", va="center")
    ax.text(8.4, 2.15, "from least squares", color=BLUE, va="center")
    return show(
        fig,
        "A graphical model. In a box repeated N times, arrows run from input to activations to outputs to "
        "target. K centres and covariances point to the activations, and the weights to the outputs.",
    )


def _arrow(ax: Axes, start: tuple[float, float], end: tuple[float, float]) -> None:
    ax.annotate("", end, start, arrowprops={"arrowstyle": "-|>", "color": INK, "lw": 1.5})


def _plate(ax: Axes, corner: tuple[float, float], size: tuple[float, float], count: str) -> None:
    """A box around what is repeated, with the number of repeats in its lower right corner."""
    ax.add_patch(FancyBboxPatch(corner, *size, "round,pad=0,rounding_size=0.15", fill=False, color=GREY))
    ax.text(corner[0] + size[0] - 0.1, corner[1] + 0.05, count, ha="right", va="bottom")
