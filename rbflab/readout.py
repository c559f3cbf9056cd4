"""The readout f = H W + w0, and ways to find it.

Each takes H (N, K) and one-hot Y (N, C), and returns W (K, C) and w0 (C,). Without the bias, w0 is zero.
"""

from collections.abc import Iterable

import numpy as np
from scipy import linalg, optimize, special
from sklearn.utils import check_X_y

from rbflab._budget import require_memory
from rbflab._types import Array


def normal_equations(H: Array, Y: Array, bias: bool = True) -> tuple[Array, Array]:
    """W = inv(H'H) H'Y, to the letter. H'H squares the condition number: prefer least_squares."""
    H, Y = _checked(H, Y)
    H = _with_ones(H, bias)
    try:
        return _split(np.linalg.inv(H.T @ H) @ H.T @ Y, bias)
    except np.linalg.LinAlgError:
        raise np.linalg.LinAlgError("H'H is singular. Use least_squares, which needs no inverse.") from None


def least_squares(H: Array, Y: Array, bias: bool = True, ridge: float = 0.0) -> tuple[Array, Array]:
    """Minimise |H W + w0 - Y|^2 + ridge |W|^2."""
    H, Y = _checked(H, Y)
    if ridge != 0:
        return _ridge([(H, Y)], bias, ridge)
    H = _with_ones(H, bias)
    peaks = np.abs(H).max(axis=0)  # rescaled, a faint column is not mistaken for round-off
    peaks[peaks < 1e-250] = 1  # so faint that its weight could overflow
    return _split(np.linalg.lstsq(H / peaks, Y)[0] / peaks[:, None], bias)


def logistic(H: Array, Y: Array, bias: bool = True, ridge: float = 1e-2) -> tuple[Array, Array]:
    """Minimise the cross-entropy of softmax(H W + w0), plus ridge |W|^2 / 2, by up to 300 steps of L-BFGS."""
    H, Y = _checked(H, Y)
    _check_ridge(ridge)
    H = _with_ones(H, bias)
    penalty = _penalty(H.shape[1], bias, ridge)[:, None]

    def loss_and_gradient(flat: Array) -> tuple[float, Array]:
        W = flat.reshape(-1, Y.shape[1])
        log_p = special.log_softmax(H @ W, axis=1)
        loss = -np.sum(Y * log_p) + np.sum(penalty * W**2) / 2
        return loss, (((np.exp(log_p) - Y).T @ H).T + penalty * W).ravel()

    start = np.zeros(H.shape[1] * Y.shape[1])
    found = optimize.minimize(loss_and_gradient, start, jac=True, method="L-BFGS-B", options={"maxiter": 300})
    return _split(found.x.reshape(-1, Y.shape[1]), bias)


def _ridge(blocks: Iterable[tuple[Array, Array]], bias: bool, ridge: float) -> tuple[Array, Array]:
    """Solve (H'H + ridge I) W = H'Y. Both products are sums over rows, so H may arrive in blocks."""
    _check_ridge(ridge)
    HH: Array = np.zeros(())
    HY: Array = np.zeros(())
    for H, Y in blocks:
        H = _with_ones(H, bias)
        HH, HY = HH + H.T @ H, HY + H.T @ Y
    _check_finite(HH)
    HH[np.diag_indices_from(HH)] += _penalty(len(HH), bias, ridge)
    try:
        return _split(linalg.cho_solve(linalg.cho_factor(HH), HY), bias)
    except linalg.LinAlgError:
        raise ValueError(f"ridge={ridge:g} is lost in round-off. Use a larger ridge, or ridge=0.") from None


def _with_ones(H: Array, bias: bool) -> Array:
    """The bias is the weight of one more kernel that always answers 1."""
    return np.column_stack([H, np.ones(len(H))]) if bias else H


def _split(W: Array, bias: bool) -> tuple[Array, Array]:
    return (W[:-1], W[-1]) if bias else (W, np.zeros(W.shape[1]))


def _penalty(columns: int, bias: bool, ridge: float) -> Array:
    """The ridge of each weight. The bias goes free."""
    return np.append(np.full(columns - 1, ridge), 0 if bias else ridge)


def _check_ridge(ridge: float) -> None:
    if not 0 <= ridge < np.inf:
        raise ValueError(f"ridge is a penalty, so use a finite number of 0 or more, not {ridge!r}.")


def _checked(H: Array, Y: Array) -> tuple[Array, Array]:
    if np.ndim(Y) != 2:
        raise ValueError("Y needs one column per class. For labels y in 0..C-1, pass np.eye(C)[y].")
    _check_finite(H)
    H, Y = check_X_y(H, Y, dtype=np.float64, multi_output=True)
    require_memory(3 * H.shape[1] ** 2, f"H'H for {H.shape[1]:,} kernels", "Use fewer kernels.")
    return H, Y


def _check_finite(H: Array) -> None:
    if not np.isfinite(H).all():
        raise ValueError("H holds inf or NaN, as densities do when they overflow. Normalise the kernels.")
