"""Kernels that learn: the gradients of the loss, and L-BFGS on the centres, the widths and W together."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from sklearn.metrics.pairwise import euclidean_distances

from rbflab._numerics import solvers
from rbflab._numerics.limits import sum_by_rows
from rbflab._types import Array
from rbflab.gaussian import spheres
from rbflab.layer import GaussianLayer
from rbflab.readout import Readout, cross_entropy, squared_error, target_units

_LOSSES = {"least_squares": squared_error, "logistic": cross_entropy}


def gradients(
    X: Array,
    Y: Array,
    c: Array,
    sigma: Array,
    W: Array,
    w0: Array,
    readout: str = "least_squares",
    class_weights: Array | None = None,
) -> tuple[float, Array, Array, Array, Array]:
    """Return the loss E, then its gradients for c (K, D), sigma (K,), W (K, C) and w0 (C,).

    E is the sum over the rows of |f - y|^2 / 2, or with readout="logistic" of the cross-entropy.
    """
    r2 = euclidean_distances(X, c, squared=True)
    H = np.exp(-r2 / (2 * sigma**2))
    f = H @ W + w0
    E, dE_df = _LOSSES[readout](f, Y, solvers.row_weights(Y, class_weights))

    dE_dW = H.T @ dE_df
    dE_dw0 = dE_df.sum(axis=0)
    G = (dE_df @ W.T) * H  # dE/dh times h, for each row i and kernel k
    dE_dc = (G.T @ X - G.sum(axis=0)[:, None] * c) / sigma[:, None] ** 2  # sum of G (x_i - c_k) / sigma^2
    dE_dsigma = np.sum(G * r2, axis=0) / sigma**3
    return E, dE_dc, dE_dsigma, dE_dW, dE_dw0


def refine(
    layer: GaussianLayer, W: Array, w0: Array, X: Array, Y: Array, readout: Readout, steps: int
) -> tuple[Array, Array]:
    """Go down the gradient for up to so many steps. Move the layer's kernels, and return the new W and w0."""
    kind, bias, ridge, class_weights = readout
    Z, ridge = layer.project(X), ridge or 0.0
    mean = Z.mean(axis=0)
    aspect = layer.kernels_.aspect  # a standardised layer's ellipses are spheres for Z / aspect
    Z = (Z - mean) / aspect  # distances are more precise near the origin
    sigma = layer.sigma_ / np.exp(np.log(aspect).mean())
    scale = np.ones(1) if Y.dtype == bool else target_units(Y)  # one-hot classes have no units
    scale = scale / scale[0]
    Y = Y / scale  # every target has the first one's spread, so none counts more for its units

    def loss(c: Array, log_sigma: Array, W: Array, w0: Array) -> Sequence[Any]:
        sigma = np.exp(log_sigma)  # so that no step can make a width negative
        of_rows = partial(gradients, c=c, sigma=sigma, W=W, w0=w0, readout=kind, class_weights=class_weights)
        E, dE_dc, dE_dsigma, dE_dW, dE_dw0 = sum_by_rows(of_rows, Z, Y, 8 * len(c))
        return E + ridge * np.sum(W**2) / 2, dE_dc, dE_dsigma * sigma, dE_dW + ridge * W, dE_dw0 * bias

    start = [(layer.kernels_.centers - mean) / aspect, np.log(sigma), W / scale, w0 / scale]
    height = np.ptp(Y, axis=0).max() or 1
    units = [1.5 * sigma.mean(), 0.5, 3 * height, height]  # a large step for each of the four
    c, log_sigma, W, w0 = solvers.minimize(loss, start, steps, units, ftol=0, gtol=0)
    layer.kernels_, layer.width_ = spheres(c, np.exp(log_sigma)).rescaled(mean, aspect), 1.0
    return W * scale, w0 * scale
