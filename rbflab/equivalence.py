"""Decide whether two models compute the same thing, allowing for round-off and for nothing else."""

from copy import deepcopy
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import is_classifier
from sklearn.utils import check_array

from rbflab._parts import GAUSSIAN, Parts, has_log_link, layers_of, take_apart
from rbflab._types import Array
from rbflab.mlp import MLP

_VISIBLE = 1e-4  # a gap shows once it reaches this fraction of the signal's size
_MEANINGS = {
    "equal": "the two models agree",
    "precision lost": "there is a visible gap, which round-off explains",
    "different": "there is a gap that round-off cannot explain",
}


class Comparison(NamedTuple):
    """One signal's verdict and its largest gap."""

    verdict: str
    error: float


@dataclass(frozen=True, repr=False)
class Equivalence:
    """The comparison of each signal, by name, from the first layer to the output."""

    signals: dict[str, Comparison]

    @property
    def verdict(self) -> str:
        """The worst signal's verdict: "equal", "precision lost" or "different"."""
        return max((signal.verdict for signal in self.signals.values()), key=list(_MEANINGS).index)

    @property
    def ok(self) -> bool:
        """Whether the verdict is "equal"."""
        return self.verdict == "equal"

    @property
    def max_error(self) -> float:
        """The largest gap in any signal, in that signal's own units."""
        return max(signal.error for signal in self.signals.values())

    def __bool__(self) -> bool:
        return self.ok

    def __repr__(self) -> str:
        lines = [f"{self.verdict}: {_MEANINGS[self.verdict]}"]
        for name, (verdict, error) in self.signals.items():
            gap = "under 1e-09" if error < 1e-9 else f"{error:.2g}"  # smaller digits vary between machines
            lines.append(f"  {name:<8}{verdict:<16}largest gap {gap}")
        return "\n".join(lines)


def check_equivalence(original: Any, absorbed: Any, X: Any) -> Equivalence:
    """Run two models on raw X (n, inputs) and compare every signal that absorbing must not change.

    Those are each hidden u and z, or a Gaussian layer's H, then the outputs Y, or the scores and labels.
    A gap that round-off cannot explain makes them "different", however small it is. Otherwise they are
    "equal", or "precision lost" if the gap reaches 1e-4 of the signal's size. Only these rows are judged.
    """
    rows = check_array(X, dtype=[np.float64, np.float32, np.float16])
    parts, other = take_apart(original), take_apart(absorbed)
    dtypes = [layer.w.dtype for layer in layers_of(parts.core) + layers_of(other.core)]
    if not isinstance(original, MLP):  # scikit-learn computes in the dtype of X
        dtypes.append(rows.dtype)
    eps = max(float(np.finfo(dtype).eps) for dtype in dtypes)

    before, after = _signals(original, X, rows), _signals(absorbed, X, rows)
    allowed = _round_off(parts, rows.astype(np.float64), eps)
    if "labels" in before:  # round-off may change a label only where the scores all but tie
        scores = np.sort(np.column_stack([before["scores"], np.zeros(len(rows))]))
        allowed["labels"] = np.diff(scores).min(axis=1, keepdims=True) <= 2 * allowed["scores"]
    return Equivalence(
        {
            name: _compare(values, after[name], allowed[name], _size(name, values, parts))
            if name in after and after[name].shape == values.shape
            else Comparison("different", np.inf)
            for name, values in before.items()
        }
    )


def _compare(a: Array, b: Array, allowed: Array, size: Array | float) -> Comparison:
    """Judge one signal. Labels count as a gap of 1 where they differ."""
    gap = (a != b).astype(np.float64)
    if a.dtype.kind == b.dtype.kind == "f":
        np.subtract(a, b, out=gap, where=a != b)
    gap = np.where(np.isnan(gap), np.inf, np.abs(gap))
    if (gap > allowed).any() or np.isinf(gap).any():
        return Comparison("different", float(gap.max()))
    return Comparison("precision lost" if (gap > _VISIBLE * size).any() else "equal", float(gap.max()))


def _size(name: str, values: Array, parts: Parts) -> Array | float:
    """Return each column's size. Inside a network that is at least 1; Y is measured as it was scaled."""
    if name != "Y":
        return 1 if name == "labels" else np.abs(values).max(axis=0, initial=1)
    unit: Array | float = 1
    for scaling in reversed(parts.outputs):
        values, unit = scaling.scale(values), unit * np.abs(scaling.sigma)
    return unit * np.abs(values).max(axis=0, initial=1 if parts.outputs else 0)


