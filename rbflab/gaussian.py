"""Gaussian kernels in log space.

    M(x)       = (x - c)' inv(Sigma) (x - c), the squared Mahalanobis distance
    log N(x)   = -1/2 (M(x) + log det Sigma + D log 2 pi)

Only inv(Sigma) and log det Sigma appear there, so those are what a kernel stores, in one form for all shapes:

    inv(Sigma) = diag(p) + sign * F F'

Spherical and diagonal kernels have no F. For a full covariance, see _invert_full.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.linalg import blas, lapack
from sklearn.utils import check_array, check_X_y

from rbflab._budget import BLOCK_FLOATS, progress, require_memory, row_blocks
from rbflab._types import Array


class _Factor(NamedTuple):
    columns: Array  # the columns of X that F acts on
    F: Array  # (len(columns), rank); upper triangular when sign is +1
    sign: int


@dataclass(frozen=True, repr=False)
class Kernels:
    """K Gaussians in D dimensions, as made by estimate_kernels."""

    centers: Array  # (K, D)
    log_dets: Array  # (K,), log det Sigma_k
    _p: Array  # (K, D)
    _factors: list[_Factor]  # one per kernel, or none at all

    def __repr__(self) -> str:
        return "Kernels(K={}, D={})".format(*self.centers.shape)

    def mahalanobis(self, X: Array) -> Array:
        """Return M (N, K), the squared Mahalanobis distance from each row of X (N, D) to each kernel."""
        X = check_array(X, dtype=np.float64, input_name="X")
        K, D = self.centers.shape
        if X.shape[1] != D:
            raise ValueError(f"X has {X.shape[1]} columns but the kernels have {D}. Pass an (N, {D}) array.")
        require_memory(len(X) * K, f"M for {len(X):,} rows and {K:,} kernels", "Pass fewer rows at a time.")
        if len(blocks := row_blocks(len(X), D)) > 1:
            return np.vstack([self.mahalanobis(X[rows]) for rows in blocks])
        origin = self.centers.mean(axis=0)  # multiplying the square out loses digits far from the origin
        X, C = X - origin, self.centers - origin
        if self._factors and min(K, 100) >= D and K * D**2 <= 2 * BLOCK_FLOATS:
            M = _multiplied_out(X, C, self._precisions)
        else:
            times = _scipy_matmul if self._factors else np.matmul
            M = times(X**2, self._p.T)  # the diagonal part, sum of p (x - c)^2, multiplied out
            M -= times(X, (2 * self._p * C).T)
            M += np.sum(self._p * C**2, axis=1)
            XT = np.ascontiguousarray(X.T) if self._factors else X.T  # so that picking columns is quick
            for k, (columns, F, sign) in enumerate(self._factors):
                d = XT[columns]
                d -= C[k, columns, None]
                z = blas.dtrmm(1.0, F, d.T, side=1, overwrite_b=True) if sign > 0 else blas.dgemm(1.0, d.T, F)
                M[:, k] += sign * np.einsum("nr,nr->n", z, z)  # z = (x - c) F
        return M.clip(min=0, out=M)

    def log_density(self, X: Array, width: float = 1.0) -> Array:
        """Return log N(x; c_k, width^2 Sigma_k), shape (N, K)."""
        D = self.centers.shape[1]
        return -0.5 * (self.mahalanobis(X) / width**2 + (self.log_dets + D * np.log(2 * np.pi * width**2)))

    def covariance(self, k: int) -> Array:
        """Return Sigma_k (D, D), with reg included."""
        D = self.centers.shape[1]
        require_memory(3 * D**2, f"A covariance of {D:,} columns", "Project onto fewer columns first.")
        return np.linalg.inv(self._precision(k))

    def rescaled(self, mu: Array, sigma: Array) -> "Kernels":
        """Return the same kernels for X = mu + sigma * x: c -> mu + sigma * c and Sigma -> S Sigma S."""
        return Kernels(
            mu + sigma * self.centers,
            self.log_dets + np.sum(np.log(sigma**2)),
            self._p / sigma**2,
            [_Factor(columns, F / sigma[columns, None], sign) for columns, F, sign in self._factors],
        )

    @cached_property
    def _precisions(self) -> Array:
        return np.array([self._precision(k) for k in range(len(self.centers))])

    def _precision(self, k: int) -> Array:
        P = np.diag(self._p[k])
        if self._factors:
            columns, F, sign = self._factors[k]
            P[np.ix_(columns, columns)] += sign * F @ F.T
        return P


def estimate_kernels(X: Array, labels: Array, shape: str = "full", reg: float = 0.0) -> Kernels:
    """Fit one Gaussian to each group of rows that share a label, in the labels' sorted order.

    c_k is the group's mean. Sigma_k is its covariance (divided by N_k) plus reg * I. Shape "diagonal"
    keeps only the variances, and "spherical" only their mean.
    """
    X, labels = check_X_y(X, labels, dtype=np.float64, estimator="estimate_kernels")
    if shape not in _SHAPES:
        raise ValueError(f"Unknown shape {shape!r}. Use one of {', '.join(map(repr, _SHAPES))}.")
    if not 0 <= reg < np.inf:
        raise ValueError(f"reg is a variance, so use a finite number of 0 or more, not {reg!r}.")
    names, sizes = np.unique(labels, return_counts=True)
    fitted, room = [], np.empty((sizes.max(), X.shape[1]))  # reused, since fresh memory is slow
    for k in progress(range(len(names)), "kernels"):
        points = X.take(np.flatnonzero(labels == names[k]), axis=0, out=room[: sizes[k]], mode="clip")
        varies = np.any(points != points[0], axis=0)
        A = points.take(np.flatnonzero(varies), axis=1, mode="clip")  # "clip" only saves a check
        center = points[0].copy()  # exact in a constant column
        center[varies] = A.mean(axis=0)
        A -= center[varies]
        fitted.append((center, *_SHAPES[shape](A, varies, reg)))
    centers, log_dets, p, factors = zip(*fitted, strict=True)
    return Kernels(np.array(centers), np.array(log_dets), np.array(p), [f for f in factors if f])


# A holds a group's centred points, in only the columns where varies (D,) is true.
# Each shape turns it into log det Sigma, p and the factor.
_Inverse = tuple[float, Array, _Factor | None]


def _invert_spherical(A: Array, varies: Array, reg: float) -> _Inverse:
    n, D = len(A), len(varies)
    return _invert_variances(np.full(D, np.sum(A**2) / (n * D) + reg))


def _invert_diagonal(A: Array, varies: Array, reg: float) -> _Inverse:
    variances = np.zeros(len(varies))
    variances[varies] = np.mean(A**2, axis=0)
    return _invert_variances(variances + reg)


def _invert_variances(variances: Array) -> _Inverse:
    if np.any(variances == 0):
        raise _singular()
    return np.sum(np.log(variances)), 1 / variances, None


def _invert_full(A: Array, varies: Array, reg: float) -> _Inverse:
    """Invert Sigma = A'A / n + reg * I. Columns that never vary need only p = 1 / reg."""
    n, D, columns = len(A), len(varies), np.flatnonzero(varies)
    rank = min(n, len(columns))
    if reg == 0 and (len(columns) < D or n <= D):
        raise _singular()
    p = np.full(D, 1 / reg if reg else 0.0)
    if rank == 0:
        return D * np.log(reg), p, _Factor(np.array([0]), np.zeros((1, 1)), +1)
    if n > len(columns):  # Sigma = U'U, so inv(Sigma) = F F' with F = inv(U)
        F, log_det = _inverse_root(blas.dsyrk(1 / n, A.T), reg)
        p[columns], sign = 0, +1
    else:  # few points: Woodbury's identity needs only the small n x n matrix A A' / n
        root, log_det = _inverse_root(blas.dsyrk(1 / n, A.T, trans=True), reg)
        F, sign = blas.dtrmm(1 / np.sqrt(n * reg), root, A.T, side=1), -1
    return log_det + ((D - rank) * np.log(reg) if reg else 0), p, _Factor(columns, F, sign)


