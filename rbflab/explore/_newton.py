"""A cross-entropy readout for lesson 3's spikes, on which L-BFGS is too slow to be a fair test."""

import numpy as np
from scipy import linalg, special

from rbflab._types import Array

_MAX_STEPS = 80
_MIN_GAIN = 1e-6  # stop once a step lowers the loss by less than this fraction
_DAMPING = 1e-8  # the Hessian is singular, since adding one number to every output changes no probability
_FAINT = 1e-60  # below this a factor counts as 0: products that underflow are slow


def newton_logistic(H: Array, Y: Array, bias: bool = True) -> tuple[Array, Array]:
    """Minimise the cross-entropy of softmax(H W + w0), with no ridge. The columns' sizes do not matter."""
    peaks = H.max(axis=0)
    A = np.column_stack([H / peaks, np.ones(len(H))]) if bias else H / peaks
    W, AA = np.zeros((A.shape[1], Y.shape[1])), _products(A * (A > _FAINT))

    def loss(W: Array) -> float:
        return -np.sum(Y * special.log_softmax(A @ W, axis=1))

    E = loss(W)
    for _ in range(_MAX_STEPS):
        before, step = E, _newton_step(A, AA, Y, W)
        for halvings in range(30):
            trial = W - step / 2**halvings
            if (tried := loss(trial)) < before:
                W, E = trial, tried
                break
        if before - E < _MIN_GAIN * before:
            break
    return W[: len(peaks)] / peaks[:, None], W[-1] if bias else np.zeros(Y.shape[1])


def _newton_step(A: Array, AA: Array, Y: Array, W: Array) -> Array:
    """Return inv(Hessian) gradient. Block (j, l) of the Hessian is A' diag(p_j ([j = l] - p_l)) A."""
    P = special.softmax(A @ W, axis=1)
    gradient = (P - Y).T @ A
    (C, K), P = gradient.shape, P * (P > _FAINT)
    sums = (np.hstack([P, _products(P)]).T @ AA)[:, _places(K)]
    same_class = linalg.block_diag(*sums[:C])
    hessian = same_class - sums[C:][_places(C)].swapaxes(1, 2).reshape(C * K, C * K)
    scale = np.sqrt(same_class.diagonal()) + _FAINT
    balanced = hessian / np.outer(scale, scale) + _DAMPING * np.eye(len(scale))
    return (np.linalg.solve(balanced, gradient.ravel() / scale) / scale).reshape(gradient.shape).T


def _products(A: Array) -> Array:
    """The product of each pair of columns. The Hessian is symmetric, so one order is enough."""
    return np.hstack([A[:, [i]] * A[:, i:] for i in range(A.shape[1])])


def _places(n: int) -> Array:
    """Where _products puts the product of columns i and j, (n, n)."""
    places, (i, j) = np.empty((n, n), dtype=int), np.triu_indices(n)
    places[i, j] = places[j, i] = np.arange(len(i))
    return places
