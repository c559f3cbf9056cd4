"""The hidden layer of an RBF network: from X (N, D) to activations H (N, K)."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from numbers import Integral
from typing import Any, Self

import numpy as np
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from rbflab._budget import progress, require_memory, row_blocks
from rbflab._types import Array
from rbflab.clustering import _count_distinct, kmeans, kmeans_per_class
from rbflab.gaussian import Kernels, estimate_kernels

_OUTPUTS: dict[str, Callable[[Kernels, Array, float], Array]] = {
    "bump": lambda kernels, X, width: np.exp(kernels.mahalanobis(X) * (-0.5 / width**2)),
    "density": lambda kernels, X, width: np.exp(kernels.log_density(X, width)),
    "log_density": lambda kernels, X, width: kernels.log_density(X, width),
    "normalized": lambda kernels, X, width: softmax(kernels.log_density(X) / width**2, axis=1),
}


@dataclass(eq=False, repr=False)
class _LayerSettings(BaseEstimator):
    k: int | None = None
    _: KW_ONLY
    centers: str = "kmeans"
    shape: str = "spherical"
    reg: float | None = None
    shrink: float = 1.0
    width: float | None = None
    output: str = "bump"
    n_components: int | None = 50
    random_state: int | None = 0


class GaussianLayer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, _LayerSettings):
    """K Gaussian kernels, as a scikit-learn transformer.

    k             the number of kernels; None takes min(1000, 4 sqrt(N))
    centers       "kmeans" ignores y; "per_class" runs k-means inside each class;
                  "classes" gives each class one kernel and ignores k
    shape         "spherical", "diagonal" or "full"
    reg           added to each covariance as reg * I; None takes shrink times a typical column's variance
    width         stretches every kernel, Sigma -> width^2 Sigma; None makes exp(-1) a typical bump
    output        "bump" is exp(-M / 2 width^2); "density" is N(x; c, width^2 Sigma) and "log_density"
                  its log; "normalized" is softmax(log N(x; c, Sigma) / width^2), so each row sums to 1
    n_components  work in this many principal components, if X has more columns; None keeps X as it is

    transform reads only kernels_, width_, and mean_ and projection_ (both None without PCA).
    """

    def fit(self, X: Array, y: Array | None = None) -> Self:
        """Project, place the centres, estimate the shapes, and set the width."""
        self._check_settings(y)
        X = validate_data(self, X, dtype=np.float64)
        self.mean_ = self.projection_ = None
        if self.n_components is not None and self.n_components < X.shape[1]:
            self.mean_, self.projection_ = principal_axes(X, self.n_components)
            X = np.vstack([self._project(X[rows]) for rows in row_blocks(*X.shape)])

        sample = X[:: 1 + len(X) // 2000]
        self.reg_ = self.shrink * _median_variance(sample) if self.reg is None else self.reg
        self.kernels_ = estimate_kernels(X, self._group(X, y), self.shape, self.reg_)
        self.width_ = self.width or np.sqrt(self.kernels_.mahalanobis(sample).mean() / 2) or 1.0
        return self

    def transform(self, X: Array) -> Array:
        """Return H (N, K)."""
        check_is_fitted(self, "width_")
        X = validate_data(self, X, dtype=np.float64, reset=False)
        N, K = len(X), self._n_features_out
        require_memory(N * K, f"H for {N:,} rows and {K:,} kernels", "Transform fewer rows at a time.")
        H = np.empty((N, K))
        for rows in progress(self._blocks(X), "activations"):
            H[rows] = self._activate(X[rows])
        return H

    def _activate(self, X: Array) -> Array:
        return _OUTPUTS[self.output](self.kernels_, self._project(X), self.width_)

    def _project(self, X: Array) -> Array:
        return X if self.projection_ is None else (X - self.mean_) @ self.projection_

    def _group(self, X: Array, y: Any) -> Array:
        """Return the kernel that each row belongs to."""
        if self.centers == "classes":
            return y
        k = self.k
        if k is None:
            k = _count_distinct(X, min(1000, int(4 * np.sqrt(len(X)))))
            if self.centers == "per_class":
                k = max(k, len(np.unique(y)))
        if self.centers == "per_class":
            return kmeans_per_class(X, y, k, self.random_state)
        return kmeans(X, k, self.random_state).labels

    def _blocks(self, X: Array) -> list[slice]:
        return row_blocks(len(X), max(X.shape[1], self._n_features_out))

    @property
    def _n_features_out(self) -> int:
        return len(self.kernels_.centers)

    def _check_settings(self, y: Array | None) -> None:
        for name, choices in {"centers": ["kmeans", "per_class", "classes"], "output": [*_OUTPUTS]}.items():
            if getattr(self, name) not in choices:
                raise ValueError(f"Unknown {name}={getattr(self, name)!r}. Use one of {choices}.")
        for name in ["width", "shrink", "n_components"]:
            if getattr(self, name) is not None and not 0 < getattr(self, name) < np.inf:
                raise ValueError(f"{name}={getattr(self, name)!r} is out of range. Use a number above 0.")
        if not isinstance(self.n_components, Integral | None):
            raise ValueError(f"n_components counts columns, so use a whole number, not {self.n_components}.")
        if y is None and self.centers != "kmeans":
            raise ValueError(f"centers={self.centers!r} needs the labels. Call fit(X, y).")


def principal_axes(X: Array, n: int) -> tuple[Array, Array]:
    """Return the mean (D,) of X, and as columns of P (D, n) the n directions in which X varies most."""
    require_memory(3 * X.shape[1] ** 2, f"PCA on {X.shape[1]:,} columns", "Use n_components=None.")
    mean = X.mean(axis=0)
    centred = (X[rows] - mean for rows in row_blocks(*X.shape))
    _, axes = np.linalg.eigh(sum(A.T @ A for A in centred))  # eigenvalues come in rising order
    return mean, axes[:, ::-1][:, :n].copy()


def _median_variance(X: Array) -> float:
    """The variance of a typical column, among those that vary."""
    variances = X.var(axis=0)[np.ptp(X, axis=0) > 0]
    if len(variances) == 0:
        return 1.0
    return float(np.median(variances[variances >= 1e-24 * variances.max()]))  # PCA leaves round-off in some