def _inverse_root(S: Array, reg: float) -> tuple[Array, float]:
    """Return inv(U) and log det(U'U) for the Cholesky factor U'U = S + reg * I. Overwrites S."""
    variances = S.diagonal() + reg
    np.fill_diagonal(S, variances)
    U, failed = lapack.dpotrf(S, overwrite_a=True)
    if failed or np.any(U.diagonal() ** 2 < 1e-13 * variances):  # round-off can hide a zero pivot
        raise _singular()
    return lapack.dtrtri(U)[0], 2 * np.sum(np.log(U.diagonal()))


def _singular() -> ValueError:
    return ValueError(
        "A covariance is singular: along some direction, a kernel's points do not vary. "
        "Use a larger reg (0.05 suits pixels in [0, 1])."
    )


def _scipy_matmul(A: Array, B: Array) -> Array:
    """A @ B. NumPy and SciPy each keep their own threads, and changing from one to the other is slow."""
    return blas.dgemm(1.0, B.T, A.T).T


def _multiplied_out(X: Array, C: Array, P: Array) -> Array:
    """M = x'Px - 2 x'Pc + c'Pc for precisions P (K, D, D).

    x'Px is linear in the products x_i x_j, so many small kernels cost one matrix product and no loop.
    """
    i, j = np.triu_indices(X.shape[1])
    weights = P[:, i, j] * np.where(i == j, 1, 2)
    Pc = np.einsum("kij,kj->ki", P, C)
    M = X @ (-2 * Pc.T) + np.sum(Pc * C, axis=1)
    for rows in row_blocks(len(X), len(i)):
        x = np.ascontiguousarray(X[rows].T)
        M[rows] += (weights @ np.vstack([x[d] * x[d:] for d in range(len(x))])).T
    return M


_SHAPES = {"full": _invert_full, "diagonal": _invert_diagonal, "spherical": _invert_spherical}
