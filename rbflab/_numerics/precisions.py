"""Inverse covariances in one compact form, and Mahalanobis distances straight from it.

    inv(Sigma) = diag(p) + sign * F F'

Spherical and diagonal kernels have no F. _numerics/covariances.py finds p and F.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.linalg import blas

from rbflab._checks.memory import require_memory
from rbflab._numerics import limits
from rbflab._types import Array


class Factor(NamedTuple):
    columns: Array  # the columns of X that F acts on
    F: Array  # (len(columns), rank); upper triangular when sign is +1
    sign: int


@dataclass(frozen=True, repr=False)
class Precisions:
    """K inverse covariances. precisions[k] is inv(Sigma_k), shape (D, D)."""

    p: Array  # (K, D)
    factors: list[Factor]  # one per kernel, or none at all

    def __getitem__(self, k: int) -> Array:
        P = np.diag(self.p[k])
        if self.factors:
            columns, F, sign = self.factors[k]
            P[np.ix_(columns, columns)] += sign * F @ F.T
        return P

    def rescaled(self, sigma: Array) -> "Precisions":
        """Return the inverses of S Sigma_k S, for S = diag(sigma)."""
        factors = [Factor(columns, F / sigma[columns, None], sign) for columns, F, sign in self.factors]
        return Precisions(self.p / sigma**2, factors)

    def mahalanobis(self, X: Array, centers: Array) -> Array:
        """Return M (N, K), by a few large matrix products."""
        N, (K, D) = len(X), centers.shape
        require_memory(N * K, f"M for {N:,} rows and {K:,} kernels", "Pass fewer rows at a time.")
        many_and_small = self.factors and min(K, 100) >= D and K * D**2 <= 2 * limits.BLOCK_FLOATS
        distances = self._multiplied_out if many_and_small else self._from_factors
        origin = centers.mean(axis=0)  # multiplying the square out loses precision far from the origin
        M = limits.by_rows(lambda X: distances(X - origin, centers - origin), X, D)
        return M.clip(min=0, out=M)

    def _from_factors(self, X: Array, C: Array) -> Array:
        times = _scipy_matmul if self.factors else np.matmul
        weights = np.column_stack([self.p, -2 * self.p * C, np.sum(self.p * C**2, axis=1)])
        M = times(
            np.column_stack([X**2, X, np.ones(len(X))]), weights.T
        )  # sum of p (x - c)^2, multiplied out
        XT = np.ascontiguousarray(X.T) if self.factors else X.T  # so that picking columns is quick
        for k, (columns, F, sign) in enumerate(self.factors):
            d = XT[columns]
            d -= C[k, columns, None]
            z = blas.dtrmm(1.0, F, d.T, side=1, overwrite_b=True) if sign > 0 else blas.dgemm(1.0, d.T, F)
            M[:, k] += sign * np.einsum("nr,nr->n", z, z)  # z = (x - c) F
        return M

    def _multiplied_out(self, X: Array, C: Array) -> Array:
        """M = x'Px - 2 x'Pc + c'Pc. The first term is linear in the products x_i x_j, so needs no loop."""
        i, j = np.triu_indices(X.shape[1])
        weights = self._dense[:, i, j] * np.where(i == j, 1, 2)
        Pc = np.einsum("kij,kj->ki", self._dense, C)
        M = X @ (-2 * Pc.T) + np.sum(Pc * C, axis=1)
        for rows in limits.row_blocks(len(X), len(i)):
            x = np.ascontiguousarray(X[rows].T)
            M[rows] += (weights @ np.vstack([x[d] * x[d:] for d in range(len(x))])).T
        return M

    @cached_property
    def _dense(self) -> Array:
        return np.array([self[k] for k in range(len(self.p))])


def _scipy_matmul(A: Array, B: Array) -> Array:
    """A @ B. NumPy and SciPy each keep their own threads, and changing from one to the other is slow."""
    return blas.dgemm(1.0, B.T, A.T).T
