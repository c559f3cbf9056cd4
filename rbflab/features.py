"""Fixed features for 28 x 28 digits: how much edge faces each way, in each part of the image."""

from typing import Any, Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import ndimage
from sklearn.base import BaseEstimator, TransformerMixin

from rbflab._checks import arguments
from rbflab._numerics.limits import by_rows, needs_blocks
from rbflab._types import Array

_SIDE, _GRID, _DIRECTIONS = 28, 7, 8
_WORK = 2 * _SIDE**2  # about how many numbers are held for each digit, along the way
_PIXELS = np.arange(_SIDE, dtype=float)

# Multiplying by these takes the difference, or the weighted sum, of each pixel's neighbours along one axis.
_SLOPE = ndimage.correlate1d(np.eye(_SIDE, dtype=np.float32), [-1, 0, 1], axis=0)
_BLUR = ndimage.correlate1d(np.eye(_SIDE, dtype=np.float32), [1, 2, 1], axis=0)

# Row g holds Gaussian weights round the centre of grid cell g, so POOL @ image @ POOL' is a 7 x 7 summary.
_POOL = np.exp(-0.5 * ((_PIXELS - (4 * np.arange(_GRID)[:, None] + 1.5)) / 2.0) ** 2)
_POOL = (_POOL / _POOL.sum(axis=1, keepdims=True)).astype(np.float32)


def deskew(X: Array) -> Array:
    """Stand each digit of X (N, 784) upright: shear it until the ink's row and column are uncorrelated."""
    images = arguments.images(X)
    if needs_blocks(images, _WORK):
        return by_rows(deskew, images.reshape(-1, _SIDE**2), _WORK)
    ink, moment = images @ np.ones(_SIDE), images @ _PIXELS  # (N, 28): each row's ink, and ink times column
    total = ink.sum(axis=1, keepdims=True).clip(min=1e-300)
    row = _PIXELS - (ink / total @ _PIXELS)[:, None]  # measured from the centre of mass
    covariance = np.sum(row * moment / total, axis=1)
    slant = covariance / np.sum(row**2 * ink / total, axis=1).clip(min=1e-6)

    # Each row moves sideways by whole pixels, over blank paper, and then by a part of one.
    whole, part = np.divmod((slant[:, None] * row).clip(-_SIDE, _SIDE).ravel(), 1)
    paper = np.pad(images.reshape(-1, _SIDE), [(0, 0), (_SIDE, _SIDE + 1)])
    moved = sliding_window_view(paper, _SIDE + 1, axis=1)[np.arange(len(paper)), _SIDE + whole.astype(int)]
    return (moved[:, :-1] + part[:, None] * np.diff(moved)).reshape(len(images), -1)


def stroke_directions(X: Array) -> Array:
    """Return (N, 392): the square root of the edge strength in 8 directions on a 7 x 7 grid."""
    images = arguments.images(X).astype(np.float32)  # twice as fast, and pixels have only 8 bits
    down, right = (_SLOPE @ images @ _BLUR.T).ravel(), (_BLUR @ images @ _SLOPE.T).ravel()  # Sobel's gradient
    edge = np.flatnonzero((down != 0) | (right != 0))
    down, right = down[edge], right[edge]
    strength = np.sqrt(down**2 + right**2)
    angle = np.arctan2(down, right) * (_DIRECTIONS / (2 * np.pi))

    # A gradient is shared between the two directions on either side of it.
    lower = np.floor(angle)
    planes = np.zeros((_DIRECTIONS, *images.shape), dtype=np.float32)
    place = lower.astype(int) * images.size + edge  # in the flattened planes, where direction -1 is the last
    planes.ravel()[place] = strength * (lower + 1 - angle)
    planes.ravel()[place + images.size] = strength * (angle - lower)
    pooled = np.tensordot(_POOL @ planes, _POOL.T, axes=1)  # POOL @ plane @ POOL', for each plane
    return np.sqrt(pooled.swapaxes(0, 1), dtype=np.float64, order="C").reshape(len(images), -1)


class StrokeFeatures(TransformerMixin, BaseEstimator):
    """deskew, then stroke_directions, as a scikit-learn transformer. It learns nothing from the data."""

    def fit(self, X: Array, y: Array | None = None) -> Self:
        return self

    def transform(self, X: Array) -> Array:
        X = arguments.images(X).reshape(-1, _SIDE**2)
        return by_rows(lambda X: stroke_directions(deskew(X)), X, _WORK, "stroke features")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        return tags
