"""Take the scalers out of the scikit-learn steps that stand in front of a model.

Each function keeps one promise: a step gives what its bare copy gives, put through the returned scalings.
"""

from copy import copy
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.decomposition import PCA, IncrementalPCA, TruncatedSVD
from sklearn.feature_selection import SelectorMixin
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import (
    FunctionTransformer,
    MaxAbsScaler,
    MinMaxScaler,
    RobustScaler,
    StandardScaler,
)
from sklearn.utils.validation import check_array, check_is_fitted

from rbflab.mlp import Scaling

Steps = list[tuple[str, Any]]

SCALERS = (StandardScaler, MinMaxScaler, MaxAbsScaler, RobustScaler)
_NO_SCALER = "it is not a StandardScaler, MinMaxScaler, MaxAbsScaler or RobustScaler"


def flat_steps(model: Any, name: str) -> Steps:
    """Return the named steps that do something, with pipelines inside pipelines laid flat."""
    if isinstance(model, Pipeline):
        return [found for name, step in model.steps for found in flat_steps(step, name)]
    return [] if model in (None, "passthrough") else [(name, model)]


def scaling_of(scaler: Any, name: str) -> Scaling:
    """Return a scikit-learn scaler as mu and sigma. Each has its own names for them, and its own flags."""
    if type(scaler) not in SCALERS:  # not isinstance: a subclass may transform in some other way
        raise refusal(scaler, name, _NO_SCALER)
    if getattr(scaler, "clip", False):
        raise refusal(scaler, name, "clipping is not affine. Fit it with clip=False")
    check_is_fitted(scaler)
    zeros = np.zeros(scaler.n_features_in_)  # adding these also turns float32 into float64
    scale = zeros + (1 if scaler.scale_ is None else scaler.scale_)
    if isinstance(scaler, MinMaxScaler):  # x = X * scale_ + min_
        return Scaling(-scaler.min_ / scale, 1 / scale)
    if getattr(scaler, "with_mean", False):
        return Scaling(zeros + scaler.mean_, scale)
    return Scaling(zeros + scaler.center_ if getattr(scaler, "with_centering", False) else zeros, scale)


def without_scalers(steps: Steps, scalings: list[Scaling]) -> tuple[Steps, list[Scaling]]:
    """Return the bare steps, and the scalings still to be done. Those given were taken out further ahead."""
    bare = []
    for name, step in steps:
        step, scalings = _bare(step, name, scalings)
        bare.append((name, step))
    return bare, scalings


def refusal(step: Any, name: str, reason: str) -> ValueError:
    what = f"step {name!r} ({type(step).__name__})" if name else type(step).__name__
    return ValueError(f"Cannot absorb {what}: {reason}.")


def _bare(step: Any, name: str, scalings: list[Scaling]) -> tuple[Any, list[Scaling]]:
    if isinstance(step, SCALERS):
        scalings = [*scalings, scaling_of(step, name)]
        return _stand_in(step), scalings
    if isinstance(step, Pipeline):
        step = copy(step)
        step.steps, scalings = without_scalers(step.steps, scalings)
        return step, scalings
    if type(step) is ColumnTransformer:
        return _bare_columns(step, scalings)
    if type(step) in (PCA, IncrementalPCA, TruncatedSVD):
        return _bare_projection(step, scalings)
    if isinstance(step, SelectorMixin):
        return step, _of_columns(scalings, step.get_support())
    if step in (None, "passthrough") or (type(step) is FunctionTransformer and step.func is None):
        return step, scalings

    if not hasattr(step, "transform"):
        raise refusal(step, name, "it has no transform method, so it cannot stay in front of the model")
    if any(s.mu.any() or np.any(s.sigma != 1) for s in scalings):
        where = "and it stands between a scaler and the model. Scale after this step, or keep the scaler"
        raise refusal(step, name, f"{_NO_SCALER}, {where}")
    if hasattr(step, "get_params") and any(isinstance(part, SCALERS) for part in step.get_params().values()):
        raise refusal(step, name, "it holds a scaler. Move that into a Pipeline or a ColumnTransformer")
    return step, []


def _bare_projection(old: Any, scalings: list[Scaling]) -> tuple[Any, list[Scaling]]:
    """(x - mean) P is (X - (mu + S mean)) inv(S) P. A step with no mean leaves its shift to the model."""
    check_is_fitted(old)
    new, mean = copy(old), getattr(old, "mean_", np.zeros(old.n_features_in_))
    for scaling in reversed(scalings):
        mean, new.components_ = scaling.unscale(mean), new.components_ / scaling.sigma
    if not hasattr(old, "mean_"):
        return new, [Scaling(new.components_ @ mean, np.ones(len(new.components_)))]
    new.mean_ = mean
    return new, []


def _bare_columns(old: ColumnTransformer, scalings: list[Scaling]) -> tuple[Any, list[Scaling]]:
    """Each branch loses its scalers. Its scalings go to the columns that it fills in the output."""
    check_is_fitted(old)
    new, width = copy(old), max(place.stop for place in old.output_indices_.values())
    new.transformers_ = []
    joined: list[Scaling] = []
    for name, step, columns in old.transformers_:
        inputs, outputs = old._transformer_to_input_indices[name], old.output_indices_[name]
        if step == "drop" or len(inputs) == 0:  # a branch with no columns was never fitted
            new.transformers_.append((name, "drop", columns))
            continue
        step, found = _bare(step, name, _of_columns(scalings, inputs))
        new.transformers_.append((name, step, columns))
        joined += [Scaling(np.zeros(width), np.ones(width)) for _ in found[len(joined) :]]
        weight = (old.transformer_weights or {}).get(name, 1)  # it stays, and so multiplies the raw values
        for whole, part in zip(joined, found, strict=False):
            whole.mu[outputs], whole.sigma[outputs] = weight * part.mu, part.sigma

    # The settings hold an unfitted twin of every step.
    twins = {name: clone(step, safe=False) for name, step, _ in new.transformers_}
    new.transformers = [(name, twins[name], columns) for name, _, columns in old.transformers]
    if not isinstance(old.remainder, str):
        new.remainder = twins.get("remainder", "drop")
        new._remainder = ("remainder", new.remainder, old._remainder[2])
    return new, joined


def _of_columns(scalings: list[Scaling], columns: Any) -> list[Scaling]:
    return [Scaling(s.mu[columns], s.sigma[columns]) for s in scalings]


def _stand_in(scaler: Any) -> FunctionTransformer:
    """Return a step that does what the scaler did besides scaling: it makes floats, and keeps the names."""
    as_floats = {"dtype": "float64", "accept_sparse": True, "ensure_all_finite": False}
    step = FunctionTransformer(check_array, kw_args=as_floats, feature_names_out="one-to-one")
    for name in vars(scaler).keys() & {"n_features_in_", "feature_names_in_", "_sklearn_output_config"}:
        setattr(step, name, getattr(scaler, name))
    return step
