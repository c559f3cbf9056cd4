"""The Gaussian bump, for every picture that draws one."""

import numpy as np
from scipy.spatial.distance import cdist

from rbflab._types import Array


def bump(r2: Array, sigma: Array | float = 1.0) -> Array:
    """Return h = exp(-r^2 / (2 sigma^2)). With M for r^2, sigma is the width multiplier s."""
    return np.exp(-r2 / (2 * sigma**2))


def bumps(X: Array, c: Array, sigma: Array | float) -> Array:
    """Return H (N, K) for points X (N, D) and centres c (K, D), or for (N,) and (K,) on a line."""
    return bump(cdist(X.reshape(len(X), -1), c.reshape(len(c), -1), "sqeuclidean"), sigma)
