"""Lesson 6: a network absorbs its scaling."""

from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.patches import FancyBboxPatch, Rectangle

from rbflab import MLP, absorb, check_equivalence, load_penguins
from rbflab._types import Array
from rbflab.absorption import absorb_input
from rbflab.explore._explorer import Explorer, choice, slider
from rbflab.explore._figures import BLUE, GREY, INK, ORANGE, RED, SKY, _Picture, figure, show
from rbflab.explore._lettering import Cell, write
from rbflab.explore._verdicts import LOOKS, draw_verdict
from rbflab.mlp import Scaling

_INPUTS, _OUTPUTS = ["flipper", "bill", "Gentoo"], ["mass", "male"]
_FAULTS = {
    "nothing": "none",
    "nudge one weight by 0.1%": "nudge",
    "drop w from the bias formula": "bias",
    "keep tanh on the 0/1 output": "tanh",
    "float32": "float32",
    "float32, flippers and μ + 100 million": "far",
}


def penguins() -> tuple[Array, Array]:
    """Return X (333, 3): flipper length, bill depth, is it a Gentoo; and Y (333, 2): mass, is it male."""
    table = load_penguins(["body_mass_g", "sex"])
    columns = map(table.feature_names.index, ["flipper_length_mm", "bill_depth_mm", "species=Gentoo"])
    return table.X[:, list(columns)], table.y


def show_masses(mass: Array, scaled: Array, forgotten: Array) -> _Picture:
    """Plot the masses predicted with and without the input scaling against the true ones."""
    fig, axes = figure(1, 2, height=280, sharey=True)
    for ax, guess, title in zip(
        axes, [scaled, forgotten], ["Inputs scaled", "Scaling forgotten"], strict=True
    ):
        ax.axline((4000, 4000), slope=1, color=GREY, lw=1, ls=":", label="a perfect guess")
        ax.plot(mass, guess, "o", color=BLUE, ms=4, mew=0, alpha=0.7)
        ax.set(title=title, xlabel="true mass (g)", xlim=(2500, 6500), ylim=(2500, 6500))
    axes[0].set_ylabel("predicted mass (g)")
    axes[0].legend(loc="lower right")
    return show(
        fig, "With scaling, predicted mass follows true mass. Without, every penguin gets the same mass."
    )


def show_folding() -> _Picture:
    fig, axes = figure(2, height=380)
    for ax, title in zip(axes, ["As trained", "Absorbed"], strict=True):
        _blank(ax, 12, 1.75, -1.9)
        ax.text(0, -1.55, title, weight="bold", size=11, va="center")
        for y, name in zip([-0.8, 0, 0.8], ["flipper, mm", "bill, mm", "Gentoo, 0/1"], strict=True):
            ax.text(1.45, y, name, ha="right", va="center")
        for y, name in zip([-0.4, 0.4], ["mass, g", "male, 0/1"], strict=True):
            ax.text(10.75, y, name, va="center")
        for left, color in [(2.25, BLUE), (6.5, ORANGE)]:
            ax.add_patch(
                FancyBboxPatch((left, -1.8), 3.4, 2.95, "round,pad=0.04", color=color, alpha=0.13, lw=0)
            )
    _network(
        axes[0],
        [(1.85, "X", 3), (3.95, "x", 3), (6.08, "z", 3), (8.2, "y", 2), (10.3, "Y", 2)],
        ["scale", "$w, b$", "$w, b$", "unscale"],
    )
    _network(axes[1], [(1.85, "X", 3), (6.08, "z", 3), (10.3, "Y", 2)], ["$W, B$", "$W, B$"])
    for x, color in [(3.95, BLUE), (8.2, ORANGE)]:
        axes[0].annotate(
            "", (x, 2.05), (x, 1.25), arrowprops={"color": color, "width": 3}, annotation_clip=False
        )
        axes[0].text(x + 0.2, 1.6, "two become one", va="center")
    return show(
        fig,
        "Above, a network between scaling and unscaling layers. Below, each has joined its neighbour.",
    )


