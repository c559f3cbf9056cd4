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
from rbflab._numerics import limits, pairs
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
        if self._can_skip_zeros(X, centers):
            return pairs.skipping_zeros(X, centers, self.__getitem__).clip(min=0)
        many_and_small = self.factors and min(K, 100) >= D and K * D**2 <= 2 * limits.BLOCK_FLOATS
        origin = centers.mean(axis=0)  # multiplying the square out loses precision far from the origin
        distances = (self._multiplied_out if many_and_small else self._from_factors)(centers - origin)

        def of_rows(X: Array) -> Array:
            M = distances(X - origin)
            return M.clip(min=0, out=M)

        return limits.by_rows(of_rows, X, K)

    def _can_skip_zeros(self, X: Array, C: Array) -> bool:
        """Whether that is quicker, fits in memory, and is precise although the origin has to stay at 0."""
        (K, D), Fs = C.shape, [factor.F for factor in self.factors]
        if len(Fs) < 20 or not 100 < D < len(X) / 3 or K * D**2 > 5 * limits.BLOCK_FLOATS:
            return False
        nonzero_pairs = np.mean(np.count_nonzero(X[:: len(X) // 300], axis=1) ** 2)
        if 4 * nonzero_pairs > np.mean([F.size for F in Fs]):
            return False
        largest_in_P = max(self.p.max(), *(_squares(F).max() for F in Fs))
        return largest_in_P * max(_squares(X).max(), _squares(C).max()) < 1e5

    def _from_factors(self, C: Array) -> Callable[[Array], Array]:
        are_round = np.all(self.p == self.p[:, :1])  # then the squares of x can be summed first
        p = self.p[:, :1] if are_round else self.p
        weights = np.column_stack([p, -2 * self.p * C, np.einsum("kd,kd,kd->k", self.p, C, C)])

        def distances(X: Array) -> Array:
            squares = _squares(X) if are_round else X**2
            M = np.column_stack([squares, X, np.ones(len(X))]) @ weights.T  # sum of p (x - c)^2
            for rows in limits.row_parts(*X.shape) if self.factors else ():
                self._add_factors(M[rows], np.ascontiguousarray(X[rows].T), C)
            return M

        return distances

    def _add_factors(self, M: Array, XT: Array, C: Array) -> None:
        """Add sign |F'(x - c)|^2 to M. X comes transposed, so that picking its columns is quick."""
        for k, (columns, F, sign) in enumerate(self.factors):
            d = XT[columns]
            d -= C[k, columns, None]
            panel = _PANEL if sign > 0 else max(F.shape)  # panels leave out the zeros of a triangular F
            for end in range(panel, F.shape[1] + panel, panel):
                z = F[:end, end - panel : end].T @ d[:end]
                M[:, k] += sign * np.einsum("rn,rn->n", z, z)

    def _multiplied_out(self, C: Array) -> Callable[[Array], Array]:
        Pc, weights = np.einsum("kij,kj->ki", self._dense, C), self._pair_weights
        return lambda X: pairs.every_pair(X, C, Pc, weights)

    @cached_property
    def _dense(self) -> Array:
        return np.array([self[k] for k in range(len(self.p))])

    @cached_property
    def _pair_weights(self) -> Array:
        return pairs.weigher(np.arange(self.p.shape[1]))(self._dense)


def _squares(A: Array) -> Array:
    """The squared length of each row."""
    return np.einsum("nd,nd->n", A, A)
