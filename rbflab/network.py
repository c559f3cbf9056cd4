"""RBF networks: a GaussianLayer, then the readout f = H W + w0."""

from dataclasses import KW_ONLY, dataclass, fields, replace
from typing import Any, Self

import numpy as np
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin, MultiOutputMixin, RegressorMixin
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from rbflab._checks import arguments, diagnosis, inputs, memory, settings
from rbflab._numerics.limits import by_rows
from rbflab._types import Array
from rbflab.layer import GaussianLayer
from rbflab.readout import Readout, solve
from rbflab.selection import choose_reg, choose_width_and_ridge, scalings, search
from rbflab.training import refine


class _Network(inputs.TakesSparse, BaseEstimator):
    """What the three models share: the forward pass."""

    layer_: GaussianLayer
    W_: Array
    w0_: Array

    def _forward(self, X: Array) -> Array:
        H = self.layer_.transform(X)
        return H @ self.W_ + self.w0_

    def _outputs(self, X: Array) -> Array:
        """Check new rows X, and return f (N, C), a block of rows at a time."""
        check_is_fitted(self, "W_")
        X = inputs.new_rows(self, X, len(self.w0_))
        with inputs.already_checked():
            return by_rows(self._forward, X, len(self.W_), "activations")

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Open a pickle. A model from before release 2.0.0 gets the settings that it was fitted with."""
        if "standardize" not in state:
            state["standardize"] = False
            if isinstance(self, GaussianClassifier):
                state.update(reg="rule" if state["reg"] is None else state["reg"], priors=state.get("priors"))
            elif state.get("readout") == "least_squares" and state["ridge"] is None:
                state["ridge"] = 1e-5
        super().__setstate__(state)


def _is_logistic(net: "RBFNetwork") -> bool:
    if net.readout != "logistic":
        raise AttributeError("Least squares gives scores, not probabilities. Use readout='logistic'.")
    return True


@dataclass(eq=False, repr=False)
class RBFNetwork(ClassifierMixin, _Network):
    """An RBF network, as a scikit-learn classifier. Fitting sets layer_, W_ (K, C) and w0_ (C,).

    It chooses standardize, n_components and ridge from the training rows, unless you give them
    (selection.py). Its choices are in standardize_, n_components_ and ridge_.
    """

    # The kernels. `GaussianLayer?` says more about each setting, and defaults.py holds the rules.
    k: int | None = None  # how many; None takes min(1000, 4 sqrt(N))
    _: KW_ONLY
    centers: str | Array = "per_class"  # or "kmeans", "classes", "data", or an array (K, D)
    sigma: float | Array | None = None  # a width in X's units, in place of shape, reg and width
    shape: str = "spherical"  # or "diagonal", "full"
    reg: float | None = None  # added to each variance; None takes shrink times a typical one
    shrink: float = 1.0
    width: float | None = None  # stretches every kernel; None takes default_width, sqrt(mean(M) / 2)
    output: str = "bump"  # or "density", "log_density", "normalized"
    n_components: int | str | None = "auto"  # principal components to work in; "auto" tries 50, and None
    standardize: bool | None = None  # None tries both. Either way, the fitted network takes raw X
    random_state: int | None = 0

    # The readout.
    readout: str = "least_squares"  # or "logistic"
    ridge: float | None = None  # the penalty on |W|^2; None chooses one, but takes 0.01 for "logistic"
    bias: bool = True  # whether to fit w0
    class_weight: str | dict[Any, float] | None = None  # how much each class counts, or "balanced"
    refine: int = 0  # steps of L-BFGS on the centres, the widths and W together
    warn: bool = True  # whether to warn about a poor fit, such as kernels that do not fire

    def fit(self, X: Array, y: Array) -> Self:
        """Check, place the kernels, solve for W with the kernels held still, and refine both if asked."""
        X, y, self.classes_ = inputs.classes(self, X, y, self.warn)
        Y = y[:, None] == np.arange(len(self.classes_))  # one-hot targets
        weights = settings.class_weights(self.class_weight, self.classes_, self.classes_[y])
        ridge = 0.01 if self.readout == "logistic" and self.ridge is None else self.ridge
        readout = Readout(self.readout, self.bias, ridge, weights)
        layers = _check(self, X, Y, self.classes_[y], readout)

        with inputs.already_checked():
            layer, ridge = search(layers, X, Y, readout)
            self.standardize_, self.n_components_, self.ridge_ = layer.standardize, layer.n_components, ridge
            self.layer_, readout = layer.fit(X, y), readout._replace(ridge=ridge)
            self.W_, self.w0_ = solve(layer, X, Y, readout)
            if self.refine:
                self.W_, self.w0_ = refine(layer, self.W_, self.w0_, X, Y, readout, self.refine)
            if self.warn:
                diagnosis.warn(_fault(self, X, Y, readout))
        return self

    def predict(self, X: Array) -> Array:
        """Return the class with the largest output."""
        f = self._outputs(X)
        return self.classes_[f.argmax(axis=1)]

    def decision_function(self, X: Array) -> Array:
        """Return f (N, C). For two classes, scikit-learn's convention is f_1 - f_0, shape (N,)."""
        f = self._outputs(X)
        return f[:, 1] - f[:, 0] if f.shape[1] == 2 else f

    @available_if(_is_logistic)
    def predict_proba(self, X: Array) -> Array:
        """Return P(class | x) = softmax(f), shape (N, C). Only the logistic readout has probabilities."""
        return softmax(self._outputs(X), axis=1)


