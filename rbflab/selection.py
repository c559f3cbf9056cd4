"""How a model chooses the settings that you leave out: it scores each choice on rows that are held out."""

from collections.abc import Callable
from contextlib import suppress
from copy import copy
from dataclasses import replace
from functools import partial

import numpy as np
from scipy.special import softmax

from rbflab._checks.arguments import count_distinct
from rbflab._checks.diagnosis import hardly_fire
from rbflab._numerics import covariances, solvers
from rbflab._numerics.limits import by_rows, progress
from rbflab._types import Array
from rbflab.defaults import default_reg, default_width
from rbflab.layer import GaussianLayer
from rbflab.mlp import Scaling
from rbflab.readout import Readout, least_squares, target_units

_RIDGES = np.logspace(3, -6, 19)  # 1,000 down to 0.000001
_JUDGES = 2500  # rows on which layers are compared
_SHRINKS = np.logspace(-3, 1, 9)  # the Gaussian classifier's reg, as a multiple of a typical variance
_STRETCHES = 2.0 ** np.arange(2, -8, -1)  # the default width times 4, 2, 1, 1/2, ..., 1/128


def scalings(layer: GaussianLayer, X: Array, standardize: bool | None) -> list[GaussianLayer]:
    """Return the layer on standardised columns and on raw ones, or only as it is if there is no choice."""
    has_units = not layer.places_centers or layer.sigma is not None or layer.reg is not None
    if standardize is not None or has_units:
        return [layer]
    sample = X[_sample(len(X), _JUDGES)]
    spreads = Scaling.of(sample).sigma[np.ptp(sample, axis=0) > 0]
    if np.all(spreads > 0.8 * spreads.max(initial=0)):  # standardising would hardly change a distance
        return [layer]
    return [replace(layer, standardize=True), layer]


def search(layers: list[GaussianLayer], X: Array, Y: Array, readout: Readout) -> tuple[GaussianLayer, float]:
    """Return the layer, still unfitted, and the ridge with the least error on rows that are held out.

    Y (N, C) holds amounts, or one-hot classes as booleans. A ridge that the readout has already is kept.
    """
    ridges = _RIDGES[_RIDGES <= 1] if readout.ridge is None else np.array([readout.ridge])
    best, ridge = layers[0], ridges[-1]
    trial = partial(_trial, readout=readout, ridges=ridges)
    if len(layers) * len(ridges) > 1 and (winner := _contest(layers, X, Y, trial)):
        best, errors, one_mistake = winner
        ridge = ridges[errors.min(axis=0) <= errors.min() + one_mistake].max()
    if readout.ridge is None and len(X) > _JUDGES:  # the whole table overfits less than its sample
        ridge = max(ridge * (_JUDGES / len(X)) ** 2, _least_ridge(len(X), best.k or 1))
    return best, float(ridge)


def choose_reg(layers: list[GaussianLayer], X: Array, Y: Array) -> GaussianLayer:
    """Return the Gaussian classifier's best layer, still unfitted, with the shrink that sets its reg."""
    if not (winner := _contest(layers, X, Y, _bayes_trial)):
        return replace(layers[0], shrink=_SHRINKS[0])
    best, errors, _ = winner
    return replace(best, shrink=_SHRINKS[errors.argmin()])


def _contest(
    layers: list[GaussianLayer], X: Array, Y: Array, trial: Callable[..., Array]
) -> tuple[GaussianLayer, Array, float] | None:
    """Return the best layer, its trial's mean errors, and what one mistake adds to them; or None."""
    rows, are_classes = _sample(len(X), _JUDGES), Y.dtype == bool
    if len(rows) < max(10, 2 * Y.shape[1] if are_classes else 0):  # too few to judge by
        return None
    if are_classes:  # in this order, each fold gets a fifth of each class
        rows = rows[np.argsort(Y[rows].argmax(axis=1), kind="stable")]
    x, y, folds = X[rows], Y[rows] if are_classes else Y[rows] / target_units(Y), _folds(len(rows), 500)

    least, winner = np.inf, None
    for layer in progress(layers, "choosing settings"):
        with suppress(ValueError):  # this layer cannot be fitted. If none can, the real fit will say why
            errors = np.mean([trial(layer, x, y, out) for out in folds], axis=0)
            error = errors.min()
            error *= 1 if layer.standardize else 1.05  # raw columns must win by more than luck,
            error *= 1 if layer.n_components else 1.03  # and so must the slower layer, with no projection
            if error < least:
                least, winner = error, (layer, errors, 1 / np.sum(folds))
    return winner


def _trial(layer: GaussianLayer, X: Array, Y: Array, out: Array, readout: Readout, ridges: Array) -> Array:
    """Return the errors (widths, ridges) on the rows that are out, of a small copy fitted to the others."""
    trial = replace(layer)
    if layer.places_centers:  # up to 200 kernels, or one for each class
        trial.k = count_distinct(X[~out], min(layer.k or 200, max(200, Y.shape[1])))
        trial.sigma = None if layer.sigma is None else float(np.mean(layer.sigma))
    trial.fit(X[~out], Y[~out].argmax(axis=1))

    errors = []
    for width in [trial.width_] if Y.dtype == bool or layer.width else trial.width_ * _STRETCHES[1::2]:
        trial.width_ = width
        H = trial.transform(X)
        f = _answers(H[~out], Y[~out], H[out], readout.bias, ridges, readout.class_weights)
        errors.append(_errors(f, Y[out], readout.class_weights))
    return np.array(errors)


