"""How RBFRegressor chooses its width and its ridge: it scores each pair on rows that are held out."""

from copy import copy

import numpy as np

from rbflab._checks.diagnosis import hardly_fire
from rbflab._numerics import solvers
from rbflab._numerics.limits import progress
from rbflab._types import Array
from rbflab.defaults import default_width
from rbflab.layer import GaussianLayer
from rbflab.readout import least_squares, target_units

_STRETCHES = 2.0 ** np.arange(2, -8, -1)  # the default width times 4, 2, 1, 1/2, ..., 1/128
_RIDGES = np.logspace(3, -6, 19)  # 1,000 down to 0.000001


def choose_width_and_ridge(
    layer: GaussianLayer, X: Array, Y: Array, bias: bool = True, ridge: float | None = None
) -> tuple[float, float]:
    """Return the width and the ridge with the least error for X (N, D) and Y (N, C), by cross-validation.

    The layer is already fitted. A width, sigma or ridge that you gave is kept.
    """
    is_free = _width_is_free(layer, ridge)
    if ridge is not None and not is_free:
        return layer.width_, ridge

    usable = _RIDGES[1e-13 * len(X) * len(layer.sigma_) < _RIDGES]  # smaller ones are lost in round-off
    rows = np.random.default_rng(0).permutation(len(X))[:5000]  # a large table chooses on a sample
    X, Y = X[rows], Y[rows] / target_units(Y)
    X_far = _far_rows(X)
    widths = [layer.width_]
    if is_free:
        widths = list(_STRETCHES * default_width(layer.kernels_.mahalanobis(layer.project(X))))

    trial = copy(layer)
    tried: list[tuple[float, float, float]] = []  # the error, the width and the ridge
    for width in progress(widths, "width and ridge"):
        trial.width_ = width
        H, H_far = trial.transform(X), trial.transform(X_far)
        if tried and hardly_fire(H):
            break
        height = np.abs(H).max() if "density" in layer.output else 1.0  # the ridges suit a peak of 1
        ridges = usable * (height**2 or 1.0) if ridge is None else np.array([ridge])

        errors = _validation_error(H, Y, bias, ridges)
        doubt = np.minimum(1, errors / 0.02) ** 2  # a very close fit, as of a line, is trusted further out
        errors += doubt * _overshoot(H, Y, H_far, bias, ridges)
        tried.append((errors.min(), width, ridges[errors.argmin()]))
        if ridge is None and errors.min() > 3 * min(tried)[0]:  # well past the best width
            break

    _, width, best_ridge = min(tried, key=lambda attempt: attempt[0])
    return float(width), float(best_ridge)


def _width_is_free(layer: GaussianLayer, ridge: float | None) -> bool:
    """Given centres keep the width of their spacing if you gave the ridge too, or if they are very many."""
    if layer.width is not None or layer.sigma is not None:
        return False
    return layer.places_centers or (ridge is None and len(layer.sigma_) <= 1000)


def _validation_error(H: Array, Y: Array, bias: bool, ridges: Array) -> Array:
    """Hold out each fifth of the rows in turn, and return each ridge's mean squared error on them."""
    if len(H) == 1:
        return np.zeros(len(ridges))
    fold, squares = np.arange(len(H)) % 5, []
    for held_out in (fold == j for j in np.unique(fold)):
        f = _answers(H[~held_out], Y[~held_out], H[held_out], bias, ridges)
        squares.append((f - Y[held_out]) ** 2)
        if len(squares) * held_out.sum() >= 1000:  # enough rows to judge by
            break
    return np.concatenate(squares, axis=1).mean(axis=(1, 2))


def _far_rows(X: Array) -> Array:
    """Return the outermost twentieth of the rows, moved three times as far from the mean."""
    mean = X.mean(axis=0)
    outermost = np.argsort(-np.linalg.norm(X - mean, axis=1))[: 1 + len(X) // 20]
    return mean + 3 * (X[outermost] - mean)


def _overshoot(H: Array, Y: Array, H_far: Array, bias: bool, ridges: Array) -> Array:
    """Return a charge, for each ridge, for answers at the far rows that leave the range of Y.

    Large weights can cancel on all the data and give wild answers beyond it, where validation never
    looks. About one new row in N lies out there, so the mean squared overshoot is divided by N.
    """
    f = _answers(H, Y, H_far, bias, ridges)
    beyond = f - f.clip(Y.min(axis=0), Y.max(axis=0))
    return np.mean(beyond**2, axis=(1, 2)) / len(H)


def _answers(H: Array, Y: Array, H_new: Array, bias: bool, ridges: Array) -> Array:
    """Fit the readout to H and Y with each ridge, and return its answers for H_new: (ridges, rows, C)."""
    if ridges.min() > 0:
        return solvers.ridge_path(H, Y, H_new, bias, ridges)  # least_squares, for all the ridges at once
    W, w0 = least_squares(H, Y, bias, ridge=0)
    return (H_new @ W + w0)[None]
