"""Where the kernels go: k-means, on all rows at once or within each class."""

from dataclasses import dataclass
from numbers import Integral

import numpy as np
from scipy import sparse
from sklearn.utils import check_array, check_X_y

from rbflab._budget import progress, require_memory, row_blocks
from rbflab._types import Array

_MAX_ITERATIONS = 100
_MIN_GAIN = 1e-4  # stop once an iteration lowers the inertia by less than this fraction


@dataclass(frozen=True, repr=False)
class Clustering:
    """What k-means found. No cluster is empty, and each centre is the mean of its rows."""

    centers: Array  # (K, D)
    labels: Array  # (N,), the cluster of each row
    inertia: float  # the sum of squared distances from the rows to their centres
    history: list[Array]  # the centres at the start and after each iteration

    def __repr__(self) -> str:
        return f"Clustering({len(self.centers)} centers, inertia={self.inertia:.4g})"


def kmeans(X: Array, k: int, random_state: int | None = 0) -> Clustering:
    """Split the rows of X (N, D) into k clusters by Lloyd's algorithm, started with k-means++."""
    X = check_array(X, dtype=np.float64, estimator="kmeans", input_name="X")
    _check_k(k, X)
    require_memory(20 * k * X.shape[1], f"The history of {k:,} centres", "Lower k, or use fewer columns.")
    mean = X.mean(axis=0)
    X = X - mean  # |x|^2 - 2 x.c + |c|^2 loses digits far from the origin
    norms = np.einsum("nd,nd->n", X, X)

    history = [_seed(X, norms, k, np.random.default_rng(random_state))]
    previous = np.inf
    for _ in progress(range(_MAX_ITERATIONS), "k-means"):
        labels, distances = _assign(X, norms, history[-1])
        _refill_empty(labels, distances, k)
        history.append(_means(X, labels, k))
        if distances.sum() >= previous * (1 - _MIN_GAIN):
            break
        previous = distances.sum()

    inertia = sum(np.sum((X[rows] - history[-1][labels[rows]]) ** 2) for rows in row_blocks(*X.shape))
    return Clustering(history[-1] + mean, labels, float(inertia), [centers + mean for centers in history])


def kmeans_per_class(X: Array, y: Array, k: int, random_state: int | None = 0) -> Array:
    """Return the labels (N,) of k clusters, none of which mixes classes. Larger classes get more."""
    X, y = check_X_y(X, y, dtype=np.float64, estimator="kmeans_per_class")
    _check_k(k, X)
    members = [np.flatnonzero(y == label) for label in np.unique(y)]
    if k < len(members):
        raise ValueError(
            f"k={k} cannot give each of {len(members)} classes a kernel. Use k >= {len(members)}."
        )

    sizes = np.array([len(rows) for rows in members])
    room = np.array([_count_distinct(X[rows], k) for rows in members])
    shares = np.ones(len(members), dtype=int)
    for _ in range(k - len(members)):  # the next kernel goes to the class with the most rows per kernel
        shares[np.argmax(sizes / shares * (shares < room))] += 1

    labels = np.empty(len(X), dtype=int)
    for j in progress(range(len(members)), "k-means per class"):
        labels[members[j]] = shares[:j].sum() + kmeans(X[members[j]], shares[j], random_state).labels
    return labels


def _seed(X: Array, norms: Array, k: int, rng: np.random.Generator) -> Array:
    """k-means++: draw each centre with probability proportional to its squared distance from the others."""
    chosen = [int(rng.integers(len(X)))]
    nearest = np.full(len(X), np.inf)
    for _ in progress(range(k - 1), "k-means++"):
        distances = norms - 2 * (X @ X[chosen[-1]]) + norms[chosen[-1]]
        nearest = np.clip(distances, np.finfo(float).tiny, nearest)  # round-off can dip below 0
        chosen.append(rng.choice(len(X), p=nearest / nearest.sum()))
    return X[chosen]


def _assign(X: Array, norms: Array, centers: Array) -> tuple[Array, Array]:
    """Return each row's nearest centre and its squared distance, |x|^2 - 2 x.c + |c|^2."""
    labels, distances = np.empty(len(X), dtype=int), norms.copy()
    for rows in row_blocks(len(X), len(centers)):
        scores = X[rows] @ (-2 * centers.T)
        scores += np.sum(centers**2, axis=1)
        labels[rows] = scores.argmin(axis=1)
        distances[rows] += scores[np.arange(len(scores)), labels[rows]]
    return labels, distances.clip(min=0)


def _refill_empty(labels: Array, distances: Array, k: int) -> None:
    """Give each empty cluster the worst-served row that another cluster can spare."""
    for empty in np.flatnonzero(np.bincount(labels, minlength=k) == 0):
        spare = np.bincount(labels)[labels] > 1
        labels[np.argmax(np.where(spare, distances, -1))] = empty


def _means(X: Array, labels: Array, k: int) -> Array:
    """c_k = the mean of the rows labelled k, for all k in one sparse product."""
    membership = sparse.csc_array((np.ones(len(X)), labels, np.arange(len(X) + 1)), shape=(k, len(X)))
    return membership @ X / np.bincount(labels)[:, None]


def _count_distinct(X: Array, enough: int) -> int:
    """Count the distinct rows of X, stopping at `enough`."""
    seen = set()
    for row in X:
        seen.add((row + 0.0).tobytes())  # adding 0 turns -0.0 into 0.0
        if len(seen) == enough:
            break
    return len(seen)


def _check_k(k: int, X: Array) -> None:
    if not isinstance(k, Integral) or k < 1:
        raise ValueError(f"k counts the kernels, so use a whole number of 1 or more, not {k!r}.")
    if (distinct := _count_distinct(X, k)) < k:
        raise ValueError(
            f"k={k} is more than the {distinct} distinct rows of X (n_samples={len(X)}). "
            f"Use k <= {distinct}, or more data."
        )
