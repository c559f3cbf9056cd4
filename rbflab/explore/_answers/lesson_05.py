"""Lesson 5: beating the Gaussian classifier."""

from math import comb

import numpy as np

from rbflab._types import Array
from rbflab.explore._mechanism.exercises import Exercise


def soft_activations(log_p: Array, s: float) -> Array:
    return _softmax(log_p / s**2)


def half_width(p: float, n: int) -> float:
    return 1.96 * np.sqrt(p * (1 - p) / n)


def luck(wins: int, losses: int) -> float:
    return min(1, 2 * _at_most(min(wins, losses), wins + losses))


def _softmax(a: Array, axis: int | None = 1, shift_axis: int | None = 1) -> Array:
    p = np.exp(a - a.max(axis=shift_axis, keepdims=True))
    return p / p.sum(axis=axis, keepdims=True)


def _at_most(b: int, n: int) -> float:
    """The probability of at most b heads in n tosses."""
    return sum(comb(n, m) for m in range(b + 1)) / 2**n


EXERCISES = [
    Exercise(
        soft_activations,
        [
            (np.array([[-1.0, -5.0, -9.0], [2.0, 0.0, 3.0]]), 3.0),
            (np.array([[-900.0, -900.5], [700.0, 701.0], [0.0, -0.2]]), 0.5),
        ],
        {
            "Divide by s squared, not by s.": lambda a, s: _softmax(a / s),
            "The logs already hold the factor 1/2.": lambda a, s: _softmax(a / (2 * s**2)),
            "Each row must sum to 1: sum with axis=1.": lambda a, s: _softmax(a / s**2, axis=None),
            "Use axis=1 for the largest log and for the sum.": lambda a, s: _softmax(a / s**2, None, None),
            "Each row must sum to 1, not each column.": lambda a, s: _softmax(a / s**2, 0, 0),
            "Subtract each row's own largest log.": lambda a, s: _softmax(a / s**2, shift_axis=None),
            "Divide by s squared; do not multiply.": lambda a, s: _softmax(a * s**2),
            "Divide by s squared before the softmax.": lambda a, s: _softmax(a) / s**2,
            "np.exp overflows or gives 0 here. First subtract each row's largest log.": lambda a, s: (
                np.exp(a / s**2) / np.exp(a / s**2).sum(axis=1, keepdims=True)
            ),
        },
    ),
    Exercise(
        half_width,
        [(0.98, 4000), (0.5, 100), (0.2, 25)],
        {
            "That is one standard deviation. Multiply it by 1.96.": lambda p, n: half_width(p, n) / 1.96,
            "That uses the variance. Take its square root.": lambda p, n: 1.96 * p * (1 - p) / n,
            "n belongs under the square root.": lambda p, n: 1.96 * np.sqrt(p * (1 - p)) / n,
            "That is the whole width. Return half of it.": lambda p, n: 2 * half_width(p, n),
        },
    ),
    Exercise(
        luck,
        [(9, 4), (2, 10), (5, 5), (6, 0)],
        {
            "That counts one direction only. Double it.": lambda w, m: _at_most(min(w, m), w + m),
            "With a tie, doubling counts the middle twice. The result cannot be above 1.": lambda w, m: (
                2 * _at_most(min(w, m), w + m)
            ),
            "Add the more uneven splits too.": lambda w, m: min(1, 2 * comb(w + m, m) / 2 ** (w + m)),
            "The sum includes m = b: use range(b + 1).": lambda w, m: 2 * _at_most(min(w, m) - 1, w + m),
            "Either count can be the smaller one.": lambda w, m: min(1, 2 * _at_most(m, w + m)),
        },
    ),
]