def show_weights(net: MLP, absorbed: MLP) -> _Picture:
    """Tabulate the weights of a 3-3-2 network before and after, shading those that changed."""
    fig, axes = figure(2, 2, height=270, height_ratios=[4, 3])
    hidden = ["$z_1$", "$z_2$", "$z_3$"]
    for row, before, after, units, inputs, color in zip(
        axes, net.layers, absorbed.layers, [hidden, _OUTPUTS], [_INPUTS, hidden], [BLUE, ORANGE], strict=True
    ):
        for ax, layer, bias in zip(row, [before, after], ["bias $b$", "bias $B$"], strict=True):
            _blank(ax, 6.1, len(units) + 0.5, -0.5)
            values = np.column_stack([layer.w, layer.b])
            for j, name in enumerate([*inputs, bias]):
                ax.text(j + 1.7, 0, name, ha="right", va="center", color=GREY)
            for i, name in enumerate(units):
                ax.text(0.6, i + 1, name, ha="right", va="center", color=GREY)
                ax.text(5, i + 1, layer.activation[i], va="center")
            for (i, j), value in np.ndenumerate(values):
                ax.text(j + 1.7, i + 1, _number(value, 3 if abs(value) < 100 else 1), ha="right", va="center")
            for i, j in np.argwhere(values != np.column_stack([before.w, before.b])):
                ax.add_patch(Rectangle((j + 0.8, i + 0.55), 0.97, 0.9, color=color, alpha=0.17, lw=0))
    axes[0, 0].set_title("As trained: $w$ and $b$")
    axes[0, 1].set_title("Absorbed: $W$ and $B$ (shaded if changed)")
    return show(
        fig, "Two tables of weights. Absorbing changes all of them except the row of the 0/1 output, male."
    )


def neuron_explorer() -> Explorer:
    """One neuron, u = 2 x + 1, seen against its scaled input and against its raw one."""
    w, b, x = np.array([[2.0]]), np.array([1.0]), np.array([-1, 0, 1])

    def compute(mu: float, sigma: float) -> dict[str, Any]:
        W, B = absorb_input(w, b, np.array([mu]), np.array([sigma]))
        return {"W": W.item(), "B": B.item(), "X": mu + sigma * x}

    fig, (left, right) = figure(1, 2, height=290, width_ratios=[1, 2.2], sharey=True)
    left.set(
        title="As trained: $u = 2x + 1$", xlabel="scaled input $x$", ylabel="$u$", xlim=(-3, 3), ylim=(-12, 8)
    )
    right.set(title="Absorbed: $u = WX + B$", xlabel="raw input $X$", xlim=(-9, 21), yticks=range(-10, 6, 5))
    for ax in (left, right):
        ax.axvline(0, color=GREY, lw=0.8)
        for u in 2 * x + 1:
            ax.axhline(u, color=GREY, lw=0.8, ls=":")

    def line(ax: Axes, slope: float, bias: float, inputs: Array, name: str) -> None:
        ax.axline((0, bias), slope=slope, color=BLUE, lw=2)
        ax.plot(inputs, slope * inputs + bias, "o", color=INK)
        ax.plot(0, bias, "D", color=RED, ms=7)
        ax.annotate(name, (0, bias), (-16, 5), textcoords="offset points", color=RED, size=13, style="italic")

    def caption(r: dict[str, Any]) -> str:
        return f"W = {_number(r['W'], 2)} and B = {_number(r['B'], 2)}. Both panels mark the same inputs."

    line(left, 2, 1, x, "b")
    controls = {
        "mu": slider("Mean μ", range(-4, 13), 10),
        "sigma": slider("Spread σ", np.arange(2, 8.5, 0.5), 4),
    }
    description = (
        "One neuron's straight line against the scaled and the raw input. Three dots keep their heights."
    )
    return Explorer(
        controls, compute, fig, lambda r: line(right, r["W"], r["B"], r["X"], "B"), caption, description
    )


