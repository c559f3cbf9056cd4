"""Apply the rules to a whole model."""

from copy import deepcopy
from dataclasses import replace
from typing import Any

import numpy as np

from rbflab.absorption.parts import put_together, take_apart
from rbflab.absorption.rules import absorb_binary_input, absorb_binary_output, absorb_input, absorb_output
from rbflab.layer import GaussianLayer
from rbflab.mlp import MLP, Layer, Scaling


def absorb(model: Any) -> Any:
    """Return a new model with no scaling step, in float64, that takes and returns raw values.

    model, which is left untouched, is an MLP, or scikit-learn's affine scalers (in Pipelines,
    ColumnTransformers and TransformedTargetRegressors) around one of this package's networks, or around
    scikit-learn's MLP or linear models, which may follow a GaussianLayer. Other steps, such as a
    OneHotEncoder or PCA, stay in front. One that needs the scaled values raises a ValueError that names it.
    """
    parts = take_apart(model)
    kernels, layers = deepcopy(parts.kernels), MLP(parts.layers).astype(np.float64).layers
    for scaling in reversed(parts.kernel_inputs):  # a layer absorbs its nearest scaling first
        _absorb_into_kernels(kernels, scaling)
    for scaling in reversed(parts.inputs):
        _absorb_into_first(layers[0], scaling)
    for scaling in parts.outputs:
        _absorb_into_last(layers[-1], scaling)
    return put_together(parts, kernels, layers)


def _absorb_into_first(layer: Layer, scaling: Scaling) -> None:
    """Give each column of weights the rule for its kind of input."""
    w, b, mu, sigma = layer.w, layer.b, scaling.mu, scaling.sigma
    binary = (mu == 0.5) & (sigma == 0.5)
    w[:, ~binary], b[:] = absorb_input(w[:, ~binary], b, mu[~binary], sigma[~binary])
    w[:, binary], b[:] = absorb_binary_input(w[:, binary], b)


def _absorb_into_last(layer: Layer, scaling: Scaling) -> None:
    """Give each row of weights the rule for its kind of output."""
    w, b, mu, sigma = layer.w, layer.b, scaling.mu, scaling.sigma
    linear, binary = layer.uses("identity"), layer.uses("tanh")
    if not np.all(linear | binary):
        raise ValueError(f"Cannot absorb the output scaling into {layer}: use identity or tanh units.")
    w[linear], b[linear] = absorb_output(w[linear], b[linear], mu[linear], sigma[linear])
    for i in np.flatnonzero(binary):
        unit = absorb_binary_output(w[i], b[i])
        w[i], b[i], layer.activation[i] = unit.w[0], unit.b[0], unit.activation[0]


def _absorb_into_kernels(layer: GaussianLayer, scaling: Scaling) -> None:
    """The readout needs the kernels at their old heights, which a true density of X would not keep."""
    log_dets = layer.kernels_.log_dets
    layer.absorb_scaling(scaling.mu, scaling.sigma)
    layer.kernels_ = replace(layer.kernels_, log_dets=log_dets)
