"""The readout f = H W + w0, and ways to find it.

Each takes H (N, K) and targets Y (N, C), and returns W (K, C) and w0 (C,). Without the bias, w0 is zero.
With class_weights (C,) and a one-hot Y, each row's error counts as many times as its class's weight.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import log_softmax

from rbflab._checks import arguments
from rbflab._numerics import solvers
from rbflab._numerics.limits import needs_blocks
from rbflab._types import Array
from rbflab.layer import GaussianLayer


class Readout(NamedTuple):
    """How a network finds its W and w0."""

    kind: str  # "least_squares" or "logistic"
    bias: bool = True
    ridge: float | None = None  # None, until it has been chosen
    class_weights: Array | None = None


def normal_equations(H: Array, Y: Array, bias: bool = True) -> tuple[Array, Array]:
    """W = inv(H'H) H'Y, exactly as written. H'H squares the condition number: prefer least_squares."""
    H, Y = arguments.design(H, Y)
    H = _with_ones(H, bias)
    try:
        W = np.linalg.inv(H.T @ H) @ H.T @ Y
    except np.linalg.LinAlgError:
        raise np.linalg.LinAlgError("H'H is singular. Use least_squares, which needs no inverse.") from None
    return _split(W, bias)


def least_squares(
    H: Array, Y: Array, bias: bool = True, ridge: float = 0.0, class_weights: Array | None = None
) -> tuple[Array, Array]:
    """Minimise |H W + w0 - Y|^2 + ridge |W|^2.

    With a ridge, solve (H'H + ridge I) W = H'Y. With none, W = pinv(H) Y, which needs no inverse of H'H.
    """
    H, Y = arguments.design(H, Y, ridge)
    H = _with_ones(H, bias)
    if class_weights is not None:
        root = np.sqrt(solvers.row_weights(Y, class_weights))
        H, Y = root * H, root * Y
    if ridge > 0:
        ridge_I = np.diag(_penalty(H.shape[1], bias, ridge))  # ridge * I, but with 0 for the bias
        W = solvers.solve(H.T @ H + ridge_I, H.T @ Y)
    else:
        peaks = solvers.column_peaks(H)  # divided by its peak, a faint column is not mistaken for round-off
        W = solvers.pinv_times(H / peaks, Y) / peaks[:, None]
    return _split(W, bias)


def logistic(
    H: Array, Y: Array, bias: bool = True, ridge: float = 1e-2, class_weights: Array | None = None
) -> tuple[Array, Array]:
    """Minimise the cross-entropy of softmax(H W + w0), plus ridge |W|^2 / 2, by up to 300 steps of L-BFGS."""
    H, Y = arguments.design(H, Y, ridge)
    H = _with_ones(H, bias)
    penalty = _penalty(H.shape[1], bias, ridge)[:, None]
    weights = solvers.row_weights(Y, class_weights)

    def loss(W: Array) -> tuple[float, Array]:
        E, dE_df = cross_entropy(H @ W, Y, weights)
        dE_dW = (dE_df.T @ H).T
        return E + np.sum(penalty * W**2) / 2, dE_dW + penalty * W

    (W,) = solvers.minimize(loss, [np.zeros((H.shape[1], Y.shape[1]))], steps=300)
    return _split(W, bias)


def squared_error(f: Array, Y: Array, weights: Array) -> tuple[float, Array]:
    """Return E and dE/df."""
    return np.sum(weights * (f - Y) ** 2) / 2, weights * (f - Y)


def cross_entropy(f: Array, Y: Array, weights: Array) -> tuple[float, Array]:
    """Return E and dE/df, for the probabilities p = softmax(f)."""
    log_p = log_softmax(f, axis=1)
    return -np.sum(weights * Y * log_p), weights * (np.exp(log_p) - Y)


def solve(layer: GaussianLayer, X: Array, Y: Array, readout: Readout) -> tuple[Array, Array]:
    """Return W and w0 for a fitted layer, with its kernels held still."""
    kind, bias, ridge, class_weights = readout
    K, ridge = len(layer.sigma_), ridge or 0.0
    if kind == "logistic":
        return logistic(layer.transform(X), Y, bias, ridge, class_weights)
    if ridge == 0 or not needs_blocks(X, K):
        return least_squares(layer.transform(X), Y, bias, ridge, class_weights)
    HH, HY = solvers.products(layer.transform, X, Y, K, bias, class_weights)  # sums, so H is never held whole
    HH[np.diag_indices_from(HH)] += _penalty(len(HH), bias, ridge)
    return _split(solvers.solve(HH, HY), bias)


def target_units(Y: Array) -> Array:
    """Each target's spread (C,). Errors are divided by it before they are added, so that no units matter."""
    size = np.where(Y.any(axis=0), np.abs(Y).max(axis=0), 1)  # dividing by it keeps the squares finite
    return np.where(np.ptp(Y, axis=0) > 0, size * (Y / size).std(axis=0), size)


def _with_ones(H: Array, bias: bool) -> Array:
    """The bias is the weight of one more kernel that always answers 1."""
    return np.column_stack([H, np.ones(len(H))]) if bias else H


def _split(W: Array, bias: bool) -> tuple[Array, Array]:
    return (W[:-1], W[-1]) if bias else (W, np.zeros(W.shape[1]))


def _penalty(columns: int, bias: bool, ridge: float) -> Array:
    """The ridge of each weight. The bias has none."""
    return np.append(np.full(columns - 1, ridge), 0 if bias else ridge)
