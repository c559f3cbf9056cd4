"""Fold a model's scaling into its weights, so that it works on raw values.

Lower case is the network as trained, on scaled values. Upper case is the new one, on raw values.
"""

from copy import deepcopy
from dataclasses import replace
from typing import Any

import numpy as np

from rbflab._parts import GAUSSIAN, layers_of, store_layers, take_apart
from rbflab._types import Array
from rbflab.layer import GaussianLayer
from rbflab.mlp import MLP, Layer, Scaling


def absorb_input(w: Array, b: Array, mu: Array, sigma: Array) -> tuple[Array, Array]:
    """Return W (units, inputs) and B (units,) such that W X + B = w x + b, for x = (X - mu) / sigma."""
    W = w / sigma
    return W, b - W @ mu


def absorb_binary_input(w: Array, b: Array) -> tuple[Array, Array]:
    """Return W and B for inputs that were -1/+1 and are now 0/1: the same rule, with mu = sigma = 0.5."""
    half = np.full(w.shape[1], 0.5)
    return absorb_input(w, b, half, half)


def absorb_output(w: Array, b: Array, mu: Array, sigma: Array) -> tuple[Array, Array]:
    """Return W (outputs, units) and B (outputs,) such that W z + B = sigma (w z + b) + mu."""
    return sigma[:, None] * w, sigma * b + mu


def absorb_binary_output(w: Array, b: Array) -> Layer:
    """Return the units that answer 1 where tanh(w z + b) >= 0, else 0: the same weights, with a step."""
    return Layer(w, b, "step")


def absorb(model: Any) -> Any:
    """Return a new model with no scaling step, in float64, that takes and returns raw values.

    model, which is left untouched, is an MLP, or scikit-learn's affine scalers (in a Pipeline, a
    TransformedTargetRegressor or both) around an RBFNetwork, a GaussianClassifier, or scikit-learn's MLP
    or linear models. Any other step raises a ValueError that names it.
    """
    inputs, core, outputs, first = take_apart(model)
    if isinstance(core, MLP):
        return MLP(_absorb_layers(core.layers, inputs, outputs))

    absorbed = deepcopy(core)
    if isinstance(core, GAUSSIAN):
        for scaling in reversed(inputs):
            _absorb_kernels(absorbed.layer_, scaling)
    else:
        store_layers(absorbed, _absorb_layers(layers_of(core), inputs, outputs))
    vars(absorbed).pop("feature_names_in_", None)
    if hasattr(first, "feature_names_in_"):
        absorbed.feature_names_in_ = first.feature_names_in_.copy()
    return absorbed


def _absorb_layers(layers: list[Layer], inputs: list[Scaling], outputs: list[Scaling]) -> list[Layer]:
    """Return new layers. Each side swallows its nearest scaling first; a lone layer swallows both sides."""
    layers = MLP(layers).astype(np.float64).layers
    first, last = layers[0], layers[-1]
    for scaling in reversed(inputs):  # a 0/1 input is here too, as a column with mu = sigma = 0.5
        first.w, first.b = absorb_input(first.w, first.b, scaling.mu, scaling.sigma)
    for scaling in outputs:
        linear, binary = last.uses("identity"), last.uses("tanh")
        if not (linear | binary).all():
            raise ValueError(f"Cannot absorb the output scaling into {last}: use identity or tanh units.")
        mu, sigma = scaling.mu[linear], scaling.sigma[linear]
        last.w[linear], last.b[linear] = absorb_output(last.w[linear], last.b[linear], mu, sigma)
        last.activation = ["step" if is_binary else "identity" for is_binary in binary]
    return layers


def _absorb_kernels(layer: GaussianLayer, scaling: Scaling) -> None:
    """Rewrite a fitted Gaussian layer so that it gives for raw X what it gave for scaled x."""
    if layer.mean_ is not None and layer.projection_ is not None:
        # With PCA the kernels never see x, only (x - mean) P = (X - (mu + sigma mean)) inv(S) P.
        layer.mean_ = scaling.unscale(layer.mean_)
        layer.projection_ = layer.projection_ / scaling.sigma[:, None]
    else:
        # A true density of X would be 1 / det(S) times that of x. The readout was fitted to the density
        # of x, so the kernels keep their old heights.
        raw = layer.kernels_.rescaled(scaling.mu, scaling.sigma)
        layer.kernels_ = replace(raw, log_dets=layer.kernels_.log_dets)
