"""M = x'Px - 2 x'Pc + c'Pc for many kernels at once. x'Px is a weighted sum of the products x_i x_j."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from rbflab._numerics.cores import shared_map
from rbflab._numerics.limits import row_blocks
from rbflab._types import Array


def weigher(columns: Array) -> Callable[[Array], Array]:
    """Return the function from P (..., D, D) to its weights for the pairs i <= j of these columns."""
    i, j = columns[np.array(np.triu_indices(len(columns)))]
    twice = np.where(i == j, 1.0, 2.0)
    return lambda P: P[..., i, j] * twice


def every_pair(X: Array, C: Array, Pc: Array, weights: Array) -> Array:
    """Return M (N, K), for the centres C (K, D), each P times its centre, and the weights (K, pairs)."""
    M, runs = _other_terms(X, C, Pc), _runs(X.shape[1])
    for rows in row_blocks(len(X), 2 * weights.shape[1]):
        x = np.ascontiguousarray(X[rows].T)
        products = np.empty((weights.shape[1], x.shape[1]))
        for i, run in enumerate(runs):
            np.multiply(x[i], x[i:], out=products[run])
        M[rows] += products.T @ weights.T
    return M


def skipping_zeros(X: Array, C: Array, P_of: Callable[[int], Array]) -> Array:
    """Return M for an X that is mostly zeros. Column i's pairs are formed only in rows where x_i is not 0."""
    counts = np.count_nonzero(X, axis=0)
    order = np.argsort(counts)[np.sum(counts == 0) :]  # a busy column comes late, and so has few partners
    weigh, runs = weigher(order), _runs(len(order))
    Pc, weights = np.empty(C.shape), np.empty((len(C), len(order) * (len(order) + 1) // 2))

    def of_kernel(k: int) -> None:
        P = P_of(k)
        Pc[k], weights[k] = P @ C[k], weigh(P)

    def of_block(rows: slice) -> Array:
        M, block = _other_terms(X[rows], C, Pc), X[rows].take(order, axis=1)
        for i, is_used in enumerate(block.T != 0):
            used = np.flatnonzero(is_used)
            x = block[used, i:]
            M[used] += x[:, :1] * (x @ weights[:, runs[i]].T)
        return M

    with shared_map() as each:
        list(each(of_kernel, range(len(C))))
        return np.vstack(list(each(of_block, row_blocks(len(X), 3 * X.shape[1]))))


def _other_terms(X: Array, C: Array, Pc: Array) -> Array:
    return X @ (-2 * Pc.T) + np.sum(Pc * C, axis=1)


def _runs(D: int) -> list[slice]:
    """For each i, where its pairs lie among the weights."""
    return [slice(*ends) for ends in pairwise(np.cumsum([0, *range(D, 0, -1)]).tolist())]