def _bayes_trial(layer: GaussianLayer, X: Array, Y: Array, out: Array) -> Array:
    """Return the Gaussian classifier's errors (shrinks,) on the rows that are out."""
    X = Scaling.of(X[~out]).scale(X) if layer.standardize else X
    train, regs = X[~out], default_reg(X[~out][:: 1 + np.sum(~out) // 2000], 1) * _SHRINKS
    f = np.full((len(regs), *Y[out].shape), -np.inf)  # a class with no rows has no kernel
    for j in np.flatnonzero(Y[~out].any(axis=0)):
        points = train[Y[~out, j]]
        f[:, :, j] = covariances.log_density_path(points, X[out], regs) + np.log(len(points))
    return _errors(softmax(f, axis=2), Y[out])


def choose_width_and_ridge(
    layer: GaussianLayer, X: Array, Y: Array, bias: bool = True, ridge: float | None = None
) -> tuple[float, float]:
    """Return a regressor's width and ridge: those with the least error for X (N, D) and Y (N, C).

    The layer is already fitted. A width, sigma or ridge that you gave is kept.
    """
    is_free = _width_is_free(layer, ridge)
    if ridge is not None and not is_free:
        return layer.width_, ridge

    usable = _RIDGES[_least_ridge(len(X), len(layer.sigma_)) < _RIDGES]
    rows = _sample(len(X), 5000)
    X, Y = X[rows], Y[rows] / target_units(Y)
    X_far = _far_rows(X)
    M = layer.kernels_.mahalanobis(layer.project(X)) if is_free else None  # the same for every width
    widths = [layer.width_] if M is None else list(_STRETCHES * default_width(M))

    def activations(s: float, x: Array) -> Array:
        if x is X and M is not None and layer.output == "bump":
            return by_rows(lambda M: np.exp(-0.5 / s**2 * M), M, M.shape[1])
        trial = copy(layer)
        trial.width_ = s
        return trial.transform(x)

    tried: list[tuple[float, float, Array, Array]] = []  # least error, width, ridges, their errors
    for width in progress(widths, "width and ridge"):
        H = activations(width, X)
        if tried and hardly_fire(H):
            break
        height = np.abs(H).max() if "density" in layer.output else 1.0  # the ridges suit a peak of 1
        ridges = usable * (height**2 or 1.0) if ridge is None else np.array([ridge])
        errors = _validation_error(H, Y, bias, ridges)
        tried.append((errors.min(), width, ridges, errors))
        if ridge is None and errors.min() > 3 * min(tried)[0]:  # well past the best width
            break

    best = (np.inf, widths[0], tried[0][2][0])  # the error, the width and the ridge
    for least, width, ridges, errors in sorted(tried, key=lambda attempt: attempt[0]):
        if least < best[0]:  # the charge for overshoot only adds, so no other width can win
            doubt = np.minimum(1, errors / 0.02) ** 2  # a very close fit is trusted further out
            errors += doubt * _overshoot(activations(width, X), Y, activations(width, X_far), bias, ridges)
            if errors.min() < best[0]:
                best = (errors.min(), width, ridges[errors.argmin()])
    return float(best[1]), float(best[2])


def _width_is_free(layer: GaussianLayer, ridge: float | None) -> bool:
    """Given centres keep the width of their spacing if you gave the ridge too, or if they are very many."""
    if layer.width is not None or layer.sigma is not None:
        return False
    return layer.places_centers or (ridge is None and len(layer.sigma_) <= 1000)


def _least_ridge(N: int, K: int) -> float:
    """A smaller ridge is lost in the round-off of H'H."""
    return 1e-13 * N * K


def _sample(N: int, size: int) -> Array:
    """A large table chooses on so many of its rows."""
    return np.random.default_rng(0).permutation(N)[:size]


def _folds(N: int, enough: int) -> list[Array]:
    """Return a mask for each fifth of the rows, or for only as many as hold enough rows to judge by."""
    fold = np.arange(N) % 5
    return [fold == j for j in range(min(5, N)) if np.sum(fold < j) < enough]


def _errors(f: Array, Y: Array, class_weights: Array | None = None) -> Array:
    """Return the mean squared error of each set of answers f (ridges, rows, C).

    For classes, an answer beyond 0 or 1 is no error, and picking the wrong class costs 1 more.
    """
    if Y.dtype != bool:
        return np.mean((f - Y) ** 2, axis=(1, 2))
    errors = np.sum((f.clip(0, 1) - Y) ** 2, axis=2) + (f.argmax(axis=2) != Y.argmax(axis=1))
    return np.mean(errors * solvers.row_weights(Y, class_weights).T, axis=1)


def _validation_error(H: Array, Y: Array, bias: bool, ridges: Array) -> Array:
    """Hold out each fifth of the rows in turn, and return each ridge's mean squared error on them."""
    if len(H) == 1:
        return np.zeros(len(ridges))
    folds = _folds(len(H), 1000)
    errors = [_errors(_answers(H[~out], Y[~out], H[out], bias, ridges), Y[out]) for out in folds]
    return np.average(errors, axis=0, weights=np.sum(folds, axis=1))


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


def _answers(
    H: Array, Y: Array, H_new: Array, bias: bool, ridges: Array, class_weights: Array | None = None
) -> Array:
    """Fit the readout to H and Y with each ridge, and return its answers for H_new: (ridges, rows, C)."""
    if ridges.min() > 0:
        return solvers.ridge_path(H, Y, H_new, bias, ridges, class_weights)  # least_squares, for all at once
    W, w0 = least_squares(H, Y, bias, 0, class_weights)
    return (H_new @ W + w0)[None]
