"""Take a model apart into scalings and layers, so that absorb and check_equivalence treat all alike."""

from collections.abc import Sequence
from copy import deepcopy
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import issparse
from sklearn.compose import TransformedTargetRegressor
from sklearn.linear_model import GammaRegressor, PoissonRegressor, TweedieRegressor
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import Pipeline
from sklearn.svm import SVC, SVR, NuSVC, NuSVR
from sklearn.utils.validation import check_array, check_is_fitted

from rbflab._types import Array
from rbflab.absorption.pipelines import SCALERS, Steps, flat_steps, refusal, scaling_of, without_scalers
from rbflab.layer import GaussianLayer
from rbflab.mlp import MLP, Layer, Scaling
from rbflab.network import GaussianClassifier, RBFNetwork, RBFRegressor

_GAUSSIAN = (RBFNetwork, RBFRegressor, GaussianClassifier)
SVMS = (SVC, NuSVC, SVR, NuSVR)


class Parts(NamedTuple):
    """X goes through front, kernel_inputs, kernels, inputs, layers and outputs, in that order."""

    kernel_inputs: list[Scaling]
    kernels: Any  # a GaussianLayer, or None
    inputs: list[Scaling]
    layers: list[Layer]
    outputs: list[Scaling]
    core: Any  # the step that holds the layers
    first: Any  # the first step after the front, which knows the names of the columns that it is handed
    step_names: tuple[str, ...] = ()  # of the kernels, if they are a step of their own, and of the core
    front: Sequence[tuple[str, Any]] = ()  # the steps that stay, with no scaler left in them
    ahead: Sequence[tuple[str, Any]] = ()  # all the steps before the first layer, as they were trained

    def numbers(self, X: Any) -> Array:
        """Return the raw values that come out of the front."""
        return _run(self.front, X)

    def as_trained(self, X: Any) -> Array:
        """Return the scaled values that the model's own steps hand to its first layer."""
        return _run(self.ahead, X)

    @property
    def eps(self) -> float:
        """The relative precision of the coarsest float type among the weights."""
        return max(float(np.finfo(a.dtype).eps) for layer in self.layers for a in (layer.w, layer.b))

    @property
    def is_float64(self) -> bool:
        return self.eps <= float(np.finfo(np.float64).eps)

    @property
    def has_log_link(self) -> bool:
        """Whether the core is a regressor that predicts exp(u) in place of u."""
        if isinstance(self.core, TweedieRegressor):
            return self.core.link == "log" or (self.core.link == "auto" and self.core.power > 0)
        loss = getattr(self.core, "loss", None)
        return isinstance(self.core, PoissonRegressor | GammaRegressor) or loss == "poisson"


def take_apart(model: Any) -> Parts:
    """Return a fitted model's parts, or raise ValueError naming the step that cannot be absorbed."""
    (*steps, (core_name, core)), target_steps = _unwrap(model, "")
    parts = _parts_of(core, core_name)
    if target_steps and parts.has_log_link:
        raise refusal(core, "regressor", "its Poisson-style output exp(u) is not affine")
    outputs = parts.outputs + [scaling_of(step, name) for name, step in target_steps]
    parts = parts._replace(outputs=outputs, step_names=(core_name,))

    for i, (name, step) in reversed(list(enumerate(steps))):
        if isinstance(step, GaussianLayer):
            if parts.kernels is not None:
                raise refusal(step, name, "a model may have only one Gaussian layer")
            check_is_fitted(step)
            inputs = [scaling_of(scaler, called) for called, scaler in steps[i + 1 :]] + parts.inputs
            parts = parts._replace(kernels=step, inputs=inputs, first=step, step_names=(name, core_name))
            steps = steps[:i]
    return _behind(steps, parts)


def _unwrap(model: Any, name: str) -> tuple[Steps, Steps]:
    """Return the steps that X goes through, the core last, and those that then unscale the output."""
    if isinstance(model, Pipeline):
        *steps, (name, last) = flat_steps(model, name)
        inner, target_steps = _unwrap(last, name)
        return steps + inner, target_steps
    if isinstance(model, TransformedTargetRegressor):
        check_is_fitted(model)
        if model.func is not None:
            raise refusal(model, "func", "only a scaler, given as transformer=, is known to be affine")
        steps, inner = _unwrap(model.regressor_, name or "regressor")
        outer = [] if model.transformer is None else flat_steps(model.transformer_, "transformer")
        return steps, inner + outer[::-1]
    return [(name, model)], []


def _parts_of(core: Any, name: str) -> Parts:
    if isinstance(core, MLP):
        inputs, outputs = ([s] if s else [] for s in (core.input_scaling, core.output_scaling))
        return Parts([], None, inputs, core.layers, outputs, core, core)
    layers = _layers_of(core, name)
    return Parts([], core.layer_ if isinstance(core, _GAUSSIAN) else None, [], layers, [], core, core)


