"""The steps of k-means for many rows, and its rare cases."""

import numpy as np
from scipy import sparse

from rbflab._numerics.limits import row_blocks
from rbflab._types import Array


def blocks(X: Array, k: int) -> list[slice]:
    """Runs of rows to measure against k centres. With few columns, one that stays in the cache is faster."""
    return row_blocks(len(X), k * (1 + 200 // X.shape[1]))


def sums(X: Array, labels: Array, k: int) -> Array:
    """Return the sum (K, D) of each cluster's rows, by one sparse product."""
    return sparse.csc_array((np.ones(len(X)), labels, np.arange(len(X) + 1)), shape=(k, len(X))) @ X


def inertia(X: Array, c: Array, labels: Array) -> float:
    """Return the sum of |x - c|^2 from each row to its own centre, a block of rows at a time."""
    return float(sum(np.sum((X[rows] - c[labels[rows]]) ** 2) for rows in row_blocks(*X.shape)))


def refill_empty(labels: Array, distances: Array, k: int) -> None:
    """Give each empty cluster the worst-served row that another cluster can spare."""
    for empty in np.flatnonzero(np.bincount(labels, minlength=k) == 0):
        spare = np.bincount(labels)[labels] > 1
        labels[np.argmax(np.where(spare, distances, -1))] = empty
