"""Lesson 8: stroke features, and a pad to draw on."""

from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from scipy import ndimage
from scipy.stats import binomtest

from rbflab import GaussianClassifier, RBFNetwork, StrokeFeatures, deskew
from rbflab._numerics.limits import by_rows
from rbflab._types import Array
from rbflab.explore._mechanism.controls import slider
from rbflab.explore._mechanism.explorer import Explorer
from rbflab.explore._mechanism.figures import (
    BLUE,
    GREY,
    INK,
    ORANGE,
    Picture,
    digit_grid,
    draw_digits,
    figure,
    show,
)
from rbflab.explore._mechanism.lettering import Cell, write
from rbflab.explore._mechanism.pad import Drawing, Pad, to_mnist
from rbflab.explore._mechanism.question import Question

DISTANCE_QUESTION = Question(
    "Which moves the 5 further in stroke features: a strong slant of 0.6, or a shift of 3 pixels?",
    ["The slant, since it changes the direction of every stroke", "The shift", "Neither moves it at all"],
    1,
    "Deskewing removes the slant before the directions are measured. Nothing removes a shift: "
    "the features only make its effect smaller.",
    setting={"shift": 3},
)

_TURN = np.linspace(0, 2 * np.pi, 25)
_FACE = (
    tuple(zip(50 + 38 * np.cos(_TURN), 50 + 38 * np.sin(_TURN), strict=True)),
    ((38, 36), (38, 42)),
    ((62, 36), (62, 42)),
    ((31, 60), (39, 67), (50, 69), (61, 67), (69, 60)),
)
PAD_QUESTION = Question(
    "You draw a face. What does a network for digits do?",
    [
        "It gives no answer",
        "It names a class, but all its activations are near 0",
        "It names a class, and some of its kernels fire",
    ],
    2,
    "The largest output wins, whatever the input. Wide kernels reach far beyond the digits, and "
    "normalised ones sum to 1 for any drawing.",
    setting={"drawing": _FACE},
)

_features = StrokeFeatures().transform
_SHOWN = 6  # kernels per model, below the pad
_SAMPLE = [  # a 3
    [(30, 25), (37, 19), (47, 16), (57, 17), (64, 23), (65, 31), (60, 39), (52, 45), (43, 48), (54, 49)]
    + [(63, 54), (68, 62), (67, 72), (60, 80), (49, 84), (37, 83), (28, 77)]
]


def show_rows(rows: dict[str, Array], description: str) -> Picture:
    """Named rows of flat 28 x 28 images."""
    columns = max(map(len, rows.values()))
    fig, ax = figure(height=72 * len(rows) + 10)
    digit_grid(ax, len(rows), columns)
    ax.set(xlim=(-1.9, columns), ylim=(len(rows), -0.03))
    for top, (name, images) in enumerate(rows.items()):
        ax.text(-0.15, top + 0.5, name, ha="right", va="center")
        for left, image in enumerate(images):
            _framed(ax, image, left, top, 0.94)
    return show(fig, description)


def show_edges(image: Array, planes: Array) -> Picture:
    """One digit, and its edges in eight planes (8, 28, 28)."""
    fig, ax = figure(height=125)
    digit_grid(ax, 1, 10)
    ax.set(xlim=(-0.05, 9.5), ylim=(1.05, -0.4))
    _framed(ax, image, 0, 0, 0.94)
    _draw_edges(ax, planes, left=1.5)
    return show(fig, "A digit, and its edges sorted into eight pictures by the direction in which they face.")


