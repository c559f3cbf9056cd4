"""Linear systems, eigenvectors and L-BFGS, each with its guard against round-off or size."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext, suppress
from functools import partial
from typing import Any

import numpy as np
from scipy import linalg, optimize
from scipy.linalg import blas, lapack

from rbflab._checks import arguments
from rbflab._checks.memory import require_memory
from rbflab._numerics.cores import one_blas_thread
from rbflab._numerics.limits import is_slow, progress, row_blocks, sum_by_rows
from rbflab._types import Array


def column_peaks(H: Array) -> Array:
    """The largest size in each column, or 1 where that is so small that a weight could overflow."""
    peaks = np.abs(H).max(axis=0)
    return np.where(peaks < 1e-250, 1, peaks)


def solve(A: Array, B: Array) -> Array:
    """Return W such that A W = B, for A = H'H + ridge I, which is symmetric and positive definite."""
    arguments.finite(A)
    try:
        with one_blas_thread() if len(A) < 2500 else nullcontext():  # only a large A gains from threads
            return linalg.cho_solve(linalg.cho_factor(A), B)
    except linalg.LinAlgError:
        raise ValueError("The ridge is lost in round-off. Use a larger ridge, or ridge=0.") from None


def pinv_times(H: Array, Y: Array) -> Array:
    """Return pinv(H) Y. Elimination is enough for a large, well-conditioned H that is square or tall."""
    N, K = H.shape
    if K - N in (0, 1) and N > 500:  # square, but for its column of ones
        LU, pivots, _ = lapack.dgetrf(H[:, :N])
        if lapack.dgecon(LU, np.linalg.norm(H[:, :N], 1))[0] > 1e-14:  # 1 / the condition number
            W, v = (linalg.lu_solve((LU, pivots), part) for part in (Y, H[:, N:]))
            w0 = v.T @ W / (1 + np.sum(v**2))  # every (W - v w0, w0) fits, and this is the shortest
            return np.vstack([W - v @ w0, w0])
        if 100 * Y.shape[1] < N and np.allclose(H[:, :N].sum(axis=0), H[:, :N].sum(axis=1)):  # symmetric
            with suppress(linalg.LinAlgError):
                W = _pinv_in_subspace(H, Y)
                if np.all(abs(H @ W - Y) < 5e-5 * np.ptp(Y, axis=0)):  # half the miss that brings a warning
                    return W
    if 50 < K < N / 2:
        A = _drop_negligible(H)
        HH = A.T @ A
        if (v := np.linalg.eigvalsh(HH))[0] > 1e-10 * v[-1]:
            W = np.linalg.solve(HH, A.T @ Y)
            return W + np.linalg.solve(HH, A.T @ (Y - A @ W))  # this wins back the precision that H'H lost
    return np.linalg.lstsq(H, Y)[0]


def _pinv_in_subspace(H: Array, Y: Array) -> Array:
    """Return nearly pinv(H) Y, for H = [S, 1] with a symmetric S, from an SVD of only a few columns.

    pinv drops the singular values under a cut. W then lies very near the span of R B, R R B, and so on,
    for R = inv(S + cut I) and B = [Y, 1]. Only noise in Y, which S cannot fit, leads it away from there.
    """
    (N, K), Q, B = H.shape, np.empty((len(H), 0)), np.hstack([Y, np.ones((len(H), 1))])
    rcond = K * np.finfo(float).eps
    cut = rcond * np.linalg.norm(H.sum(axis=0)) / np.sqrt(N)  # about rcond times the largest singular value
    L = linalg.cho_factor((H[:, :N] + np.diag(np.full(N, cut))).T, lower=True, overwrite_a=True)[0]
    for _ in range(24):
        for _ in range(2):  # once leaves too much round-off
            B = np.linalg.qr(B - Q @ (Q.T @ B))[0]
        Q = np.hstack([Q, B])
        B = np.column_stack([blas.dtrsv(L, blas.dtrsv(L, b, lower=True), lower=True, trans=1) for b in B.T])
    Q = linalg.block_diag(Q, np.eye(K - N))
    return Q @ np.linalg.lstsq(H @ Q, Y, rcond)[0]


def row_weights(Y: Array, class_weights: Array | None) -> Array:
    """How much each row counts (N, 1): as much as its class in the one-hot Y, or 1."""
    return np.ones((len(Y), 1)) if class_weights is None else Y @ class_weights[:, None]


def ridge_path(
    H: Array, Y: Array, H_new: Array, bias: bool, ridges: Array, class_weights: Array | None
) -> Array:
    """Return H_new W + w0 for each ridge's least squares, (ridges, rows, C)."""
    weights = row_weights(Y, class_weights)
    h_mean, y_mean = (bias * weights.T @ part / weights.sum() for part in (H, Y))  # to fit w0 is to centre
    A, B = _drop_negligible(H) - h_mean, np.sqrt(weights) * (Y - y_mean)
    if class_weights is not None:
        A *= np.sqrt(weights)
    wide = len(A) < A.shape[1]  # then inv(A'A + ridge I) A' = A' inv(A A' + ridge I) is the smaller system
    AA = A @ A.T if wide else A.T @ A
    arguments.finite(AA)
    B, new = (B, (H_new - h_mean) @ A.T) if wide else (A.T @ B, H_new - h_mean)
    return np.tensordot(new, _solve_each(AA, B, ridges), 1).swapaxes(0, 1) + y_mean