def _behind(steps: Steps, parts: Parts) -> Parts:
    """Put steps ahead of the first layer. The last scalers go whole, and the steps before them stay."""
    stay = max((i + 1 for i, (_, step) in enumerate(steps) if not isinstance(step, SCALERS)), default=0)
    front, scalings = without_scalers(steps[:stay], [])
    if front and isinstance(steps[0][1], SCALERS):
        front[0][1].validate = True  # the first step checks the names and the order of X's columns
    scalings += [scaling_of(step, name) for name, step in steps[stay:]]
    parts = parts._replace(front=front, ahead=steps, first=steps[stay][1] if steps[stay:] else parts.first)
    if parts.kernels is None:
        return parts._replace(inputs=scalings + parts.inputs)
    return parts._replace(kernel_inputs=scalings)


def put_together(parts: Parts, kernels: Any, layers: list[Layer]) -> Any:
    """Return a model like parts.core, behind its front, with these kernels and layers and no scaling."""
    core = MLP(layers) if isinstance(parts.core, MLP) else deepcopy(parts.core)
    if isinstance(core, _GAUSSIAN):
        core.layer_, core.W_, core.w0_ = kernels, layers[0].w.T, layers[0].b
    elif isinstance(core, MLPRegressor | MLPClassifier):
        core.coefs_, core.intercepts_ = [layer.w.T for layer in layers], [layer.b for layer in layers]
    elif isinstance(core, SVMS):
        _rewrite_svm(core, parts, layers[0].b)
    elif not isinstance(core, MLP):
        scalar = np.ndim(core.coef_) == 1 and np.ndim(core.intercept_) == 0
        core.coef_ = layers[0].w.reshape(core.coef_.shape)
        core.intercept_ = layers[0].b[0] if scalar else layers[0].b
        vars(core).pop("sigma_", None)  # a Bayesian model's error bars would still be in scaled units

    steps = list(zip(parts.step_names, [kernels, core][-len(parts.step_names) :], strict=True))
    first = steps[0][1]
    if (names := getattr(parts.first, "feature_names_in_", None)) is not None:
        first.feature_names_in_ = deepcopy(names)
    elif not isinstance(first, MLP):
        vars(first).pop("feature_names_in_", None)
    steps = [*deepcopy(parts.front), *steps]
    return _pipeline(steps) if len(steps) > 1 else core


def _rewrite_svm(svm: Any, parts: Parts, B: Array) -> None:
    """A linear SVM's weights are sums of its support vectors, so those take the factor that W took."""
    factor: Array = np.ones(svm.support_vectors_.shape[1]) * np.prod([s.sigma for s in parts.outputs])
    for scaling in parts.inputs:
        factor = factor / scaling.sigma
    if issparse(svm.support_vectors_):
        svm.support_vectors_.data *= factor[svm.support_vectors_.indices]
    else:
        svm.support_vectors_ *= factor
    svm.intercept_ = B
    svm._intercept_ = -B if len(getattr(svm, "classes_", ())) == 2 else B  # libsvm's own sign


def _pipeline(steps: Steps) -> Pipeline:
    """Steps that come from different pipelines may share a name, which one Pipeline does not allow."""
    named: dict[str, Any] = {}
    for name, step in steps:
        while name in named:
            name += "-2"
        named[name] = step
    return Pipeline(list(named.items()))


def _run(steps: Sequence[tuple[str, Any]], X: Any) -> Array:
    """Return what the steps make of X, as an array in float64."""
    X = deepcopy(X) if steps else X  # a step may overwrite X
    for _, step in steps:
        X = step.transform(X)
    return check_array(X.toarray() if issparse(X) else X, dtype=np.float64, input_name="X")


def _layers_of(core: Any, name: str) -> list[Layer]:
    """Return a fitted model's weighted layers. Those of a Gaussian model come after its kernels."""
    linear = any(cls.__module__.startswith("sklearn.linear_model") for cls in type(core).__mro__)
    linear |= isinstance(core, SVMS) and core.kernel == "linear"
    if linear or isinstance(core, (MLPRegressor, MLPClassifier, *_GAUSSIAN)):
        check_is_fitted(core)
    if isinstance(core, _GAUSSIAN):
        return [Layer(core.W_.T, core.w0_, "identity")]
    if isinstance(core, MLPRegressor | MLPClassifier):
        kinds = [core.activation] * (len(core.coefs_) - 1) + ["identity"]
        return list(map(Layer, [w.T for w in core.coefs_], core.intercepts_, kinds))
    if linear and hasattr(core, "intercept_"):
        w = np.atleast_2d(core.coef_.toarray() if issparse(core.coef_) else core.coef_)
        return [Layer(w, np.broadcast_to(core.intercept_, len(w)), "identity")]
    if hasattr(core, "refit") and hasattr(core, "estimator"):
        raise refusal(core, name, "it is a search over models. Absorb the one that it chose, best_estimator_")
    raise refusal(core, name, "only an MLP, a linear model or an RBF network can absorb a scaling")