def show_blur(G: Array, plane: Array) -> Picture:
    """The matrix G (7, 28), a picture A (28, 28), and the products that blur and shrink it."""
    panels = {"$G$": G, "$A_2$": plane, "$G A_2$": G @ plane, r"$G A_2 G^\top$": G @ plane @ G.T}
    fig, axes = figure(1, 4, height=225)
    for ax, (name, matrix) in zip(axes, panels.items(), strict=True):
        ax.imshow(matrix, cmap="gray_r", interpolation="nearest", aspect="auto")
        ax.set(xticks=[], yticks=[], title=name, xlabel="{} × {}".format(*matrix.shape))
        ax.spines[:].set(visible=True, color=GREY)
    return show(fig, "G has a bump in each row. It shrinks a picture of edges to 7 rows, then to 7 columns.")


def show_directions(image: Array, planes: Array, features: Array) -> Picture:
    """One digit, its edges in eight planes (8, 28, 28), and the pooled features (8, 7, 7)."""
    fig, ax = figure(height=200)
    digit_grid(ax, 2, 10)
    ax.set(xlim=(-0.05, 11.3), ylim=(2.05, -0.45))
    _framed(ax, image, 0, 0.1, 1.75)
    _draw_edges(ax, planes, left=3.3)
    for t, pooled in enumerate(features):
        _framed(ax, np.kron(pooled, np.ones((4, 4))) / features.max(), 3.3 + t, 1, 0.94)
    for height, name in [(-0.2, "direction"), (0.47, "edges"), (1.47, "features")]:
        ax.text(3.2, height, name, ha="right", va="center")
    return show(
        fig, "A digit's edges sorted into eight pictures by direction, and each blurred to a 7 by 7 grid."
    )


def _draw_edges(ax: Axes, planes: Array, left: float) -> None:
    for t, arrow in enumerate("→↘↓↙←↖↑↗"):
        ax.text(left + t + 0.47, -0.1, f"{t} {arrow}", ha="center")
        _framed(ax, 2 * planes[t] / planes.max(), left + t, 0, 0.94)


def distance_explorer(image: Array, others: Array) -> Explorer:
    """Slant and shift a digit. Distances are in units of its distance to the nearest of the other digits."""
    features, upright = _features(image[None]), deskew(image[None])
    row, column = np.indices((28, 28))

    def distances(X: Array) -> Array:
        """(2, N): in pixels, and in features."""
        return np.array([np.linalg.norm(gap, axis=1) for gap in (X - image, _features(X) - features)])

    units = distances(others).min(axis=1)

    def compute(slant: float, shift: float) -> dict[str, Any]:
        source = [row, column + slant * (row - 14) - shift]
        moved = ndimage.map_coordinates(image.reshape(28, 28), source, order=1).reshape(1, -1)
        in_pixels, in_features = distances(moved)[:, 0] / units
        return {"moved": moved, "pixels": in_pixels, "features": in_features}

    fig, (left, middle, right) = figure(1, 3, height=280, width_ratios=[1, 1, 1.6])
    digit_grid(left, 1, 1, "The copy\n(original in grey)")
    digit_grid(middle, 1, 1, "Both deskewed")
    right.set(xlim=(0, 2), ylim=(1.6, -0.6), xticks=[0, 1, 2], xlabel="distance moved")
    right.set_yticks([0, 1], ["pixels", "features"])
    right.text(1, -0.6, "the nearest digit\nof another class", ha="center", va="bottom", color=GREY)

    def draw(r: dict[str, Any]) -> None:
        _framed(left, np.maximum(r["moved"], image / 4), 0.01, 0.01, 0.98)
        _framed(middle, np.maximum(deskew(r["moved"]), upright / 4), 0.01, 0.01, 0.98)
        right.barh([0, 1], [r["pixels"], r["features"]], 0.6, color=[ORANGE, BLUE])
        right.axvline(1, color=INK, ls="--", lw=2)

    def caption(r: dict[str, Any]) -> str:
        return f"{headline(r)}. The nearest digit of another class is at 1."

    def headline(r: dict[str, Any]) -> str:
        return f"Distance: pixels {r['pixels']:.1f}, features {r['features']:.1f}"

    controls = {
        "slant": slider("Slant", np.arange(-6, 7) / 10, 0.0),
        "shift": slider("Shift (pixels)", np.arange(-8, 9) / 2, 2.0),
    }
    description = "A moved digit over its original, and how far apart they are in pixels and in features."
    return Explorer(controls, compute, fig, draw, caption, description, headline)


