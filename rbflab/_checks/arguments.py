"""What each function asks of its arguments. A check returns them as float arrays, or names the remedy."""

import warnings
from collections.abc import Collection
from numbers import Integral, Real
from typing import Any

import numpy as np
from sklearn.utils import check_array, check_X_y

from rbflab._checks.memory import require_memory
from rbflab._types import Array

SHAPES = ["full", "diagonal", "spherical"]


def one_of(name: str, value: Any, choices: Collection[str], other: str = "") -> None:
    if not isinstance(value, str) or value not in choices:
        raise ValueError(f"Unknown {name}={value!r}. Use one of {[*choices]}{other}.")


def count(name: str, value: Any, least: int = 1) -> None:
    if not isinstance(value, Integral) or int(value) < least:
        raise ValueError(f"{name} is a count, so use a whole number of {least} or more, not {value!r}.")


def penalty(name: str, value: Any) -> None:
    if not isinstance(value, Real) or not 0 <= float(value) < np.inf:
        raise ValueError(f"For {name}, use a finite number of 0 or more, not {value!r}.")


def no_dates(X: Any, name: str = "X") -> Any:
    """Refuse dates and durations: as floats, their size would depend on the unit that they are stored in."""
    table: Any = np.asarray(X) if isinstance(X, list | tuple) else X
    dtypes = table.dtypes if hasattr(table, "columns") else [getattr(table, "dtype", None)]
    if any(getattr(dtype, "kind", "") in ("m", "M") for dtype in dtypes):
        raise ValueError(
            f"{name} holds dates or durations. Turn them into numbers, in a unit that you choose: "
            "for days, (dates - start) / np.timedelta64(1, 'D')."
        )
    return X


def points(X: Array, D: int) -> Array:
    X = check_array(no_dates(X), dtype=np.float64, input_name="X")
    if X.shape[1] != D:
        raise ValueError(f"X has {X.shape[1]} columns but the kernels have {D}. Pass an (N, {D}) array.")
    return X


def groups(X: Array, labels: Array, shape: str, reg: float) -> tuple[Array, Array]:
    one_of("shape", shape, SHAPES)
    penalty("reg", reg)
    return check_X_y(no_dates(X), labels, dtype=np.float64, estimator="estimate_kernels")


def count_distinct(X: Array, enough: int) -> int:
    """Count the distinct rows of X, stopping at `enough`."""
    seen = set()
    for row in X:
        seen.add((row + 0.0).tobytes())  # adding 0 turns -0.0 into 0.0
        if len(seen) == enough:
            break
    return len(seen)


def enough_rows(X: Array, k: int) -> None:
    count("k", k)
    if (distinct := count_distinct(X, k)) < k:
        raise ValueError(
            f"k={k} is more than the {distinct} distinct rows of X (n_samples={len(X)}). "
            f"Use k <= {distinct}, or more data."
        )


def clusterable(X: Array, k: int, n_init: int) -> Array:
    X = check_array(no_dates(X), dtype=np.float64, estimator="kmeans", input_name="X")
    enough_rows(X, k)
    count("n_init", n_init)
    require_memory(20 * k * X.shape[1], f"The history of {k:,} centres", "Lower k, or use fewer columns.")
    return X


def clusterable_by_class(X: Array, y: Array, k: int) -> tuple[Array, Array]:
    X, y = check_X_y(no_dates(X), y, dtype=np.float64, estimator="kmeans_per_class")
    enough_rows(X, k)
    if k < (C := len(np.unique(y))):
        raise ValueError(f"k={k} cannot give each of {C} classes a kernel. Use k >= {C}.")
    return X, y


def design(H: Array, Y: Array, ridge: float = 0.0) -> tuple[Array, Array]:
    if np.ndim(Y) != 2:
        raise ValueError(
            "Y needs one column per output. For amounts y, pass y[:, None]. "
            "For class labels y in 0..C-1, pass np.eye(C)[y]."
        )
    penalty("ridge", ridge)
    finite(H)
    H, Y = check_X_y(H, Y, dtype=np.float64, multi_output=True)
    require_memory(3 * H.shape[1] ** 2, f"H'H for {H.shape[1]:,} kernels", "Use fewer kernels.")
    return H, Y


