"""Check the X and y that an estimator is given, once, and return them as arrays."""

import warnings
from copy import copy
from typing import Any

import numpy as np
from scipy.sparse import issparse
from sklearn import config_context
from sklearn.base import BaseEstimator
from sklearn.utils.multiclass import check_classification_targets, type_of_target
from sklearn.utils.validation import validate_data

from rbflab._checks import arguments
from rbflab._checks.memory import require_memory
from rbflab._types import Array


class TakesSparse:
    """Tells scikit-learn that an estimator accepts a sparse X."""

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()  # type: ignore[misc]
        tags.input_tags.sparse = True
        return tags


def already_checked() -> Any:
    """A context for work on checked data: no second search for NaN, and arrays, not DataFrames."""
    return config_context(assume_finite=True, transform_output="default")


def rows(model: BaseEstimator, X: Any) -> Array:
    return validate_data(model, _table(X), dtype=np.float64)


def new_rows(model: BaseEstimator, X: Any, outputs: int) -> Array:
    """X must have the columns that the model was fitted on, and its outputs must fit in memory."""
    X = validate_data(model, _table(X), dtype=np.float64, reset=False)
    require_memory(len(X) * outputs, f"{outputs:,} outputs for {len(X):,} rows", "Pass fewer rows at a time.")
    return X


def unnamed(model: BaseEstimator) -> Any:
    """Return a fitted model's twin for rows that are checked already, and have lost their columns' names."""
    twin = copy(model)
    vars(twin).pop("feature_names_in_", None)
    return twin


def classes(model: BaseEstimator, X: Any, y: Any, warn: bool = True) -> tuple[Array, Array, Array]:
    """Return X, y as classes numbered from 0, and the classes' own labels."""
    X, y = validate_data(model, _table(X), y, dtype=np.float64)
    are_numbers = y.dtype.kind in "iuf"
    if are_numbers and type_of_target(y) == "continuous":
        raise ValueError(
            "Unknown label type: y holds continuous amounts, and a classifier needs classes. "
            "For amounts, use RBFRegressor."
        )
    check_classification_targets(y)
    labels, y, sizes = np.unique(y, return_inverse=True, return_counts=True)
    C = len(labels)
    require_memory(
        (len(X) + C) * C,
        f"Y and W for {C:,} classes",
        "Check that y holds classes, not IDs. For amounts, use RBFRegressor.",
    )
    if are_numbers and C > 20 and sizes.min() == 1 and warn:
        warnings.warn(
            f"y holds {C:,} different numbers, some of them only once, and each is taken as a class. "
            "For amounts, use RBFRegressor.",
            stacklevel=3,
        )
    return X, y, labels


def amounts(model: BaseEstimator, X: Any, y: Any) -> tuple[Array, Array]:
    """Return X, and y as floats."""
    X, y = validate_data(model, _table(X), arguments.no_dates(y, "y"), dtype=np.float64, multi_output=True)
    try:
        return X, y.astype(np.float64)
    except ValueError:
        raise ValueError(
            "y holds text, and a regressor needs amounts. For classes, use RBFNetwork."
        ) from None


def _table(X: Any) -> Any:
    if getattr(X, "ndim", 2) > 2:
        raise ValueError(f"X has shape {X.shape}. Make each image one row: X.reshape(len(X), -1).")
    if issparse(X):  # a distance from a centre needs every column
        remedy = (
            "Use fewer columns, as with OneHotEncoder(max_categories=100) or TruncatedSVD, or fewer rows."
        )
        require_memory(np.prod(X.shape, dtype=float), f"A sparse X of shape {X.shape}, once dense,", remedy)
        return X.toarray()
    return arguments.no_dates(X)