def show_fractions(fractions: dict[str, float], what: str) -> Picture:
    """A bar for each named fraction. `what` says what they are fractions of."""
    fig, ax = figure(height=60 + 38 * len(fractions))
    bars = ax.barh(list(fractions), list(fractions.values()), 0.7, color=BLUE)
    ax.bar_label(bars, fmt="{:.1%}", padding=4)
    ax.set(xlim=(0, 1.15), xticks=[], xlabel=what)
    ax.invert_yaxis()
    ranking = "; ".join(sorted(fractions, key=lambda name: -fractions[name]))
    return show(fig, f"A bar chart of {what}. From highest to lowest: {ranking}.")


def show_errors(wrong: dict[tuple[str, str], Array]) -> Picture:
    """Error rates with 95% Wilson intervals. wrong[model, inputs] marks the digits that a model missed."""
    models, inputs = (list(dict.fromkeys(names)) for names in zip(*wrong, strict=True))
    fig, ax = figure(height=290)
    for (model, seen), missed in wrong.items():
        rate, (low, high) = missed.mean(), binomtest(missed.sum(), len(missed)).proportion_ci(method="wilson")
        m = models.index(model)
        height = inputs.index(seen) + 0.38 * (m - 0.5)
        label = model if seen == inputs[0] else None
        style = {"color": ["#CCCCCC", BLUE][m], "hatch": ["//", None][m], "edgecolor": "white"}
        ax.barh(height, rate, 0.36, xerr=[[rate - low], [high - rate]], capsize=3, label=label, **style)
        ax.annotate(f"{rate:.2%}", (high, height), (6, 0), textcoords="offset points", va="center")
    ax.set_yticks(range(len(inputs)), [f"on {name}" for name in inputs])
    ax.set_xlabel("errors on the validation digits, with 95% intervals")
    ax.xaxis.set_major_formatter("{x:.1%}")
    ax.margins(x=0.14)
    ax.invert_yaxis()
    ax.legend(loc="lower right")
    ranking = ", ".join(" on ".join(name) for name in sorted(wrong, key=lambda name: -wrong[name].mean()))
    return show(fig, f"Error rates, from highest to lowest: {ranking}.")


