"""RBF networks: a GaussianLayer, then the readout f = H W + w0."""

from dataclasses import KW_ONLY, dataclass, fields
from typing import Self

import numpy as np
from scipy.special import softmax
from sklearn import config_context
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from rbflab._budget import progress, require_memory
from rbflab._types import Array
from rbflab.layer import GaussianLayer, _LayerSettings
from rbflab.readout import _ridge, least_squares, logistic

_READOUTS = {"least_squares": least_squares, "logistic": logistic}


class _Network(ClassifierMixin, BaseEstimator):
    """What every fitted network does, however its kernels and weights were found."""

    layer_: GaussianLayer
    W_: Array  # (K, C)
    w0_: Array  # (C,)

    def predict(self, X: Array) -> Array:
        """Return the class with the largest output."""
        best = self._outputs(X).argmax(axis=1)
        return self.classes_[best]

    def decision_function(self, X: Array) -> Array:
        """Return f (N, C). For two classes, scikit-learn's convention is f_1 - f_0, shape (N,)."""
        f = self._outputs(X)
        return f[:, 1] - f[:, 0] if f.shape[1] == 2 else f

    def _outputs(self, X: Array) -> Array:
        check_is_fitted(self, "W_")
        X = validate_data(self, X, dtype=np.float64, reset=False)
        blocks = progress(self.layer_._blocks(X), "predicting")
        return np.vstack([self.layer_._activate(X[rows]) @ self.W_ + self.w0_ for rows in blocks])

    def _read(self, X: Array, y: Array) -> tuple[Array, Array]:
        """Check the training data, and number the classes from 0."""
        if getattr(X, "ndim", 2) > 2:
            raise ValueError(f"X has shape {X.shape}. Make each image one row: X.reshape(len(X), -1).")
        X, y = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(y)
        self.classes_, y = np.unique(y, return_inverse=True)
        C = len(self.classes_)
        require_memory(len(X) * C, f"Y for {C:,} classes", "Check that y holds classes, not IDs or amounts.")
        return X, y


@dataclass(eq=False, repr=False)
class RBFNetwork(_Network, _LayerSettings):
    """An RBF network, as a scikit-learn classifier. Fitting sets layer_, W_ and w0_.

    It takes GaussianLayer's settings (with per-class centres by default), and:

    readout  "least_squares" or "logistic"
    ridge    the penalty on |W|^2
    bias     whether to fit w0
    """

    _: KW_ONLY
    centers: str = "per_class"
    readout: str = "least_squares"
    ridge: float = 1e-5
    bias: bool = True

    def fit(self, X: Array, y: Array) -> Self:
        """Fit the kernels, then solve for W with the kernels held still."""
        if self.readout not in _READOUTS:
            raise ValueError(f"Unknown readout={self.readout!r}. Use one of {[*_READOUTS]}.")
        X, y = self._read(X, y)
        in_blocks = self.readout == "least_squares" and self.ridge != 0  # then H is never held whole
        self._check_size(len(X), in_blocks)
        layer = GaussianLayer(**{field.name: getattr(self, field.name) for field in fields(_LayerSettings)})
        layer.fit(X, y)

        Y = y[:, None] == np.arange(len(self.classes_))
        if in_blocks:
            blocks = ((layer._activate(X[rows]), Y[rows]) for rows in progress(layer._blocks(X), "readout"))
            self.W_, self.w0_ = _ridge(blocks, self.bias, self.ridge)
        else:
            self.W_, self.w0_ = _READOUTS[self.readout](layer.transform(X), Y, self.bias, self.ridge)
        self.layer_ = layer
        return self

    def _check_size(self, N: int, in_blocks: bool) -> None:
        K = len(self.classes_) if self.centers == "classes" else self.k or min(1000, int(4 * np.sqrt(N)))
        if isinstance(K, int | np.integer) and K <= N:  # any other k gets its own error from k-means
            require_memory(
                3.0 * K * (K if in_blocks else N),
                f"The readout for {K:,} kernels and {N:,} rows",
                "Lower k." if in_blocks else "Lower k, or use readout='least_squares' with ridge > 0.",
            )


@dataclass(eq=False, repr=False)
class GaussianClassifier(_Network):
    """One Gaussian per class, and the largest density wins: an RBF network with K = C and W = I.

    reg is added to each covariance as reg * I. None takes a typical column's variance times D / 1000:
    the more dimensions there are, the less a sample covariance can be trusted.
    """

    reg: float | None = None

    def fit(self, X: Array, y: Array) -> Self:
        """Estimate each class's mean and covariance. There is nothing else to learn."""
        X, y = self._read(X, y)
        layer = GaussianLayer(
            centers="classes",
            shape="full",
            reg=self.reg,
            shrink=X.shape[1] / 1000,
            width=1.0,
            output="log_density",  # the log changes no winner, and cannot overflow
            n_components=None,
        )
        with config_context(assume_finite=True):  # _read has looked for NaN
            self.layer_ = layer.fit(X, y)
        self.W_, self.w0_ = np.eye(len(self.classes_)), np.zeros(len(self.classes_))
        return self

    def predict_proba(self, X: Array) -> Array:
        """Return P(class | x) under equal priors, shape (N, C)."""
        return softmax(self._outputs(X), axis=1)
