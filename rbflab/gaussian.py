"""Gaussian kernels: a centre c and a covariance Sigma each, and how far a point x is from them."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from rbflab._checks import arguments
from rbflab._checks.memory import require_memory
from rbflab._numerics import covariances
from rbflab._numerics.limits import is_slow
from rbflab._numerics.precisions import Factor, Precisions
from rbflab._types import Array

_Factor = Factor  # pickles from release 1.0.0 look for it here


@dataclass(frozen=True, repr=False)
class Kernels:
    """K Gaussians in D dimensions, as made by estimate_kernels."""

    centers: Array  # (K, D)
    log_dets: Array  # (K,), log det Sigma_k
    _inverses: Precisions  # _inverses[k] is inv(Sigma_k)

    def mahalanobis(self, X: Array) -> Array:
        """Return M (N, K), the squared Mahalanobis distance (x - c_k)' inv(Sigma_k) (x - c_k)."""
        K, D = self.centers.shape
        X = arguments.points(X, D)
        if is_slow(len(X) * K * D**2):
            return self._inverses.mahalanobis(X, self.centers)
        M = np.empty((len(X), K))
        for k, c in enumerate(self.centers):
            M[:, k] = np.sum(((X - c) @ self._inverses[k]) * (X - c), axis=1)
        return M

    def log_density(self, X: Array, width: float = 1.0) -> Array:
        """Return log N(x; c_k, width^2 Sigma_k), shape (N, K). The density itself can overflow."""
        D = self.centers.shape[1]
        log_normalizer = self.log_dets + D * np.log(2 * np.pi * width**2)
        return -0.5 * (self.mahalanobis(X) / width**2 + log_normalizer)

    def covariance(self, k: int) -> Array:
        """Return Sigma_k (D, D), with reg included."""
        D = self.centers.shape[1]
        require_memory(3 * D**2, f"A covariance of {D:,} columns", "Project onto fewer columns first.")
        return np.linalg.inv(self._inverses[k])

    @property
    def aspect(self) -> Array:
        """How wide the first kernel is along each column (D,), beside its width along the first one."""
        return np.sqrt(self._inverses.p[0, 0] / self._inverses.p[0])

    def rescaled(self, mu: Array, sigma: Array) -> "Kernels":
        """Return the same kernels for X = mu + S x, with S = diag(sigma): each Sigma becomes S Sigma S."""
        centers = mu + sigma * self.centers
        log_dets = self.log_dets + np.sum(np.log(sigma**2))
        return Kernels(centers, log_dets, self._inverses.rescaled(sigma))

    def __repr__(self) -> str:
        return "Kernels(K={}, D={})".format(*self.centers.shape)

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Open a pickle. Release 1.0.0 stored the inverses in two parts."""
        inverses = state.get("_inverses") or Precisions(state["_p"], state["_factors"])
        vars(self).update(centers=state["centers"], log_dets=state["log_dets"], _inverses=inverses)


def estimate_kernels(X: Array, labels: Array, shape: str = "full", reg: float = 0.0) -> Kernels:
    """Fit one Gaussian to each group of rows that share a label, in the labels' sorted order.

    c_k is the group's mean. Sigma_k is its covariance (divided by N_k) plus reg * I. Shape "diagonal"
    keeps only the variances, and "spherical" only their mean.
    """
    X, labels = arguments.groups(X, labels, shape, reg)
    if covariances.are_hard(X, labels, shape, reg):
        return Kernels(*covariances.estimate(X, labels, shape, reg))
    centers, Sigmas, identity = [], [], np.eye(X.shape[1])
    for label in np.unique(labels):
        points = X[labels == label]
        c = covariances.mean(points)
        Sigma = (points - c).T @ (points - c) / len(points)
        if shape == "diagonal":
            Sigma = Sigma.diagonal() * identity
        if shape == "spherical":
            Sigma = Sigma.diagonal().mean() * identity
        centers.append(c)
        Sigmas.append(Sigma + reg * identity)
    return Kernels(np.array(centers), *covariances.invert(Sigmas, shape))


def spheres(centers: Array, sigma: Array | float) -> Kernels:
    """Return kernels with Sigma_k = sigma_k^2 I, so that M = r^2 / sigma_k^2 at distance r."""
    variances = np.ones_like(centers) * np.reshape(sigma, (-1, 1)) ** 2
    return Kernels(centers, np.log(variances).sum(axis=1), Precisions(1 / variances, []))