def show_missed(X: Array, y: Array, predicted: Array) -> Picture:
    """The score and its 95% Wilson interval, above the wrong answers (the first 84, if there are more)."""
    missed, columns = np.flatnonzero(predicted != y), 14
    score = binomtest(len(y) - len(missed), len(y))
    low, high = score.proportion_ci(method="wilson")
    rows = max(1, min(6, -(-len(missed) // columns)))
    fig, ax = figure(height=85 * rows + 70)
    title = f"{score.statistic:.2%} right, with a 95% interval of {low:.2%} to {high:.2%}"
    digit_grid(ax, rows, columns, f"{title}\n{len(missed)} of {len(y):,} wrong, marked true class → answer")
    shown, pitch = missed[: rows * columns], 1 + 12 / 28
    ax.set_ylim(pitch * rows, 0)
    if len(shown):
        draw_digits(ax, X[shown], columns, gap=12)
    for place, i in enumerate(shown):
        left, top = place % columns, pitch * (place // columns)
        ax.text(left + 0.5, top + 0.97, f"{y[i]}→{predicted[i]}", ha="center", va="top", in_layout=False)
    return show(
        fig, "The test digits that the network missed. Many are broken, or halfway between two digits."
    )


def pad_explorer(
    gaussian: GaussianClassifier, on_pixels: RBFNetwork, on_strokes: RBFNetwork, X: Array, F: Array
) -> Explorer:
    """Classify a drawing. Two models were fitted to digits X, and the third to their stroke features F."""
    pixels, strokes = on_pixels.layer_, on_strokes.layer_
    Z = by_rows(strokes.project, F, 1)
    norms = np.einsum("nd,nd->n", Z, Z)
    portraits: dict[str, Callable[[Array], Array]] = {  # from some kernels' positions to their pictures
        "Gaussian": lambda top: gaussian.layer_.kernels_.centers[top],
        "Pixels": lambda top: pixels.mean_ + pixels.kernels_.centers[top] @ np.asarray(pixels.projection_).T,
        "Strokes": lambda top: X[np.argmin(norms - 2 * strokes.kernels_.centers[top] @ Z.T, axis=1)],
    }

    def compute(drawing: Drawing) -> dict[str, Any]:
        image = to_mnist(drawing)
        if image is None:
            return {"image": None, "empty": not drawing}
        x, f = image[None], _features(image[None])
        answers = gaussian.predict(x), on_pixels.predict(x), on_strokes.predict(f)
        activations = gaussian.predict_proba(x), pixels.transform(x), strokes.transform(f)
        result: dict[str, Any] = {"image": image}
        for name, (answer,), (h,) in zip(portraits, answers, activations, strict=True):
            top = np.argsort(-h)[:_SHOWN]
            result[name] = {"answer": answer, "h": h[top], "kernels": portraits[name](top)}
        return result

    def headline(r: dict[str, Any]) -> str:
        return (
            "Draw a digit" if r["image"] is None else f"The network on strokes reads {r['Strokes']['answer']}"
        )

    def caption(r: dict[str, Any]) -> str:
        if r["image"] is None:
            return "The pad is empty. Draw a digit." if r["empty"] else "That is only a dot. Keep drawing."
        return " ".join(f"{name}: {r[name]['answer']}." for name in portraits)

    description = (
        "A drawing as a 28 by 28 image, three models' answers, and the strongest kernels of each as digits."
    )
    controls = {"drawing": Pad(value=_SAMPLE)}
    return Explorer(controls, compute, *_pad_picture(list(portraits)), caption, description, headline)


def _pad_picture(models: list[str]) -> tuple[Figure, Callable[[dict[str, Any]], None]]:
    fig, ax = figure(height=270)
    digit_grid(ax, 3, 12)
    ax.set(xlim=(-0.05, 13.6), ylim=(4.0, -0.45))
    for x, title in [
        (1.75, "What models see"),
        (6.05, "Answer"),
        (10.3, "Strongest kernels, with activations"),
    ]:
        ax.text(x, -0.12, title, ha="center")
    _framed(ax, np.zeros(784), 0, 0.2, 3.5)
    for i, name in enumerate(models):
        ax.text(5.45, 1.35 * i + 0.5, name, ha="right", va="center")

    def draw(r: dict[str, Any]) -> None:
        if r["image"] is None:
            return
        _framed(ax, r["image"], 0, 0.2, 3.5)
        cells = []
        for i, name in enumerate(models):
            top, h = 1.35 * i, r[name]["h"]
            ax.text(6.05, top + 0.55, str(r[name]["answer"]), ha="center", va="center", size=28, color=BLUE)
            faded = r[name]["kernels"] * (0.3 + 0.7 * h / h[0])[:, None]
            draw_digits(ax, faded, _SHOWN, 1.08, at=(7.05, top - 0.03))
            cells += [Cell(7.95 + 1.08 * j, top + 1.13, f"{value:.2f}") for j, value in enumerate(h)]
        write(ax, cells)

    return fig, draw


def _framed(ax: Axes, image: Array, left: float, top: float, size: float) -> None:
    """Draw one image so that its pixels show, inside a thin frame."""
    draw_digits(ax, image, size=size, at=(left, top), interpolation="nearest")
    ax.add_patch(Rectangle((left, top), size, size, fill=False, color=GREY, lw=0.8))
