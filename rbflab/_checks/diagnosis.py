"""Say so when a fitted network is poor for a reason that a setting can fix."""

import warnings

import numpy as np

from rbflab._checks.arguments import count_distinct
from rbflab._types import Array


class KernelWarning(UserWarning):
    """A network's kernels do not fire or do not vary, or its curve misses the points."""


def warn(fault: str) -> None:
    if fault:
        warnings.warn(f"{fault} To silence this, pass warn=False.", KernelWarning, stacklevel=3)


def hardly_fire(H: Array) -> bool:
    """Whether, for most rows, every activation is almost 0."""
    strongest = np.abs(H).max(axis=1)
    return np.median(strongest) < 1e-3 * max(1, strongest.max())


def can_interpolate(X: Array, Y: Array, K: int) -> bool:
    """Whether there is a kernel for every point, and no point has two targets."""
    points = count_distinct(X, K + 1)
    return points <= K and points == count_distinct(np.hstack([X, Y]), K + 1)


# Each of the following returns a fault with its remedy, or "". `width` names the setting to change.


def inexact_interpolation(H: Array, f: Array, Y: Array, width: str) -> str:
    """With no ridge and a kernel on every point, algebra says that f = y."""
    misses, spans = np.abs(f - Y).max(axis=0), np.ptp(1.0 * Y, axis=0)
    too_large = misses > 1e-4 * np.where(spans > 0, spans, np.abs(Y).max(axis=0))
    if not too_large.any() or hardly_fire(H):
        return ""
    return (
        f"Round-off has ruined the interpolation, which misses a target by {misses[too_large].max():.2g}: "
        f"the kernels are so wide that H is ill-conditioned. Lower {width}, or use ridge > 0."
    )


def useless_kernels(H: Array, f: Array, Y: Array, width: str, is_density: bool) -> str:
    """Blame the kernels only if the error is over a fifth of a constant answer's."""
    if Y.dtype == bool:  # one-hot classes
        error, guess = np.mean(f.argmax(axis=1) != Y.argmax(axis=1)), 1 - Y.mean(axis=0).max()
        is_poor = error > guess / 5 > 0
    else:
        is_poor = _unexplained(f, Y) > 1 / 5
    if not is_poor:
        return ""
    if np.ptp(H, axis=0).max() < 1e-2 * np.abs(H).max() and not (is_density and hardly_fire(H)):
        return f"The kernels do not vary: each is almost the same for every row. Lower {width}."
    if not hardly_fire(H):
        return ""
    remedy = "Use output='bump' or 'normalized'" if is_density else f"Raise {width}"
    return f"The kernels do not fire: for most rows, every activation is almost 0. {remedy}."


def too_few_rows(X: Array, f: Array, Y: Array) -> str:
    """Cross-validation takes a few points for noise, when their owner may want a curve through them."""
    N = len(X)
    if count_distinct(X, N) < N or _unexplained(f, Y) <= (0.02 if N < 10 else 0.8):
        return ""
    return (
        f"The curve misses the points: {N} rows are too few to tell their pattern from noise, so the chosen "
        'ridge smooths it away. To pass through every point, use RBFRegressor(centers="data", ridge=0).'
    )


def _unexplained(f: Array, Y: Array) -> float:
    """The squared error as a fraction of the variance, 1 - R^2, of the worst target that varies."""
    varies = np.ptp(Y, axis=0) > 0
    return np.max(np.mean((f - Y)[:, varies] ** 2, axis=0) / Y[:, varies].var(axis=0), initial=0)
