"""Lesson 10's exercises."""

from collections.abc import Callable
from typing import Any

import numpy as np

from rbflab._types import Array
from rbflab.explore._mechanism.exercises import Exercise


def delta_step(W: Array, w0: Array, h: Array, y: Array, eta: float) -> tuple[Array, Array]:
    return _step(W, w0, h, eta * (y - h @ W - w0))


def kernel_gradients(x: Array, y: float, c: Array, sigma: float, w: float) -> tuple[Array, float]:
    return _gradients(np.sum((x - c) ** 2), _bump, x, y, c, sigma, w)


def _bump(r2: Array, sigma: float) -> Array:
    return np.exp(-r2 / (2 * sigma**2))


def _gradients(
    r2: Any, bump: Callable[..., Any], x: Array, y: float, c: Array, sigma: float, w: float
) -> tuple[Array, float]:
    """The right chain rule, after a forward pass that may hold a mistake."""
    h = bump(r2, sigma)
    G = (w * h - y) * w * h
    return G * (x - c) / sigma**2, G * r2 / sigma**3


def _with_bump(bump: Callable[..., Any]) -> Callable[..., Any]:
    return lambda x, y, c, sigma, w: _gradients(np.sum((x - c) ** 2), bump, x, y, c, sigma, w)


def _unsquared(x: Array, y: float, c: Array, sigma: float, w: float) -> tuple[Array, float]:
    return _gradients(np.linalg.norm(x - c), _bump, x, y, c, sigma, w)


def _unsummed(x: Array, y: float, c: Array, sigma: float, w: float) -> tuple[Array, float]:
    return _gradients((x - c) ** 2, _bump, x, y, c, sigma, w)


def _step(W: Array, w0: Array, h: Array, change: Array) -> tuple[Array, Array]:
    return W + np.outer(h, change), w0 + change


def _bias_afterwards(W: Array, w0: Array, h: Array, y: Array, eta: float) -> tuple[Array, Array]:
    new = delta_step(W, w0, h, y, eta)[0]
    return new, delta_step(new, w0, h, y, eta)[1]


def _times(for_c: float, for_sigma: float, *case: Array | float) -> tuple[Array, float]:
    """The right gradients, each times a factor that a mistake puts in."""
    dE_dc, dE_dsigma = kernel_gradients(*case)  # type: ignore[arg-type]
    return for_c * dE_dc, for_sigma * dE_dsigma


EXERCISES = [
    Exercise(
        delta_step,
        [
            (
                np.array([[1.0, 0.0], [2.0, -1.0]]),
                np.array([0.5, 0.2]),
                np.array([0.9, 0.3]),
                np.array([0.0, 1.0]),
                0.1,
            ),
            (
                np.array([[1.0, 3.0], [-2.0, 0.5], [0.0, 1.0]]),
                np.array([-1.0, 2.0]),
                np.array([0.2, 1.0, 0.5]),
                np.array([1.0, 0.0]),
                0.4,
            ),
        ],
        {
            "This step goes uphill. Use y - f, or subtract the gradient.": lambda W, w0, h, y, eta: (
                delta_step(W, w0, h, y, -eta)
            ),
            "The output f includes the bias.": lambda W, w0, h, y, eta: _step(W, w0, h, eta * (y - h @ W)),
            "Find f once, before you change anything.": _bias_afterwards,
            "The bias learns too. Its activation is always 1.": lambda W, w0, *rest: (
                delta_step(W, w0, *rest)[0],
                w0,
            ),
            "Return two things: the new W, and the new w0.": lambda *case: delta_step(*case)[0],
            "Return the new weights, not only their change.": lambda W, w0, h, y, eta: _step(
                0 * W, 0 * w0, h, eta * (y - h @ W - w0)
            ),
        },
    ),
    Exercise(
        kernel_gradients,
        [
            (np.array([1.0, 2.0]), 1.0, np.array([0.0, 0.5]), 1.5, 3.0),
            (np.array([0.2, -0.4, 0.1]), 2.0, np.array([0.5, 0.0, 0.3]), 0.6, -0.5),
        ],
        {
            "The centre's gradient has the wrong sign: two minus signs cancel.": lambda *case: _times(
                -1, 1, *case
            ),
            "The width's gradient has the wrong sign: two minus signs cancel.": lambda *case: _times(
                1, -1, *case
            ),
            "Both signs are wrong. The error is f - y.": lambda *case: _times(-1, -1, *case),
            "The width's gradient divides by sigma cubed.": lambda *case: _times(1, case[3], *case),
            "The path from h to f is missing: multiply by w.": lambda *case: _times(
                1 / case[4], 1 / case[4], *case
            ),
            "The loss has a factor 1/2, which cancels the 2.": lambda *case: _times(2, 2, *case),
            "Put brackets round 2 * sigma**2, so that you divide by all of it.": _with_bump(
                lambda r2, sigma: np.exp(-r2 / 2 * sigma**2)
            ),
            "The exponent holds the squared distance.": _with_bump(
                lambda r2, sigma: np.exp(-np.sqrt(r2) / (2 * sigma**2))
            ),
            "Square the distance: np.linalg.norm gives r, and you need r^2.": _unsquared,
            "The exponent divides by 2 sigma^2. The 2 is missing.": _with_bump(
                lambda r2, sigma: np.exp(-r2 / sigma**2)
            ),
            "Add up the squares over the coordinates: r^2 is one number.": _unsummed,
        },
    ),
]
