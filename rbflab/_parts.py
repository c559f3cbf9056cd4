"""Take a model apart into scalings and layers, so that absorb and check_equivalence treat all alike."""

from typing import Any, NamedTuple

import numpy as np
from sklearn import preprocessing
from sklearn.compose import TransformedTargetRegressor
from sklearn.linear_model import GammaRegressor, PoissonRegressor, TweedieRegressor
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_is_fitted

from rbflab.mlp import MLP, Layer, Scaling
from rbflab.network import GaussianClassifier, RBFNetwork

GAUSSIAN = (RBFNetwork, GaussianClassifier)


class Parts(NamedTuple):
    """X is scaled by each of inputs in turn; core's output is then unscaled by each of outputs in turn."""

    inputs: list[Scaling]
    core: Any
    outputs: list[Scaling]
    first: Any  # the step that is handed X, and so knows the names of its columns


def take_apart(model: Any, name: str = "") -> Parts:
    """Return a fitted model's parts, or raise ValueError naming the step that cannot be absorbed."""
    if isinstance(model, MLP):
        inputs, outputs = ([s] if s else [] for s in (model.input_scaling, model.output_scaling))
        return Parts(inputs, model, outputs, model)
    if isinstance(model, Pipeline):
        *scalers, (name, last) = _steps(model, name)
        inputs = [_scaling(scaler, step) for step, scaler in scalers]
        parts = take_apart(last, name)
        return parts._replace(inputs=inputs + parts.inputs, first=scalers[0][1] if scalers else parts.first)
    if isinstance(model, TransformedTargetRegressor):
        check_is_fitted(model)
        parts = take_apart(model.regressor_, "regressor")
        if model.func is not None:
            raise _refusal(model, "func", "only a scaler, given as transformer=, is known to be affine")
        steps = [] if model.transformer is None else _steps(model.transformer_, "transformer")
        if steps and has_log_link(parts.core):
            raise _refusal(parts.core, "regressor", "its Poisson-style output exp(u) is not affine")
        return parts._replace(outputs=parts.outputs + [_scaling(s, step) for step, s in reversed(steps)])

    linear = any(cls.__module__.startswith("sklearn.linear_model") for cls in type(model).__mro__)
    if linear or isinstance(model, (MLPRegressor, MLPClassifier, *GAUSSIAN)):
        check_is_fitted(model)
        if not linear or hasattr(model, "intercept_"):
            return Parts([], model, [], model)
    raise _refusal(model, name, "only an MLP, a linear model or a Gaussian layer can take up a scaling")


def layers_of(core: Any) -> list[Layer]:
    """Return copies of a model's weighted layers. Those of a Gaussian model come after its kernels."""
    if isinstance(core, MLP):
        return core.astype(core.layers[0].w.dtype).layers
    if isinstance(core, GAUSSIAN):
        return [Layer(core.W_.T, core.w0_, "identity")]
    if isinstance(core, MLPRegressor | MLPClassifier):
        activations = [core.activation] * (len(core.coefs_) - 1) + ["identity"]
        return list(map(Layer, [w.T for w in core.coefs_], core.intercepts_, activations))
    w = np.atleast_2d(core.coef_)
    return [Layer(w, np.broadcast_to(core.intercept_, len(w)), "identity")]


def store_layers(core: Any, layers: list[Layer]) -> None:
    """Write layers into a scikit-learn MLP or linear model, in the shapes that it keeps them."""
    if isinstance(core, MLPRegressor | MLPClassifier):
        core.coefs_, core.intercepts_ = [layer.w.T for layer in layers], [layer.b for layer in layers]
        return
    scalar = np.ndim(core.coef_) == 1 and np.ndim(core.intercept_) == 0
    core.coef_ = layers[0].w.reshape(core.coef_.shape)
    core.intercept_ = layers[0].b[0] if scalar else layers[0].b
    vars(core).pop("sigma_", None)  # a Bayesian model's error bars would still be in scaled units


def has_log_link(core: Any) -> bool:
    """Return whether a regressor predicts exp(u) in place of u."""
    if isinstance(core, TweedieRegressor):
        return core.link == "log" or (core.link == "auto" and core.power > 0)
    return isinstance(core, PoissonRegressor | GammaRegressor) or getattr(core, "loss", None) == "poisson"


def _steps(model: Any, name: str) -> list[tuple[str, Any]]:
    """Return the named steps that do something, with pipelines inside pipelines laid flat."""
    if isinstance(model, Pipeline):
        return [found for name, step in model.steps for found in _steps(step, name)]
    return [] if model in (None, "passthrough") else [(name, model)]


def _scaling(scaler: Any, name: str) -> Scaling:
    """Return a scikit-learn scaler as mu and sigma. Each has its own names for them, and its own flags."""
    kind = type(scaler)  # not isinstance: a subclass may transform in some other way
    if kind not in [getattr(preprocessing, f"{k}Scaler") for k in ("Standard", "MinMax", "MaxAbs", "Robust")]:
        raise _refusal(scaler, name, "it is not a StandardScaler, MinMaxScaler, MaxAbsScaler or RobustScaler")
    if getattr(scaler, "clip", False):
        raise _refusal(scaler, name, "clipping is not affine. Fit it with clip=False")
    check_is_fitted(scaler)
    zeros = np.zeros(scaler.n_features_in_)  # adding these also turns float32 into float64
    scale = zeros + (1 if scaler.scale_ is None else scaler.scale_)
    if kind is preprocessing.MinMaxScaler:  # x = X * scale_ + min_
        return Scaling(-scaler.min_ / scale, 1 / scale)
    if getattr(scaler, "with_mean", False):
        return Scaling(zeros + scaler.mean_, scale)
    return Scaling(zeros + scaler.center_ if getattr(scaler, "with_centering", False) else zeros, scale)


def _refusal(step: Any, name: str, reason: str) -> ValueError:
    what = f"step {name!r} ({type(step).__name__})" if name else type(step).__name__
    return ValueError(f"Cannot absorb {what}: {reason}.")
