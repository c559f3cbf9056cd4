"""Sliders for the width, K and the ridge, and what each does to the error."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rbflab import kmeans, least_squares
from rbflab._types import Array
from rbflab.explore import Explorer, Question, choice, figure, slider
from rbflab.explore._bumps import bumps
from rbflab.explore._maps import PALE
from rbflab.explore._mechanism.figures import BLUE, GREEN, GREY, HALO, INK, ORANGE, RED, SKY
from rbflab.explore.curves._data import NOISE, truth
from rbflab.explore.curves._drawing import add_key, add_legend, draw_data, draw_lines, draw_network, frame

WIDTH_QUESTION = Question(
    "Narrow kernels give a condition number near 1, the best possible. "
    "Do they also give the best curve between the points?",
    [
        "Yes: the better the matrix, the better the curve",
        "No: wider is better, until round-off takes over",
        "All widths that hit the points give the same curve",
    ],
    1,
    "The condition number says how safely we can solve for w, not how good the curve is. "
    "Narrow kernels are easy to solve for, but they leave gaps.",
    setting={"sigma": 0.7},
)

SIZE_QUESTION = Question(
    "With 30 kernels on 30 points, the network overfits. Which K gives the lowest validation error?",
    [
        "About 4: one kernel for each hill",
        "Between 10 and 15",
        "About 25: overfitting begins only when the curve hits every point",
    ],
    1,
    "The first kernels learn the curve, and it takes several to shape each hill and valley. The later ones "
    "learn the noise, which is different at new points, so the error rises again, as here with 30.",
    setting={"k": 30},
)

RIDGE_QUESTION = Question(
    "We keep all 30 kernels, and raise the ridge from almost 0 to 0.1. What happens to the two errors?",
    [
        "Training rises, validation falls",
        "Both fall",
        "Both rise",
        "Training falls, validation rises",
    ],
    0,
    "Least squares already had the lowest training error, so that can only rise. "
    "What the network stops fitting is mostly noise, so the validation error falls.",
    setting={"ridge": 0.1},
)

TRADE_QUESTION = Question(
    "A large ridge makes the network bad at new points. Which part of its error is then large?",
    ["The variance", "The noise", "All three parts", "The statistical bias"],
    3,
    "With a large ridge all the fits agree with each other, so the variance is small. "
    "But they are all too flat, and that shared mistake is the statistical bias.",
    setting={"ridge": 10},
)


def width_explorer(x: Array) -> Explorer:
    """Exact interpolation of the true curve, with a slider for the width."""
    widths = [0.05, 0.1, 0.15, 0.2, 0.3, 0.5, 0.7, 1, 2, 3, 5, 10]
    y, between = truth(x), (x[:-1] + x[1:]) / 2

    def compute(sigma: float) -> dict[str, Any]:
        H = bumps(x, x, sigma)
        w = np.linalg.solve(H, y)
        error = np.sqrt(np.mean((bumps(between, x, sigma) @ w - truth(between)) ** 2))
        return {"sigma": sigma, "w": w, "H": H, "error": error, "cond": np.linalg.cond(H)}

    fig, (left, right) = figure(1, 2, height=350, width_ratios=[2.3, 1])
    frame(left)
    draw_data(left, x, y)
    add_key(left, "network", color=BLUE, lw=2.5)
    right.set(xlim=(-0.5, len(x) - 0.5), ylim=(len(x) - 0.5, -0.5), xticks=[], yticks=[], aspect="equal")
    right.set_xlabel("$H$ (dark is 1)")
    add_legend(fig, left)

    def draw(r: dict[str, Any]) -> None:
        draw_network(left, x, r["sigma"], r["w"], parts=False)
        right.imshow(r["H"], cmap="Blues", vmin=0, vmax=1, interpolation="nearest")

    def caption(r: dict[str, Any]) -> str:
        if r["cond"] > 1e12:
            return "Round-off now changes the weights, so the exact error differs between computers."
        return (
            f"Halfway between the points, the typical error is {_readable(r['error'])}. "
            f"The largest weight is {_readable(abs(r['w']).max())}."
        )

    def headline(r: dict[str, Any]) -> str:
        if r["cond"] > 1e12:
            return f"Error {'under' if r['error'] < 0.02 else 'over'} 0.02, condition over 10¹²"
        return f"Error {_readable(r['error'], 1)}, condition {_readable(r['cond'])}"

    description = "The curve through thirty exact values, and its matrix, which darkens as the kernels widen."
    controls = {"sigma": slider("Width σ", widths, 0.1)}
    return Explorer(controls, compute, fig, draw, caption, description, headline=headline)


def size_explorer(x: Array, y: Array, x_val: Array, y_val: Array) -> Explorer:
    """Least squares with K kernels of width 10 / K, placed in one of three ways."""
    sizes = [2, 3, 4, 6, 8, 10, 12, 15, 20, 25, 30]
    shuffled = np.random.default_rng(0).permutation(x)
    centers = {
        "grid": [np.linspace(x.min(), x.max(), k) for k in sizes],
        "random": [shuffled[:k] for k in sizes],
        "kmeans": [kmeans(x[:, None], k).centers[:, 0] for k in sizes],
    }

    def compute(k: int, place: str) -> dict[str, Any]:
        fits = [_fit(x, y, x_val, y_val, c, 10 / len(c), 0) for c in centers[place] if len(c) <= k]
        return fits[-1] | {"steps": sizes[: len(fits)], "fits": fits}

    fig, left, right = _error_figure(x, y)
    right.set(xlim=(0, 32), xticks=[2, 10, 20, 30], xlabel="kernels $K$")

    def draw(r: dict[str, Any]) -> None:
        _draw_errors(left, right, r)
        left.plot(r["c"], np.full(len(r["c"]), -2.1), "^", color=BLUE, ms=8)

    places = {"on a grid": "grid", "on random points": "random", "by k-means": "kmeans"}
    controls = {"k": slider("Kernels K", sizes, 2), "place": choice("Centres", places, "grid")}
    description = "A curve fitted with K kernels, and the training and validation errors for each K so far."
    return Explorer(controls, compute, fig, draw, _errors, description, headline=_validation_error)


def ridge_explorer(x: Array, y: Array, x_val: Array, y_val: Array) -> Explorer:
    """A kernel on every point, with sliders for the ridge and the width."""
    ridges = [1e-8, 1e-6, 1e-4, 1e-3, 0.01, 0.1, 1, 10, 100]

    def compute(ridge: float, sigma: float) -> dict[str, Any]:
        fits = [_fit(x, y, x_val, y_val, x, sigma, value) for value in ridges if value <= ridge]
        return fits[-1] | {"steps": ridges[: len(fits)], "fits": fits}

    fig, left, right = _error_figure(x, y)
    right.set(xscale="log", xlim=(2e-9, 500), xticks=[1e-8, 1e-4, 1], xlabel=r"ridge $\lambda$")
    right.minorticks_off()

    def draw(r: dict[str, Any]) -> None:
        _draw_errors(left, right, r)

    controls = {
        "ridge": slider("Ridge λ", ridges, 1e-8),
        "sigma": slider("Width σ", [0.2, 0.3, 0.5, 1, 2], 0.5),
    }
    description = "A curve fitted with a ridge, and the training and validation errors for each ridge so far."
    return Explorer(controls, compute, fig, draw, _errors, description, headline=_validation_error)


def trade_explorer(x: Array) -> Explorer:
    """The same network fitted to 200 sets of measurements, and the three parts of its error."""
    Y = truth(x)[:, None] + np.random.default_rng(2).normal(0, NOISE, (len(x), 200))
    line = np.linspace(x.min(), x.max(), 200)

    def compute(k: int, sigma: float, ridge: float) -> dict[str, Any]:
        c = np.linspace(x.min(), x.max(), k)
        F = bumps(line, c, sigma) @ least_squares(bumps(x, c, sigma), Y, bias=False, ridge=ridge)[0]
        bias2 = np.mean((F.mean(axis=1) - truth(line)) ** 2)
        return {"F": F, "bias2": bias2, "variance": F.var(axis=1).mean()}

    fig, (left, right) = figure(1, 2, height=320, width_ratios=[1.7, 1])
    frame(left)
    add_key(left, "true curve", color=INK, ls="--", lw=2)
    add_key(left, "20 of the fits", color=SKY)
    add_key(left, "average fit", color=RED, lw=2.5)
    right.set(xlim=(-0.6, 2.6), ylim=(0, 0.24), yticks=[0, 0.1, 0.2])
    right.set_xticks(range(3), ["bias²", "variance", "noise"])
    add_legend(fig, left)

    def draw(r: dict[str, Any]) -> None:
        draw_lines(left, line, r["F"][:, :20], alpha=0.6)
        left.plot(line, r["F"].mean(axis=1), color=RED, lw=2.5)
        left.plot(line, truth(line), "--", color=INK, lw=2)
        parts = [r["bias2"], r["variance"], NOISE**2]
        right.bar(range(3), parts, color=[RED, SKY, PALE])
        for position, part in enumerate(parts):
            right.text(position, min(part, 0.21) + 0.005, f"{part:.3f}", ha="center", path_effects=HALO)

    def caption(r: dict[str, Any]) -> str:
        return f"Over 200 fits: squared statistical bias {r['bias2']:.3f}, variance {r['variance']:.3f}."

    def headline(r: dict[str, Any]) -> str:
        return f"Expected squared error {r['bias2'] + r['variance'] + NOISE**2:.3f}"

    controls = {
        "ridge": slider("Ridge λ", [1e-8, 1e-4, 0.01, 0.1, 1, 3, 10], 1e-8),
        "k": slider("Kernels K", [4, 6, 8, 12, 20, 30], 30),
        "sigma": slider("Width σ", [0.1, 0.3, 0.5, 1, 2], 0.5),
    }
    description = "Twenty fits to different noise, their average, and bars for the three parts of the error."
    return Explorer(controls, compute, fig, draw, caption, description, headline)


def _fit(
    x: Array, y: Array, x_val: Array, y_val: Array, c: Array, sigma: float, ridge: float
) -> dict[str, Any]:
    w = least_squares(bumps(x, c, sigma), y[:, None], bias=False, ridge=ridge)[0][:, 0]
    train = np.sqrt(np.mean((bumps(x, c, sigma) @ w - y) ** 2))
    val = np.sqrt(np.mean((bumps(x_val, c, sigma) @ w - y_val) ** 2))
    return {"c": c, "sigma": sigma, "w": w, "train": train, "val": val}


def _error_figure(x: Array, y: Array) -> tuple[Figure, Axes, Axes]:
    """The data on the left, and room on the right for the training and validation errors."""
    fig, (left, right) = figure(1, 2, height=350, width_ratios=[1.6, 1])
    frame(left)
    draw_data(left, x, y)
    right.set(ylim=(-0.03, 0.85), yticks=[0, NOISE, 0.5, 0.75], ylabel="RMS error")
    right.axhline(NOISE, color=GREY, ls=":", lw=2, label="noise")
    add_key(right, "training", color=ORANGE, marker="s", ls="--")
    add_key(right, "validation", color=GREEN, marker="o", lw=2.5)
    add_key(left, "network", color=BLUE, lw=2.5)
    keys = [*left.get_legend_handles_labels()[0][1:], *right.get_legend_handles_labels()[0]]
    fig.legend(handles=keys, loc="outside lower center", ncols=len(keys), columnspacing=1.2)
    return fig, left, right


def _draw_errors(left: Axes, right: Axes, r: dict[str, Any]) -> None:
    draw_network(left, r["c"], r["sigma"], r["w"], parts=False)
    right.plot(r["steps"], [fit["train"] for fit in r["fits"]], "s--", color=ORANGE)
    right.plot(r["steps"], [fit["val"] for fit in r["fits"]], "o-", color=GREEN, lw=2.5)


def _readable(value: float, figures: int = 2) -> str:
    """A rounded number as a book would print it: 0.47, 10, 1,100 or 3.2 × 10⁸."""
    mantissa, exponent = f"{value:.{figures - 1}e}".split("e")
    if -4 <= int(exponent) <= 5:
        return f"{float(f'{mantissa}e{exponent}'):,g}"
    return f"{mantissa} × 10" + str(int(exponent)).translate(str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹"))


def _errors(r: dict[str, Any]) -> str:
    return (
        f"RMS error {r['train']:.2f} on the training points, and {r['val']:.2f} on the validation points. "
        f"The largest weight is {_readable(abs(r['w']).max())}."
    )


def _validation_error(r: dict[str, Any]) -> str:
    return f"Validation error {r['val']:.2f}"