def check_explorer(net: MLP, X: Array) -> Explorer:
    """The penguin network beside its absorbed copy, checked on X and on one penguin of your choosing."""
    lengths = np.arange(170, 232, 2)
    sweep = np.column_stack([lengths, np.full(len(lengths), 18.0), np.zeros(len(lengths))])

    def compute(mu: float, sigma: float, flipper: float, fault: str) -> dict[str, Any]:
        shift = np.array([1e8 if fault == "far" else 0, 0, 0])
        trained = _with_flipper_scaling(net, mu + shift[0], sigma)
        absorbed = _sabotage(trained, fault)
        rows = np.vstack([[flipper, 18, 0], sweep]) + shift
        return {
            "flipper": flipper,
            "layer": absorbed.layers[0],
            "trained": trained.signals(rows),
            "absorbed": absorbed.signals(rows),
            "report": check_equivalence(trained, absorbed, np.vstack([rows[:1], X + shift])),
        }

    fig, _ = figure(height=380)
    fig.clear()
    axes = fig.subplot_mosaic("CS;WS", width_ratios=[1, 1.55], height_ratios=[1.8, 1])
    curve, weights, table = axes["C"], axes["W"], axes["S"]
    curve.set(xlim=(168, 232), ylim=(2, 6.5), xlabel="flipper length (mm)", ylabel="predicted mass (kg)")
    pale: dict[str, Any] = {"color": SKY, "lw": 6, "alpha": 0.6}
    curve.plot([], **pale, label="as trained")
    curve.plot([], "--", color=INK, label="absorbed")
    curve.legend(loc="lower center", bbox_to_anchor=(0.5, 0.98), ncols=2)

    _blank(weights, 4, 3.5, -1.6)
    weights.text(1.2, -1.05, "flipper's weights", ha="center", va="center")
    weights.text(3.3, -1.05, "biases", ha="center", va="center")
    for x, name in [(0.8, "$w$"), (1.8, "$W$"), (2.9, "$b$"), (4, "$B$")]:
        weights.text(x, 0, name, ha="right", va="center", color=GREY)
    for row, name in enumerate(["unit", "1", "2", "3"]):
        weights.text(-0.25, row, name, ha="center", va="center", color=GREY).set_in_layout(False)
    write(weights, _column(0.8, net.layers[0].w[:, 0], 2) + _column(2.9, net.layers[0].b, 2))

    _blank(table, 10, 12.9, -1.5)
    rows = {
        "u1": (1, 3),
        "z1": (4.3, 3),
        "u2": (7.6, 1),
        "Y": (8.9, 2),
    }  # each signal's top row, and how many
    names = [f"${s}$ of unit {i}" for s in "uz" for i in (1, 2, 3)] + ["$u$ of male", "mass (g)", "male"]
    for y, name in zip([top + i for top, count in rows.values() for i in range(count)], names, strict=True):
        table.text(0.3, y, name, va="center")
    table.hlines([0.4, 3.65, 6.95, 8.25, 10.55], 0.3, 10, color="#BBBBBB", lw=0.8)
    table.text(4.0, -1.05, "Your penguin", ha="center", va="center", weight="bold")
    table.text(6.3, -1.05, f"Yours and {len(X)} more", va="center", weight="bold")
    for x, name, side in [
        (3.8, "as trained", "right"),
        (5.8, "absorbed", "right"),
        (6.3, "largest gap", "left"),
    ]:
        table.text(x, -0.15, name, ha=side, va="center", color=GREY)

    def draw(r: dict[str, Any]) -> None:
        before, after = (r[name]["Y"][:, 0] / 1000 for name in ("trained", "absorbed"))
        curve.plot(lengths, before[1:], **pale)
        curve.plot(lengths, after[1:], "--", color=INK)
        curve.plot([r["flipper"]] * 2, [before[0], after[0]], "o", color=INK)
        write(weights, _column(1.8, r["layer"].w[:, 0], 4) + _column(4, r["layer"].b, 2))
        cells = []
        for name, (top, count) in rows.items():
            for x, model in [(3.8, "trained"), (5.8, "absorbed")]:
                cells += _column(x, r[model][name][0, -count:], 2 if name == "Y" else 4, top)
            verdict, error = r["report"].signals[name]
            middle, (words, color) = top + (count - 1) / 2, LOOKS[verdict]
            cells += [Cell(6.3, middle, f"{error:.1g}" if error < 1 else f"{error:.0f}", left=True)]
            cells += [Cell(7.55, middle, words, left=True, color=color)]
        write(table, cells)
        draw_verdict(table, 5.15, 11.8, r["report"].verdict)

    def caption(r: dict[str, Any]) -> str:
        before, after = (r[name]["Y"][0, 0] / 1000 for name in ("trained", "absorbed"))
        return (
            f"Verdict: {r['report'].verdict}. Your penguin (bill 18 mm deep, not a Gentoo): "
            f"{before:.1f} kg as trained and {after:.1f} kg absorbed."
        )

    controls = {
        "flipper": slider("Raw flipper X (mm)", lengths.tolist(), 196),
        "mu": slider("Flipper μ (mm)", range(171, 232, 3), 201),
        "sigma": slider("Flipper σ (mm)", [4, 5, 6, 8, 10, 12, 14, 17, 20, 25, 30, 40], 14),
        "fault": choice("Break it", _FAULTS, "none"),
    }
    description = (
        "Both networks' predicted mass, their weights, and a table of every signal with its verdict."
    )
    return Explorer(controls, compute, fig, draw, caption, description)


