"""Inverse covariances in one compact form, and Mahalanobis distances straight from it.

    inv(Sigma) = diag(p) + sign * F F'

Spherical and diagonal kernels have no F. _numerics/covariances.py finds p and F.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from rbflab._checks.memory import require_memory
from rbflab._numerics import limits
from rbflab._types import Array

_PANEL = 96  # columns of F in one product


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

    def __getstate__(self) -> dict[str, object]:
        return {"p": self.p, "factors": self.factors}  # and not what is cached

    def rescaled(self, sigma: Array) -> "Precisions":
        """Return the inverses of S Sigma_k S, for S = diag(sigma)."""
        factors = [Factor(columns, F / sigma[columns, None], sign) for columns, F, sign in self.factors]
        return Precisions(self.p / sigma**2, factors)

    def mahalanobis(self, X: Array, centers: Array) -> Array:
        """Return M (N, K), by a few large matrix products."""
        N, (K, D) = len(X), centers.shape
        require_memory(N * K, f"M for {N:,} rows and {K:,} kernels", "Pass fewer rows at a time.")
        many_and_small = self.factors and min(K, 100) >= D and K * D**2 <= 2 * limits.BLOCK_FLOATS
        origin = centers.mean(axis=0)  # multiplying the square out loses precision far from the origin
        distances = (self._multiplied_out if many_and_small else self._from_factors)(centers - origin)
        return limits.by_rows(lambda X: distances(X - origin).clip(min=0), X, K)

    def _from_factors(self, C: Array) -> Callable[[Array], Array]:
        weights = np.column_stack([self.p, -2 * self.p * C, np.sum(self.p * C**2, axis=1)])

        def distances(X: Array) -> Array:
            M = np.column_stack([X**2, X, np.ones(len(X))]) @ weights.T  # sum of p (x - c)^2, multiplied out
            XT = np.ascontiguousarray(X.T) if self.factors else X.T  # so that picking columns is quick
            for k, (columns, F, sign) in enumerate(self.factors):
                d = XT[columns]
                d -= C[k, columns, None]
                for j in range(0, F.shape[1], _PANEL):  # z = F'(x - c), but not the zeros of a triangular F
                    end = j + _PANEL if sign > 0 else None
                    z = F[:end, j : j + _PANEL].T @ d[:end]
                    M[:, k] += sign * np.einsum("rn,rn->n", z, z)
            return M

        return distances

    def _multiplied_out(self, C: Array) -> Callable[[Array], Array]:
        """M = x'Px - 2 x'Pc + c'Pc. The first term is linear in the products x_i x_j, so needs no loop."""
        Pc, weights = np.einsum("kij,kj->ki", self._dense, C), self._pair_weights

        def distances(X: Array) -> Array:
            M = X @ (-2 * Pc.T) + np.sum(Pc * C, axis=1)
            for rows in limits.row_parts(len(X), weights.shape[1]):
                x = np.ascontiguousarray(X[rows].T)
                products, start = np.empty((weights.shape[1], x.shape[1])), 0
                for d in range(len(x)):
                    np.multiply(x[d], x[d:], out=products[start : (start := start + len(x) - d)])
                M[rows] += products.T @ weights.T
            return M

        return distances

    @cached_property
    def _dense(self) -> Array:
        return np.array([self[k] for k in range(len(self.p))])

    @cached_property
    def _pair_weights(self) -> Array:
        i, j = np.triu_indices(self.p.shape[1])
        return self._dense[:, i, j] * np.where(i == j, 1, 2)
