"""Lesson 11's exercises."""

import numpy as np

from rbflab._types import Array
from rbflab.explore._mechanism.exercises import Exercise


def error_bar(H: Array, h: Array, lam: float, a: float) -> float:
    return _bar(a * (1 + lam - _known(H, h, lam)))


def attention(q: Array, keys: Array, values: Array) -> Array:
    return _softmax(keys @ q / np.sqrt(len(q))) @ values


def ridge_many_kernels(H: Array, y: Array, lam: float) -> Array:
    return H.T @ _solve(H @ H.T, y, lam)


def _softmax(scores: Array) -> Array:
    h = np.exp(scores - scores.max())
    return h / h.sum()


def _solve(A: Array, b: Array, lam: float) -> Array:
    return np.linalg.solve(A + lam * np.eye(len(A)), b)


def _known(H: Array, h: Array, lam: float) -> float:
    return float(h @ _solve(H, h, lam))


def _bar(variance: float) -> float:
    return float(2 * np.sqrt(variance))


def _unnormalised(q: Array, keys: Array, values: Array) -> Array:
    scores = keys @ q / np.sqrt(len(q))
    return np.exp(scores - scores.max()) @ values


def _overflowing(q: Array, keys: Array, values: Array) -> Array:
    h = np.exp(keys @ q / np.sqrt(len(q)))
    return h / h.sum() @ values


EXERCISES = [
    Exercise(
        error_bar,
        [
            (np.array([[1.0, 0.5], [0.5, 1]]), np.array([0.8, 0.3]), 0.25, 9.0),
            (np.array([[1.0, 0.2, 0], [0.2, 1, 0.6], [0, 0.6, 1]]), np.array([0.1, 0.7, 0.5]), 0.5, 100.0),
            (np.array([[1.0]]), np.array([0.0]), 0.1, 2.0),
        ],
        {
            "That is the variance. The bar is twice its square root.": lambda H, h, lam, a: (
                error_bar(H, h, lam, a) ** 2 / 4
            ),
            "Take the square root of the variance.": lambda H, h, lam, a: error_bar(H, h, lam, a) ** 2 / 2,
            "The bar is two standard deviations.": lambda H, h, lam, a: error_bar(H, h, lam, a) / 2,
            "The new height has noise too: begin with 1 + lam.": lambda H, h, lam, a: _bar(
                a * (1 - _known(H, h, lam))
            ),
            "Add lam to the diagonal of H before you solve.": lambda H, h, lam, a: _bar(
                a * (1 + lam - _known(H, h, 0))
            ),
            "Add lam to the diagonal of H only, with np.eye.": lambda H, h, lam, a: _bar(
                a * (1 + lam - _known(H + lam, h, 0))
            ),
            "Multiply the variance by a.": lambda H, h, lam, a: error_bar(H, h, lam, 1),
            "a is a variance, so it goes under the square root.": lambda H, h, lam, a: error_bar(
                H, h, lam, a**2
            ),
        },
    ),
    Exercise(
        attention,
        [
            (
                np.array([1.0, 2]),
                np.array([[1.0, 0], [0, 2], [-1, 1]]),
                np.array([[1.0, 0], [4, 2], [0, -3]]),
            ),
            (np.array([1.0, 0, -1]), np.array([[2.0, 1, 0], [0, 1, 3]]), np.array([[10.0], [20]])),
            (np.array([40.0, 1]), np.array([[40.0, 0], [40, 1]]), np.array([[1.0, 2], [3, -1]])),
        ],
        {
            "Divide the scores by the square root of D.": lambda q, keys, values: _softmax(keys @ q) @ values,
            "Divide the scores by the square root of D, not by D.": lambda q, keys, values: (
                _softmax(keys @ q / len(q)) @ values
            ),
            "D is the number of entries in q, not the number of keys.": lambda q, keys, values: (
                _softmax(keys @ q / np.sqrt(len(keys))) @ values
            ),
            "Turn the scores into weights with the softmax formula.": lambda q, keys, values: (
                keys @ q / np.sqrt(len(q)) @ values
            ),
            "Divide the exponentials by their sum.": _unnormalised,
            "np.exp overflows. Subtract the largest score from every score first.": _overflowing,
        },
    ),
    Exercise(
        ridge_many_kernels,
        [
            (np.array([[1.0, 0.5, 0.1], [0.2, 0.9, 0.7]]), np.array([1.0, 3]), 0.5),
            (np.array([[1.0, 0.5, 0, 0.2], [0.3, 1, 0.5, 0], [0, 0.1, 1, 1]]), np.array([2.0, 0, -1]), 2.0),
            (np.array([[1.0, 0.5]]), np.array([5.0]), 0.0),
        ],
        {
            "That is z. The weights are H.T @ z.": lambda H, y, lam: _solve(H @ H.T, y, lam),
            "The ridge lam is missing.": lambda H, y, lam: ridge_many_kernels(H, y, 0),
            "Add lam to the diagonal only, with np.eye.": lambda H, y, lam: H.T @ _solve(H @ H.T + lam, y, 0),
            "H.T @ H is K by K, and singular when K > N. Use H @ H.T.": lambda H, y, lam: _solve(
                H.T @ H, H.T @ y, lam
            ),
        },
    ),
]