def finite(H: Array) -> None:
    if not np.isfinite(np.asarray(H)).all():
        raise ValueError("H holds inf or NaN, as densities do when they overflow. Normalise the kernels.")


def images(X: Array) -> Array:
    X = check_array(X, dtype=np.float64, input_name="X")
    if X.shape[1] != 784:
        raise ValueError(f"X has {X.shape[1]} columns. Pass flat 28 x 28 images, an (N, 784) array.")
    if X.min() < 0:
        raise ValueError("X has negative pixels. Pass unscaled images, with 0 for the paper.")
    return X.reshape(-1, 28, 28)


def examples(X: Array, Y: Array, hidden: Any, decay: float) -> tuple[Array, Array]:
    """MLP.train's arguments. Y comes back as (n, outputs)."""
    X, Y = check_X_y(no_dates(X), Y, dtype=np.float64, multi_output=True)
    if Y.dtype.kind not in "biuf":
        raise ValueError("Y must hold numbers. Turn each label into a 0/1 column: Y = (y == label).")
    if np.ndim(hidden) != 1 or min(hidden, default=1) < 1:
        raise ValueError(f"hidden lists the hidden layers' sizes, such as (4,) or (), not {hidden!r}.")
    penalty("decay", decay)
    Y = Y.reshape(len(X), -1).astype(np.float64)
    weights = float(np.dot([X.shape[1], *hidden], [*hidden, Y.shape[1]]))
    require_memory(35 * weights, f"L-BFGS on {weights:,.0f} weights", "Use fewer hidden units.")
    return X, Y


def column_names(X: Any) -> Array | None:
    """A DataFrame's column names. As in scikit-learn, they count only if all are text."""
    names = list(getattr(X, "columns", []))
    return np.array(names, dtype=object) if names and all(isinstance(name, str) for name in names) else None


def inputs(X: Any, w: Array, names: Array | None) -> Array:
    """The rows for an MLP whose first layer has weights w, and which was trained on these column names."""
    given = column_names(X)
    if names is not None and given is None:
        warnings.warn("X does not have valid feature names, but MLP was fitted with them.", stacklevel=3)
    elif names is not None and given is not None and list(given) != list(names):
        raise ValueError(
            "The feature names should match those that were passed during fit, in the same order. "
            f"X has {list(given)}. Pass X[{list(names)}]."
        )
    X = check_array(no_dates(X), dtype=w.dtype)
    if X.shape[1] != w.shape[1]:
        raise ValueError(f"X has {X.shape[1]} columns. Give this network its {w.shape[1]} inputs.")
    return X


def scaled_layer(w: Any, b: Any, mu: Any, sigma: Any, each: str) -> tuple[Array, Array, Array, Array]:
    """Return a layer and its scaling as arrays, with a mu and a sigma for each "input" or each "output"."""
    w, mu, sigma = np.atleast_1d(w), np.asarray(mu), np.asarray(sigma)
    b = np.zeros((), w.dtype) if b is None else np.asarray(b)
    units, inputs = np.atleast_2d(w).shape[-2:]
    n = inputs if each == "input" else units
    if w.ndim > 2 or b.shape not in [(), (units,)] or {mu.shape, sigma.shape} - {(), (1,), (n,)}:
        raise ValueError(
            f"The shapes do not fit: w {w.shape}, b {b.shape}, mu {mu.shape}, sigma {sigma.shape}. w must be "
            f"(units, inputs), with a b for each unit, and a mu and a sigma for each {each} or one for all. "
            "Keras and scikit-learn's MLP store the transpose, (inputs, units): for theirs, pass w.T."
        )
    if each == "input" and not sigma.all():
        raise ValueError("Cannot divide by a sigma of 0. Give a constant column sigma = 1.")
    return w, b, np.broadcast_to(mu, n), np.broadcast_to(sigma, n)
