"""The values inside a model that absorbing must not change, and the gaps between two models' values."""

from collections.abc import Iterator
from copy import deepcopy
from typing import Any

import numpy as np
from scipy.sparse import issparse
from sklearn.base import is_classifier
from sklearn.utils import _safe_indexing

from rbflab._checks.inputs import unnamed
from rbflab._numerics.limits import row_blocks
from rbflab._types import Array
from rbflab.absorption.parts import Parts, take_apart
from rbflab.mlp import MLP, Scaling

Signals = dict[str, Array]


def signals(model: Any, X: Any, in_float64: bool = False) -> Signals:
    """Return what absorbing must not change, each (N, columns). Answers come from the model's own methods."""
    parts = take_apart(model)
    if in_float64:  # scikit-learn computes in the float type of X, and an MLP in that of its weights
        X = widened(X) if parts.front else X.astype(np.float64) if hasattr(X, "astype") else X
        model = model.astype(np.float64) if isinstance(model, MLP) else model
    rows = parts.numbers(X)

    def ask(method: str) -> Array:
        return np.reshape(getattr(model, method)(deepcopy(X)), (len(rows), -1))  # a scaler may overwrite X

    found = {}
    if parts.kernels is not None:
        found["H"] = rows = np.asarray(unnamed(parts.kernels).transform(_scaled(rows, parts.kernel_inputs)))
    if isinstance(model, MLP):
        inside = model.signals(X)
    else:
        inside = MLP(parts.layers).astype(np.float64).signals(_scaled(rows, parts.inputs))
    depth = len(parts.layers)
    found |= {f"{letter}{i}": inside[f"{letter}{i}"] for i in range(1, depth) for letter in "uz"}

    if not isinstance(parts.core, MLP) and is_classifier(parts.core):
        if hasattr(model, "decision_function"):
            found["scores"] = ask("decision_function")
        else:
            found |= {"proba": ask("predict_proba"), "scores": inside[f"u{depth}"]}
        return found | {"labels": ask("predict").astype(object)}
    if not (linear := parts.layers[-1].uses("identity")).all():  # a decision hides errors that its u shows
        found[f"u{depth}"] = np.where(linear, 0, inside[f"u{depth}"])
    return found | {"Y": ask("predict")}


def differences(before: Signals, after: Signals) -> Signals:
    """Return after - before. It is 1 where labels differ, and infinite for a NaN or a missing signal."""
    gaps = {}
    for name, a in before.items():
        b = after.get(name)
        if b is None or b.shape != a.shape:
            gaps[name] = np.full(a.shape, np.inf)
            continue
        gap = (a != b).astype(np.float64)
        if a.dtype.kind == b.dtype.kind == "f":
            np.subtract(b, a, out=gap, where=a != b)
        gaps[name] = np.where(np.isnan(gap), np.inf, gap)
    return gaps


def sizes(parts: Parts, signals: Signals) -> Signals:
    """Return the size of each column of each signal: at least 1, but Y is measured as it was scaled."""
    found = {}
    for name, values in signals.items():
        unit, least = np.ones(values.shape[1]), 0 if name == "Y" and not parts.outputs else 1
        for scaling in reversed(parts.outputs) if name == "Y" else []:
            values, unit = scaling.scale(values), unit * np.abs(scaling.sigma)
        found[name] = unit if name == "labels" else unit * np.abs(values).max(axis=0, initial=least)
    return found


def blocks_of(X: Any, parts: Parts) -> Iterator[Any]:
    """Yield X, in any form that the model takes, in runs of rows whose signals fit in memory together."""
    X = X.tocsr() if issparse(X) else X
    count = X.shape[0] if hasattr(X, "shape") else len(X)
    columns = parts.numbers(_safe_indexing(X, slice(1))).shape[1]
    for rows in row_blocks(count, 2 * (columns + sum(sum(layer.w.shape) for layer in parts.layers))):
        yield _safe_indexing(X, rows)


def widened(X: Any) -> Any:
    """Return X with its floats in float64. Text, whole numbers and categories stay as they are."""
    if hasattr(X, "select_dtypes"):
        return X.astype(dict.fromkeys(X.select_dtypes(["float16", "float32"]), np.float64))
    return X.astype(np.float64) if getattr(X, "dtype", None) in ("float16", "float32") else X


def _scaled(X: Array, scalings: list[Scaling]) -> Array:
    for scaling in scalings:
        X = scaling.scale(X)
    return X
