"""The steps of k-means for many rows, and its rare cases."""

import numpy as np
from scipy import sparse

from rbflab._numerics.cores import shared_map
from rbflab._numerics.limits import needs_blocks, row_blocks, row_parts
from rbflab._types import Array


def blocks(X: Array, k: int) -> list[slice]:
    """Runs of rows to measure against k centres. With few columns, one that stays in the cache is faster."""
    return row_blocks(len(X), k * (1 + 200 // X.shape[1]))


def rows_that_may_move(X: Array, norms: Array, c: Array, labels: Array) -> tuple[Array, Array]:
    """Return r^2 from each row to its own centre, and the rows that another centre may be nearer to.

    The others are measured in single precision. A row stays only if they lose by more than its round-off.
    """
    c2, unit = np.sum(c**2, axis=1), np.sqrt(norms.max()) or 1.0  # in this unit, nothing overflows
    weights = np.column_stack([-2 * c / unit, c2 / unit**2]).astype(np.float32)

    def of_part(rows: slice) -> tuple[Array, Array]:
        """r^2 - |x|^2, to a row's own centre and to the nearest other one."""
        x, mine = X[rows], labels[rows]
        scores = np.column_stack([x / unit, np.ones(len(x))]).astype(np.float32) @ weights.T
        scores[np.arange(len(x)), mine] = np.inf
        return c2[mine] - 2 * np.einsum("nd,nd->n", x, c[mine]), scores.min(axis=1)

    with shared_map(needs_blocks(X, len(c))) as each:
        own, rival = np.hstack(list(each(of_part, row_parts(len(X), max(c.shape)))))
    round_off = 1e-6 * (X.shape[1] + 3) * (norms + c2[labels]) + 1e-30 * unit**2
    return norms + own, np.flatnonzero(rival * unit**2 <= own + round_off)


def sums(X: Array, labels: Array, k: int) -> Array:
    """Return the sum (K, D) of each cluster's rows, by one sparse product."""
    return sparse.csc_array((np.ones(len(X)), labels, np.arange(len(X) + 1)), shape=(k, len(X))) @ X


def inertia(X: Array, c: Array, labels: Array) -> float:
    """Return the sum of |x - c|^2 from each row to its own centre, a block of rows at a time."""
    return float(sum(np.sum((X[rows] - c[labels[rows]]) ** 2) for rows in row_parts(*X.shape)))


def refill_empty(labels: Array, distances: Array, k: int) -> None:
    """Give each empty cluster the worst-served row that another cluster can spare."""
    for empty in np.flatnonzero(np.bincount(labels, minlength=k) == 0):
        spare = np.bincount(labels)[labels] > 1
        labels[np.argmax(np.where(spare, distances, -1))] = empty
