"""The penguin network with its first layer's weights rounded, before absorbing and after."""

from dataclasses import replace
from typing import Any

import numpy as np

from rbflab import MLP, absorb
from rbflab._types import Array
from rbflab.explore._mechanism.controls import slider
from rbflab.explore._mechanism.explorer import Explorer
from rbflab.explore._mechanism.figures import BLUE, GREY, figure
from rbflab.explore._mechanism.question import Question
from rbflab.mlp import Layer

BITS_QUESTION = Question(
    "Rounding the trained network's first weights to 8 bits moves a predicted mass by about 2 g. "
    "How far does it move if you round the absorbed network's instead?",
    ["About 2 g: it is the same network", "Less: most of its weights are smaller", "A hundred grams or more"],
    2,
    "The two networks compute the same function, but with different numbers. Rounding acts on the numbers.",
    setting={"bits": 8},
)


def bits_explorer(net: MLP, X: Array) -> Explorer:
    """Each penguin's predicted mass after the rounding, against the one before it."""
    exact, networks = net.predict(X)[:, 0], {"As trained": net, "Absorbed": absorb(net)}

    def compute(bits: int) -> dict[str, Any]:
        masses = [_rounded(network, bits).predict(X)[:, 0] for network in networks.values()]
        moved = [np.sqrt(np.mean((mass - exact) ** 2)) for mass in masses]
        return {"bits": bits, "masses": masses, "moved": moved}

    fig, axes = figure(1, 2, height=300, sharey=True)
    for ax, title in zip(axes, networks, strict=True):
        ax.axline((4, 4), slope=1, color=GREY, lw=1.5, ls=":", label="no change")
        ax.set(title=title, xlabel="mass before rounding (kg)", xlim=(2.7, 6.3), ylim=(2.7, 6.3))
        ax.set(xticks=[3, 4, 5, 6], yticks=[3, 4, 5, 6])
    axes[0].set_ylabel("after rounding (kg)")
    axes[0].legend(loc="lower right")

    def draw(r: dict[str, Any]) -> None:
        for ax, mass in zip(axes, r["masses"], strict=True):
            ax.plot(exact / 1000, mass / 1000, "o", color=BLUE, ms=5, mew=0, alpha=0.7)

    def headline(r: dict[str, Any]) -> str:
        trained, absorbed = map(_grams, r["moved"])
        return f"{r['bits']} bits move it {trained} as trained, {absorbed} absorbed"

    def caption(r: dict[str, Any]) -> str:
        trained, absorbed = map(_grams, r["moved"])
        return f"With {r['bits']} bits, a typical mass moves {trained} as trained, and {absorbed} absorbed."

    return Explorer(
        {"bits": slider("Bits for a weight", range(6, 17), 16)},
        compute,
        fig,
        draw,
        caption,
        "Predicted masses after rounding against those before, for the trained and the absorbed network.",
        headline,
    )


def _grams(mass: float) -> str:
    """Below a gram, the figure follows the last bits of the trained weights, and so the processor."""
    return "under 1 g" if mass < 1 else f"{float(f'{mass:.1g}'):g} g"


def _rounded(net: MLP, bits: int) -> MLP:
    """Round the first layer's weights to evenly spaced values, of which the last is the largest weight."""
    first, *rest = net.layers
    spacing = np.abs(first.w).max() / (2 ** (bits - 1) - 1)
    return replace(
        net, layers=[Layer(spacing * np.round(first.w / spacing), first.b, first.activation), *rest]
    )
