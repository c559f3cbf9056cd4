"""Invert covariances into the form of _numerics/precisions.py; large ones without ever forming them."""

import numpy as np
from scipy.linalg import lapack

from rbflab._numerics import lloyd
from rbflab._numerics.cores import one_blas_thread
from rbflab._numerics.limits import is_slow, progress, sum_by_rows
from rbflab._numerics.precisions import Factor, Precisions
from rbflab._types import Array

_Inverse = tuple[float, Array, Factor]  # log det Sigma, p and the factor


def invert(Sigmas: list[Array], shape: str) -> tuple[Array, Precisions]:
    """Return each log det Sigma_k, and the inverses."""
    if shape != "full":
        return _invert_variances(np.array([Sigma.diagonal() for Sigma in Sigmas]))
    D, roots = len(Sigmas[0]), [_inverse_root(Sigma.copy(), 0) for Sigma in Sigmas]
    return _gather([(log_det, np.zeros(D), Factor(np.arange(D), F, +1)) for F, log_det in roots])


def are_hard(X: Array, labels: Array, shape: str, reg: float) -> bool:
    """Whether forming the covariances would be slow, or would round off the only reg that they stand on."""
    (N, D), sizes = X.shape, np.unique(labels, return_counts=True)[1]
    if is_slow(D**2 * (N + len(sizes) * D)):
        return True
    return shape == "full" and sizes.min() <= D and reg <= 1e-6 * X.var(axis=0).max()


def estimate(X: Array, labels: Array, shape: str, reg: float) -> tuple[Array, Array, Precisions]:
    """estimate_kernels' centres, log-determinants and inverses, from only the columns that vary."""
    if shape != "full":
        return _estimate_axes(X, labels, shape, reg)
    names, sizes = np.unique(labels, return_counts=True)
    centers, inverses = np.empty((len(names), X.shape[1])), []
    room = np.empty((sizes.max(), X.shape[1]))  # reused, since fresh memory is slow
    for k in progress(range(len(names)), "kernels"):
        points = X.take(np.flatnonzero(labels == names[k]), axis=0, out=room[: sizes[k]], mode="clip")
        varies = np.any(points != points[0], axis=0)
        A = points.take(np.flatnonzero(varies), axis=1, mode="clip")  # "clip" only saves a check
        centers[k] = points[0]  # exact in a constant column
        centers[k, varies] = A.mean(axis=0)
        A -= centers[k, varies]
        inverses.append(_invert_full(A, varies, reg))
    return centers, *_gather(inverses)


def log_density_path(points: Array, X: Array, regs: Array) -> Array:
    """Return log N(x; c, Sigma + reg I) of one group's Gaussian for each reg, (regs, N), from one SVD."""
    c, D, reg = mean(points), X.shape[1], regs[:, None]
    varies = np.ptp(points, axis=0) > 0
    V, s, _ = np.linalg.svd((points - c)[:, varies].T, full_matrices=False)
    v, d = s**2 / len(points) + reg, X - c  # the variances along V's columns; any other direction has reg
    z = d[:, varies] @ V
    d[:, varies] -= z @ V.T
    M = (1 / v) @ (z**2).T + np.sum(d**2, axis=1) / reg
    log_det = np.sum(np.log(v), axis=1, keepdims=True) + (D - len(s)) * np.log(reg)
    return -0.5 * (M + log_det + D * np.log(2 * np.pi))


def mean(points: Array) -> Array:
    """The mean row, exact in a constant column. NumPy's mean of 0.1, 0.1 and 0.1 is not 0.1."""
    return np.where(np.ptp(points, axis=0) == 0, points[0], points.mean(axis=0))


def _gather(inverses: list[_Inverse]) -> tuple[Array, Precisions]:
    log_dets, p, factors = zip(*inverses, strict=True)
    return np.array(log_dets), Precisions(np.array(p), list(factors))


def _estimate_axes(X: Array, labels: Array, shape: str, reg: float) -> tuple[Array, Array, Precisions]:
    """Spherical or diagonal kernels, all at once."""
    _, first, labels, sizes = np.unique(labels, return_index=True, return_inverse=True, return_counts=True)

    def means(origins: Array, power: int) -> Array:
        def sums(x: Array, group: Array) -> list[Array]:
            return [lloyd.sums((x - origins[group]) ** power, group, len(sizes))]

        return sum_by_rows(sums, X, labels, X.shape[1])[0] / sizes[:, None]

    centers = X[first] + means(X[first], 1)  # exact in a constant column
    variances = means(centers, 2)
    if shape == "spherical":
        variances[:] = variances.mean(axis=1, keepdims=True)
    return centers, *_invert_variances(variances + reg)


def _invert_variances(variances: Array) -> tuple[Array, Precisions]:
    if np.any(variances == 0):
        raise _singular()
    return np.sum(np.log(variances), axis=1), Precisions(1 / variances, [])


def _invert_full(A: Array, varies: Array, reg: float) -> _Inverse:
    """Invert Sigma = A'A / n + reg * I. A holds the centred points, in the columns where varies is true.

    The other columns need only p = 1 / reg.
    """
    n, D, columns = len(A), len(varies), np.flatnonzero(varies)
    if reg == 0 and (len(columns) < D or n <= D):
        raise _singular()
    p = np.full(D, 1 / reg if reg else 0.0)
    if len(columns) == 0:
        return D * np.log(reg), p, Factor(np.array([0]), np.zeros((1, 1)), +1)
    # A triangular F is half zeros, so it is quicker from half as many points, if reg is well above round-off.
    if n > len(columns) or (2 * n > len(columns) and reg > 1e-4 * np.abs(A).max() ** 2):
        F, log_det = _inverse_root((A.T @ A).T / n, reg)  # Sigma = U'U, so inv(Sigma) = F F' with F = inv(U)
        p[columns], sign = 0, +1
    else:  # few points: Woodbury's identity needs only the small n x n matrix A A' / n
        root, log_det = _inverse_root((A @ A.T).T / n, reg)
        F, sign = A.T @ root / np.sqrt(n * reg), -1
    return log_det + ((D - F.shape[1]) * np.log(reg) if reg else 0), p, Factor(columns, F, sign)


def _inverse_root(S: Array, reg: float) -> tuple[Array, float]:
    """Return inv(U) and log det(U'U) for the Cholesky factor U'U = S + reg * I. Overwrites S."""
    variances = S.diagonal() + reg
    np.fill_diagonal(S, variances)
    with one_blas_thread():
        U, failed = lapack.dpotrf(S, overwrite_a=True)
        if failed or np.any(U.diagonal() ** 2 < 1e-13 * variances):  # round-off can hide a zero pivot
            raise _singular()
        return lapack.dtrtri(U)[0], 2 * np.sum(np.log(U.diagonal()))


def _singular() -> ValueError:
    return ValueError(
        "A covariance is singular: along some direction, a kernel's points do not vary. "
        "Use a larger reg (0.05 suits pixels in [0, 1])."
    )
