"""Fixed features for 28 x 28 digits: how much edge faces each way, in each part of the image."""

from typing import Any, Self

import numpy as np
from scipy import ndimage
from sklearn.base import BaseEstimator, TransformerMixin

from rbflab._checks import arguments
from rbflab._numerics.limits import by_rows
from rbflab._types import Array

_SIDE, _GRID, _DIRECTIONS = 28, 7, 8
_PIXELS = np.arange(_SIDE, dtype=float)

# Multiplying by these takes the difference, or the weighted sum, of each pixel's neighbours along one axis.
_SLOPE = ndimage.correlate1d(np.eye(_SIDE, dtype=np.float32), [-1, 0, 1], axis=0)
_BLUR = ndimage.correlate1d(np.eye(_SIDE, dtype=np.float32), [1, 2, 1], axis=0)

# Row g holds Gaussian weights round the centre of grid cell g, so POOL @ image @ POOL' is a 7 x 7 summary.
_POOL = np.exp(-0.5 * ((_PIXELS - (4 * np.arange(_GRID)[:, None] + 1.5)) / 2.0) ** 2)
_POOL /= _POOL.sum(axis=1, keepdims=True)


def deskew(X: Array) -> Array:
    """Stand each digit of X (N, 784) upright: shear it until the ink's row and column are uncorrelated."""
    images = arguments.images(X)
    ink = images / images.sum(axis=(1, 2), keepdims=True).clip(min=1e-300)
    row = _PIXELS - (ink.sum(axis=2) @ _PIXELS)[:, None]  # (N, 28), measured from the centre of mass
    covariance = np.sum(row * (ink @ _PIXELS), axis=1)
    slant = covariance / np.sum(row**2 * ink.sum(axis=2), axis=1).clip(min=1e-6)

    # Each output pixel is read from a fractional column, as a blend of its two neighbours.
    whole, part = np.divmod(slant[:, None] * row, 1)
    columns = (whole.astype(int)[:, :, None] + np.arange(1, _SIDE + 2)).clip(0, _SIDE + 1)
    shifted = np.take_along_axis(np.pad(images, [(0, 0), (0, 0), (1, 1)]), columns, axis=2)
    return (shifted[:, :, :-1] + part[:, :, None] * np.diff(shifted, axis=2)).reshape(len(images), -1)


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
    planes = np.zeros((_DIRECTIONS, images.size), dtype=np.float32)
    planes[lower.astype(int) % _DIRECTIONS, edge] = strength * (lower + 1 - angle)
    planes[(lower.astype(int) + 1) % _DIRECTIONS, edge] = strength * (angle - lower)
    pooled = planes.reshape(-1, _SIDE**2) @ np.kron(_POOL, _POOL).T.astype(np.float32)
    by_image = pooled.reshape(_DIRECTIONS, len(images), -1).swapaxes(0, 1)
    return np.sqrt(by_image, dtype=np.float64).reshape(len(images), -1)


class StrokeFeatures(TransformerMixin, BaseEstimator):
    """deskew, then stroke_directions, as a scikit-learn transformer. It learns nothing from the data."""

    def fit(self, X: Array, y: Array | None = None) -> Self:
        return self

    def transform(self, X: Array) -> Array:
        X = arguments.images(X).reshape(-1, _SIDE**2)
        return by_rows(lambda X: stroke_directions(deskew(X)), X, 2 * _SIDE**2, "stroke features")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        return tags
