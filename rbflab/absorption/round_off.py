"""How large a gap round-off could open between a model and its absorbed copy.

Both models are run in float64. What remains is the rounding of their stored weights, and float64's own.
"""

from typing import Any

import numpy as np

from rbflab._checks.inputs import unnamed
from rbflab._types import Array
from rbflab.absorption.parts import SVMS, Parts
from rbflab.absorption.signals import Signals, widened
from rbflab.layer import GaussianLayer
from rbflab.mlp import Scaling

_EPS = float(np.finfo(np.float64).eps)


def allowances(parts: Parts, other: Parts, X: Any, signals: Signals, gaps: Signals) -> Signals:
    """Return how far round-off could move each of the original's signals.

    A sum is off by a small multiple of eps times the sizes of its terms. After absorbing, those terms are
    w X / sigma and w mu / sigma, so the allowance grows with |mu| / sigma although the sum does not.
    float64's round-off is carried from layer to layer as a worst case. That of coarser weights would then
    multiply until it excused a wrong model, so a layer inherits only the shift that its inputs really show.
    """
    eps, allowed = max(parts.eps, other.eps), {}
    X, first = widened(X), parts.inputs if parts.kernels is None else parts.kernel_inputs
    z, size, noise = _through_scalings(first, parts.numbers(X), np.zeros(1))
    if parts.front:  # a step may round, or hand a scaler float32. Allow the rounding that shows, and no more
        most = 4 * np.finfo(np.float32).eps * np.maximum(size, np.abs(z).max(axis=1, keepdims=True).clip(1))
        noise = np.minimum(np.abs(parts.as_trained(X) - z), most)
    if parts.kernels is not None:
        allowed["H"] = noise = _through_kernels(parts.kernels, z, size, noise, signals["H"])
        z, size, noise = _through_scalings(parts.inputs, signals["H"], noise)
    shift = np.zeros((1, z.shape[1]))

    for i, layer in enumerate(parts.layers, start=1):
        n, terms = z.shape[1], size @ np.abs(layer.w).T + np.abs(layer.b)
        if isinstance(parts.core, SVMS):  # it never forms w: each support vector adds a term of its own
            vectors = abs(parts.core.support_vectors_)
            terms += abs(parts.core.dual_coef_).max() * (size @ np.ravel(vectors.sum(axis=0)))[:, None]
            n += vectors.shape[0]
        noise = np.broadcast_to(noise, z.shape) @ np.abs(layer.w).T + (n + 8) * _EPS * terms
        rounding = (4 + np.sqrt(n)) * eps * terms  # a weight is rounded once, but a bias is a sum of n terms
        allowed[f"u{i}"] = error = noise + rounding + np.abs(shift @ layer.w.T)
        u, z = layer.forward(z)
        tie, size = np.abs(u) <= error, np.abs(z)
        # No activation but the step has a slope above 1.
        allowed[f"z{i}"] = error = np.where(layer.uses("step"), tie, error + 4 * _EPS * size)
        if i < len(parts.layers):
            shift = np.clip(gaps[f"z{i}"], -error, error)

    if "labels" in signals:
        return allowed | _for_classifier(signals, error)
    if parts.has_log_link:
        error = np.exp(z) * np.expm1(error + 4 * _EPS)
    for scaling in parts.outputs:
        error = np.abs(scaling.sigma) * error + 4 * eps * (np.abs(scaling.sigma * z) + np.abs(scaling.mu))
        z, error = scaling.unscale(z), np.where(layer.uses("tanh"), tie, error)
    return allowed | {"Y": error}


def _for_classifier(signals: Signals, error: Array) -> Signals:
    """Round-off may change a label only where the scores that decide it almost tie."""
    scores, widest = signals["scores"], 2 * error.max(axis=1, keepdims=True)
    by_sign = scores.shape == signals["labels"].shape  # or else the largest score wins
    margin = np.abs(scores) if by_sign else np.diff(np.sort(scores)[:, -2:])
    return {
        "scores": error if error.shape == scores.shape else widest,  # two classes' score is a difference
        "proba": widest + (scores.shape[1] + 4) * _EPS,
        "labels": margin <= widest,
    }


def _through_scalings(scalings: list[Scaling], z: Array, noise: Array) -> tuple[Array, Array, Array]:
    """Return z scaled, the size of the terms that cancel in it, and z's noise in the new units."""
    size = np.abs(z)
    for s in scalings:
        z, size, noise = s.scale(z), (size + np.abs(s.mu)) / np.abs(s.sigma), noise / np.abs(s.sigma)
    return z, size, noise


def _through_kernels(layer: GaussianLayer, x: Array, size: Array, noise: Array, H: Array) -> Array:
    """Return H's round-off, measured: shake x by more than its own round-off and watch H move."""
    # M is found by multiplying a square out, which loses figures when narrow kernels lie far apart.
    centers = layer.kernels_.centers
    far = layer.kernels_.mahalanobis(centers[:: 1 + len(centers) // 50]).max() / layer.width_**2
    moved = (1e-11 + 1e-14 * far) * np.abs(H).max(axis=0)
    rng = np.random.default_rng(0)
    for _ in range(3):
        shaken = x + (noise + 4 * (x.shape[1] + 8) * _EPS * size) * rng.uniform(-2, 2, x.shape)
        moved = np.maximum(moved, 10 * np.abs(np.asarray(unnamed(layer).transform(shaken)) - H).max(axis=0))
    return moved
