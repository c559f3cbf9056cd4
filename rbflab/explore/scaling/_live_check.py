"""The penguin network beside its absorbed copy, with a menu of ways to break the copy."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from rbflab import MLP, absorb, check_equivalence
from rbflab._types import Array
from rbflab.explore._mechanism.controls import choice, slider
from rbflab.explore._mechanism.explorer import Explorer
from rbflab.explore._mechanism.figures import GREY, INK, SKY, figure
from rbflab.explore._mechanism.lettering import Cell, write
from rbflab.explore._mechanism.question import Question
from rbflab.explore._verdicts import LOOKS
from rbflab.explore.scaling._writing import blank, number
from rbflab.mlp import Scaling

CHECK_QUESTION = Question(
    "You give the trained network a wrong μ, absorb it, and check the two against each other. What happens?",
    [
        "The predicted mass changes, and the check says “different”",
        "The predicted mass changes, and the check says “equal”",
        "The predicted mass stays the same, since absorbing removes μ",
    ],
    1,
    "The weights were trained for the old μ, so the prediction changes. But the rule holds for any μ, "
    "so both networks change together. Equal does not mean accurate.",
    setting={"mu": 231},
)

_MISTAKES = {
    "nothing": "none",
    "nudge one weight by 0.1%": "nudge",
    "drop w from the bias formula": "bias",
    "keep tanh on the 0/1 output": "tanh",
}
_LENGTHS = np.arange(170, 232, 2)
_PALE: dict[str, Any] = {"color": SKY, "lw": 8, "alpha": 0.6}
_ROWS = [  # a row's name, signal, column, and no more decimals than every processor agrees on
    ("$u$, unit 1", "u1", 0, 2),
    ("$z$, unit 1", "z1", 0, 2),
    ("$u$, male", "u2", 1, 2),
    ("mass (g)", "Y", 0, 0),
    ("male", "Y", 1, 2),
]
_VERDICT_ROWS = {"u1": 1, "z1": 2, "u2": 3, "Y": 4.5}
_TRAINED, _ABSORBED, _VERDICT = 4.0, 6.15, 6.6  # where the table's columns are


def check_explorer(net: MLP, X: Array) -> Explorer:
    """The penguin network beside its absorbed copy, checked on X and on one penguin of your choosing."""
    fig, (curve, table) = figure(1, 2, height=290, width_ratios=[1, 2.3])
    _prepare_curve(curve)
    _prepare_table(table, net)

    def draw(r: dict[str, Any]) -> None:
        _draw_curve(curve, r)
        _draw_table(table, r)

    controls = {
        "flipper": slider("Your flipper (mm)", _LENGTHS.tolist(), 196),
        "mu": slider("Flipper μ (mm)", range(171, 232, 3), 201),
        "sigma": slider("Flipper σ (mm)", [4, 5, 6, 8, 10, 12, 14, 17, 20, 25, 30, 40], 14),
        "fault": choice("Break it", _MISTAKES, "none"),
    }
    return Explorer(
        controls,
        partial(_compute, net, X),
        fig,
        draw,
        partial(_caption, len(X)),
        "Both networks' predicted mass, and a table of their signals with a verdict for each.",
        headline=lambda r: LOOKS[r["report"].verdict][0],
        coarse={"flipper": [170, 196, 230], "mu": [171, 201, 231], "sigma": [4, 14, 40]},
    )


def with_flipper_scaling(net: MLP, mu: float, sigma: float) -> MLP:
    """Return the same weights behind another mu and sigma for the first input."""
    old: Any = net.input_scaling
    return replace(net, input_scaling=Scaling([mu, *old.mu[1:]], [sigma, *old.sigma[1:]]))


def _compute(net: MLP, X: Array, mu: float, sigma: float, flipper: float, fault: str) -> dict[str, Any]:
    """The signals' first row is the student's penguin, and the others make the curve."""
    trained = with_flipper_scaling(net, mu, sigma)
    absorbed = _sabotage(trained, fault)
    rows = np.array([[length, 18, 0] for length in [flipper, *_LENGTHS]])
    return {
        "flipper": flipper,
        "layer": absorbed.layers[0],
        "trained": trained.signals(rows),
        "absorbed": absorbed.signals(rows),
        "report": check_equivalence(trained, absorbed, np.vstack([rows[:1], X])),
    }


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
    return absorbed


def _prepare_curve(ax: Axes) -> None:
    ax.set(xlim=(168, 232), ylim=(2, 7.6), yticks=[2, 4, 6], xlabel="flipper (mm)", ylabel="mass (kg)")
    ax.plot([], **_PALE, label="as trained")
    ax.plot([], "--", color=INK, lw=2, label="absorbed")
    ax.legend(loc="upper left", borderaxespad=0, labelspacing=0.1)


def _draw_curve(ax: Axes, r: dict[str, Any]) -> None:
    before, after = (r[name]["Y"][:, 0] / 1000 for name in ("trained", "absorbed"))
    ax.plot(_LENGTHS, before[1:], **_PALE)
    ax.plot(_LENGTHS, after[1:], "--", color=INK, lw=2)
    ax.plot([r["flipper"]] * 2, [before[0], after[0]], "o", color=INK, ms=9)


def _prepare_table(ax: Axes, net: MLP) -> None:
    """The signals are above. Below are the first unit's weight for the flipper, and its bias."""
    blank(ax, 10, 5.95, -0.5)  # the last rows hang below the axes, beside the curve's labels
    ax.text(_TRAINED, 0, "as trained", ha="right", va="center", color=GREY)
    ax.text(_ABSORBED, 0, "absorbed", ha="right", va="center", color=GREY)
    ax.text(_VERDICT, 0, "all penguins", va="center", color=GREY)
    ax.hlines([0.5, 1.5, 2.5, 3.5, 5.5], 0.2, 10, color="#BBBBBB", lw=1)
    for y, (name, *_) in enumerate(_ROWS, start=1):
        ax.text(0.2, y, name, va="center")
    w, b = net.layers[0].w[0, 0], net.layers[0].b[0]
    for row, name, note, value in [(6.1, "weight", "flipper to unit 1", w), (6.9, "bias", "of unit 1", b)]:
        ax.text(0.2, row, name, va="center", in_layout=False)
        ax.text(_TRAINED, row, number(value, 2), ha="right", va="center", in_layout=False)
        ax.text(_VERDICT, row, note, va="center", color=GREY, in_layout=False)


def _draw_table(ax: Axes, r: dict[str, Any]) -> None:
    cells = [
        Cell(x, y, number(r[model][signal][0, column], decimals))
        for y, (_, signal, column, decimals) in enumerate(_ROWS, start=1)
        for x, model in [(_TRAINED, "trained"), (_ABSORBED, "absorbed")]
    ]
    cells.append(Cell(_ABSORBED, 6.1, number(r["layer"].w[0, 0], 2)))
    cells.append(Cell(_ABSORBED, 6.9, number(r["layer"].b[0], 2)))
    for signal, height in _VERDICT_ROWS.items():
        words, color = LOOKS[r["report"].signals[signal].verdict]
        cells.append(Cell(_VERDICT, height, words, left=True, color=color))
    write(ax, cells)


def _caption(count: int, r: dict[str, Any]) -> str:
    verdict = f"Verdict on your penguin and {count} more: {r['report'].verdict}."
    before, after = (r[name]["Y"][0, 0] / 1000 for name in ("trained", "absorbed"))
    return f"{verdict} Yours weighs {before:.1f} kg as trained, {after:.1f} kg absorbed."