def precision_explorer(net: MLP, X: Array) -> Explorer:
    """The same right absorption in two float types, as the flipper's mean moves far from zero."""
    scaling: Any = net.input_scaling
    mu, sigma, powers, dtypes = scaling.mu[0], scaling.sigma[0], range(1, 15), ["float32", "float64"]

    def measure(power: int, dtype: str) -> Any:
        trained = _with_flipper_scaling(net, sigma * 10.0**power, sigma)
        moved = X + [sigma * 10.0**power - mu, 0, 0]
        return check_equivalence(trained, absorb(trained).astype(dtype), moved)

    reports = {(power, dtype): measure(power, dtype) for power in powers for dtype in dtypes}

    def compute(power: int) -> dict[str, Any]:
        return {"power": power} | {dtype: reports[power, dtype] for dtype in dtypes}

    fig, (ax, side) = figure(1, 2, height=300, width_ratios=[2.6, 1])
    ax.set(
        xscale="log",
        yscale="log",
        xlabel=r"$|\mu| / \sigma$ of the flipper",
        ylabel="largest gap in mass (g)",
    )
    ax.set(xlim=(3, 3e14), ylim=(1e-13, 1e5))
    _blank(side, 1, 4, 0)
    for i, (dtype, style, color) in enumerate(zip(dtypes, ["s--", "o-"], [ORANGE, BLUE], strict=True)):
        gaps = [reports[power, dtype].signals["Y"].error for power in powers]
        ax.plot(10.0 ** np.array(powers), gaps, style, color=color, ms=4, label=dtype)
        side.text(0.5, 0.5 + 1.8 * i, dtype, ha="center", va="center", size=12)
    ax.legend(loc="lower right")

    def draw(r: dict[str, Any]) -> None:
        ax.axvline(10.0 ** r["power"], color=GREY, lw=1)
        for i, dtype in enumerate(dtypes):
            ax.plot(10.0 ** r["power"], r[dtype].signals["Y"].error, "o", color=INK, mfc="none", ms=12)
            draw_verdict(side, 0.5, 1.1 + 1.8 * i, r[dtype].verdict)

    def caption(r: dict[str, Any]) -> str:
        verdicts = "; ".join(f"in {dtype}, {r[dtype].verdict}" for dtype in dtypes)
        return f"The mean is {10 ** r['power']:,} times the spread. Verdicts: {verdicts}."

    description = "The gap between the networks grows in step with mean over spread, far sooner in float32."
    controls = {"power": slider("Mean over spread", powers, 1, fmt="1e{}")}
    return Explorer(controls, compute, fig, draw, caption, description)


def _with_flipper_scaling(net: MLP, mu: float, sigma: float) -> MLP:
    old: Any = net.input_scaling
    return replace(net, input_scaling=Scaling([mu, *old.mu[1:]], [sigma, *old.sigma[1:]]))


def _sabotage(net: MLP, fault: str) -> MLP:
    """Absorb the scaling, and then make one mistake."""
    absorbed = absorb(net)
    scaling: Any = net.input_scaling
    if fault == "nudge":
        absorbed.layers[0].w[0, 0] *= 1.001
    if fault == "bias":
        absorbed.layers[0].b = net.layers[0].b - np.sum(scaling.mu / scaling.sigma)
    if fault == "tanh":
        absorbed.layers[-1].activation = net.layers[-1].activation
    return absorbed.astype(np.float32) if fault in ("float32", "far") else absorbed


def _blank(ax: Axes, right: float, bottom: float, top: float) -> None:
    """Make ax an empty sheet to write on."""
    ax.set(xlim=(0, right), ylim=(bottom, top))
    ax.set_axis_off()


def _number(value: float, decimals: int) -> str:
    return (f"{value:.{decimals}f}" if abs(value) < 1e4 else f"{value:.1e}").replace("-", "−")


def _column(x: float, values: Array, decimals: int, top: float = 1) -> list[Cell]:
    return [Cell(x, top + i, _number(value, decimals)) for i, value in enumerate(values)]


def _network(ax: Axes, columns: list[tuple[float, str, int]], labels: list[str]) -> None:
    """Draw columns of units, given as (position, letter, count). A scaling joins each unit to one other."""
    nodes = [[(x, 0.8 * (i - (n - 1) / 2)) for i in range(n)] for x, _, n in columns]
    for (left, right), label in zip(pairwise(nodes), labels, strict=True):
        lines = [[a, b] for a in left for b in right if "scale" not in label or a[1] == b[1]]
        ax.add_collection(LineCollection(lines, colors=GREY, linewidths=0.9))
        ax.text((left[0][0] + right[0][0]) / 2, -1.45, label, ha="center", va="center", size=11)
    box = {"boxstyle": "circle,pad=0.2", "facecolor": "white", "edgecolor": INK}
    for points, (_, letter, _) in zip(nodes, columns, strict=True):
        for i, point in enumerate(points, start=1):
            ax.text(*point, f"${letter}_{i}$", size=11, ha="center", va="center", bbox=box)
