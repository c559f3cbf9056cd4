"""The modelling choices that a fit makes when you leave a setting out.

These are rules. The settings that no rule suits on every table are searched for, in selection.py.
"""

import numpy as np
from sklearn.neighbors import NearestNeighbors

from rbflab._checks.arguments import count_distinct
from rbflab._types import Array


def default_width(M: Array) -> float:
    """Return s = sqrt(mean(M) / 2), for the squared Mahalanobis distances M (N, K) from rows to kernels.

    A bump is h = exp(-M / 2 s^2). With this s, the bump at the mean of M is exp(-1), in any dimension.
    """
    s = np.sqrt(M.mean() / 2)
    return s if s > 0 else 1.0  # if all rows are the same, any width will do


def default_k(X: Array, for_amounts: bool) -> int:
    """K grows with the root of the number of rows. A regressor takes more, and chooses a ridge to suit."""
    factor = 10 if for_amounts else 4
    return count_distinct(X, min(1000, int(factor * np.sqrt(len(X)))))  # no more than there are distinct rows


def default_reg(X: Array, shrink: float) -> float:
    """shrink times the variance of a typical column, among those that vary."""
    variances = X.var(axis=0)[np.ptp(X, axis=0) > 0]
    if len(variances) == 0:
        return shrink
    variances = variances[variances >= 1e-24 * variances.max()]  # PCA leaves only round-off in some columns
    return shrink * float(np.median(variances))


def default_sigma(centers: Array, X: Array) -> float:
    """The sigma that given centres share: twice the mean distance from a centre to the next one."""
    c = np.unique(centers, axis=0)
    if len(c) == 1:  # a lone centre takes its mean distance to the rows
        return 2 * (np.linalg.norm(X - c, axis=1).mean() or 1.0)
    return 2 * NearestNeighbors(n_neighbors=1).fit(c - c.mean(axis=0)).kneighbors()[0].mean()