def _signals(model: Any, X: Any, rows: Array) -> dict[str, Array]:
    """Return the signals to compare, each (n, columns). rows is X as a plain array."""
    inputs, core, _, _ = take_apart(model)
    answer = np.reshape(model.predict(deepcopy(X)), (len(rows), -1))  # a scaler may overwrite its input
    layers = layers_of(core)
    if isinstance(model, MLP):
        inside = model.signals(rows)
    else:
        x = rows.astype(np.float64)
        for scaling in inputs:
            x = scaling.scale(x)
        gaussian = isinstance(core, GAUSSIAN)
        inside = {"H": core.layer_.transform(x)} if gaussian else MLP(layers).astype(np.float64).signals(x)

    last_u = f"u{len(layers)}"
    signals = {name: inside[name] for name in inside if name not in ("x", last_u, f"z{len(layers)}", "Y")}
    if not isinstance(model, MLP) and is_classifier(core):
        if hasattr(model, "decision_function"):
            scores = model.decision_function(deepcopy(X))
        else:
            scores, signals["proba"] = inside[last_u], model.predict_proba(deepcopy(X))
        return signals | {"scores": scores.reshape(len(rows), -1), "labels": answer.astype(object)}
    if not (linear := layers[-1].uses("identity")).all():  # a decision hides small errors; its u does not
        signals[last_u] = np.where(linear, 0, inside[last_u])
    return signals | {"Y": answer}


def _round_off(parts: Parts, X: Array, eps: float) -> dict[str, Array]:
    """Return how far round-off could move each signal, by carrying a bound through the original model.

    A sum of n terms is off by at most n eps times the sum of their sizes. After absorbing, those terms are
    w X / sigma and w mu / sigma, so the bound grows with |mu| / sigma although the sum itself does not.
    """
    z, error, bounds = X, np.zeros_like(X), {}
    for scaling in parts.inputs:
        error = (error + (X.shape[1] + 4) * eps * (np.abs(z) + np.abs(scaling.mu))) / np.abs(scaling.sigma)
        z = scaling.scale(z)
    if isinstance(parts.core, GAUSSIAN):
        z, error = _through_kernels(parts.core.layer_, z, error + 4 * eps * np.abs(z))
        bounds["H"] = error
    for i, layer in enumerate(layers_of(parts.core), start=1):
        terms = np.abs(z) @ np.abs(layer.w).T + np.abs(layer.b)
        bounds[f"u{i}"] = error = error @ np.abs(layer.w).T + (z.shape[1] + 4) * eps * terms
        u, z = layer.forward(z)
        tie = np.abs(u) <= error
        # No activation but the step has a slope above 1.
        bounds[f"z{i}"] = error = np.where(layer.uses("step"), tie, error + 4 * eps * np.abs(z))
    bounds["scores"] = 2 * error.max(axis=1, keepdims=True)  # two classes' score is a difference
    bounds["proba"] = bounds["scores"] + (z.shape[1] + 4) * eps

    if has_log_link(parts.core):
        error = np.exp(z) * np.expm1(error + 4 * eps)
    for scaling in parts.outputs:
        error = np.abs(scaling.sigma) * error + 4 * eps * (np.abs(scaling.sigma * z) + np.abs(scaling.mu))
        z, error = scaling.unscale(z), np.where(layer.uses("tanh"), tie, error)
    return bounds | {"Y": error}


def _through_kernels(layer: Any, x: Array, error: Array) -> tuple[Array, Array]:
    """Return H and its round-off, measured: shake x by more than its own round-off and watch H move."""
    H, rng = layer.transform(x), np.random.default_rng(0)
    # M is found by multiplying a square out, which loses digits when narrow kernels lie far apart.
    far = layer.kernels_.mahalanobis(layer.kernels_.centers).max() / layer.width_**2
    moved = (1e-12 + 1e-15 * far) * np.abs(H).max(axis=0)
    for _ in range(3):
        shake = 4 * error * rng.standard_normal(x.shape)
        for shaken in (x + shake, x - shake):
            moved = np.maximum(moved, np.abs(layer.transform(shaken) - H).max(axis=0))
    return H, np.broadcast_to(10 * moved, H.shape)