def _solve_each(A: Array, B: Array, ridges: Array) -> Array:
    """Return inv(A + ridge I) B for each ridge, (K, ridges, C), from one decomposition A = Q T Q'."""
    K = len(A)
    if not is_slow((K - 1) ** 3) or ridges.min() < 1e-13 * A.trace():
        v, Q = np.linalg.eigh(A)  # T is diagonal
        v = v.clip(min=1e-15 * v.max())  # anything smaller is round-off
        return np.tensordot(Q, Q.T @ B / (v + ridges[:, None])[:, :, None], (1, 1))

    # A tridiagonal T takes a third of the time. Q is kept as reflections, which leave the first row alone.
    with one_blas_thread():
        packed, diagonal, beside, tau, _ = lapack.dsytrd(A.T, lower=True, lwork=32 * K)
        times_Q = partial(lapack.dormqr, "L", a=np.asfortranarray(packed[1:, :-1]), tau=tau, lwork=64 * K)
        QB = np.vstack([B[:1], times_Q("T", c=B[1:])[0]])
        Z = np.hstack([lapack.dptsv(diagonal + ridge, beside, QB)[2] for ridge in ridges])
        return np.vstack([Z[:1], times_Q("N", c=Z[1:])[0]]).reshape(K, len(ridges), -1)


def products(
    activate: Callable[[Array], Array], X: Array, Y: Array, K: int, bias: bool, class_weights: Array | None
) -> list[Array]:
    """Return H'H and H'Y for H = activate(X), with its column of ones, and never hold H whole."""

    def of_block(X: Array, Y: Array) -> tuple[Array, Array, Array]:
        H, root = _drop_negligible(np.asarray(activate(X))), np.sqrt(row_weights(Y, class_weights))
        if class_weights is not None:
            H = root * H
        Z = np.hstack([root, root * Y])  # the ones go beside Y, since beside H they would cost a copy of it
        return H.T @ H, H.T @ Z, root.T @ Z

    HH, HZ, Z_sums = sum_by_rows(of_block, X, Y, K, "readout")
    if not bias:
        return [HH, HZ[:, 1:]]
    HZ = np.vstack([HZ, Z_sums])
    return [np.block([[HH, HZ[:-1, :1]], [HZ[:, 0]]]), HZ[:, 1:]]


def _drop_negligible(H: Array) -> Array:
    """Return H with 0 for the far tails of its bumps. Their products underflow, which is ten times slower."""
    if not 0 <= H.min() < 1e-150:
        return H
    negligible = 1e-100 * H.max()
    return np.where(np.less(H, negligible), 0, H)


def large_principal_axes(X: Array, mean: Array, n: int) -> Array:
    """principal_axes' P (D, n), in blocks. A wide table takes the SVD, whose cost is linear in D."""
    N, D = X.shape
    wide = 2 * max(N, n) < D
    require_memory(3 * D * (max(N, n) if wide else D), f"PCA on {D:,} columns", "Use n_components=None.")
    if wide:  # rows of zeros change no direction, and make sure that there are n of them
        centred = np.pad(X - mean, [(0, max(0, n - N)), (0, 0)])
        return np.linalg.svd(centred.T, full_matrices=False)[0][:, :n].copy()
    blocks = (X[rows] - mean for rows in row_blocks(N, 2 * D))
    return np.linalg.eigh(sum(A.T @ A for A in blocks))[1][:, ::-1][:, :n].copy()


def minimize(
    loss: Callable[..., Sequence[Any]],
    start: Sequence[Array],
    steps: int,
    units: Sequence[float] | float = 1.0,
    **options: float,
) -> list[Array]:
    """Return the arrays that L-BFGS finds in up to so many steps. loss(*arrays) is E, then each gradient.

    Each array is counted in its own unit: L-BFGS is quickest when a step of 1 matters as much in each.
    """
    sizes, failed = [array.size for array in start], False
    unit = np.repeat(np.broadcast_to(units, len(start)), sizes)

    def unpack(theta: Array) -> list[Array]:
        parts = np.split(theta * unit, np.cumsum(sizes)[:-1])
        return [part.reshape(array.shape) for part, array in zip(parts, start, strict=True)]

    def flat_loss(theta: Array) -> tuple[float, Array]:
        nonlocal failed
        E, *gradients = loss(*unpack(theta))
        gradient = np.concatenate([np.ravel(part) for part in gradients]) * unit
        failed = not np.isfinite(E + gradient @ gradient)
        return E, gradient

    theta = np.concatenate([array.ravel() for array in start]) / unit
    ticks = iter(progress(range(steps), "L-BFGS"))
    with np.errstate(all="ignore"), one_blas_thread():  # a trial step may overflow, and be taken back
        found = optimize.minimize(
            flat_loss,
            theta,
            jac=True,
            method="L-BFGS-B",
            callback=lambda _: next(ticks, None),
            options={"maxiter": steps, **options},
        )
    if failed or not np.isfinite(found.x).all():
        raise ValueError(
            "The optimiser ended in NaN or infinity: some numbers were too large or too small for a float. "
            "Scale the inputs and the targets, for example with StandardScaler, or use a larger ridge."
        )
    return unpack(found.x)
