"""Check an estimator's settings against each other and against the data, before any work starts."""

from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.utils import check_array, compute_class_weight

from rbflab._checks import arguments
from rbflab._checks.memory import require_memory
from rbflab._types import Array


def check_readout(readout: str, ridge: float | None, refine: int, are_round_bumps: bool) -> None:
    """The settings that a network has and a layer has not."""
    arguments.one_of("readout", readout, ["least_squares", "logistic"])
    if ridge is not None:
        arguments.penalty("ridge", ridge)
    arguments.count("refine", refine, least=0)
    if refine and not are_round_bumps:
        raise ValueError(
            "refine trains spherical bumps. Use shape='spherical' and output='bump', or refine=0."
        )


def check_kernels(output: str, shape: str, width: float | None, shrink: float, standardize: Any) -> None:
    if standardize not in (None, True, False):
        raise ValueError(
            f"Unknown standardize={standardize!r}. Use True, False, or None to let a model choose."
        )
    arguments.one_of("output", output, ["bump", "density", "log_density", "normalized"])
    arguments.one_of("shape", shape, arguments.SHAPES)
    for name, value in [("width", width), ("shrink", shrink)]:
        if value is not None and not 0 < value < np.inf:
            raise ValueError(f"{name}={value!r} is out of range. Use a number above 0.")


def check_placing(centers: str, k: int | None, X: Array, y: Array | None) -> None:
    """The settings of centres that the fit has to place."""
    arguments.one_of("centers", centers, ["kmeans", "per_class", "classes", "data"], " or an array")
    if centers != "kmeans" and y is None:
        raise ValueError(f"centers={centers!r} needs the labels. Call fit(X, y).")
    if centers != "classes" and k is not None:
        arguments.enough_rows(X, k)


def given_centers(given: Any, k: int | None, shape: str, X: Array, columns: Array | None) -> Array:
    """Return a copy (K, D) of the centres that were given, in the order of X's named columns."""
    N, D = X.shape
    if isinstance(given, str):  # "data"
        require_memory(N * N, f"A kernel on each of {N:,} rows", "Use centers='kmeans', or fewer rows.")
        given = X
    elif np.shape(given)[1:] != (D,):
        raise ValueError(
            f"centers has shape {np.shape(given)}. Give a row for each centre, a (K, {D}) array; "
            "for one column, centers[:, None]."
        )
    with config_context(assume_finite=False):
        centers = check_array(arguments.no_dates(given, "centers"), dtype=float, input_name="centers").copy()
    if arguments.column_names(given) is not None and columns is not None:
        centers = centers[:, _order("centers", given.columns, columns, "the columns of X")]
    if k not in (None, len(centers)):
        raise ValueError(f"k={k!r}, but there are {len(centers)} centres. Leave k out.")
    if shape != "spherical":
        raise ValueError(
            f"shape={shape!r} is estimated from clusters, and given centres have none. "
            "Use shape='spherical', or centers='kmeans'."
        )
    return centers


def given_sigma(given: Any, centers: Any, K: int | None, y: Any) -> Array:
    """Return the sigma that was given, one number or (K,), in the order of the centres."""
    if hasattr(centers, "columns"):
        given = _by_label("sigma", given, centers.index, "the rows of centers")
    elif isinstance(centers, str) and centers == "classes":
        given = _by_label("sigma", given, np.unique(y), "the classes")
    sigma = np.asarray(given)
    if sigma.shape not in [(), (K,)]:
        raise ValueError(f"sigma has shape {sigma.shape}. Give one number, or one for each of {K} kernels.")
    if sigma.dtype.kind not in "iuf" or not np.all((sigma > 1e-150) & (sigma < 1e150)):
        raise ValueError(f"sigma={given!r} is out of range. Use widths above 0, in X's units.")
    return sigma.astype(float)


def priors(given: Any, classes: Array, sizes: Array) -> Array:
    """Return P(class) (C,), from the setting and the classes' sizes."""
    if isinstance(given, str):
        arguments.one_of("priors", given, ["data"], ", None for equal priors, or an array")
        return sizes / sizes.sum()
    given = np.asarray(_by_label("priors", given, classes, "the classes"), dtype=float)
    if given.shape != sizes.shape or not (given > 0).all() or abs(given.sum() - 1) > 1e-3:
        raise ValueError(
            f"priors={given} are not the probabilities of {len(sizes)} classes. "
            "Give one number above 0 for each class, in sorted order, and make them sum to 1."
        )
    return given / given.sum()


def class_weights(given: Any, classes: Array, labels: Array) -> Array | None:
    """Return each class's weight (C,), from the setting as scikit-learn reads it, or None."""
    if given is None:
        return None
    weights = compute_class_weight(
        dict(given) if hasattr(given, "keys") else given, classes=classes, y=labels
    )
    if not (np.isfinite(weights).all() and weights.min() >= 0 and weights.any()):
        raise ValueError(f"class_weight={given!r} is out of range. Use weights of 0 or more, and not all 0.")
    return weights


def check_interpolation(X: Array, Y: Array) -> None:
    """No point may have two targets."""
    _, first, same = np.unique(X, axis=0, return_index=True, return_inverse=True)
    twin = first[same.ravel()]
    if len(clashes := np.flatnonzero(np.any(Y[twin] != Y, axis=1))):
        raise ValueError(
            f"Rows {twin[clashes[0]]} and {clashes[0]} are the same point with two targets, so no function "
            "interpolates both. Use ridge > 0, or keep one row for each point."
        )


def _by_label(name: str, given: Any, wanted: Any, what: str) -> Any:
    """Return a Series' or a dict's values in the order of the wanted labels, and anything else as it is."""
    if not hasattr(given, "keys"):
        return given
    labels, values = list(given.keys()), [value for _, value in given.items()]
    if not isinstance(given, dict) and labels == list(range(len(labels))) and set(labels) != set(wanted):
        return values  # a Series that was given no labels
    return [values[i] for i in _order(name, labels, wanted, what)]


def _order(name: str, labels: Any, wanted: Any, what: str) -> list[int]:
    """Return where each wanted label stands among the given ones."""
    labels, wanted = list(labels), wanted.tolist()
    if labels == wanted:
        return list(range(len(labels)))
    position = {label: i for i, label in enumerate(labels)}
    if set(position) != set(wanted) or not len(position) == len(labels) == len(wanted):
        raise ValueError(
            f"{name} has the labels {labels}, but {what} are {wanted}. "
            "Use the same labels, or pass a plain array in that order."
        )
    return [position[label] for label in wanted]