@dataclass(eq=False, repr=False)
class RBFRegressor(MultiOutputMixin, RegressorMixin, _Network):
    """RBFNetwork's twin for amounts, y (N,) or (N, C). Fitting sets layer_, W_ (K, C), w0_ and ridge_.

    The settings are those that `RBFNetwork??` explains, but k=None takes min(1000, 10 sqrt(N)), and there
    is no PCA unless you ask. It chooses standardize, width and ridge, unless you give them: its choices are
    in standardize_, layer_.width_ and ridge_.
    centers="data" with ridge=0 interpolates: the curve passes through every training point.
    """

    k: int | None = None
    _: KW_ONLY
    centers: str | Array = "kmeans"  # or "data", or an array (K, D)
    sigma: float | Array | None = None
    shape: str = "spherical"
    reg: float | None = None
    shrink: float = 1.0
    width: float | None = None
    output: str = "bump"
    n_components: int | None = None
    standardize: bool | None = None
    random_state: int | None = 0
    ridge: float | None = None
    bias: bool = True
    refine: int = 0
    warn: bool = True

    def fit(self, X: Array, y: Array) -> Self:
        """Check, place the kernels, solve for W with the kernels held still, and refine both if asked."""
        X, y = inputs.amounts(self, X, y)
        Y, self._target_shape = y.reshape(len(X), -1), y.shape[1:]
        readout = Readout("least_squares", self.bias, self.ridge)
        layers = _check(self, X, Y, None, readout)

        with inputs.already_checked():
            layer = search(layers, X, Y, readout)[0] if len(layers) > 1 else layers[0]
            self.layer_, self.standardize_ = layer.fit(X), layer.standardize
            layer.width_, self.ridge_ = choose_width_and_ridge(layer, X, Y, self.bias, self.ridge)
            readout = readout._replace(ridge=self.ridge_)
            self.W_, self.w0_ = solve(layer, X, Y, readout)
            if self.refine:
                self.W_, self.w0_ = refine(layer, self.W_, self.w0_, X, Y, readout, self.refine)
            if self.warn:
                diagnosis.warn(_fault(self, X, Y, readout))
        return self

    def predict(self, X: Array) -> Array:
        """Return f = H W + w0: (N,) or (N, C), as y was."""
        return self._outputs(X).reshape(-1, *self._target_shape)


