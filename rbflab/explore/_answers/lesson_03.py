"""Lesson 3: why the naive network fails."""

import numpy as np

from rbflab._types import Array
from rbflab.explore._mechanism.exercises import Exercise


def readout_weights(H: Array, Y: Array) -> tuple[Array, Array]:
    A = np.column_stack([H, np.ones(len(H))])
    weights = np.linalg.solve(A.T @ A, A.T @ Y)
    return weights[:-1], weights[-1]


def spike_bias(n_A: int, n_B: int) -> Array:
    return np.array([n_A - 1, n_B - 1]) / (n_A + n_B - 2)


def cluster_radius(X: Array, centers: Array, groups: Array) -> float:
    r2 = np.sum((X - centers[groups]) ** 2, axis=1)
    return np.sqrt(np.mean(r2))


def _stacked(H: Array, Y: Array) -> Array:
    return np.vstack(readout_weights(H, Y))


def _to_the_nearest(X: Array, centers: Array, groups: Array) -> float:
    return cluster_radius(X, centers, np.linalg.norm(X[:, None] - centers, axis=2).argmin(axis=1))


def _bias_afterwards(H: Array, Y: Array) -> tuple[Array, Array]:
    W = np.linalg.pinv(H) @ Y
    return W, np.mean(Y - H @ W, axis=0)


EXERCISES = [
    Exercise(
        readout_weights,
        [
            (
                np.array([[1.0, 0.1], [0.7, 0.3], [0.2, 0.9], [0.1, 0.4], [0.3, 0.2]]),
                np.eye(3)[[0, 0, 1, 1, 2]],
            ),
            (np.array([[0.9], [0.6], [0.1], [0.3]]), np.eye(2)[[0, 0, 1, 0]]),
        ],
        {
            "The bias is missing: append a column of ones to H before you solve.": lambda H, Y: (
                np.linalg.pinv(H) @ Y,
                np.zeros(Y.shape[1]),
            ),
            "The bias is not the mean of Y. Solve for W and w0 together.": lambda H, Y: (
                np.linalg.pinv(H) @ Y,
                Y.mean(axis=0),
            ),
            "W was found without the bias. Solve for W and w0 together.": _bias_afterwards,
            "Return W and w0. To get w0, append a column of ones to H.": lambda H, Y: np.linalg.pinv(H) @ Y,
            "Return W and w0 separately: w0 is the last row.": _stacked,
        },
    ),
    Exercise(
        spike_bias,
        [(4, 8), (7, 3), (2, 3)],
        {
            "Two rows are fitted by their kernels' weights. Leave them out.": lambda a, b: (
                np.array([a, b]) / (a + b)
            ),
            "Divide by the number of rows that are left for the bias.": lambda a, b: (
                np.array([a - 1, b - 1]) / (a + b)
            ),
            "Those are counts. The bias is the mean of those rows' targets.": lambda a, b: [a - 1, b - 1],
            "Give A's bias first.": lambda a, b: spike_bias(b, a),
        },
    ),
    Exercise(
        cluster_radius,
        [
            (
                np.array([[0.0, 0.0], [6.0, 8.0], [10.0, 1.0], [10.0, 2.0], [10.0, 6.0]]),
                np.array([[3.0, 4.0], [10.0, 3.0]]),
                np.array([0, 0, 1, 1, 1]),
            ),
            (
                np.array([[1.0, 0.0, 2.0], [9.0, 9.0, 9.0], [3.0, 4.0, 0.0], [2.0, 2.0, 1.0]]),
                np.array([[9.0, 9.0, 9.0], [2.0, 2.0, 1.0]]),
                np.array([1, 0, 1, 1]),
            ),
            (
                np.array([[0.0, 0], [8, 0], [9, 1], [9, -1]]),
                np.array([[4.0, 0], [9, 0]]),
                np.array([0, 0, 1, 1]),
            ),
        ],
        {
            "That is the naive width, R / sqrt(D): it averages over the columns too.": lambda X, c, g: (
                np.sqrt(np.mean((X - c[g]) ** 2))
            ),
            "Use each row's own centre, from groups. It need not be the nearest.": _to_the_nearest,
            "Sum over the columns only, with axis=1. Then average over the rows.": lambda X, c, g: (
                np.linalg.norm(X - c[g])
            ),
            "Square the distances before you average them.": lambda X, c, g: np.sqrt(
                np.mean(np.linalg.norm(X - c[g], axis=1))
            ),
            "That is R squared.": lambda X, c, g: cluster_radius(X, c, g) ** 2,
            "Average the squared distances first, and take the root last.": lambda X, c, g: np.mean(
                np.linalg.norm(X - c[g], axis=1)
            ),
        },
    ),
]
