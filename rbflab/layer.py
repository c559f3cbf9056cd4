"""The hidden layer of an RBF network: from X (N, D) to activations H (N, K)."""

from dataclasses import KW_ONLY, dataclass, replace
from typing import Any, Self

import numpy as np
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from rbflab._checks import arguments, inputs, settings
from rbflab._numerics import solvers
from rbflab._numerics.limits import by_rows, is_slow, needs_blocks
from rbflab._types import Array
from rbflab.clustering import kmeans, kmeans_per_class
from rbflab.defaults import default_k, default_reg, default_sigma, default_width
from rbflab.gaussian import Kernels, estimate_kernels, spheres
from rbflab.mlp import Scaling


@dataclass(eq=False, repr=False)
class GaussianLayer(inputs.TakesSparse, ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """K Gaussian kernels, as a scikit-learn transformer.

    k             the number of kernels; None takes min(1000, 4 sqrt(N))
    centers       "kmeans" ignores y; "per_class" runs k-means inside each class; "classes" gives each
                  class one kernel and ignores k; "data" puts one on every row; or an array (K, D)
    sigma         h = exp(-r^2 / 2 sigma^2), in X's units: a number, or one for each kernel. It replaces
                  shape, reg and width. Given centres with no sigma share twice their mean spacing
    shape         "spherical", "diagonal" or "full"
    reg           added to each covariance as reg * I; None takes shrink times a typical column's variance
    width         stretches every kernel, Sigma -> width^2 Sigma; None takes default_width, sqrt(mean(M) / 2)
    output        "bump", "density", "log_density", or "normalized" so that each row of H sums to 1
    n_components  work in this many principal components, if X has more columns and you gave neither
                  centres nor sigma; None keeps X as it is
    standardize   fit to standardised columns, and absorb that scaling, so that the layer takes raw X.
                  sigma and reg then count in standard deviations, and each sphere becomes an ellipse

    rbflab/defaults.py holds the rule for each setting that you leave out.
    """

    k: int | None = None
    _: KW_ONLY
    centers: str | Array = "kmeans"
    sigma: float | Array | None = None
    shape: str = "spherical"
    reg: float | None = None
    shrink: float = 1.0
    width: float | None = None
    output: str = "bump"
    n_components: int | None = 50
    standardize: bool = False
    random_state: int | None = 0

    def fit(self, X: Array, y: Array | None = None) -> Self:
        """Scale, project, place the centres, estimate the shapes, set the width, and absorb the scaling."""
        X = inputs.rows(self, X)
        plan = self.planned(X, y, getattr(self, "feature_names_in_", None))

        if self.standardize:
            scaling = Scaling.of(X)  # a 0/1 column becomes -1/+1, however rare its ones are
            X = by_rows(scaling.scale, X, X.shape[1])
            if not plan.places_centers:
                plan.centers = scaling.scale(np.asarray(plan.centers))

        self.mean_ = self.projection_ = None
        if plan.n_components:
            self.mean_, self.projection_ = principal_axes(X, plan.n_components)
            X = by_rows(self.project, X, plan.n_components)

        sample = X[:: 1 + len(X) // 2000]
        self.reg_ = default_reg(sample, self.shrink) if self.reg is None else self.reg
        self.kernels_ = plan._place_kernels(X, y, self.reg_)
        self.width_ = plan.width or 1.0  # given centres are already as wide as their spacing asks
        if plan.width is None and plan.places_centers:
            self.width_ = default_width(self.kernels_.mahalanobis(sample))
        if self.standardize:
            self.absorb_scaling(scaling.mu, scaling.sigma)
        return self

    def transform(self, X: Array) -> Array:
        """Return H (N, K). With s = width_, a bump is exp(-M / 2 s^2)."""
        check_is_fitted(self, "width_")
        K = self._n_features_out
        X = inputs.new_rows(self, X, K)
        if needs_blocks(X, K):
            return by_rows(inputs.unnamed(self).transform, X, K, "activations")

        Z, s = self.project(X), self.width_
        if self.output == "bump":
            return np.exp(-0.5 / s**2 * self.kernels_.mahalanobis(Z))
        if self.output == "normalized":
            return softmax(self.kernels_.log_density(Z) / s**2, axis=1)
        log_density = self.kernels_.log_density(Z, s)
        return np.exp(log_density) if self.output == "density" else log_density

    def project(self, X: Array) -> Array:
        """Return X as the kernels see it: in its principal components, if the layer has any."""
        return X if self.projection_ is None else (X - self.mean_) @ self.projection_

    def absorb_scaling(self, mu: Array, sigma: Array) -> None:
        """Rewrite a layer that was fitted to x so that it takes X = mu + S x, with S = diag(sigma)."""
        if self.mean_ is None or self.projection_ is None:
            self.kernels_ = self.kernels_.rescaled(mu, sigma)  # c -> mu + S c, and Sigma -> S Sigma S
        else:  # the kernels see only (x - mean) P, which is (X - (mu + S mean)) inv(S) P
            self.mean_ = mu + sigma * self.mean_
            self.projection_ = self.projection_ / sigma[:, None]

    @property
    def sigma_(self) -> Array:
        """Each kernel's width (K,). For a kernel that is no sphere, the geometric mean over its axes."""
        return self.width_ * np.exp(self.kernels_.log_dets / (2 * self.kernels_.centers.shape[1]))

    @property
    def places_centers(self) -> bool:
        """Whether the fit has to find the centres, since they were not given."""
        return isinstance(self.centers, str) and self.centers != "data"

    def planned(self, X: Array, y: Any, columns: Array | None, for_amounts: bool = False) -> "GaussianLayer":
        """Check the settings against X and its columns' names. Return a layer that has them spelt out."""
        settings.check_kernels(self.output, self.shape, self.width, self.shrink, self.standardize)
        plan = replace(self)
        if self.places_centers:
            settings.check_placing(str(self.centers), self.k, X, y)
            C = 1 if self.centers == "kmeans" else len(np.unique(y))
            plan.k = C if self.centers == "classes" else self.k or max(C, default_k(X, for_amounts))
        else:
            shape = self.shape if self.sigma is None else "spherical"
            plan.centers = settings.given_centers(self.centers, self.k, shape, X, columns)
            plan.k = len(plan.centers)
        if self.sigma is not None:
            plan.sigma, plan.width = settings.given_sigma(self.sigma, self.centers, plan.k, y), 1.0
        if self.n_components is not None:
            arguments.count("n_components", self.n_components)
            if not self.places_centers or self.sigma is not None or self.n_components >= X.shape[1]:
                plan.n_components = None  # what is given in X's units would mean nothing after PCA
        return plan

    def _place_kernels(self, X: Array, y: Any, reg: float) -> Kernels:
        """Spheres, if you gave centres or a sigma. If not, a Gaussian fitted to each group of rows."""
        if not isinstance(self.centers, str):
            return spheres(self.centers, default_sigma(self.centers, X) if self.sigma is None else self.sigma)
        groups = y if self.centers == "classes" else self._clusters(X, y)
        if self.sigma is not None:
            return spheres(estimate_kernels(X, groups, "spherical", 1).centers, self.sigma)
        return estimate_kernels(X, groups, self.shape, reg)

    def _clusters(self, X: Array, y: Array) -> Array:
        """Return the kernel that each row belongs to."""
        k = arguments.count_distinct(X, self.k or 1)  # projecting can make two rows the same
        if self.centers == "kmeans":
            return kmeans(X, k, self.random_state).labels
        return kmeans_per_class(X, y, k, self.random_state)

    @property
    def _n_features_out(self) -> int:
        return len(self.kernels_.centers)


def principal_axes(X: Array, n: int) -> tuple[Array, Array]:
    """Return the mean (D,) of X, and as columns of P (D, n) the n directions in which X varies most."""
    (N, D), mean = X.shape, X.mean(axis=0)
    if is_slow((N + D) * D**2):
        return mean, solvers.large_principal_axes(X, mean, n)
    Sigma = (X - mean).T @ (X - mean) / N
    _, axes = np.linalg.eigh(Sigma)  # the eigenvectors, from the least variance to the most
    return mean, axes[:, ::-1][:, :n].copy()
