"""Where the kernels go: k-means, on all rows at once or within each class."""

from dataclasses import dataclass

import numpy as np

from rbflab._checks import arguments
from rbflab._numerics import lloyd
from rbflab._numerics.limits import is_slow, progress
from rbflab._types import Array


@dataclass(frozen=True, repr=False)
class Clustering:
    """What k-means found. No cluster is empty, and each centre is the mean of its rows."""

    centers: Array  # (K, D)
    labels: Array  # (N,), the cluster of each row
    inertia: float  # the sum of squared distances from the rows to their centres
    history: list[Array]  # the centres at the start and after each iteration

    def __repr__(self) -> str:
        return f"Clustering({len(self.centers)} centers, inertia={self.inertia:.4g})"


def kmeans(
    X: Array, k: int, random_state: int | np.random.Generator | None = 0, n_init: int = 1
) -> Clustering:
    """Split the rows of X (N, D) into k clusters by Lloyd's algorithm, and keep the best of n_init starts."""
    X = arguments.clusterable(X, k, n_init)
    rng = np.random.default_rng(random_state)
    if n_init > 1:
        return _best_of(n_init, X, k, rng)

    mean = X.mean(axis=0)
    X = X - mean  # distances are more precise near the origin
    norms = np.einsum("nd,nd->n", X, X)  # |x|^2 for each row
    c = _seed(X, norms, k, rng)
    history, previous = [c + mean], np.inf

    for step in progress(range(100), "k-means"):
        # Step 1. Give each row x to the centre with the least r^2 = |x - c_k|^2.
        if step == 0 or not is_slow(k**3):
            labels, r2 = _nearest(X, norms, c)
        else:  # the same, but quicker among many centres, since most rows stay where they are
            r2, rows = lloyd.rows_that_may_move(X, norms, c, labels)
            labels[rows], r2[rows] = _nearest(X[rows], norms[rows], c)
        lloyd.refill_empty(labels, r2.clip(min=0, out=r2), k)

        # Step 2. Move each centre to the mean of its rows: their sum, divided by their number N_k.
        c = lloyd.sums(X, labels, k) / np.bincount(labels)[:, None]

        history.append(c + mean)
        if r2.sum() >= previous * (1 - 1e-4):  # stop when the inertia hardly falls
            break
        previous = r2.sum()

    return Clustering(c + mean, labels, lloyd.inertia(X, c, labels), history)


def kmeans_per_class(X: Array, y: Array, k: int, random_state: int | None = 0) -> Array:
    """Return the labels (N,) of k clusters, none of which mixes classes. Larger classes get more."""
    X, y = arguments.clusterable_by_class(X, y, k)
    members = [np.flatnonzero(y == label) for label in np.unique(y)]
    sizes = np.array([len(rows) for rows in members])
    room = np.array([arguments.count_distinct(X[rows], k) for rows in members])
    counts = np.ones(len(members), dtype=int)
    for _ in range(k - len(members)):  # the next kernel goes to the class with the most rows per kernel
        counts[np.argmax(sizes / counts * (counts < room))] += 1

    labels = np.empty(len(X), dtype=int)
    for j in progress(range(len(members)), "k-means per class"):
        labels[members[j]] = counts[:j].sum() + kmeans(X[members[j]], counts[j], random_state).labels
    return labels


def _best_of(n_init: int, X: Array, k: int, rng: np.random.Generator) -> Clustering:
    """Run k-means from n_init starts, and keep the run with the least inertia."""
    runs = (kmeans(X, k, rng) for _ in range(n_init))
    return min(runs, key=lambda run: run.inertia)


def _seed(X: Array, norms: Array, k: int, rng: np.random.Generator) -> Array:
    """k-means++: draw each centre with probability proportional to its squared distance from the others."""
    chosen = [int(rng.integers(len(X)))]
    nearest = np.full(len(X), np.inf)
    for _ in progress(range(k - 1), "k-means++"):
        r2 = norms - 2 * (X @ X[chosen[-1]]) + norms[chosen[-1]]
        nearest = np.clip(r2, np.finfo(float).tiny, nearest)  # round-off can dip below 0
        totals = np.cumsum(nearest)  # lay the distances end to end, and pick a point along them
        chosen.append(int(np.searchsorted(totals, rng.random() * totals[-1])))
    return X[chosen]


def _nearest(X: Array, norms: Array, c: Array) -> tuple[Array, Array]:
    """Return each row's nearest centre, and r^2 = |x|^2 - 2 x.c + |c|^2 to it."""
    labels, r2 = np.empty(len(X), dtype=int), norms.copy()
    minus_2c, c2 = -2 * c.T.copy(), np.sum(c**2, axis=1)
    for rows in lloyd.blocks(X, len(c)):
        scores = X[rows] @ minus_2c
        scores += c2  # |x|^2 is the same for every centre
        labels[rows] = scores.argmin(axis=1)
        r2[rows] += scores[np.arange(len(scores)), labels[rows]]
    return labels, r2