@dataclass(eq=False, repr=False)
class GaussianClassifier(ClassifierMixin, _Network):
    """One Gaussian per class, and the most probable class wins (QDA): an RBF network with K = C and W = I.

    reg          added to each covariance as reg * I. None chooses it, as reg_. "rule" takes a typical
                 column's variance times D / 1000: the more dimensions, the less a covariance can be trusted
    priors       P(class): "data" for the fractions in y, None for equal ones, an array in the classes'
                 sorted order, or a Series or dict labelled by class
    standardize  whether reg counts in standard deviations. None chooses, as standardize_, if reg is None
    """

    reg: float | str | None = None
    priors: str | Array | None = "data"
    standardize: bool | None = None

    def fit(self, X: Array, y: Array) -> Self:
        """Estimate each class's mean and covariance. Then f_j = log N(x; c_j, Sigma_j) + log P(j)."""
        X, y, self.classes_ = inputs.classes(self, X, y)
        C, D = len(self.classes_), X.shape[1]
        self.w0_ = np.zeros(C)
        if self.priors is not None:
            self.w0_ = np.log(settings.priors(self.priors, self.classes_, np.bincount(y)))
        reg: Any = None if self.reg == "rule" else self.reg
        layer = GaussianLayer(
            centers="classes",
            shape="full",
            reg=reg,
            shrink=D / 1000,
            width=1.0,
            output="log_density",  # the log changes no winner, and cannot overflow
            n_components=None,
            standardize=self.standardize or False,
        ).planned(X, y, None)
        with inputs.already_checked():
            if self.reg is None:
                layer = choose_reg(scalings(layer, X, self.standardize), X, y[:, None] == np.arange(C))
            self.layer_, self.W_ = layer.fit(X, y), np.eye(C)
        self.standardize_, self.reg_ = layer.standardize, layer.reg_
        return self

    # From here on, it is an RBF network like any other.
    predict = RBFNetwork.predict
    decision_function = RBFNetwork.decision_function

    def predict_proba(self, X: Array) -> Array:
        """Return P(class | x) by Bayes' rule, which in logs is softmax(f). The shape is (N, C)."""
        return softmax(self._outputs(X), axis=1)


def _check(
    net: RBFNetwork | RBFRegressor, X: Array, Y: Array, y: Array | None, readout: Readout
) -> list[GaussianLayer]:
    """Refuse a network that cannot be fitted to X. Return the layers that it may choose from, unfitted."""
    are_round_bumps = net.output == "bump" and (net.shape == "spherical" or net.sigma is not None)
    settings.check_readout(readout.kind, net.ridge, net.refine, are_round_bumps)
    if y is None and isinstance(net.centers, str):
        arguments.one_of("centers", net.centers, ["kmeans", "data"], ", or an array: amounts have no classes")
    given = {field.name: getattr(net, field.name) for field in fields(GaussianLayer)}
    is_auto = y is not None and net.n_components == "auto"
    given |= {"standardize": net.standardize or False, "n_components": 50 if is_auto else net.n_components}
    layer = GaussianLayer(**given).planned(X, y, getattr(net, "feature_names_in_", None), y is None)

    N, K, D = len(X), layer.k or 1, (not is_auto and layer.n_components) or X.shape[1]
    memory.check_readout(N, K, readout.kind == "logistic" or net.ridge == 0, layer.places_centers)
    if net.refine:
        memory.require_memory(35.0 * K * D, f"Refining {K:,} kernels", "Use fewer, or refine=0.")
    if readout.kind == "least_squares" and net.ridge == 0 and not layer.places_centers and K >= N:
        settings.check_interpolation(X, Y)

    layers = scalings(layer, X, net.standardize)
    if is_auto and layer.n_components:
        layers += [replace(projected, n_components=None) for projected in layers]
    return layers


def _fault(net: RBFNetwork | RBFRegressor, X: Array, Y: Array, readout: Readout) -> str:
    """Return what is wrong with a fitted network, and its remedy, or "". 200 rows are enough to judge by."""
    is_exact = readout.kind == "least_squares" and net.ridge == 0 and not net.refine
    is_exact = is_exact and diagnosis.can_interpolate(X, Y, len(net.W_))
    rows = np.random.default_rng(0).permutation(len(X))[: None if is_exact else 200]
    H, Y, width = net.layer_.transform(X[rows]), Y[rows], "width" if net.sigma is None else "sigma"
    f = H @ net.W_ + net.w0_
    fault = diagnosis.inexact_interpolation(H, f, Y, width) if is_exact else ""
    fault = fault or diagnosis.useless_kernels(H, f, Y, width, net.output == "density")
    if isinstance(net, RBFRegressor) and net.ridge is None and len(X) <= 100:
        return fault or diagnosis.too_few_rows(X, f, Y)
    return fault
